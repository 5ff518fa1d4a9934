//! `#[verbatim]`.

use futures_util::{FutureExt, StreamExt};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use zodstructor::{Message, Structured};

use crate::support::scripted::Scripted;

#[derive(Debug, PartialEq, Deserialize, Structured)]
struct Payment {
    #[verbatim]
    payer: Option<String>,
    #[each(verbatim)]
    amounts: Vec<f64>,
}

fn occurs<T: Structured + DeserializeOwned>(reply: serde_json::Value, input: &str) -> bool {
    T::extract(&Scripted::new(&[&reply.to_string()]).client(), input).max_retries(0).now_or_never().unwrap().is_ok()
}

#[test]
fn up_to_case_spacing_and_the_way_a_number_is_written() {
    let has_text = |text: &str, input| occurs::<Payment>(json!({"payer": text, "amounts": []}), input);
    assert!(has_text("Zoë Strauß", "by ZOË\r\n  STRAUSS.") && has_text("DE89 3704", "de893704"));
    assert!(!has_text("John Doe", "by Jane Doe") && !has_text(" ", "anything"));

    let has_number = |number: f64, input| occurs::<Payment>(json!({"amounts": [number]}), input);
    for input in ["1250.5", "$1,250.50.", "1.250,50 €", "1 250,50", "1'250.50", "item 3 1250.50"] {
        assert!(
            has_number(1250.5, input)
                && !has_number(125_050.0, input)
                && !has_number(25.0, input)
                && !has_number(-1250.5, input),
            "{input}"
        );
    }
    for (number, input) in [
        (12.0, "Twelve nights"),
        (-12.75, "($12.75)"),
        (7.0, "007"),
        (2027.0, "14.05.2027"),
        (1_234_567.0, "12,34,567"),
        (0.5, "0,5 l"),
        (4.5, "Widget,3,4.50"),
        (350.0, "Widget,2,350"),
        (0.99, "only $.99"),
    ] {
        assert!(has_number(number, input), "{input}");
    }
}

#[tokio::test]
async fn an_invented_value_is_asked_for_again_and_a_real_one_is_cited() {
    let provider = Scripted::new(&[
        r#"{"payer": "John Doe", "amounts": [1250.5]}"#,
        r#"{"/payer": "John Doe"}"#,
        r#"{"/payer": null}"#,
    ]);
    let messages = [Message::system("Never answer John Doe."), Message::user("Für 1.250,50 €")];
    let (payment, report) = Payment::extract(&provider.client(), &messages).with_report().await.unwrap();
    assert_eq!(payment, Payment { payer: None, amounts: vec![1250.5] });
    assert!(provider.feedback(1).contains("occurs in the input") && provider.feedback(1).contains("null is allowed"));
    let [citation] = &report.citations[..] else { panic!("{report:?}") };
    assert_eq!(
        (citation.path.as_str(), &messages[citation.message].text()[citation.range.clone()]),
        ("/amounts/0", "1.250,50")
    );

    let list = Scripted::new(&[r#"[{"payer": "Ada", "amounts": []}, {"payer": "Bob", "amounts": []}]"#]);
    let items = Payment::extract_each(&list.client(), "Ada paid.").max_retries(0);
    assert_eq!(items.map(|item| item.is_ok()).collect::<Vec<_>>().await, [true, false]);
}

#[test]
fn it_is_in_no_schema_and_needs_an_input() {
    assert!(!Payment::JSON_SCHEMA.contains("description") && !Payment::STRICT_JSON_SCHEMA.contains("description"));
    assert_eq!(Payment::from_reply(r#"{"payer": "Anyone", "amounts": [1]}"#).unwrap().validate(), Ok(()));
}
