//! What a behavior can do with items.

use std::{any::Any, collections::BTreeSet};

use crate::{
    entity::{Cx, Output, cannot_save},
    items::{Capacity, Committed, Ledger, Step},
    model::{BAG, Event, Goods, Id, Refusal, Ticket},
};

/// Goods to give to another entity's bag and goods to take from it. It is a commit of two steps.
#[derive(Clone, Debug, Default)]
pub struct Offer {
    give: Goods,
    want: Goods,
}

impl Offer {
    /// What is given is made from nothing, and what is taken is used up.
    pub fn make(give: Goods, want: Goods) -> Self {
        Self { give, want }
    }

    pub(crate) fn steps(self, to: Id) -> [Step; 2] {
        [Step::transfer(Some(to), None, self.want), Step::transfer(None, Some(to), self.give)]
    }
}

/// An offer of this entity's has ended. What it changes on hearing this is saved together with the goods.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settled {
    /// What [`Cx::offer`] gave.
    pub ticket: Ticket,
    /// Whether the goods moved.
    pub outcome: Result<(), Refusal>,
}

impl<S> Cx<'_, '_, S> {
    /// Does all of the steps, in order, or none. Their entities must be in this zone.
    ///
    /// They go to the database in one write with all else that this turn changes, and the turn's answers wait for that.
    /// The refusal is `missing_items`, `inventory_full`, `changed`, `gone`, `not_allowed` or `unavailable`, or
    /// `bad_request` for a step that makes no sense.
    pub fn commit(&mut self, steps: impl IntoIterator<Item = Step>) -> Result<Committed, Refusal> {
        self.check_store()?;
        self.commit_lazily(steps).inspect(|_| self.make_durable())
    }

    /// As [`Cx::commit`], for a change that nobody waits for. It is saved within `save_every_ms`, still in one write.
    pub fn commit_lazily(&mut self, steps: impl IntoIterator<Item = Step>) -> Result<Committed, Refusal> {
        self.turn.commit(steps)
    }

    /// Commits an offer to an entity of this zone, lazily. This entity always hears [`Settled`], before any time passes.
    pub fn offer(&mut self, to: Id, offer: Offer) -> Result<Ticket, Refusal> {
        let world = self.definitions();
        world.check_goods(&offer.give).and(world.check_goods(&offer.want)).map_err(Refusal::bad_request)?;
        let outcome = match self.commit_lazily(offer.steps(to)) {
            Err(refusal) if refusal.reason == "script_error" => return Err(refusal),
            Err(refusal) if refusal.reason == "gone" => Err(Refusal::word("no_such_target")),
            outcome => outcome.map(drop),
        };
        let ticket = self.ticket();
        self.raise(Settled { ticket, outcome });
        Ok(ticket)
    }

    /// Has the history give this cause, if any, for the items that `work` moves.
    pub(crate) fn because_of<R>(&mut self, cause: Option<crate::model::Name>, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.turn.causes.named, cause);
        let result = work(self);
        self.turn.causes.named = outer;
        result
    }

    /// Refuses while the database is failing.
    pub(crate) fn check_store(&self) -> Result<(), Refusal> {
        if self.turn.zone.host.can_save() { Ok(()) } else { Err(cannot_save()) }
    }

    /// Says how much the entity takes in. Until this is called, that is nothing.
    pub fn set_capacity(&mut self, capacity: Capacity) {
        if self.ledger().capacity != capacity && !self.id().is_service() {
            self.turn.dirty.inbox = true;
            self.turn.entity.ledger_mut().capacity = capacity;
        }
    }

    /// How many of an item the entity's bag holds.
    pub fn count(&self, item: &str) -> u64 {
        self.ledger().count(BAG, item)
    }

    /// All that the entity's bag holds.
    pub fn bag(&self) -> Goods {
        self.ledger().counts(BAG)
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        self.turn.entity.ledger()
    }

    /// Looks into the ledger of an entity of this zone that is not about to despawn.
    pub(crate) fn ledger_of<R>(&mut self, id: Id, look: impl FnOnce(&Ledger) -> R) -> Option<R> {
        self.turn.with_entity(id, |entity| (!entity.is_despawning()).then(|| look(entity.ledger())))?
    }

    /// Those of the entities that this turn spawns or writes to, which a commit made now would find without that.
    pub(crate) fn awaiting_mail(&self, entities: impl Iterator<Item = Id>) -> Vec<Id> {
        let Output { sends, spawns, .. } = &self.turn.out;
        let awaits =
            |id: &Id| sends.iter().any(|(to, _)| to == id) || spawns.iter().any(|it| it.record.snapshot.id == *id);
        entities.filter(|id| *id != self.id()).collect::<BTreeSet<_>>().into_iter().filter(awaits).collect()
    }

    /// This entity hears the event once each of these has read what it has been sent so far.
    pub(crate) fn after_mail(&mut self, mut entities: Vec<Id>, event: impl Any + Send + Sync) {
        entities.insert(0, self.id());
        self.turn.relay(entities, Event::new(self.id(), event));
    }
}
