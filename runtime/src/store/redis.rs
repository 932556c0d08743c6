//! The store that replicas share. Its logic is in `redis.lua`; this file keeps the connection.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{Client, ConnectionAddr, InfoDict, RedisError, RedisResult, Script, ScriptInvocation};

use super::{
    Key, LEASE, Limits, REDIS_VARIABLE, Record, Reservation, Unreachable, WhenFull, Write,
};
use crate::text::unique_id;

/// The limit for connecting, and for each reply.
const REPLY_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Redis {
    client: Client,
    /// Replaced after a failure. The manager reconnects by itself only when it sees the connection
    /// close, and not after a timeout or when a failover has made the server read-only.
    connection: Mutex<Arc<ConnectionManager>>,
    script: Script,
    prefix: String,
    limits: Limits,
}

/// What the script returns.
struct Reply {
    outcome: String,
    text: String,
}

impl Redis {
    pub(super) async fn connect(url: &str, namespace: Key, limits: Limits) -> Result<Self, String> {
        let client = Client::open(url).map_err(|_| {
            format!("{REDIS_VARIABLE} is no Redis URL; write redis://HOST:PORT, or rediss://HOST:PORT for TLS")
        })?;
        if let ConnectionAddr::TcpTls { .. } = client.get_connection_info().addr() {
            choose_tls_provider();
        }
        let mut connection = lazy_connection(&client).map_err(cannot_use)?;
        check_server(&mut connection).await?;
        let redis = Self {
            client,
            connection: Mutex::new(Arc::new(connection)),
            script: Script::new(include_str!("redis.lua")),
            prefix: format!("toolspec:{}", hex::encode(&namespace.0[..8])),
            limits,
        };
        // A server that forbids scripts should fail the start, and not the first call.
        let probe = redis.invocation("read", namespace, "", Duration::ZERO);
        redis.send(&probe).await.map_err(cannot_use)?;
        Ok(redis)
    }

    pub(super) async fn reserve(
        &self,
        key: Key,
        text: &str,
        lifetime: Duration,
    ) -> Result<Reservation, Unreachable> {
        let reply = self.run("reserve", key, text, lifetime).await?;
        Ok(match reply.outcome.as_str() {
            "new" => Reservation::New,
            "duplicate" => Reservation::Duplicate,
            _ => Reservation::StoreFull,
        })
    }

    pub(super) async fn read(&self, key: Key) -> Result<Option<Record>, Unreachable> {
        let Reply { outcome, text } = self.run("read", key, "", Duration::ZERO).await?;
        Ok(match outcome.as_str() {
            "running" => Some(Record::Running(text.into())),
            "finished" => Some(Record::Finished(text.into())),
            "abandoned" => Some(Record::Abandoned(text.into())),
            "discarded" => Some(Record::Discarded),
            _ => None,
        })
    }

    pub(super) async fn renew(&self, key: Key, text: &str) -> Result<Write, Unreachable> {
        self.write("renew", key, text).await
    }

    pub(super) async fn finish(&self, key: Key, text: &str) -> Result<Write, Unreachable> {
        self.write("finish", key, text).await
    }

    async fn write(&self, operation: &str, key: Key, text: &str) -> Result<Write, Unreachable> {
        let reply = self.run(operation, key, text, Duration::ZERO).await?;
        Ok(match reply.outcome.as_str() {
            "stored" => Write::Stored,
            _ => Write::NotRunning,
        })
    }

    /// Runs an operation of the script. If it fails, runs it once more on a new connection.
    async fn run(
        &self,
        operation: &str,
        key: Key,
        text: &str,
        lifetime: Duration,
    ) -> Result<Reply, Unreachable> {
        let invocation = self.invocation(operation, key, text, lifetime);
        if let Ok(reply) = self.send(&invocation).await {
            return Ok(reply);
        }
        self.send(&invocation).await.map_err(|error| {
            tracing::error!(%error, operation, "Redis failed, also on a new connection");
            Unreachable
        })
    }

    fn invocation(
        &self,
        operation: &str,
        key: Key,
        text: &str,
        lifetime: Duration,
    ) -> ScriptInvocation<'_> {
        let prefix = &self.prefix;
        let when_full = match self.limits.when_full {
            WhenFull::Refuse => "refuse",
            WhenFull::DiscardOldest => "discard_oldest",
        };
        let attempt = unique_id();
        let mut invocation = self.script.prepare_invoke();
        invocation
            .key(format!("{prefix}:record:{}", hex::encode(key.0)))
            .key(format!("{prefix}:expiries"))
            .key(format!("{prefix}:finished"))
            .key(format!("{prefix}:sizes"))
            .arg(operation)
            .arg(text)
            .arg(lifetime.as_millis())
            .arg(attempt)
            .arg(LEASE.as_millis())
            .arg(self.limits.max_records)
            .arg(self.limits.max_finished_bytes)
            .arg(when_full);
        invocation
    }

    async fn send(&self, invocation: &ScriptInvocation<'_>) -> RedisResult<Reply> {
        let current = || {
            self.connection
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let used = Arc::clone(&current());
        let mut connection = ConnectionManager::clone(&used);
        match invocation.invoke_async(&mut connection).await {
            Ok((outcome, text)) => Ok(Reply { outcome, text }),
            Err(error) => {
                // Of the calls that failed together, only the first replaces the connection.
                let mut current = current();
                if Arc::ptr_eq(&current, &used) {
                    *current = Arc::new(lazy_connection(&self.client)?);
                }
                Err(error)
            }
        }
    }
}

/// A connection that opens when it is first used.
fn lazy_connection(client: &Client) -> RedisResult<ConnectionManager> {
    let config = ConnectionManagerConfig::new()
        .set_connection_timeout(Some(REPLY_TIME))
        .set_response_timeout(Some(REPLY_TIME))
        .set_number_of_retries(0);
    ConnectionManager::new_lazy_with_config(client.clone(), config)
}

/// rustls panics in a program that links two providers and has chosen neither.
fn choose_tls_provider() {
    // An error says that the program has made its own choice, which then holds.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
}

async fn check_server(connection: &mut ConnectionManager) -> Result<(), String> {
    let info: InfoDict = match redis::cmd("INFO").query_async(connection).await {
        Ok(info) => info,
        // A user may be allowed the script's commands and not this one.
        Err(error) if error.code() == Some("NOPERM") => return Ok(()),
        Err(error) => return Err(cannot_use(error)),
    };
    if info.get("cluster_enabled") == Some(1) {
        return Err(format!(
            "Redis Cluster is not supported; point {REDIS_VARIABLE} at a single primary"
        ));
    }
    let has_memory_limit = info.get::<u64>("maxmemory").is_some_and(|bytes| bytes > 0);
    let policy = info.get::<String>("maxmemory_policy");
    if has_memory_limit && policy.is_some_and(|policy| policy != "noeviction") {
        tracing::warn!(
            "Redis may evict records, which loses tasks and lets a webhook call run twice; set its maxmemory-policy to noeviction"
        );
    }
    Ok(())
}

fn cannot_use(error: RedisError) -> String {
    // The details of other errors may repeat the URL, and so its password.
    let reason = if error.is_io_error() {
        error.to_string()
    } else {
        error.code().unwrap_or(error.category()).to_owned()
    };
    format!("cannot use Redis ({reason}); check {REDIS_VARIABLE}")
}
