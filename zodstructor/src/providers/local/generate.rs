//! Decoding, held to the schema.

use candle_core::{Device, Tensor};
use candle_transformers::generation::LogitsProcessor;
use candle_transformers::models::llama::Cache;
use llguidance::Matcher;
use llguidance::api::TopLevelGrammar;
use serde_json::{Value, json};

use super::model::Model;
use crate::call::{Deltas, Finish, Mode, Reply, Request, Usage};
use crate::error::{Error, ErrorKind};

/// Small models can loop inside a list for ever.
const DEFAULT_MAX_TOKENS: u32 = 1024;
/// Attention takes memory for every pair of a new token and an earlier one.
const BATCH: usize = 256;
/// No token is longer, so longer input need not be tokenized to be refused.
const LONGEST_TOKEN: usize = 128;

type Cancelled<'a> = &'a dyn Fn() -> bool;

impl Model {
    pub fn generate(
        &mut self,
        request: &Request,
        deltas: Option<&Deltas>,
        cancelled: Cancelled<'_>,
    ) -> Result<Reply, Error> {
        let prompt = self.prompt(request)?;
        let mut grammar = self.grammar(request)?;
        let cap = (request.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS) as usize).min(self.context - prompt.len());
        let seed = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
        let mut sampler = LogitsProcessor::new(seed, request.temperature, None);
        let (mut cache, mut position, cached) = self.resume(request, &prompt, cancelled)?;

        let vocabulary = self.grammars.tok_env().clone();
        let mut output = Output { bytes: Vec::new(), sent: 0, tokens: 0, deltas };
        let mut unread = prompt[position..].to_vec();
        let finish = loop {
            // What the grammar forces needs no guess, so it is read in one pass with the last token.
            for token in grammar.as_mut().map(Matcher::consume_ff_tokens).unwrap_or_default() {
                output.push(&vocabulary.tok_trie().decode(&[token]));
                unread.push(token);
            }
            if grammar.as_ref().is_some_and(Matcher::is_stopped) {
                break Finish::Stop;
            }
            if output.tokens >= cap {
                break Finish::Length;
            }
            let mut logits = self.read(&unread, position, &mut cache, cancelled)?;
            if let Some(grammar) = &mut grammar {
                grammar.compute_mask().map_err(failed)?.iter_unset_entries(|token| {
                    logits.get_mut(token).into_iter().for_each(|logit| *logit = f32::NEG_INFINITY)
                });
            }
            let token = Tensor::new(logits, &Device::Cpu).and_then(|logits| sampler.sample(&logits)).map_err(failed)?;
            if self.stop_tokens.contains(&token) {
                break Finish::Stop;
            }
            grammar.iter_mut().try_for_each(|grammar| grammar.consume_token(token)).map_err(failed)?;
            output.push(&vocabulary.tok_trie().decode(&[token]));
            position += std::mem::replace(&mut unread, vec![token]).len();
        };
        let usage = Usage { cached_tokens: cached as u64, ..Usage::new(prompt.len() as u64, output.tokens as u64) };
        Ok(Reply::new(String::from_utf8_lossy_owned(output.bytes)).finish(finish).usage(usage))
    }

    fn prompt(&self, request: &Request) -> Result<Vec<u32>, Error> {
        let too_long = |size: String| {
            let message = format!(
                "the input is too long: it has {size}, and the model's context holds {} tokens with the reply; shorten or split it",
                self.context
            );
            Err(Error::new(ErrorKind::InputTooLong, message))
        };
        let bytes: usize = request.messages.iter().map(|message| message.text().len()).sum();
        if bytes > self.context.saturating_mul(LONGEST_TOKEN) {
            return too_long(format!("{bytes} bytes"));
        }
        let prompt = self.prompter.encode(&request.messages)?;
        if prompt.len() < self.context { Ok(prompt) } else { too_long(format!("{} tokens", prompt.len())) }
    }

    fn grammar(&self, request: &Request) -> Result<Option<Matcher>, Error> {
        let mut schema: Value = match request.route.mode {
            Mode::JsonSchema => serde_json::from_str(request.schema.get()).map_err(Error::route_refused)?,
            Mode::JsonObject => json!({ "type": "object" }),
            _ => return Ok(None),
        };
        // Fixed spacing lets the grammar force every key.
        schema["x-guidance"] = json!({ "item_separator": ", ", "key_separator": ": ", "whitespace_flexible": false });
        let parser = self.grammars.create_parser(TopLevelGrammar::from_json_schema(schema));
        Ok(Some(Matcher::new(Ok(
            parser.map_err(|error| Error::route_refused(format!("the schema makes no grammar: {error}")))?
        ))))
    }

    /// The state after the system prompt, how many tokens that is, and how many of them were kept from before.
    fn resume(
        &mut self,
        request: &Request,
        prompt: &[u32],
        cancelled: Cancelled<'_>,
    ) -> Result<(Cache, usize, usize), Error> {
        if let Some((tokens, cache)) =
            self.prefix.as_ref().filter(|(tokens, _)| prompt.len() > tokens.len() && prompt.starts_with(tokens))
        {
            return Ok((cache.clone(), tokens.len(), tokens.len()));
        }
        let shared = &prompt[..self.prompter.shared_len(&request.messages, prompt).min(prompt.len().saturating_sub(1))];
        let mut cache = self.empty_cache.clone();
        if !shared.is_empty() {
            self.read(shared, 0, &mut cache, cancelled)?;
            self.prefix = Some((shared.to_vec(), cache.clone()));
        }
        Ok((cache, shared.len(), 0))
    }

    /// Runs the model over `tokens` and returns its scores for the next one.
    fn read(
        &self,
        tokens: &[u32],
        mut position: usize,
        cache: &mut Cache,
        cancelled: Cancelled<'_>,
    ) -> Result<Vec<f32>, Error> {
        let mut logits = Vec::new();
        for batch in tokens.chunks(BATCH) {
            if cancelled() {
                return Err(failed("the call was dropped"));
            }
            let mut forward = || {
                self.llama
                    .forward(&Tensor::new(batch, &Device::Cpu)?.unsqueeze(0)?, position, cache)?
                    .squeeze(0)?
                    .to_vec1()
            };
            logits = forward().map_err(failed)?;
            position += batch.len();
        }
        Ok(logits)
    }
}

struct Output<'d> {
    bytes: Vec<u8>,
    sent: usize,
    tokens: usize,
    deltas: Option<&'d Deltas>,
}

impl Output<'_> {
    fn push(&mut self, token: &[u8]) {
        self.bytes.extend(token);
        self.tokens += 1;
        // A token may end inside a character.
        if let (Some(deltas), Ok(text)) = (self.deltas, str::from_utf8(&self.bytes[self.sent..])) {
            deltas.push(text);
            self.sent = self.bytes.len();
        }
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Transport, format!("the embedded model failed: {error}"))
}
