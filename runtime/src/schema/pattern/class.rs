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
}

const fn range(first: char, last: char) -> Range {
    Range {
        first: first as u32,
        last: last as u32,
    }
}

pub(super) const DIGITS: &[Range] = &[range('0', '9')];
pub(super) const WORD: &[Range] = &[
    range('A', 'Z'),
    range('a', 'z'),
    range('0', '9'),
    range('_', '_'),
];
pub(super) const LINE_ENDS: &[Range] = &[
    range('\n', '\n'),
    range('\r', '\r'),
    range('\u{2028}', '\u{2029}'),
];
pub(super) const SPACES: &[Range] = &[
    range('\t', '\r'),
    range(' ', ' '),
    range('\u{a0}', '\u{a0}'),
    range('\u{1680}', '\u{1680}'),
    range('\u{2000}', '\u{200a}'),
    range('\u{2028}', '\u{2029}'),
    range('\u{202f}', '\u{202f}'),
    range('\u{205f}', '\u{205f}'),
    range('\u{3000}', '\u{3000}'),
    range('\u{feff}', '\u{feff}'),
];

pub(super) enum Class {
    /// The characters in these ranges, which are in the order written.
    Among(Vec<Range>),
    /// The characters outside these ranges.
    Except(Vec<Range>),
    /// A class that needs Unicode's tables: it has a `\p{..}`, or ignores case.
    Unicode(Box<regress::Regex>),
}

impl Class {
    /// The class that `source`, a pattern for one character, matches in regress.
    pub(super) fn unicode(source: &str) -> Option<Self> {
        Some(Self::Unicode(Box::new(regress(source).ok()?)))
    }

    pub(super) fn contains(&self, c: char) -> bool {
        let code = u32::from(c);
        let holds = |range: &Range| range.first <= code && code <= range.last;
        match self {
            Self::Among(ranges) => ranges.iter().any(holds),
            Self::Except(ranges) => !ranges.iter().any(holds),
            Self::Unicode(regex) => regex.find(c.encode_utf8(&mut [0; 4])).is_some(),
        }
    }
}

pub(super) fn regress(source: &str) -> Result<regress::Regex, regress::Error> {
    // Its optimizer recurses deeply, and slows the start more than it speeds a match.
    let flags = regress::Flags {
        unicode: true,
        no_opt: true,
        ..regress::Flags::default()
    };
    regress::Regex::with_flags(source, flags)
}

/// The code points outside `ranges`, in ascending order.
pub(super) fn complement(ranges: &[Range]) -> Vec<Range> {
    let end = u32::from(char::MAX) + 1;
    let mut gaps = Vec::new();
    let mut first = 0;
    while first < end {
        let remaining = ranges.iter().filter(|range| range.last >= first);
        let next = remaining.min_by_key(|range| range.first);
        let gap_end = next.map_or(end, |range| range.first);
        if gap_end > first {
            let last = gap_end - 1;
            gaps.push(Range { first, last });
        }
        first = next.map_or(end, |range| range.last + 1);
    }
    gaps
}
