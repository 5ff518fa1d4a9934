//! Extracts a contact from each text file of a folder, into a file of JSON Lines.
//!
//! ```sh
//! cargo run --release --example folder --features local -- examples/texts contacts.jsonl
//! ```
//!
//! Run again, after a kill or failures, it does only what is left. To see the cost, add the prices
//! of a million input and output tokens, as in `0.25 2`.

use std::cell::RefCell;
use std::collections::HashSet;
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use futures_util::StreamExt;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use zodstructor::{Client, Structured};

const USAGE: &str = "usage: folder FOLDER OUTPUT.jsonl [INPUT_PRICE OUTPUT_PRICE]";

#[derive(Serialize, Deserialize, Structured)]
struct Contact {
    /// The person's full name
    #[verbatim]
    name: Option<String>,
    #[verbatim]
    #[format(email)]
    email: Option<String>,
    #[verbatim]
    #[pattern(r"^[+(]?\d[\d ()./-]{5,}$", message = "expected a phone number")]
    phone: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    file: String,
    contact: Contact,
}

#[tokio::main]
async fn main() -> ExitCode {
    match run().await {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Returns whether every file is done.
async fn run() -> Result<bool, Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let ([folder, output], prices) = arguments.split_first_chunk().ok_or(USAGE)?;
    let prices: Vec<f64> =
        prices.iter().map(|price| price.to_str()?.parse().ok()).collect::<Option<_>>().ok_or(USAGE)?;
    if !matches!(prices.len(), 0 | 2) {
        return Err(USAGE.into());
    }
    let client = Client::from_env()?.max_tokens(300);
    let mut files = list(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let (mut out, done) = resume(output).map_err(|error| format!("{}: {error}", output.display()))?;
    files.retain(|path| !done.contains(&label(path)) && !is_same_file(path, output));

    let bar = ProgressBar::new(files.len() as u64);
    let (failures, sent) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()));
    let fail = |file: String, cause: String| {
        failures.borrow_mut().push((file, cause));
        bar.inc(1);
    };
    // Files are read only as the batch asks for them.
    let texts = files.iter().filter_map(|path| match read(path) {
        Ok(text) => {
            sent.borrow_mut().push(label(path));
            Some(text)
        }
        Err(error) => {
            fail(label(path), error.to_string());
            None
        }
    });

    // A small model fills a field that it has never seen empty, so each is shown both ways.
    // It also leans to the last example, which is why that is not the empty one.
    let some = |text: &str| Some(text.to_owned());
    let caller = Contact { name: some("Lee Chan"), email: None, phone: some("0161 496 0000") };
    let writer = Contact { name: some("Sam Reed"), email: some("sam@example.org"), phone: None };
    let nobody = Contact { name: None, email: None, phone: None };
    let mut batch = Contact::extract_many(&client, texts)
        .example("Ring Lee Chan on 0161 496 0000 about the keys.", &caller)
        .example("The lift is out of order today.", &nobody)
        .example("Thanks for the quote!\nSam Reed\nsam@example.org", &writer)
        .concurrency(4);
    while let Some(outcome) = batch.next().await {
        let file = sent.borrow()[outcome.index].clone();
        match outcome.result {
            Ok(contact) => {
                out.write_all((serde_json::to_string(&Line { file, contact })? + "\n").as_bytes())?;
                bar.inc(1);
            }
            Err(error) => fail(file, error.to_string()),
        }
    }
    bar.finish_and_clear();

    let (totals, mut failures) = (batch.totals(), failures.take());
    failures.sort();
    failures.iter().for_each(|(file, cause)| eprintln!("{file:?}: {}", cause.replace('\n', "\n    ")));
    if let Some(cause) = &totals.stopped {
        eprintln!("stopped with {} files not tried: {cause}", files.len() - totals.succeeded - failures.len());
    }
    let (tokens_in, tokens_out) = (totals.usage.input_tokens, totals.usage.output_tokens);
    eprintln!("{} extracted, {} failed, {} done before", totals.succeeded, failures.len(), done.len());
    eprintln!("{} replies, {tokens_in} tokens in, {tokens_out} out, {:.1?}", totals.attempts, totals.elapsed);
    if let [price_in, price_out] = prices[..] {
        eprintln!("cost: {:.6}", (tokens_in as f64 * price_in + tokens_out as f64 * price_out) / 1e6);
    }
    Ok(totals.succeeded == files.len())
}

/// All but hidden files, such as those that a file manager leaves.
fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !label(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

/// The name of a file. One that is not UTF-8 is escaped, so that two such names stay apart.
fn label(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_str().map_or_else(|| name.as_encoded_bytes().escape_ascii().to_string(), str::to_owned)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.file_name() == b.file_name() && a.canonicalize().ok() == b.canonicalize().ok()
}

fn read(path: &Path) -> Result<String, Box<dyn Error>> {
    if !fs::metadata(path)?.is_file() {
        return Err("it is not a file".into());
    }
    // UTF-8, or what a byte order mark says.
    let bytes = fs::read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.trim() {
        text if is_malformed || text.contains('\0') => Err("it is not text in UTF-8; save it as that".into()),
        "" => Err("it is empty".into()),
        text => Ok(text.lines().collect::<Vec<_>>().join("\n")),
    }
}

/// Opens the output to add to it, and returns the files that it has. A line that a kill cut short is removed.
fn resume(path: &Path) -> Result<(File, HashSet<String>), Box<dyn Error>> {
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.try_lock().map_err(|error| format!("another run may be writing it: {error}"))?;
    let (mut done, mut length, mut line) = (HashSet::new(), 0, Vec::new());
    let mut lines = BufReader::new(file.try_clone()?);
    for number in 1.. {
        line.clear();
        if lines.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        match serde_json::from_slice::<Line>(json) {
            Ok(Line { file: name, .. }) => {
                done.insert(name);
                if !line.ends_with(b"\n") {
                    file.write_all(b"\n")?;
                }
            }
            Err(_) if json.is_empty() => {}
            Err(error) if error.is_eof() && !line.ends_with(b"\n") => file.set_len(length)?,
            Err(error) => return Err(format!("line {number} is not from this program: {error}").into()),
        }
        length += line.len() as u64;
    }
    file.seek(SeekFrom::End(0))?;
    Ok((file, done))
}
