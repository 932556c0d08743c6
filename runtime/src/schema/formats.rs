//! String formats: how to check each one, how to say it, and an example.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::OnceLock;

use super::pattern::Pattern;

pub(super) struct Format {
    name: &'static str,
    pub(super) words: &'static str,
    /// `#` stands for a digit from 1 to 9, so that a set can have several.
    pub(super) example: &'static str,
    /// Whether clients know the name. Their validators warn or throw on any other.
    pub(super) is_published: bool,
    pub(super) admits: fn(&str) -> bool,
}

impl Format {
    const fn new(name: &'static str, admits: fn(&str) -> bool, example: &'static str) -> Self {
        Self {
            name,
            words: "",
            example,
            is_published: true,
            admits,
        }
    }

    const fn said(self, words: &'static str) -> Self {
        Self { words, ..self }
    }

    const fn unpublished(self) -> Self {
        Self {
            is_published: false,
            ..self
        }
    }
}

const FORMATS: &[Format] = &[
    Format::new("date-time", is_date_time, "2030-01-1#T09:30:00Z")
        .said("a date and time with its offset (RFC 3339)"),
    Format::new("date", is_date, "2030-01-1#").said("a date (YYYY-MM-DD)"),
    Format::new("time", is_time, "09:3#:00Z").said("a time with its offset (RFC 3339)"),
    Format::new("duration", is_duration, "PT#H").said("a duration (ISO 8601)"),
    Format::new("uuid", is_uuid, "123e4567-e89b-42d3-a456-42661417400#").said("a UUID"),
    Format::new("uri", is_url, "https://example.com/page#").said("an absolute URL"),
    Format::new("uri-reference", is_url_reference, "/page#").said("a URL, absolute or relative"),
    Format::new("email", is_ascii_email, "user#@example.com").said("an email address"),
    Format::new("hostname", is_ascii_host, "host#.example.com").said("a host name"),
    Format::new("ipv4", parses::<Ipv4Addr>, "192.0.2.#").said("an IPv4 address"),
    Format::new("ipv6", parses::<Ipv6Addr>, "2001:db8::#").said("an IPv6 address"),
    Format::new("json-pointer", is_pointer, "/items/#").said("a JSON pointer"),
    // A tool compiles such an argument with its own engine, whose dialect is not known here.
    Format::new("regex", left_to_the_type, "^a{#}$").said("a regular expression"),
    Format::new("iri", is_url, "https://example.com/page#")
        .said("an absolute URL")
        .unpublished(),
    Format::new("iri-reference", is_url_reference, "/page#")
        .said("a URL, absolute or relative")
        .unpublished(),
    Format::new("uri-template", is_url_template, "/page#/{id}")
        .said("a URL template (RFC 6570)")
        .unpublished(),
    Format::new("idn-email", is_email, "user#@example.com")
        .said("an email address")
        .unpublished(),
    Format::new("idn-hostname", is_host, "host#.example.com")
        .said("a host name")
        .unpublished(),
    Format::new("relative-json-pointer", is_relative_pointer, "#/name")
        .said("a relative JSON pointer")
        .unpublished(),
    // The rest are schemars' own names, for types whose deserializers check them.
    Format::new("ip", parses::<IpAddr>, "192.0.2.#")
        .said("an IP address")
        .unpublished(),
    Format::new("partial-date-time", has_no_offset, "2030-01-1#T09:30:00")
        .said("a date and time without an offset (YYYY-MM-DDTHH:MM:SS)")
        .unpublished(),
    Format::new("partial-time", has_no_offset, "09:3#:00")
        .said("a time (HH:MM:SS)")
        .unpublished(),
    Format::new(
        "zoned-date-time",
        left_to_the_type,
        "2030-01-1#T09:30:00+00:00[UTC]",
    )
    .said("a date and time with its zone (RFC 9557)")
    .unpublished(),
];

pub(super) fn find(name: &str) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.name == name)
}

pub(super) fn examples() -> impl Iterator<Item = String> {
    FORMATS
        .iter()
        .map(|format| format.example.replace('#', "1"))
}

/// A format's grammar, compiled when it is first needed.
struct Grammar {
    source: &'static str,
    compiled: OnceLock<Pattern>,
}

impl Grammar {
    const fn new(source: &'static str) -> Self {
        Self {
            source,
            compiled: OnceLock::new(),
        }
    }

    fn matches(&self, text: &str) -> bool {
        let compile = || Pattern::new(self.source).expect("the formats' own patterns are valid");
        self.compiled.get_or_init(compile).is_match(text)
    }
}

fn left_to_the_type(_: &str) -> bool {
    true
}

/// jiff's civil types take an offset or a zone, and drop it. The rest is left to the type.
fn has_no_offset(text: &str) -> bool {
    let time = text.trim().split_once(['T', 't', ' ', ':']);
    time.is_none_or(|(_, time)| !time.contains(['Z', 'z', '+', '-', '[']))
}

fn parses<T: std::str::FromStr>(text: &str) -> bool {
    text.parse::<T>().is_ok()
}

/// jiff's own parser would also take the other forms of ISO 8601, such as `20300101`.
fn is_date(text: &str) -> bool {
    static DATE: Grammar = Grammar::new(r"^\d{4}-\d\d-\d\d$");
    if !DATE.matches(text) {
        return false;
    }
    match (text[..4].parse(), text[5..7].parse(), text[8..].parse()) {
        (Ok(year), Ok(month), Ok(day)) => jiff::civil::Date::new(year, month, day).is_ok(),
        _ => false,
    }
}

fn is_time(text: &str) -> bool {
    static TIME: Grammar = Grammar::new(
        r"^([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)$",
    );
    TIME.matches(text) && (&text[6..8] != "60" || is_last_minute_of_utc_day(text))
}

/// Only this minute can have a leap second. `time` has passed the grammar.
fn is_last_minute_of_utc_day(time: &str) -> bool {
    const DAY: i32 = 24 * 60;
    let minutes = |clock: &str| {
        let [hours, minutes] = [&clock[..2], &clock[3..5]].map(|two| two.parse().unwrap_or(0));
        hours * 60 + minutes
    };
    let offset = match (time.split_once('+'), time.split_once('-')) {
        (Some((_, ahead)), _) => minutes(ahead),
        (_, Some((_, behind))) => DAY - minutes(behind),
        _ => 0,
    };
    (minutes(time) + DAY - offset) % DAY == DAY - 1
}

fn is_date_time(text: &str) -> bool {
    text.split_once(['T', 't'])
        .is_some_and(|(date, time)| is_date(date) && is_time(time))
}

/// With the sign and the fractions that Rust's duration types write, which RFC 3339 lacks.
fn is_duration(text: &str) -> bool {
    static DURATION: Grammar =
        Grammar::new(r"^[+-]?P(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(\d+H)?(\d+M)?(\d+([.,]\d+)?S)?)?$");
    DURATION.matches(text) && !text.ends_with(['P', 'T'])
}

fn is_uuid(text: &str) -> bool {
    text.len() == uuid::fmt::Hyphenated::LENGTH && uuid::Uuid::try_parse(text).is_ok()
}

/// As browsers read URLs, which RFC 3986 is too strict for: `https://例え.jp/a|b`.
fn is_url(text: &str) -> bool {
    static ANY: Grammar = Grammar::new(r"^[A-Za-z][A-Za-z\d+.\-]*:");
    static AFTER_WEB_SCHEME: Grammar = Grammar::new(
        r"^//([^/?#]*@)?(\[[\dA-Fa-f:.]+\]|[^\s/?#:@\[\]<>\\^|]+)(:\d{0,5})?([/?#]|$)",
    );
    let Some((scheme, rest)) = text.split_once(':') else {
        return false;
    };
    let is_web = ["http", "https", "ws", "wss", "ftp"]
        .iter()
        .any(|web| scheme.eq_ignore_ascii_case(web));
    ANY.matches(text)
        && !text.contains(char::is_control)
        && (!is_web || AFTER_WEB_SCHEME.matches(rest))
}

fn is_url_reference(text: &str) -> bool {
    let first_segment = text.split(['/', '?', '#']).next().unwrap_or_default();
    if first_segment.contains(':') {
        return is_url(text);
    }
    !text.contains(|c: char| c.is_control() || c == '\\' || c == ' ')
}

fn is_url_template(text: &str) -> bool {
    static TEMPLATE: Grammar = Grammar::new(r"^([^{}\s]|\{[^{}\s]+\})*$");
    TEMPLATE.matches(text)
}

fn is_ascii_email(text: &str) -> bool {
    text.is_ascii() && is_email(text)
}

fn is_email(text: &str) -> bool {
    static LOCAL_PART: Grammar = Grammar::new(
        r#"^([^\0- \x7f"(),.:;<>@\[\\\]]+(\.[^\0- \x7f"(),.:;<>@\[\\\]]+)*|"([^\0-\x1f"\\]|\\[ -~])*")$"#,
    );
    let Some((local, domain)) = text.rsplit_once('@') else {
        return false;
    };
    let literal = domain
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    let is_domain = match literal.map(|address| (address, address.strip_prefix("IPv6:"))) {
        Some((_, Some(v6))) => parses::<Ipv6Addr>(v6),
        Some((v4, None)) => parses::<Ipv4Addr>(v4),
        None => is_host(domain),
    };
    is_domain && local.len() <= 64 && LOCAL_PART.matches(local)
}

fn is_ascii_host(text: &str) -> bool {
    text.is_ascii() && is_host(text)
}

fn is_host(text: &str) -> bool {
    let is_allowed = |c: char| match c {
        '\0'..='\x7f' => c.is_ascii_alphanumeric() || c == '-',
        _ => !c.is_whitespace() && !c.is_control(),
    };
    let is_label = |label: &str| {
        (1..=63).contains(&label.chars().count())
            && label.chars().all(is_allowed)
            && label.trim_matches('-') == label
    };
    text.chars().count() <= 253 && text.split('.').all(is_label)
}

fn is_pointer(text: &str) -> bool {
    let mut escapes = text.split('~').skip(1);
    (text.is_empty() || text.starts_with('/')) && escapes.all(|rest| rest.starts_with(['0', '1']))
}

fn is_relative_pointer(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let levels = &text[..text.len() - rest.len()];
    let is_number = levels == "0" || !levels.is_empty() && !levels.starts_with('0');
    is_number && (rest == "#" || is_pointer(rest))
}

#[cfg(test)]
mod tests {
    use super::{FORMATS, find};

    #[test]
    fn each_format_takes_its_own_example() {
        for format in FORMATS {
            let example = format.example.replace('#', "1");
            assert!((format.admits)(&example), "{example}");
        }
    }

    #[test]
    fn each_format_tells_a_value_from_its_near_miss() {
        for (name, valid, invalid) in [
            ("date", "2024-02-29", "2023-02-29"),
            ("date", "0001-01-01", "20240229"),
            ("time", "15:59:60-08:00", "15:59:60Z"),
            ("time", "01:29:60+01:30", "12:00:00"),
            (
                "date-time",
                "2024-02-29t00:00:00.5z",
                "2024-02-29 00:00:00Z",
            ),
            (
                "partial-date-time",
                "2024-02-29 10:00",
                "2024-02-29T10:00:00-05:00",
            ),
            ("partial-time", "10:00:00.5", "10:00:00+05:00"),
            ("duration", "-P1DT0.5S", "P1DT"),
            (
                "uuid",
                "00000000-0000-0000-0000-00000000000A",
                &"0".repeat(32),
            ),
            ("uri", "https://例え.jp/a|b?q[]=1", "example.com/a"),
            ("uri", "mailto:a@example.com", "https://exa mple.com"),
            ("uri", "http://u:p@[::1]:80", "https://"),
            ("uri-reference", "../a?b#c", r"\\server\share"),
            ("uri-template", "/a/{b}", "/a/{b"),
            ("email", r#""a b"@[127.0.0.1]"#, "a..b@example.com"),
            ("idn-email", "张@例え.jp", "张@"),
            ("hostname", "1-a.example", "a_b.example"),
            ("json-pointer", "/a~1b", "/a~2"),
            ("relative-json-pointer", "0#", "01/a"),
        ] {
            let admits = find(name).unwrap().admits;
            assert!(admits(valid) && !admits(invalid), "{valid} or {invalid}");
        }
    }
}
