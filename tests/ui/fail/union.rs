use zodstructor::Structured;

#[derive(Structured)]
union Bits {
    byte: u8,
}

fn main() {}
