//! A turn's changes to its entity's ledger.

use crate::{
    entity::{Asker, Turn},
    model::{BAG, Definitions, Goods, Name, Refusal},
};

/// One count that a turn changed.
pub struct Shift {
    pub place: Name,
    pub item: Name,
    pub before: u64,
}

/// The goods in one of this entity's places have changed.
#[derive(Clone, Debug)]
pub struct GoodsChanged {
    pub place: Name,
}

impl Turn<'_> {
    pub fn shift(&mut self, place: &Name, item: &Name, count: u64) {
        let ledger = &mut self.entity.extras().ledger;
        let before = ledger.held(place, item);
        ledger.set(place, item, count);
        self.out.shifts.push(Shift { place: place.clone(), item: item.clone(), before });
    }

    /// Moves goods that have been checked.
    pub fn swap_goods(&mut self, place: &Name, outgoing: &Goods, incoming: &Goods) {
        for (item, count) in outgoing {
            self.shift(place, item, self.entity.ledger().held(place, item).saturating_sub(*count));
        }
        for (item, count) in incoming {
            self.shift(place, item, self.entity.ledger().held(place, item) + count);
        }
        self.raise_own(GoodsChanged { place: place.clone() });
    }
}

impl Asker {
    /// Whether its bag could give up `outgoing` and take `incoming`.
    pub(crate) fn check_bag(&self, outgoing: &Goods, incoming: &Goods, world: &Definitions) -> Result<(), Refusal> {
        self.ledger.check(BAG, outgoing, incoming, world)
    }
}
