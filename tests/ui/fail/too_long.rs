use toolspec::tool;

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    not_for = "listing them.",
    output = "a number.",
    gotcha = "drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid. \
        drafts count too, and so do returns, samples and orders that were never paid.",
)]
async fn count() {}

fn main() {}
