//! Takes a call's secrets out of text that a tool wrote: its errors, progress and panics.
//!
//! A tool may cut, trim or escape a secret before it puts it into a message. So what is hidden is
//! not the whole value, but every run of eight bytes that the message shares with it.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::collections::{HashMap, VecDeque};
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::text::{cut, printable};

const MARKER: &str = "<secret>";
/// A run this long is hidden wherever it stands in a secret.
const RUN_BYTES: usize = 8;
/// A shorter secret cannot be told from ordinary text.
const MIN_SECRET_BYTES: usize = 4;
/// A longer message is cut first, which bounds the memory for its index.
const MAX_MESSAGE_CHARACTERS: usize = 1 << 16;
/// How much of finished calls' secrets is kept, for the threads that those calls left behind.
const MAX_RECENT_BYTES: usize = 1 << 18;
const ESCAPED_IN_A_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// The secrets of one call. Clones share them, so one that a layer adds is known at the exit.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Option<Arc<Values>>);

struct Values(Mutex<Vec<String>>);

impl Secrets {
    /// For a call of a tool that takes secrets. It starts with those of the call that made it.
    pub(crate) fn for_new_call(&self) -> Self {
        let inherited = self.0.as_ref().map(|values| lock(&values.0).clone());
        let values = Arc::new(Values(Mutex::new(inherited.unwrap_or_default())));
        watch_for_panics(&values);
        Self(Some(values))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0
            .as_ref()
            .is_none_or(|values| lock(&values.0).is_empty())
    }

    pub(crate) fn add(&self, secrets: Vec<String>) {
        if let Some(values) = &self.0 {
            lock(&values.0).extend(secrets);
        }
    }

    /// `text` without the secrets. None if it holds none.
    pub(crate) fn hidden_in(&self, text: &str) -> Option<String> {
        hide(text, &lock(&self.0.as_ref()?.0))
    }

    pub(crate) fn hide(&self, text: String) -> String {
        self.hidden_in(&text).unwrap_or(text)
    }
}

/// Replaces what `text` shares with `secrets`, in time linear in both. None if nothing changes.
///
/// With the secret `sk-live-12345678`, the text `bad key "sk-live-1234...` shares the runs
/// `sk-live-` to `ive-1234`. They overlap, so it becomes `bad key "<secret>...`.
fn hide(text: &str, secrets: &[String]) -> Option<String> {
    if secrets.is_empty() {
        return None;
    }
    let kept = cut(text, MAX_MESSAGE_CHARACTERS);
    let bytes = kept.as_bytes();
    let mut is_shared: HashMap<&[u8], bool> = HashMap::new();
    let mut lengths = Vec::new();
    for spelling in secrets.iter().flat_map(|secret| spellings(secret)) {
        let length = spelling.len().min(RUN_BYTES);
        if length < MIN_SECRET_BYTES {
            continue;
        }
        if !lengths.contains(&length) {
            lengths.push(length);
            is_shared.extend(bytes.windows(length).map(|run| (run, false)));
        }
        for run in spelling.as_bytes().windows(length) {
            if let Some(is_shared) = is_shared.get_mut(run) {
                *is_shared = true;
            }
        }
    }

    let mut is_secret = vec![false; bytes.len()];
    for length in lengths {
        for (start, run) in bytes.windows(length).enumerate() {
            if is_shared[run] {
                is_secret[start..start + length].fill(true);
            }
        }
    }
    let mut hidden = String::with_capacity(kept.len());
    let mut is_hiding = false;
    for (start, c) in kept.char_indices() {
        let was_hiding = is_hiding;
        is_hiding = is_secret[start..start + c.len_utf8()].contains(&true);
        if !is_hiding {
            hidden.push(c);
        } else if !was_hiding {
            hidden.push_str(MARKER);
        }
    }
    (hidden != text).then_some(hidden)
}

/// The ways in which a secret usually ends up in a message.
fn spellings(secret: &str) -> Vec<String> {
    let secret = secret.trim();
    let unquoted = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
    let debug = unquoted(format!("{secret:?}"));
    let json = unquoted(Value::from(secret).to_string());
    // As when one error quotes another.
    let debug_twice = unquoted(format!("{debug:?}"));
    let in_a_url = utf8_percent_encode(secret, ESCAPED_IN_A_URL).to_string();
    let mut spellings = vec![secret.into(), debug, json, debug_twice, in_a_url];
    spellings.dedup();
    spellings
}

/// The secrets that a panic on any thread may hold.
struct Watched {
    running: Vec<Weak<Values>>,
    recent: VecDeque<String>,
    recent_bytes: usize,
}

static WATCHED: Mutex<Watched> = Mutex::new(Watched {
    running: Vec::new(),
    recent: VecDeque::new(),
    recent_bytes: 0,
});

/// The panic hook prints a message before anyone can catch it, on whatever thread the tool has
/// handed its arguments to. So a hook of ours goes first, and passes on only a message without a
/// secret, and without anything that a terminal would obey.
pub(crate) fn guard_panic_messages() {
    let previous = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        let Some(safe) = made_safe(message, &watched_secrets()) else {
            return previous(panic);
        };
        let place = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        // `eprintln!` would panic again if stderr is closed, and that aborts the process.
        let _ = writeln!(std::io::stderr(), "panicked at {place}:\n{safe}");
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            let _ = writeln!(std::io::stderr(), "stack backtrace:\n{backtrace}");
        }
    }));
}

/// None if `message` can be printed as it is.
fn made_safe(message: &str, secrets: &[String]) -> Option<String> {
    let hidden = hide(message, secrets);
    // These line ends are in every quoted HTTP response, and overwrite nothing.
    let text = hidden.as_deref().unwrap_or(message).replace("\r\n", "\n");
    let safe = printable(&text);
    (hidden.is_some() || safe != text).then(|| safe.into())
}

fn watch_for_panics(values: &Arc<Values>) {
    // Even after `App`'s, since the program may have set a hook of its own in between.
    static HOOK: Once = Once::new();
    HOOK.call_once(guard_panic_messages);
    let running = &mut lock(&WATCHED).running;
    if running.len() == running.capacity() {
        running.retain(|values| values.strong_count() > 0);
        running.reserve(running.len());
    }
    running.push(Arc::downgrade(values));
}

fn watched_secrets() -> Vec<String> {
    // The lock is not held meanwhile, since dropping the last `Values` takes it.
    let running = lock(&WATCHED).running.clone();
    let mut secrets = Vec::new();
    for values in running.iter().filter_map(Weak::upgrade) {
        secrets.extend_from_slice(&lock(&values.0));
    }
    secrets.extend(lock(&WATCHED).recent.iter().cloned());
    secrets
}

impl Drop for Values {
    fn drop(&mut self) {
        let mut watched = lock(&WATCHED);
        for secret in lock(&self.0).drain(..) {
            watched.recent_bytes += secret.len() + size_of::<String>();
            watched.recent.push_back(secret);
        }
        while watched.recent_bytes > MAX_RECENT_BYTES
            && let Some(oldest) = watched.recent.pop_front()
        {
            watched.recent_bytes -= oldest.len() + size_of::<String>();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_panic_that_is_unsafe_to_print_is_kept_from_the_programs_hook() {
        assert_eq!(made_safe("HTTP/1.1 500\r\nServer: a", &[]), None);
        assert!(made_safe("done\rundone", &[]).is_some_and(|safe| !safe.contains('\r')));
    }

    fn hidden(text: &str, secret: &str) -> String {
        hide(text, &[secret.into()]).unwrap_or_else(|| text.into())
    }

    #[test]
    fn a_secret_is_hidden_however_it_was_cut_or_escaped() {
        for (text, secret, right) in [
            (
                "bad key sk-live-1234...",
                "sk-live-12345678",
                "bad key <secret>...",
            ),
            ("bad pin 4711.", " 4711\n", "bad pin <secret>."),
            (r#"bad "a\"b\\c""#, r#"a"b\c"#, r#"bad "<secret>""#),
            (r#""\"a\\\"b\\\\c\"""#, r#"a"b\c"#, r#""\"<secret>\"""#),
            ("GET /?k=p%40ss%20word", "p@ss word", "GET /?k=<secret>"),
            ("密码：芝麻开门。", "芝麻开门吧", "密码：<secret>。"),
        ] {
            assert_eq!(hidden(text, secret), right);
        }
    }

    #[test]
    fn other_text_stays() {
        assert_eq!(
            hide("sk-live is a prefix", &["sk-live-12345678".into()]),
            None
        );
        assert_eq!(hide("a cat", &["cat".into(), String::new()]), None);
    }

    #[test]
    fn the_marker_is_not_hidden_again() {
        let secrets = ["Wron", "secr", "cret", "<sec"].map(String::from);
        assert_eq!(hide("Wrong.", &secrets).unwrap(), "<secret>g.");
    }
}
