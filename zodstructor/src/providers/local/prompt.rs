//! From messages to tokens, through the model's own chat template.

use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde_json::{Value, json};
use tokenizers::Tokenizer;

use super::files::Files;
use crate::call::{Message, Role};
use crate::error::{Error, ErrorKind};

/// A noncharacter that marks where to cut the prompt, so that no token can span the place.
const CUT: char = '\u{fdd0}';

pub(super) struct Prompter {
    tokenizer: Tokenizer,
    templates: Environment<'static>,
    control_tokens: Vec<String>,
    bos: String,
    eos: String,
}

impl Prompter {
    pub fn load(files: &Files) -> Result<Self, Error> {
        let mut tokenizer = Tokenizer::from_file(files.require("tokenizer.json")?)
            .map_err(|error| files.unreadable("tokenizer.json", &error))?;
        // A tokenizer's own limit would cut the input in silence.
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(|error| files.unreadable("tokenizer.json", &error))?;
        let config: Value = files.json("tokenizer_config.json")?;
        let named = config["chat_template"].as_array().and_then(|all| all.iter().find(|one| one["name"] == "default"));
        let template = match named.map_or(&config["chat_template"], |one| &one["template"]).as_str() {
            Some(template) => template.to_owned(),
            None => match files.find("chat_template.jinja")? {
                Some(path) => files.text(&path)?,
                None => {
                    return Err(Error::misconfigured(format!(
                        "`{files}` has no chat template; choose its instruct or chat version"
                    )));
                }
            },
        };

        let mut templates = Environment::new();
        templates.set_syntax(
            minijinja::syntax::SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .build()
                .map_err(|error| files.unreadable("the chat template", &error))?,
        );
        templates.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        templates.add_function("raise_exception", |message: String| {
            Err::<(), _>(minijinja::Error::new(minijinja::ErrorKind::InvalidOperation, message))
        });
        templates
            .add_template_owned("chat", template)
            .map_err(|error| files.unreadable("the chat template", &error))?;

        let token = |key: &str| config[key].as_str().or(config[key]["content"].as_str()).unwrap_or_default().to_owned();
        let control_tokens = tokenizer
            .get_added_tokens_decoder()
            .into_values()
            .filter(|token| token.special)
            .map(|token| token.content)
            .collect();
        Ok(Self { tokenizer, templates, control_tokens, bos: token("bos_token"), eos: token("eos_token") })
    }

    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    pub fn end_of_turn(&self) -> Option<u32> {
        self.tokenizer.token_to_id(&self.eos)
    }

    /// The tokens of the prompt.
    pub fn encode(&self, messages: &[Message]) -> Result<Vec<u32>, Error> {
        if messages.iter().any(Message::has_media) {
            return Err(Error::new(ErrorKind::Unsupported, "the embedded model reads only text, no images or PDFs"));
        }
        let turns: Vec<_> = messages.iter().map(|message| (message.role, self.as_text(&message.text()))).collect();
        let prompt = self.render(&turns).or_else(|error| match &turns[..] {
            // Some templates refuse a system message.
            [(Role::System, system), (Role::User, user), rest @ ..] => {
                self.render(&[&[(Role::User, format!("{system}\n\n{user}"))], rest].concat())
            }
            _ => Err(error),
        })?;
        let mut tokens = Vec::new();
        for piece in prompt.split(CUT) {
            tokens.extend(
                self.tokenizer
                    .encode_fast(piece, false)
                    .map_err(|error| Error::misconfigured(format!("the tokenizer failed: {error}")))?
                    .get_ids(),
            );
        }
        Ok(tokens)
    }

    /// The tokens that every prompt with the same system message starts with.
    pub fn shared_len(&self, messages: &[Message], tokens: &[u32]) -> usize {
        let Some(system) = messages.first().filter(|first| first.role == Role::System) else { return 0 };
        let other = self.encode(&[system.clone(), Message::user("\u{1}")]).unwrap_or_default();
        other.iter().zip(tokens).take_while(|(a, b)| a == b).count()
    }

    fn render(&self, turns: &[(Role, String)]) -> Result<String, Error> {
        let messages: Vec<_> =
            turns.iter().map(|(role, text)| json!({ "role": role.as_str(), "content": text })).collect();
        let values = context! { messages => Serde(messages), add_generation_prompt => true, bos_token => self.bos.as_str(), eos_token => self.eos.as_str() };
        let rendered = self.templates.get_template("chat").and_then(|template| template.render(values));
        rendered
            .map_err(|error| Error::misconfigured(format!("the model's chat template refuses these messages: {error}")))
    }

    /// Cuts through each control token in a message, so that it is read as text and cannot end a turn.
    fn as_text(&self, text: &str) -> String {
        self.control_tokens.iter().filter(|token| text.contains(*token)).fold(text.to_owned(), |text, token| {
            let (first, rest) = token.split_at(token.ceil_char_boundary(1));
            text.replace(token, &format!("{first}{CUT}{rest}"))
        })
    }
}
