//! What a provider's error means, and whether another try could help.

use std::time::Duration;
#[cfg(not(target_family = "wasm"))]
use std::time::SystemTime;

use reqwest::header::HeaderMap;
use serde_json::Value;
#[cfg(target_family = "wasm")]
use web_time::SystemTime;

use crate::error::ErrorKind;

/// A request that failed once.
pub(in crate::providers) struct Failure {
    pub kind: ErrorKind,
    /// In the server's words, or those of the transport.
    pub cause: String,
    pub status: Option<u16>,
    pub may_retry: bool,
    pub wait: Option<Duration>,
    pub refuses_route: bool,
    pub request_id: Option<String>,
    /// Output that the server turned down itself, and that a re-ask can fix.
    pub generation: Option<String>,
}

const BAD_KEY: &[&str] = &[
    "api_key_invalid",
    "api key not valid",
    "api key expired",
    "incorrect api key",
    "invalid api key",
    "invalid_api_key",
    "authentication_error",
];

const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "credit balance is too low",
    "spend_limit_exceeded",
    "spend_limit_reached",
    "organization_usage_limit_exceeded",
    "billing_error",
    "billing_hard_limit_reached",
    "specified api usage limits",
    "specified workspace api usage limits",
];

const TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "maximum context length",
    "maximum prompt length",
    "maximum model length",
    "exceeds the context",
    "exceed context limit",
    "greater than the context length",
    "prompt is too long",
    "input token count",
    "request_too_large",
    "reduce the length of the messages",
];

const FILTERED: &[&str] = &["content_filter", "_policy", "invalid_prompt", "requires moderation"];

/// Words with which servers refuse a mode or a schema.
const ROUTE: &[&str] = &[
    "schema",
    "response_format",
    "response format",
    "text.format",
    "output_config",
    "output format",
    "tool_choice",
    "tool choice",
    "tools",
    "function calling",
    "function_declarations",
    "grammar",
    "json mode",
    "the word 'json'",
    "too many optional parameters",
    "too many states",
    "ref loops",
    "can handle the requested parameters",
    "support tool use",
];

/// The same from local servers, which blame the request with a 500.
const ROUTE_AS_500: &[&str] = &["json schema", "--jinja", "failed to parse input", "grammar", "does not support tools"];

impl Failure {
    pub fn new(kind: ErrorKind, cause: impl Into<String>, may_retry: bool) -> Self {
        Self {
            kind,
            cause: cause.into(),
            status: None,
            may_retry,
            wait: None,
            refuses_route: false,
            request_id: None,
            generation: None,
        }
    }

    pub fn of_transport(cause: impl Into<String>, is_timeout: bool) -> Self {
        // A request that took all its time once would take it again.
        Self::new(if is_timeout { ErrorKind::Timeout } else { ErrorKind::Transport }, cause, !is_timeout)
    }

    pub fn unreadable(error: &serde_json::Error, body: &str) -> Self {
        Self::new(
            ErrorKind::Transport,
            format!("the response is not of this protocol ({error}): {}", &body[..body.floor_char_boundary(2000)]),
            false,
        )
    }

    pub(super) fn of_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let mut failure = Self::classify(status, body);
        failure.status = Some(status);
        failure.request_id =
            ["x-request-id", "request-id", "mistral-correlation-id"].into_iter().find_map(header).map(str::to_owned);
        let until = |date| {
            Some(
                httpdate::parse_http_date(date)
                    .ok()?
                    .duration_since(std::time::UNIX_EPOCH)
                    .ok()?
                    .saturating_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?),
            )
        };
        failure.wait = (header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
            .or_else(|| header("retry-after").and_then(|value| seconds(value).or_else(|| until(value))))
            .or(failure.wait);
        match header("x-should-retry") {
            Some("true") if matches!(failure.kind, ErrorKind::Status | ErrorKind::RateLimit) => {
                failure.may_retry = true
            }
            Some("false") => failure.may_retry = false,
            _ => {}
        }
        failure
    }

    /// An error inside a response with status 200.
    pub fn within_success(error: &Value) -> Self {
        let names = format!("{} {} {}", error["type"], error["code"], error["status"]).to_lowercase();
        let status = match ["code", "status_code"].into_iter().find_map(|key| u16::try_from(error[key].as_u64()?).ok())
        {
            Some(status) => status,
            None if names.contains("rate_limit") => 429,
            None if ["invalid", "image_", "data_residency"].iter().any(|mark| names.contains(mark)) => 400,
            None => 500,
        };
        Self::classify(status, &serde_json::json!({ "error": error }).to_string())
    }

    fn classify(status: u16, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").unwrap_or(json);
        let message = [&error["message"], error, &json["detail"]].into_iter().find_map(Value::as_str).unwrap_or(body);
        // The rest of a body may quote the request, in which the user's own words can be anything.
        let details = error["details"].as_array().map_or(std::slice::from_ref(&error["details"]), Vec::as_slice);
        let in_details = details.iter().flat_map(|detail| [&detail["reason"], &detail["error_code"]]);
        let codes =
            [&error["code"], &error["type"], &json["code"]].into_iter().chain(in_details).filter_map(Value::as_str);
        let codes = codes.collect::<Vec<_>>().join(" ").to_lowercase();
        let said = format!("{message} {} {}", error["param"], error["metadata"]["raw"]).to_lowercase();
        let has = |text: &str, marks: &[&str]| marks.iter().any(|mark| text.contains(mark));

        // A mark is a code if it has no space, and words of a message if it has.
        let means =
            |marks: &[&str]| marks.iter().any(|mark| if mark.contains(' ') { &said } else { &codes }.contains(mark));

        let refuses_route = match status {
            400 | 422 | 501 => has(&said, ROUTE),
            404 => has(&said, &["can handle the requested parameters", "support tool use"]),
            500 => has(&said, ROUTE_AS_500),
            _ => false,
        };
        let kind = match status {
            401 => ErrorKind::Authentication,
            _ if status == 402 || means(NO_CREDIT) => ErrorKind::OutOfCredit,
            429 if error["details"].to_string().contains("PerDay") => ErrorKind::OutOfCredit,
            429 => ErrorKind::RateLimit,
            _ if means(FILTERED) => ErrorKind::Refused,
            _ if status == 403 || means(BAD_KEY) => ErrorKind::Authentication,
            _ if status == 413 || means(TOO_LONG) => ErrorKind::InputTooLong,
            _ if refuses_route || means(&["unsupported_parameter", "unsupported_value", "unsupported parameter"]) => {
                ErrorKind::Unsupported
            }
            _ => ErrorKind::Status,
        };
        let may_retry =
            kind == ErrorKind::RateLimit || (kind == ErrorKind::Status && matches!(status, 408 | 409 | 500..));
        let mut delays = details.iter().filter_map(|detail| detail["retryDelay"].as_str());
        Self {
            refuses_route: refuses_route && kind == ErrorKind::Unsupported,
            wait: delays.find_map(|delay| seconds(delay.trim_end_matches('s'))),
            generation: error["failed_generation"].as_str().map(str::to_owned),
            ..Self::new(kind, message, may_retry)
        }
    }

    /// What the user can do.
    pub(super) fn advice(&self) -> &'static str {
        match (self.kind, self.status) {
            (ErrorKind::Authentication, _) => "check the API key",
            (ErrorKind::OutOfCredit, _) => "the account is out of credit or quota",
            (ErrorKind::RateLimit, _) => "the rate limit is reached; send fewer requests or try later",
            (ErrorKind::InputTooLong, _) => "the input is too long for the model's context; shorten or split it",
            (ErrorKind::Refused, _) => "a content filter refused the input",
            (ErrorKind::Unsupported, _) if self.refuses_route => "the model does not support this mode or schema",
            (ErrorKind::Unsupported, _) => "the model does not support one of the settings",
            (ErrorKind::Transport, _) => "check that the server is running and that the base URL is right",
            (ErrorKind::Timeout, _) => "the call timed out; see `call_timeout` and `stall_timeout`",
            (ErrorKind::Configuration, _) => "check the system's certificates",
            (ErrorKind::OverLimit, _) => "raise `Limits::reply_bytes` to allow it",
            (_, Some(300..400)) => "redirects are not followed; set the base URL to the final address",
            (_, Some(404)) => {
                "check the model's name (`Client::models` lists them) and that the base URL ends with the version"
            }
            (_, Some(400..500)) => "the request was refused",
            _ => "the server failed; try again later",
        }
    }
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}
