use zodstructor::Structured;

#[derive(Structured)]
struct Record {
    #[format(email)]
    #[format(uuid)]
    id: String,
    #[format(email)]
    address: std::net::IpAddr,
}

fn main() {}
