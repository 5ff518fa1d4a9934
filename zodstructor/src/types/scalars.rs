use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;

use super::formatted;
use crate::formats::{self, patterned};
use crate::shape::{ANY, Check, Integer, Kind, Limit, Link, NULL, Rule, STRING, Shape};
use crate::{Number, Structured, Validator};

/// Apart from `STRING`, because two texts can be one path.
static PATH: Shape<'static> = Shape::new(Kind::String);

macro_rules! scalars {
    ($($ty:ty: $shape:expr, |$value:pat_param, $validator:ident| $visit:expr;)*) => {$(
        impl Structured for $ty {
            const SHAPE: Link<'static> = Link::to(&$shape);

            fn visit(&self, $validator: &mut Validator<'_>) {
                let $value = self;
                $visit;
            }
        }
    )*};
}

const ONE_CHARACTER: &[Check] = &[Check::intrinsic(Rule::Length(Limit::Integer(1)))];

scalars! {
    (): NULL, |(), at| at.literal("null");
    bool: Shape::new(Kind::Bool), |value, at| at.literal(value);
    f32: Shape::new(Kind::F32), |value, at| at.number(Number::F32(*value));
    f64: Shape::new(Kind::F64), |value, at| at.number(Number::F64(*value));
    char: Shape::new(Kind::String).checks(ONE_CHARACTER), |value, at| at.string(value.encode_utf8(&mut [0; 4]));
    str: STRING, |value, at| at.string(value);
    String: STRING, |value, at| at.string(value);
    Path: PATH, |value, at| at.string(&value.to_string_lossy());
    PathBuf: PATH, |value, at| at.string(&value.to_string_lossy());
    RawValue: ANY, |value, at| at.literal(value);
    serde_json::Value: ANY, |value, at| at.json(value);
    serde_json::Number: Shape::new(Kind::F64), |value, at| at.number(Number::F64(value.as_f64().unwrap_or(f64::INFINITY)));
}

macro_rules! integers {
    ($variant:ident as $wide:ty, $non_zero:expr; $($ty:ty)*) => {$(
        scalars! {
            $ty: Shape::new(Kind::Integer(Integer { signed: <$ty>::MIN != 0, bits: <$ty>::BITS })),
                |value, at| at.number(Number::$variant(*value as $wide));
            NonZero<$ty>: Shape::new(Kind::Alias(<$ty>::SHAPE))
                .checks(&[Check::intrinsic($non_zero)]),
                |value, at| value.get().visit(at);
        }
    )*};
}

integers!(Signed as i128, Rule::NonZero; i8 i16 i32 i64 i128 isize);
integers!(Unsigned as u128, Rule::Min(Limit::Integer(1)); u8 u16 u32 u64 u128 usize);

formatted! {
    IpAddr => formats::IP,
    Ipv4Addr => formats::IPV4,
    Ipv6Addr => formats::IPV6,
    SocketAddr => patterned!("an IP address and a port, such as 192.0.2.1:80", r"^([0-9.]+|\[[0-9A-Fa-f:.%]+\]):[0-9]{1,5}$"),
    SocketAddrV4 => patterned!("an IPv4 address and a port, such as 192.0.2.1:80", "^[0-9.]+:[0-9]{1,5}$"),
    SocketAddrV6 => patterned!("an IPv6 address and a port, such as [::1]:80", r"^\[[0-9A-Fa-f:.%]+\]:[0-9]{1,5}$"),
}
