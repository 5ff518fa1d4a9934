use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[pattern("(a")]
    open: String,
    #[pattern("(?=a)")]
    ahead: String,
}

fn main() {}
