//! Text that matches a pattern, for patterns that come without an example.

use super::class::Class;
use super::syntax::{Node, Repetition, Tree};

/// The characters that samples are made of, best first. The first four are one of each kind.
const PREFERRED: &str = concat!(
    "aA1!bcdefghijklmnopqrstuvwxyzBCDEFGHIJKLMNOPQRSTUVWXYZ023456789",
    r##"-_. "#$%&'()*+,/:;<=>?@[\]^`{|}~"##,
);
const KINDS: usize = 4;
/// One character of each of some common scripts, for a class without ASCII.
const BEYOND_ASCII: &str = "中あア가éÉαжאاकก😀";
/// Backreferences can double a sample again and again, so they are dropped past this length.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Style {
    Plain,
    /// Letters of both cases, digits and signs in turn, which is what lookaheads usually ask for.
    Mixed,
}

/// Likely matches, short ones first. Lookarounds and `\b` are not taken into account.
pub(super) fn write(tree: &Tree, length: usize, seed: usize) -> Vec<String> {
    let mut samples = Vec::new();
    for style in [Style::Plain, Style::Mixed] {
        let sample = |spare| {
            let mut writer = Writer {
                tree,
                style,
                seed,
                spare,
                text: String::new(),
                captures: vec![0..0; tree.groups.len()],
            };
            writer.node(&tree.root);
            writer.text
        };
        let missing = length.saturating_sub(sample(0).chars().count());
        for extra in [0, 1, 8] {
            let text = sample(missing + extra);
            // Without an anchor, anything may follow.
            let padding = "a".repeat(length.saturating_sub(text.chars().count()));
            samples.push(text.clone());
            samples.push(text + &padding);
        }
    }
    // The empty text shows a model nothing, so it is the last resort.
    samples.retain(|sample| !sample.is_empty());
    samples.push(String::new());
    samples
}

struct Writer<'a> {
    tree: &'a Tree,
    style: Style,
    seed: usize,
    /// Characters still to be spent on optional rounds.
    spare: usize,
    text: String,
    captures: Vec<std::ops::Range<usize>>,
}

impl Writer<'_> {
    fn node(&mut self, node: &Node) {
        match node {
            Node::Assertion(_) | Node::Lookaround(_) => {}
            Node::Class(class) => self.character(class),
            Node::Sequence(parts) => {
                for part in parts {
                    self.node(part);
                }
            }
            Node::Alternatives(choices) => {
                let choice = self.pick(choices.len());
                self.node(&choices[choice]);
            }
            Node::Group { index, body } => {
                let start = self.text.len();
                self.node(body);
                self.captures[*index] = start..self.text.len();
            }
            Node::Repetition(repetition) => self.repetition(repetition),
            Node::Backreference(reference) => {
                for group in self.tree.groups_of(&reference.target) {
                    if self.text.len() < MAX_BYTES {
                        self.text.extend_from_within(self.captures[group].clone());
                    }
                }
            }
        }
    }

    fn repetition(&mut self, repetition: &Repetition) {
        for _ in 0..repetition.min {
            self.node(&repetition.body);
        }
        for _ in repetition.min..repetition.max.unwrap_or(usize::MAX) {
            // The round itself is as short as it can be.
            let spare = std::mem::take(&mut self.spare);
            if spare == 0 {
                break;
            }
            let start = self.text.len();
            self.node(&repetition.body);
            let spent = self.text[start..].chars().count();
            self.spare = spare.saturating_sub(spent.max(1));
        }
    }

    fn character(&mut self, class: &Class) {
        let members = PREFERRED.chars().filter(|c| class.contains(*c));
        let mut place = match self.style {
            Style::Plain => 0,
            Style::Mixed => self.text.len() % KINDS,
        };
        if self.seed > 0 {
            place += self.pick(members.clone().count().max(1));
        }
        let member = members.cycle().nth(place);
        self.text.extend(member.or_else(|| unusual_member(class)));
    }

    /// Spends the seed digit by digit.
    fn pick(&mut self, choices: usize) -> usize {
        let choice = self.seed % choices;
        self.seed /= choices;
        choice
    }
}

/// A member of a class that has no printable ASCII.
fn unusual_member(class: &Class) -> Option<char> {
    if let Class::Among(ranges) = class {
        return char::from_u32(ranges.first()?.first);
    }
    // Nearly every script and category has a member below the Chinese characters.
    let mut candidates = BEYOND_ASCII.chars().chain('\0'..'\u{3400}');
    candidates.find(|c| class.contains(*c))
}
