use zodstructor::Structured;

#[derive(Structured)]
#[serde(tag = "type")]
enum Event {
    Count(u8),
}

fn main() {}
