//! Checks for one call, and example turns.

use std::any::type_name;
use std::assert_matches;
use std::fmt::Debug;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zodstructor::providers::{Capabilities, Mock, Route};
use zodstructor::schema::Dialect;
use zodstructor::{Client, ErrorKind, Event, IssueKind, Message, Mode, Role, Structured};

use crate::support::generate::instance;
use crate::support::protocols::PROTOCOLS;
use crate::support::server::Server;
use crate::support::types::{ADA, User, ada, for_all_types};
use crate::support::{parse, validator};

fn is_named_in(user: &User, input: &str) -> Result<(), String> {
    if input.contains(&user.name) { Ok(()) } else { Err(format!("the text does not name {}", user.name)) }
}

#[tokio::test]
async fn the_text_of_every_failed_check_goes_back_to_the_model() {
    let mock = Mock::new([ADA.replace("Ada", "Eve"), ADA.into()]);
    let (user, report) = User::extract(&Client::new(mock.clone()), [Message::system("Eve"), Message::user("Ada, 36")])
        .check(is_named_in)
        .check_async(|user, input| async move {
            tokio::task::yield_now().await;
            is_named_in(&user, &input).map_err(|_| "no such customer")
        })
        .with_report()
        .await
        .unwrap();
    assert_eq!(user, ada());
    assert_eq!(Vec::from_iter(report.attempts.iter().map(|attempt| attempt.issues.len())), [2, 0]);
    let messages = &mock.requests()[1].messages;
    assert!(messages[2].text().contains("Eve"));
    assert!(messages[3].text().contains("- the text does not name Eve\n- no such customer\n"));
}

#[tokio::test]
async fn checks_see_only_valid_values_and_have_the_last_word() {
    let mock = Mock::new([&ADA.replace("36", "360"), r#"{"/age": 36}"#, ADA]);
    let check = |user: &User, _: &str| Err(format!("not {}", user.age));
    let error = User::extract(&Client::new(mock), "Ada").max_retries(2).check(check).await.unwrap_err();
    assert_eq!((error.kind(), error.issues()[0].kind()), (ErrorKind::Invalid, IssueKind::Custom));
    let messages: Vec<_> = error.report().attempts.iter().map(|attempt| attempt.issues[0].message()).collect();
    assert_eq!(messages, ["expected at most 150", "not 36", "not 36"]);
}

#[tokio::test]
async fn checks_hold_in_streams_and_answer_tool_calls() {
    let client = Client::new(Mock::new([ADA.replace("Ada", "Eve"), ADA.into()]));
    let events: Vec<_> = User::extract(&client, "Ada").check(is_named_in).stream().map(Result::unwrap).collect().await;
    let events: Vec<_> = events.into_iter().filter(|event| !matches!(event, Event::Text(_))).collect();
    assert_matches!(&events[..], [Event::Retry { attempt: 1, .. }, Event::Done(user)] if *user == ada());

    for protocol in PROTOCOLS {
        let server = Server::script([protocol.tool(&ADA.replace("Ada", "Eve")), protocol.tool(ADA)]).await;
        let extraction = User::extract(&protocol.maker(&server.url), "Ada").mode(Mode::ToolCall).check(is_named_in);
        assert_eq!(extraction.await.unwrap(), ada());
        let second = &server.calls()[1].text;
        assert!(second.contains("does not name Eve") && second.contains("call_1"), "{second}");
    }
}

#[tokio::test]
async fn the_timeout_covers_a_check_that_never_ends() {
    let extraction = User::extract(&Client::new(Mock::new([ADA])), "Ada").timeout(Duration::from_millis(20));
    let error = extraction.check_async(|_, _| std::future::pending::<Result<(), String>>()).await.unwrap_err();
    assert_eq!((error.kind(), error.last_reply()), (ErrorKind::Timeout, Some(ADA)));
}

#[tokio::test]
async fn examples_stand_before_the_input_and_ground_nothing() {
    #[derive(Debug, Serialize, serde::Deserialize, Structured)]
    struct Guest {
        #[verbatim]
        name: String,
    }
    let mock = Mock::new([r#"{"name": "Eve"}"#, r#"{"name": "Ada"}"#]);
    let (_, report) =
        Option::<Guest>::extract(&Client::new(mock.clone()), [Message::system("Hi."), Message::user("Ada")])
            .example("Eve is here", &Some(Guest { name: "Eve".into() }))
            .example("Nice weather", &None)
            .with_report()
            .await
            .unwrap();
    let turns: Vec<_> = mock.requests()[0].messages.iter().map(|turn| (turn.role, turn.text().into_owned())).collect();
    let roles: Vec<_> = turns.iter().map(|(role, _)| *role).collect();
    assert_eq!(roles, [Role::System, Role::User, Role::Assistant, Role::User, Role::Assistant, Role::User]);
    assert_eq!([&turns[2].1, &turns[4].1, &turns[5].1], [r#"{"name": "Eve"}"#, "null", "Ada"]);
    assert_eq!((report.attempts.len(), report.citations[0].message), (2, 1));
}

#[tokio::test]
async fn an_invalid_example_is_refused_before_any_call() {
    let mock = Mock::new([ADA]);
    let error =
        User::extract(&Client::new(mock.clone()), "Ada").example("Old", &User { age: 200, ..ada() }).await.unwrap_err();
    assert_eq!(error.to_string(), "example 1 is not valid: /age: expected at most 150, got 200");
    assert!(error.kind() == ErrorKind::Configuration && mock.requests().is_empty());
}

fn examples_fit_the_schema_and_read_back<T: Structured + DeserializeOwned + Serialize + Debug + PartialEq>() {
    let (schema, mut rng) = (parse(T::JSON_SCHEMA), fastrand::Rng::with_seed(3));
    let values: Vec<T> = (0..60).filter_map(|_| T::from_reply(instance(&mut rng, &schema).to_string()).ok()).collect();
    assert!(!values.is_empty(), "{}", type_name::<T>());
    for dialect in [&Dialect::GENERIC, &Dialect::OBJECT, &Dialect::OPENAI, &Dialect::GEMINI] {
        let parrot = Mock::from_fn(|request| Ok(request.messages[2].text().into()));
        let parrot = parrot.with_capabilities(Capabilities::new([Route::new(Mode::JsonSchema, dialect)]));
        let client = Client::new(parrot.clone()).max_retries(0);
        for value in &values {
            assert_eq!(&T::extract(&client, "x").example("y", value).now_or_never().unwrap().unwrap(), value);
        }
        let requests = parrot.requests();
        let judge = validator(&parse(requests[0].schema.get()));
        for example in requests.iter().map(|request| request.messages[2].text()) {
            assert!(judge.is_valid(&parse(&example)), "{}: {example} for {}", type_name::<T>(), requests[0].schema);
        }
    }
}

#[test]
fn examples_take_the_wire_forms_of_each_dialect() {
    for_all_types!(examples_fit_the_schema_and_read_back);
}
