//! How input is cut into reads makes no difference, and a request's id always comes back.
#![no_main]

use serde_json::Value;
use toolspec::mcp::screen_lines;

const MAX_BYTES: usize = 120;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let screened = screen_lines([bytes], MAX_BYTES);
    assert_eq!(
        screened,
        screen_lines(bytes.chunks(1 + bytes.len() % 7), MAX_BYTES)
    );

    let Ok(request) = serde_json::from_slice::<Value>(bytes) else {
        return;
    };
    if request["method"].is_string() && (request["id"].is_string() || request["id"].is_i64()) {
        let line = request.to_string();
        let answers = screen_lines([line.as_bytes()], MAX_BYTES)
            .remove(0)
            .map_or_else(|answers| answers, |message| vec![message]);
        assert_eq!(answers[0]["id"], request["id"]);
    }
});
