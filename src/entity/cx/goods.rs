//! What a behavior can do with items.

use crate::{
    entity::{Cx, Mail, Offer, Proposal, cannot_save},
    items::Open,
    model::{BAG, EQUIPPED, Goods, Id, Name, Refusal, Ticket},
};

impl<S> Cx<'_, '_, S> {
    /// How many of an item the entity's bag holds.
    pub fn count(&self, item: &str) -> u64 {
        self.turn.entity.ledger().available(BAG, item)
    }

    pub(crate) fn goods(&self, place: &str) -> impl Iterator<Item = (&Name, &u64)> + use<'_, S> {
        self.turn.entity.ledger().goods(place)
    }

    pub(crate) fn is_equipped(&self, item: &str) -> bool {
        self.turn.entity.ledger().held(EQUIPPED, item) > 0
    }

    /// The places that hold anything.
    pub(crate) fn places(&self) -> Vec<Name> {
        self.turn.entity.ledger().places.keys().cloned().collect()
    }

    /// What a place holds that no open offer has set aside.
    pub(crate) fn available(&self, place: &str) -> Goods {
        let ledger = self.turn.entity.ledger();
        ledger
            .goods(place)
            .map(|(item, _)| (item.clone(), ledger.available(place, item)))
            .filter(|(_, n)| *n > 0)
            .collect()
    }

    /// Says how many stacks each place takes.
    pub(crate) fn set_slots(&mut self, slots: Option<u32>) {
        self.turn.entity.extras().ledger.slots = slots;
    }

    pub(crate) fn check_goods(&self, place: &str, outgoing: &Goods, incoming: &Goods) -> Result<(), Refusal> {
        self.turn.entity.ledger().check(place, outgoing, incoming, self.definitions())
    }

    /// Destroys and makes goods in one place. The caller has seen to [`Cx::check_goods`].
    pub(crate) fn swap_goods(&mut self, place: &str, outgoing: &Goods, incoming: &Goods) {
        self.turn.swap_goods(&place.into(), outgoing, incoming);
    }

    /// Makes an offer to an entity of this zone. This entity always hears [`Settled`], before any time passes.
    pub fn offer(&mut self, to: Id, offer: Offer) -> Result<Ticket, Refusal> {
        let world = self.definitions();
        world.check_goods(&offer.give).and(world.check_goods(&offer.want)).map_err(Refusal::bad_request)?;
        // One that despawns may still pay out what it makes from nothing, as a boss does on dying.
        if self.turn.entity.is_leaving() && !(self.is_despawning() && offer.place.is_none()) {
            return Err(Refusal::word("no_such_target"));
        }
        if offer.needs_store {
            self.check_store()?;
        }
        if let Some(place) = &offer.place {
            self.turn.check_keeper(&offer.want)?;
            self.check_goods(place, &offer.give, &offer.want)?;
        }
        self.turn.spend(1)?;
        let (ticket, from) = (self.ticket(), self.id());
        let open =
            Open { ticket, place: offer.place.clone(), outgoing: offer.give.clone(), incoming: offer.want.clone() };
        self.turn.entity.extras().ledger.open(open);
        self.turn.post(to, Mail::Offer(Box::new(Proposal { ticket, from, offer })));
        Ok(ticket)
    }

    /// Refuses while the database is failing.
    pub(crate) fn check_store(&self) -> Result<(), Refusal> {
        if self.turn.zone.host.can_save() { Ok(()) } else { Err(cannot_save()) }
    }
}
