//! The task board, as a toolset: `&self` is the state.

use rusqlite::{Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolspec::{Json, tool, toolset};

use crate::Desk;
use crate::desk::require_row;

toolspec::group!(
    "tasks",
    order = 3,
    rule = "A task is work for someone. What should happen at a time is a schedule."
);

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    /// Not started.
    Todo,
    /// Someone is on it.
    Doing,
    /// Waiting for something outside the task.
    Blocked,
    /// Finished and checked.
    Done,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Task {
    /// Its id.
    id: u32,
    /// What is to be done.
    title: String,
    /// How far it is.
    status: Status,
    /// Who has it, if anyone.
    owner: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Board {
    /// Newest first.
    tasks: Vec<Task>,
}

#[toolset]
impl Desk {
    #[tool(
        what = "Put a new piece of work on the team's board.",
        use_when = "the user says \"add a task\", \"we need to\", \"track this\" or \"建个任务\".",
        not_for = ["a reminder at a time: use [`crate::schedules::create_schedule`].", "work that is on the board already: use [`update_task`]."],
        output = "the task with its id, in status todo.",
        gotcha = "calling twice makes two tasks; if unsure, look with [`list_tasks`] first.",
        group = "tasks",
        timeout_secs = 20,
        destructive = false,
        examples = [
            ("Add a task to rotate the staging keys", {"title": "Rotate the staging keys"}),
            (
                "We need to renew the certificate; give that to ops",
                {"title": "Renew the certificate", "owner": "ops"}
            ),
            ("建个任务：整理季度报表", {"title": "整理季度报表"}),
        ]
    )]
    pub(crate) async fn create_task(
        &self,
        /// What is to be done, starting with a verb.
        #[arg(min_len = 1, max_len = 200, example = "Rotate the staging keys")]
        title: String,
        /// The person or agent who takes it.
        #[arg(min_len = 1)]
        owner: Option<String>,
    ) -> anyhow::Result<Json<Task>> {
        let insert = "INSERT INTO tasks (title, status, owner) VALUES (?, 'todo', ?) RETURNING *";
        self.transact(move |db| {
            db.query_row_and_then(insert, params![title, owner], Task::read)
                .map(Json)
        })
        .await
    }

    #[tool(
        what = "Change the status or the owner of a task on the board.",
        use_when = "the user says \"that's done\", \"I'm blocked\", \"give it to\" or \"完成了\", or you start or finish the work.",
        not_for = "pausing something that repeats: use [`crate::schedules::set_schedule_paused`].",
        output = "the task as it now is.",
        gotcha = "what you leave out stays as it is; a null `owner` takes the owner away.",
        group = "tasks",
        rename_all = "camelCase",
        timeout_secs = 20,
        idempotent,
        examples = [
            (
                "Task 5 is blocked; hand it to dba",
                {"taskId": 5, "status": "blocked", "owner": "dba"}
            ),
            ("Nobody is on task 8 any more", {"taskId": 8, "owner": null}),
            ("3 号任务完成了", {"taskId": 3, "status": "done"}),
        ]
    )]
    pub(crate) async fn update_task(
        &self,
        /// The task's id.
        task_id: u32,
        /// The new status.
        status: Option<Status>,
        /// The new owner, or null for nobody.
        #[arg(nullable, min_len = 1)]
        owner: Option<Option<String>>,
    ) -> anyhow::Result<Json<Task>> {
        self.transact(move |db| {
            require_row(db, "tasks", "taskId", task_id)?;
            let update =
                "UPDATE tasks SET status = coalesce(?, status), owner = iif(?, ?, owner) WHERE id = ? RETURNING *";
            db.query_row_and_then(
                update,
                params![json!(status).as_str(), owner.is_some(), owner.flatten(), task_id],
                Task::read,
            )
            .map(Json)
        })
        .await
    }

    #[tool(
        what = "Show what is on the team's board.",
        use_when = "the user asks \"what's open\", \"who is on what\" or \"还有什么没做\", or you need a task's id.",
        not_for = "reminders and repeating work: use [`crate::schedules::list_schedules`].",
        output = "tasks with id, status and owner, newest first.",
        gotcha = "finished tasks are included unless you filter by `status`.",
        group = "tasks",
        rename_all = "camelCase",
        timeout_secs = 20,
        read_only,
        examples = [
            ("Who is on what?", {}),
            ("Show the three newest blocked tasks", {"status": "blocked", "limit": 3}),
            ("还有哪些任务没开始？", {"status": "todo"}),
        ]
    )]
    pub(crate) async fn list_tasks(
        &self,
        /// Only tasks in this status.
        status: Option<Status>,
        /// Most tasks to return.
        #[arg(min = 1, max = 200, default = 50)]
        limit: u32,
        /// Only tasks older than the one with this id, for the next page.
        before_id: Option<u32>,
    ) -> anyhow::Result<Json<Board>> {
        self.transact(move |db| {
            let mut query = db.prepare(
                "SELECT * FROM tasks WHERE status = coalesce(?, status) AND id < ? ORDER BY id DESC LIMIT ?",
            )?;
            let tasks = query
                .query_and_then(params![json!(status).as_str(), before_id.unwrap_or(u32::MAX), limit], Task::read)?;
            Ok(Json(Board { tasks: tasks.collect::<Result<_, _>>()? }))
        })
        .await
    }
}

impl Task {
    fn read(row: &Row) -> anyhow::Result<Self> {
        let status = serde_json::from_value(Value::String(row.get("status")?))?;
        Ok(Self {
            id: row.get("id")?,
            title: row.get("title")?,
            status,
            owner: row.get("owner")?,
        })
    }
}
