//! Regular expressions as JSON Schema has them: ECMAScript, with the `u` flag.
//!
//! regress, which the macro uses too, decides what is a pattern and which characters a Unicode
//! property holds. It does not run the pattern, because it backtracks without a limit: `^(a+)+$`
//! would take years on 60 characters. The linear engines on crates.io read another dialect and
//! have no lookaround. So a pattern is parsed ([`syntax`]), compiled ([`program`]) and run here:
//! in linear time ([`linear`]), or, if it has a backreference, within a budget ([`backtrack`]).

mod backtrack;
mod class;
mod linear;
mod portable;
mod program;
mod samples;
mod syntax;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use self::program::{Engine, Program};
use self::syntax::Tree;
use crate::text::cut;

const MAX_SOURCE_BYTES: usize = 16_384;
/// regress recurses once for each `|`, so more of them could overflow the stack.
const MAX_ALTERNATIVES: usize = 1000;

/// A compiled pattern. Clones share it, and two are equal if they were written alike.
#[derive(Clone)]
pub(crate) struct Pattern(Arc<Compiled>);

struct Compiled {
    source: String,
    tree: Tree,
    program: Program,
}

impl Pattern {
    /// Compiles `source`. The error is a clause that names the pattern and its fault.
    pub(crate) fn new(source: &str) -> Result<Self, String> {
        match compile(source) {
            Ok(compiled) => Ok(Self(Arc::new(compiled))),
            Err(fault) => Err(format!("the pattern `{}` {fault}", cut(source, 200))),
        }
    }

    pub(crate) fn source(&self) -> &str {
        &self.0.source
    }

    /// Whether the pattern matches anywhere in `text`. With a backreference, a text that uses up
    /// the budget of steps does not match.
    pub(crate) fn is_match(&self, text: &str) -> bool {
        let program = &self.0.program;
        match program.engine {
            Engine::Linear => linear::is_match(program, text),
            Engine::Backtracking => backtrack::is_match(program, text),
        }
    }

    /// The same pattern in a form that every model API takes, if it has one.
    pub(crate) fn portable(&self) -> Option<String> {
        portable::write(&self.0.tree)
    }

    /// Likely matches of about `length` characters or more, for a pattern that comes without an
    /// example. The caller checks them. Different seeds give different texts where they can.
    pub(crate) fn samples(&self, length: usize, seed: usize) -> Vec<String> {
        samples::write(&self.0.tree, length, seed)
    }
}

pub(super) fn samples(source: &str, length: usize, seed: usize) -> Vec<String> {
    Pattern::new(source).map_or_else(|_| Vec::new(), |pattern| pattern.samples(length, seed))
}

fn compile(source: &str) -> Result<Compiled, String> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(format!("is longer than {MAX_SOURCE_BYTES} bytes"));
    }
    if source.matches('|').count() >= MAX_ALTERNATIVES {
        return Err(format!("has more than {MAX_ALTERNATIVES} alternatives"));
    }
    let invalid = "is no regular expression (ECMAScript, with the `u` flag)";
    class::regress(source).map_err(|error| format!("{invalid}: {error}"))?;
    let tree = syntax::parse(source).ok_or(invalid)?;
    let program = program::compile(&tree)
        .ok_or("repeats too much; give the length as `min_len` and `max_len` instead")?;
    Ok(Compiled {
        source: source.into(),
        tree,
        program,
    })
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

impl Eq for Pattern {}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}/u", self.source())
    }
}
