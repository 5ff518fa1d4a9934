//! Writing text in a `const fn`, where there is no `String` and no `format!`.

/// A cursor over a fixed buffer. What does not fit is only counted, so a first run can size a second.
pub(crate) struct Text<'b> {
    buffer: &'b mut [u8],
    len: usize,
    in_string: bool,
    needs_comma: bool,
}

impl<'b> Text<'b> {
    pub const fn new(buffer: &'b mut [u8]) -> Self {
        Self { buffer, len: 0, in_string: false, needs_comma: false }
    }

    /// Runs a `const` writer at run time.
    pub fn collect(mut write: impl FnMut(&mut Text<'_>)) -> String {
        let mut buffer = vec![0; 1000];
        loop {
            let mut text = Text::new(&mut buffer);
            write(&mut text);
            let len = text.len;
            let fits = len <= buffer.len();
            buffer.resize(len, 0);
            if fits {
                return String::from_utf8(buffer).expect("only whole characters are written");
            }
        }
    }

    pub const fn len(&self) -> usize {
        self.len
    }

    const fn bytes(&mut self, bytes: &[u8]) {
        let end = self.len + bytes.len();
        if end <= self.buffer.len() {
            self.buffer.split_at_mut(end).0.split_at_mut(self.len).1.copy_from_slice(bytes);
        }
        self.len = end;
    }

    const fn byte(&mut self, byte: u8) {
        if self.len < self.buffer.len() {
            self.buffer[self.len] = byte;
        }
        self.len += 1;
    }

    /// Appends text, escaped if a JSON string is open.
    pub const fn push(&mut self, text: &str) {
        const HEX: &[u8; 16] = b"0123456789abcdef";
        let mut rest = text.as_bytes();
        if !self.in_string {
            return self.bytes(rest);
        }
        while let [byte, tail @ ..] = rest {
            match *byte {
                b'"' | b'\\' => self.bytes(&[b'\\', *byte]),
                b'\n' => self.bytes(b"\\n"),
                ..b' ' => {
                    self.bytes(b"\\u00");
                    self.bytes(&[HEX[*byte as usize >> 4], HEX[*byte as usize & 15]]);
                }
                _ => self.byte(*byte),
            }
            rest = tail;
        }
    }

    pub const fn integer(&mut self, value: i128) {
        if value < 0 {
            self.byte(b'-');
        }
        self.unsigned(value.unsigned_abs());
    }

    pub const fn unsigned(&mut self, mut value: u128) {
        let mut digits = [0; 39];
        let mut start = digits.len();
        loop {
            start -= 1;
            digits[start] = b'0' + (value % 10) as u8;
            value /= 10;
            if value == 0 {
                return self.bytes(digits.split_at(start).1);
            }
        }
    }
}

/// JSON punctuation. Commas are placed automatically.
impl Text<'_> {
    /// Starts a member or an item.
    pub const fn next(&mut self) {
        if self.needs_comma {
            self.byte(b',');
        }
        self.needs_comma = true;
    }

    pub const fn open(&mut self, bracket: u8) {
        self.next();
        self.byte(bracket);
        self.needs_comma = false;
    }

    pub const fn close(&mut self, bracket: u8) {
        self.byte(bracket);
        self.needs_comma = true;
    }

    /// Writes a value, or whole members, already spelt as JSON.
    pub const fn raw(&mut self, json: &str) {
        self.next();
        self.bytes(json.as_bytes());
    }

    pub const fn open_string(&mut self) {
        self.next();
        self.byte(b'"');
        self.in_string = true;
    }

    pub const fn close_string(&mut self) {
        self.in_string = false;
        self.byte(b'"');
    }

    pub const fn string(&mut self, text: &str) {
        self.open_string();
        self.push(text);
        self.close_string();
    }

    /// Turns the string just written into a key.
    pub const fn colon(&mut self) {
        self.byte(b':');
        self.needs_comma = false;
    }

    pub const fn key(&mut self, name: &str) {
        self.string(name);
        self.colon();
    }

    /// Writes `name` as a key and opens its object or array.
    pub const fn open_key(&mut self, name: &str, bracket: u8) {
        self.key(name);
        self.open(bracket);
    }
}

/// `==` on strings, which is not `const` yet.
pub(crate) const fn same(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    if a.len() != b.len() {
        return false;
    }
    // From the end, where module paths differ soonest.
    while let ([rest_a @ .., last_a], [rest_b @ .., last_b]) = (a, b) {
        if *last_a != *last_b {
            return false;
        }
        (a, b) = (rest_a, rest_b);
    }
    true
}

/// A `for` loop over a slice that a `const fn` may use.
macro_rules! each {
    ($item:pat in $slice:expr => $body:block) => {{
        let mut rest = $slice;
        while let [item, tail @ ..] = rest {
            rest = tail;
            let $item = item;
            $body
        }
    }};
}
pub(crate) use each;
