//! Server-sent events, from chunks that may end anywhere.

#[derive(Default)]
pub(super) struct Events {
    /// The start of a line whose end has not come.
    line: Vec<u8>,
    data: Vec<u8>,
    after_carriage_return: bool,
    /// Inside JSON that is not in a `data` field, which is how Gemini sends an error.
    is_bare: bool,
}

impl Events {
    /// The bytes that wait for the end of their event.
    pub fn pending(&self) -> usize {
        self.line.len() + self.data.len()
    }

    /// Calls `event` with the data of each event that the chunk completes.
    pub fn feed<E>(&mut self, mut chunk: &[u8], mut event: impl FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        while let [first, rest @ ..] = chunk {
            if std::mem::take(&mut self.after_carriage_return) && *first == b'\n' {
                chunk = rest;
                continue;
            }
            let Some(end) = memchr::memchr2(b'\n', b'\r', chunk) else {
                self.line.extend_from_slice(chunk);
                break;
            };
            let line = if self.line.is_empty() {
                &chunk[..end]
            } else {
                self.line.extend_from_slice(&chunk[..end]);
                &self.line
            };
            self.is_bare = !line.is_empty() && (self.is_bare || (self.data.is_empty() && line.starts_with(b"{")));
            let field = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).strip_prefix(b"data:");
            if let Some(data) = field.or(self.is_bare.then_some(line)) {
                self.data.extend_from_slice(data);
                self.data.push(b'\n');
            } else if line.is_empty() && !self.data.is_empty() {
                let data = self.data.trim_ascii();
                if !data.is_empty() {
                    event(data)?;
                }
                self.data.clear();
            }
            self.line.clear();
            self.after_carriage_return = chunk[end] == b'\r';
            chunk = &chunk[end + 1..];
        }
        Ok(())
    }
}
