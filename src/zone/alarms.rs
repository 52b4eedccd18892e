//! A zone's deadlines, on one timer.
//!
//! A tokio timer for each entity would be moved from level to level of the wheel as its time came near, at a cache
//! miss each, and would need a task to wake. Here a deadline is touched twice, and the zone counts those overdue.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, VecDeque, btree_map::Entry},
    future::poll_fn,
    pin::pin,
    rc::Rc,
    sync::{Arc, atomic::Ordering::Relaxed},
    task::{Poll, Waker},
};

use crate::{
    entity::{Clock, Entity, Meters, NEVER},
    model::Millis,
};

/// How many entities wake before the others of the thread get a turn.
const WOKEN_AT_ONCE: usize = 32;

type Sleeper = Rc<RefCell<Entity>>;

/// The entities that wait for one millisecond.
#[derive(Default)]
struct Sleepers {
    places: Vec<Option<Sleeper>>,
    vacant: Vec<u32>,
}

pub struct Alarms {
    waiting: RefCell<BTreeMap<Millis, Sleepers>>,
    /// Those whose time has come. One that has since put off its deadline is passed over.
    overdue: RefCell<VecDeque<Sleeper>>,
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
            overdue: RefCell::default(),
            rung_until: Cell::new(0),
            next: Cell::new(NEVER),
            ringer: Cell::new(None),
            meters,
        }
    }

    /// Moves an entity's alarm from where it `was` to its earliest deadline.
    pub fn reset(&self, sleeper: &Sleeper, was: Millis) {
        let due = sleeper.borrow().due();
        if due == was {
            return;
        }
        let place = &mut sleeper.borrow_mut().alarm;
        self.clear(was, *place);
        if due < self.next.get() {
            self.ringer.take().into_iter().for_each(Waker::wake);
        }
        if self.has_rung(due) {
            self.meters.queue.fetch_add(1, Relaxed);
            self.overdue.borrow_mut().push_back(sleeper.clone());
        } else if due != NEVER {
            let mut waiting = self.waiting.borrow_mut();
            let Sleepers { places, vacant } = waiting.entry(due).or_default();
            *place = vacant.pop().unwrap_or_else(|| {
                places.push(None);
                places.len() as u32 - 1
            });
            places[*place as usize] = Some(sleeper.clone());
        }
    }

    fn clear(&self, due: Millis, place: u32) {
        if due != NEVER
            && let Entry::Occupied(mut sleepers) = self.waiting.borrow_mut().entry(due)
        {
            let Sleepers { places, vacant } = sleepers.get_mut();
            if vacant.len() + 1 == places.len() {
                sleepers.remove();
            } else {
                places[place as usize] = None;
                vacant.push(place);
            }
        }
    }

    pub fn clear_all(&self) {
        self.waiting.take();
        self.meters.queue.fetch_sub(self.overdue.take().len() as u64, Relaxed);
    }

    pub fn has_rung(&self, due: Millis) -> bool {
        due <= self.rung_until.get()
    }

    /// Wakes each entity when its time comes, for as long as this is polled.
    pub async fn ring(&self, clock: Clock, wake: impl Fn(&Sleeper, Millis)) {
        let (mut timer, mut batch) = (pin!(tokio::time::sleep_until(clock.alarm_for(NEVER))), Vec::new());
        poll_fn(|task| {
            self.ringer.take();
            if self.overdue.borrow().is_empty() && self.next.get() != NEVER && timer.as_mut().poll(task).is_ready() {
                self.ring_until(clock.now().max(self.next.get()));
            }
            self.take_overdue(&mut batch);
            for sleeper in batch.drain(..) {
                let due = sleeper.borrow().due();
                if self.has_rung(due) {
                    wake(&sleeper, due);
                }
            }
            let first = self.waiting.borrow().first_key_value().map_or(NEVER, |(due, _)| *due);
            if first != self.next.replace(first) && first != NEVER {
                timer.as_mut().reset(clock.alarm_for(first));
            }
            if !self.overdue.borrow().is_empty() || (first != NEVER && timer.as_mut().poll(task).is_ready()) {
                task.waker().wake_by_ref();
            }
            self.ringer.set(Some(task.waker().clone()));
            Poll::Pending
        })
        .await
    }

    /// Looking at each in one short loop lets the processor fetch them all from memory together.
    fn take_overdue(&self, batch: &mut Vec<Sleeper>) {
        let mut overdue = self.overdue.borrow_mut();
        let count = overdue.len().min(WOKEN_AT_ONCE);
        self.meters.queue.fetch_sub(count as u64, Relaxed);
        batch.extend(overdue.drain(..count).filter(|sleeper| self.has_rung(sleeper.borrow().due())));
    }

    fn ring_until(&self, now: Millis) {
        self.rung_until.set(now);
        let mut waiting = self.waiting.borrow_mut();
        while let Some(sleepers) = waiting.first_entry().filter(|sleepers| *sleepers.key() <= now) {
            let Sleepers { places, vacant } = sleepers.remove();
            self.meters.queue.fetch_add((places.len() - vacant.len()) as u64, Relaxed);
            self.overdue.borrow_mut().extend(places.into_iter().flatten());
        }
    }
}
