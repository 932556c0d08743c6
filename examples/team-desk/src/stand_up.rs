//! A tool with a form: the report comes from the user, and the model cannot write it for them.

use schemars::JsonSchema;
use serde::Deserialize;
use toolspec::{CallContext, Json, State, tool};

use crate::Desk;
use crate::messages::{Draft, Posted};

#[derive(Deserialize, JsonSchema)]
struct Report {
    /// What you finished since the last stand-up.
    #[schemars(length(min = 1, max = 500))]
    done: String,
    /// What you will do next.
    #[schemars(length(min = 1, max = 500))]
    next: String,
    /// What holds you up, if anything.
    #[schemars(length(max = 500))]
    blocker: Option<String>,
}

#[tool(
    what = "Collect the user's stand-up report in their own words, and post it to the team's thread.",
    use_when = "the user says \"do my stand-up\", \"check me in\" or \"填日报\".",
    not_for = "an update that you write yourself: use [`crate::messages::post_message`].",
    output = "the id of the message that holds the report. Everyone sees it at once.",
    gotcha = "it leaves the board as it is; to mark work as done, use [`Desk::update_task`].",
    group = "messages",
    destructive = false,
    examples = [
        ("Do my stand-up for the billing project", {"project": "billing"}),
        ("I want to check in on the migration", {"project": "migration"}),
        ("我要填官网改版的日报", {"project": "官网改版"}),
    ]
)]
async fn collect_stand_up(
    /// The project that the report is about.
    #[arg(min_len = 1, max_len = 80, example = "billing")]
    project: String,
    #[arg(ask = "Your stand-up for {project}. The whole team will see it.")] report: Report,
    desk: State<Desk>,
    context: CallContext,
) -> anyhow::Result<Json<Posted>> {
    let Report {
        done,
        next,
        blocker,
    } = report;
    let mut content = format!("Stand-up for {project}\n\n- Done: {done}\n- Next: {next}");
    if let Some(blocker) = blocker.filter(|blocker| !blocker.is_empty()) {
        content += &format!("\n- Blocked by: {blocker}");
    }
    let draft = Draft::by(&context, content);
    desk.transact(|db| draft.post(db)).await
}
