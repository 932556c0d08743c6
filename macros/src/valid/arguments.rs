//! Each argument has its own name, and its options agree with each other.

use std::cmp::Ordering::{Greater, Less};

use regress::Regex;
use syn::Result;

use crate::ast::Argument;
use crate::attr::{Given, Known, Rules, Text, compare};
use crate::errors::{Errors, error, error_on};

pub(crate) const ASKS_FOR_SECRET: &str = "a tool cannot `ask` for a `secret`, which MCP forbids in a \
                                          form; take it from `State` or an `Extension`";

pub(super) fn check(arguments: &[Argument], errors: &mut Errors) {
    check_names(arguments, errors);
    for argument in arguments {
        let rules = &argument.rules;
        errors.handle(check_combination(rules).and_then(|()| check_rules(rules)));
    }
}

fn check_names(arguments: &[Argument], errors: &mut Errors) {
    let mut taken: Vec<String> = Vec::new();
    for argument in arguments.iter().filter(|argument| !argument.rules.flatten) {
        let Some(name) = &argument.name else {
            if argument.rules.ask.is_some() {
                let message = "an `ask` argument needs a name; write `name: Type`";
                errors.push(error_on(&argument.original.pat, message));
            }
            continue;
        };
        if taken.contains(name) {
            let message = format!("two arguments are named `{name}` on the wire; rename one");
            errors.push(match &argument.rules.rename {
                Some(rename) => error(rename.span(), message),
                None => error_on(&argument.original.pat, message),
            });
        }
        taken.push(name.clone());
    }
    for argument in arguments {
        for alias in &argument.rules.aliases {
            let name = alias.value();
            if taken.contains(&name) {
                let message = format!("`{name}` is already a name or an alias here; remove it");
                errors.push(error(alias.span(), message));
            }
            taken.push(name);
        }
    }
}

fn check_combination(rules: &Rules) -> Result<()> {
    for (option, at) in rules.written.options() {
        let message = match option {
            "flatten" => continue,
            "ask" if rules.flatten => {
                "`ask` makes a form of a struct's fields; remove `flatten`".into()
            }
            _ if rules.flatten => {
                format!("`{option}` cannot go with `flatten`; set it on the struct's field")
            }
            "secret" if rules.secret && rules.ask.is_some() => ASKS_FOR_SECRET.into(),
            "alias" | "nullable" if rules.ask.is_some() => {
                format!(
                    "`{option}` is for what the model sends, and the user answers an `ask`; remove it"
                )
            }
            _ => continue,
        };
        return Err(error(at, message));
    }
    Ok(())
}

fn check_rules(rules: &Rules) -> Result<()> {
    let has_example = rules.written.mentions("example");
    check_bounds(rules)?;
    if let Some(pattern) = &rules.pattern {
        check_pattern(pattern, has_example)?;
    }
    if let Some(each) = &rules.each {
        check_bounds(each)?;
        if let Some(pattern) = &each.pattern {
            check_pattern(pattern, has_example || each.written.mentions("example"))?;
        }
        if let Some(example) = &each.example {
            check_value("example", example, each)?;
        }
    }
    if let Some(default) = &rules.default {
        check_value("default", default, rules)?;
    }
    if let Some(example) = &rules.example {
        check_value("example", example, rules)?;
    }
    Ok(())
}

fn check_bounds(rules: &Rules) -> Result<()> {
    let ranges = [
        ("min", &rules.min, "max", &rules.max),
        ("min_len", &rules.min_len, "max_len", &rules.max_len),
    ];
    for (min_name, min, max_name, max) in ranges {
        if let (Some(min), Some(max)) = (min, max)
            && let (Some(least), Some(most)) = (min.number(), max.number())
            && compare(least, most) == Some(Greater)
        {
            let message = format!(
                "`{min_name}` is above `{max_name} = {most}`, so no value fits; swap or change them"
            );
            return Err(error_on(min, message));
        }
    }
    Ok(())
}

fn check_pattern(pattern: &Text, has_example: bool) -> Result<()> {
    if let Some(Err(fault)) = pattern.literal.as_deref().map(regex) {
        let message = format!(
            "`pattern` is not a regular expression that clients can read (ECMAScript, with the `u` flag): {fault}"
        );
        return Err(error(pattern.span, message));
    }
    if !has_example {
        let message =
            "a `pattern` needs an example to show a model that misses it; add `example = \"..\"`";
        return Err(error(pattern.span, message));
    }
    Ok(())
}

fn regex(pattern: &str) -> std::result::Result<Regex, regress::Error> {
    Regex::with_flags(pattern, "u")
}

/// Checks a literal `default` or `example` against the literal limits beside it.
fn check_value(option: &str, given: &Given, rules: &Rules) -> Result<()> {
    let length = given.len().map(|length| length.to_string());
    let bounds = [
        (given.number(), Less, "min", &rules.min),
        (given.number(), Greater, "max", &rules.max),
        (length.as_deref(), Less, "min_len", &rules.min_len),
        (length.as_deref(), Greater, "max_len", &rules.max_len),
    ];
    for (measure, outside, name, bound) in bounds {
        if let Some(measure) = measure
            && let Some(bound) = bound.as_ref().and_then(Given::number)
            && compare(measure, bound) == Some(outside)
        {
            let message =
                format!("this `{option}` breaks `{name} = {bound}`; change one of the two");
            return Err(error_on(given, message));
        }
    }
    if let Known::Text(text) = &given.value
        && let Some(pattern) = &rules.pattern
        && let Some(Ok(regex)) = pattern.literal.as_deref().map(regex)
        && regex.find(text).is_none()
    {
        let message =
            format!("this `{option}` does not match the `pattern`; change one of the two");
        return Err(error_on(given, message));
    }
    if let (Known::List(items), Some(each)) = (&given.value, &rules.each) {
        for item in items {
            check_value(option, item, each)?;
        }
    }
    Ok(())
}
