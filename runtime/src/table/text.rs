//! Checks on const text, which a macro cannot read. They run in the compiler.

/// Whether `text`, or what precedes its first colon, is one of `placeholders`.
pub const fn is_placeholder(text: &str, placeholders: &[&str]) -> bool {
    let text = essence(text.as_bytes());
    let mut end = 0;
    while end < text.len() && end < 16 && text[end] != b':' {
        end += 1;
    }
    let mut index = 0;
    while index < placeholders.len() {
        if text
            .split_at(end)
            .0
            .eq_ignore_ascii_case(placeholders[index].as_bytes())
        {
            return true;
        }
        index += 1;
    }
    false
}

pub const fn reads_the_same(left: &str, right: &str) -> bool {
    essence(left.as_bytes()).eq_ignore_ascii_case(essence(right.as_bytes()))
}

/// Whether `texts` have more than `room` characters together.
pub const fn is_longer(mut texts: &[&str], room: usize) -> bool {
    let mut characters = 0;
    while let [text, others @ ..] = texts {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            characters += (*byte & 0xC0 != 0x80) as usize;
            if characters > room {
                return true;
            }
            bytes = rest;
        }
        texts = others;
    }
    false
}

/// Without the spaces and punctuation at either end, `…` and `。` included.
const fn essence(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [edge, rest @ ..] if edge.is_ascii_whitespace() || edge.is_ascii_punctuation() => rest,
            [rest @ .., edge] if edge.is_ascii_whitespace() || edge.is_ascii_punctuation() => rest,
            [rest @ .., 0xE2, 0x80, 0xA6] | [rest @ .., 0xE3, 0x80, 0x82] => rest,
            _ => return text,
        };
    }
}
