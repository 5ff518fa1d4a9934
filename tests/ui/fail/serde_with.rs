use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[serde(with = "custom")]
    id: u8,
}

fn main() {}
