//! A question speaks only of arguments that have a value by then, and of no secret.

use crate::ast::{Asked, Tool};
use crate::attr::{Mention, Question};
use crate::errors::{Errors, alternatives, error};

pub(super) fn check(tool: &Tool, errors: &mut Errors) {
    for asked in tool.questions() {
        let mentions = asked.question.mentions();
        let check = |mention| check_mention(tool, asked, mention);
        errors.handle(mentions.iter().try_for_each(check));
    }
}

fn check_mention(tool: &Tool, asked: Asked, mention: &Mention) -> syn::Result<()> {
    let name = &mention.name;
    let mut arguments = tool.arguments.iter().enumerate();
    let named = arguments.find(|(_, argument)| argument.bindings().contains(name));
    let message = match (named, asked.question) {
        (Some((_, argument)), _) if argument.rules.secret => names_secret(name),
        // An expression has other names in scope too, which only the compiler knows.
        (_, Question::Expression(_)) => return Ok(()),
        (Some((index, argument)), _) if asked.knows(index, argument) => return Ok(()),
        (Some(_), _) => format!(
            "`{name}` has no answer yet when this is asked; \
             a question can name only the `ask` arguments before it"
        ),
        (None, _) => names_no_argument(tool, name),
    };
    Err(error(mention.span, message))
}

pub(crate) fn names_secret(name: &str) -> String {
    format!("`{name}` is a secret, and clients show and log a question; leave it out")
}

fn names_no_argument(tool: &Tool, name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_digit()) {
        return "put an argument's name between the braces, as in `{table}`".into();
    }
    if name.contains(['.', '(', '[']) {
        return format!(
            "braces take only an argument's name; write an expression: `format!(\"..{{}}..\", {name})`"
        );
    }
    let mut bindings = Vec::new();
    for argument in &tool.arguments {
        bindings.extend(argument.bindings());
    }
    let known: Vec<_> = bindings.iter().map(String::as_str).collect();
    let advice = alternatives(name, &known, "arguments");
    format!("the question names `{name}`, which is no argument; {advice}")
}
