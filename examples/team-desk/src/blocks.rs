//! Rich blocks. Their long rules are returned by a tool, so that they cost context only when needed.

use schemars::JsonSchema;
use serde::Deserialize;
use toolspec::{CallContext, Json, State, ToolError, tool};

use crate::Desk;
use crate::messages::{Draft, Posted};

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Block {
    /// One fact or result.
    Card {
        /// Its Markdown.
        body: String,
    },
    /// A change to one file.
    Diff {
        /// The change, as a unified diff.
        patch: String,
    },
    /// Steps to tick off.
    Checklist {
        /// One step each.
        #[schemars(length(min = 1, max = 30))]
        steps: Vec<String>,
    },
    /// Pictures.
    MediaGallery {
        /// Their HTTPS URLs.
        #[schemars(length(min = 1, max = 12))]
        urls: Vec<String>,
    },
    /// A recording.
    Audio {
        /// Its HTTPS URL.
        url: String,
    },
    /// A question that people answer by picking.
    Interactive {
        /// What they can pick.
        #[schemars(length(min = 2, max = 6))]
        options: Vec<String>,
    },
}

#[tool(
    what = "Read how each kind of rich block should be written.",
    use_when = "you are about to call [`create_rich_block`] for the first time in this conversation.",
    not_for = "plain messages, which have no rules: use [`crate::messages::post_message`].",
    output = "the rules, as Markdown.",
    gotcha = "once is enough; the rules do not change.",
    group = "messages",
    read_only,
    examples = [
        ("How should a poll be written before you post one?", {}),
        ("Check the rules for cards and diffs first", {}),
        ("发卡片之前先看看格式要求", {}),
    ]
)]
async fn get_rich_block_rules() -> &'static str {
    include_str!("block_rules.md")
}

#[tool(
    what = "Post a card, diff, checklist, gallery, recording or poll to the team's thread.",
    use_when = "the user says \"show the diff\", \"make a checklist\", \"let them vote\" or \"做个清单\".",
    not_for = ["a sentence or two: use [`crate::messages::post_message`].", "a file to keep: use [`crate::documents::generate_document`]."],
    output = "the id of the message that holds the block. Everyone sees it at once.",
    gotcha = "call [`get_rich_block_rules`] first. A checklist is only shown; to track work, use [`Desk::create_task`].",
    group = "messages",
    destructive = false,
    examples = [
        (
            "Make a release checklist: tag it, then announce it",
            {"title": "Release", "block": {"kind": "checklist", "steps": ["Tag it", "Announce it"]}}
        ),
        (
            "Show a card titled Uptime that says 99.9% in March",
            {"title": "Uptime", "block": {"kind": "card", "body": "99.9% in March"}}
        ),
        (
            "让大家投票：聚餐定周四还是周五",
            {"title": "聚餐定哪天？", "block": {"kind": "interactive", "options": ["周四", "周五"]}}
        ),
    ]
)]
async fn create_rich_block(
    /// The heading; for a poll, the question.
    #[arg(min_len = 1, max_len = 120, example = "Release checklist")]
    title: String,
    /// What to show.
    #[arg(example = {"kind": "checklist", "steps": ["Tag the release", "Announce it"]})]
    block: Block,
    desk: State<Desk>,
    context: CallContext,
) -> anyhow::Result<Json<Posted>> {
    let draft = Draft::by(
        &context,
        format!("### {}\n\n{}", one_line(&title), block.into_markdown()?),
    );
    desk.transact(|db| draft.post(db)).await
}

impl Block {
    fn into_markdown(self) -> Result<String, ToolError> {
        match self {
            Self::Card { body } => Ok(body),
            // Indented, since a fence could be closed by the patch itself.
            Self::Diff { patch } => Ok(patch.lines().map(|line| format!("    {line}\n")).collect()),
            Self::Checklist { steps } => Ok(steps
                .iter()
                .map(|step| format!("- [ ] {}\n", one_line(step)))
                .collect()),
            Self::MediaGallery { urls } => urls
                .iter()
                .enumerate()
                .map(|(index, url)| link("![]", url, &format!("block.urls[{index}]")))
                .collect(),
            Self::Audio { url } => link("[Listen]", &url, "block.url"),
            Self::Interactive { options } => {
                let numbered: String = options
                    .iter()
                    .zip(1..)
                    .map(|(option, number)| format!("{number}. {}\n", one_line(option)))
                    .collect();
                Ok(format!("{numbered}\nReply with a number."))
            }
        }
    }
}

fn link(label: &str, url: &str, path: &str) -> Result<String, ToolError> {
    if !url.starts_with("https://")
        || url.contains(|c: char| c.is_whitespace() || "<>\\".contains(c))
    {
        return Err(ToolError::invalid(
            path,
            url,
            "an HTTPS URL without spaces",
            "https://example.com/chart.png",
        ));
    }
    Ok(format!("{label}(<{url}>)\n"))
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
