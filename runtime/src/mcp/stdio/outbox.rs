//! Whole messages, waiting to be written together.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use serde::Serialize;
use tokio::io::AsyncWrite;

use crate::serve::streams;

/// How much of the buffer is kept once a burst has been written.
const KEPT_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Outbox {
    /// None once the client has closed it.
    output: Option<streams::Output>,
    buffer: Vec<u8>,
    /// How much of `buffer` has gone out.
    written: usize,
}

impl Outbox {
    pub(super) fn new(output: streams::Output) -> Self {
        Self {
            output: Some(output),
            ..Self::default()
        }
    }

    /// Adds a message as a line, whole or not at all.
    pub(super) fn push(&mut self, message: &impl Serialize) -> serde_json::Result<()> {
        let before = self.buffer.len();
        if let Err(error) = serde_json::to_writer(&mut self.buffer, message) {
            self.buffer.truncate(before);
            return Err(error);
        }
        self.buffer.push(b'\n');
        Ok(())
    }

    pub(super) fn unwritten(&self) -> usize {
        self.buffer.len() - self.written
    }

    pub(super) fn is_closed(&self) -> bool {
        self.output.is_none()
    }

    /// Ready once everything is written, or the client has closed the stream.
    pub(super) fn poll_flush(&mut self, context: &mut Context<'_>) -> Poll<()> {
        // Moving the rest forward only when it is the smaller half keeps the copying linear.
        if self.written > self.unwritten() {
            self.buffer.drain(..self.written);
            self.written = 0;
        }
        if ready!(self.poll_write(context)).is_err() {
            self.output = None;
        }
        self.written = 0;
        self.buffer.clear();
        self.buffer.shrink_to(KEPT_BYTES);
        Poll::Ready(())
    }

    fn poll_write(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Some(output) = &mut self.output else {
            return Poll::Ready(Ok(()));
        };
        while self.written < self.buffer.len() {
            let rest = &self.buffer[self.written..];
            match ready!(Pin::new(&mut *output).poll_write(context, rest))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                length => self.written += length,
            }
        }
        Pin::new(output).poll_flush(context)
    }
}
