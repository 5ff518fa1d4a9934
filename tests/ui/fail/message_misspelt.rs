use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[max(1, mesage = "no")]
    count: u32,
}

fn main() {}
