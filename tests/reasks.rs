//! The retry engine.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::json;
use zodstructor::{Client, Error, ErrorKind, MendKind, Message, Mode, Reask, Role, Structured, Usage};

use crate::support::parse;
use crate::support::protocols::Protocol::Chat;
use crate::support::scripted::Scripted;
use crate::support::server::Server;
use crate::support::types::*;

const BAD_ADA: &str = r#"{"name":"Ada","age":200,"email":"nope","tags":["admin"]}"#;

#[tokio::test]
async fn a_reask_over_http_names_every_issue() {
    let server = Server::script([Chat.text(BAD_ADA), Chat.text(ADA)]).await;
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let extraction = User::extract(&Chat.client(&server.url), "Ada")
        .on_retry(move |attempt, error| log.lock().unwrap().push((attempt, error.issues().len())));
    assert_eq!(tokio::spawn(extraction).await.unwrap().unwrap(), ada());
    assert_eq!(*seen.lock().unwrap(), [(1, 2)]);

    let calls = server.calls();
    let feedback = calls[1].body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
    assert!(
        feedback.contains("/age: expected at most 150, got 200")
            && feedback.contains("/email: expected an email address, got \"nope\""),
        "{feedback}"
    );
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn the_last_error_holds_everything_and_no_reask_is_sent_twice() {
    let provider = Scripted::new(&[BAD_ADA]);
    let error = User::extract(&provider.client(), "Ada").await.unwrap_err();
    assert_eq!(
        (error.kind(), error.issues().len(), error.last_reply(), error.usage()),
        (ErrorKind::Invalid, 2, Some(BAD_ADA), Usage::new(40, 20))
    );
    assert!(error.to_string().contains("after 4 attempts") && error.to_string().contains("/email"), "{error}");

    for reply in [BAD_ADA, "No.", ""] {
        let provider = Scripted::new(&[reply]);
        User::extract(&provider.client(), "Ada").max_retries(9).await.unwrap_err();
        let requests = provider.requests();
        assert_eq!(requests.iter().map(|request| format!("{:?}", request.messages)).collect::<HashSet<_>>().len(), 10);
        assert!(
            requests.iter().all(|request| request.messages.len() <= 4
                && request.messages.iter().all(|message| !message.text().is_empty()))
        );
    }
}

#[tokio::test]
async fn one_bad_line_of_fifty_is_asked_for_alone() {
    let (good, mut bad) = (invoice(50), invoice(50));
    bad.lines[37].quantity = 0;
    let (whole, fix) = (json!(bad).to_string(), json!({"/lines/37/quantity": good.lines[37].quantity}).to_string());
    let provider = Scripted::new(&[&whole, &fix]).strict();
    let (value, report) = Invoice::extract(&provider.client(), "The invoice").with_report().await.unwrap();
    assert_eq!(value, good);
    assert_eq!(
        (report.attempts[0].issues.len(), &report.attempts[0].reply, report.usage),
        (1, &whole, Usage::new(20, 10))
    );
    assert_eq!(report.attempts[1].asked_paths, ["/lines/37/quantity"]);

    let schema = parse(provider.requests()[1].schema.get());
    assert_eq!(
        (&schema["required"], &schema["properties"]["/lines/37/quantity"]["minimum"]),
        (&json!(["/lines/37/quantity"]), &json!(1))
    );
    assert!(
        provider.feedback(1).contains("Replacement part number 37") && provider.feedback(1).len() < whole.len() / 5,
        "{}",
        provider.feedback(1)
    );

    let provider = Scripted::new(&[&whole, &json!(good).to_string()]).strict();
    assert_eq!(Invoice::extract(&provider.client(), "The invoice").await.unwrap(), good);
}

#[tokio::test]
async fn parts_are_kept_across_attempts_and_in_wire_forms() {
    let provider = Scripted::new(&[
        BAD_ADA,
        r#"{"/age": "36", "/email": "still no"}"#,
        "```json\n{email: 'ada@example.com'}\n```",
    ]);
    let (value, report) = User::extract(&provider.client(), "Ada").with_report().await.unwrap();
    assert_eq!((value, report.attempts[2].asked_paths.len()), (ada(), 1));

    let replies =
        [r#"{"by_name": [{"key": "a", "value": "high"}], "best": {"0": "a", "1": 1}}"#, r#"{"/by_name/a": 1}"#];
    let scores = Scores::extract(&Scripted::new(&replies).strict().client(), "x").await.unwrap();
    assert_eq!(scores, Scores { by_name: [("a".into(), 1.0)].into(), best: ("a".into(), 1.0) });

    let tree = r#"{"value": 1, "children": [{"value": 2, "children": 3}]}"#;
    let provider = Scripted::new(&[tree, r#"{"/children/0/children": []}"#]).strict();
    assert_eq!(Tree::<u8>::extract(&provider.client(), "x").await.unwrap().children[0].value, 2);
    crate::support::strict::assert_openai_rules(&parse(provider.requests()[1].schema.get()));
}

#[tokio::test]
async fn a_part_is_never_taken_for_the_whole() {
    async fn fails<T: Structured + serde::de::DeserializeOwned + std::fmt::Debug>(replies: &[&str]) {
        let result = T::extract(&Scripted::new(replies).client(), "x").max_retries(1).await;
        assert!(result.is_err(), "{result:?}");
    }
    fails::<Vec<User>>(&[&format!("[{ADA}, {BAD_ADA}]"), ADA]).await;
    fails::<Filters>(&[r#"{"author": "A", "year": -1}"#, "{}"]).await;
    let (mut long, mut short) = (invoice(9), invoice(9));
    long.lines[3].quantity = 0;
    short.lines = vec![short.lines.remove(3)];
    fails::<Invoice>(&[&json!(long).to_string(), &json!(short).to_string()]).await;
    let ticket = r#"{"title": "T", "priority": "soon", "assignee": "Rae", "resolved": true}"#;
    fails::<Ticket>(&[ticket, r#"{"title": "T", "priority": "low", "resolved": true}"#]).await;
    let tagged = r#"{"name": "Ada", "age": 360, "email": "ada@example.com", "tags": ["admin"]}"#;
    for blanked in ["Ada", r#""admin""#] {
        fails::<User>(&[tagged, &tagged.replace("360", "36").replace(blanked, "")]).await;
    }
    fails::<Option<User>>(&[BAD_ADA, "null"]).await;
    fails::<Outline>(&[
        r#"{"title": "All the birds", "children": [{"title": "Owls", "children": []}, {"title": "Hawks"}]}"#,
        r#"{"title": "Hawks", "children": []}"#,
    ])
    .await;

    let provider = Scripted::new(&[r#"{"author": "A", "year": -1}"#, r#"{"year": null}"#]);
    assert_eq!(
        Filters::extract(&provider.client(), "x").await.unwrap(),
        Filters { author: Some("A".into()), year: None }
    );
    assert!(provider.feedback(1).contains("null is allowed"));
}

#[tokio::test]
async fn a_whole_reask_cannot_lose_what_was_good() {
    /// The first reply comes again for both requests for parts, and then the whole is asked for.
    async fn after<T: Structured + serde::de::DeserializeOwned>(first: &str, last: &str) -> Result<T, Error> {
        let provider = Scripted::new(&[first, first, first, last]);
        let result = T::extract(&provider.client(), "x").await;
        assert!(provider.feedback(3).contains("the whole answer"), "{}", provider.feedback(3));
        result
    }
    let first = r#"{"author": "A", "year": -1}"#;
    for last in [r#"{"author": null, "year": null}"#, "{}", "Sorry."] {
        assert_eq!(after::<Filters>(first, last).await.unwrap_err().issues()[0].path(), "/year");
    }
    assert_eq!(after::<Filters>(first, r#"{"author": "B"}"#).await.unwrap().author.unwrap(), "B");
    let provider = Scripted::new(&[first, first, first, "Sorry.", "{}"]);
    Filters::extract(&provider.client(), "x").max_retries(4).await.unwrap_err();

    // What holds the bad part may go, but nothing else.
    let (one, two, fixed) = (r#"{"author": "B"}"#, r#"{"year": 2}"#, r#"{"author": "A"}"#);
    let list = format!("[{one}, {first}, {two}]");
    assert_eq!(after::<Vec<Filters>>(&list, &format!("[{one}, {two}]")).await.unwrap().len(), 2);
    for last in [format!("[{one}, {fixed}]"), format!("[{one}, {{}}, {two}]"), format!("[{fixed}]"), "[]".into()] {
        after::<Vec<Filters>>(&list, &last).await.unwrap_err();
    }
    assert_eq!(after::<Option<User>>(BAD_ADA, "null").await.unwrap(), None);

    #[derive(Debug, PartialEq, Deserialize, Structured)]
    #[serde(tag = "by")]
    enum Payment {
        Card { holder: String, pin: u16 },
        Cash,
    }
    let card = r#"{"by": "Card", "holder": "A", "pin": -1}"#;
    assert_eq!(after::<Payment>(card, r#"{"by": "Cash"}"#).await.unwrap(), Payment::Cash);
}

#[tokio::test]
async fn feedback_is_bounded() {
    let reply = json!(vec!["x".repeat(500); 2000]).to_string();
    let provider = Scripted::new(&[&reply]);
    let error = Vec::<u8>::extract(&provider.client(), "x").await.unwrap_err();
    assert_eq!(error.issues().len(), 2000);
    assert!(
        provider.requests().iter().all(|request| request
            .messages
            .iter()
            .map(|message| message.text().len())
            .sum::<usize>()
            < 8000)
    );
}

#[tokio::test]
async fn a_budget_stops_further_calls() {
    let provider = Scripted::new(&[BAD_ADA]);
    let error = User::extract(&provider.client().token_budget(30), "Ada").await.unwrap_err();
    assert_eq!(
        (error.kind(), provider.requests().len(), error.usage().total_tokens(), error.issues().len()),
        (ErrorKind::OverLimit, 2, 30, 2)
    );
}

#[tokio::test]
async fn the_type_is_told_once_after_the_users_own_system_text() {
    let messages = [Message::system("Be brief."), Message::user("Ada")];
    let provider = Scripted::new(&[BAD_ADA, ADA]);
    User::extract(&provider.client(), &messages).reask(Reask::Whole).await.unwrap();
    let requests = provider.requests();
    assert!(
        requests[0].messages[0].text().starts_with("Be brief.\n\n")
            && requests[0].messages[0].text().contains("age: integer // 0 to 150")
    );
    assert_eq!(requests[1].messages[..2], requests[0].messages);
    assert_eq!((requests[1].messages[2].role, &*requests[1].messages[2].text()), (Role::Assistant, BAD_ADA));

    let provider = Scripted::new(&[ADA]).strict();
    User::extract(&provider.client(), &messages[..]).await.unwrap();
    assert_eq!(
        (&provider.requests()[0].messages[..], provider.requests()[0].schema.get()),
        (&messages[..], User::STRICT_JSON_SCHEMA)
    );
}

#[tokio::test]
async fn the_run_time_schemas_equal_the_constants() {
    fn same<T: Structured + serde::de::DeserializeOwned>() {
        for (provider, constant) in
            [(Scripted::new(&[""]), T::JSON_SCHEMA), (Scripted::new(&[""]).strict(), T::STRICT_JSON_SCHEMA)]
        {
            futures_util::FutureExt::now_or_never(T::extract(&provider.client(), "x").max_retries(0))
                .unwrap()
                .err()
                .unwrap();
            assert_eq!(provider.requests()[0].schema.get(), constant);
        }
    }
    for_all_types!(same);
}

#[tokio::test]
async fn absence_mends_and_modes() {
    assert_eq!(
        Option::<User>::extract(&Scripted::new(&[r#"{"value": null}"#]).strict().client(), "The weather")
            .await
            .unwrap(),
        None
    );

    #[derive(Deserialize, Structured)]
    struct NotSend {
        #[catch]
        count: Option<Rc<u8>>,
    }
    let (value, report) =
        NotSend::extract(&Scripted::new(&["Sure: {count: -1}"]).client(), "x").with_report().await.unwrap();
    assert!(value.count.is_none());
    assert_eq!(
        report.mends().iter().map(|mend| mend.kind()).collect::<Vec<_>>(),
        [MendKind::Surroundings, MendKind::Syntax, MendKind::Caught]
    );

    let provider = Scripted::new(&[ADA]);
    let error = User::extract(&provider.client(), "Ada").mode(Mode::ToolCall).await.unwrap_err();
    assert_eq!((error.kind(), provider.requests().len()), (ErrorKind::Unsupported, 0));
}

#[test]
fn public_types_are_send_and_small() {
    fn shareable<T: Send + Sync + 'static>() {}
    fn movable<T: Send + Unpin + 'static>() {}
    shareable::<(Client, Error)>();
    movable::<(zodstructor::ExtractStream<User>, zodstructor::ExtractEach<User>)>();
    assert_eq!(size_of::<Error>(), size_of::<usize>());
}
