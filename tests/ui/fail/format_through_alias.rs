use zodstructor::Structured;

type Text = u8;

#[derive(Structured)]
struct Record {
    #[format(email)]
    email: Option<Text>,
}

fn main() {}
