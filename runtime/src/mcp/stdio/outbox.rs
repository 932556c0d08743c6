//! Whole messages, waiting to be written together.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use serde::Serialize;
use tokio::io::AsyncWrite;

use crate::serve::streams;

const KEPT_BYTES: usize = 1 << 20;

pub(super) struct Outbox {
    /// None once the client has closed it.
    output: Option<streams::Output>,
    buffer: Vec<u8>,
    written: usize,
}

impl Outbox {
    pub(super) fn new(output: Option<streams::Output>) -> Self {
        Self {
            output,
            buffer: Vec::new(),
            written: 0,
        }
    }

    pub(super) fn push(&mut self, message: &impl Serialize) -> serde_json::Result<()> {
        let before = self.buffer.len();
        serde_json::to_writer(&mut self.buffer, message)
            .inspect_err(|_| self.buffer.truncate(before))?;
        self.buffer.push(b'\n');
        Ok(())
    }

    pub(super) fn push_json(&mut self, json: &[u8]) {
        self.buffer.extend_from_slice(json);
        self.buffer.push(b'\n');
    }

    pub(super) fn unwritten(&self) -> usize {
        self.buffer.len() - self.written
    }

    pub(super) fn is_closed(&self) -> bool {
        self.output.is_none()
    }

    pub(super) fn poll_flush(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if self.written > self.unwritten() {
            self.buffer.drain(..std::mem::take(&mut self.written));
        }
        while let Some(output) = &mut self.output {
            let step = match &self.buffer[self.written..] {
                [] => ready!(Pin::new(output).poll_flush(context)).map(|()| None),
                rest => ready!(Pin::new(output).poll_write(context, rest)).map(Some),
            };
            match step {
                Ok(None) => break,
                Ok(Some(length @ 1..)) => self.written += length,
                Ok(Some(0)) | Err(_) => self.output = None,
            }
        }
        self.written = 0;
        self.buffer.clear();
        self.buffer.shrink_to(KEPT_BYTES);
        Poll::Ready(())
    }
}
