use zodstructor::Structured;

#[derive(Structured)]
#[min(1)]
struct Record {
    id: u8,
}

fn main() {}
