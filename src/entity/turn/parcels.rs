//! Posting parcels, and taking in those that wait.
//!
//! The database is the only place where a parcel waits. One write debits its giver and inserts it, and another
//! deletes it and credits its recipient. Only the recipient claims it, and only from a list that was read after all
//! its earlier claims were durable, so it arrives once. Word that parcels wait is only a hint, and may be repeated.

use std::{collections::VecDeque, mem::take};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{
    entity::{Chain, Commit, Edit, Errand, Turn},
    items::{ItemMove, Pick, Pocket},
    model::{BAG, Change, Event, Id, Letter, Parcel, Refusal, Ticket},
};

/// How many parcels an entity opens before it waits for those to be durable.
const OPENED_AT_ONCE: usize = 500;

/// Parcels may be waiting for this entity.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ParcelsWaiting;

/// What the database held for this entity.
pub struct Fetched {
    pub ticket: Ticket,
    pub parcels: Mutex<Vec<Parcel>>,
}

struct OpenMore;

#[derive(Default)]
pub struct Inbox {
    /// In the order posted.
    parcels: VecDeque<Parcel>,
    fetching: Option<Ticket>,
    /// More may have come since the fetch began.
    stale: bool,
    /// It will hear [`OpenMore`].
    resting: bool,
}

/// A parcel's goods have entered the bag. A behavior that refuses it undoes that, with all that any did about it.
pub struct Arrival {
    pub parcel: Parcel,
    /// Its letter is for one behavior, and that one has read it.
    pub read: bool,
    pub refused: bool,
}

impl Commit<'_, '_> {
    pub fn post(&mut self, giver: Option<Id>, to: Id, goods: Vec<Pick>, letter: Option<Letter>) -> Result<(), Refusal> {
        let host = &self.turn.zone.host;
        let this_turn =
            self.turn.out.edits.iter().filter(|edit| matches!(edit, Edit::Posted(it) if it.to == to)).count();
        host.errands().check_room(to, this_turn as u32)?;
        let (id, posted_at) = (host.next_id(), self.turn.now);
        let goods = self.hand_over(giver, Some(Pocket { owner: id, place: BAG.into() }), goods, false)?;
        self.turn.out.edits.push(Edit::Posted(Box::new(Parcel { id, to, giver, posted_at, letter, goods })));
        Ok(())
    }

    /// Moves a parcel's goods into the bag, if they fit.
    fn unpack(&mut self, parcel: &Parcel) -> Result<(), Refusal> {
        let (from, to) = (Pocket { owner: parcel.id, place: BAG.into() }, self.turn.own_pocket(BAG));
        let bag = self.note_bag(&to);
        self.bags[bag].2 = !parcel.goods.is_empty();
        for lot in &parcel.goods {
            self.check_move(None, Some(&to), lot)?;
            self.turn.move_lot(ItemMove { from: Some(from.clone()), to: Some(to.clone()), lot: lot.clone() });
        }
        self.turn.out.edits.push(Edit::Claimed(parcel.id));
        Ok(())
    }
}

impl Turn<'_> {
    /// Gives whether the event was about parcels.
    pub fn hear_of_parcels(&mut self, event: &Event) -> bool {
        if event.is::<ParcelsWaiting>() {
            self.inbox().stale = true;
        } else if let Some(Fetched { ticket, parcels }) = event.get() {
            if self.inbox().fetching.take_if(|fetching| fetching == ticket).is_some() {
                self.inbox().parcels = take(&mut *parcels.lock()).into();
            }
        } else if event.is::<OpenMore>() {
            self.inbox().resting = false;
        } else {
            return false;
        }
        self.dirty.inbox = true;
        true
    }

    fn inbox(&mut self) -> &mut Inbox {
        self.entity.extras().inbox.get_or_insert_default()
    }

    /// Opens the parcels that fit, and then asks for more if any may have come.
    pub fn open_parcels(&mut self) {
        let is_ready = |inbox: &Inbox| !inbox.resting && inbox.fetching.is_none();
        let has_work = self.entity.extras.as_ref().and_then(|extras| extras.inbox.as_deref()).is_some_and(is_ready);
        if !take(&mut self.dirty.inbox) || !has_work || self.entity.is_leaving() {
            return;
        }
        let (mut parcels, mut blocked, mut opened) = (take(&mut self.inbox().parcels), VecDeque::new(), 0);
        while opened < OPENED_AT_ONCE && !self.entity.is_leaving() && self.zone.host.can_save() {
            let Some(parcel) = parcels.pop_front() else { break };
            match self.open_parcel(parcel) {
                Some(parcel) => blocked.push_back(parcel),
                None => opened += 1,
            }
        }
        // What was opened may have made room.
        let has_more = opened > 0 && !(parcels.is_empty() && blocked.is_empty());
        let was_stopped = opened == 0 && !parcels.is_empty();
        blocked.append(&mut parcels);
        (self.inbox().parcels, self.inbox().resting) = (blocked, has_more);
        if has_more {
            self.when_saved(Event::new(self.entity.id, OpenMore));
        } else if take(&mut self.inbox().stale) || was_stopped {
            let ticket = Ticket(self.zone.host.next_id());
            (self.inbox().parcels, self.inbox().fetching) = (VecDeque::new(), Some(ticket));
            self.run_when_saved(Errand::Fetch(self.entity.id, ticket));
        } else if opened > 0 {
            self.hurry();
        }
        if is_ready(self.inbox()) && self.inbox().parcels.is_empty() {
            self.entity.extras().inbox = None;
        }
    }

    /// Gives the parcel back if it has to wait for room.
    fn open_parcel(&mut self, parcel: Parcel) -> Option<Parcel> {
        let before = self.savepoint();
        let mut arrival = Arrival { parcel, read: false, refused: !self.entity.saved };
        if !arrival.refused {
            if self.transact(Vec::new(), |commit| commit.unpack(&arrival.parcel)).is_err() {
                return Some(arrival.parcel);
            }
            for slot in 0..self.entity.slots.len() {
                if !arrival.refused && !arrival.read {
                    arrival.refused |= self.call(slot, |behavior, at| behavior.adjust(&mut arrival, at)).is_err();
                }
            }
        }
        if arrival.refused {
            self.restore(before);
            self.send_back(arrival.parcel);
        }
        self.drain();
        None
    }

    fn send_back(&mut self, parcel: Parcel) {
        self.out.edits.push(Edit::Claimed(parcel.id));
        let Some(returned) = parcel.returned() else {
            let from = Some(Pocket { owner: parcel.id, place: BAG.into() });
            return parcel
                .goods
                .into_iter()
                .for_each(|lot| self.move_lot(ItemMove { from: from.clone(), to: None, lot }));
        };
        self.out.edits.push(Edit::Posted(Box::new(returned)));
    }

    fn when_saved(&mut self, event: Event) {
        self.run_when_saved(Errand::Deliver(self.entity.id, event));
    }

    /// The errand runs once this turn is durable, however long that takes.
    pub fn run_when_saved(&mut self, errand: Errand) {
        let (host, chain) = (self.zone.host.clone(), Chain::default());
        self.out.changes.push(Change::Then(chain.until_durable(|_| ())));
        chain.once_saved(move |saved| host.errands().run(errand, saved, host.clone(), Chain::default()));
    }
}
