//! What most tests start with.

/// A registry without state.
pub fn registry(selection: toolspec::Selection) -> toolspec::Registry {
    toolspec::Registry::builder(selection).build().unwrap()
}

/// The checked definitions.
pub fn catalog(selection: toolspec::Selection) -> toolspec::Catalog {
    toolspec::Catalog::new(selection).unwrap()
}

/// The result's text, or the error's.
pub async fn answer(
    registry: &toolspec::Registry,
    name: &str,
    arguments: serde_json::Value,
) -> String {
    registry
        .call(name, arguments)
        .await
        .map_or_else(|error| error.to_string(), |output| output.text())
}
