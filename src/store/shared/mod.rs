//! A PostgreSQL database that the nodes of a cluster share. Advisory locks say who is alive and who runs what.
//!
//! Every lock of a node is held by its one writing connection. That connection never mends itself: once it is lost,
//! nothing is written until [`Store::rejoin`], which first throws away all that waited.

mod arrivals;
mod entry;
mod reload;
mod roster;

use std::{sync::Arc, time::Duration};

pub use reload::ReloadOutcome;
pub use roster::{Member, Roster};
use sha2::{Digest, Sha256};

pub(super) use self::{arrivals::ARRIVAL, entry::DISBAND};
use super::{
    Store,
    error::{Error, OpenError, Result},
    link::{Access, Address},
    sql::{Cell, Db},
    threads,
    writer::Writer,
};
use crate::{
    content::Content,
    model::{Millis, Name, Refusal},
};

/// PostgreSQL ends the session of a node that says nothing for this long, which frees its zones.
pub const SESSION_TIMEOUT: Duration = Duration::from_secs(5);

/// Who this process is among the nodes.
#[derive(Clone)]
pub struct Membership {
    name: String,
    /// Random, and known only to those who can read this database.
    inbox: String,
    locks: Locks,
}

/// Advisory locks belong to a database, and a world to one of its schemas.
#[derive(Clone, Default)]
struct Locks {
    schema: String,
}

impl Locks {
    fn key(&self, kind: &str, name: &str) -> i64 {
        let hash = Sha256::digest(format!("dormouse\0{}\0{kind}\0{name}", self.schema));
        hash[..8].iter().fold(0, |key, byte| key << 8 | i64::from(*byte))
    }

    fn zone(&self, name: &str) -> i64 {
        self.key("zone", name)
    }

    fn node(&self, inbox: &str) -> i64 {
        self.key("node", inbox)
    }

    /// Held by a node that is entering or is leading a reload, so that the two never overlap.
    fn door(&self) -> i64 {
        self.key("door", "")
    }
}

/// For a statement that gives one boolean.
fn holds(db: &mut Db, sql: &str, parameters: &[Cell]) -> Result<bool> {
    Ok(db.one(sql, parameters, |row| Ok(row[0] == Cell::Bool(true)))? == Some(true))
}

fn try_lock(db: &mut Db, key: i64) -> Result<bool> {
    holds(db, "SELECT pg_try_advisory_lock($1)", &[Cell::Int(key)])
}

fn unlock(db: &mut Db, key: i64) -> Result<()> {
    db.execute("SELECT pg_advisory_unlock($1)", &[Cell::Int(key)])
}

/// Why a node could not come back.
pub enum Exclusion {
    /// The cluster has reloaded, to the content with this fingerprint.
    OtherContent(String),
    Failure(String),
}

impl Store {
    /// As [`Store::open`], for one node of several. Only the first of them fits the saved data to its content.
    pub fn join(url: &str, content: &Content, save_every: Millis, name: &str) -> Result<Self, OpenError> {
        let address = Address::parse(url)?;
        if !matches!(address, Address::Postgres(_)) {
            let message = "the nodes of a cluster share one database, so `nats` needs a postgres:// `database`".into();
            return Err(OpenError { message, problems: Vec::new() });
        }
        threads::outside_runtime(|| {
            let writer = entry::first(&address, content, save_every, name);
            let writer =
                writer.map_err(|error| OpenError::new(format_args!("join the cluster at {address}"), error))?;
            Self::threaded(writer, &address)
        })
    }

    /// This node's boot number, and where the others reach it.
    pub async fn identity(&self) -> Option<(u32, String)> {
        self.on_writer(|writer| Some((writer.ids.next().boot(), writer.membership.as_ref()?.inbox.clone()))).await?
    }

    /// Gives up every lock, and every change that is not yet durable.
    pub async fn resign(&self) {
        self.on_writer(Writer::resign).await;
    }

    /// Resigns, and enters again with no zones.
    pub async fn rejoin(&self, content: Arc<Content>) -> Result<(), Exclusion> {
        let outcome = self.on_writer(move |writer| entry::again(writer, &content)).await;
        outcome.unwrap_or_else(|| Err(Exclusion::Failure("the store is closed".into())))
    }

    /// How long it is since the writing connection last began a statement.
    pub fn silence(&self) -> Duration {
        self.0.queue.pulse.silence()
    }

    /// False if another node has it.
    pub async fn lock_zone(&self, zone: Name) -> Result<bool, Refusal> {
        self.as_member(move |db, me| try_lock(db, me.locks.zone(&zone))).await
    }

    /// Commits all that waits first, so that the next owner loads it.
    pub async fn unlock_zone(&self, zone: Name) -> Result<(), Refusal> {
        self.after_commit(move |db, me| unlock(db, me.locks.zone(&zone))).await
    }

    /// Runs one transaction on the writing connection. Nobody can say which locks a failure left, so it ends them all.
    async fn as_member<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Db, &Membership) -> Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        refusal(self.on_writer(|writer| writer.as_member(work)).await)
    }

    async fn after_commit<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Db, &Membership) -> Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        refusal(self.on_writer(|writer| writer.commit().and_then(|_| writer.as_member(work))).await)
    }
}

fn refusal<T>(outcome: Option<Result<T>>) -> Result<T, Refusal> {
    let outcome = outcome.unwrap_or_else(|| Err(Error::failed("it is closed")));
    outcome.map_err(|error| Refusal::new("unavailable", format!("The database is not available now: {error}.")))
}

impl Writer {
    fn as_member<T>(&mut self, work: impl FnOnce(&mut Db, &Membership) -> Result<T>) -> Result<T> {
        let me = self.membership.as_ref().ok_or_else(|| Error::failed("this server is not in a cluster"))?;
        self.link.transaction(Access::Write, |db| work(db, me)).inspect_err(|_| self.link.disconnect())
    }

    fn resign(&mut self) {
        self.link.disconnect();
        drop(self.queue.discard(true));
    }
}
