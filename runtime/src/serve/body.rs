//! Reads a request's body, within limits on its size, its time, and the memory of all bodies.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use futures_util::StreamExt;
use http::StatusCode;
use tokio::sync::{Semaphore, SemaphorePermit};

pub(crate) const BODY_TIME: Duration = Duration::from_secs(30);
/// A client that is still sending would see a reset and not the refusal, so the rest of its body
/// is skipped for this long.
const SKIPPING_TIME: Duration = Duration::from_secs(1);
/// A body this small takes nothing from the budget, so large ones cannot crowd out usual calls.
const SMALL_BODY_BYTES: usize = 16 << 10;

/// The bytes that the process holds of bodies that are still arriving.
static BUDGET: Semaphore = Semaphore::const_new(64 << 20);

#[derive(Debug, PartialEq)]
enum Refusal {
    TooLarge,
    TooSlow,
    OverBudget,
    EndedEarly,
}

/// The whole body, or the status and the text that refuse it.
pub(crate) async fn read_body(body: Body, max_bytes: usize) -> Result<Bytes, (StatusCode, String)> {
    let is_announced_too_large = body.size_hint().lower() > max_bytes as u64;
    let mut chunks = body.into_data_stream();
    let collected = if is_announced_too_large {
        Err(Refusal::TooLarge)
    } else {
        let collecting = collect(&mut chunks, max_bytes, &BUDGET);
        let collected = tokio::time::timeout(BODY_TIME, collecting).await;
        collected.unwrap_or(Err(Refusal::TooSlow))
    };
    let refusal = match collected {
        Ok(bytes) => return Ok(bytes),
        Err(refusal) => refusal,
    };
    if matches!(refusal, Refusal::TooLarge | Refusal::OverBudget) {
        let skipping = async { while let Some(Ok(_)) = chunks.next().await {} };
        let _ = tokio::time::timeout(SKIPPING_TIME, skipping).await;
    }
    Err(match refusal {
        Refusal::TooLarge => (
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("The body is over the limit of {} MiB.", max_bytes >> 20),
        ),
        Refusal::TooSlow => (
            StatusCode::REQUEST_TIMEOUT,
            format!("The body took over {} seconds.", BODY_TIME.as_secs()),
        ),
        Refusal::OverBudget => (
            StatusCode::SERVICE_UNAVAILABLE,
            "Too many large requests are arriving. Try again in a moment.".into(),
        ),
        Refusal::EndedEarly => (StatusCode::BAD_REQUEST, "The body ended early.".into()),
    })
}

async fn collect(
    chunks: &mut BodyDataStream,
    max_bytes: usize,
    budget: &Semaphore,
) -> Result<Bytes, Refusal> {
    let mut bytes = Vec::new();
    let mut share: Option<SemaphorePermit> = None;
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Refusal::EndedEarly)?;
        let length = bytes.len() + chunk.len();
        if length > max_bytes {
            return Err(Refusal::TooLarge);
        }
        if bytes.is_empty() && chunks.is_end_stream() {
            return Ok(chunk);
        }
        if length > SMALL_BODY_BYTES {
            let wanted = u32::try_from(chunk.len()).map_err(|_| Refusal::TooLarge)?;
            let granted = budget.try_acquire_many(wanted);
            let granted = granted.map_err(|_| Refusal::OverBudget)?;
            match &mut share {
                Some(share) => share.merge(granted),
                None => share = Some(granted),
            }
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, stream};

    use super::*;

    fn chunks(
        lengths: &[usize],
    ) -> impl futures_util::Stream<Item = std::io::Result<Vec<u8>>> + use<> {
        let chunks: Vec<_> = lengths.iter().map(|&length| Ok(vec![0; length])).collect();
        stream::iter(chunks)
    }

    fn finished(lengths: &[usize]) -> BodyDataStream {
        Body::from_stream(chunks(lengths)).into_data_stream()
    }

    fn unfinished(lengths: &[usize]) -> Body {
        Body::from_stream(chunks(lengths).chain(stream::pending()))
    }

    #[tokio::test]
    async fn unfinished_bodies_share_a_budget_that_small_ones_do_not_need() {
        let budget = Semaphore::new(100_000);
        let read = async |lengths| collect(&mut finished(lengths), 1 << 20, &budget).await;

        let mut hoarder = unfinished(&[50_000, 50_000]).into_data_stream();
        let mut hoarding = Box::pin(collect(&mut hoarder, 1 << 20, &budget));
        assert!((&mut hoarding).now_or_never().is_none());
        assert_eq!(read(&[20_000, 1]).await, Err(Refusal::OverBudget));
        assert_eq!(read(&[1_000, 1_000]).await.unwrap().len(), 2_000);

        drop(hoarding);
        assert_eq!(read(&[20_000, 1]).await.unwrap().len(), 20_001);
        assert_eq!(budget.available_permits(), 100_000);
    }

    #[tokio::test(start_paused = true)]
    async fn a_body_that_never_ends_or_outgrows_the_limit_is_refused() {
        let (status, _) = read_body(unfinished(&[10]), 100).await.unwrap_err();
        assert_eq!(status, StatusCode::REQUEST_TIMEOUT);
        let (status, _) = read_body(unfinished(&[60, 60]), 100).await.unwrap_err();
        assert_eq!(status, StatusCode::PAYLOAD_TOO_LARGE);
    }
}
