use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[each(min(1))]
    count: u32,
    #[each(format(email))]
    ages: Vec<u8>,
}

fn main() {}
