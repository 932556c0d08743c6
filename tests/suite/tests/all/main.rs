//! One test program, since each is slow to link. A module selects its own tools with `tools!(self)`.

mod calls;
mod catalog;
mod docs;
mod lints;
mod lock;
mod on_demand;
mod properties;
mod providers;
mod refusals;
mod schemas;

#[cfg(unix)]
mod servers {
    mod cli;
    mod http;
    mod platform;
    mod process;
    mod stdio;
    mod sync;
    mod webhook;
}

fn registry(selection: toolspec::Selection) -> toolspec::Registry {
    toolspec::Registry::builder(selection).build().unwrap()
}

fn catalog(selection: toolspec::Selection) -> toolspec::Catalog {
    toolspec::Catalog::new(selection).unwrap()
}

/// The result's text, or the error's.
async fn answer(registry: &toolspec::Registry, name: &str, arguments: serde_json::Value) -> String {
    registry
        .call(name, arguments)
        .await
        .map_or_else(|error| error.to_string(), |output| output.text())
}
