use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[format(email)]
    emails: Vec<String>,
}

fn main() {}
