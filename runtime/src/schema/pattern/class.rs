//! Sets of characters: what one position of a pattern matches.

/// Code points from `first` to `last`. They are no `char`s, as a pattern may name a surrogate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    pub(super) first: u32,
    pub(super) last: u32,
}

impl Range {
    /// The range of one code point.
    pub(super) fn of(code: u32) -> Self {
        Self {
            first: code,
            last: code,
        }
    }

    pub(super) const fn between(first: char, last: char) -> Self {
        Self {
            first: first as u32,
            last: last as u32,
        }
    }
}

pub(super) const DIGITS: &[Range] = &[Range::between('0', '9')];
pub(super) const WORD: &[Range] = &[
    Range::between('A', 'Z'),
    Range::between('a', 'z'),
    Range::between('0', '9'),
    Range::between('_', '_'),
];
pub(super) const LINE_ENDS: &[Range] = &[
    Range::between('\n', '\n'),
    Range::between('\r', '\r'),
    Range::between('\u{2028}', '\u{2029}'),
];
pub(super) const SPACES: &[Range] = &[
    Range::between('\t', '\r'),
    Range::between(' ', ' '),
    Range::between('\u{a0}', '\u{a0}'),
    Range::between('\u{1680}', '\u{1680}'),
    Range::between('\u{2000}', '\u{200a}'),
    Range::between('\u{2028}', '\u{2029}'),
    Range::between('\u{202f}', '\u{202f}'),
    Range::between('\u{205f}', '\u{205f}'),
    Range::between('\u{3000}', '\u{3000}'),
    Range::between('\u{feff}', '\u{feff}'),
];

pub(super) enum Class {
    /// The characters in these ranges, which are in the order written.
    Among(Vec<Range>),
    /// The characters outside these ranges.
    Except(Vec<Range>),
    /// The members of a class that has a `\p{..}`, or ignores case. There may be hundreds of ranges.
    Unicode(Vec<Range>),
}

impl Class {
    pub(super) fn contains(&self, c: char) -> bool {
        match self {
            Self::Among(ranges) | Self::Unicode(ranges) => is_among(ranges, c),
            Self::Except(ranges) => !is_among(ranges, c),
        }
    }
}

pub(super) fn is_among(ranges: &[Range], c: char) -> bool {
    let holds = |range: &Range| (range.first..=range.last).contains(&c.into());
    ranges.iter().any(holds)
}

/// The code points outside `ranges`, in ascending order.
pub(super) fn complement(ranges: &[Range]) -> Vec<Range> {
    let mut gaps = Vec::new();
    let mut ranges = ranges.to_vec();
    ranges.sort_unstable_by_key(|range| range.first);
    // One past the last code point, so that the last gap ends as the others do.
    ranges.push(Range::of(u32::from(char::MAX) + 1));
    let mut first = 0;
    for range in ranges {
        if range.first > first {
            let last = range.first - 1;
            gaps.push(Range { first, last });
        }
        first = first.max(range.last + 1);
    }
    gaps
}
