//! How input is cut into reads makes no difference, and an overlong request's id is still found.
#![no_main]

// The line reader is private to toolspec, and needs nothing else of it.
#[allow(dead_code)]
#[path = "../../runtime/src/mcp/stdio/lines.rs"]
mod lines;

use serde_json::Value;

use self::lines::{Line, Lines};

const MAX_BYTES: usize = 120;

#[derive(Debug, PartialEq)]
enum Read {
    Whole(Vec<u8>),
    TooLong(Option<Value>),
}

fn read<'a>(chunks: impl Iterator<Item = &'a [u8]>, max_bytes: usize) -> Vec<Read> {
    let mut lines = Lines::new(max_bytes);
    let mut read = Vec::new();
    for chunk in chunks.chain([&b"\n"[..]]) {
        lines.buffer().extend_from_slice(chunk);
        while let Some(line) = lines.next() {
            read.push(match line {
                Line::Whole(bytes) => Read::Whole(bytes.into()),
                Line::TooLong { id } => Read::TooLong(id),
            });
        }
    }
    read
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let at_once = read([bytes].into_iter(), MAX_BYTES);
    assert_eq!(at_once, read(bytes.chunks(1 + bytes.len() % 7), MAX_BYTES));

    let Ok(request) = serde_json::from_slice::<Value>(bytes) else {
        return;
    };
    let id = &request["id"];
    if (id.is_string() || id.is_i64()) && id.to_string().len() < MAX_BYTES {
        let line = request.to_string();
        let found = read([line.as_bytes()].into_iter(), 1);
        assert_eq!(found, [Read::TooLong(Some(id.clone()))]);
    }
});
