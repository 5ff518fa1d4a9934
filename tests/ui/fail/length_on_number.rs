use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[length(3)]
    code: u32,
}

fn main() {}
