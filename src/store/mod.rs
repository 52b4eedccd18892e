//! Saved data and accounts, in SQLite or PostgreSQL.
//!
//! Zones hand their changes to a [`queue`], which merges them. One [`writer`] commits all that waits in one
//! transaction, so the database always holds the world as it was after some call to [`Store::write`].

mod accounts;
mod batch;
mod coordinator;
mod copies;
mod deleted;
mod error;
mod evolve;
mod format;
mod goods;
mod handle;
mod history;
mod history_calls;
mod hook_queue;
mod hooks;
mod layout;
mod link;
mod load;
mod occupancy;
mod offline;
mod overflow;
mod painted;
mod parcel_rows;
mod parcels;
mod queue;
mod reader;
mod rows;
mod scratch;
mod shared;
mod signing_in;
mod sql;
mod staff;
mod staff_tables;
mod table_rows;
#[cfg(test)]
mod tests;
mod threads;
mod uniques;
mod upgrade;
mod writer;

use std::{io, sync::Arc, thread};

pub use accounts::{Identity, TokenWatch};
pub use error::OpenError;
pub use evolve::{Evolved, Renames};
pub use handle::Store;
pub use history::gains::{Gain, Gains};
pub use hook_queue::HookQueue;
pub use hooks::Delivery;
pub use load::ZonePart;
pub use offline::{audit, backup, plan};
pub use queue::Stats;
pub use scratch::Scratch;
#[cfg(test)]
pub use scratch::audit_every_commit;
#[cfg(test)]
pub use shared::tests::{Broken, CommitFault, FakePostgres};
pub use shared::{Exclusion, LockStep, Member, ReloadOutcome, Roster, SESSION_TIMEOUT};
pub use signing_in::FirstTime;
#[cfg(any(test, fuzzing))]
pub use sql::server::Server;
pub use staff::LogQuery;
use tokio::sync::{mpsc::UnboundedSender, oneshot};

use self::{
    accounts::Hasher,
    error::{Error, Result, unavailable},
    evolve::Evolution,
    handle::{Engine, Handle},
    link::{Access, Address, DbConnection},
    reader::Reader,
    writer::{PATIENCE, Writer},
};
use crate::{
    content::Content,
    model::{Change, Id, Ids, Millis, Name, Problem, Record, Refusal},
};

impl Store {
    /// Locks the database, fits it to the content, and takes the next boot number. Blocks until that is durable.
    pub fn open(url: &str, content: &Content, save_every: Millis) -> Result<Self, OpenError> {
        let address = Address::parse(url)?;
        threads::outside_runtime(|| {
            let writer = Writer::open(&address, content, save_every);
            let writer = writer.map_err(|error| OpenError::new(format_args!("open the database {address}"), error))?;
            Self::threaded(writer, &address)
        })
    }

    fn threaded(writer: Writer, address: &Address) -> Result<Self, OpenError> {
        let keeps_everything = !matches!(address, Address::Memory(_));
        Self::around(writer, keeps_everything, |writer| {
            let reader = keeps_everything.then(|| Reader::start(address)).transpose()?;
            thread::Builder::new().name("store".into()).stack_size(threads::STACK_BYTES).spawn(|| writer.run())?;
            Ok(Engine::Threaded(reader))
        })
    }

    fn around(
        writer: Writer,
        keeps_everything: bool,
        start: impl FnOnce(Writer) -> io::Result<Engine>,
    ) -> Result<Self, OpenError> {
        let (queue, layout, ids) = (writer.queue.clone(), writer.layout.clone(), writer.ids.clone());
        let engine = start(writer).map_err(|error| OpenError::new("start a thread", Error::failed(error)))?;
        let (hasher, sessions) = (Hasher::new(matches!(engine, Engine::Threaded(_))), Arc::default());
        Ok(Self(Arc::new(Handle {
            queue,
            layout,
            ids,
            keeps_everything,
            engine,
            hasher,
            sessions,
            known_staff: Default::default(),
            hooks: Default::default(),
        })))
    }

    pub fn ids(&self) -> Arc<Ids> {
        self.0.ids.clone()
    }

    /// False for `memory`, which holds only accounts and what [`Change::Keep`] gives it.
    pub fn keeps_everything(&self) -> bool {
        self.0.keeps_everything
    }

    /// Never waits for the database. One call is never split between commits, and calls keep their order.
    pub fn write(&self, mut changes: Vec<Change>) {
        self.queue_notifications(&mut changes);
        if !self.keeps_everything() {
            changes.retain(|change| {
                matches!(
                    change,
                    Change::Evacuate(_)
                        | Change::Keep(_)
                        | Change::Post(_)
                        | Change::Claim { .. }
                        | Change::Delete { .. }
                        | Change::Row(_)
                        | Change::Then(_)
                        | Change::Hurry
                )
            });
        }
        match self.manual() {
            _ if changes.is_empty() => {}
            Some(manual) if self.healthy() => manual.calls.lock().push_back(changes),
            _ => self.0.queue.write(changes),
        }
    }

    /// False from a failed or hung commit until the next good one.
    pub fn healthy(&self) -> bool {
        self.0.queue.healthy()
    }

    pub fn stats(&self) -> Stats {
        self.0.queue.stats()
    }

    /// Succeeds once all that was written before is durable. If the database is failing, this tries it once more.
    pub async fn flush(&self) -> Result<(), Refusal> {
        self.commit();
        self.once_committed(self.0.queue.flush()).await
    }

    /// Saves what waits, giving a failing database some seconds to return, and unlocks it. Later writes are dropped.
    pub async fn close(&self) -> Result<(), Refusal> {
        self.commit();
        if let Engine::Threaded(Some(reader)) = &self.0.engine
            && self.healthy()
        {
            // The last connection to close folds SQLite's log into the file, and only the writer may.
            let spare = reader.spare.clone();
            let disconnect = move |link: &mut DbConnection| {
                drop(spare.lock().take());
                link.disconnect();
                Ok(())
            };
            let _ = self.look_up(disconnect).await;
        }
        let (reply, answer) = oneshot::channel();
        let was_open = self.0.queue.close(Box::new(|writer| drop(reply.send(writer.close()))));
        let cause = match self.manual() {
            Some(_) => None,
            None if was_open => {
                self.await_writer(answer, PATIENCE).await.unwrap_or(Err(Error::failed("it does not answer"))).err()
            }
            None => (self.stats().waiting > 0).then(|| Error::failed("it was closed before")),
        };
        let lost =
            |cause| format!("The database failed: {cause}. Entities with unsaved changes: {}.", self.stats().waiting);
        cause.map_or(Ok(()), |cause| Err(Refusal::new("unavailable", lost(cause))))
    }

    /// It follows [`Self::load_zone`] or a reload, which have flushed all that the zone wrote.
    pub async fn load_painted(&self, zone: &Name) -> Result<Vec<crate::model::PaintedTile>, Refusal> {
        if !self.keeps_everything() {
            self.flush().await?;
        }
        let zone = zone.clone();
        self.look_up(move |link| link.transaction(Access::Read, |db| painted::load(db, &zone))).await
    }

    /// Every entity of the zone but players' characters, and its map's objects, as of one moment.
    /// A large zone's first parts go to `early` while the rest is read, which may yet fail.
    pub async fn load_zone(&self, zone: &str, early: Option<UnboundedSender<ZonePart>>) -> Result<ZonePart, Refusal> {
        if !self.keeps_everything() {
            return Ok(Default::default());
        }
        self.flush().await?;
        let (name, layout) = (Name::from(zone), self.0.layout.clone());
        let load = move |link: &mut DbConnection| {
            let layout = layout.read();
            link.transaction(Access::Read, |db| load::zone(db, &layout, &name, early))
        };
        let loaded = match &self.0.engine {
            Engine::Threaded(Some(reader)) => reader.read_at_length(load).await,
            _ => self.on_writer(move |writer| load(&mut writer.link)).await,
        };
        let failed = |error| Refusal::new("unavailable", format!("The zone `{zone}` cannot be loaded: {error}."));
        loaded.ok_or_else(unavailable)?.map_err(failed)
    }

    pub async fn open_copies(&self) -> Result<Vec<Name>, Refusal> {
        self.look_up(|link| link.transaction(Access::Read, copies::open)).await
    }

    /// Sees writes that are still waiting, too.
    pub async fn load_character(&self, id: Id) -> Result<Option<Record>, Refusal> {
        let (queue, layout) = (self.0.queue.clone(), self.0.layout.clone());
        let unqueued = self.manual().map(|manual| manual.waiting_for(id)).unwrap_or_default();
        self.look_up(move |link| {
            let layout = layout.read();
            let mut waiting = queue.waiting_for(id);
            waiting.absorb(unqueued);
            load::character(link, &layout, id, waiting)
        })
        .await
    }

    /// Fits the saved data to reloaded content: all of it, or on any problem none. Nothing may be written
    /// meanwhile, except in a dry run. `live` would save the whole world, for a store that does not keep them.
    pub async fn evolve(
        &self,
        content: Arc<Content>,
        live: Vec<Change>,
        dry_run: bool,
    ) -> Result<Evolved, Vec<Problem>> {
        let down = || Error::failed("it is not available now");
        self.flush().await.map_err(|_| down().into_problems())?;
        let evolved = match &self.0.engine {
            Engine::Threaded(Some(reader)) if dry_run => {
                let survey =
                    move |link: &mut DbConnection| link.transaction(Access::Read, |db| Evolution::survey(db, &content));
                reader.read_at_length(survey).await.map(|surveyed| Ok(surveyed?.evolved))
            }
            _ => self.on_writer(move |writer| writer.evolve(&content, live, dry_run)).await,
        };
        evolved.unwrap_or_else(|| Err(down())).map_err(Error::into_problems)
    }
}
