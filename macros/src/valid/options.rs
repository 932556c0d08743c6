//! The optional settings of `#[tool]` are usable, and agree with each other.

use crate::ast::Tool;
use crate::attr::ToolOptions;
use crate::errors::{Errors, error};

const NAME_RULE: &str =
    "a tool's name is 1 to 64 ASCII letters, digits, `_` or `-`, and starts with a letter or `_`";

/// MCP has clients refuse an icon of any other scheme.
const ICON_SCHEMES: [&str; 3] = ["https://", "http://", "data:"];

pub(super) fn check(tool: &Tool, errors: &mut Errors) {
    errors.handle(check_name(tool));
    errors.handle(check_icon(&tool.options));
    check_read_only(&tool.options, errors);
    check_texts(&tool.options, errors);
}

fn check_name(tool: &Tool) -> syn::Result<()> {
    match &tool.options.name {
        _ if is_wire_name(&tool.name()) => Ok(()),
        Some(name) => Err(error(name.span(), NAME_RULE)),
        None if tool.options.written.mentions("name") => Ok(()),
        None => {
            let message = format!("{NAME_RULE}; add `name = \"..\"` to `#[tool]`");
            Err(error(tool.signature.ident.span(), message))
        }
    }
}

fn is_wire_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(is_allowed)
}

fn check_icon(options: &ToolOptions) -> syn::Result<()> {
    if let Some(icon) = &options.icon
        && let Some(url) = &icon.literal
        && !ICON_SCHEMES.iter().any(|scheme| url.starts_with(scheme))
    {
        let message = "clients load an `icon` themselves; write an `https://` or `data:` URL";
        return Err(error(icon.span, message));
    }
    Ok(())
}

fn check_read_only(options: &ToolOptions, errors: &mut Errors) {
    if options.read_only != Some(true) {
        return;
    }
    if options.destructive == Some(true)
        && let Some(at) = options.written.span_of("destructive")
    {
        let message = "a `read_only` tool cannot be `destructive`; remove one of the two";
        errors.push(error(at, message));
    } else if let Some(at) = options.written.span_of("confirm") {
        let message = "a `read_only` tool has nothing to `confirm`; remove one of the two";
        errors.push(error(at, message));
    }
}

fn check_texts(options: &ToolOptions, errors: &mut Errors) {
    let optional = [
        ("title", options.title.as_slice()),
        ("group", options.group.as_slice()),
        ("compact", options.compact.as_slice()),
        ("scopes", options.scopes()),
    ];
    for (name, texts) in optional {
        for blank in texts.iter().filter(|text| text.is_blank()) {
            let message = format!("this text of `{name}` is blank; fill it in or remove it");
            errors.push(error(blank.span, message));
        }
    }
}
