//! The state that all tools share.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::{Connection, Transaction, TransactionBehavior};

/// The database. Cloning is cheap.
#[derive(Clone)]
pub struct Desk(Arc<Mutex<Connection>>);

impl Desk {
    /// Opens or creates the database at `path`; `:memory:` keeps nothing.
    pub fn open(path: impl AsRef<Path>) -> rusqlite::Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(include_str!("schema.sql"))?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Runs `work` as one transaction, off the async threads. A `ToolError` that it returns reaches
    /// the model; any other error, such as SQLite's, goes to the log only.
    pub(crate) async fn transact<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let connection = Arc::clone(&self.0);
        let run = move || {
            let mut connection = connection.lock().unwrap_or_else(PoisonError::into_inner);
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        };
        tokio::task::spawn_blocking(run).await?
    }
}

/// Refuses an id that `table` lacks, with the newest real one as the example.
pub(crate) fn require_row(
    db: &Connection,
    table: &'static str,
    argument: &str,
    id: u32,
) -> anyhow::Result<()> {
    let query = format!(
        "SELECT EXISTS (SELECT 1 FROM {table} WHERE id = ?), (SELECT max(id) FROM {table})"
    );
    match db.query_row(&query, [id], |row| {
        Ok((row.get(0)?, row.get::<_, Option<u32>>(1)?))
    })? {
        (true, _) => Ok(()),
        (false, Some(newest)) => Err(toolspec::ToolError::invalid(
            argument,
            id,
            format!("an id that list_{table} shows"),
            newest,
        )
        .into()),
        (false, None) => Err(toolspec::ToolError::new(format!(
            "There are no {table} yet, so {argument} {id} names nothing."
        ))
        .into()),
    }
}
