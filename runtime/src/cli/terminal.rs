//! Output that is styled on a terminal and plain when piped.

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};

use crate::text::printable;

pub(super) const NAME: Style = AnsiColor::Cyan.on_default().bold();
pub(super) const HEADING: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const ERROR: Style = AnsiColor::Red.on_default().bold();

/// Prints our own layout. Text from elsewhere must have gone through [`printable`].
pub(super) fn print_styled(text: &str) -> io::Result<()> {
    anstream::stdout().write_all(text.as_bytes())
}

/// Prints text from elsewhere, on a line of its own: exactly for a program, and for a terminal
/// with its control characters escaped.
pub(super) fn print_text(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    let ending = if text.ends_with('\n') { "" } else { "\n" };
    if stdout.is_terminal() {
        write!(stdout, "{}{ending}", printable(&text.replace("\r\n", "\n")))
    } else {
        write!(stdout, "{text}{ending}")
    }
}

pub(super) fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    print_text(&serde_json::to_string_pretty(value)?)
}

pub(super) fn print_warning(line: &str) {
    anstream::eprintln!("{WARNING}warning{WARNING:#}: {line}");
}

pub(super) fn print_error(line: &str) {
    anstream::eprintln!("{ERROR}error{ERROR:#}: {line}");
}
