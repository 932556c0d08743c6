//! Cuts input into lines, holding no more than one message's worth of it.

use serde_json::Value;

pub(super) const MAX_MESSAGE_BYTES: usize = 16 << 20;
const READ_BYTES: usize = 64 << 10;
const MAX_ID_BYTES: usize = 1024;

pub(super) enum Line<'a> {
    Whole(&'a [u8]),
    /// With the message's id, if it had one.
    TooLong {
        id: Option<Value>,
    },
}

pub(super) struct Lines {
    max_bytes: usize,
    buffer: Vec<u8>,
    /// Where the next line starts.
    start: usize,
    /// How far the buffer has been searched for that line's end.
    searched: usize,
    /// Set while the rest of an overlong line is skipped, to find its id on the way.
    skipping: Option<IdScanner>,
}

impl Lines {
    pub(super) fn new(max_bytes: usize) -> Self {
        Self {
            max_bytes,
            buffer: Vec::new(),
            start: 0,
            searched: 0,
            skipping: None,
        }
    }

    /// Append input to this, once [`Self::next`] has no more.
    pub(super) fn buffer(&mut self) -> &mut Vec<u8> {
        self.buffer.drain(..self.start);
        self.searched -= self.start;
        self.start = 0;
        if self.buffer.is_empty() {
            self.buffer.shrink_to(16 * READ_BYTES);
        }
        self.buffer.reserve(READ_BYTES);
        &mut self.buffer
    }

    /// The next line that is not blank, without its byte order mark or line ending.
    pub(super) fn next(&mut self) -> Option<Line<'_>> {
        loop {
            let newline =
                memchr::memchr(b'\n', &self.buffer[self.searched..]).map(|at| self.searched + at);
            let line = self.start..newline.unwrap_or(self.buffer.len());
            self.searched = line.end + usize::from(newline.is_some());
            if self.skipping.is_some() || line.len() > self.max_bytes {
                self.skipping
                    .get_or_insert_default()
                    .feed(&self.buffer[line]);
                self.start = self.searched;
                newline?;
                let id = self.skipping.take()?.id();
                return Some(Line::TooLong { id });
            }
            newline?;
            self.start = self.searched;
            if !content(&self.buffer[line.clone()]).is_empty() {
                return Some(Line::Whole(content(&self.buffer[line])));
            }
        }
    }
}

fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(line)
        .trim_ascii()
}

/// Finds the top-level `id` of a message that no parser takes: too long, too deep, or broken.
#[derive(Default)]
pub(super) struct IdScanner {
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The start of the current top-level `"key": value`.
    member: Vec<u8>,
    found: Option<Value>,
}

impl IdScanner {
    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                _ if self.found.is_some() => return,
                _ if self.escaped => self.escaped = false,
                b'\\' if self.in_string => self.escaped = true,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b',' | b'}' if self.depth == 1 => {
                    self.end_member();
                    continue;
                }
                b'{' | b'[' if self.depth == 0 => {
                    self.depth = 1;
                    continue;
                }
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if self.depth > 0 && self.member.len() < MAX_ID_BYTES {
                self.member.push(byte);
            }
        }
    }

    fn end_member(&mut self) {
        if self.found.is_none() {
            self.found = id_in(&self.member);
        }
        self.member.clear();
    }

    pub(super) fn id(mut self) -> Option<Value> {
        self.end_member();
        self.found
    }
}

pub(super) fn is_id(id: &Value) -> bool {
    id.is_string() || id.is_number()
}

/// The `7` of `"id": 7`.
fn id_in(member: &[u8]) -> Option<Value> {
    let after_key = member.trim_ascii_start().strip_prefix(b"\"id\"")?;
    let value = after_key.trim_ascii_start().strip_prefix(b":")?;
    serde_json::from_slice(value).ok().filter(is_id)
}
