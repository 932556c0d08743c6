//! Every Rust snippet of the manual is compiled: as a doctest, or as part of an example.

use std::fs;
use std::path::{Path, PathBuf};

/// Without what rustfmt may add or move.
fn squeezed(code: &str) -> String {
    code.replace(|c: char| c.is_whitespace() || ",{}".contains(c), "")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// The files with this extension, at any depth.
pub fn files(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && !path.ends_with("target") {
            found.extend(files(path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push(path);
        }
    }
    found
}

#[test]
fn each_snippet_that_is_no_doctest_is_an_excerpt() {
    let examples: String = files("../../examples", "rs").iter().map(read).collect();
    let examples = squeezed(&examples);
    for page in files("../../docs", "md") {
        for block in read(&page).split("```rust,ignore").skip(1) {
            let excerpt = block.split("```").next().unwrap();
            assert!(
                examples.contains(&squeezed(excerpt)),
                "{page:?}: no example has {excerpt}"
            );
        }
    }
}

#[test]
fn the_readme_shows_the_real_example_and_the_real_error() {
    let readme = squeezed(&read("../../README.md"));
    assert!(readme.contains(&squeezed(&read("../../examples/hello/src/main.rs"))));
    let error = read("../ui/fail/missing_gotcha.stderr");
    assert!(readme.contains(&squeezed(error.split("-->").next().unwrap())));
}
