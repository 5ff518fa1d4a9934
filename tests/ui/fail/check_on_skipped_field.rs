use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[serde(skip)]
    #[min(1)]
    id: u8,
}

fn main() {}
