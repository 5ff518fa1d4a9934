use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[min(-1)]
    name: String,
    #[max(1.5)]
    tags: Vec<u8>,
}

fn main() {}
