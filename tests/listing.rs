//! The type listing, as a model sees it.

use futures_util::FutureExt;
use serde::de::DeserializeOwned;
use zodstructor::Structured;

use crate::support::parse;
use crate::support::scripted::Scripted;
use crate::support::types::*;

fn listing<T: Structured + DeserializeOwned>() -> String {
    let provider = Scripted::new(&[""]);
    assert!(T::extract(&provider.client(), "x").max_retries(0).now_or_never().unwrap().is_err());
    let system = provider.requests()[0].messages[0].text().into_owned();
    system.lines().skip(1).take_while(|line| !line.starts_with("If the input")).collect::<Vec<_>>().join("\n")
}

#[test]
fn it_has_the_structure_and_the_checks() {
    let invoice = r#"{
  number: string
  issued: string // a date as YYYY-MM-DD
  currency: "USD" | "EUR" | "GBP"
  total: number // at least 0
  lines: {
    description: string
    quantity: integer // at least 1
    unit_price: number // at least 0
  }[] // at least 1 item
}"#;
    assert_eq!(listing::<Invoice>(), invoice);
    assert_eq!(listing::<Scores>(), "{\n  by_name: {[key: string]: number}\n  best: [string, number]\n}");
    assert_eq!(listing::<Vec<bool>>(), "(true | false)[]");
    assert_eq!(listing::<Filters>(), "{\n  author?: string | null\n  year?: integer | null\n}");
    assert_eq!(listing::<Vec<Outline>>(), "Outline[]\nOutline = {\n  title: string\n  children: Outline[]\n}");
}

#[test]
fn it_is_under_half_of_the_pretty_schema_of_any_structure() {
    fn is_short<T: Structured + DeserializeOwned>() {
        let (listing, pretty) = (listing::<T>(), format!("{:#}", parse(T::JSON_SCHEMA)));
        // A lone scalar has no structure to save on, and its checks take words.
        let share = if T::JSON_SCHEMA[1..].contains('{') { 2 } else { 1 };
        assert!(share * listing.chars().count() < pretty.chars().count(), "{listing}\n{pretty}");
    }
    for_all_types!(is_short);
}
