//! The server that `docs/tutorial.md` builds: notes as files in a folder.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use toolspec::{App, State, ToolError, tool, tools};

/// One file for each note.
struct Notes {
    folder: PathBuf,
}

async fn open_notes() -> std::io::Result<Notes> {
    let folder = PathBuf::from(std::env::var_os("NOTES_DIR").unwrap_or("my-notes".into()));
    fs::create_dir_all(&folder)?;
    Ok(Notes { folder })
}

#[tool(
    what = "Save a new note under a short name.",
    use_when = "the user says \"write this down\" or \"remember that\".",
    not_for = "changing a note that exists.",
    output = "a confirmation; the note is stored.",
    gotcha = "make the name up yourself, from the note's subject."
)]
fn save_note(
    /// The note's name, in lower case with hyphens.
    #[arg(pattern = "^[a-z0-9-]{1,40}$", example = "shopping")]
    name: String,
    /// What the note says.
    #[arg(max_len = 1000)]
    text: String,
    notes: State<Notes>,
) -> Result<String, ToolError> {
    match fs::File::create_new(notes.folder.join(&name)) {
        Ok(mut file) => file.write_all(text.as_bytes())?,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            return Err(ToolError::new("That name is taken. Choose another."));
        }
        Err(error) => return Err(error.into()),
    }
    Ok(format!("Saved {name}."))
}

#[tool(
    what = "Read every note, with its name.",
    use_when = "the user asks what they wrote down, or you need a note's name.",
    not_for = "adding one: use [`save_note`].",
    output = "one line for each note; nothing is changed.",
    gotcha = "notes come in the order of their names, not of their age.",
    read_only
)]
fn read_notes(notes: State<Notes>) -> Result<String, ToolError> {
    let mut lines = Vec::new();
    for entry in fs::read_dir(&notes.folder)? {
        let entry = entry?;
        let text = fs::read_to_string(entry.path())?;
        lines.push(format!("{}: {text}", entry.file_name().display()));
    }
    if lines.is_empty() {
        return Ok("There are no notes.".into());
    }
    lines.sort();
    Ok(lines.join("\n"))
}

impl Notes {
    fn text_of(&self, name: &str) -> Result<String, ToolError> {
        match fs::read_to_string(self.folder.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(ToolError::new("No note has that name. Call read_notes."))
            }
            text => Ok(text?),
        }
    }
}

#[tool(
    what = "Delete one note for good.",
    use_when = "the user says \"forget that\" or \"throw that note away\".",
    not_for = "finding a note: use [`read_notes`].",
    output = "a confirmation; the note is gone.",
    gotcha = "it takes the note's name, not its text.",
    destructive,
    confirm = format!("Delete the note {:?}?", notes.text_of(&name)?),
    examples = [("Throw my shopping list away", {"name": "shopping"})],
)]
fn delete_note(
    /// The note's name.
    #[arg(pattern = "^[a-z0-9-]{1,40}$", example = "shopping")]
    name: String,
    notes: State<Notes>,
) -> Result<String, ToolError> {
    fs::remove_file(notes.folder.join(&name))?;
    Ok(format!("Deleted {name}."))
}

#[tokio::main]
async fn main() -> ExitCode {
    App::new(tools!()).state_with(open_notes).run().await
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use toolspec::{Answer, Registry};

    use super::*;

    #[test]
    fn a_name_is_used_once() {
        let temporary = tempfile::tempdir().unwrap();
        let notes = State::new(Notes {
            folder: temporary.path().into(),
        });
        save_note("tea".into(), "green".into(), notes.clone()).unwrap();
        assert!(save_note("tea".into(), "black".into(), notes.clone()).is_err());
        assert_eq!(read_notes(notes).unwrap(), "tea: green");
    }

    #[tokio::test]
    async fn a_note_is_deleted_only_after_a_yes() {
        for (answer, left) in [
            (Answer::Decline, "tea: green"),
            (Answer::yes(), "There are no notes."),
        ] {
            let temporary = tempfile::tempdir().unwrap();
            fs::write(temporary.path().join("tea"), "green").unwrap();
            let registry = Registry::builder(tools!())
                .state(Notes {
                    folder: temporary.path().into(),
                })
                .ask_with(move |_question, _context| std::future::ready(answer.clone()))
                .build()
                .unwrap();
            let _ = registry.call("delete_note", json!({"name": "tea"})).await;
            let notes = registry.call("read_notes", json!({})).await.unwrap();
            assert_eq!(notes.text(), left);
        }
    }

    #[test]
    fn the_tools_are_the_reviewed_ones() {
        toolspec::check::assert_locked(tools!(), "tools.lock.json");
        toolspec::check::assert_no_lints(tools!());
    }
}
