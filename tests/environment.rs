//! `Client::from_env`, each time in a process with an environment of its own.

use std::process::Command;

use zodstructor::{Client, ErrorKind, Structured};

use crate::support::protocols::Protocol;
use crate::support::server::Server;
use crate::support::types::{ADA, User};

/// Does nothing unless `run` started it: the environment of a test run may hold real keys.
#[tokio::test]
#[ignore = "started by the other tests in this file"]
async fn child() {
    if std::env::var_os("ZODSTRUCTOR_TEST_CHILD").is_none() {
        return;
    }
    match Client::from_env() {
        Ok(client) => println!("OUTCOME {:?}", User::extract(&client, "Ada").await.map_err(|error| error.to_string())),
        Err(error) => println!("OUTCOME {error}"),
    }
}

/// The outcome that the child prints.
async fn run(variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["environment::child", "--exact", "--ignored", "--nocapture"])
        .env_clear()
        .env("ZODSTRUCTOR_TEST_CHILD", "1")
        .envs(variables.iter().copied());
    let output = tokio::task::spawn_blocking(move || command.output()).await.unwrap().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().split_once("OUTCOME ").unwrap().1.lines().next().unwrap().to_owned()
}

#[tokio::test]
async fn each_provider_uses_its_own_variables_and_only_its_own_key() {
    let providers = [
        (
            "openai",
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            Protocol::Chat,
            "/v1/chat/completions",
            "authorization: bearer",
        ),
        ("Anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", Protocol::Messages, "/v1/messages", "x-api-key:"),
        (
            "gemini",
            "GEMINI_API_KEY",
            "GOOGLE_GEMINI_BASE_URL",
            Protocol::Gemini,
            "/v1beta/models/a%2Fb:generateContent",
            "x-goog-api-key:",
        ),
        (
            "azure",
            "AZURE_OPENAI_API_KEY",
            "AZURE_OPENAI_ENDPOINT",
            Protocol::Chat,
            "/openai/v1/chat/completions",
            "\napi-key:",
        ),
        ("deepseek", "DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", Protocol::Chat, "/v1/chat/completions", "bearer"),
        ("groq", "GROQ_API_KEY", "GROQ_BASE_URL", Protocol::Chat, "/openai/v1/chat/completions", "bearer"),
        (
            "openrouter",
            "OPENROUTER_API_KEY",
            "OPENROUTER_BASE_URL",
            Protocol::Chat,
            "/api/v1/chat/completions",
            "bearer",
        ),
        ("mistral", "MISTRAL_API_KEY", "MISTRAL_BASE_URL", Protocol::Chat, "/v1/chat/completions", "bearer"),
        ("xai", "XAI_API_KEY", "XAI_BASE_URL", Protocol::Chat, "/v1/chat/completions", "bearer"),
        ("together", "TOGETHER_API_KEY", "TOGETHER_BASE_URL", Protocol::Chat, "/v1/chat/completions", "bearer"),
        ("ollama", "OLLAMA_API_KEY", "OLLAMA_HOST", Protocol::Chat, "/v1/chat/completions", "bearer"),
        ("llama.cpp", "LLAMACPP_API_KEY", "LLAMACPP_BASE_URL", Protocol::Chat, "/v1/chat/completions", "bearer"),
        ("vllm", "VLLM_API_KEY", "VLLM_BASE_URL", Protocol::Chat, "/v1/chat/completions", "bearer"),
        ("lm-studio", "LMSTUDIO_API_KEY", "LMSTUDIO_BASE_URL", Protocol::Chat, "/v1/chat/completions", "bearer"),
    ];
    for (name, key_variable, url_variable, protocol, path, header) in providers {
        let server = Server::new(move |_, _| protocol.text(ADA)).await;
        let model = format!("{name}/a/b");
        let mut variables: Vec<_> = providers
            .iter()
            .map(|other| (other.1, if other.1 == key_variable { "own-key" } else { "other-key" }))
            .collect();
        variables.extend([("ZODSTRUCTOR_MODEL", model.as_str()), (url_variable, server.url.trim_end_matches("/v1"))]);
        assert!(run(&variables).await.starts_with("Ok(User"), "{name}");
        let call = &server.requests()[0];
        assert!(
            call.path == path && call.head.contains(&format!("{header} own-key")) && !call.head.contains("other-key"),
            "{name}: {call:?}"
        );
    }
}

#[tokio::test]
async fn the_first_key_that_is_set_picks_the_provider() {
    let server = Server::script([Protocol::Messages.text(ADA)]).await;
    assert!(
        run(&[("OPENAI_API_KEY", " "), ("ANTHROPIC_API_KEY", "key"), ("ANTHROPIC_BASE_URL", &server.url)])
            .await
            .starts_with("Ok(User")
    );
    assert_eq!(server.calls()[0].body["model"], "claude-haiku-4-5");
}

#[tokio::test]
async fn errors_say_what_to_set() {
    assert!(run(&[("ZODSTRUCTOR_MODEL", "groq/m")]).await.contains("set GROQ_API_KEY"));
    assert!(
        run(&[("ZODSTRUCTOR_MODEL", "azure/m"), ("AZURE_OPENAI_API_KEY", "key")])
            .await
            .contains("set AZURE_OPENAI_ENDPOINT")
    );
    #[cfg(not(feature = "local"))]
    assert!(run(&[]).await.contains("set ZODSTRUCTOR_MODEL"));
    for name in ["gpt-4", "openai/", "nobody/m", ""] {
        let error = Client::for_model(name).unwrap_err();
        assert!(error.kind() == ErrorKind::Configuration && error.to_string().contains("provider/model"), "{error}");
    }
}
