//! Types that several tests share.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::net::IpAddr;
use std::num::{NonZeroI16, NonZeroU8};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use zodstructor::Structured;

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Structured)] $item)* };
}

types! {
    pub struct User { pub name: String, #[max(150)] pub age: u32, #[format(email)] pub email: String, pub tags: Vec<String> }

    #[derive(Eq, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum Priority { Low, Medium, High, VeryHigh }

    pub struct Ticket { #[min(1)] pub title: String, pub priority: Priority, pub assignee: Option<String>, #[serde(default)] pub labels: Vec<String>, pub resolved: bool }

    #[serde(rename_all = "UPPERCASE")]
    pub enum Currency { Usd, Eur, Gbp }
    pub struct Line { pub description: String, #[min(1)] pub quantity: u32, #[min(0)] pub unit_price: f64 }
    pub struct Invoice { pub number: String, #[format(date)] pub issued: String, pub currency: Currency, #[min(0)] pub total: f64, #[min(1)] pub lines: Vec<Line> }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Action { Search { query: String, limit: Option<u32> }, WriteFile { path: String, content: String }, Finish { answer: String } }

    pub struct Outline { pub title: String, pub children: Vec<Outline> }
    pub struct Scores { pub by_name: BTreeMap<String, f64>, pub best: (String, f64) }
    pub struct Account { pub id: u64, pub zip: String, pub balance_cents: i64 }
    pub struct Filters { pub author: Option<String>, pub year: Option<u16> }

    pub struct Numbers {
        pub byte: u8, pub small: i16, pub wide: i32, pub count: NonZeroU8, pub signed: NonZeroI16,
        #[gt(0)] #[max(0.1)] pub ratio: f32,
        #[multiple_of(0.25)] #[min(-2.5)] #[lt(10)] pub step: f64,
        #[multiple_of(2)] #[multiple_of(3)] pub both: Option<u32>,
    }

    #[serde(deny_unknown_fields, rename_all = "camelCase")]
    pub struct Texts {
        pub one_letter: char,
        #[min(2)] #[max(4)] pub short_word: Box<str>,
        #[pattern(r"^\d{2}$")] pub two_digits: Option<String>,
        #[starts_with("a.")] #[ends_with("z")] pub framed: Option<String>,
        #[format(uuid)] pub id: Option<Rc<str>>,
        pub address: Option<IpAddr>,
    }

    #[max(3)]
    pub struct Short(pub String);

    pub struct Collections {
        #[min(1)] #[max(3)] #[unique] #[each(min(1))] pub list: Vec<Short>,
        pub fixed: [bool; 2],
        pub queue: VecDeque<Option<u8>>,
        pub set: BTreeSet<Priority>,
        #[max(2)] #[each(each(lt(5)))] pub nested: HashMap<String, Vec<u8>>,
        pub by_priority: BTreeMap<Priority, ()>,
        pub by_number: BTreeMap<u64, bool>,
        pub pair: Pair,
        pub free: Value,
    }

    pub struct Pair(pub u8, pub String, #[serde(default)] pub bool);
    pub struct Point { pub x: i8, pub y: i8 }
    pub struct Marker;
    pub struct Empty {}

    pub enum External { Unit, Other, Newtype(#[min(1)] u8), Tuple(u8, bool), Struct { inner: Point, marker: Marker }, Map(BTreeMap<String, u8>) }

    #[serde(tag = "kind")]
    pub enum Internal { Unit, Newtype(Point), Struct { #[serde(flatten)] adjacent: Adjacent, name: String }, Map(BTreeMap<String, bool>), #[serde(other)] Unknown }

    #[serde(tag = "t", content = "c", deny_unknown_fields)]
    pub enum Adjacent { Unit, Optional(Option<u8>), Tuple(u8, u8), Struct { flag: bool } }

    #[serde(untagged)]
    pub enum Untagged { Nothing, Flag(bool), Count(u8), Level(Priority), List(Vec<u8>), Point(Point), Map(BTreeMap<String, String>) }

    pub enum Mixed { Known, Sized(u8), #[serde(untagged)] Flag(bool) }

    pub struct Flattened {
        pub id: u8,
        #[serde(flatten)] pub point: Point,
        #[serde(flatten)] pub action: Action,
        #[serde(flatten)] pub external: Shape2d,
    }
    pub enum Shape2d { Circle { radius: u8 }, Square(u8) }

    pub struct Merged { #[unique] pub names: Vec<String>, pub ids: BTreeSet<i8>, #[serde(flatten)] pub point: Point }
    pub struct Rest { pub id: u8, #[serde(flatten)] #[each(max(9))] pub extra: BTreeMap<String, u8> }
    pub struct MaybePoint { pub id: u8, #[serde(flatten)] pub point: Option<Point> }

    #[derive(Default)]
    #[serde(default)]
    pub struct Defaults { pub count: u8, pub name: Option<String>, pub list: Vec<bool>, #[serde(skip)] pub skipped: u8 }

    pub struct Tree<T> { pub value: T, pub children: Vec<Tree<T>> }
    pub struct Forest { pub numbers: Tree<u8>, pub nested: Tree<Tree<bool>> }
    pub enum Expr { Number(i8), Sum(Box<Expr>, Box<Expr>), Block(Block) }
    pub struct Block { pub last: Option<Box<Expr>> }
    pub struct Folder { pub parent: Option<Box<Folder>>, pub entry: Option<Entry> }
    #[serde(tag = "kind")]
    pub enum Entry { File, Folder(Box<Folder>), Tree(Tree<u8>) }
    pub enum Never {}
    pub struct Impossible { pub id: u8, pub never: Option<Never>, pub none: Vec<Never> }
}

#[derive(Clone, Copy, Debug, PartialEq, serde_repr::Serialize_repr, serde_repr::Deserialize_repr, Structured)]
#[structured(repr)]
#[repr(i8)]
pub enum Level {
    Below = -1,
    Zero,
    Far = 40,
}

/// Calls a generic function for each of a broad set of types.
macro_rules! for_all_types {
    ($test:ident) => {{
        use $crate::support::types::*;
        $crate::support::types::for_all_types!(
            $test: User, Priority, Ticket, Invoice, Action, Outline, Scores, Account, Filters, Numbers, Texts, Short, Collections,
            Pair, Marker, Empty, External, Internal, Adjacent, Untagged, Mixed, Flattened, Merged, Rest, MaybePoint, Defaults, Tree<String>,
            Forest, Expr, Folder, Impossible, Level, Vec<User>, Option<Point>, Vec<Vec<u8>>, (u8, Option<bool>), Vec<Untagged>,
            std::collections::BTreeMap<String, Point>, Result<u8, String>, std::ops::Range<u8>, String, bool, f64
        );
    }};
    ($test:ident: $($ty:ty),*) => { $($test::<$ty>();)* };
}
pub(crate) use for_all_types;

pub fn ada() -> User {
    User { name: "Ada".into(), age: 36, email: "ada@example.com".into(), tags: vec!["admin".into()] }
}

pub const ADA: &str = r#"{"name":"Ada","age":36,"email":"ada@example.com","tags":["admin"]}"#;

pub fn invoice(lines: u32) -> Invoice {
    let line = |n| Line {
        description: format!("Replacement part number {n}"),
        quantity: n % 9 + 1,
        unit_price: f64::from(n) + 0.25,
    };
    Invoice {
        number: "A-1".into(),
        issued: "2026-03-14".into(),
        currency: Currency::Eur,
        total: 99.5,
        lines: (0..lines).map(line).collect(),
    }
}
