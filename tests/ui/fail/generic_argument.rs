use zodstructor::Structured;

#[derive(Structured)]
struct Record<T> {
    #[format(email)]
    value: T,
}

const _: &str = Record::<u8>::JSON_SCHEMA;

fn main() {}
