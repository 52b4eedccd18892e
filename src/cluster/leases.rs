//! Which node runs each zone: this node's own leases, and the roster as it was last read.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::AtomicBool},
};

use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use tokio::sync::Notify;

use crate::{model::Name, store::Roster};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Loading,
    /// Only now may an entity come in, or a client.
    Open,
    Closing,
    Ended,
}

/// One stay of a zone on this node. All that the zone does to the world passes through it, so ending it is a fence.
#[derive(Default)]
pub struct Lease {
    phase: Mutex<Phase>,
    /// Held for reading through each of the zone's calls, so that none is half done when the phase changes.
    calls: RwLock<()>,
}

impl Lease {
    pub fn phase(&self) -> Phase {
        *self.phase.lock()
    }

    /// False if it was in another phase.
    pub fn shift(&self, from: Phase, to: Phase) -> bool {
        let (_between_calls, mut phase) = (self.calls.write(), self.phase.lock());
        let was = *phase == from;
        *phase = if was { to } else { *phase };
        was
    }

    /// Keeps it open while the guard lives. It does not wait, since the caller is in a call of its own.
    pub fn hold_open(&self) -> Option<RwLockReadGuard<'_, ()>> {
        self.calls.try_read().filter(|_| self.phase() == Phase::Open)
    }

    pub fn unless_ended(&self, call: impl FnOnce()) {
        let _call = self.calls.read();
        if self.phase() != Phase::Ended {
            call();
        }
    }
}

#[derive(Default)]
pub struct Leases {
    /// The zones whose locks this node holds.
    pub held: Mutex<BTreeMap<Name, Arc<Lease>>>,
    pub roster: RwLock<Roster>,
    /// Has the roster read now, and not at the next tick.
    pub roster_due: Notify,
    pub roster_read: Notify,
    pub balance_due: Notify,
    /// Has the database asked for those who wait at this node's zones.
    pub arrivals_due: Notify,
    /// True from the loss of the database's connection until this node has rejoined.
    pub lost: AtomicBool,
    /// Held for writing to take in arrivals, or to open or close a zone to them. So while a sign-in holds it for
    /// reading, a character that is not here cannot come to be.
    pub arrival_lock: tokio::sync::RwLock<()>,
}

impl Leases {
    pub fn get(&self, zone: &str) -> Option<Arc<Lease>> {
        self.held.lock().get(zone).cloned()
    }

    pub fn is_open(&self, zone: &str) -> bool {
        self.get(zone).is_some_and(|lease| lease.phase() == Phase::Open)
    }

    pub fn zones(&self, wanted: impl Fn(Phase) -> bool) -> Vec<Name> {
        self.held.lock().iter().filter(|(_, lease)| wanted(lease.phase())).map(|(zone, _)| zone.clone()).collect()
    }

    pub fn all(&self) -> Vec<Name> {
        self.zones(|_| true)
    }
}
