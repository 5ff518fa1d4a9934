use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[gt(3)]
    name: String,
}

fn main() {}
