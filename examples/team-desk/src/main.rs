use std::process::ExitCode;

use team_desk::Desk;
use toolspec::{App, tools};

#[tokio::main]
async fn main() -> ExitCode {
    let open = || async {
        let desk = Desk::open(std::env::var_os("TEAM_DESK_DB").unwrap_or("team-desk.db".into()))?;
        tokio::spawn(desk.clone().keep_time());
        anyhow::Ok(desk)
    };
    App::new(tools!(team_desk)).state_with(open).run().await
}
