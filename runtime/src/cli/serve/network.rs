//! What `serve --http` and `webhook serve` share.

use std::any::type_name;

use anyhow::Context;
use tokio::net::TcpListener;

use crate::call::State;
use crate::registry::Registry;

type Step<S> = Box<dyn FnOnce(S, &Registry) -> anyhow::Result<S> + Send>;

/// A program's changes to a server's settings `S`, held back until its state is open.
pub(super) struct Steps<S>(Vec<Step<S>>);

impl<S> Default for Steps<S> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<S> Steps<S> {
    #[cfg(feature = "webhook")]
    pub(super) fn push(&mut self, configure: impl FnOnce(S) -> S + Send + 'static) {
        self.0.push(Box::new(|settings, _| Ok(configure(settings))));
    }

    pub(super) fn push_with_state<T: ?Sized + Send + Sync + 'static>(
        &mut self,
        configure: impl FnOnce(S, State<T>) -> S + Send + 'static,
    ) {
        self.0
            .push(Box::new(|settings, registry| match registry.state() {
                Some(state) => Ok(configure(settings, state)),
                None => Err(missing_state(type_name::<T>())),
            }));
    }

    pub(super) fn apply(self, mut settings: S, registry: &Registry) -> anyhow::Result<S> {
        for step in self.0 {
            settings = step(settings, registry)?;
        }
        Ok(settings)
    }
}

fn missing_state(name: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "the server's hooks take `State<{name}>`, which nobody gave; \
         call `.state(..)` or `.state_with(..)` on the `App`"
    )
}

pub(super) async fn bind(address: &str) -> anyhow::Result<TcpListener> {
    let listener = TcpListener::bind(address).await;
    listener.with_context(|| {
        format!("cannot listen at `{address}` (write HOST:PORT, such as 127.0.0.1:8080)")
    })
}
