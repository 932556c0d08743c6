//! Regular expressions as JSON Schema has them: ECMAScript, with the `u` flag.
//!
//! regress, which the macro uses too, decides what is a pattern and which characters a Unicode
//! property holds. But it backtracks, so `^(a+)+$` would take it years on 60 characters. A pattern
//! is therefore parsed ([`syntax`]) and translated for a linear engine ([`linear`]). regress runs
//! only the few patterns that have no exact translation.

mod class;
mod linear;
mod portable;
mod samples;
mod syntax;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use self::linear::Linear;
use self::syntax::{Node, Tree};
use crate::text::cut;

const MAX_SOURCE_BYTES: usize = 16_384;
/// regress recurses once for each `|`, so more of them could overflow the stack.
const MAX_ALTERNATIVES: usize = 1000;
/// The translation is read recursively too.
const MAX_DEPTH: usize = 100;
/// The longest text on which regress is run.
const MAX_BYTES_TO_BACKTRACK: usize = 4096;

/// A compiled pattern. Clones share it, and two are equal if they were written alike.
#[derive(Clone)]
pub(crate) struct Pattern(Arc<Compiled>);

struct Compiled {
    source: String,
    tree: Tree,
    /// The translation for ASCII text, and for any text if the pattern has no Unicode class.
    linear: Linear,
    /// Has the last word if the translation is not exact.
    backtracking: Option<regress::Regex>,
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

    /// Whether the pattern matches anywhere in `text`. A pattern that needs backtracking matches
    /// no text of more than 4,096 bytes.
    pub(crate) fn is_match(&self, text: &str) -> bool {
        let confirms = |regex: &regress::Regex| {
            text.len() <= MAX_BYTES_TO_BACKTRACK && regex.find(text).is_some()
        };
        self.passes_linear(text) && self.0.backtracking.as_ref().is_none_or(confirms)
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
    if source.matches('|').count() >= MAX_ALTERNATIVES {
        return Err(format!("has more than {MAX_ALTERNATIVES} alternatives"));
    }
    let invalid = "is no regular expression (ECMAScript, with the `u` flag)";
    let regex = class::regress(source).map_err(|error| format!("{invalid}: {error}"))?;
    let tree = syntax::parse(source).ok_or(invalid)?;
    if depth(&tree.root) > MAX_DEPTH {
        return Err("is too deeply nested".into());
    }
    let ascii: Vec<_> = ('\0'..='\x7f').collect();
    let linear = Linear::new(&tree.root, &ascii)
        .ok_or("repeats too much; give the length as `min_len` and `max_len` instead")?;
    if !linear.is_exact && loops_over_nothing(&tree.root) {
        return Err(
            "needs backtracking and repeats a part that may be empty, so matching might \
                    never end; make that part take at least one character"
                .into(),
        );
    }
    Ok(Compiled {
        source: source.into(),
        tree,
        backtracking: (!linear.is_exact).then_some(regex),
        linear,
    })
}

fn depth(node: &Node) -> usize {
    node.children().iter().map(depth).max().unwrap_or(0) + 1
}

/// Whether the node has a loop like `(a?)+` or `(a*|b)*`. regress never returns from some of them.
fn loops_over_nothing(node: &Node) -> bool {
    if let Node::Repetition(repetition) = node
        && repetition.is_empty_loop()
        && !matches!(repetition.body, Node::Backreference(_))
    {
        return true;
    }
    node.children().iter().any(loops_over_nothing)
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
