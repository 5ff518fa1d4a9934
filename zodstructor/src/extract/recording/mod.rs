//! Recording calls to a file of JSON Lines, and answering from it.

mod format;

use std::collections::{HashMap, VecDeque};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;

use self::format::{Call, Entry, FORMAT, Header, Key, VERSION};
use super::tape::{Cue, Replayed, Tape};
use crate::call::{Reply, Route};
use crate::error::Error;
use crate::json::excerpt;
use crate::sync::lock;

pub(super) struct Recorder {
    path: PathBuf,
    file: Mutex<File>,
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Self, Error> {
        let old = fs::read(path).unwrap_or_default();
        if !old.is_empty() && header(&String::from_utf8_lossy(&old)).is_none() {
            return Err(unusable(path, "holds something else, and is left as it is"));
        }
        let file = fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).and_then(|()| File::create(path));
        let file = file.map_err(|error| unusable(path, format_args!("cannot be written: {error}")))?;
        let recorder = Self { path: path.to_owned(), file: Mutex::new(file) };
        recorder.write(&Header { format: FORMAT.to_owned(), version: VERSION })?;
        Ok(recorder)
    }

    /// Writes a whole line at once, so that a program that is killed leaves a usable file.
    fn write(&self, line: &impl Serialize) -> Result<(), Error> {
        let line = serde_json::to_string(line).map_err(std::io::Error::from);
        let written = line.and_then(|line| lock(&self.file).write_all((line + "\n").as_bytes()));
        written.map_err(|error| unusable(&self.path, format_args!("cannot be written: {error}")))
    }
}

impl Tape for Recorder {
    fn record(
        &self,
        cue: &Cue<'_>,
        route: Route,
        outcome: Result<&Reply, &Error>,
        redact: &dyn Fn(&mut String),
    ) -> Result<(), Error> {
        self.write(&Entry::new(cue, route, outcome, redact))
    }
}

pub(super) struct Player {
    /// How many clients after the first were asked.
    pub fallbacks: usize,
    path: PathBuf,
    calls: Mutex<HashMap<Key, VecDeque<Replayed>>>,
}

impl Player {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let text = fs::read_to_string(path).map_err(|error| unusable(path, format_args!("cannot be read: {error}")))?;
        match header(&text).ok_or_else(|| unusable(path, "is no recording: its first line does not say so"))?.version {
            VERSION => {}
            other => return Err(unusable(path, format_args!("has version {other}, which needs a newer zodstructor"))),
        }
        let mut calls: HashMap<_, VecDeque<_>> = HashMap::new();
        for (number, line) in (1..).zip(text.lines()).skip(1).filter(|(_, line)| !line.trim().is_empty()) {
            let entry = serde_json::from_str(line).map_err(|error| error.to_string()).and_then(Entry::into_parts);
            let (key, replayed) =
                entry.map_err(|cause| unusable(path, format_args!("is broken in line {number}: {cause}")))?;
            calls.entry(key).or_default().push_back(replayed);
        }
        let fallbacks = calls.keys().map(|(_, _, client, _)| usize::from(*client)).max().unwrap_or(0);
        Ok(Self { fallbacks, path: path.to_owned(), calls: Mutex::new(calls) })
    }
}

impl Tape for Player {
    /// A call that was recorded several times gets its answers in turn, and then the first again.
    fn replay(&self, cue: &Cue<'_>) -> Option<Result<Replayed, Error>> {
        let call = Call::new(cue, &|_| {});
        let next = lock(&self.calls).get_mut(&call.key()).and_then(|answers| {
            answers.rotate_left(1);
            answers.back().cloned()
        });
        Some(next.ok_or_else(|| {
            let input = excerpt(call.input.last().map_or("", |(_, text)| text), 80);
            let call = format!("attempt {} for `{}` from {input:?}", call.attempt + 1, call.name);
            unusable(&self.path, format_args!("has no {call}; record it again"))
        }))
    }
}

fn header(text: &str) -> Option<Header> {
    let line = text.trim_start_matches('\u{feff}').lines().next()?;
    serde_json::from_str(line).ok().filter(|header: &Header| header.format == FORMAT)
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::misconfigured(format!("the recording `{}` {cause}", path.display()))
}
