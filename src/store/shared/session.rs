//! A node's one writing connection, and the locks that it holds.

use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::{
    model::{Name, Refusal, is_copy},
    store::{
        Store,
        coordinator::Membership,
        copies::COPY,
        error::{Error, Result},
        link::Access,
        sql::{Cell, Db},
        writer::Writer,
    },
};

/// PostgreSQL ends the session of a node that says nothing for this long, which frees its zones.
pub const SESSION_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub enum LockStep {
    Take,
    /// A lock ends with its session, though the node may have rejoined since.
    Check,
    Free,
}

pub fn is_true(cell: &Cell) -> bool {
    matches!(cell, Cell::Bool(true) | Cell::Int(1))
}

/// For a statement that gives one boolean.
pub fn holds(db: &mut Db, sql: &str, parameters: &[Cell]) -> Result<bool> {
    Ok(db.one(sql, parameters, |row| Ok(is_true(&row[0])))? == Some(true))
}

const LOCKS: &str = "FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 1 \
                     AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

/// The session that holds each lock.
pub fn holders(db: &mut Db) -> Result<FxHashMap<i64, i64>> {
    let sql = format!("SELECT classid::bigint << 32 | objid::bigint, pid {LOCKS}");
    Ok(db.all(&sql, &[], |row| Ok((row[0].int()?, row[1].int()?)))?.into_iter().collect())
}

pub fn try_lock(db: &mut Db, key: i64) -> Result<bool> {
    holds(db, "SELECT pg_try_advisory_lock($1)", &[Cell::Int(key)])
}

pub fn unlock(db: &mut Db, key: i64) -> Result<()> {
    db.execute("SELECT pg_advisory_unlock($1)", &[Cell::Int(key)])
}

impl Store {
    /// This node's boot number, and where the others reach it.
    pub async fn identity(&self) -> Option<(u32, String)> {
        self.on_writer(|writer| Some((writer.ids.next().boot(), writer.membership.as_ref()?.inbox.clone()))).await?
    }

    /// Gives up every lock, and every change that is not yet durable.
    pub async fn resign(&self) {
        self.on_writer(Writer::resign).await;
    }

    /// How long it is since the writing connection last began a statement.
    pub fn silence(&self) -> Duration {
        self.0.queue.pulse.silence()
    }

    /// False if another node has it, or if it is a copy that has closed since it was last heard of.
    pub async fn lock_zone(&self, zone: Name) -> Result<bool, Refusal> {
        let wanted = "SELECT EXISTS (SELECT 1 FROM dormouse_copy WHERE name = $1 AND open = 1) \
                      OR EXISTS (SELECT 1 FROM dormouse_arrival WHERE zone = $1)";
        self.as_member(move |db, me| match try_lock(db, me.zone_lock(&zone))? {
            // It is listed before those who wait for it are taken in, so that no roster is without it.
            true if is_copy(&zone) && holds(db, wanted, &[(*zone).into()])? => {
                db.upsert(&COPY, [(*zone).into(), Cell::Int(1)]).map(|()| true)
            }
            true if is_copy(&zone) => unlock(db, me.zone_lock(&zone)).map(|()| false),
            locked => Ok(locked),
        })
        .await
    }

    /// Commits all that waits first, so that the next owner loads it.
    pub async fn unlock_zone(&self, zone: Name) -> Result<(), Refusal> {
        self.after_commit(move |db, me| unlock(db, me.zone_lock(&zone))).await
    }

    /// The lock that lets one node at a time undo a cause.
    pub async fn undo_lock(&self, step: LockStep) -> Result<(), Refusal> {
        let change = move |db: &mut Db, me: &Membership| match step {
            LockStep::Take => try_lock(db, me.undo_lock()),
            LockStep::Check => holders(db).map(|all| all.get(&me.undo_lock()) == all.get(&me.node_lock(&me.inbox))),
            LockStep::Free => unlock(db, me.undo_lock()).map(|()| true),
        };
        let why = match step {
            LockStep::Take => "Another undo is under way; try again when it has ended.",
            _ => "This node lost its connection during the undo; ask again for the rest.",
        };
        self.as_member(change).await?.then_some(()).ok_or_else(|| Refusal::new("unavailable", why))
    }

    /// Runs one transaction on the writing connection. Nobody can say which locks a failure left, so it ends them all.
    pub(super) async fn as_member<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Db, &Membership) -> Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        refusal(self.on_writer(|writer| writer.as_member(work)).await)
    }

    pub(super) async fn after_commit<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Db, &Membership) -> Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        refusal(self.on_writer(|writer| writer.commit().and_then(|_| writer.as_member(work))).await)
    }
}

pub fn refusal<T>(outcome: Option<Result<T>>) -> Result<T, Refusal> {
    let outcome = outcome.unwrap_or_else(|| Err(Error::failed("it is closed")));
    outcome.map_err(|error| Refusal::new("unavailable", format!("The database is not available now: {error}.")))
}

impl Writer {
    pub(super) fn as_member<T>(&mut self, work: impl FnOnce(&mut Db, &Membership) -> Result<T>) -> Result<T> {
        let me = self.membership.as_ref().ok_or_else(|| Error::failed("this server is not in a cluster"))?;
        self.link.transaction(Access::Write, |db| work(db, me)).inspect_err(|_| self.link.disconnect())
    }

    pub(super) fn resign(&mut self) {
        self.link.disconnect();
        drop(self.queue.discard(true));
    }
}
