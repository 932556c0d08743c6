//! Every check that needs no types. Those that do are left to the compiler, in `expand`.

mod arguments;
pub(crate) mod description;
mod signature;

use crate::ast::Tool;
use crate::errors::{Errors, error};

pub(crate) fn check(tool: &Tool, errors: &mut Errors) {
    description::check(&tool.options, errors);
    check_options(tool, errors);
    signature::check(tool, errors);
    arguments::check(&tool.arguments, errors);
}

fn check_options(tool: &Tool, errors: &mut Errors) {
    let options = &tool.options;
    let rule = "a tool's name is 1 to 64 ASCII letters, digits, `_` or `-`, and starts with a letter or `_`";
    match &options.name {
        _ if is_wire_name(&tool.name()) => {}
        Some(name) => errors.push(error(name.span(), rule)),
        None if options.name_attempted => {}
        None => errors.push(error(
            tool.signature.ident.span(),
            format!("{rule}; add `name = \"..\"` to `#[tool]`"),
        )),
    }
    if let (Some(_), Some(destructive)) = (options.flag("read_only"), options.flag("destructive")) {
        errors.push(error(
            destructive.span(),
            "a `read_only` tool cannot be `destructive`; remove one of the two",
        ));
    }
    let optional = [
        ("title", &options.title),
        ("group", &options.group),
        ("compact", &options.compact),
    ];
    let optional = optional
        .into_iter()
        .filter_map(|(name, text)| Some((name, text.as_ref()?)));
    for (name, text) in optional.chain(options.scopes.iter().map(|scope| ("scopes", scope))) {
        if text
            .literal
            .as_ref()
            .is_some_and(|text| text.trim().is_empty())
        {
            errors.push(error(
                text.span,
                format!("this text of `{name}` is blank; fill it in or remove it"),
            ));
        }
    }
}

fn is_wire_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}
