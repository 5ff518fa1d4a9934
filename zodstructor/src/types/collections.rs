use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

use crate::shape::{ANY_MAP, Check, Field, Kind, Limit, Link, Rule, Shape};
use crate::{Structured, Validator};

/// Serde would merge equal items in silence.
const DISTINCT: &[Check] = &[Check::new(Rule::Unique)];

macro_rules! lists {
    ($($(#[$attribute:meta])* [$($generics:tt)*] $ty:ty: $checks:expr, ordered = $ordered:literal;)*) => {$(
        $(#[$attribute])*
        impl<T: Structured, $($generics)*> Structured for $ty {
            const SHAPE: Link<'static> = Link::to(&Shape::new(Kind::List(T::SHAPE)).checks($checks));

            fn visit(&self, validator: &mut Validator<'_>) {
                validator.list(self.iter(), $ordered, T::visit);
            }
        }
    )*};
}

lists! {
    [] [T]: &[], ordered = true;
    [] Vec<T>: &[], ordered = true;
    [] VecDeque<T>: &[], ordered = true;
    [] LinkedList<T>: &[], ordered = true;
    [] BinaryHeap<T>: &[], ordered = false;
    [const N: usize] [T; N]: &[Check::intrinsic(Rule::Length(Limit::Integer(N as i128)))], ordered = true;
    [] BTreeSet<T>: DISTINCT, ordered = false;
    [S] HashSet<T, S>: DISTINCT, ordered = false;
    #[cfg(feature = "indexmap")]
    [S] indexmap::IndexSet<T, S>: DISTINCT, ordered = true;
}

macro_rules! maps {
    ($($(#[$attribute:meta])* [$($generics:tt)*] $ty:ty;)*) => {$(
        $(#[$attribute])*
        impl<K: Structured, V: Structured, $($generics)*> Structured for $ty {
            const SHAPE: Link<'static> = Link::to(&Shape::new(Kind::Map(K::SHAPE, V::SHAPE)));

            fn visit(&self, validator: &mut Validator<'_>) {
                validator.map(self.iter(), K::visit, V::visit);
            }
        }
    )*};
}

maps! {
    [] BTreeMap<K, V>;
    [S] HashMap<K, V, S>;
    #[cfg(feature = "indexmap")]
    [S] indexmap::IndexMap<K, V, S>;
}

impl Structured for serde_json::Map<String, serde_json::Value> {
    const SHAPE: Link<'static> = Link::to(&ANY_MAP);

    fn visit(&self, validator: &mut Validator<'_>) {
        validator.map(self.iter(), String::visit, serde_json::Value::visit);
    }
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($index:tt $name:ident)*] $next_index:tt $next:ident $($rest:tt)*) => {
        impl<$($name: Structured,)* $next: Structured> Structured for ($($name,)* $next,) {
            const SHAPE: Link<'static> = Link::to(&Shape::new(Kind::Tuple(&[
                $(Field::new(stringify!($index), $name::SHAPE),)*
                Field::new(stringify!($next_index), $next::SHAPE),
            ])));

            fn visit(&self, validator: &mut Validator<'_>) {
                $(self.$index.visit(&mut validator.field($index));)*
                self.$next_index.visit(&mut validator.field($next_index));
            }
        }
        tuples!([$($index $name)* $next_index $next] $($rest)*);
    };
}

tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L 12 M 13 N 14 O 15 P);
