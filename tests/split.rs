//! Lists from long input.

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::json;
use zodstructor::providers::{Mock, Reply, Request};
use zodstructor::{Client, Error, ErrorKind, Message, Structured, Usage};

#[derive(Clone, Debug, PartialEq, Deserialize, Structured)]
struct Purchase {
    #[verbatim]
    item: Option<String>,
    price: Option<u32>,
}

/// A faultless model for text such as `tea 3 coffee 4`, which also gives what it sees of a record that is cut.
fn purchases(request: &Request) -> Result<Reply, Error> {
    let mut list = Vec::new();
    for word in request.messages.last().unwrap().text().split_whitespace() {
        match word.parse::<u32>() {
            Err(_) => list.push(json!({"item": word})),
            Ok(price) if list.is_empty() => list.push(json!({"price": price})),
            Ok(price) => list.last_mut().unwrap()["price"] = price.into(),
        }
    }
    Ok(Reply::new(json!(list).to_string()).usage(Usage::new(10, 5)))
}

#[test]
fn the_joined_list_is_that_of_the_whole_text_with_its_true_repeats() {
    let mut rng = fastrand::Rng::with_seed(5);
    let menu = [("coffee", 31), ("茶葉茶葉茶葉", 42), ("crème", 53), ("bagel", 64), ("muffin", 75)];
    for round in 0..300 {
        let bought: Vec<_> = (0..rng.usize(..80)).map(|_| menu[rng.usize(..menu.len())]).collect();
        let separator = ["\n", "\r\n", " ", "\n\n"][round % 4];
        let text = bought.iter().map(|(item, price)| format!("{item} {price}{separator}")).collect::<String>();
        let (size, mock) = (rng.usize(60..200), Mock::from_fn(purchases));
        let messages = [Message::system("Prices are in cents."), Message::user(&text)];
        let extraction = Vec::<Purchase>::extract(&Client::new(mock.clone()), messages).split(size).overlap(25);
        let (list, report) = extraction.with_report().now_or_never().unwrap().unwrap();

        let expected = bought.iter().map(|(item, price)| Purchase { item: Some((*item).into()), price: Some(*price) });
        assert_eq!(list, Vec::from_iter(expected), "{size}: {text:?}");
        let requests = mock.requests();
        assert!(requests.iter().all(|request| request.messages[1].text().chars().count() <= size));
        assert!(requests.iter().all(|request| request.messages[0].text().starts_with("Prices")));
        assert_eq!((report.attempts.len(), report.usage.total_tokens()), (requests.len(), 15 * requests.len() as u64));
        assert_eq!(report.citations.len(), list.len());
        for citation in report.citations {
            let index: usize = citation.path.as_str().split('/').nth(1).unwrap().parse().unwrap();
            assert_eq!((citation.message, &text[citation.range]), (1, bought[index].0));
        }
    }
}

#[tokio::test]
async fn a_part_that_fails_is_named_and_no_short_list_is_returned() {
    let text = "coffee 31\n".repeat(10) + "poison 1\n" + &"bagel 64\n".repeat(10);
    let client = Client::new(Mock::from_fn(|request| match request.messages[1].text().contains("poison") {
        true => Err(Error::new(ErrorKind::InputTooLong, "too long")),
        false => purchases(request),
    }));
    let error = Vec::<Purchase>::extract(&client, &text).split(50).concurrency(1).await.unwrap_err();
    assert_eq!(error.to_string(), "in part 3 of 5 (bytes 99..145), too long");
    assert_eq!(
        (error.kind(), error.usage(), error.report().attempts.len()),
        (ErrorKind::InputTooLong, Usage::new(20, 10), 2)
    );

    let error = Vec::<Purchase>::extract(&client, &text).token_budget(15).split(50).concurrency(1).await.unwrap_err();
    assert_eq!((error.kind(), error.usage()), (ErrorKind::OverLimit, Usage::new(10, 5)));
}

#[tokio::test]
async fn what_cannot_be_split_is_refused_before_any_call() {
    let client = Client::new(Mock::default());
    for (input, size, overlap) in [
        (Message::user("a"), 0, 0),
        (Message::user("a"), 10, 10),
        (Message::system("a"), 10, 1),
        (Message::user("a").pdf([1]), 10, 1),
    ] {
        let error = Vec::<Purchase>::extract(&client, input).split(size).overlap(overlap).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Configuration && error.to_string().contains("split"), "{error}");
    }
}

#[cfg(feature = "dynamic")]
#[tokio::test]
async fn a_run_time_schema_is_held_to_the_joined_list() {
    let (client, text) = (Client::new(Mock::from_fn(purchases)), "coffee 31\n".repeat(10));
    let extract = |schema| zodstructor::DynamicSchema::new(&schema).unwrap().extract(&client, &text).split(50);
    assert_eq!(extract(json!({"type": "array"})).await.unwrap().as_array().unwrap().len(), 10);
    assert_eq!(extract(json!({"type": "array", "maxItems": 6})).await.unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(extract(json!({"type": "object"})).await.unwrap_err().kind(), ErrorKind::Configuration);
}

#[tokio::test]
async fn equal_items_stay_apart_when_the_overlap_only_resembles_them() {
    let filler = "bagel 64\n".repeat(3);
    for shared in ["tea 99\n", "instead 31\n"] {
        let text = format!("tea 31\n{filler}{shared}{filler}tea 31\n");
        let mock = Mock::from_fn(purchases);
        let list = Vec::<Purchase>::extract(&Client::new(mock.clone()), &text).split(46).overlap(12).await.unwrap();
        assert!(
            mock.requests().len() == 2 && mock.requests().iter().all(|part| part.messages[1].text().contains(shared))
        );
        assert_eq!(list.len(), 9, "{list:?}");
    }
}

#[tokio::test]
async fn variants_without_content_stay_apart() {
    #[derive(Debug, PartialEq, serde::Deserialize, Structured)]
    enum Signal {
        Start { note: Option<String> },
        Stop { note: Option<String> },
    }
    let mock = Mock::from_fn(|request| {
        let variant = if request.messages[1].text().contains("start") { "Start" } else { "Stop" };
        Ok(Reply::new(format!(r#"[{{"{variant}": {{"note": null}}}}]"#)))
    });
    let text = "start\nwait\nwait\nwait\nwait\nstop\n";
    let list = Vec::<Signal>::extract(&Client::new(mock), text).split(22).overlap(6).await.unwrap();
    assert_eq!(list, [Signal::Start { note: None }, Signal::Stop { note: None }]);
}
