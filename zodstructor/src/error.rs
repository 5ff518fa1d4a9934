//! Why an extraction failed.

use std::fmt;
use std::time::Duration;

use crate::call::Usage;
use crate::report::Report;
use crate::validate::{Issue, ValidationError};

/// Why an extraction failed, and what it had cost by then.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) Box<Details>);

#[derive(Clone, Debug)]
pub(crate) struct Details {
    pub kind: ErrorKind,
    pub message: String,
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    /// Another route may succeed.
    pub refuses_route: bool,
    pub validation: Option<ValidationError>,
    pub report: Report,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The value was still invalid after the last attempt.
    Invalid,
    /// The model ran out of output tokens.
    Truncated,
    /// The model refused, or a filter blocked the input or the output.
    Refused,
    /// The input does not fit the model's context.
    InputTooLong,
    /// The key is wrong, or lacks permission.
    Authentication,
    /// The provider still limits the rate after the retries.
    RateLimit,
    /// The account has no credit or quota left.
    OutOfCredit,
    /// The provider answered with another error.
    Status,
    /// The provider could not be reached, or its answer could not be read.
    Transport,
    /// Time ran out.
    Timeout,
    /// A reply is over the [`Limits`](crate::Limits), or the token budget is spent.
    OverLimit,
    /// The provider or the model lacks something that was asked for.
    Unsupported,
    /// The client is not set up right, such as with no key.
    Configuration,
}

impl ErrorKind {
    /// As recordings and traces spell them.
    pub(crate) const NAMES: [(&str, Self); 13] = [
        ("invalid", Self::Invalid),
        ("truncated", Self::Truncated),
        ("refused", Self::Refused),
        ("input_too_long", Self::InputTooLong),
        ("authentication", Self::Authentication),
        ("rate_limit", Self::RateLimit),
        ("out_of_credit", Self::OutOfCredit),
        ("status", Self::Status),
        ("transport", Self::Transport),
        ("timeout", Self::Timeout),
        ("over_limit", Self::OverLimit),
        ("unsupported", Self::Unsupported),
        ("configuration", Self::Configuration),
    ];
}

impl Error {
    /// An error for a [`Provider`](crate::Provider) to return.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Details {
            kind,
            message,
            status: None,
            retry_after: None,
            refuses_route: false,
            validation: None,
            report: Report::default(),
        }))
    }

    /// A provider's refusal of the request's route or schema. The engine tries the next route.
    pub fn route_refused(message: impl fmt::Display) -> Self {
        let mut error = Self::new(ErrorKind::Unsupported, message);
        error.0.refuses_route = true;
        error
    }

    pub(crate) fn misconfigured(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Configuration, message)
    }

    /// Says what a failed call still cost.
    #[must_use]
    pub fn with_usage(mut self, usage: Usage) -> Self {
        self.0.report.usage = usage;
        self
    }

    /// Says how long the provider asked to wait.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.0.retry_after = Some(wait);
        self
    }

    pub(crate) fn within_budget(budget: u64, spent: u64) -> Result<(), Self> {
        let message =
            || format!("the token budget of {budget} is spent ({spent} tokens), and there is no valid value yet");
        if spent < budget { Ok(()) } else { Err(Self::new(ErrorKind::OverLimit, message())) }
    }

    #[cfg(feature = "many")]
    pub(crate) fn without_report(&self) -> Self {
        Self(Box::new(Details { report: Report::default(), ..(*self.0).clone() }))
    }

    pub(crate) fn with_issues(mut self, validation: ValidationError) -> Self {
        self.0.validation = Some(validation);
        self
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The HTTP status, if the provider answered with an error.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// How long the provider asked to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// What was wrong with the value, if that is why it failed.
    pub fn issues(&self) -> &[Issue] {
        self.0.validation.as_ref().map_or(&[], ValidationError::issues)
    }

    /// The raw text of the model's last reply.
    pub fn last_reply(&self) -> Option<&str> {
        self.0.report.attempts.last().map(|attempt| attempt.reply.as_str())
    }

    /// Every attempt so far.
    pub fn report(&self) -> &Report {
        &self.0.report
    }

    /// The tokens spent so far.
    pub fn usage(&self) -> Usage {
        self.0.report.usage
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        self.0.validation.iter().try_for_each(|validation| write!(f, ": {validation}"))?;
        self.0.report.abandoned.iter().rev().try_for_each(|error| write!(f, "\nbefore that, {error}"))
    }
}

impl std::error::Error for Error {}
