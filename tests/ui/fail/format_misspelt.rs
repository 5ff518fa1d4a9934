use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[format(emial)]
    email: String,
    #[format(phone)]
    phone: String,
}

fn main() {}
