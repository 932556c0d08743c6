//! The same expectations for both backends.

use super::*;

const MINUTE: Duration = Duration::from_secs(60);

fn key(name: &str) -> Key {
    Key::of(&[name])
}

/// Room for three records, and for ten bytes of finished ones.
async fn small_store(redis_url: Option<&str>, namespace: &str, when_full: WhenFull) -> Store {
    let limits = Limits {
        max_records: 3,
        max_finished_bytes: 10,
        when_full,
    };
    let store = Store::open(redis_url, key(namespace), limits).await;
    store.unwrap()
}

async fn reserve(store: &Store, name: &str, lifetime: Duration) -> Reservation {
    store.reserve(key(name), "start", lifetime).await.unwrap()
}

async fn read(store: &Store, name: &str) -> Option<Record> {
    store.read(key(name)).await.unwrap()
}

async fn finish(store: &Store, name: &str, text: &str) -> Write {
    store.finish(key(name), text).await.unwrap()
}

async fn the_first_outcome_stands(redis_url: Option<&str>) {
    let store = small_store(redis_url, "outcomes", WhenFull::Refuse).await;
    assert_eq!(finish(&store, "a", "early").await, Write::NotRunning);
    assert_eq!(read(&store, "a").await, None);

    assert_eq!(reserve(&store, "a", MINUTE).await, Reservation::New);
    assert_eq!(store.renew(key("a"), "half").await, Ok(Write::Stored));
    assert_eq!(reserve(&store, "a", MINUTE).await, Reservation::Duplicate);
    assert_eq!(
        read(&store, "a").await,
        Some(Record::Running("half".into()))
    );

    assert_eq!(finish(&store, "a", "完").await, Write::Stored);
    assert_eq!(finish(&store, "a", "other").await, Write::NotRunning);
    assert_eq!(store.renew(key("a"), "late").await, Ok(Write::NotRunning));
    assert_eq!(read(&store, "a").await, Some(Record::Finished("完".into())));
}

async fn a_refusing_store_loses_nothing(redis_url: Option<&str>) {
    let store = small_store(redis_url, "refusing", WhenFull::Refuse).await;
    for name in ["a", "b"] {
        reserve(&store, name, MINUTE).await;
    }
    finish(&store, "a", "eleven long").await;
    assert_eq!(reserve(&store, "c", MINUTE).await, Reservation::StoreFull);
    finish(&store, "b", "eleven long").await;
    for name in ["a", "b"] {
        let whole = Record::Finished("eleven long".into());
        assert_eq!(read(&store, name).await, Some(whole));
    }
}

async fn a_discarding_store_keeps_the_keys(redis_url: Option<&str>) {
    let store = small_store(redis_url, "discarding", WhenFull::DiscardOldest).await;
    for name in ["c", "b", "a"] {
        assert_eq!(reserve(&store, name, MINUTE).await, Reservation::New);
        finish(&store, name, "five!").await;
    }
    assert_eq!(reserve(&store, "c", MINUTE).await, Reservation::Duplicate);
    assert_eq!(read(&store, "c").await, Some(Record::Discarded));
    let kept = Record::Finished("five!".into());
    assert_eq!(read(&store, "b").await, Some(kept));
    assert_eq!(reserve(&store, "d", MINUTE).await, Reservation::StoreFull);
}

async fn expiry_makes_room_and_a_duplicate_puts_it_off(redis_url: Option<&str>) {
    let store = small_store(redis_url, "expiring", WhenFull::Refuse).await;
    let lifetime = Duration::from_secs(2);
    for name in ["a", "b", "c"] {
        reserve(&store, name, lifetime).await;
    }
    finish(&store, "a", "eleven long").await;
    reserve(&store, "b", MINUTE).await;
    tokio::time::sleep(2 * lifetime).await;

    assert_eq!(read(&store, "a").await, None);
    assert_eq!(reserve(&store, "b", MINUTE).await, Reservation::Duplicate);
    assert_eq!(reserve(&store, "a", MINUTE).await, Reservation::New);
    assert_eq!(reserve(&store, "d", MINUTE).await, Reservation::New);
    assert_eq!(reserve(&store, "e", MINUTE).await, Reservation::StoreFull);
}

async fn meets_every_expectation(redis_url: Option<&str>) {
    the_first_outcome_stands(redis_url).await;
    a_refusing_store_loses_nothing(redis_url).await;
    a_discarding_store_keeps_the_keys(redis_url).await;
    expiry_makes_room_and_a_duplicate_puts_it_off(redis_url).await;
}

#[test]
fn a_key_tells_its_parts_apart() {
    assert_ne!(Key::of(&["ab", "c"]), Key::of(&["a", "bc"]));
}

#[tokio::test(start_paused = true)]
async fn in_memory() {
    meets_every_expectation(None).await;
}

#[cfg(all(unix, feature = "redis"))]
#[tokio::test]
#[ignore = "needs redis-server, and waits out a lease"]
async fn in_redis() {
    use std::process::{Child, Command, Stdio};

    struct KilledOnDrop(Child);

    impl Drop for KilledOnDrop {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }

    let socket = std::env::temp_dir().join(format!("toolspec-{}", crate::text::unique_id()));
    let server = Command::new("redis-server")
        .args(["--port", "0", "--save", "", "--unixsocket"])
        .arg(&socket)
        .stdout(Stdio::null())
        .spawn();
    let _server = KilledOnDrop(server.unwrap());
    while !socket.exists() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let url = format!("redis+unix://{}", socket.display());
    meets_every_expectation(Some(&url)).await;

    let store = small_store(Some(&url), "leases", WhenFull::Refuse).await;
    for name in ["renewed", "silent"] {
        reserve(&store, name, MINUTE).await;
    }
    for _ in 0..3 {
        tokio::time::sleep(LEASE * 2 / 5).await;
        store.renew(key("renewed"), "busy").await.unwrap();
    }
    let running = Record::Running("busy".into());
    assert_eq!(read(&store, "renewed").await, Some(running));
    let abandoned = Record::Abandoned("start".into());
    assert_eq!(read(&store, "silent").await, Some(abandoned));
    assert_eq!(finish(&store, "silent", "late").await, Write::NotRunning);
    std::fs::remove_file(socket).unwrap();
}
