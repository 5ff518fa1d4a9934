//! The files of a model, from a folder or from the hub.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hf_hub::progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFClientSync, HFError};
use indicatif::{ProgressBar, ProgressStyle};
use serde::de::DeserializeOwned;

use crate::error::{Error, ErrorKind};

pub(super) enum Files {
    Folder(PathBuf),
    Hub { client: HFClientSync, name: String },
}

impl Files {
    pub fn open(source: &str) -> Result<Self, Error> {
        if Path::new(source).is_dir() {
            return Ok(Self::Folder(source.into()));
        }
        let is_word = |word: &str| {
            word.starts_with(char::is_alphanumeric)
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !source.splitn(2, '/').all(is_word) {
            return Err(Error::misconfigured(format!(
                "`{source}` is neither a folder nor a hub name such as `HuggingFaceTB/SmolLM2-360M-Instruct`"
            )));
        }
        let http = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(15))
            .read_timeout(Duration::from_secs(300))
            .build();
        let client = http.map_err(|error| error.to_string()).and_then(|http| {
            HFClient::builder().client(http).retry_max_attempts(2).build_sync().map_err(|error| error.to_string())
        });
        Ok(Self::Hub {
            client: client.map_err(|error| Error::misconfigured(format!("the hub client cannot start: {error}")))?,
            name: source.to_owned(),
        })
    }

    /// The path of a file, if the model has it.
    pub fn find(&self, file: &str) -> Result<Option<PathBuf>, Error> {
        let (client, name) = match self {
            Self::Folder(folder) => return Ok(Some(folder.join(file)).filter(|path| path.is_file())),
            Self::Hub { client, name } => (client, name),
        };
        let (owner, repository) = hf_hub::split_id(name);
        let repository = client.model(owner, repository);
        let download = || repository.download_file().filename(file);
        match download()
            .local_files_only(true)
            .send()
            .or_else(|_| download().progress(Progress::new(Bar::new(file))).send())
        {
            Ok(path) => Ok(Some(path)),
            Err(HFError::EntryNotFound { .. }) => Ok(None),
            Err(HFError::RepoNotFound { .. } | HFError::AuthRequired { .. } | HFError::Forbidden { .. }) => {
                Err(Error::misconfigured(format!(
                    "there is no folder `{name}`, and the hub has no such model for you; check the name, and set HF_TOKEN if the model is gated"
                )))
            }
            Err(error) => Err(Error::new(
                ErrorKind::Transport,
                format!(
                    "the download of {file} of `{name}` failed; check the connection and the disk and run again, or name a folder that holds the model: {error}"
                ),
            )),
        }
    }

    pub fn require(&self, file: &str) -> Result<PathBuf, Error> {
        self.find(file)?.ok_or_else(|| {
            Error::misconfigured(format!(
                "`{self}` has no {file}; check the name, and that it is a model in safetensors form"
            ))
        })
    }

    pub fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T, Error> {
        let text = self.text(&self.require(file)?)?;
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| self.unreadable(file, &error))
    }

    pub fn text(&self, path: &Path) -> Result<String, Error> {
        std::fs::read_to_string(path).map_err(|error| self.unreadable(&path.display().to_string(), &error))
    }

    pub fn unreadable(&self, what: &str, error: &dyn std::fmt::Display) -> Error {
        let error = error.to_string();
        // With RUST_BACKTRACE set, candle appends one.
        Error::misconfigured(format!(
            "cannot read {what} of `{self}`; get the model's files again: {}",
            error.lines().next().unwrap_or_default()
        ))
    }
}

impl std::fmt::Display for Files {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Hub { name, .. } => name.fmt(f),
        }
    }
}

/// Draws on standard error, if that is a terminal.
struct Bar(ProgressBar);

impl Bar {
    fn new(file: &str) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::no_length().with_style(style).with_message(format!("Downloading {file}")))
    }
}

impl ProgressHandler for Bar {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => self.0.set_length(*total_bytes),
            DownloadEvent::Progress { files } => {
                files.iter().for_each(|file| self.0.set_position(file.bytes_completed))
            }
            DownloadEvent::AggregateProgress { bytes_completed, .. } => self.0.set_position(*bytes_completed),
            DownloadEvent::Complete => self.0.finish_and_clear(),
        }
    }
}
