use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[format(date)]
    #[min("2030-02-30")]
    impossible: String,
    #[min("2030-01-01")]
    number: u32,
}

fn main() {}
