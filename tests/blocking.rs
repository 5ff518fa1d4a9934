//! Extraction without async code.

use zodstructor::providers::Mock;
use zodstructor::{Client, Event, Structured};

use crate::support::protocols::Protocol::Chat;
use crate::support::server::Server;
use crate::support::types::{ADA, User, ada};

#[test]
fn it_works_from_plain_threads_and_from_async_code() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let server = runtime.block_on(Server::script([Chat.text("{}"), Chat.text(ADA)]));
    let client = Chat.client(&server.url);
    assert_eq!(User::extract(&client, "Ada").with_report().wait().unwrap().1.attempts.len(), 2);
    std::thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| assert_eq!(User::extract(&client, "Ada").wait().unwrap(), ada())))
    });
    assert_eq!(runtime.block_on(async { User::extract(&client, "Ada").wait() }).unwrap(), ada());
}

#[test]
fn streams_become_iterators() {
    let client = Client::new(Mock::new([ADA, &format!("[{ADA}, {ADA}]"), ADA, ADA]));
    let mut events = User::extract(&client, "Ada").stream().wait();
    assert!(matches!(events.by_ref().last(), Some(Ok(Event::Done(_)))) && events.partial()["age"] == 36);
    assert_eq!(User::extract_each(&client, "Ada").wait().collect::<Result<Vec<_>, _>>().unwrap(), [ada(), ada()]);
    let mut outcomes = User::extract_many(&client, ["Ada", "Ada"]).wait();
    assert_eq!((outcomes.by_ref().count(), outcomes.totals().succeeded), (2, 2));
}

#[test]
fn it_does_not_wait_for_a_connection_of_the_runtime_that_it_blocks() {
    let serving = tokio::runtime::Runtime::new().unwrap();
    let server = serving.block_on(Server::script([Chat.text(ADA)]));
    let client = Chat.client(&server.url).timeout(std::time::Duration::from_secs(20));
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        assert_eq!(User::extract(&client, "Ada").await.unwrap(), ada());
        tokio::task::yield_now().await;
        assert_eq!(User::extract(&client, "Ada").wait().unwrap(), ada());
    });
}
