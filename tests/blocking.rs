//! Extraction without async code.

use zodstructor::Structured;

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
