use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[catch]
    count: u8,
}

fn main() {}
