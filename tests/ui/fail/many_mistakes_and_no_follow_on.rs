use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[format(mail)]
    email: String,
    #[pattern("[")]
    #[min()]
    code: String,
}

#[derive(Structured)]
struct Outer {
    record: Record,
}

const _: &str = Outer::JSON_SCHEMA;

fn main() {}
