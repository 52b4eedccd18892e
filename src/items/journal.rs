//! A zone's changes on their way to the store.
//!
//! The zone takes them only once every party to a commit has had its turn, and the store never splits what it is given.
//! So any prefix of writes is a true world.

use std::mem::take;

use crate::model::Change;

type Sequel = Box<dyn FnOnce()>;

#[derive(Default)]
pub struct Journal {
    changes: Vec<Change>,
    /// What must not happen until the changes so far are in the store's queue.
    sequels: Vec<Sequel>,
}

impl Journal {
    pub fn extend(&mut self, changes: Vec<Change>) {
        if self.changes.is_empty() {
            self.changes = changes;
        } else {
            self.changes.extend(changes);
        }
    }

    pub fn then(&mut self, sequel: impl FnOnce() + 'static) {
        self.sequels.push(Box::new(sequel));
    }

    pub fn take(&mut self) -> (Vec<Change>, Vec<Sequel>) {
        #[cfg(test)]
        if let Some(hold) = self.changes.iter().position(|it| WRITES_IN_PARTS.get() && matches!(it, Change::Hold(..))) {
            return (self.changes.drain(..=hold).collect(), Vec::new());
        }
        (take(&mut self.changes), take(&mut self.sequels))
    }
}

#[cfg(test)]
thread_local!(static WRITES_IN_PARTS: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

#[cfg(test)]
impl Journal {
    /// Breaks the journals of this thread, to show that the cluster's simulation notices.
    pub fn write_in_parts(broken: bool) {
        WRITES_IN_PARTS.set(broken);
    }
}
