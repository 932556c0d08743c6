//! Keeps the names of hidden tools out of the docs of arguments and results.
//!
//! Such a doc may come from any type, where no macro of ours sees its links. So a published
//! schema is searched for what a link leaves behind: a name in backticks or brackets.

use std::sync::Arc;

use serde_json::Value;

use super::links::{UNAVAILABLE, linked_name};
use crate::text::JsonObject;

/// `schema`, with [`UNAVAILABLE`] where a description names one of the `hidden` tools.
pub(super) fn without(schema: &Arc<JsonObject>, hidden: &[String]) -> Arc<JsonObject> {
    let mut changed = Value::Object((**schema).clone());
    // A doc may put an argument, or one of its values, in backticks. A tool may share that name.
    let written = changed.to_string();
    let is_hidden = |name: &str| {
        hidden.iter().any(|hidden| hidden == name) && !written.contains(&format!("\"{name}\""))
    };
    rewrite(&mut changed, &is_hidden);
    match changed {
        Value::Object(changed) if changed != **schema => Arc::new(changed),
        _ => Arc::clone(schema),
    }
}

fn rewrite(schema: &mut Value, is_hidden: &dyn Fn(&str) -> bool) {
    match schema {
        Value::Object(keywords) => {
            for (keyword, value) in keywords {
                match value {
                    Value::String(text) if keyword == "description" => {
                        *text = hide(text, is_hidden)
                    }
                    _ => rewrite(value, is_hidden),
                }
            }
        }
        Value::Array(items) => {
            for item in items {
                rewrite(item, is_hidden);
            }
        }
        _ => {}
    }
}

/// Replaces `` `wipe` ``, `[wipe]`, `crate::admin::wipe` and `tool@wipe`, but not the plain word.
fn hide(text: &str, is_hidden: &dyn Fn(&str) -> bool) -> String {
    let is_in_path = |c: char| c.is_ascii_alphanumeric() || "_-:@".contains(c);
    let mut hidden = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(is_in_path) {
        hidden.push_str(&rest[..start]);
        rest = &rest[start..];
        let length = rest.find(|c| !is_in_path(c)).unwrap_or(rest.len());
        let (path, after) = rest.split_at(length);
        let is_marked = hidden.ends_with(['`', '[']) || path.contains("::") || path.contains('@');
        if is_marked && linked_name(path).is_some_and(is_hidden) {
            let after = after.strip_prefix("()").unwrap_or(after);
            rest = drop_marks(&mut hidden, after);
            hidden.push_str(UNAVAILABLE);
        } else {
            hidden.push_str(path);
            rest = after;
        }
    }
    hidden + rest
}

/// Takes the backticks and brackets around a name off `before` and `after`, and gives the latter.
fn drop_marks<'a>(before: &mut String, mut after: &'a str) -> &'a str {
    for (opening, closing) in [('`', '`'), ('[', ']')] {
        if before.ends_with(opening)
            && let Some(rest) = after.strip_prefix(closing)
        {
            before.pop();
            after = rest;
        }
    }
    after
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_link_is_hidden() {
        for link in [
            "`wipe`",
            "[wipe]",
            "`crate::admin::wipe()`",
            "a::wipe",
            "[`tool@wipe`]",
        ] {
            let text = hide(&format!("As for {link}, 键."), &|name| name == "wipe");
            assert_eq!(text, format!("As for {UNAVAILABLE}, 键."));
        }
    }

    #[test]
    fn plain_words_and_other_names_stay() {
        let text = "Rows to wipe: see `wipe_all`, or mail a@b.";
        assert_eq!(hide(text, &|name| name == "wipe"), text);
    }
}
