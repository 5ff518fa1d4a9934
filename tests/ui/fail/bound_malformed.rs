use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[min]
    bare: u8,
    #[max(true)]
    flag: u8,
    #[min = 3]
    assigned: u8,
}

fn main() {}
