//! An example names only arguments that the model supplies, each once.
//!
//! Whether one that it leaves out is required depends on its type, so `expand` has the compiler
//! check that. The values, and the fields of a flattened struct, are checked at start.

use crate::ast::{Argument, Tool};
use crate::attr::{Example, Member};
use crate::errors::{Errors, alternatives, error};

pub(super) fn check(tool: &Tool, errors: &mut Errors) {
    // A mistaken `rename_all` has been reported, and would make every name here look unknown.
    if tool.options.rename_all.is_none() && tool.options.written.mentions("rename_all") {
        return;
    }
    for example in &tool.examples {
        for (index, member) in example.members().iter().enumerate() {
            errors.handle(check_member(tool, example, index, member));
        }
    }
}

fn check_member(tool: &Tool, example: &Example, index: usize, member: &Member) -> syn::Result<()> {
    let name = member.key.value();
    let earlier = &example.members()[..index];
    let is_named =
        |argument: &&Argument| !argument.rules.flatten && argument.name.as_ref() == Some(&name);
    let is_flattened = |argument: &Argument| argument.rules.written.mentions("flatten");
    let message = match tool.arguments.iter().find(is_named) {
        _ if earlier.iter().any(|other| other.key.value() == name) => {
            format!("this example gives `{name}` twice; keep one")
        }
        Some(argument) if argument.rules.ask.is_some() => not_from_the_model(&name),
        Some(_) => return Ok(()),
        None if tool.arguments.iter().any(is_flattened) => return Ok(()),
        None => {
            let advice = alternatives(&name, &supplied_by_model(tool), "arguments");
            format!("this example gives `{name}`, which is no argument; {advice}")
        }
    };
    Err(error(member.key.span(), message))
}

pub(crate) fn not_from_the_model(name: &str) -> String {
    format!("the model does not supply `{name}`; leave it out of the example")
}

fn supplied_by_model<'a>(tool: &'a Tool) -> Vec<&'a str> {
    let arguments = tool.arguments.iter();
    arguments
        .filter(|argument| argument.is_documented() && argument.rules.ask.is_none())
        .filter_map(|argument| argument.name.as_deref())
        .collect()
}
