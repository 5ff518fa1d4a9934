//! All of an extraction but its input: who is asked, for what, with which examples and checks.

use std::fmt::Display;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Client, Subject};
use crate::call::threads::{Boxed, Check};
use crate::call::{Message, Route};
use crate::error::Error;
use crate::json::from_json;
use crate::providers::{MaybeSend, MaybeSync};
use crate::validate::{Issue, IssueKind, Pointer};

#[derive(Clone)]
pub(super) struct Task {
    pub client: Client,
    pub subject: Subject,
    pub checks: Vec<Check>,
    examples: Vec<Arc<Example>>,
}

struct Example {
    input: Vec<Message>,
    json: serde_json::Result<String>,
}

impl Task {
    pub fn new(client: &Client, subject: Subject) -> Self {
        Self { client: client.clone(), subject, checks: Vec::new(), examples: Vec::new() }
    }

    pub fn add_example(&mut self, input: Vec<Message>, value: &(impl Serialize + ?Sized)) {
        self.examples.push(Arc::new(Example { input, json: serde_json::to_string(value) }));
    }

    /// Each example as turns, with its value in the wire forms of `route`.
    pub fn example_turns(&self, route: Route) -> Result<Vec<Message>, Error> {
        let mut turns = Vec::new();
        for (number, example) in (1..).zip(&self.examples) {
            let unfit = |cause: &str| Error::misconfigured(format!("example {number} {cause}"));
            let json = example.json.as_ref().map_err(|error| unfit(&format!("cannot be serialised: {error}")))?;
            let answer = self.subject.reader().encode(json, route.dialect);
            turns.extend_from_slice(&example.input);
            turns.push(Message::assistant(answer.map_err(|error| unfit("is not valid").with_issues(error))?));
        }
        Ok(turns)
    }

    /// The check gets a value of its own, decoded once more, so `T` need not be `Clone`.
    pub fn add_check<T: DeserializeOwned + 'static, E: Display, F>(
        &mut self,
        check: impl Fn(T, &str) -> F + MaybeSend + MaybeSync + 'static,
    ) where
        F: Future<Output = Result<(), E>> + MaybeSend + 'static,
    {
        self.checks.push(Arc::new(move |json, input| {
            let verdict = from_json(json).map(|value| check(value, input));
            Box::pin(
                async move { verdict.map_err(|error| error.to_string())?.await.map_err(|error| error.to_string()) },
            )
        }));
    }

    /// What the checks have against a value.
    pub fn objections(&self, json: &str, input: &str) -> Boxed<Vec<Issue>> {
        let verdicts: Vec<_> = self.checks.iter().map(|check| check(json, input)).collect();
        Box::pin(async move {
            let mut issues = Vec::new();
            for verdict in verdicts {
                issues.extend(
                    verdict.await.err().map(|text| Issue::new(Pointer::default(), IssueKind::Custom, &text, None)),
                );
            }
            issues
        })
    }
}

/// The methods that take a value of type `T`, for a type with a method `task`.
macro_rules! guides {
    () => {
        /// Shows the model an input and its right value, as turns before the real input.
        pub fn example(mut self, input: impl $crate::IntoMessages, value: &T) -> Self
        where
            T: serde::Serialize,
        {
            self.task().add_example(input.into_messages(), value);
            self
        }

        /// Has `check` judge each otherwise valid value beside the text of the user's turns. The text
        /// of its error goes back to the model.
        pub fn check<E: std::fmt::Display>(
            mut self,
            check: impl Fn(&T, &str) -> Result<(), E>
            + $crate::providers::MaybeSend
            + $crate::providers::MaybeSync
            + 'static,
        ) -> Self
        where
            T: serde::de::DeserializeOwned + 'static,
        {
            self.task().add_check(move |value, input| {
                std::future::ready(check(&value, input).map_err(|error| error.to_string()))
            });
            self
        }

        /// Like [`check`](Self::check), for one that has to wait, such as for a database.
        pub fn check_async<E: std::fmt::Display, F>(
            mut self,
            check: impl Fn(T, String) -> F + $crate::providers::MaybeSend + $crate::providers::MaybeSync + 'static,
        ) -> Self
        where
            T: serde::de::DeserializeOwned + 'static,
            F: Future<Output = Result<(), E>> + $crate::providers::MaybeSend + 'static,
        {
            self.task().add_check(move |value, input| check(value, input.to_owned()));
            self
        }
    };
}
pub(super) use guides;
