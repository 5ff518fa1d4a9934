use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[multiple_of(2)]
    name: String,
}

fn main() {}
