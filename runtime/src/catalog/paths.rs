//! Finds the tools that the paths in `tools!(..)` name.

use crate::table::Table;

/// The tables under `paths`, among `all` that are linked. `site` is the module that wrote the paths.
pub(super) fn select(
    site: &str,
    paths: &[&str],
    all: &[&'static Table],
    faults: &mut Vec<String>,
) -> Vec<&'static Table> {
    let mut modules = Vec::new();
    for path in paths {
        let readings = absolute(site, path);
        let has_tools = |module: &&String| all.iter().any(|table| is_under(table, module));
        match readings.iter().find(has_tools) {
            Some(module) => modules.push(module.clone()),
            None => {
                let path = &readings[readings.len() - 1];
                faults.push(format!("no tools in `{path}`; {}", where_tools_are(all)));
            }
        }
    }
    let is_selected = |table: &&Table| modules.iter().any(|module| is_under(table, module));
    all.iter().copied().filter(is_selected).collect()
}

/// What a path may mean, in the order in which Rust looks: a local module before a crate.
fn absolute(site: &str, path: &str) -> Vec<String> {
    let path = path.trim_end_matches("::");
    let mut module: Vec<_> = site.split("::").collect();
    for segment in path.split("::") {
        match segment {
            "crate" => module.truncate(1),
            "super" => module.truncate(module.len().saturating_sub(1)),
            "self" => {}
            name => module.push(name),
        }
    }
    let mut readings = vec![module.join("::")];
    let is_anchored = matches!(crate_of(path), "crate" | "self" | "super");
    if !is_anchored {
        readings.push(path.into());
    }
    readings
}

pub(super) fn crate_of(module: &str) -> &str {
    module.split("::").next().unwrap_or(module)
}

/// Whether `path` is the tool's module, one around it, or the function itself.
fn is_under(table: &Table, path: &str) -> bool {
    let module = table.origin.module;
    let below = module.strip_prefix(path);
    below.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        || path.rsplit_once("::").is_some_and(|(parent, function)| {
            parent == module && function.trim_start_matches("r#") == table.function_name
        })
}

fn where_tools_are(all: &[&'static Table]) -> String {
    let mut crates: Vec<_> = all
        .iter()
        .map(|table| crate_of(table.origin.module))
        .collect();
    crates.retain(|name| *name != env!("CARGO_CRATE_NAME"));
    crates.sort_unstable();
    crates.dedup();
    if crates.is_empty() {
        return "put `#[tool(..)]` on a function, or name the crate that has some: \
                `tools!(that_crate)`"
            .into();
    }
    format!(
        "these crates have some, under these names: `tools!({})`",
        crates.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::absolute;

    #[test]
    fn a_bare_path_is_a_local_module_before_it_is_a_crate() {
        assert_eq!(
            absolute("app::web", "billing::"),
            ["app::web::billing", "billing"]
        );
        assert_eq!(absolute("app::web", "crate::admin::"), ["app::admin"]);
        assert_eq!(absolute("app::web", "super::"), ["app"]);
        assert_eq!(absolute("app::web", "self::"), ["app::web"]);
    }
}
