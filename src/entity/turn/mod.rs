//! One turn: an entity handles one message or timer, and what it does is gathered and sent at the end.

mod change;
mod client;
mod command;
mod commit;
mod edits;
mod effects;
mod goods;
mod history;
mod influences;
mod kept;
mod lending;
mod lifecycle;
mod paint;
mod parcels;
mod properties;
mod questions;
mod reconfigure;
mod reload;
mod report;
mod sanctions;
mod tables;
mod transfer;
mod undelete;

pub use client::*;
pub use command::*;
pub use commit::*;
pub use edits::*;
pub use history::*;
pub use influences::*;
pub use kept::*;
pub use lending::*;
pub use lifecycle::*;
pub use parcels::*;
pub use properties::*;
pub use questions::*;
pub use reconfigure::*;
pub use reload::*;
pub use report::*;
pub use transfer::*;
pub use undelete::*;

use std::{
    any::Any,
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, atomic::Ordering::Relaxed},
};

use super::{
    At, Chain, Entity, Errand, MAX_CHAIN, Mail, Moved, NEVER, Reply, Running, Shown, Spec, Start, ZoneContent,
    ZoneState,
};
use crate::{
    model::{Change, Event, Facing, Id, Incident, IncidentKind, Millis, Name, Refusal, Tile, Value, Values},
    space::{EntityFlags, ViewEntry},
};

/// How many events an entity's behaviors may raise for each other in one turn.
const MAX_RAISED: usize = 10_000;

/// A behavior that panics this often within [`PANIC_MEMORY`] is taken off until a reload or a restart.
const MAX_PANICS: usize = 3;
const PANIC_MEMORY: Millis = 60_000;

/// How many refusals, and how many faults, an entity remembers.
const MAX_RECENT: usize = 10;

pub enum Pending {
    Event(Event),
    /// For a behavior whose settings changed while it ran.
    Retune(Name),
    /// A changed setting may have changed which behaviors are needed.
    Reconfigure,
}

pub struct Panicked;

pub struct Turn<'e> {
    pub entity: &'e mut Entity,
    pub zone: &'e ZoneState,
    pub content: &'e ZoneContent,
    pub now: Millis,
    chain: Option<Chain>,
    pub pending: VecDeque<Pending>,
    handled: usize,
    pub reply: Option<Reply>,
    /// The entry of a behavior that is consulting its siblings, where its view is behind.
    pub consulting_entry: Option<(usize, Value)>,
    /// The script and line that the next refusal comes from.
    pub refused_at: Option<(Name, u32)>,
    /// Set in the entity's first turn in this zone.
    pub arrival: Option<Start>,
    pub began: (Tile, EntityFlags),
    pub causes: Causes,
    pub out: Output,
    pub dirty: Dirty,
}

#[derive(Default)]
pub struct Output {
    pub notes: Vec<Note>,
    pub sends: Vec<(Id, Mail)>,
    pub spawns: Vec<SpawnRecord>,
    pub edits: Vec<Edit>,
    pub errands: Vec<Errand>,
    pub changes: Vec<Change>,
}

#[derive(Default)]
pub struct Dirty {
    /// One bit for each slot whose view and saved state are to be asked for.
    pub slots: u64,
    pub properties: Vec<Name>,
    /// Behaviors or properties may have come or gone.
    pub everything: bool,
    pub snapshot: bool,
    /// Its effects or its equipment have changed, and its behaviors have yet to follow.
    pub influences: bool,
    /// They have followed, and its state has yet to.
    pub stats: bool,
    /// The client is to be sent the zone and all that is in view.
    pub greet: bool,
    /// Parcels may have come, or found room.
    pub inbox: bool,
}

/// How far a turn had got when a behavior was called.
struct Checkpoint {
    lengths: [usize; 6],
    tile: Tile,
    flags: EntityFlags,
    was_leaving: bool,
}

/// A checkpoint that takes back the entity's values too.
pub struct Savepoint {
    checkpoint: Checkpoint,
    properties: Option<Arc<Values>>,
    specs: Vec<Arc<Spec>>,
}

impl<'e> Turn<'e> {
    pub fn new(entity: &'e mut Entity, zone: &'e ZoneState, content: &'e ZoneContent, chain: Option<Chain>) -> Self {
        Self {
            began: (entity.tile, entity.flags),
            entity,
            zone,
            content,
            now: zone.clock.now(),
            chain,
            pending: VecDeque::new(),
            handled: 0,
            reply: None,
            consulting_entry: None,
            refused_at: None,
            arrival: None,
            causes: Causes::default(),
            out: Output::default(),
            dirty: Dirty::default(),
        }
    }

    pub fn chain(&mut self) -> &Chain {
        self.chain.get_or_insert_default()
    }

    pub fn take_chain(&mut self) -> Option<Chain> {
        self.chain.take()
    }

    /// Counts something that could be part of an endless loop.
    pub fn spend(&mut self, cost: u32) -> Result<(), Refusal> {
        if self.chain().spend(cost) {
            return Ok(());
        }
        let message = format!("one cause set off more than {MAX_CHAIN} messages with no time passing");
        Err(Refusal::new("script_error", message))
    }

    pub fn raise(&mut self, event: Event) {
        self.pending.push_back(Pending::Event(event));
    }

    pub fn raise_own(&mut self, body: impl Any + Send + Sync) {
        self.raise(Event::new(self.entity.id, body));
    }

    /// Lets every behavior hear what was raised, in order, until nothing is left.
    pub fn drain(&mut self) {
        self.dirty.influences |= self.entity.has_lingering_scripts();
        while self.dirty.influences || !self.pending.is_empty() {
            self.handled += 1;
            if self.handled > MAX_RAISED {
                self.pending.clear();
                return self.fault(format!("its behaviors raised more than {MAX_RAISED} events in one turn"));
            }
            if self.dirty.influences {
                self.follow_influences();
            }
            let Some(pending) = self.pending.pop_front() else { continue };
            match pending {
                Pending::Event(event) => {
                    for slot in 0..self.entity.slots.len() {
                        self.run(slot, |behavior, at| behavior.hear(&event, at));
                    }
                }
                Pending::Retune(name) => {
                    if let Some(slot) = self.entity.slot(&name) {
                        self.run(slot, |behavior, at| behavior.retune(at));
                    }
                }
                Pending::Reconfigure => self.reconfigure_as_it_stands(),
            }
        }
    }

    /// Lifts a behavior out of its slot for a call, so that it can reach its entity. `None` if it is not there.
    pub fn lift<R>(&mut self, slot: usize, call: impl FnOnce(&mut dyn Running, At) -> R) -> Option<R> {
        let place = &mut self.entity.slots[slot];
        let mut behavior = place.behavior.take()?;
        let spec = place.spec.clone();
        let outer = (self.causes.running.replace(slot), self.causes.named.take());
        let result = call(&mut *behavior, At { turn: self, slot, spec: &spec });
        (self.causes.running, self.causes.named) = outer;
        self.entity.slots[slot].behavior = Some(behavior);
        Some(result)
    }

    /// Calls a behavior, and recovers if it panics.
    pub fn call<R>(
        &mut self,
        slot: usize,
        call: impl FnOnce(&mut dyn Running, At) -> R,
    ) -> Result<Option<R>, Panicked> {
        let checkpoint = self.checkpoint();
        catch_unwind(AssertUnwindSafe(|| self.lift(slot, call))).map_err(|panic| {
            self.undo(&checkpoint);
            self.recover(slot, &*panic);
            Panicked
        })
    }

    pub fn run(&mut self, slot: usize, call: impl FnOnce(&mut dyn Running, At)) {
        // The panic has been dealt with, and there is no request to refuse.
        let _ = self.call(slot, call);
    }

    fn checkpoint(&self) -> Checkpoint {
        let Output { notes, sends, spawns, edits, errands, .. } = &self.out;
        Checkpoint {
            lengths: [notes.len(), sends.len(), spawns.len(), edits.len(), errands.len(), self.pending.len()],
            tile: self.entity.tile,
            flags: self.entity.flags,
            was_leaving: self.entity.is_leaving(),
        }
    }

    pub fn savepoint(&self) -> Savepoint {
        let specs = self.entity.slots.iter().map(|slot| slot.spec.clone()).collect();
        Savepoint { checkpoint: self.checkpoint(), properties: self.entity.properties.clone(), specs }
    }

    /// Slots keep their places until the turn next drains, so this must come before that.
    pub fn restore(&mut self, Savepoint { checkpoint, properties, specs }: Savepoint) {
        self.undo(&checkpoint);
        self.entity.properties = properties;
        for (slot, spec) in
            self.entity.slots.iter_mut().zip(specs).filter(|(slot, spec)| !Arc::ptr_eq(&slot.spec, spec))
        {
            self.pending.push_back(Pending::Retune(spec.name.clone()));
            slot.spec = spec;
        }
    }

    #[cold]
    fn undo(&mut self, checkpoint: &Checkpoint) {
        let [notes, sends, spawns, edits, errands, pending] = checkpoint.lengths;
        self.out.errands.truncate(errands);
        self.out.notes.truncate(notes);
        self.out.spawns.truncate(spawns);
        self.pending.truncate(pending);
        self.out.sends.truncate(sends);
        self.undo_edits(edits);
        (self.entity.tile, self.entity.flags) = (checkpoint.tile, checkpoint.flags);
        if !checkpoint.was_leaving {
            self.entity.extras().exit = None;
        }
    }

    /// Starts again each behavior that the panic unwound through: the one called, and any sibling that it had lifted.
    #[cold]
    fn recover(&mut self, blamed: usize, panic: &(dyn Any + Send)) {
        let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        let (name, now) = (self.entity.slots[blamed].spec.name.clone(), self.now);
        self.fault(format!("`{name}` panicked: {}", text.unwrap_or("no message")));
        self.dirty.everything = true;
        let panics = &mut self.entity.extras().panics;
        if panics.iter().filter(|(other, _)| *other == name).count() < MAX_PANICS {
            panics.retain(|(other, at)| *other != name || at + PANIC_MEMORY > now);
        }
        panics.push((name.clone(), now));
        if self.has_failed(&name) {
            self.fault(format!("`{name}` keeps failing, and is off until the next reload or restart"));
        }
        for slot in 0..self.entity.slots.len() {
            if self.entity.slots[slot].behavior.is_none() {
                self.restart(slot);
            }
        }
    }

    pub fn has_failed(&self, behavior: &Name) -> bool {
        let panics = self.entity.extras.iter().flat_map(|extras| &extras.panics);
        panics.filter(|(name, _)| name == behavior).count() >= MAX_PANICS
    }

    /// Builds a behavior anew from what it last saved.
    pub fn restart(&mut self, slot: usize) {
        let spec = self.entity.slots[slot].spec.clone();
        self.entity.slots[slot].due = NEVER;
        self.out.notes.push(Note::Watch(spec.name.clone(), None));
        if self.has_failed(&spec.name) {
            return;
        }
        let saved = self.entity.saves.get(&spec.name).map(|saved| (spec.prepared.version, &**saved));
        self.entity.slots[slot].behavior = spec.build(saved).ok();
        self.run(slot, |behavior, at| behavior.start(Start::Replaced, at));
    }

    pub fn fault(&mut self, message: String) {
        self.zone.meters.faults.fetch_add(1, Relaxed);
        let what = format!("{} {} in {}", self.entity.blueprint.name, self.entity.id, self.zone.name);
        self.zone.log_fault(&what, &message, self.now);
        self.note(IncidentKind::Fault, message, None);
    }

    /// Each kind has its own allowance, so that a run of refusals cannot hide a fault.
    pub fn note(&mut self, kind: IncidentKind, mut message: String, player: Option<Id>) {
        message.truncate(message.floor_char_boundary(1000));
        let (at, (file, line)) = (self.now, self.refused_at.take_if(|_| player.is_some()).unzip());
        let recent = &mut self.entity.extras().recent;
        if recent.iter().filter(|incident| incident.kind == kind).count() == MAX_RECENT {
            recent.remove(recent.iter().position(|incident| incident.kind == kind).unwrap_or_default());
        }
        recent.push_back(Incident { at, kind, message, file, line, player });
    }
}

impl Turn<'_> {
    pub fn face(&mut self, towards: Tile) {
        let flags = &mut self.entity.flags;
        flags.facing = Facing::towards(self.entity.tile, towards).unwrap_or(flags.facing);
    }

    pub fn relocate(&mut self, to: Tile, ms: Millis) {
        self.entity.tile = to;
        self.out.notes.push(Note::Move { to, ms });
        self.raise_own(Moved { to, jumped: ms == 0 });
    }

    pub fn hurry(&mut self) {
        if self.zone.keeps_everything {
            self.out.changes.push(Change::Hurry);
        }
    }

    pub fn current_entry(&mut self, slot: usize) -> Option<Value> {
        if self.entity.slots[slot].behavior.is_none() {
            let given = self.consulting_entry.as_ref().filter(|(of, _)| *of == slot).map(|(_, entry)| entry.clone());
            return given.or_else(|| self.entity.seen().state(&self.entity.slots[slot].spec.name));
        }
        match self.lift(slot, |behavior, at| behavior.view(at))? {
            Shown::Nothing => None,
            Shown::Facing => Some(ViewEntry::Facing.render(self.entity.flags.facing)),
            Shown::Public(entry) | Shown::Owner(entry) => Some(entry),
        }
    }
}
