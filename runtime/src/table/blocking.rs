//! The call shim of a plain `fn`, which runs on tokio's blocking pool.

use futures_util::future::BoxFuture;
use schemars::{Schema, SchemaGenerator};
use tokio_util::task::AbortOnDropHandle;

use super::{Arguments, Handler};
use crate::call::{IntoOutput, Output, ToolError};

/// A call of a plain `fn` that has its arguments and has not started.
pub type Work<R> = Box<dyn FnOnce() -> R + Send>;

/// Moves the decoded arguments into a call of the user's plain `fn`.
pub struct BlockingShim<R>(pub fn(&mut Arguments) -> Work<R>);

/// The only place that puts a bound on a plain `fn`'s return type.
pub const fn blocking_handler<R: IntoOutput>(
    shim: &'static BlockingShim<R>,
) -> &'static dyn Handler {
    shim
}

impl<R: IntoOutput> Handler for BlockingShim<R> {
    fn start(&self, arguments: &mut Arguments) -> BoxFuture<'static, Result<Output, ToolError>> {
        let work = self.0(arguments);
        // The result is rendered on the same thread, so that `R` need not be `Send`, and so that
        // tokio's task is compiled once and not for each return type.
        run(Box::new(move || work().into_output()))
    }

    fn output_schema(&self, generator: &mut SchemaGenerator) -> Option<Schema> {
        R::schema(generator)
    }
}

/// Runs `work` in the caller's tracing span. Its panic continues in the awaiting task, where the
/// registry handles it like an async tool's.
fn run(work: Work<Result<Output, ToolError>>) -> BoxFuture<'static, Result<Output, ToolError>> {
    Box::pin(async move {
        let span = tracing::Span::current();
        let task = tokio::task::spawn_blocking(move || span.in_scope(work));
        // Work that still waits for a thread does not start after its call was given up. Work that
        // has started runs to its end.
        match AbortOnDropHandle::new(task).await {
            Ok(result) => result,
            Err(failure) => match failure.try_into_panic() {
                Ok(panic) => std::panic::resume_unwind(panic),
                Err(shutdown) => Err(ToolError::internal(shutdown)),
            },
        }
    })
}

#[cfg(test)]
mod tests {
    use std::panic::AssertUnwindSafe;
    use std::sync::mpsc;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_panic_continues_in_the_awaiting_task() {
        let call = run(Box::new(|| std::panic::resume_unwind(Box::new(7_u8))));
        let panic = AssertUnwindSafe(call).catch_unwind().await.unwrap_err();
        assert_eq!(panic.downcast_ref::<u8>(), Some(&7));
    }

    #[test]
    fn queued_work_never_starts_once_its_call_is_dropped() {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(1)
            .build()
            .unwrap();
        let (release, held) = mpsc::channel::<()>();
        let (started, starts) = mpsc::channel();
        runtime.block_on(async {
            let only_thread = tokio::task::spawn_blocking(move || held.recv());
            let queued = run(Box::new(move || started.send(()).is_ok().into_output()));
            assert!(queued.now_or_never().is_none());
            release.send(()).unwrap();
            only_thread.await.unwrap().unwrap();
        });
        assert!(starts.recv().is_err());
    }
}
