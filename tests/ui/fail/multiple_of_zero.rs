use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[multiple_of(0)]
    count: u32,
}

fn main() {}
