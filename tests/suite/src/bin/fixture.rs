//! The server of the end-to-end tests.

use std::process::ExitCode;

use toolspec::mcp::Tasks;
use toolspec::{App, Caller, tools};

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let grant = |user: String| async move {
        Caller::named(&user).with_scopes((user == "boss").then_some("admin"))
    };
    let open = async || {
        println!("opening the counter");
        anyhow::Ok(suite::Counter::default())
    };
    let mut tasks = Tasks::new();
    if std::env::var_os("FIXTURE_REQUIRES_TASKS").is_some() {
        tasks = tasks.require_extension();
    }
    let mut app = App::new(tools!(suite));
    if let Ok(name) = std::env::var("FIXTURE_DISABLES_AT_START") {
        app = app.on_start(async |registry| Ok(registry.disable_tools([name])?));
    }
    app.state_with(open)
        .http(|http| http.tasks(tasks))
        .webhook(move |webhook| webhook.authorize(grant))
        .run()
        .await
}
