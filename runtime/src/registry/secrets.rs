//! Keeps the values of `#[arg(secret)]` out of errors and logs, also where the tool put them there.

use std::cell::Cell;
use std::sync::Once;

use serde_json::Value;

use crate::call::ToolError;
use crate::catalog::Tool;

/// Shorter values cannot be told from ordinary text.
const MIN_BYTES_TO_HIDE: usize = 4;

thread_local! {
    static HOLDS_SECRETS: Cell<bool> = const { Cell::new(false) };
}

/// The secret values of one call.
#[derive(Clone)]
pub(super) struct Secrets {
    values: Vec<String>,
}

impl Secrets {
    pub(super) fn of(tool: &Tool, arguments: &Value) -> Self {
        let mut values = Vec::new();
        tool.signature()
            .secrets()
            .filter_map(|field| arguments.get(&field.name))
            .for_each(|secret| collect(secret, &mut values));
        // A secret may contain another.
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self { values }
    }

    pub(super) fn hide(&self, text: String) -> String {
        self.values
            .iter()
            .fold(text, |text, secret| text.replace(secret, "<secret>"))
    }

    pub(super) fn hide_in(&self, tool: &Tool, error: ToolError) -> ToolError {
        let argument = error
            .invalid_field()
            .and_then(|path| path.split(['.', '[']).next());
        let signature = tool.signature();
        match signature
            .secrets()
            .find(|field| Some(field.name.as_str()) == argument)
        {
            Some(field) => {
                let is_whole = error.invalid_field() == argument;
                error.without_value(
                    is_whole.then(|| signature.schema.example(&field.shape)),
                    |expected| self.hide(expected),
                )
            }
            None => error.map_message(|message| self.hide(message)),
        }
    }

    /// The panic hook prints a panic's message before anyone can catch it. While a tool with
    /// secrets runs, the hook is skipped; the registry logs the message with the secrets hidden.
    pub(super) fn quieting_panics<T>(&self, run: impl FnOnce() -> T) -> T {
        struct Restore(bool);
        impl Drop for Restore {
            fn drop(&mut self) {
                HOLDS_SECRETS.set(self.0);
            }
        }
        if self.values.is_empty() {
            return run();
        }
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let previous = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| match panic.location() {
                Some(location) if HOLDS_SECRETS.get() => {
                    eprintln!("a tool that takes a secret panicked at {location}")
                }
                _ => previous(panic),
            }));
        });
        let _restore = Restore(HOLDS_SECRETS.replace(true));
        run()
    }
}

fn collect(secret: &Value, values: &mut Vec<String>) {
    let mut pending = vec![secret.clone()];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(entries) => pending.extend(entries.into_values()),
            Value::Number(number) => values.push(number.to_string()),
            Value::String(text) => {
                // Repair may turn the string into the JSON that it holds.
                pending.extend(
                    serde_json::from_str::<Value>(&text)
                        .ok()
                        .filter(|inner| !inner.is_string()),
                );
                values.push(text.escape_debug().to_string());
                values.push(text);
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
    values.retain(|value| value.len() >= MIN_BYTES_TO_HIDE);
}
