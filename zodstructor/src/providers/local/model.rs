//! Loading a model.

use std::collections::{BTreeSet, HashMap};

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use candle_transformers::models::llama::{Cache, Config, Llama, LlamaConfig, LlamaEosToks};
use llguidance::ParserFactory;
use serde_json::Value;
use toktrie_hf_tokenizers::ByteTokenizer;

use super::files::Files;
use super::prompt::Prompter;
use crate::error::{Error, ErrorKind};

pub(super) struct Model {
    pub llama: Llama,
    pub prompter: Prompter,
    pub grammars: ParserFactory,
    pub stop_tokens: Vec<u32>,
    pub context: usize,
    pub empty_cache: Cache,
    /// The last system prompt and its state, which the next call usually shares.
    pub prefix: Option<(Vec<u32>, Cache)>,
}

impl Model {
    pub fn load(source: &str) -> Result<Self, Error> {
        let files = Files::open(source)?;
        let config = config(&files)?;
        let prompter = Prompter::load(&files)?;

        let mut stop_tokens: Vec<_> = prompter.end_of_turn().into_iter().collect();
        match &config.eos_token_id {
            Some(LlamaEosToks::Single(token)) => stop_tokens.push(*token),
            Some(LlamaEosToks::Multiple(tokens)) => stop_tokens.extend(tokens),
            None => {}
        }
        let bad_tokenizer = |error: &dyn std::fmt::Display| files.unreadable("tokenizer.json", error);
        let mut bytes =
            ByteTokenizer::from_tokenizer(prompter.tokenizer().clone()).map_err(|error| bad_tokenizer(&error))?;
        stop_tokens.retain(|token| *token < bytes.tokrx_info().vocab_size);
        bytes.set_eos_token(*stop_tokens.first().ok_or_else(|| bad_tokenizer(&"it has no end token"))?);
        let mut grammars = bytes
            .into_tok_env(Some(config.vocab_size))
            .and_then(|tokens| ParserFactory::new_simple(&tokens))
            .map_err(|error| bad_tokenizer(&error))?;
        grammars.quiet();

        let bad_weights = |error: candle_core::Error| files.unreadable("the weights", &error);
        let llama = Llama::load(weights(&files, &config)?, &config).map_err(bad_weights)?;
        let empty_cache = Cache::new(true, DType::F32, &config, &Device::Cpu).map_err(bad_weights)?;
        Ok(Self {
            llama,
            prompter,
            grammars,
            stop_tokens,
            context: config.max_position_embeddings,
            empty_cache,
            prefix: None,
        })
    }
}

fn config(files: &Files) -> Result<Config, Error> {
    let mut json: Value = files.json("config.json")?;
    let unsupported = |what: &dyn std::fmt::Display| {
        let advice = "the embedded runner takes only Llama-family models; serve this one with llama-server or Ollama";
        Err(Error::new(ErrorKind::Unsupported, format!("`{files}` has {what}, and {advice}")))
    };
    if json["model_type"] != "llama" {
        return unsupported(&format!(
            "the architecture {} (model type {})",
            json["architectures"][0], json["model_type"]
        ));
    }
    // candle would leave these out, and answer with noise.
    if json["attention_bias"] == true || json["mlp_bias"] == true || !json["quantization_config"].is_null() {
        return unsupported(&"biases or quantised weights");
    }
    // Newer files keep these under `rope_parameters`.
    if let Some(rope) = json.get("rope_parameters").filter(|rope| rope.is_object()).cloned() {
        json["rope_theta"] = rope["rope_theta"].clone();
        json["rope_scaling"] = if rope["rope_type"] == "default" { Value::Null } else { rope };
    }
    let config: LlamaConfig = serde_json::from_value(json).map_err(|error| files.unreadable("config.json", &error))?;
    if config.num_attention_heads == 0 || config.num_key_value_heads() == 0 {
        return Err(files.unreadable("config.json", &"it has no attention heads"));
    }
    Ok(config.into_config(false))
}

fn weights(files: &Files, config: &Config) -> Result<VarBuilder<'static>, Error> {
    #[derive(serde::Deserialize)]
    struct Index {
        weight_map: HashMap<String, String>,
    }
    const INDEX: &str = "model.safetensors.index.json";

    let paths = match files.find("model.safetensors")? {
        Some(path) => vec![path],
        None if files.find(INDEX)?.is_some() => {
            let shards: BTreeSet<_> = files.json::<Index>(INDEX)?.weight_map.into_values().collect();
            shards.iter().map(|shard| files.require(shard)).collect::<Result<_, _>>()?
        }
        None => vec![files.require("model.safetensors")?],
    };
    let mut tensors = HashMap::new();
    for path in paths {
        let bad_weights = |error: candle_core::Error| files.unreadable("the weights", &error);
        // Converting one tensor at a time frees each narrow copy early.
        for (name, tensor) in candle_core::safetensors::load(path, &Device::Cpu).map_err(bad_weights)? {
            tensors.insert(name, tensor.to_dtype(DType::F32).map_err(bad_weights)?);
        }
    }

    // candle panics on a layer that is missing or of another size.
    let key_width = config.hidden_size / config.num_attention_heads * config.num_key_value_heads;
    for layer in 0..config.num_hidden_layers {
        for (part, rows) in [
            ("self_attn.q_proj", config.hidden_size),
            ("self_attn.k_proj", key_width),
            ("mlp.up_proj", config.intermediate_size),
        ] {
            let name = format!("model.layers.{layer}.{part}.weight");
            if tensors.get(&name).is_none_or(|tensor| tensor.dims() != [rows, config.hidden_size]) {
                return Err(files.unreadable("the weights", &format!("{name} does not match config.json")));
            }
        }
    }
    Ok(VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu))
}
