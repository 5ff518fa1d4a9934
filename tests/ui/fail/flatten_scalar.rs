use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[serde(flatten)]
    id: u8,
}

fn main() {}
