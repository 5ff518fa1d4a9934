use zodstructor::Structured;

struct Foreign;

#[derive(Structured)]
struct Record {
    foreign: Foreign,
}

fn main() {}
