//! The five parts of a description.

pub(crate) struct Part {
    pub(crate) name: &'static str,
    /// What stands before each of its items in the rendered description.
    pub(crate) label: &'static str,
    pub(crate) purpose: &'static str,
    /// A text that errors show as a model to follow.
    sample: &'static str,
}

pub(crate) const PARTS: [Part; 5] = [
    Part {
        name: "what",
        label: "",
        purpose: "the capability, in one sentence",
        sample: "Turn Markdown into a document.",
    },
    Part {
        name: "use_when",
        label: "\nUse when: ",
        purpose: "what should trigger a call, in the words that users say",
        sample: "the user asks for a report or an export.",
    },
    Part {
        name: "not_for",
        label: "\nNOT for: ",
        purpose: "the cases that belong elsewhere, and which tool takes them",
        sample: "sending a file that already exists.",
    },
    Part {
        name: "output",
        label: "\nOutput: ",
        purpose: "what is produced, where it goes, and the side effects",
        sample: "the file's name; the file appears in the chat.",
    },
    Part {
        name: "gotcha",
        label: "\nGOTCHA: ",
        purpose: "the mistake a model is likely to make, or how this tool differs from its look-alike",
        sample: "converting the file yourself skips delivery.",
    },
];

/// Advice with a line for each of `parts`, ready to paste into `#[tool(..)]`. The lines are
/// placeholders, so the build keeps failing until the author has written their own text.
pub(crate) fn lines_to_paste(parts: &[&Part]) -> String {
    let mut advice = String::from("add, in your own words:");
    for part in parts {
        advice += &format!("\n    // such as: {}", part.sample);
        advice += &format!("\n    {} = \"TODO: {}\",", part.name, part.purpose);
    }
    advice
}
