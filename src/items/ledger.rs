//! The items that an entity holds. They belong to the entity and not to a behavior, so that no swap, reload or
//! panic can lose or double them.

use std::collections::BTreeMap;

use crate::model::{Definitions, Goods, Holding, Name, Refusal, Ticket};

#[derive(Clone, Default)]
pub struct Ledger {
    pub places: BTreeMap<Name, Goods>,
    /// How many stacks each place takes. `None` takes nothing in.
    pub slots: Option<u32>,
    open: Vec<Open>,
}

/// An offer that is out: its goods are set aside, and there is room kept for what comes back.
#[derive(Clone)]
pub struct Open {
    pub ticket: Ticket,
    pub place: Option<Name>,
    pub outgoing: Goods,
    pub incoming: Goods,
}

impl Ledger {
    pub const EMPTY: Self = Self { places: BTreeMap::new(), slots: None, open: Vec::new() };

    pub fn goods(&self, place: &str) -> impl Iterator<Item = (&Name, &u64)> + use<'_> {
        self.places.get(place).into_iter().flatten()
    }

    pub fn held(&self, place: &str, item: &str) -> u64 {
        self.places.get(place).and_then(|goods| goods.get(item)).copied().unwrap_or(0)
    }

    fn open_at(&self, place: &str) -> impl Iterator<Item = &Open> {
        self.open.iter().filter(move |open| open.place.as_deref() == Some(place))
    }

    /// What is held and not set aside.
    pub fn available(&self, place: &str, item: &str) -> u64 {
        self.held(place, item).saturating_sub(self.open_at(place).filter_map(|open| open.outgoing.get(item)).sum())
    }

    pub fn set(&mut self, place: &Name, item: &Name, count: u64) {
        let goods = self.places.entry(place.clone()).or_default();
        match count {
            0 => drop(goods.remove(item)),
            _ => drop(goods.insert(item.clone(), count)),
        }
        if goods.is_empty() {
            self.places.remove(place);
        }
    }

    /// Whether `outgoing` is there to take, and `incoming` fits once it has gone.
    /// A place that content has left too full may still trade, if that makes it no fuller.
    pub fn check(&self, place: &str, outgoing: &Goods, incoming: &Goods, world: &Definitions) -> Result<(), Refusal> {
        if outgoing.iter().any(|(item, count)| self.available(place, item) < *count) {
            return Err(Refusal::word("missing_items"));
        }
        if incoming.values().all(|count| *count == 0) {
            return Ok(());
        }
        let stacks = |goods: &Goods| -> u64 {
            let stack = |item: &Name| world.items.get(item).map_or(1, |item| item.stack.max(1));
            goods.iter().map(|(item, count)| count.div_ceil(stack(item))).fold(0, u64::saturating_add)
        };
        let add = |goods: &mut Goods, more: &Goods| {
            more.iter().for_each(|(item, count)| *goods.entry(item.clone()).or_default() += count);
        };
        let mut goods = self.places.get(place).cloned().unwrap_or_default();
        self.open_at(place).for_each(|open| add(&mut goods, &open.incoming));
        let before = stacks(&goods);
        add(&mut goods, incoming);
        outgoing.iter().for_each(|(item, count)| *goods.entry(item.clone()).or_default() -= count);
        match self.slots {
            Some(slots) if stacks(&goods) <= before.max(slots.into()) => Ok(()),
            _ => Err(Refusal::word("inventory_full")),
        }
    }

    pub fn open(&mut self, offer: Open) {
        self.open.push(offer);
    }

    pub fn close(&mut self, ticket: Ticket) -> Option<Open> {
        let index = self.open.iter().position(|open| open.ticket == ticket)?;
        Some(self.open.swap_remove(index))
    }

    pub fn has_open_offers(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn holdings(&self) -> Vec<Holding> {
        let rows = self.places.iter().flat_map(|(place, goods)| goods.iter().map(move |held| (place, held)));
        rows.map(|(place, (item, count))| Holding { place: place.clone(), item: item.clone(), count: *count }).collect()
    }
}
