//! The notifications that wait for each hook. One is saved in order with what caused it, and is sent only once durable.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{
    accounts::tables::now,
    error::Result,
    sql::{
        Cell, Db, Shape,
        Storage::{Int, Text},
    },
};
use crate::model::{Change, Id, Millis, Name, Notification, Row};

/// For each hook. A further one is dropped, and counted.
const MAX_WAITING: u64 = 10_000;

/// How many names of hooks that the settings lack are logged.
const MAX_UNKNOWN_LOGGED: usize = 100;

const TABLE: &str = "dormouse_notification";

pub static NOTIFICATION: LazyLock<Shape> = LazyLock::new(|| {
    Shape::new(TABLE, 1, [("id", Int), ("hook", Text), ("body", Text), ("made", Int), ("due", Int), ("tries", Int)])
});

#[derive(Default)]
pub struct Hooks {
    pub known: Mutex<BTreeMap<Name, Arc<Hook>>>,
    unknown: Mutex<BTreeSet<Name>>,
    /// The simulator sends nothing, and keeps them for its tests.
    pub captured: Mutex<Vec<Notification>>,
}

#[derive(Default)]
pub struct Hook {
    pub name: Name,
    /// Counts those on their way to the database too, so that an outage cannot pile them up.
    pub waiting: AtomicU64,
    pub sent: AtomicU64,
    pub expired: AtomicU64,
    pub dropped: AtomicU64,
    /// Rung when a new one is durable.
    pub arrived: Notify,
    overflowing: AtomicBool,
}

/// A notification whose turn has come. Its dates are real ones.
pub struct Delivery {
    pub id: i64,
    pub body: String,
    pub made: i64,
    /// This one included.
    pub tries: u32,
}

impl Hook {
    pub fn new(name: Name) -> Self {
        Self { name, ..Self::default() }
    }
}

impl Delivery {
    pub fn age(&self) -> Duration {
        Duration::from_millis((now() - self.made).max(0) as u64)
    }
}

impl Hooks {
    /// The changes that queue it, which are none if it is dropped.
    pub fn admit(&self, id: Id, Notification { hook: name, body }: Notification) -> Vec<Change> {
        let Some(hook) = self.known.lock().get(&name).cloned() else {
            let mut unknown = self.unknown.lock();
            if unknown.len() < MAX_UNKNOWN_LOGGED && unknown.insert(name.clone()) {
                log::warn!("a script notified the hook {name:?}, which the settings do not name, so nothing is sent");
            }
            return Vec::new();
        };
        let full =
            hook.waiting.fetch_update(Relaxed, Relaxed, |count| (count < MAX_WAITING).then_some(count + 1)).is_err();
        if !hook.overflowing.swap(full, Relaxed) && full {
            log::error!("{MAX_WAITING} notifications wait for the hook `{name}`, so new ones are dropped");
        }
        if full {
            hook.dropped.fetch_add(1, Relaxed);
            return Vec::new();
        }
        let (key, now) = ([(id.to_bits() as i64).into()], now());
        let row = Row::put(TABLE, key, [name.into(), body.into(), now.into(), now.into(), 0.into()]);
        vec![Change::Row(row), Change::Then(Box::new(move || hook.arrived.notify_one()))]
    }

    pub fn capture(&self, notification: Notification) {
        let mut captured = self.captured.lock();
        if captured.len() < MAX_WAITING as usize {
            captured.push(notification);
        }
    }
}

/// Deletes what waits for any hook but these, and gives their names.
pub fn keep_only(db: &mut Db, hooks: &[Name]) -> Result<Vec<String>> {
    let mut others =
        db.all("SELECT DISTINCT hook FROM dormouse_notification", &[], |row| row[0].text().map(String::from))?;
    others.retain(|other| hooks.iter().all(|hook| **hook != **other));
    for other in &others {
        db.execute("DELETE FROM dormouse_notification WHERE hook = $1", &[other.as_str().into()])?;
    }
    Ok(others)
}

pub fn count(db: &mut Db, hook: &str) -> Result<u64> {
    let sql = "SELECT count(*) FROM dormouse_notification WHERE hook = $1";
    Ok(db.one(sql, &[hook.into()], |row| row[0].int())?.unwrap_or(0))
}

/// The id of the next, and when it is due.
pub fn next(db: &mut Db, hook: &str) -> Result<Option<(i64, i64)>> {
    let sql = "SELECT id, due FROM dormouse_notification WHERE hook = $1 ORDER BY due, id LIMIT 1";
    db.one(sql, &[hook.into()], |row| Ok((row[0].int()?, row[1].int()?)))
}

/// Keeps other nodes from it for `lease`. `None` if one of them was first.
pub fn claim(db: &mut Db, id: i64, lease: Millis) -> Result<Option<Delivery>> {
    let sql = "UPDATE dormouse_notification SET due = $3, tries = tries + 1 WHERE id = $1 AND due <= $2 \
        RETURNING body, made, tries";
    let read =
        |row: &[Cell]| Ok(Delivery { id, body: row[0].text()?.into(), made: row[1].int()?, tries: row[2].int()? });
    db.one(sql, &[id, now(), now() + lease as i64].map(Cell::Int), read)
}

/// With no time to try it again, it is deleted.
pub fn release(db: &mut Db, id: i64, due: Option<i64>) -> Result<()> {
    match due {
        Some(due) => db.execute("UPDATE dormouse_notification SET due = $2 WHERE id = $1", &[id, due].map(Cell::Int)),
        None => db.execute("DELETE FROM dormouse_notification WHERE id = $1", &[Cell::Int(id)]),
    }
}
