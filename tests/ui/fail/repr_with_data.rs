use zodstructor::Structured;

#[derive(Structured)]
#[structured(repr)]
enum Level {
    Custom(u8),
}

fn main() {}
