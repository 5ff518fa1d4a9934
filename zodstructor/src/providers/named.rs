//! Providers picked by name and set up from the environment.

use std::sync::Arc;

use super::erased::Erased;
use super::servers::{Family, SERVERS, Server};
use crate::error::Error;
use crate::json::excerpt;

/// The embedded model that `from_env` falls back on.
const DEFAULT_LOCAL_MODEL: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";

pub(crate) struct Named {
    pub provider: Arc<dyn Erased>,
    pub model: Option<String>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub(crate) fn from_env() -> Result<Named, Error> {
    if let Some(name) = variable("ZODSTRUCTOR_MODEL") {
        return for_model(&name);
    }
    let hosted = || SERVERS.iter().filter(|server| !server.is_local());
    match hosted().find(|server| key(server).is_some()) {
        Some(server) => match server.default_model {
            Some(model) => remote(server, model),
            None => Err(Error::misconfigured(format!(
                "{} is set, but no model; set ZODSTRUCTOR_MODEL to `{}/MODEL`",
                server.key_variables[0], server.name
            ))),
        },
        None if cfg!(feature = "local") => local(DEFAULT_LOCAL_MODEL),
        None => Err(Error::misconfigured(format!(
            "no model is set up; set ZODSTRUCTOR_MODEL to `provider/model`, or set one of {}, or build with the `local` feature to use the embedded model",
            hosted().flat_map(|server| server.key_variables).copied().collect::<Vec<_>>().join(", "),
        ))),
    }
}

pub(crate) fn for_model(name: &str) -> Result<Named, Error> {
    let (provider, model) = name.trim().split_once('/').unwrap_or((name, ""));
    match Server::named(provider) {
        Some(server) if !model.is_empty() => remote(server, model),
        None if provider.eq_ignore_ascii_case("local") && !model.is_empty() => local(model),
        _ => Err(Error::misconfigured(format!(
            "`{}` names no model; write `provider/model`, where the provider is one of {}, local",
            excerpt(name, 100),
            SERVERS.iter().map(|server| server.name).collect::<Vec<_>>().join(", "),
        ))),
    }
}

fn key(server: &Server) -> Option<String> {
    server.key_variables.iter().find_map(|name| variable(name))
}

fn local(model: &str) -> Result<Named, Error> {
    cfg_select! {
        feature = "local" => Ok(Named { provider: Arc::new(super::Local::new(model)), model: None }),
        _ => Err(Error::misconfigured(format!(
            "`local/{model}` needs zodstructor's `local` feature; build with `--features local`"
        ))),
    }
}

/// Each server reads only its own variables, so a key cannot reach another provider's URL.
#[cfg_attr(
    not(any(feature = "openai", feature = "anthropic", feature = "gemini")),
    allow(unreachable_code, unused_variables)
)]
fn remote(server: &'static Server, model: &str) -> Result<Named, Error> {
    let key = match key(server) {
        Some(key) => key,
        None if server.is_local() => String::new(),
        None => {
            return Err(Error::misconfigured(format!(
                "there is no key for {}; set {}",
                server.name,
                server.key_variables.join(" or ")
            )));
        }
    };
    let own_url = variable(server.url_variable).map(|url| versioned(server, &url));
    if own_url.is_none() && server.base_url.is_empty() {
        return Err(Error::misconfigured(format!(
            "there is no address for {}; set {}",
            server.name, server.url_variable
        )));
    }
    // These variables are also how people reach unrelated servers with the same protocol.
    let known = (own_url.is_none() || !matches!(server.name, "openai" | "anthropic" | "gemini")).then_some(server);
    let url = own_url.as_deref().unwrap_or(server.base_url);

    let provider: Arc<dyn Erased> = match server.family {
        #[cfg(feature = "openai")]
        Family::OpenAi => Arc::new(super::OpenAi::new(key).base_url(url).known_as(known)),
        #[cfg(feature = "anthropic")]
        Family::Anthropic => Arc::new(super::Anthropic::new(key).base_url(url).known_as(known)),
        #[cfg(feature = "gemini")]
        Family::Gemini => Arc::new(super::Gemini::new(key).base_url(url).known_as(known)),
        #[allow(unreachable_patterns)]
        family => {
            return Err(Error::misconfigured(format!(
                "{} needs zodstructor's `{}` feature",
                server.name,
                format!("{family:?}").to_lowercase()
            )));
        }
    };
    Ok(Named { provider, model: Some(model.to_owned()) })
}

/// The usual variables often hold an address without its version, or only a host.
fn versioned(server: &Server, url: &str) -> String {
    let url = url.trim_end_matches('/');
    // A key must not leave the machine in clear text by default.
    let is_plain = server.is_local() || ["localhost:", "127.0.0.1:", "[::1]:"].iter().any(|host| url.starts_with(host));
    let (scheme, rest) = url.split_once("://").unwrap_or((if is_plain { "http" } else { "https" }, url));
    let needs_port = server.name == "ollama" && !url.contains(['/', ':']);
    let version = match server.family {
        Family::Gemini if !rest.contains("/v1") => "/v1beta",
        Family::Anthropic if !rest.ends_with("/v1") => "/v1",
        Family::OpenAi if !rest.contains('/') => match server.name {
            "azure" | "groq" => "/openai/v1",
            "openrouter" => "/api/v1",
            _ => "/v1",
        },
        _ => "",
    };
    format!("{scheme}://{rest}{}{version}", if needs_port { ":11434" } else { "" })
}
