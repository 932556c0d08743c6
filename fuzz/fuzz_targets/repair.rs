//! Any arguments are accepted for good, or refused in a way that mends them.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use serde_json::{Value, json};
use toolspec::Registry;

static REGISTRY: LazyLock<Registry> = LazyLock::new(zoo::registry);

/// Either JSON text as it comes, or a spoilt value of the tool's type.
fn case(mut u: Unstructured) -> Result<(&'static str, Value)> {
    let animal = u.choose(zoo::ANIMALS)?;
    if let Some(value) = u
        .peek_bytes(u.len())
        .and_then(|text| serde_json::from_slice(text).ok())
    {
        return Ok((animal.name, value));
    }
    // Few enough bytes for a value to stay within the nesting limit.
    let bytes = u.bytes(u.len().min(64) * 3 / 4)?;
    let mut value = zoo::as_sent(&(animal.sample)(&mut Unstructured::new(bytes))?);
    for _ in 0..u.int_in_range(0..=4)? {
        zoo::spoil(&mut u, &mut value)?;
    }
    Ok((animal.name, value))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok((name, value)) = case(Unstructured::new(bytes)) {
        zoo::check_call(&REGISTRY, name, &json!({ "value": value }));
    }
});
