use zodstructor::Structured;

#[derive(Structured)]
#[structured(nmae = "X", bound = 3)]
struct Record {
    #[structured(name = "id")]
    id: u8,
}

fn main() {}
