//! Counts the errors that serde raises while it reads one call's arguments.
//!
//! An untagged enum drops the error of each variant that it tries, and a flattened `Option` turns
//! its error into `None`. Both work on a buffered copy, out of the reader's sight, but both still
//! make their errors with the reader's error type. So after a read that succeeded, every error
//! counted here was swallowed.

use std::cell::RefCell;

/// Reasons can quote the caller's text, so there may be any number of different ones.
const MAX_COMPLAINTS: usize = 32;

thread_local! {
    static RAISED: RefCell<Raised> = RefCell::default();
}

/// The errors of one read.
#[derive(Default)]
pub(crate) struct Raised {
    /// How often a type refused a value of the right JSON type, such as a string that is no UUID.
    pub(crate) refusals: usize,
    /// How often a type was offered [`UNREADABLE`](super::UNREADABLE).
    pub(crate) unreadable: usize,
    /// How often no variant of an untagged enum fitted.
    pub(crate) unmatched: usize,
    complaints: Vec<Counted>,
}

#[derive(PartialEq)]
pub(crate) enum Complaint {
    /// A struct lacked this field.
    Missing(&'static str),
    /// A type refused a value of the right JSON type, for this reason.
    Refusal(String),
    /// A value had the wrong JSON type.
    Mismatch,
}

struct Counted {
    complaint: Complaint,
    count: usize,
}

impl Raised {
    /// What was raised on this thread since the last call.
    pub(crate) fn take() -> Self {
        RAISED.take()
    }

    pub(crate) fn complaints(&self) -> impl Iterator<Item = &Complaint> {
        self.complaints.iter().map(|counted| &counted.complaint)
    }

    pub(crate) fn count_of(&self, complaint: &Complaint) -> usize {
        let mut counts = self.complaints.iter();
        let found = counts.find(|counted| counted.complaint == *complaint);
        found.map_or(0, |counted| counted.count)
    }

    pub(super) fn note_unreadable() {
        RAISED.with_borrow_mut(|raised| raised.unreadable += 1);
    }

    pub(super) fn note_unmatched() {
        RAISED.with_borrow_mut(|raised| raised.unmatched += 1);
    }

    pub(super) fn note(complaint: Complaint) {
        RAISED.with_borrow_mut(|raised| raised.add(complaint));
    }

    fn add(&mut self, complaint: Complaint) {
        let is_refusal = matches!(complaint, Complaint::Refusal(_));
        self.refusals += usize::from(is_refusal);
        let has_room = !is_refusal || self.complaints.len() < MAX_COMPLAINTS;
        let mut counts = self.complaints.iter_mut();
        match counts.find(|counted| counted.complaint == complaint) {
            Some(counted) => counted.count += 1,
            None if has_room => self.complaints.push(Counted {
                complaint,
                count: 1,
            }),
            None => {}
        }
    }
}
