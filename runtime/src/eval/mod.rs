//! Trials of the descriptions with a model: does it pick the right tool, with the right arguments?
//!
//! Each [`Case`] is put to the model with the whole catalog. No tool runs. You send the requests,
//! so any [`Api`] works, and so does a script:
//!
//! ```standalone_crate
//! use serde_json::{Value, json};
//! use toolspec::eval::Eval;
//! use toolspec::providers::Api;
//! use toolspec::{Catalog, tool, tools};
//!
//! #[tool(what = "Roll a die.", use_when = "the user wants a random number.", not_for = "passwords.",
//!        output = "the number.", gotcha = "it is not fair.",
//!        examples = [("Roll a d20", {"sides": 20})])]
//! async fn roll(/** How many sides. */ sides: u8) -> u8 { sides }
//!
//! async fn send(_request: Value) -> anyhow::Result<Value> {
//!     let call = json!({"type": "tool_use", "id": "t1", "name": "roll", "input": {"sides": "20"}});
//!     Ok(json!({"stop_reason": "tool_use", "content": [call]}))
//! }
//!
//! # #[tokio::main] async fn main() -> anyhow::Result<()> {
//! let report = Eval::new(&Catalog::new(tools!())?, Api::Anthropic).run(send).await?;
//! assert!(report.pass_rate() >= 0.9, "{report}");
//! # Ok(()) }
//! ```

mod case;
mod compare;
mod conversation;
mod report;
mod summary;
mod trial;

use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde_json::Value;

pub use self::case::Case;
pub use self::report::{Confusion, Flaky, Refusal, Report, Score, Suspect, Tokens, Trial, Verdict};
use self::trial::Bench;
use crate::call::{BoxError, describe_chain};
use crate::catalog::Catalog;
use crate::on_demand::Embeddings;
use crate::providers::Api;

const DEFAULT_CONCURRENCY: usize = 4;

type Sender<'a> = dyn Fn(Value) -> BoxFuture<'a, Result<Value, BoxError>> + Send + Sync + 'a;

/// How the model is shown the tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// Every tool, with all five parts.
    Full,
    /// Every tool, in one sentence each.
    Compact,
    /// The three tools of [`Registry::on_demand`](crate::Registry::on_demand). The model's searches
    /// are answered, and the tool that it gives to `call_tool` is its pick.
    OnDemand,
}

/// A run of trials, still to be made.
#[derive(Clone)]
#[must_use]
pub struct Eval {
    catalog: Catalog,
    api: Api,
    cases: Vec<Case>,
    modes: Vec<Mode>,
    repeat: usize,
    concurrency: usize,
    embeddings: Option<Embeddings>,
    on_progress: Arc<dyn Fn(usize, usize) + Send + Sync>,
}

/// A case is wrong, or a request failed. A model's mistakes are in the [`Report`] instead.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Eval {
    /// Trials of the tools' own examples, once each, with the catalog as it is.
    pub fn new(catalog: &Catalog, api: Api) -> Self {
        let mode = if catalog.is_compact() {
            Mode::Compact
        } else {
            Mode::Full
        };
        Self {
            catalog: catalog.clone(),
            api,
            cases: Case::examples_of(catalog),
            modes: vec![mode],
            repeat: 1,
            concurrency: DEFAULT_CONCURRENCY,
            embeddings: None,
            on_progress: Arc::new(|_, _| {}),
        }
    }

    /// Tries these cases in place of the examples. [`Case::examples_of`] gives those.
    pub fn cases(mut self, cases: impl IntoIterator<Item = Case>) -> Self {
        self.cases = cases.into_iter().collect();
        self
    }

    /// Tries each case in each of these modes, to show what saving tokens costs.
    pub fn compare(mut self, modes: impl IntoIterator<Item = Mode>) -> Self {
        self.modes.clear();
        for mode in modes {
            if !self.modes.contains(&mode) {
                self.modes.push(mode);
            }
        }
        self
    }

    /// Tries each case this many times, to show the flaky ones.
    pub fn repeat(self, repeat: usize) -> Self {
        Self { repeat, ..self }
    }

    /// Makes this many trials at once. The default is 4.
    pub fn concurrency(mut self, concurrency: usize) -> Self {
        self.concurrency = concurrency.max(1);
        self
    }

    /// Searches by meaning in [`Mode::OnDemand`].
    pub fn embeddings(mut self, embeddings: Embeddings) -> Self {
        self.embeddings = Some(embeddings);
        self
    }

    /// Calls `hook` with the number of trials that are done, and of all: at first, and after each.
    pub fn on_progress(mut self, hook: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        self.on_progress = Arc::new(hook);
        self
    }

    /// Makes the trials. `send` gets the body of a request, which lacks only the model's name. It
    /// posts that, retrying as it sees fit, and gives the body of the response.
    ///
    /// # Errors
    /// Before any request, if there is nothing to try, or if a case names an unknown tool or
    /// arguments that its tool refuses. Later, at the first request that fails.
    pub fn run<'a, F, E>(
        self,
        send: impl Fn(Value) -> F + Send + Sync + 'a,
    ) -> BoxFuture<'a, Result<Report, Error>>
    where
        F: Future<Output = Result<Value, E>> + Send + 'a,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        self.run_boxed(Box::new(move |request| {
            let response = send(request);
            Box::pin(async { response.await.map_err(Into::into) })
        }))
    }

    fn run_boxed<'a>(self, send: Box<Sender<'a>>) -> BoxFuture<'a, Result<Report, Error>> {
        Box::pin(async move {
            let bench = Bench::new(&self, &*send);
            let cases = self.cases.iter().map(|case| bench.checked(case));
            let cases: Vec<_> = cases.collect::<Result<_, _>>()?;
            let mut planned = Vec::new();
            for mode in &self.modes {
                for case in &cases {
                    planned.extend((0..self.repeat).map(|_| (*mode, case)));
                }
            }
            if planned.is_empty() {
                let advice = "there is nothing to try: give the tools `examples`, or supply cases";
                return Err(Error(advice.into()));
            }

            let total = planned.len();
            (self.on_progress)(0, total);
            let start = |place: usize| {
                let (mode, case) = planned[place];
                let trial = bench.trial(mode, case);
                async move { Ok::<_, Error>((place, trial.await?)) }
            };
            let starts = stream::iter(0..total).map(start);
            let mut running = starts.buffer_unordered(self.concurrency);
            let mut trials = vec![None; total];
            let mut done = 0;
            while let Some((place, trial)) = running.try_next().await? {
                trials[place] = Some(trial);
                done += 1;
                (self.on_progress)(done, total);
            }
            let trials = trials.into_iter().flatten().collect();
            Ok(Report::new(&self.catalog, trials, self.repeat))
        })
    }
}

impl Error {
    fn of_request(error: &(dyn std::error::Error + 'static)) -> Self {
        Self(format!("a request failed: {}", describe_chain(error)))
    }
}

impl fmt::Debug for Eval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Eval")
            .field("api", &self.api)
            .field("cases", &self.cases.len())
            .field("modes", &self.modes)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Full => "full",
            Self::Compact => "compact",
            Self::OnDemand => "on-demand",
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
