use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[each(mx(1), fromat(email))]
    tags: Vec<String>,
}

fn main() {}
