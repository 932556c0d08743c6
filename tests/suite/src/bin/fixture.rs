//! The server of the end-to-end tests.

use std::process::ExitCode;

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
    App::new(tools!(suite))
        .state_with(open)
        .webhook(move |webhook| webhook.authorize(grant))
        .run()
        .await
}
