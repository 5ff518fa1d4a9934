use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[describe(3)]
    number: u8,
    #[describe("a")]
    #[describe("b")]
    twice: u8,
}

fn main() {}
