//! Carries out a plan against the platform, through its rate limit and its failures.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::{Method, Url};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::plan::{self, Action, Change, Goal, Plan};
use super::{Error, Platform};
use crate::catalog::Catalog;
use crate::remote::Failure;

/// One under the platform's rate limit.
const MAX_CHANGES_A_MINUTE: usize = 29;
const MAX_FAILURES_IN_A_ROW: u32 = 6;
const MAX_FAILURES: u32 = 40;
const MAX_PAUSE: Duration = Duration::from_secs(300);

/// Makes the platform's tools with one callback URL match a catalog. Other tools are left alone.
///
/// ```no_run
/// use toolspec::webhook::{Platform, ToolSync};
///
/// # async fn deploy(catalog: toolspec::Catalog) -> anyhow::Result<()> {
/// let sync = ToolSync::new(Platform::from_env()?, "https://desk.example.com/jlt/tools");
/// sync.run(&catalog, &mut |line| println!("{line}")).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ToolSync {
    platform: Platform,
    goal: Goal,
    dry_run: bool,
}

/// The state of one [`ToolSync::run`].
struct Run<'a> {
    sync: &'a ToolSync,
    report: &'a mut (dyn FnMut(&str) + Send),
    recent_changes: VecDeque<Instant>,
    failures_in_a_row: u32,
    failures: u32,
}

impl ToolSync {
    /// For the endpoint at `callback_url`, which has to be up: the platform sends it a challenge.
    pub fn new(platform: Platform, callback_url: impl Into<String>) -> Self {
        let goal = Goal {
            callback_url: callback_url.into(),
            prune: false,
            enable: false,
        };
        Self {
            platform,
            goal,
            dry_run: false,
        }
    }

    /// Deletes the tools that the catalog has dropped. By default they are disabled.
    pub fn prune(mut self, prune: bool) -> Self {
        self.goal.prune = prune;
        self
    }

    /// Switches on the catalog's tools that are switched off on the platform. By default they stay
    /// off, since an administrator may have had a reason.
    pub fn enable(mut self, enable: bool) -> Self {
        self.goal.enable = enable;
        self
    }

    /// Only reports the plan.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Checks the platform's rules, reports the plan, then makes and reports each change.
    ///
    /// # Errors
    /// With every broken rule, before any change; or with the request that failed for good. It is
    /// safe to run again after any error.
    pub fn run<'a>(
        &'a self,
        catalog: &'a Catalog,
        report: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async move {
            let callback_url = Url::parse(&self.goal.callback_url);
            if !callback_url.is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
                return Err(Error(
                    "the callback URL must be absolute, such as https://desk.example.com/jlt/tools"
                        .into(),
                ));
            }
            let mut run = Run {
                sync: self,
                report,
                recent_changes: VecDeque::new(),
                failures_in_a_row: 0,
                failures: 0,
            };
            run.complete(catalog).await
        })
    }
}

impl Run<'_> {
    async fn complete(&mut self, catalog: &Catalog) -> Result<(), Error> {
        let Plan { mut changes, notes } = self.plan(catalog).await?;
        for note in notes {
            self.say(&format!("Note: {note}"));
        }
        if changes.is_empty() {
            self.say("The platform is up to date.");
            return Ok(());
        }
        self.say("Plan:");
        for change in &changes {
            self.say(&format!("- {change}"));
        }
        if self.sync.dry_run {
            self.say("Dry run: nothing was changed.");
            return Ok(());
        }
        let total = changes.len();
        while let Some(change) = changes.pop_front() {
            match self.apply(&change).await {
                Ok(()) => {
                    self.failures_in_a_row = 0;
                    let done = total.saturating_sub(changes.len());
                    self.say(&format!("[{done}/{total}] {change}: done"));
                }
                // A request that failed may have had its effect, so the list says what is left to do.
                Err(failure) => {
                    self.wait_out(&change.to_string(), failure).await?;
                    changes = self.plan(catalog).await?.changes;
                }
            }
        }
        self.say("The platform is up to date.");
        Ok(())
    }

    async fn plan(&mut self, catalog: &Catalog) -> Result<Plan, Error> {
        let platform = &self.sync.platform;
        let body = loop {
            let request = platform.request(Method::GET, &["tools"]);
            match platform.send(request).await {
                Ok(body) => break body,
                Err(failure) => self.wait_out("list the tools", failure).await?,
            }
        };
        let unknown = "the platform's tool list is not an array of tools with `id` and `name`, bare or under `tools` or `data`; the sync stops here";
        let listed = plan::read_list(&body).ok_or_else(|| Error(unknown.into()))?;
        plan::plan(catalog, &listed, &self.sync.goal).map_err(|faults| Error(faults.join("\n")))
    }

    async fn apply(&mut self, change: &Change) -> Result<(), Failure> {
        if self.recent_changes.len() == MAX_CHANGES_A_MINUTE
            && let Some(oldest) = self.recent_changes.pop_front()
        {
            tokio::time::sleep_until(oldest + Duration::from_secs(60)).await;
        }
        let platform = &self.sync.platform;
        let request = match &change.action {
            Action::Create { fields } => platform.request(Method::POST, &["tools"]).json(fields),
            Action::Update { id, fields } => {
                platform.request(Method::PUT, &["tools", id]).json(fields)
            }
            Action::Disable { id } => {
                let fields = json!({ "enabled": false });
                platform.request(Method::PUT, &["tools", id]).json(&fields)
            }
            Action::Delete { id } => platform.request(Method::DELETE, &["tools", id]),
        };
        let sent = platform.send(request).await;
        self.recent_changes.push_back(Instant::now());
        let answer: Value = serde_json::from_slice(&sent?).unwrap_or_default();
        // The platform has its apps report an error with the status 200, and may do so itself.
        match answer["error"].as_str() {
            Some(error) if !error.is_empty() => {
                Err(Failure::despite_success(platform.quote(error)))
            }
            _ => Ok(()),
        }
    }

    /// Pauses before the next attempt at `action`, or fails if another is not worth making.
    async fn wait_out(&mut self, action: &str, failure: Failure) -> Result<(), Error> {
        let action = self.sync.platform.quote(action);
        let pause = failure.pause(self.failures_in_a_row);
        self.failures_in_a_row += 1;
        self.failures += 1;
        let is_out_of_patience = pause > MAX_PAUSE
            || self.failures_in_a_row > MAX_FAILURES_IN_A_ROW
            || self.failures > MAX_FAILURES;
        if is_out_of_patience || !failure.is_transient() {
            return Err(Error(format!(
                "cannot {action}: {}\nthe sync is safe to run again",
                failure.reason
            )));
        }
        self.say(&format!(
            "cannot {action} ({}); trying again in {:.1} s",
            failure.reason,
            pause.as_secs_f64()
        ));
        tokio::time::sleep(pause).await;
        Ok(())
    }

    /// Reports a line. It is quoted, because the names in a plan may be the platform's.
    fn say(&mut self, line: &str) {
        (self.report)(&self.sync.platform.quote(line));
    }
}
