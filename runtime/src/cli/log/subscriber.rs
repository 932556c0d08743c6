//! Turns events into lines such as this one:
//!
//! ```text
//! 2026-08-01T10:00:00.000000Z  INFO tool_call{tool="greet" outcome="ok"}: finished
//! ```

use std::cell::RefCell;
use std::fmt::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};
use tracing_core::span::Current;

use super::filter::Filter;
use crate::text::printable;

const USUAL_LINE_BYTES: usize = 192;

thread_local! {
    /// The spans that this thread is in, innermost last.
    static ENTERED: RefCell<Vec<Id>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Lines {
    filter: Filter,
    write: fn(&[u8]),
    spans: Mutex<Spans>,
}

/// The open spans. A span's id is its index plus one, and is used again once the span has closed.
#[derive(Default)]
struct Spans {
    slots: Vec<OpenSpan>,
    free: Vec<usize>,
}

struct OpenSpan {
    metadata: &'static Metadata<'static>,
    /// Its parents, its name and its fields, up to the last brace: `outer{a=1}:inner{b=2`.
    text: String,
    handles: usize,
}

impl Lines {
    pub(super) fn new(filter: Filter, write: fn(&[u8])) -> Self {
        Self {
            filter,
            write,
            spans: Mutex::default(),
        }
    }

    /// Never held while a value is formatted, because its `Debug` may log too.
    fn spans(&self) -> MutexGuard<'_, Spans> {
        self.spans.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn push_span(&self, text: &mut String, span: Option<Id>) {
        if let Some(span) = span {
            text.push_str(&self.spans().slots[index(&span)].text);
            text.push_str("}:");
        }
    }
}

impl Subscriber for Lines {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() <= self.filter.level_of(metadata.target())
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        self.filter.max_level()
    }

    fn new_span(&self, attributes: &Attributes<'_>) -> Id {
        let parent = if attributes.is_contextual() {
            innermost_span()
        } else {
            attributes.parent().cloned()
        };
        let mut text = String::with_capacity(USUAL_LINE_BYTES);
        self.push_span(&mut text, parent);
        text.push_str(attributes.metadata().name());
        text.push('{');
        attributes.record(&mut Fields(&mut text));

        let span = OpenSpan {
            metadata: attributes.metadata(),
            text,
            handles: 1,
        };
        let mut spans = self.spans();
        let index = spans.free.pop().unwrap_or(spans.slots.len());
        match spans.slots.get_mut(index) {
            Some(slot) => *slot = span,
            None => spans.slots.push(span),
        }
        Id::from_u64(index as u64 + 1)
    }

    fn record(&self, span: &Id, values: &Record<'_>) {
        let mut fields = String::with_capacity(USUAL_LINE_BYTES);
        values.record(&mut Fields(&mut fields));
        self.spans().slots[index(span)].text.push_str(&fields);
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, event: &Event<'_>) {
        let parent = if event.is_contextual() {
            innermost_span()
        } else {
            event.parent().cloned()
        };
        let mut line = String::with_capacity(USUAL_LINE_BYTES);
        let level = event.metadata().level();
        let _ = write!(line, "{:.6} {level:>5}", jiff::Timestamp::now());
        if parent.is_some() {
            line.push(' ');
        }
        self.push_span(&mut line, parent);
        event.record(&mut Fields(&mut line));

        if !line.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            // Further lines are indented, so that a user's text cannot pass for an event.
            line = printable(&line).replace('\n', "\n    ");
        }
        line.push('\n');
        (self.write)(line.as_bytes());
    }

    fn enter(&self, span: &Id) {
        // A thread that is ending has lost its list.
        let _ = ENTERED.try_with(|entered| entered.borrow_mut().push(span.clone()));
    }

    fn exit(&self, span: &Id) {
        let _ = ENTERED.try_with(|entered| {
            let mut entered = entered.borrow_mut();
            if let Some(position) = entered.iter().rposition(|other| other == span) {
                entered.remove(position);
            }
        });
    }

    fn current_span(&self) -> Current {
        let Some(span) = innermost_span() else {
            return Current::none();
        };
        let metadata = self.spans().slots[index(&span)].metadata;
        Current::new(span, metadata)
    }

    fn clone_span(&self, span: &Id) -> Id {
        self.spans().slots[index(span)].handles += 1;
        span.clone()
    }

    fn try_close(&self, span: Id) -> bool {
        let mut spans = self.spans();
        let slot = &mut spans.slots[index(&span)];
        // A span that was entered on one thread and left on another can outlive its last handle.
        let was_last = slot.handles == 1;
        slot.handles = slot.handles.saturating_sub(1);
        if was_last {
            spans.free.push(index(&span));
        }
        was_last
    }
}

fn index(span: &Id) -> usize {
    span.into_u64() as usize - 1
}

fn innermost_span() -> Option<Id> {
    let innermost = ENTERED.try_with(|entered| entered.borrow().last().cloned());
    innermost.ok().flatten()
}

/// Appends ` name=value` for each field, and a message without its name.
struct Fields<'a>(&'a mut String);

impl Visit for Fields<'_> {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if !self.0.ends_with('{') {
            self.0.push(' ');
        }
        if field.name() != "message" {
            self.0.push_str(field.name());
            self.0.push('=');
        }
        let _ = write!(self.0, "{value:?}");
    }
}

#[cfg(test)]
mod tests {
    use tracing::{Span, debug, field, info, info_span, warn};

    use super::*;

    /// What `events` log, without the times.
    fn log_of(events: impl FnOnce()) -> Vec<String> {
        thread_local!(static LOG: RefCell<Vec<String>> = RefCell::default());
        let keep = |line: &[u8]| {
            let (time, rest) = str::from_utf8(line).unwrap().split_once(' ').unwrap();
            time.parse::<jiff::Timestamp>().unwrap();
            LOG.with_borrow_mut(|log| log.push(rest.trim().to_owned()));
        };
        let lines = Lines::new(Filter::parse("info").unwrap(), keep);
        tracing::subscriber::with_default(lines, events);
        LOG.take()
    }

    #[test]
    fn an_event_shows_the_spans_around_it() {
        let log = log_of(|| {
            let call = info_span!("call", tool = "greet", outcome = field::Empty);
            let query = call.in_scope(|| info_span!("query", rows = 2));
            let copy = query.in_scope(Span::current);
            drop(query);
            let other = info_span!("other", id = 1);
            copy.in_scope(|| warn!(ms = 7, "slow"));
            call.record("outcome", "ok");
            other.in_scope(|| info!(parent: &call, "finished"));
            debug!("unwanted");
            info!("outside");
        });
        let expected = [
            r#"WARN call{tool="greet"}:query{rows=2}: slow ms=7"#,
            r#"INFO call{tool="greet" outcome="ok"}: finished"#,
            "INFO outside",
        ];
        assert_eq!(log, expected);
    }

    #[test]
    fn text_cannot_steer_the_terminal_or_forge_a_line() {
        let log = log_of(|| info!("{}", "a\u{1b}[2J\nERROR b"));
        assert_eq!(log, ["INFO a\\u001b[2J\n    ERROR b"]);
    }
}
