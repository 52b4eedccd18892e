//! A zone's changes on their way to the store, which only ever gets them at a consistent point.

use crate::model::Change;

/// With this many changes held back, new offers wait, so that the open ones can end and let them through.
const BACKLOG: usize = 512;

type Sequel = Box<dyn FnOnce()>;

#[derive(Default)]
pub struct Journal {
    changes: Vec<Change>,
    /// What must not happen until the changes so far are in the store's queue.
    sequels: Vec<Sequel>,
    /// Offers that one side has applied and the other has not.
    holds: usize,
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

    pub fn hold(&mut self) {
        self.holds += 1;
    }

    pub fn release(&mut self) {
        self.holds -= 1;
    }

    pub fn is_held(&self) -> bool {
        self.holds > 0
    }

    pub fn is_backlogged(&self) -> bool {
        self.is_held() && self.changes.len() + self.sequels.len() > BACKLOG
    }

    /// All that is waiting, unless an offer is half done.
    pub fn take(&mut self) -> Option<(Vec<Change>, Vec<Sequel>)> {
        #[cfg(test)]
        if let Some(hold) = self.changes.iter().position(|it| WRITES_IN_PARTS.get() && matches!(it, Change::Hold(..))) {
            return Some((self.changes.drain(..=hold).collect(), Vec::new()));
        }
        let ready = !self.is_held() && (!self.changes.is_empty() || !self.sequels.is_empty());
        ready.then(|| (std::mem::take(&mut self.changes), std::mem::take(&mut self.sequels)))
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
