//! Regular expressions as JSON Schema has them: ECMAScript, with the `u` flag.
//!
//! The engines of that dialect backtrack, so `^(a+)+$` would take them years on 60 characters. A
//! pattern is therefore [parsed](parse), and translated for a [`linear`] engine. The few patterns
//! that have no exact translation then [`backtrack`], within a budget. The tests compare both with
//! regress, by which the macro checks a pattern.

mod backtrack;
mod class;
mod linear;
mod parse;
mod portable;
mod samples;
mod syntax;
#[cfg(test)]
mod tests;
mod unicode;

use std::fmt;
use std::sync::Arc;

use self::linear::Linear;
use self::syntax::Tree;
use crate::text::cut;

const MAX_SOURCE_BYTES: usize = 16_384;

/// Backtracking ran out of steps, so it is not known whether the text matches.
#[derive(Debug, PartialEq)]
pub(crate) struct TooCostly;

/// A compiled pattern. Clones share it, and two are equal if they were written alike.
#[derive(Clone)]
pub(crate) struct Pattern(Arc<Compiled>);

struct Compiled {
    source: String,
    tree: Tree,
    /// The translation for ASCII text, and for any text if the pattern has no Unicode class.
    linear: Linear,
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

    /// Whether the pattern matches anywhere in `text`.
    pub(crate) fn try_match(&self, text: &str) -> Result<bool, TooCostly> {
        let passes = self.passes_linear(text);
        if !passes || self.0.linear.is_exact {
            return Ok(passes);
        }
        backtrack::is_match(&self.0.tree, text)
    }

    /// Whether the pattern is known to match. A caller's text needs [`Self::try_match`], since
    /// under `not` a miss lets it in.
    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.try_match(text) == Ok(true)
    }

    fn passes_linear(&self, text: &str) -> bool {
        if !self.0.linear.depends_on_alphabet || text.is_ascii() {
            return self.0.linear.admits(text);
        }
        let mut alphabet: Vec<_> = text.chars().collect();
        alphabet.sort_unstable();
        alphabet.dedup();
        Linear::new(&self.0.tree.root, &alphabet).is_some_and(|linear| linear.admits(text))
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

fn compile(source: &str) -> Result<Compiled, String> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(format!("is longer than {MAX_SOURCE_BYTES} bytes"));
    }
    let tree = parse::parse(source).map_err(|mistake| {
        format!("is no regular expression (ECMAScript, with the `u` flag): {mistake}")
    })?;
    let ascii: Vec<_> = ('\0'..='\x7f').collect();
    let linear = Linear::new(&tree.root, &ascii)
        .ok_or("repeats too much; give the length as `min_len` and `max_len` instead")?;
    Ok(Compiled {
        source: source.into(),
        tree,
        linear,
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
