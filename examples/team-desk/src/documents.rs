//! Documents made from Markdown.

use pulldown_cmark::{Event, Options, Parser, Tag};
use schemars::JsonSchema;
use serde::Deserialize;
use toolspec::{CallContext, Content, State, tool};

use crate::Desk;
use crate::messages::Draft;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    /// A web page, for reading and printing.
    Html,
    /// The Markdown as it is, for further editing.
    Md,
}

#[tool(
    what = "Turn Markdown into a document, save it, and hand it to the user.",
    use_when = "the user asks for a report, an export or \"a file I can send\", or says \"导出文档\".",
    not_for = ["a fact for the team to find later: use [`crate::knowledge::save_note`].", "PDF or Word files, which it cannot make."],
    output = "the document, attached to the result; it is also saved, and announced in the thread.",
    gotcha = ["converting the text yourself skips delivery, so the user never gets the file.", "a name that is taken gets a number; nothing is overwritten."],
    group = "documents",
    rename_all = "camelCase",
    destructive = false,
    examples = [
        (
            "Give me a web page, q3-report, saying that sales rose",
            {"markdown": "# Q3 report\n\nSales rose.", "format": "html", "baseName": "q3-report"}
        ),
        (
            "Export \"Agenda: budget, hiring\" as a Markdown file",
            {"markdown": "Agenda: budget, hiring", "format": "md"}
        ),
        ("把“本周已上线新版”导出成网页文档", {"markdown": "本周已上线新版", "format": "html"}),
    ]
)]
pub(crate) async fn generate_document(
    /// The document's source. HTML inside it is shown as text.
    #[arg(
        min_len = 1,
        max_len = 500_000,
        example = "# Third quarter\n\nSales rose."
    )]
    markdown: String,
    /// The file type.
    format: Format,
    /// The file's name, without an extension.
    #[arg(
        max_len = 80,
        pattern = "^[a-z0-9][a-z0-9-]*$",
        default = "document",
        example = "q3-report"
    )]
    base_name: String,
    desk: State<Desk>,
    context: CallContext,
) -> anyhow::Result<Content> {
    desk.transact(move |db| {
        let (extension, mime_type, text) = match format {
            Format::Html => ("html", "text/html", to_html(&markdown, &base_name)),
            Format::Md => ("md", "text/markdown", markdown),
        };
        let (mut name, mut number) = (format!("{base_name}.{extension}"), 1);
        while db.execute(
            "INSERT OR IGNORE INTO documents VALUES (?, ?)",
            [&name, &text],
        )? == 0
        {
            number += 1;
            name = format!("{base_name}-{number}.{extension}");
        }
        Draft::by(&context, format!("New document: {name}")).post(db)?;
        let summary = Content::text(format!("Saved {name}, {} bytes.", text.len()));
        Ok(summary.and(Content::resource(
            format!("desk://documents/{name}"),
            text,
            mime_type,
        )))
    })
    .await
}

/// Nothing in the Markdown becomes script: its HTML is escaped, and links go only to the web or mail.
fn to_html(markdown: &str, title: &str) -> String {
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS).map(
        |mut event| {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) =
                &mut event
                && dest_url.contains(':')
                && !["https://", "http://", "mailto:"]
                    .iter()
                    .any(|scheme| dest_url.starts_with(scheme))
            {
                *dest_url = "".into();
            }
            match event {
                Event::Html(html) | Event::InlineHtml(html) => Event::Text(html),
                other => other,
            }
        },
    );
    let mut page = format!("<!doctype html>\n<meta charset=\"utf-8\">\n<title>{title}</title>\n");
    pulldown_cmark::html::push_html(&mut page, events);
    page
}
