use zodstructor::Structured;

const LIMIT: u8 = 3;

#[derive(Structured)]
struct Record {
    #[min(5)]
    #[max(4)]
    literal: u8,
    #[min(5)]
    #[max(LIMIT)]
    constant: String,
}

fn main() {}
