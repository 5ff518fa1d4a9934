use zodstructor::Structured;

const LIMIT: f64 = 1.5;

#[derive(Structured)]
struct Record {
    #[max(LIMIT)]
    ratio: f64,
}

fn main() {}
