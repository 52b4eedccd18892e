//! How items pass between two entities of a zone.
//!
//! 1. The offerer sets its goods aside, keeps room, and sends the offer.
//! 2. The other refuses, or applies its side, and holds the zone's journal shut.
//! 3. The offerer applies its side, hears [`Settled`], and lets the journal go.
//!
//! So one write holds both sides, and whatever the offerer did on hearing of it.

use crate::{
    entity::{Mail, Turn},
    model::{BAG, Goods, Id, Map, Name, Refusal, Ticket, Value},
};

/// Goods to give to another entity's bag and goods to take from it, all or nothing.
#[derive(Clone, Debug, Default)]
pub struct Offer {
    pub(crate) give: Goods,
    pub(crate) want: Goods,
    pub(crate) place: Option<Name>,
    pub(crate) needs_store: bool,
    expect: Map,
    set: Map,
}

impl Offer {
    /// What is given is made from nothing, and what is taken is used up.
    pub fn make(give: Goods, want: Goods) -> Self {
        Self { give, want, ..Self::default() }
    }

    /// What is given leaves a place of the offerer's, and what is taken goes there.
    pub(crate) fn transfer(place: &str, give: Goods, want: Goods) -> Self {
        Self { place: Some(place.into()), needs_store: true, ..Self::make(give, want) }
    }

    /// As `make`, if the other's properties are as in `expect`; they then become as in `set`.
    pub(crate) fn exchange(give: Goods, want: Goods, expect: Map, set: Map) -> Self {
        Self { needs_store: true, expect, set, ..Self::make(give, want) }
    }
}

pub struct Proposal {
    pub ticket: Ticket,
    pub from: Id,
    pub(crate) offer: Offer,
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

impl Turn<'_> {
    /// Goods handed to an entity that is not saved would be lost with it.
    pub fn check_keeper(&self, incoming: &Goods) -> Result<(), Refusal> {
        match self.entity.saved || incoming.is_empty() {
            true => Ok(()),
            false => Err(Refusal::new("not_allowed", "That cannot keep items.")),
        }
    }

    pub fn receive_offer(&mut self, proposal: Box<Proposal>) {
        let outcome = self.check_offer(&proposal.offer).map(|values| {
            self.swap_goods(&BAG.into(), &proposal.offer.want, &proposal.offer.give);
            values.into_iter().for_each(|(name, value)| self.put_property(name, value));
            self.zone.journal.borrow_mut().hold();
        });
        self.post(proposal.from, Mail::Settled(proposal, outcome));
    }

    fn check_offer(&self, offer: &Offer) -> Result<Vec<(Name, Value)>, Refusal> {
        if offer.place.is_some() {
            self.check_keeper(&offer.give)?;
        }
        for (name, expected) in &offer.expect {
            let (_, property) = self.entity.blueprint.property(name).map_err(Refusal::bad_request)?;
            if self.property(name) != Some(&property.admit(expected.clone()).unwrap_or_else(|_| expected.clone())) {
                return Err(Refusal::word("not_allowed"));
            }
        }
        let values = offer.set.iter().map(|(name, value)| self.admit_property(name, value.clone()));
        let values = values.collect::<Result<_, _>>()?;
        self.entity.ledger().check(BAG, &offer.want, &offer.give, &self.content.rules.definitions)?;
        Ok(values)
    }

    pub fn settle(&mut self, Proposal { ticket, offer, .. }: Proposal, outcome: Result<(), Refusal>) {
        self.entity.extras().ledger.close(ticket);
        if outcome.is_ok() {
            self.zone.journal.borrow_mut().release();
            if let Some(place) = &offer.place {
                self.swap_goods(place, &offer.give, &offer.want);
            }
        }
        self.raise_own(Settled { ticket, outcome });
    }
}
