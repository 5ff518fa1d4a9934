use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[min(300)]
    byte: u8,
    #[max(2)]
    three: [u8; 3],
}

fn main() {}
