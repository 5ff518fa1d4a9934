//! Standard types that serde reads as a struct or an enum.

use std::ops::{Range, RangeInclusive};
use std::time::{Duration, SystemTime};

use crate::shape::{Enum, Field, Kind, Link, Name, Shape, Struct, Tagging, Variant};
use crate::{Structured, Validator};

macro_rules! records {
    ($($title:ident $(<$param:ident>)?, |$value:ident| { $($index:literal $name:literal: $ty:ty = $part:expr),* };)*) => {$(
        impl $(<$param: Structured>)? Structured for $title $(<$param>)? {
            const SHAPE: Link<'static> = Link::to(
                &Shape::new(Kind::Struct(Struct { fields: &[$(Field::new($name, <$ty>::SHAPE)),*], closed: true }))
                    .named(&Name { title: stringify!($title), site: stringify!($title), types: &[$($param::SHAPE)?], constants: &[] }),
            );

            fn visit(&self, validator: &mut Validator<'_>) {
                let $value = self;
                $(<$ty>::visit(&$part, &mut validator.field($index));)*
            }
        }
    )*};
}

fn since_epoch(time: &SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

records! {
    Duration, |value| { 0 "secs": u64 = value.as_secs(), 1 "nanos": u32 = value.subsec_nanos() };
    SystemTime, |value| { 0 "secs_since_epoch": u64 = since_epoch(value).as_secs(), 1 "nanos_since_epoch": u32 = since_epoch(value).subsec_nanos() };
    Range<T>, |value| { 0 "start": T = value.start, 1 "end": T = value.end };
    RangeInclusive<T>, |value| { 0 "start": T = *value.start(), 1 "end": T = *value.end() };
}

impl<T: Structured, E: Structured> Structured for Result<T, E> {
    const SHAPE: Link<'static> = Link::to(
        &Shape::new(Kind::Enum(Enum {
            variants: &[
                Variant::new("Ok", Tagging::External, Shape::new(Kind::Alias(T::SHAPE))),
                Variant::new("Err", Tagging::External, Shape::new(Kind::Alias(E::SHAPE))),
            ],
            closed: true,
        }))
        .named(&Name { title: "Result", site: "Result", types: &[T::SHAPE, E::SHAPE], constants: &[] }),
    );

    fn visit(&self, validator: &mut Validator<'_>) {
        match self {
            Ok(value) => value.visit(&mut validator.variant(0)),
            Err(error) => error.visit(&mut validator.variant(1)),
        }
    }
}

impl Structured for ! {
    const SHAPE: Link<'static> = Link::to(&Shape::new(Kind::Enum(Enum { variants: &[], closed: true })));
}
