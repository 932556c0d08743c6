//! Every check that needs no types. Those that do are left to the compiler, in `expand`.

pub(crate) mod arguments;
pub(crate) mod description;
pub(crate) mod examples;
mod options;
pub(crate) mod questions;
mod signature;

use crate::ast::Tool;
use crate::errors::Errors;

pub(crate) fn check(tool: &Tool, errors: &mut Errors) {
    description::check(&tool.options, errors);
    options::check(tool, errors);
    signature::check(tool, errors);
    arguments::check(&tool.arguments, errors);
    questions::check(tool, errors);
    examples::check(tool, errors);
}
