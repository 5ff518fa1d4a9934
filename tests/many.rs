//! `extract_many`.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use zodstructor::providers::{Mock, Reply, Request};
use zodstructor::{Client, Error, ErrorKind, Message, Outcome, Provider, Structured, Usage};

use crate::support::protocols::Protocol::Chat;
use crate::support::server::{Response, Server};
use crate::support::types::{ADA, User};

/// The number on the last line of a request.
fn number(request: &Request) -> u32 {
    request.messages.last().unwrap().text().lines().last().unwrap().parse().unwrap()
}

fn numbers(count: u32) -> impl Iterator<Item = String> {
    (0..count).map(|number| number.to_string())
}

fn echo(request: &Request) -> Reply {
    Reply::new(number(request).to_string()).usage(Usage::new(10, 5))
}

fn indices<T>(outcomes: &[Outcome<T>]) -> Vec<usize> {
    let mut indices: Vec<_> = outcomes.iter().map(|outcome| outcome.index).collect();
    indices.sort_unstable();
    indices
}

/// Takes a moment over each call, and refuses those beyond its capacity.
#[derive(Clone, Default)]
struct Busy {
    capacity: usize,
    open: Arc<AtomicUsize>,
    peak: Arc<AtomicUsize>,
    refused: Arc<AtomicUsize>,
}

impl Provider for Busy {
    fn name(&self) -> &str {
        "busy"
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        if self.open.load(Relaxed) >= self.capacity {
            self.refused.fetch_add(1, Relaxed);
            return Err(Error::new(ErrorKind::RateLimit, "slow down").with_retry_after(Duration::from_millis(1)));
        }
        self.peak.fetch_max(self.open.fetch_add(1, Relaxed) + 1, Relaxed);
        tokio::time::sleep(Duration::from_millis(3)).await;
        self.open.fetch_sub(1, Relaxed);
        Ok(echo(request))
    }
}

#[tokio::test]
async fn each_input_has_its_own_result_and_the_totals_add_up() {
    let mock = Mock::from_fn(|request| match number(request) {
        3 => Err(Error::new(ErrorKind::Status, "down")),
        5 => Ok(Reply::new("no").usage(Usage::new(10, 5))),
        _ => Ok(echo(request)),
    });
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let mut batch = u32::extract_many(&Client::new(mock), numbers(10))
        .max_retries(0)
        .on_progress(move |totals| log.lock().unwrap().push(totals.succeeded + totals.failed));
    let outcomes: Vec<_> = batch.by_ref().collect().await;

    assert_eq!(indices(&outcomes), Vec::from_iter(0..10));
    for Outcome { index, result, report, .. } in outcomes {
        match index {
            3 => assert_eq!(result.unwrap_err().kind(), ErrorKind::Status),
            5 => assert_eq!((result.unwrap_err().kind(), report.attempts.len()), (ErrorKind::Invalid, 1)),
            _ => assert_eq!((result.unwrap() as usize, report.usage), (index, Usage::new(10, 5))),
        }
    }
    let totals = batch.totals();
    assert_eq!((totals.succeeded, totals.failed, totals.attempts, totals.usage), (8, 2, 9, Usage::new(90, 45)));
    assert!(totals.stopped.is_none() && batch.next().await.is_none());
    assert_eq!(*seen.lock().unwrap(), Vec::from_iter(1..=10));
}

#[tokio::test]
async fn it_takes_slices_conversations_and_slow_streams_and_can_be_spawned() {
    let client = Client::new(Mock::from_fn(|request| Ok(echo(request))));
    let texts = vec!["1".to_owned(), "2".to_owned()];
    assert_eq!(u32::extract_many(&client, &texts).count().await, 2);
    assert_eq!(u32::extract_many(&client, Vec::<String>::new()).count().await, 0);

    let conversations = [vec![Message::system("Be exact."), Message::user("7")], vec![], vec![Message::user("8")]];
    let outcomes: Vec<_> = u32::extract_many(&client, conversations).concurrency(0).collect().await;
    assert_eq!(Vec::from_iter(outcomes.into_iter().map(|outcome| outcome.result.ok())), [Some(7), None, Some(8)]);

    let slow = stream::iter(numbers(5)).then(|text| async {
        tokio::time::sleep(Duration::from_millis(2)).await;
        text
    });
    let outcomes = tokio::spawn(u32::extract_many(&client, slow).collect::<Vec<_>>()).await.unwrap();
    assert_eq!(indices(&outcomes), [0, 1, 2, 3, 4]);
}

#[tokio::test]
async fn no_more_inputs_are_held_or_sent_than_the_concurrency() {
    let (busy, taken) = (Busy { capacity: usize::MAX, ..Busy::default() }, AtomicUsize::new(0));
    let endless = (0..).inspect(|_| _ = taken.fetch_add(1, Relaxed)).map(|number: u32| number.to_string());
    assert_eq!(u32::extract_many(&Client::new(busy.clone()), endless).concurrency(5).take(40).count().await, 40);
    assert_eq!((busy.peak.load(Relaxed), taken.load(Relaxed)), (5, 44));
}

#[tokio::test]
async fn a_rate_limit_slows_all_and_fails_none() {
    let busy = Busy { capacity: 4, ..Busy::default() };
    let outcomes: Vec<_> = u32::extract_many(&Client::new(busy.clone()), numbers(400)).concurrency(64).collect().await;
    assert!(outcomes.iter().all(|outcome| outcome.result.as_ref().unwrap() == &(outcome.index as u32)));
    assert_eq!(outcomes.len(), 400);
    // 60 find the capacity, and then one in ten tries for more.
    assert!((60..130).contains(&busy.refused.load(Relaxed)), "{:?}", busy.refused);
}

#[tokio::test]
async fn one_429_holds_back_every_call_for_its_retry_after() {
    let server = Server::script([Response::json(429, "{}").header("retry-after", 50), Chat.text(ADA)]).await;
    let mut batch = User::extract_many(&Chat.client(&server.url), numbers(1000)).concurrency(2);
    let mut done = 0;
    while tokio::time::timeout(Duration::from_millis(300), batch.next()).await.is_ok() {
        done += 1;
    }
    assert!(done < 20 && server.calls().len() <= done + 2, "{done}");
}

#[tokio::test]
async fn a_request_that_is_always_over_the_limit_fails_alone() {
    let mock = Mock::from_fn(|request| match number(request) {
        2 => Err(Error::new(ErrorKind::RateLimit, "too large").with_retry_after(Duration::ZERO)),
        _ => Ok(echo(request)),
    });
    let mut batch = u32::extract_many(&Client::new(mock), numbers(30)).concurrency(1);
    let failed: Vec<_> = batch.by_ref().filter(|outcome| std::future::ready(outcome.result.is_err())).collect().await;
    assert_eq!((indices(&failed), batch.totals().succeeded), (vec![2], 29));
}

#[tokio::test]
async fn a_bad_key_no_credit_or_a_lasting_limit_stops_the_run() {
    for (response, kind) in [
        (Response::json(401, "{}"), ErrorKind::Authentication),
        (Response::json(429, r#"{"error":{"code":"insufficient_quota"}}"#), ErrorKind::OutOfCredit),
        (Response::json(429, "{}").header("retry-after", 3600), ErrorKind::RateLimit),
    ] {
        let server = Server::script([Chat.text(ADA), Chat.text(ADA), response]).await;
        let mut batch = User::extract_many(&Chat.client(&server.url), numbers(u32::MAX)).concurrency(4);
        let outcomes: Vec<_> = batch.by_ref().collect().await;
        assert_eq!(indices(&outcomes), Vec::from_iter(0..outcomes.len()));
        assert_eq!((batch.totals().succeeded, batch.totals().stopped.as_ref().unwrap().kind()), (2, kind));
        assert!(outcomes.len() <= 8 && server.calls().len() < 50, "{kind:?}");
    }
}

#[tokio::test]
async fn an_unknown_model_stops_an_endless_source() {
    let server = Server::script([Response::json(404, r#"{"error":{"code":"model_not_found"}}"#)]).await;
    let mut batch = User::extract_many(&Chat.client(&server.url), numbers(u32::MAX));
    assert!(batch.by_ref().take(100).count().await < 100);
    assert_eq!(batch.totals().stopped.as_ref().unwrap().status(), Some(404));
}

#[tokio::test]
async fn the_budget_is_shared_and_its_end_shows_as_an_error() {
    let mock = Mock::from_fn(|request| Ok(echo(request)));
    let mut batch = u32::extract_many(&Client::new(mock.clone()), numbers(100)).concurrency(1).total_token_budget(50);
    let outcomes: Vec<_> = batch.by_ref().collect().await;
    assert_eq!((outcomes.len(), mock.requests().len(), batch.totals().usage.total_tokens()), (5, 4, 60));
    assert_eq!(outcomes[4].result.as_ref().unwrap_err().kind(), ErrorKind::OverLimit);

    let mut exact = u32::extract_many(&Client::new(mock), numbers(4)).concurrency(1).total_token_budget(50);
    assert!(exact.by_ref().count().await == 4 && exact.totals().stopped.is_none());
}

#[tokio::test]
async fn checks_and_fallbacks_apply_to_each_input() {
    let limited = Mock::from_fn(|_| Err(Error::new(ErrorKind::RateLimit, "busy").with_retry_after(Duration::ZERO)));
    let client = Client::new(limited).fallback(Client::new(Mock::from_fn(|request| Ok(echo(request))))).max_retries(0);
    let batch = u32::extract_many(&client, numbers(40)).check_async(|value, input| async move {
        tokio::task::yield_now().await;
        if value % 2 == 0 && input == value.to_string() { Ok(()) } else { Err("odd") }
    });
    let values: BTreeSet<_> = batch.filter_map(|outcome| async { outcome.result.ok() }).collect().await;
    assert_eq!(values, (0..40).step_by(2).collect());
}

#[tokio::test]
async fn a_dead_fallback_or_one_forbidden_text_stops_nothing() {
    let picky = Mock::from_fn(|request| Ok(if number(request) == 0 { "no".into() } else { echo(request) }));
    let dead = Mock::from_fn(|_| Err(Error::new(ErrorKind::OutOfCredit, "pay up")));
    let client = Client::new(picky).max_retries(0).fallback(Client::new(dead));
    assert_eq!(u32::extract_many(&client, numbers(30)).concurrency(1).count().await, 30);

    let forbidden = || Response::json(403, "{}");
    for (script, count) in [([forbidden(), Chat.text(ADA)], 30), ([forbidden(), forbidden()], 16)] {
        let server = Server::script(script).await;
        assert_eq!(User::extract_many(&Chat.client(&server.url), numbers(30)).concurrency(1).count().await, count);
    }
}

#[tokio::test]
async fn the_timeout_ends_an_input_during_a_pause() {
    let mock =
        Mock::default().then_fail(Error::new(ErrorKind::RateLimit, "busy").with_retry_after(Duration::from_secs(60)));
    let mut batch = u32::extract_many(&Client::new(mock), ["1"]).timeout(Duration::from_millis(10));
    let outcome = tokio::time::timeout(Duration::from_secs(30), batch.next()).await.unwrap().unwrap();
    assert_eq!(outcome.result.unwrap_err().kind(), ErrorKind::Timeout);
}
