//! Every Rust snippet of the manual is compiled: as a doctest, or as part of an example.

use std::fs;

/// Without what rustfmt may add or move.
fn squeezed(code: &str) -> String {
    code.replace(|c: char| c.is_whitespace() || ",{}".contains(c), "")
}

fn read(path: &str) -> String {
    fs::read_to_string(format!("../../{path}")).unwrap()
}

#[test]
fn each_snippet_is_a_doctest_or_an_excerpt() {
    let examples = [
        "shop/src/lib.rs",
        "from-rmcp/src/bin/before.rs",
        "from-rmcp/src/bin/after.rs",
    ];
    let examples = squeezed(
        &examples
            .map(|path| read(&format!("examples/{path}")))
            .concat(),
    );
    for page in fs::read_dir("../../docs")
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()))
    {
        for block in read(&page)
            .split("```rust")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap())
        {
            match block.strip_prefix(",ignore") {
                Some(excerpt) => assert!(
                    examples.contains(&squeezed(excerpt)),
                    "{page}: no example has {excerpt}"
                ),
                None => assert!(
                    read("tests/suite/src/lib.rs").contains(&page),
                    "{page} is no doctest"
                ),
            }
        }
    }
}

#[test]
fn the_readme_shows_the_real_example_and_the_real_error() {
    let readme = squeezed(&read("README.md"));
    assert!(readme.contains(&squeezed(&read("examples/hello/src/main.rs"))));
    assert!(
        readme.contains(&squeezed(
            read("tests/ui/fail/missing_gotcha.stderr")
                .split("-->")
                .next()
                .unwrap()
        ))
    );
}
