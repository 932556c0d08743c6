//! The rules of `docs/architecture.md` for what may import what.

use std::fs;

use crate::docs::files;

/// Each folder of the runtime may import only those before it.
const FOLDERS: &[&str] = &[
    "text",
    "call",
    "decode",
    "table",
    "schema",
    "arguments",
    "catalog",
    "registry",
    "report",
    "check",
    "providers",
    "remote",
    "on_demand",
    "eval",
    "serve",
    "store",
    "mcp",
    "webhook",
    "cli",
];
const CORE: usize = 8;

/// The lines of a folder's code that are no comments, each with its file.
fn code(folder: &str) -> Vec<(String, String)> {
    let folder = format!("../../runtime/src/{folder}");
    let mut lines = Vec::new();
    if !fs::exists(&folder).unwrap() {
        return lines;
    }
    for file in files(folder, "rs") {
        for line in fs::read_to_string(&file).unwrap().lines() {
            if line == "#[cfg(test)]" {
                break;
            }
            if !line.trim_start().starts_with("//") && !line.contains('"') || line.contains("cfg") {
                lines.push((file.display().to_string(), line.to_owned()));
            }
        }
    }
    lines
}

#[test]
fn a_folder_imports_only_those_before_it_and_by_their_own_path() {
    let mut imports = 0;
    for (index, folder) in FOLDERS.iter().enumerate() {
        for (file, line) in code(folder) {
            for path in line.split("crate::").skip(1) {
                let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
                let imported = path.split(is_separator).next().unwrap();
                assert!(FOLDERS[..=index].contains(&imported), "{file}: {line}");
                imports += 1;
            }
        }
    }
    assert!(imports > 100);
}

#[test]
fn no_feature_changes_the_core() {
    for (file, line) in FOLDERS[..CORE].iter().flat_map(|folder| code(folder)) {
        assert!(!line.contains("feature ="), "{file}: {line}");
    }
}
