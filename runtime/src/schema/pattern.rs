//! Text that matches a regular expression, for patterns that come without an example.

use regex_syntax::hir::{Class, Hir, HirKind};

/// Likely matches, short ones first, up to about `length` characters. The caller checks them.
/// Different seeds give different texts where the pattern allows.
pub(super) fn samples(pattern: &str, length: usize, seed: usize) -> Vec<String> {
    let Ok(hir) = regex_syntax::parse(&without_lookaround(pattern)) else {
        return Vec::new();
    };
    let mut samples = Vec::new();
    // Mixing the classes of characters is what lookaheads usually ask for.
    for (mixed, extra) in [false, true]
        .into_iter()
        .flat_map(|mixed| [0, 1, 8].map(|extra| (mixed, extra)))
    {
        let mut shortest = Writer {
            text: String::new(),
            repeats: 0,
            seed,
            mixed,
        };
        shortest.write(&hir);
        let missing = length.saturating_sub(shortest.text.chars().count());
        let mut writer = Writer {
            text: String::new(),
            repeats: missing + extra,
            seed,
            mixed,
        };
        writer.write(&hir);
        // Without an anchor, anything may follow.
        let padded = format!("{:a<length$}", writer.text);
        samples.extend([writer.text, padded]);
    }
    samples.sort_by_key(String::is_empty);
    samples
}

fn without_lookaround(pattern: &str) -> String {
    let optional = ["(?=", "(?!", "(?<=", "(?<!"]
        .iter()
        .fold(pattern.to_owned(), |pattern, open| {
            pattern.replace(open, "(?<skip>")
        });
    optional
        .split("(?<skip>")
        .enumerate()
        .map(|(index, piece)| {
            if index == 0 {
                piece.into()
            } else {
                format!("(?<skip{index}>{piece}")
            }
        })
        .collect()
}

struct Writer {
    text: String,
    /// Optional characters still to be spent.
    repeats: usize,
    seed: usize,
    mixed: bool,
}

impl Writer {
    fn write(&mut self, hir: &Hir) {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
            HirKind::Literal(literal) => self.text.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) => {
                let preferred = "aA1!"
                    .chars()
                    .chain('b'..='z')
                    .chain('B'..='Z')
                    .chain('0'..='9')
                    .chain(' '..='~');
                let is_member = |c: &char| {
                    class
                        .ranges()
                        .iter()
                        .any(|range| (range.start()..=range.end()).contains(c))
                };
                let mut members: Vec<_> = Vec::new();
                for member in preferred
                    .filter(is_member)
                    .chain(class.ranges().first().map(|range| range.start()))
                {
                    if !members.contains(&member) && (member.is_ascii() || members.is_empty()) {
                        members.push(member);
                    }
                }
                let place =
                    if self.mixed { self.text.len() % 4 } else { 0 } + self.pick(members.len());
                self.text.extend(members.get(place % members.len().max(1)));
            }
            HirKind::Capture(group)
                if group
                    .name
                    .as_deref()
                    .is_some_and(|name| name.starts_with("skip")) => {}
            HirKind::Capture(group) => self.write(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.write(part)),
            HirKind::Alternation(choices) => {
                let choice = self.pick(choices.len());
                self.write(&choices[choice]);
            }
            HirKind::Repetition(repetition) => {
                (0..repetition.min).for_each(|_| self.write(&repetition.sub));
                let mut optional = repetition.max.map_or(u32::MAX, |max| max - repetition.min);
                while optional > 0 && self.repeats > 0 {
                    let (before, left) = (self.text.len(), std::mem::take(&mut self.repeats));
                    self.write(&repetition.sub);
                    self.repeats = left.saturating_sub(self.text[before..].chars().count().max(1));
                    optional -= 1;
                }
            }
        }
    }

    /// Spends the seed digit by digit.
    fn pick(&mut self, choices: usize) -> usize {
        let choices = choices.max(1);
        let choice = self.seed % choices;
        self.seed /= choices;
        choice
    }
}
