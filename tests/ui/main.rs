//! One case per mistake. `TRYBUILD=overwrite` rewrites the expected errors.

use std::fs;
use std::process::Command;

/// The compiler whose wording the `.stderr` files hold.
const COMPILER: &str = "rustc 1.95.";

#[test]
fn each_mistake_gets_its_error() {
    let version = Command::new("rustc")
        .arg("--version")
        .output()
        .unwrap()
        .stdout;
    if version.starts_with(COMPILER.as_bytes()) {
        trybuild::TestCases::new().compile_fail("fail/*.rs");
    } else {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI has to run these cases, with {COMPILER}x"
        );
        eprintln!("skipped: the expected errors are those of {COMPILER}x");
    }
}

#[test]
fn a_mistake_causes_no_second_error() {
    for path in fs::read_dir("fail")
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path
            .extension()
            .is_some_and(|extension| extension == "stderr")
        {
            let errors = fs::read_to_string(&path)
                .unwrap()
                .lines()
                .filter(|line| line.starts_with("error"))
                .count();
            let mistakes = if path
                .file_name()
                .unwrap()
                .to_string_lossy()
                .starts_with("two_")
            {
                2
            } else {
                1
            };
            assert_eq!(errors, mistakes, "{}", path.display());
        }
    }
}
