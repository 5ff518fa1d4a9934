use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[unique]
    name: String,
}

fn main() {}
