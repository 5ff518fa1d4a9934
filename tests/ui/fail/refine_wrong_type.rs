use zodstructor::Structured;

fn check(_: &String) -> Result<(), String> {
    Ok(())
}

#[derive(Structured)]
struct Record {
    #[refine(check)]
    count: u8,
}

fn main() {}
