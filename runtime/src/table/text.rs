//! Checks on const text, which a macro cannot read. They run in the compiler, where there are no
//! iterators, so they walk over slices by hand.

/// No placeholder is longer, so a colon further on cannot end one.
const LONGEST_PLACEHOLDER: usize = 16;

/// Whether `text`, or what precedes its first colon, is one of `placeholders`.
pub const fn is_placeholder(text: &str, mut placeholders: &[&str]) -> bool {
    let text = essence(text.as_bytes());
    let mut end = 0;
    while end < text.len() && end < LONGEST_PLACEHOLDER && text[end] != b':' {
        end += 1;
    }
    let (marker, _) = text.split_at(end);
    while let [placeholder, others @ ..] = placeholders {
        if marker.eq_ignore_ascii_case(placeholder.as_bytes()) {
            return true;
        }
        placeholders = others;
    }
    false
}

/// Whether two texts differ only in ASCII case and in the punctuation around them.
pub const fn reads_the_same(left: &str, right: &str) -> bool {
    essence(left.as_bytes()).eq_ignore_ascii_case(essence(right.as_bytes()))
}

/// Whether `texts` have more than `room` characters together.
pub const fn is_longer(mut texts: &[&str], room: usize) -> bool {
    let mut characters = 0;
    while let [text, others @ ..] = texts {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            let continues_a_character = *byte & 0xC0 == 0x80;
            if !continues_a_character {
                characters += 1;
            }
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
            // `…` and `。` in UTF-8.
            [rest @ .., 0xE2, 0x80, 0xA6] | [rest @ .., 0xE3, 0x80, 0x82] => rest,
            _ => return text,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_the_whole_text_or_stands_before_a_colon() {
        let is_one = |text| is_placeholder(text, &["", "todo"]);
        assert!(is_one(" …。") && is_one("(TODO)") && is_one("todo: think"));
        assert!(!is_one("todo lists") && !is_one("Note: todo"));
    }

    #[test]
    fn case_and_a_full_stop_make_no_new_text() {
        assert!(reads_the_same("Listing them", " listing them."));
        assert!(!reads_the_same("listing them", "listing, them"));
    }

    #[test]
    fn length_is_in_characters_over_all_texts() {
        assert!(!is_longer(&["茶é", "a"], 3));
        assert!(is_longer(&["茶é", "a"], 2));
    }
}
