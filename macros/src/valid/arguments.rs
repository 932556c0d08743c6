//! Each argument has its own name, and its options agree with each other.

use std::cmp::Ordering::{Greater, Less};

use regress::Regex;
use syn::Result;

use crate::ast::Argument;
use crate::errors::{Errors, error, error_on};
use crate::given::{Given, Known, compare};
use crate::rules::Rules;

pub(super) fn check(arguments: &[Argument], errors: &mut Errors) {
    let mut names = Vec::new();
    for argument in arguments {
        let rules = &argument.rules;
        if rules.flatten {
            if let Some(other) = rules.written.iter().find(|option| *option != "flatten") {
                errors.push(error(
                    other.span(),
                    format!("`{other}` cannot go with `flatten`; set it on the struct's field"),
                ));
            }
            continue;
        }
        if let Some(name) = &argument.name {
            if names.contains(&name) {
                let message = format!("two arguments are named `{name}` on the wire; rename one");
                errors.push(match &rules.rename {
                    Some(rename) => error(rename.span(), message),
                    None => error_on(&argument.original.pat, message),
                });
            }
            names.push(name);
        }
        errors.handle(check_rules(rules));
    }
}

fn check_rules(rules: &Rules) -> Result<()> {
    check_bounds(rules, false)?;
    if let Some(each) = &rules.each {
        check_bounds(each, rules.mentions("example"))?;
        each.example
            .iter()
            .try_for_each(|example| check_value("example", example, each))?;
    }
    rules
        .default
        .iter()
        .try_for_each(|default| check_value("default", default, rules))?;
    rules
        .example
        .iter()
        .try_for_each(|example| check_value("example", example, rules))
}

fn check_bounds(rules: &Rules, list_has_example: bool) -> Result<()> {
    for (low, min, high, max) in [
        ("min", &rules.min, "max", &rules.max),
        ("min_len", &rules.min_len, "max_len", &rules.max_len),
    ] {
        if let (Some(min), Some(max)) = (min, max.as_ref().and_then(Given::number))
            && min.number().and_then(|min| compare(min, max)) == Some(Greater)
        {
            return Err(error_on(
                &min.tokens,
                format!("`{low}` is above `{high} = {max}`, so no value fits; swap or change them"),
            ));
        }
    }
    let Some(pattern) = &rules.pattern else {
        return Ok(());
    };
    if let Some(Err(fault)) = pattern.literal.as_deref().map(regex) {
        return Err(error(
            pattern.span,
            format!(
                "`pattern` is not a regular expression that clients can read (ECMAScript, with the `u` flag): {fault}"
            ),
        ));
    }
    if !rules.mentions("example") && !list_has_example {
        return Err(error(
            pattern.span,
            "a `pattern` needs an example to show a model that misses it; add `example = \"..\"`",
        ));
    }
    Ok(())
}

fn regex(pattern: &str) -> std::result::Result<Regex, regress::Error> {
    Regex::with_flags(pattern, "u")
}

fn check_value(option: &str, given: &Given, rules: &Rules) -> Result<()> {
    let length = given.len().map(|length| length.to_string());
    let bounds = [
        (given.number(), Less, "min", &rules.min),
        (given.number(), Greater, "max", &rules.max),
        (length.as_deref(), Less, "min_len", &rules.min_len),
        (length.as_deref(), Greater, "max_len", &rules.max_len),
    ];
    for (measure, outside, name, bound) in bounds {
        if let (Some(measure), Some(bound)) = (measure, bound.as_ref().and_then(Given::number))
            && compare(measure, bound) == Some(outside)
        {
            return Err(error_on(
                &given.tokens,
                format!("this `{option}` breaks `{name} = {bound}`; change one of the two"),
            ));
        }
    }
    let pattern = rules
        .pattern
        .as_ref()
        .and_then(|pattern| pattern.literal.as_deref());
    match (&given.value, pattern, &rules.each) {
        (Known::Text(text), Some(pattern), _)
            if regex(pattern).is_ok_and(|regex| regex.find(text).is_none()) =>
        {
            Err(error_on(
                &given.tokens,
                format!("this `{option}` does not match the `pattern`; change one of the two"),
            ))
        }
        (Known::List(items), _, Some(each)) => items
            .iter()
            .try_for_each(|item| check_value(option, item, each)),
        _ => Ok(()),
    }
}
