use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[min(1)]
    flag: bool,
}

fn main() {}
