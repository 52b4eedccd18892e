//! The store for the simulator: the same code with no thread, and commits only when told.

use std::sync::{
    Arc, Weak,
    atomic::{AtomicU64, Ordering},
};

use parking_lot::Mutex;

use super::{
    batch::{Batch, Entry},
    error::OpenError,
    handle::{Engine, Handle, Manual, Store},
    link::Address,
    sql::sqlite::Sqlite,
    writer::Writer,
};
use crate::{
    content::Content,
    model::{Change, Id},
};

/// A database in memory that outlives its stores. Opening it again is a crash of the store before.
pub struct Scratch {
    name: u64,
    _keeper: Mutex<Sqlite>,
    last: Mutex<Weak<Handle>>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    pub fn new() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let name = COUNT.fetch_add(1, Ordering::Relaxed);
        let keeper = Sqlite::in_memory(Some(name)).expect("a database in memory can be opened");
        Self { name, _keeper: keeper.into(), last: Mutex::default() }
    }

    pub fn open(&self, content: &Content, keeps_everything: bool) -> Result<Store, OpenError> {
        if let Some(crashed) = self.last.lock().upgrade().map(Store) {
            crashed.0.queue.close(Box::new(|_| {}));
            drop(crashed.take_calls(usize::MAX));
        }
        let writer = Writer::open(&Address::Memory(Some(self.name)), content, 0);
        let writer = writer.map_err(|error| OpenError::new("open the database", error))?;
        let store = Store::around(writer, keeps_everything, |writer| {
            Ok(Engine::Manual(Manual { writer: Box::new(writer.into()), calls: Mutex::default() }))
        })?;
        *self.last.lock() = Arc::downgrade(&store.0);
        Ok(store)
    }
}

impl Manual {
    pub fn waiting_for(&self, id: Id) -> Entry {
        let mut batch = Batch::default();
        for change in self.calls.lock().iter().flatten() {
            batch.add(match change {
                Change::Save(snapshot) if snapshot.id == id => Change::Save(snapshot.clone()),
                Change::Hold(owner, holding) if *owner == id => Change::Hold(id, holding.clone()),
                Change::TableRow(owner, row) if *owner == id => Change::TableRow(id, row.clone()),
                Change::Keep(record) if record.snapshot.id == id => Change::Keep(record.clone()),
                Change::Delete { id: other, template } if *other == id => {
                    Change::Delete { id, template: template.clone() }
                }
                _ => continue,
            });
        }
        batch.entities.remove(&id).unwrap_or_default()
    }
}

#[cfg(test)]
thread_local! {
    static AUDITS: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// From now on, each commit of this thread's simulations must leave a history that adds up to the holdings.
#[cfg(test)]
pub fn audit_every_commit() {
    AUDITS.set(true);
}

/// A store with a thread commits by itself, and has no calls waiting.
impl Store {
    /// Commits every call that waits. Returns whether there was any.
    pub fn commit(&self) -> bool {
        self.commit_some(usize::MAX)
    }

    /// Commits only the first so many calls to `write`, as a crash might.
    pub fn commit_some(&self, calls: usize) -> bool {
        let calls = self.take_calls(calls);
        let (Some(manual), false) = (self.manual(), calls.is_empty()) else { return false };
        calls.into_iter().for_each(|changes| self.0.queue.write(changes));
        let mut writer = manual.writer.lock();
        let committed = writer.commit().is_ok();
        #[cfg(test)]
        if AUDITS.get() {
            let audit = writer.link.transaction(super::link::Access::Read, super::history::balances::Audit::of);
            assert_eq!(audit.unwrap().discrepancies, [""; 0]);
        }
        committed
    }

    /// How many calls to `write` wait.
    pub fn waiting(&self) -> usize {
        self.manual().map_or(0, |manual| manual.calls.lock().len())
    }

    fn take_calls(&self, most: usize) -> Vec<Vec<Change>> {
        let Some(manual) = self.manual() else { return Vec::new() };
        let mut calls = manual.calls.lock();
        let count = most.min(calls.len());
        calls.drain(..count).collect()
    }
}
