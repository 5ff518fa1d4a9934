use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[verbatim]
    flag: bool,
}

fn main() {}
