use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[example(1 + 1)]
    sum: u8,
    #[example(two)]
    word: u8,
}

fn main() {}
