//! Reminders that are posted to the thread when they are due.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use croner::Cron;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolspec::{Json, State, ToolError, tool};

use crate::Desk;
use crate::desk::require_row;
use crate::messages::Draft;

toolspec::group!(
    "schedules",
    order = 4,
    rule = "When the user says \"stop\", pause. Remove only when they say so."
);

const TEN_YEARS_MS: i64 = 10 * 365 * 24 * 60 * 60 * 1000;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(
    tag = "type",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
pub(crate) enum Trigger {
    /// Again and again, counted from now.
    Interval {
        /// The period, in milliseconds.
        #[schemars(range(min = 10_000, max = TEN_YEARS_MS))]
        ms: i64,
    },
    /// At wall-clock times.
    Cron {
        /// Five fields: minute, hour, day, month, weekday.
        #[schemars(example = &"0 9 * * 1-5")]
        expression: String,
        /// The IANA time zone whose clock it follows.
        #[schemars(example = &"Asia/Shanghai")]
        timezone: String,
    },
    /// One time only. Give one of the two fields.
    Once {
        /// From now, in milliseconds.
        #[schemars(range(min = 1000, max = TEN_YEARS_MS))]
        delay_ms: Option<i64>,
        /// The moment.
        #[schemars(extend("format" = "date-time"))]
        at: Option<String>,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Schedule {
    /// Its id.
    id: u32,
    /// What it posts.
    reminder: String,
    /// When.
    trigger: Trigger,
    /// Its next time, in RFC 3339; null if it will not fire again.
    next_run: Option<String>,
    /// Whether it is held back.
    paused: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Schedules {
    /// Oldest first.
    schedules: Vec<Schedule>,
}

#[tool(
    what = "Have a reminder posted to the team's thread later, once or repeatedly.",
    use_when = "the user says \"remind us\", \"every Monday\", \"in an hour\" or \"定时提醒\".",
    not_for = "work without a time: use [`Desk::create_task`].",
    output = "the schedule with its id and next time. Nothing is posted now.",
    gotcha = "an interval drifts from the clock; for \"every day at nine\", use a cron trigger with the user's time zone.",
    group = "schedules",
    destructive = false,
    examples = [
        (
            "Remind us about tea in five minutes",
            {"reminder": "Time for tea.", "trigger": {"type": "once", "delayMs": 300000}}
        ),
        (
            "Every hour, remind us to check the queue",
            {"reminder": "Check the queue.", "trigger": {"type": "interval", "ms": 3600000}}
        ),
        (
            "每个工作日北京时间早上九点提醒开站会",
            {"reminder": "该开站会了。", "trigger": {"type": "cron", "expression": "0 9 * * 1-5", "timezone": "Asia/Shanghai"}}
        ),
    ]
)]
pub(crate) async fn create_schedule(
    /// The text to post, complete without the conversation.
    #[arg(min_len = 1, max_len = 2000, example = "Stand-up in five minutes.")]
    reminder: String,
    /// When to post it.
    trigger: Trigger,
    desk: State<Desk>,
) -> anyhow::Result<Json<Schedule>> {
    let next_run = trigger.first_after(now())?;
    let insert = "INSERT INTO schedules (reminder, trigger, next_run) VALUES (?, ?, ?) RETURNING *";
    desk.transact(move |db| {
        db.query_row_and_then(
            insert,
            params![reminder, serde_json::to_string(&trigger)?, next_run],
            Schedule::read,
        )
        .map(Json)
    })
    .await
}

#[tool(
    what = "Hold a schedule back, or let it run again.",
    use_when = "the user says \"stop that for now\", \"pause\", \"resume\" or \"先停一下\".",
    not_for = "getting rid of it for good: use [`remove_schedule`].",
    output = "the schedule as it now is.",
    gotcha = "this can be undone and [`remove_schedule`] cannot, so pause when in doubt. If it came due while paused, it fires once on resuming.",
    group = "schedules",
    rename_all = "camelCase",
    destructive = false,
    idempotent,
    examples = [
        ("Stop reminder 3 over the holidays", {"scheduleId": 3, "paused": true}),
        ("Turn schedule 7 back on", {"scheduleId": 7, "paused": false}),
        ("2 号提醒先停一下", {"scheduleId": 2, "paused": true}),
    ]
)]
pub(crate) async fn set_schedule_paused(
    /// The schedule's id.
    schedule_id: u32,
    /// True to pause, false to resume.
    paused: bool,
    desk: State<Desk>,
) -> anyhow::Result<Json<Schedule>> {
    desk.transact(move |db| {
        require_row(db, "schedules", "scheduleId", schedule_id)?;
        db.query_row_and_then(
            "UPDATE schedules SET paused = ? WHERE id = ? RETURNING *",
            params![paused, schedule_id],
            Schedule::read,
        )
        .map(Json)
    })
    .await
}

#[tool(
    what = "Delete a schedule for good.",
    use_when = "the user says \"delete that reminder\", \"we never need it again\" or \"删掉提醒\".",
    not_for = "a break, such as a holiday: use [`set_schedule_paused`].",
    output = "the schedule that was deleted.",
    gotcha = "there is no undo; \"stop\" and \"cancel for now\" mean pause.",
    group = "schedules",
    rename_all = "camelCase",
    destructive,
    confirm = format!("Delete the reminder \"{}\" for good?", reminder_of(&desk, schedule_id).await?),
    examples = [
        ("Delete reminder 4", {"scheduleId": 4}),
        ("We will never need schedule 9 again", {"scheduleId": 9}),
        ("把 6 号提醒彻底删掉", {"scheduleId": 6}),
    ]
)]
async fn remove_schedule(
    /// The schedule's id.
    schedule_id: u32,
    desk: State<Desk>,
) -> anyhow::Result<Json<Schedule>> {
    desk.transact(move |db| {
        let mut delete = db.prepare("DELETE FROM schedules WHERE id = ? RETURNING *")?;
        let deleted = delete.query_and_then([schedule_id], Schedule::read)?.next();
        deleted
            .ok_or_else(|| no_such_schedule(schedule_id))?
            .map(Json)
    })
    .await
}

/// The user knows a schedule by its text, so the question names that and not the id.
async fn reminder_of(desk: &Desk, schedule_id: u32) -> anyhow::Result<String> {
    desk.transact(move |db| {
        let select = "SELECT reminder FROM schedules WHERE id = ?";
        let reminder = db
            .query_row(select, [schedule_id], |row| row.get(0))
            .optional()?;
        Ok(reminder.ok_or_else(|| no_such_schedule(schedule_id))?)
    })
    .await
}

/// Without an example: a model would take another schedule's id and delete that one.
fn no_such_schedule(schedule_id: u32) -> ToolError {
    ToolError::new(format!(
        "There is no schedule {schedule_id}; it may be gone already. list_schedules shows the ids."
    ))
}

#[tool(
    what = "Show every reminder that is set up, paused ones too.",
    use_when = "the user asks \"what reminders do we have\" or \"有哪些定时任务\", or you need a schedule's id.",
    not_for = "the board of work: use [`Desk::list_tasks`].",
    output = "schedules with id, trigger and next time.",
    gotcha = "times are in UTC; convert them for the user.",
    group = "schedules",
    read_only,
    examples = [
        ("What reminders do we have?", {}),
        ("When does the stand-up reminder fire next?", {}),
        ("现在有哪些定时任务？", {}),
    ]
)]
pub(crate) async fn list_schedules(desk: State<Desk>) -> anyhow::Result<Json<Schedules>> {
    desk.transact(|db| {
        Ok(Json(Schedules {
            schedules: select(db, "true")?,
        }))
    })
    .await
}

impl Desk {
    /// Posts reminders as they come due, for as long as the program runs.
    pub async fn keep_time(self) {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            if let Err(error) = self.post_reminders_due_at(now()).await {
                tracing::error!("cannot post reminders: {error:#}");
            }
        }
    }

    /// Posts what is due at `time`, in Unix milliseconds. Runs that were missed count as one.
    pub async fn post_reminders_due_at(&self, time: i64) -> anyhow::Result<()> {
        self.transact(move |db| {
            for schedule in select(db, &format!("NOT paused AND next_run <= {time}"))? {
                let draft = Draft {
                    author: format!("schedule {}", schedule.id),
                    content: schedule.reminder,
                    ..Draft::default()
                };
                draft.post(db)?;
                let next_run = match schedule.trigger {
                    Trigger::Once { .. } => None,
                    repeating => repeating.first_after(time).ok(),
                };
                let update = "UPDATE schedules SET next_run = ? WHERE id = ?";
                db.execute(update, params![next_run, schedule.id])?;
            }
            Ok(())
        })
        .await
    }
}

impl Trigger {
    /// In Unix milliseconds.
    fn first_after(&self, time: i64) -> Result<i64, ToolError> {
        match self {
            Self::Interval { ms }
            | Self::Once {
                delay_ms: Some(ms),
                at: None,
            } => Ok(time + ms),
            Self::Once {
                delay_ms: None,
                at: Some(at),
            } => {
                let moment = at
                    .parse::<Timestamp>()
                    .ok()
                    .map(|moment| moment.as_millisecond())
                    .filter(|moment| *moment > time);
                moment.ok_or_else(|| {
                    ToolError::invalid(
                        "trigger.at",
                        at,
                        "a moment in the future",
                        rfc_3339(time + 3_600_000),
                    )
                })
            }
            Self::Once { .. } => Err(ToolError::invalid(
                "trigger",
                self,
                "exactly one of delayMs and at",
                Self::Once {
                    delay_ms: Some(60_000),
                    at: None,
                },
            )),
            Self::Cron {
                expression,
                timezone,
            } => {
                let start = Timestamp::from_millisecond(time)
                    .map_err(ToolError::internal)?
                    .in_tz(timezone);
                let start = start.map_err(|_| {
                    ToolError::invalid(
                        "trigger.timezone",
                        timezone,
                        "an IANA time zone",
                        "Asia/Shanghai",
                    )
                })?;
                let cron = expression
                    .parse::<Cron>()
                    .ok()
                    .filter(|_| expression.split_whitespace().count() == 5);
                let next = cron
                    .and_then(|cron| cron.find_next_occurrence(&start, false).ok())
                    .map(|next| next.timestamp().as_millisecond());
                next.ok_or_else(|| {
                    ToolError::invalid(
                        "trigger.expression",
                        expression,
                        "five cron fields that name a time to come",
                        "0 9 * * 1-5",
                    )
                })
            }
        }
    }
}

impl Schedule {
    fn read(row: &Row) -> anyhow::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            reminder: row.get("reminder")?,
            trigger: serde_json::from_str(&row.get::<_, String>("trigger")?)?,
            next_run: row.get::<_, Option<i64>>("next_run")?.and_then(rfc_3339),
            paused: row.get("paused")?,
        })
    }
}

fn select(db: &Connection, condition: &str) -> anyhow::Result<Vec<Schedule>> {
    db.prepare(&format!(
        "SELECT * FROM schedules WHERE {condition} ORDER BY id"
    ))?
    .query_and_then([], Schedule::read)?
    .collect()
}

fn now() -> i64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_millis() as i64)
}

fn rfc_3339(time: i64) -> Option<String> {
    Timestamp::from_millisecond(time)
        .ok()
        .map(|moment| moment.to_string())
}
