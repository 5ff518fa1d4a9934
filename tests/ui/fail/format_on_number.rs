use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[format(email)]
    age: u32,
}

fn main() {}
