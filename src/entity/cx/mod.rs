//! What a behavior can do to its own entity.

mod client;
mod goods;
mod ground;
mod lifecycle;
mod notify;
mod properties;
mod sanctions;
mod stats;
mod surroundings;
mod tables;
mod walking;

pub use goods::{Offer, Settled};

use std::{any::Any, cell::Ref, sync::atomic::Ordering::Relaxed};

use super::{Behavior, Errand, FieldChange, Mail, NEVER, Note, Turn};
use crate::{
    model::{Change, Definitions, Event, Id, Millis, Name, Refusal, ServerMessage, Ticket, Tile, Value},
    terrain::ZoneTerrain,
};

/// A behavior's way to its entity and the world, for one call. `S` is the behavior's settings.
pub struct Cx<'a, 'e, S> {
    pub(crate) turn: &'a mut Turn<'e>,
    pub(crate) slot: usize,
    pub(crate) settings: &'a S,
}

impl<'a, 'e, S> Cx<'a, 'e, S> {
    /// The behavior's settings on this entity.
    pub fn settings(&self) -> &'a S {
        self.settings
    }

    /// The entity.
    pub fn id(&self) -> Id {
        self.turn.entity.id
    }

    /// The entity's template.
    pub fn template(&self) -> &Name {
        &self.turn.entity.blueprint.name
    }

    /// The entity's zone.
    pub fn zone(&self) -> &'e Name {
        &self.turn.zone.name
    }

    /// Where the entity is, or is stepping to.
    pub fn tile(&self) -> Tile {
        self.turn.entity.tile
    }

    /// The world's clock, which stands still during a turn.
    pub fn now(&self) -> Millis {
        self.turn.now
    }

    /// A number from `low` to `high`, both included, from the world's seed.
    pub fn random(&self, low: i64, high: i64) -> i64 {
        self.turn.zone.chance.borrow_mut().i64(low..=high.max(low))
    }

    /// Says that the behavior's view or saved state may have changed. Clients are told what really did.
    pub fn changed(&mut self) {
        self.turn.dirty.slots |= 1 << self.slot;
    }

    /// Sets the behavior's one timer, in place of any other. It fires no sooner than the next millisecond.
    pub fn wake_at(&mut self, deadline: Millis) {
        self.turn.entity.slots[self.slot].due = deadline.clamp(self.turn.now + 1, NEVER - 1);
    }

    /// Clears the behavior's timer.
    pub fn cancel_wake(&mut self) {
        self.turn.entity.slots[self.slot].due = NEVER;
    }

    /// Every behavior of this entity, this one too, hears the event later in this turn.
    pub fn raise(&mut self, event: impl Any + Send + Sync) {
        self.turn.raise_own(event);
    }

    /// Sends an event to one entity, when this turn ends. If there is no such entity, nothing happens.
    pub fn send(&mut self, to: Id, event: impl Any + Send + Sync) {
        if let Err(endless) = self.try_send(to, event) {
            self.fault(endless.message);
        }
    }

    /// As [`Cx::send`], for a caller that names the fault itself.
    pub(crate) fn try_send(&mut self, to: Id, event: impl Any + Send + Sync) -> Result<(), Refusal> {
        self.try_send_as(self.id(), to, event)
    }

    /// As [`Cx::try_send`], in another entity's name.
    pub(crate) fn try_send_as(&mut self, sender: Id, to: Id, event: impl Any + Send + Sync) -> Result<(), Refusal> {
        self.turn.spend(1)?;
        self.turn.post(to, Mail::Event(Event::new(sender, event)));
        Ok(())
    }

    /// As [`Cx::send`], for an event whose outcome this entity wants to hear.
    pub(crate) fn send_for_receipt(&mut self, to: Id, event: impl Any + Send + Sync) {
        match self.turn.spend(1) {
            Ok(()) => self.turn.post(to, Mail::Event(Event::new(self.id(), event).for_receipt())),
            Err(endless) => self.fault(endless.message),
        }
    }

    /// Lets each other behavior of this entity [adjust](Behavior::adjust) a proposal, in order and at once.
    pub fn consult<P: Any>(&mut self, mut proposal: P) -> P {
        for slot in 0..self.turn.entity.slots.len() {
            self.turn.lift(slot, |behavior, at| behavior.adjust(&mut proposal, at));
        }
        proposal
    }

    /// As [`Cx::consult`]. The siblings read this behavior's state as `entry`, if it has changed without its view.
    pub(crate) fn consult_showing<P: Any>(&mut self, entry: Option<Value>, proposal: P) -> P {
        self.turn.consulting_entry = entry.map(|entry| (self.slot, entry));
        let proposal = self.consult(proposal);
        self.turn.consulting_entry = None;
        proposal
    }

    /// Says something to the players who see the entity.
    pub fn say(&mut self, text: impl Into<String>) {
        self.tell(ServerMessage::Chat { id: self.id(), text: text.into(), origin: Box::default() });
    }

    /// Reports a fault in the log, and in the entity's `recent`.
    pub fn fault(&mut self, message: impl Into<String>) {
        self.turn.fault(message.into());
    }

    /// Another behavior of this entity.
    pub fn get<B: Behavior>(&self) -> Option<&B> {
        let behavior: &dyn Any = self.turn.entity.slots[self.turn.entity.slot(B::NAME)?].behavior.as_deref()?;
        behavior.downcast_ref()
    }

    /// Calls another behavior of this entity. `None` if there is none, or it is the one that called this.
    pub fn with<B: Behavior, R>(&mut self, call: impl FnOnce(&mut B, &mut Cx<B::Settings>) -> R) -> Option<R> {
        let slot = self.turn.entity.slot(B::NAME)?;
        self.turn.lift(slot, |behavior, at| Some(call((behavior as &mut dyn Any).downcast_mut()?, &mut at.cx())))?
    }

    /// The behavior's name on this entity.
    pub(crate) fn name(&self) -> Name {
        self.turn.entity.slots[self.slot].spec.name.clone()
    }

    /// The world's items, recipes, templates and zones.
    pub fn definitions(&self) -> &'e Definitions {
        &self.turn.content.rules.definitions
    }

    pub(crate) fn terrain(&self) -> Ref<'e, ZoneTerrain> {
        self.turn.zone.terrain.borrow()
    }

    /// Where the entity began, or was last put by an admin or its map.
    pub fn home(&self) -> Tile {
        self.turn.entity.home
    }

    /// Whether the entity is a player's.
    pub fn is_character(&self) -> bool {
        self.turn.entity.flags.character
    }

    /// Whether this is the first turn of the entity's life.
    pub(crate) fn is_new(&self) -> bool {
        self.turn.arrival == Some(super::Start::Fresh)
    }

    /// Whether the entity's player leaves the world when this turn ends.
    pub(crate) fn is_leaving_world(&self) -> bool {
        self.turn.entity.extras.as_ref().is_some_and(|extras| matches!(extras.exit, Some(super::PendingExit::Leave)))
    }

    /// Whether the entity is alive.
    pub fn is_alive(&self) -> bool {
        self.turn.entity.flags.alive
    }

    /// Watches lose a dead entity, and a dead player asks nothing of others.
    pub fn set_alive(&mut self, alive: bool) {
        self.turn.entity.flags.alive = alive;
        if !alive {
            self.turn.end_effects(|_| true);
            self.turn.tell_parent();
            self.turn.end_conversations("unavailable");
        }
    }

    /// Makes the entity block its tile, or not.
    pub fn set_solid(&mut self, solid: bool) {
        self.turn.entity.flags.solid = solid;
    }

    /// Turns the entity towards a tile.
    pub fn face(&mut self, towards: Tile) {
        self.turn.face(towards);
    }

    /// Begins a step that the caller has checked.
    pub(crate) fn step(&mut self, to: Tile, ms: Millis) {
        self.turn.zone.meters.steps.fetch_add(1, Relaxed);
        self.turn.face(to);
        self.turn.relocate(to, ms.max(1));
    }

    /// A message about this entity, for all who see it.
    pub(crate) fn tell(&mut self, message: ServerMessage) {
        self.turn.out.notes.push(Note::Public(Box::new(message.into())));
    }

    /// As [`Cx::tell`], for a message on which clients set one field of this behavior's entry. No `update` repeats it.
    pub(crate) fn tell_change(&mut self, field: &'static str, value: impl Into<Value>, message: ServerMessage) {
        let change = FieldChange { entry: self.name(), field, value: value.into() };
        self.turn.out.notes.push(Note::Change(Box::new((change, message.into()))));
    }

    /// A message for this entity's own client, if it has one.
    pub(crate) fn tell_owner(&mut self, message: ServerMessage) {
        self.turn.out.notes.push(Note::Own(Box::new(message.into())));
    }

    /// Gives one player their own version of this behavior's entry.
    pub fn show_to(&mut self, player: Id, entry: Option<Value>) {
        self.turn.out.notes.push(Note::Personal(Box::new((player, self.name(), entry))));
    }

    /// The interactions that the entity's behaviors can be asked for now.
    pub(crate) fn offers(&self) -> Vec<Name> {
        let mut names = Vec::new();
        for slot in &self.turn.entity.slots {
            for name in slot.behavior.iter().flat_map(|behavior| behavior.offers(&slot.spec)) {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// A behavior's entry in `state` as it stands, private or not.
    pub(crate) fn state(&mut self, behavior: &str) -> Option<Value> {
        self.turn.current_entry(self.turn.entity.slot(behavior)?)
    }

    /// The settings of another behavior of this entity.
    pub(crate) fn settings_of<B: Behavior>(&self) -> Option<&B::Settings> {
        self.turn.entity.slots[self.turn.entity.slot(B::NAME)?].spec.try_typed()
    }

    /// The names of the entity's behaviors.
    pub(crate) fn behaviors(&self) -> impl Iterator<Item = &Name> {
        self.turn.entity.slots.iter().map(|slot| &slot.spec.name)
    }

    /// Saves what the turn changes at once, and not within `save_every_ms`.
    pub(crate) fn save_now(&mut self) {
        self.turn.hurry();
    }

    /// Holds back the answers of this turn until what it changes is durable.
    pub(crate) fn make_durable(&mut self) {
        let wait = self.turn.chain().sequel().until_durable(|_| ());
        self.turn.out.changes.push(Change::Then(wait));
    }

    /// This entity hears the event once what the turn changes is durable.
    pub(crate) fn when_durable(&mut self, event: impl Any + Send + Sync) {
        let (id, host) = (self.id(), self.turn.zone.host.clone());
        let mail = Mail::Event(Event::new(id, event));
        let wait = self.turn.chain().sequel().until_durable(move |chain| host.deliver(id, mail, chain.clone()));
        self.turn.out.changes.push(Change::Then(wait));
    }

    /// Leaves something to the world when this turn ends. The turn's answers wait for it.
    pub(crate) fn run_errand(&mut self, errand: Errand) -> Result<(), Refusal> {
        self.turn.spend(1)?;
        match errand {
            // Mail keeps its order with the turn's other mail.
            Errand::Deliver(to, event) => self.turn.post(to, Mail::Event(event)),
            errand => self.turn.out.errands.push(errand),
        }
        Ok(())
    }

    /// A ticket that nothing else has.
    pub(crate) fn ticket(&self) -> Ticket {
        Ticket(self.turn.zone.host.next_id())
    }
}
