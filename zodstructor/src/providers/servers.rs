//! The servers that are known by name, and what each can do.
#![cfg_attr(not(all(feature = "openai", feature = "anthropic", feature = "gemini")), allow(dead_code))]

use crate::call::{Mode, Route};
use crate::schema::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    OpenAi,
    Anthropic,
    Gemini,
}

#[derive(Debug)]
pub(super) struct Server {
    /// The part before the slash in `Client::for_model`.
    pub name: &'static str,
    pub family: Family,
    /// Empty if each user has their own.
    pub base_url: &'static str,
    /// How its host names end.
    pub hosts: &'static [&'static str],
    pub key_variables: &'static [&'static str],
    pub url_variable: &'static str,
    pub default_model: Option<&'static str>,
    pub routes: &'static [Route],
}

impl Server {
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.to_ascii_lowercase().replace(['.', '-', '_', ' '], "");
        let name = if name == "google" { "gemini" } else { &name };
        SERVERS.iter().copied().find(|server| server.name == name)
    }

    pub fn at_host(host: &str) -> Option<&'static Self> {
        let is_at = |known: &&str| host.strip_suffix(known).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        SERVERS.iter().copied().find(|server| server.hosts.iter().any(is_at))
    }

    /// Whether it usually runs on the user's machine, with no key.
    pub fn is_local(&self) -> bool {
        self.base_url.starts_with("http://")
    }

    /// Whether OpenAI's own code is behind it.
    pub fn is_openai(&self) -> bool {
        matches!(self.name, "openai" | "azure")
    }
}

const fn schema(dialect: &'static Dialect) -> Route {
    Route::new(Mode::JsonSchema, dialect).strict()
}

const fn tool(dialect: &'static Dialect) -> Route {
    Route::new(Mode::ToolCall, dialect)
}

const LOOSE_TOOL: Route = tool(&Dialect::OBJECT).shown();

/// For a server that speaks OpenAI's protocols and about which nothing else is known.
pub(super) const COMPATIBLE: &[Route] = &[schema(&Dialect::CAUTIOUS), tool(&Dialect::CAUTIOUS), Route::JSON_OBJECT];
pub(super) const ANTHROPIC_COMPATIBLE: &[Route] =
    &[schema(&Dialect::CAUTIOUS_ANTHROPIC), tool(&Dialect::CAUTIOUS_ANTHROPIC).strict(), tool(&Dialect::CAUTIOUS)];

/// Grammar servers ignore or refuse a forced tool, so `Auto` stops before it.
const GRAMMAR: &[Route] = &[schema(&Dialect::CAUTIOUS), Route::JSON_OBJECT, Route::PROMPT, tool(&Dialect::CAUTIOUS)];

pub(super) static OPENAI: Server = Server {
    name: "openai",
    family: Family::OpenAi,
    base_url: "https://api.openai.com/v1",
    hosts: &["api.openai.com"],
    key_variables: &["OPENAI_API_KEY"],
    url_variable: "OPENAI_BASE_URL",
    default_model: Some("gpt-5.4-mini"),
    routes: &[
        schema(&Dialect::OPENAI).shown(),
        tool(&Dialect::OPENAI).strict().shown(),
        LOOSE_TOOL,
        Route::JSON_OBJECT,
        Route::PROMPT,
        Route::new(Mode::JsonSchema, &Dialect::OBJECT).shown(),
    ],
};

pub(super) static ANTHROPIC: Server = Server {
    name: "anthropic",
    family: Family::Anthropic,
    base_url: "https://api.anthropic.com/v1",
    hosts: &["api.anthropic.com"],
    key_variables: &["ANTHROPIC_API_KEY"],
    url_variable: "ANTHROPIC_BASE_URL",
    default_model: Some("claude-haiku-4-5"),
    routes: &[schema(&Dialect::ANTHROPIC).shown(), tool(&Dialect::ANTHROPIC).strict().shown(), LOOSE_TOOL],
};

pub(super) static GEMINI: Server = Server {
    name: "gemini",
    family: Family::Gemini,
    base_url: "https://generativelanguage.googleapis.com/v1beta",
    hosts: &["generativelanguage.googleapis.com"],
    key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    url_variable: "GOOGLE_GEMINI_BASE_URL",
    default_model: Some("gemini-flash-latest"),
    routes: &[
        schema(&Dialect::GEMINI).shown(),
        schema(&Dialect::GEMINI_OPENAPI).shown(),
        tool(&Dialect::GEMINI).shown(),
        tool(&Dialect::GEMINI_OPENAPI).shown(),
        Route::JSON_OBJECT,
    ],
};

macro_rules! compatible {
    ($name:literal, $prefix:literal, $url:literal, $hosts:expr, $model:expr, $routes:expr) => {
        Server {
            name: $name,
            family: Family::OpenAi,
            base_url: $url,
            hosts: $hosts,
            key_variables: &[concat!($prefix, "_API_KEY")],
            url_variable: concat!($prefix, "_BASE_URL"),
            default_model: $model,
            routes: $routes,
        }
    };
}

/// In the order in which `Client::from_env` looks for a key.
pub(super) static SERVERS: &[&Server] = &[
    &OPENAI,
    &ANTHROPIC,
    &GEMINI,
    &Server {
        url_variable: "AZURE_OPENAI_ENDPOINT",
        ..compatible!(
            "azure",
            "AZURE_OPENAI",
            "",
            &["openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"],
            None,
            OPENAI.routes
        )
    },
    // Its models think by default, and then refuse a forced tool.
    &compatible!(
        "deepseek",
        "DEEPSEEK",
        "https://api.deepseek.com",
        &["api.deepseek.com"],
        Some("deepseek-v4-flash"),
        &[Route::JSON_OBJECT, Route::PROMPT, LOOSE_TOOL]
    ),
    &compatible!(
        "groq",
        "GROQ",
        "https://api.groq.com/openai/v1",
        &["api.groq.com"],
        Some("openai/gpt-oss-120b"),
        COMPATIBLE
    ),
    &compatible!(
        "openrouter",
        "OPENROUTER",
        "https://openrouter.ai/api/v1",
        &["openrouter.ai"],
        Some("openai/gpt-5.4-mini"),
        COMPATIBLE
    ),
    &compatible!(
        "mistral",
        "MISTRAL",
        "https://api.mistral.ai/v1",
        &["api.mistral.ai"],
        Some("mistral-small-latest"),
        COMPATIBLE
    ),
    &compatible!("xai", "XAI", "https://api.x.ai/v1", &["api.x.ai"], Some("grok-4.3"), COMPATIBLE),
    &compatible!(
        "together",
        "TOGETHER",
        "https://api.together.xyz/v1",
        &["api.together.xyz", "api.together.ai"],
        Some("openai/gpt-oss-120b"),
        COMPATIBLE
    ),
    &Server {
        url_variable: "OLLAMA_HOST",
        ..compatible!("ollama", "OLLAMA", "http://localhost:11434/v1", &[], None, GRAMMAR)
    },
    &compatible!("llamacpp", "LLAMACPP", "http://localhost:8080/v1", &[], None, GRAMMAR),
    &compatible!("vllm", "VLLM", "http://localhost:8000/v1", &[], None, COMPATIBLE),
    &compatible!(
        "lmstudio",
        "LMSTUDIO",
        "http://localhost:1234/v1",
        &[],
        None,
        &[schema(&Dialect::CAUTIOUS), Route::PROMPT, tool(&Dialect::CAUTIOUS)]
    ),
];
