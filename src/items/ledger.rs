//! The items that an entity holds. They belong to the entity and not to a behavior, so that no swap, reload or
//! panic can lose or double them.

use std::{collections::BTreeMap, sync::Arc};

use crate::model::{BAG, Definitions, EQUIPPED, Goods, Holding, Id, Lot, MAX_COUNT, Name, Refusal, Unique, Values};

/// The most of one item in one place, which leaves a count room in the database's integers.
pub const MAX_HELD: u64 = 1_000_000 * MAX_COUNT;

/// How much an entity takes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Capacity {
    /// It takes nothing in.
    #[default]
    None,
    /// Its bag has this many slots.
    Slots(u32),
    /// Each player has a bag of their own in it, with this many slots.
    SlotsPerPlayer(u32),
    /// Its bag has no limit.
    Unlimited,
}

#[derive(Clone, Default)]
pub struct Ledger {
    places: BTreeMap<Name, Place>,
    pub capacity: Capacity,
}

#[derive(Clone, Default)]
struct Place {
    stacks: Goods,
    /// By item, and then by id, which is by age.
    uniques: BTreeMap<Name, BTreeMap<Id, Arc<Values>>>,
}

fn unique_lot(item: &Name, id: Id, data: &Arc<Values>) -> Lot {
    Lot { item: item.clone(), count: 1, unique: Some(Unique { id, data: data.clone() }) }
}

impl Ledger {
    pub const EMPTY: Self = Self { places: BTreeMap::new(), capacity: Capacity::None };

    /// The places that hold anything.
    pub fn places(&self) -> impl Iterator<Item = &Name> {
        self.places.keys()
    }

    /// How many of each item a place holds, unique ones too.
    pub fn counts(&self, place: &str) -> Goods {
        let Some(place) = self.places.get(place) else { return Goods::new() };
        let mut counts = place.stacks.clone();
        for (item, uniques) in &place.uniques {
            *counts.entry(item.clone()).or_default() += uniques.len() as u64;
        }
        counts
    }

    /// The items that a place holds any of.
    pub fn items(&self, place: &str) -> impl Iterator<Item = &Name> + use<'_> {
        self.places.get(place).into_iter().flat_map(|place| place.stacks.keys().chain(place.uniques.keys()))
    }

    /// Each stack of a place, and then each unique item.
    pub fn lots(&self, place: &str) -> impl Iterator<Item = Lot> + use<'_> {
        self.places.get(place).into_iter().flat_map(|Place { stacks, uniques }| {
            let uniques =
                uniques.iter().flat_map(|(item, all)| all.iter().map(|(id, data)| unique_lot(item, *id, data)));
            stacks.iter().map(|(item, count)| Lot::stack(item.clone(), *count)).chain(uniques)
        })
    }

    pub fn holdings(&self) -> Vec<Holding> {
        self.places().flat_map(|place| self.lots(place).map(|lot| lot.at(place.clone()))).collect()
    }

    /// How many of an item lie in a place as a stack.
    pub fn stacked(&self, place: &str, item: &str) -> u64 {
        self.places.get(place).and_then(|place| place.stacks.get(item)).copied().unwrap_or(0)
    }

    /// `key` is an item, or the id of a unique one.
    pub fn count(&self, place: &str, key: &str) -> u64 {
        let uniques = self.places.get(place).and_then(|place| place.uniques.get(key)).map_or(0, BTreeMap::len);
        match self.stacked(place, key) + uniques as u64 {
            0 => key.parse().is_ok_and(|id| self.find(place, id).is_some()).into(),
            count => count,
        }
    }

    pub fn find(&self, place: &str, id: Id) -> Option<Lot> {
        self.places.get(place)?.uniques.iter().find_map(|(item, all)| Some(unique_lot(item, id, all.get(&id)?)))
    }

    /// A unique item that is in the bag or equipped.
    pub fn find_carried(&self, id: Id) -> Option<Holding> {
        [BAG, EQUIPPED].into_iter().find_map(|place| Some(self.find(place, id)?.at(place.into())))
    }

    /// The lots that make up `count` of an item, oldest first, or the unique item with this id.
    pub fn select(&self, place: &str, key: &Name, count: u64) -> Result<Vec<Lot>, Refusal> {
        if self.count(place, key) < count {
            return Err(Refusal::word("missing_items"));
        }
        let stacked = self.stacked(place, key).min(count);
        let uniques = self.places.get(place).and_then(|place| place.uniques.get(key)).into_iter().flatten();
        let by_id = key.parse().ok().and_then(|id| self.find(place, id));
        let uniques =
            uniques.map(|(id, data)| unique_lot(key, *id, data)).chain(by_id).take((count - stacked) as usize);
        Ok((stacked > 0).then(|| Lot::stack(key.clone(), stacked)).into_iter().chain(uniques).collect())
    }

    pub fn put(&mut self, place: &Name, lot: &Lot) {
        if lot.count == 0 {
            return;
        }
        let place = self.places.entry(place.clone()).or_default();
        match &lot.unique {
            Some(Unique { id, data }) => {
                drop(place.uniques.entry(lot.item.clone()).or_default().insert(*id, data.clone()))
            }
            None => *place.stacks.entry(lot.item.clone()).or_default() += lot.count,
        }
    }

    /// Takes out a lot that is there.
    pub fn take(&mut self, name: &str, lot: &Lot) {
        let Some(place) = self.places.get_mut(name) else { return };
        if let Some((unique, all)) = lot.unique.as_ref().zip(place.uniques.get_mut(&lot.item)) {
            all.remove(&unique.id);
            if all.is_empty() {
                place.uniques.remove(&lot.item);
            }
        } else if let Some(count) = place.stacks.get_mut(&lot.item) {
            *count = count.saturating_sub(lot.count);
            if *count == 0 {
                place.stacks.remove(&lot.item);
            }
        }
        if place.stacks.is_empty() && place.uniques.is_empty() {
            self.places.remove(name);
        }
    }

    /// How many slots a place takes up.
    pub fn used_slots(&self, place: &str, world: &Definitions) -> u64 {
        let Some(Place { stacks, uniques }) = self.places.get(place) else { return 0 };
        let stacks = stacks.iter().map(|(item, count)| count.div_ceil(stack_size(item, world)));
        stacks.chain(uniques.values().map(|all| all.len() as u64)).fold(0, u64::saturating_add)
    }

    /// Whether a place that took up `before` slots may take up `after`. One that content has left too full may
    /// still trade, if that makes it no fuller.
    pub fn allows(&self, before: u64, after: u64) -> bool {
        match self.capacity {
            Capacity::None => false,
            Capacity::Slots(slots) | Capacity::SlotsPerPlayer(slots) => after <= before.max(slots.into()),
            Capacity::Unlimited => true,
        }
    }

    /// How many more of an item fit in the bag.
    pub fn room_for(&self, item: &str, world: &Definitions) -> u64 {
        let (stack, held) = (stack_size(item, world), self.count(BAG, item));
        match self.capacity {
            Capacity::None => 0,
            Capacity::Slots(slots) | Capacity::SlotsPerPlayer(slots) => {
                let free = u64::from(slots).saturating_sub(self.used_slots(BAG, world));
                free.saturating_mul(stack).saturating_add(held.next_multiple_of(stack) - held)
            }
            Capacity::Unlimited => MAX_HELD.saturating_sub(held),
        }
    }

    /// Whether the bag could give up `outgoing`, and then take `incoming`, which names no unique item.
    pub fn check_bag(&self, outgoing: &Goods, incoming: &Goods, world: &Definitions) -> Result<(), Refusal> {
        let lots = outgoing.iter().map(|(key, count)| self.select(BAG, key, *count)).collect::<Result<Vec<_>, _>>()?;
        if incoming.values().all(|count| *count == 0) {
            return Ok(());
        }
        let (mut after, bag) = (self.clone(), BAG.into());
        lots.iter().flatten().for_each(|lot| after.take(BAG, lot));
        incoming.iter().for_each(|(item, count)| after.put(&bag, &Lot::stack(item.clone(), *count)));
        match self.allows(self.used_slots(BAG, world), after.used_slots(BAG, world)) {
            true => Ok(()),
            false => Err(Refusal::word("inventory_full")),
        }
    }
}

fn stack_size(item: &str, world: &Definitions) -> u64 {
    world.items.get(item).map_or(1, |item| item.stack.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Ids;

    #[test]
    fn a_name_selects_the_oldest_and_an_id_selects_one() {
        let (ids, bag, mut ledger) = (Ids::new(1), Name::from(BAG), Ledger::default());
        let swords: Vec<_> = (0..3).map(|_| unique_lot(&"sword".into(), ids.next(), &Arc::default())).collect();
        swords.iter().rev().for_each(|sword| ledger.put(&bag, sword));
        assert_eq!(ledger.select(BAG, &"sword".into(), 2).unwrap(), swords[..2]);
        assert_eq!(ledger.select(BAG, &swords[2].key(), 1).unwrap(), swords[2..]);
        assert_eq!(ledger.select(BAG, &swords[2].key(), 2).unwrap_err().reason, "missing_items");
        swords.iter().for_each(|sword| ledger.take(BAG, sword));
        assert_eq!(ledger.places().count(), 0);
    }
}
