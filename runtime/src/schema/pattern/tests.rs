use fastrand::Rng;

use super::syntax::{Node, Tree};
use super::{Pattern, TooCostly};

/// The oracle, called as the macro calls it.
fn regress(source: &str) -> Result<regress::Regex, regress::Error> {
    regress::Regex::with_flags(source, "u")
}

fn pattern(source: &str) -> Pattern {
    Pattern::new(source).unwrap()
}

#[test]
fn a_pattern_means_what_ecmascript_means() {
    for (source, matching, other) in [
        (r"^\S+$", "张三", "张\u{3000}三"),
        (r"\bPDF\b", "导出PDF文件", "PDFs"),
        (r"^[^[\]]+$", "a", "a]"),
        (r"^[\p{L}\p{N} ]{1,255}$", "é 中٣", "a-b"),
        (r"^\d$", "3", "٣"),
        (r"^a$", "a", "a\n"),
        (r"^.$", "😀", "\u{2028}"),
        (r"^\uD83D\uDE00$", "😀", "a"),
        (r"^(?=.*\W).+$", "密码", "abc"),
        (r"(?<!\$)\b\d+", "a 12", "$12"),
        (r#"^(?<quote>["']).*\k<quote>$"#, "'a'", "'a\""),
        (r"^(?i:(é)\1)x$", "éÉx", "éÉX"),
        // regress has these two wrong.
        (r"^([ab]+?.\1)$", "aaa", "a"),
        (r"^(?i:[^\W_])$", "k", "_"),
    ] {
        assert!(pattern(source).is_match(matching), "{source} {matching}");
        assert!(!pattern(source).is_match(other), "{source} {other}");
    }
}

/// Each of these would outlast the test run by years in an engine that only backtracks.
#[test]
fn usual_patterns_take_linear_time() {
    let text = "a".repeat(20_000) + "!";
    for source in [
        r"^(a+)+$",
        r"^(?=(a|aa)+$)",
        r"(?<=b(a*)*!)$",
        r"^(\p{L}+)+$",
    ] {
        assert!(!pattern(source).is_match(&text), "{source}");
    }
    assert!(pattern(r"^(?!(a+)+$)(?=.*!).+$").is_match(&text));
}

#[test]
fn backtracking_takes_long_texts_and_gives_up_on_costly_ones() {
    let long = "a".repeat(100_000);
    assert_eq!(pattern(r"^(a)\1*$").try_match(&long), Ok(true));
    assert_eq!(pattern(r"a(?!a)").try_match(&long), Ok(true));
    assert_eq!(pattern(r"((a?)+\b)*?\1").try_match("ab"), Ok(true));

    let nearly = "a".repeat(100) + "!";
    assert_eq!(pattern(r"^(?:a+(?!b))+$").try_match(&nearly), Ok(false));
    assert_eq!(pattern(r"^(a+)+\1$").try_match(&nearly), Err(TooCostly));
}

#[test]
fn unicode_classes_have_the_members_that_regress_gives_them() {
    let letters = "aAkK\u{212a}sſßẞıİiIςσΣǅǆᾳᾼµ1٣_ \u{2028}é中あー😀©𐐀𐐨\u{e000}";
    let properties = "L Cs Lu Letter digit Zl gc=N Any ASCII Assigned Alphabetic White_Space Emoji \
                      Extended_Pictographic Ideographic ID_Start Script=Han sc=Grek scx=Hira";
    let mut classes = vec![r"\w".to_owned(), r"\W".into(), "[^a-z]".into()];
    classes.extend(letters.chars().map(String::from));
    for name in properties.split_whitespace() {
        classes.extend([format!(r"\p{{{name}}}"), format!(r"[^\p{{{name}}}]")]);
    }
    for class in classes {
        for source in [format!("^{class}$"), format!("^(?i:{class})$")] {
            let (ours, oracle) = (pattern(&source), regress(&source).unwrap());
            for text in letters.chars().map(String::from) {
                let expected = oracle.find(&text).is_some();
                assert_eq!(ours.is_match(&text), expected, "{source} {text}");
            }
        }
    }
}

#[test]
fn what_cannot_be_run_is_an_error() {
    let long = "a".repeat(20_000);
    let deep = "(".repeat(200) + &")".repeat(200);
    for (source, fault) in [
        ("(a", "is no regular expression"),
        (r"\-", "is no regular expression"),
        ("(?P<name>a)", "is no regular expression"),
        ("((a{1000}){1000}){1000}", "repeats too much"),
        ("(){99999999999999999999}", "repeats too much"),
        (r"\p{Han}", "no Unicode property"),
        (r"(a)\2", "names no group"),
        (&long, "is longer than"),
        (&deep, "too deeply nested"),
    ] {
        assert!(Pattern::new(source).unwrap_err().contains(fault), "{fault}");
    }
}

#[test]
fn the_largest_patterns_fit_on_the_stack() {
    let deep = "(b|".repeat(100) + "a" + &")+".repeat(100);
    let deep_lookaround = "(?=".repeat(100) + "a" + &")".repeat(100);
    let wide = "b|".repeat(8000) + r"(a)\1?";
    for source in [deep, deep_lookaround, wide, "^.{0,65535}$".into()] {
        assert!(pattern(&source).is_match("a"));
    }
}

#[test]
fn the_portable_form_has_only_what_every_api_reads() {
    for (source, portable) in [
        (r"^[a-z0-9-]+\.txt$", Some(r"^[a-z0-9-]+\.txt$")),
        (r"^\d{3}(?:-\w+?)?$", Some("^[0-9]{3}(-[A-Za-z0-9_]+)?$")),
        (r"^\D[^\W_]$", Some("^[^0-9][0-9A-Za-z]$")),
        (r"^a$|^b\/c$", Some("^(a|b/c)$")),
        (r"^[a\-z]\.?é+.*$", Some(r"^[a\x2dz][.]?[é]+.*$")),
        ("^a", None),
        ("^a|b$", None),
        (r"^\p{L}$", None),
        (r"^a\b$", None),
        ("^(?!a).$", None),
        (r"^(a)\1$", None),
        ("^(?i:a)$", None),
        ("^a{1,5000}$", None),
        ("^(a{1,100}){1,100}$", None),
        ("^(a*)*$", None),
    ] {
        assert_eq!(pattern(source).portable().as_deref(), portable, "{source}");
    }
}

#[test]
fn some_sample_matches() {
    for source in [
        r"^[A-Z]{2}-\d+$",
        r"^(?=.*\d)(?=.*[A-Z])\w{8,}$",
        r"^\p{Script=Han}+$",
        r"^(\w+)=\1$",
        "^https://",
    ] {
        let pattern = pattern(source);
        let fits = |sample: &String| sample.chars().count() >= 12 && pattern.is_match(sample);
        assert!(pattern.samples(12, 0).iter().any(fits), "{source}");
    }
}

const ATOMS: &str = r"a a a b b A k é 中 😀 - _ 1 . . \. \/ \n \x61 \u0062 \u{1F600} \cJ \0 \d \D \w \W
    \s \S \p{L} \P{Lu} [ab] [^a] [a-c1] [\w-] [^\W_] [\s\S] [^] [\b] [[\]] [a\-z] [+--] [\^a]
    [^\p{Ll}\d] [é-中] [\uD83D\uDE00]";
const ASSERTIONS: &str = r"^ $ \b \B";
const BACKREFERENCES: &str = r"\1 \1 \2 \k<n>";
const GROUPS: &str = "( ( ( (?: (?: (?<n> (?i: (?m: (?s: (?-i:";
const LOOKAROUNDS: &str = "(?= (?! (?<= (?<!";
const QUANTIFIERS: &str = "* + ? *? +? ?? {2} {0,2} {1,} {1,2}? {0}";
const LETTERS: &str = "aaaabbbAB1_-. \n\u{3000}\u{2028}éÉ中😀k\u{212a}\u{17f}[]/^";

fn any_of(rng: &mut Rng, choices: &str) -> String {
    let choices: Vec<_> = choices.split_whitespace().collect();
    choices[rng.usize(..choices.len())].into()
}

fn any_pattern(rng: &mut Rng, depth: usize) -> String {
    let mut source = String::new();
    for _ in 0..rng.usize(1..4) {
        let (term, may_repeat) = match rng.u8(..if depth == 0 { 9 } else { 14 }) {
            0..7 => (any_of(rng, ATOMS), true),
            7 => (any_of(rng, ASSERTIONS), false),
            8 => (any_of(rng, BACKREFERENCES), true),
            9..13 => (
                any_of(rng, GROUPS) + &any_pattern(rng, depth - 1) + ")",
                true,
            ),
            _ => (
                any_of(rng, LOOKAROUNDS) + &any_pattern(rng, depth - 1) + ")",
                false,
            ),
        };
        // regress never returns from some loops of loops of nothing, such as `((a?)+\b)*?`.
        let is_inner_group = depth == 1 && term.starts_with('(');
        source += &term;
        if may_repeat && !is_inner_group && rng.u8(..3) == 0 {
            source += &any_of(rng, QUANTIFIERS);
        }
        if rng.u8(..8) == 0 {
            source.push('|');
        }
    }
    source
}

fn any_text(rng: &mut Rng) -> String {
    let letters: Vec<_> = LETTERS.chars().collect();
    let length = rng.usize(..6);
    let letter = |_| letters[rng.usize(..letters.len())];
    (0..length).map(letter).collect()
}

/// Whether a backreference stands inside the group that it means. regress then uses what the group
/// captured on a path that it has since left.
fn refers_to_an_open_group(tree: &Tree, node: &Node, open: &[usize]) -> bool {
    match node {
        Node::Backreference(reference) => {
            let mut meant = tree.groups_of(&reference.target);
            meant.any(|group| open.contains(&group))
        }
        Node::Group { index, body } => {
            refers_to_an_open_group(tree, body, &[open, &[*index]].concat())
        }
        _ => (node.children().iter()).any(|child| refers_to_an_open_group(tree, child, open)),
    }
}

#[test]
fn generated_patterns_match_what_regress_matches() {
    let mut rng = Rng::with_seed(11);
    let (mut matches, mut misses, mut rewritten) = (0, 0, 0);
    for _ in 0..1000 {
        let mut source = any_pattern(&mut rng, 2);
        if rng.bool() {
            source = format!("^(?:{source})$");
        }
        let Ok(oracle) = regress(&source) else {
            assert!(Pattern::new(&source).is_err(), "{source}");
            continue;
        };
        let pattern = pattern(&source);
        if refers_to_an_open_group(&pattern.0.tree, &pattern.0.tree.root, &[]) {
            continue;
        }
        let portable = pattern.portable().map(|form| regress(&form).unwrap());
        rewritten += usize::from(portable.is_some());
        let mut texts = pattern.samples(0, rng.usize(..1000));
        texts.retain(|sample| sample.chars().count() < 8);
        texts.extend((0..12).map(|_| any_text(&mut rng)));
        for text in texts {
            let expected = oracle.find(&text).is_some();
            assert_eq!(pattern.try_match(&text), Ok(expected), "{source} {text:?}");
            if let Some(portable) = &portable {
                assert_eq!(
                    portable.find(&text).is_some(),
                    expected,
                    "{source} {text:?}"
                );
            }
            matches += usize::from(expected);
            misses += usize::from(!expected);
        }
    }
    assert!(matches > 1500 && misses > 1500 && rewritten > 60);
}

#[test]
fn a_pattern_is_what_regress_takes_for_one() {
    let mut rng = Rng::with_seed(12);
    let pieces = r"a 1 , - ^ $ | ( ) (? (?< > : = ! i [ ] { } * ? \ \ \u \x \c \k< \p{L} 0061 00 é";
    for _ in 0..30_000 {
        let length = rng.usize(1..8);
        let source: String = (0..length).map(|_| any_of(&mut rng, pieces)).collect();
        let (ours, oracle) = (Pattern::new(&source), regress(&source));
        assert_eq!(ours.is_ok(), oracle.is_ok(), "{source}");
        if let (Ok(ours), Ok(oracle)) = (ours, oracle) {
            let text = any_text(&mut rng);
            assert_eq!(
                ours.is_match(&text),
                oracle.find(&text).is_some(),
                "{source} {text:?}"
            );
        }
    }
}
