//! A zone's deadlines, on one timer.
//!
//! A tokio timer for each entity would be moved from level to level of the wheel as its time came near, at a cache
//! miss each. Here an entity's deadline is touched twice, and the zone can count those that are overdue.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, btree_map::Entry},
    future::poll_fn,
    pin::pin,
    sync::{Arc, atomic::Ordering::Relaxed},
    task::{Poll, Waker},
};

use crate::{
    entity::{Clock, Meters, NEVER},
    model::Millis,
};

/// The actors that wait for one millisecond.
#[derive(Default)]
struct Sleepers {
    places: Vec<Option<Waker>>,
    vacant: Vec<u32>,
}

pub struct Alarms {
    waiting: RefCell<BTreeMap<Millis, Sleepers>>,
    /// Every alarm up to this time has rung, and counts in the zone's queue until it is cleared.
    rung_until: Cell<Millis>,
    /// When the timer will next fire.
    next: Cell<Millis>,
    ringer: Cell<Option<Waker>>,
    meters: Arc<Meters>,
}

impl Alarms {
    pub fn new(meters: Arc<Meters>) -> Self {
        Self {
            waiting: RefCell::default(),
            rung_until: Cell::new(0),
            next: Cell::new(NEVER),
            ringer: Cell::new(None),
            meters,
        }
    }

    /// Gives the alarm's place. Each alarm must be cleared, whether or not it has rung.
    pub fn set(&self, due: Millis, actor: &Waker) -> u32 {
        if self.has_rung(due) {
            self.meters.queue.fetch_add(1, Relaxed);
            actor.wake_by_ref();
            return 0;
        }
        if due < self.next.get() {
            self.ringer.take().into_iter().for_each(Waker::wake);
        }
        let mut waiting = self.waiting.borrow_mut();
        let Sleepers { places, vacant } = waiting.entry(due).or_default();
        let place = vacant.pop().unwrap_or_else(|| {
            places.push(None);
            places.len() as u32 - 1
        });
        places[place as usize] = Some(actor.clone());
        place
    }

    pub fn clear(&self, due: Millis, place: u32) {
        if self.has_rung(due) {
            self.meters.queue.fetch_sub(1, Relaxed);
        } else if let Entry::Occupied(mut sleepers) = self.waiting.borrow_mut().entry(due) {
            let Sleepers { places, vacant } = sleepers.get_mut();
            if vacant.len() + 1 == places.len() {
                sleepers.remove();
            } else {
                places[place as usize] = None;
                vacant.push(place);
            }
        }
    }

    pub fn has_rung(&self, due: Millis) -> bool {
        due <= self.rung_until.get()
    }

    /// Wakes each actor when its time comes, for as long as this is polled.
    pub async fn ring(&self, clock: Clock) {
        let mut timer = pin!(tokio::time::sleep_until(clock.alarm_for(NEVER)));
        poll_fn(|task| {
            self.ringer.set(Some(task.waker().clone()));
            loop {
                let first = self.waiting.borrow().first_key_value().map_or(NEVER, |(due, _)| *due);
                if first != self.next.replace(first) && first != NEVER {
                    timer.as_mut().reset(clock.alarm_for(first));
                }
                if first == NEVER || timer.as_mut().poll(task).is_pending() {
                    return Poll::Pending;
                }
                self.ring_until(clock.now().max(first));
            }
        })
        .await
    }

    fn ring_until(&self, now: Millis) {
        self.rung_until.set(now);
        let mut waiting = self.waiting.borrow_mut();
        while let Some(sleepers) = waiting.first_entry().filter(|sleepers| *sleepers.key() <= now) {
            let Sleepers { places, vacant } = sleepers.remove();
            self.meters.queue.fetch_add((places.len() - vacant.len()) as u64, Relaxed);
            places.into_iter().flatten().for_each(Waker::wake);
        }
    }
}
