//! Measures how often on-demand search finds the right tool: `toole FILE [EMBEDDINGS_URL MODEL]`.
//!
//! The file holds a sample of the ToolE data set, or of your own tools and requests:
//! `{"tools": [{"name", "description", "requests": [..]}], "asked": [{"request", "tool"}]}`.

use anyhow::{Context, bail};
use serde::Deserialize;
use serde_json::json;
use toolspec::{Embeddings, NewTool, Registry, Selection};

#[derive(Deserialize)]
struct Data {
    tools: Vec<Described>,
    asked: Vec<Asked>,
}

#[derive(Deserialize)]
struct Described {
    name: String,
    description: String,
    /// They become the tool's examples, and so must not be among those that are asked.
    requests: Vec<String>,
}

#[derive(Deserialize)]
struct Asked {
    request: String,
    tool: String,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (path, embeddings) = match arguments.as_slice() {
        [path] => (path, None),
        [path, url, model] => (path, Some(Embeddings::endpoint(url, model, None)?)),
        _ => bail!("usage: toole FILE [EMBEDDINGS_URL MODEL]"),
    };
    let text = std::fs::read_to_string(path).with_context(|| path.clone())?;
    let data: Data = serde_json::from_str(&text)?;
    for examples in [0, 5] {
        let registry = registry(&data.tools, examples)?;
        let registry = match &embeddings {
            Some(embeddings) => registry.on_demand_with(embeddings.clone()),
            None => registry.on_demand(),
        };
        let mut places = Vec::new();
        for asked in &data.asked {
            places.extend(place_among_five(&registry, asked).await?);
        }
        let percent = |hits: usize| 100.0 * hits as f64 / data.asked.len() as f64;
        let first = percent(places.iter().filter(|place| **place == 0).count());
        let among_five = percent(places.len());
        println!("{examples} examples: first {first:.1}%, among five {among_five:.1}%");
    }
    Ok(())
}

/// The data has one sentence for each tool, so the other four parts are the same for all.
fn registry(tools: &[Described], examples: usize) -> anyhow::Result<Registry> {
    let mut selection = Selection::empty("toole", "1");
    for described in tools {
        let schema = json!({"type": "object", "properties": {}});
        let mut tool = NewTool::new(wire_name(&described.name), schema, |_, _| async {})
            .what(&described.description)
            .use_when("it is so.")
            .not_for("other work.")
            .output("an answer.")
            .gotcha("it is a stand-in.");
        for request in described.requests.iter().take(examples) {
            tool = tool.example(request, json!({}));
        }
        selection = selection.with_tool(tool);
    }
    Ok(Registry::builder(selection).build()?)
}

fn wire_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

async fn place_among_five(registry: &Registry, asked: &Asked) -> anyhow::Result<Option<usize>> {
    let query: String = asked.request.chars().take(1000).collect();
    let found = registry.call("search_tools", json!({"query": query, "limit": 5}));
    let found = found.await?.text();
    let line_start = format!("{}:", wire_name(&asked.tool));
    Ok(found.lines().position(|line| line.starts_with(&line_start)))
}
