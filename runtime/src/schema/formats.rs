//! String formats: how to say each one, an example, and whether clients know it.

pub(super) struct Format {
    name: &'static str,
    pub(super) words: &'static str,
    /// `#` stands for a digit from 1 to 9, so that a set can have several.
    pub(super) example: &'static str,
    /// Whether JSON Schema defines it. Others are not published, since validators warn or throw on
    /// them, and the type's own deserializer checks them.
    pub(super) standard: bool,
}

const fn format(
    name: &'static str,
    words: &'static str,
    example: &'static str,
    standard: bool,
) -> Format {
    Format {
        name,
        words,
        example,
        standard,
    }
}

const FORMATS: &[Format] = &[
    format(
        "date-time",
        "a date and time with its offset (RFC 3339)",
        "2030-01-1#T09:30:00Z",
        true,
    ),
    format("date", "a date (YYYY-MM-DD)", "2030-01-1#", true),
    format(
        "time",
        "a time with its offset (RFC 3339)",
        "09:3#:00Z",
        true,
    ),
    format("duration", "a duration (ISO 8601)", "PT#H", true),
    format(
        "uuid",
        "a UUID",
        "123e4567-e89b-42d3-a456-42661417400#",
        true,
    ),
    format("uri", "an absolute URL", "https://example.com/page#", true),
    format(
        "uri-reference",
        "a URL, absolute or relative",
        "/page#",
        true,
    ),
    format("email", "an email address", "user#@example.com", true),
    format("hostname", "a host name", "host#.example.com", true),
    format("ipv4", "an IPv4 address", "192.0.2.#", true),
    format("ipv6", "an IPv6 address", "2001:db8::#", true),
    format("json-pointer", "a JSON pointer", "/items/#", true),
    format("regex", "a regular expression", "^a{#}$", true),
    format("ip", "an IP address", "192.0.2.#", false),
    format(
        "partial-date-time",
        "a date and time without an offset (YYYY-MM-DDTHH:MM:SS)",
        "2030-01-1#T09:30:00",
        false,
    ),
    format("partial-time", "a time (HH:MM:SS)", "09:3#:00", false),
    format(
        "zoned-date-time",
        "a date and time with its zone (RFC 9557)",
        "2030-01-1#T09:30:00+00:00[UTC]",
        false,
    ),
];

pub(super) fn find(name: &str) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.name == name)
}

/// Whether the validator checks it. Its `duration` refuses the fractions and signs that Rust's
/// types write, and its `regex` is not the tool's dialect.
pub(super) fn is_checked(name: &str) -> bool {
    find(name).is_some_and(|format| format.standard) && !matches!(name, "duration" | "regex")
}

pub(super) fn examples() -> impl Iterator<Item = String> {
    FORMATS
        .iter()
        .map(|format| format.example.replace('#', "1"))
}
