//! How busy a zone is.

use std::{cell::Cell, sync::atomic::Ordering::Relaxed};

use crate::{
    entity::ZoneState,
    model::{Millis, Refusal},
};

/// A message or a timer that waits this long for its zone counts as late.
const LATE_MS: Millis = 100;

/// A zone that is this late says so in the log, but not too often.
const BEHIND_MS: Millis = 1000;

const WARN_EVERY: Millis = 10_000;

thread_local! {
    static ACTIVITY: Cell<u64> = const { Cell::new(0) };
}

/// How many messages this thread's zones have taken. The simulator runs until it stands still.
pub fn activity() -> u64 {
    ACTIVITY.get()
}

pub fn count_activity() {
    ACTIVITY.set(ACTIVITY.get() + 1);
}

#[derive(Default)]
pub struct Lateness {
    warned_at: Cell<Millis>,
}

impl Lateness {
    /// A message or a timer has waited this long for its turn.
    pub fn note(&self, zone: &ZoneState, ms: Millis) {
        if ms <= LATE_MS || zone.is_paused() {
            return;
        }
        zone.meters.late.fetch_add(1, Relaxed);
        if ms > BEHIND_MS && zone.clock.now() > self.warned_at.get() + WARN_EVERY {
            self.warned_at.set(zone.clock.now());
            let waiting = zone.meters.queue.load(Relaxed);
            log::warn!("the zone {} is falling behind: it is {ms} ms late, with {waiting} in its queue", zone.name);
        }
    }
}

/// A player's request that has waited this long for its zone is refused, so that the queue drains faster than it fills.
pub const OVERLOADED_MS: Millis = 2000;

pub fn overloaded() -> Refusal {
    Refusal::new("unavailable", "This part of the world is too busy just now.").with_detail("overloaded")
}
