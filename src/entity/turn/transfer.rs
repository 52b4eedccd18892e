//! The steps of a commit that move items.

use std::{mem::take, sync::Arc};

use crate::{
    entity::{Commit, Entity, Host, Writer, admit, gone},
    items::{Capacity, ItemMove, MAX_HELD, Made, Pick, Pocket},
    model::{
        Audience, BAG, Definitions, EQUIPPED, Id, Item, Lot, Map, Name, Property, Refusal, Unique, Values, suggest,
    },
};

/// The most unique items that one step may make, or that a stack may become when its item gains properties.
pub const MAX_UNIQUES_AT_ONCE: u64 = 10_000;

fn not_allowed(message: &'static str) -> Refusal {
    Refusal::new("not_allowed", message)
}

impl Commit<'_, '_> {
    pub fn transfer(
        &mut self,
        giver: Option<Id>,
        taker: Option<Id>,
        goods: Vec<Pick>,
        forced: bool,
    ) -> Result<(), Refusal> {
        let to = taker.map(|taker| self.bag_of(taker, giver)).transpose()?;
        let Some(to) = to else { return self.hand_over(giver, None, goods, forced).map(drop) };
        let (despawning, saved) = self.party(to.owner, |taker| Ok((taker.is_despawning(), taker.saved)))?;
        let bag = self.note_bag(&to);
        if self.hand_over(giver, Some(to), goods, forced)?.is_empty() {
            return Ok(());
        }
        self.bags[bag].2 |= !forced;
        match () {
            // Goods that came from another would be lost with it.
            () if despawning && giver.is_some() => Err(gone()),
            () if !saved && giver.is_some() => Err(not_allowed("That cannot keep items.")),
            () => Ok(()),
        }
    }

    /// Takes goods from a giver's bag, or makes them, and moves them. Gives the lots that moved.
    pub fn hand_over(
        &mut self,
        giver: Option<Id>,
        to: Option<Pocket>,
        goods: Vec<Pick>,
        forced: bool,
    ) -> Result<Vec<Lot>, Refusal> {
        let taker = to.as_ref().map(|to| to.owner);
        let bag = giver.map(|giver| self.bag_of(giver, taker)).transpose()?;
        bag.iter().for_each(|bag| _ = self.note_bag(bag));
        let mut moved = Vec::new();
        for pick in goods {
            let (from, lots) = match &bag {
                Some(bag) => self.select(bag, pick).map(|(from, lots)| (Some(from), lots))?,
                None => (None, self.make(pick, taker)?),
            };
            for lot in lots {
                if !forced {
                    self.check_move(from.as_ref(), to.as_ref(), &lot)?;
                }
                self.turn.move_lot(ItemMove { from: from.clone(), to: to.clone(), lot: lot.clone() });
                moved.push(lot);
            }
        }
        Ok(moved)
    }

    /// In a bank, that is the bag of the player whom it deals with.
    fn bag_of(&mut self, owner: Id, other: Option<Id>) -> Result<Pocket, Refusal> {
        let capacity = self.party(owner, |owner| Ok(owner.ledger().capacity))?;
        let player = other.filter(|other| matches!(capacity, Capacity::SlotsPerPlayer(_)) && self.is_character(*other));
        Ok(Pocket { owner, place: player.map_or_else(|| BAG.into(), |player| player.to_string().into()) })
    }

    fn is_character(&mut self, id: Id) -> bool {
        self.turn.with_entity(id, |entity| entity.flags.character) == Some(true)
    }

    fn select(&mut self, bag: &Pocket, pick: Pick) -> Result<(Pocket, Vec<Lot>), Refusal> {
        let (owner, world) = (bag.owner, self.world());
        self.party(owner, |giver| match pick {
            Pick::Held { key, count, place } => {
                world.check_key(&key, count).map_err(Refusal::bad_request)?;
                let place = place.unwrap_or_else(|| bag.place.clone());
                giver.ledger().select(&place, &key, count).map(|lots| (Pocket { owner, place }, lots))
            }
            Pick::Carried(id) => {
                let in_bag = giver.ledger().find(&bag.place, id).map(|lot| lot.at(bag.place.clone()));
                let held =
                    in_bag.or_else(|| giver.ledger().find_carried(id)).ok_or_else(|| Refusal::word("missing_items"))?;
                Ok((Pocket { owner, place: held.place.clone() }, vec![held.lot()]))
            }
            Pick::New(item, _) => Err(Refusal::bad_request(format!("a new `{item}` can have no giver"))),
        })
    }

    fn make(&mut self, pick: Pick, taker: Option<Id>) -> Result<Vec<Lot>, Refusal> {
        let (name, count, data) = match pick {
            Pick::Held { key, count, .. } => (key, count, Map::new()),
            Pick::New(name, data) => (name, 1, data),
            Pick::Carried(id) => {
                return Err(Refusal::bad_request(format!("the item {id} exists, so it needs a giver")));
            }
        };
        let lots = make_lots(&name, count, data, self.world(), &*self.turn.zone.host)?;
        self.made.extend(lots.iter().filter(|lot| lot.unique.is_some()).map(|lot| Made::Item(taker, lot.clone())));
        Ok(lots)
    }

    pub fn check_move(&mut self, from: Option<&Pocket>, to: Option<&Pocket>, lot: &Lot) -> Result<(), Refusal> {
        let Some(to) = to else { return Ok(()) };
        let held = self.turn.with_entity(to.owner, |taker| taker.ledger().stacked(&to.place, &lot.item));
        if held.unwrap_or(0) + lot.count > MAX_HELD {
            return Err(Refusal::word("inventory_full"));
        }
        let is_bound = self.world().items.get(&lot.item).is_some_and(|item| item.bound);
        match from.filter(|_| is_bound).and_then(|from| self.player_of(from)) {
            Some(player) if self.player_of(to) != Some(player) => Err(not_allowed("That item is bound to its owner.")),
            _ => Ok(()),
        }
    }

    /// The player whose goods are in a pocket: their own, or their bag in a bank.
    fn player_of(&mut self, pocket: &Pocket) -> Option<Id> {
        if self.is_character(pocket.owner) { Some(pocket.owner) } else { pocket.place.parse().ok() }
    }

    pub fn equip(&mut self, key: &Name) -> Result<(), Refusal> {
        let (world, ledger) = (self.world(), self.turn.entity.ledger());
        world.check_key(key, 1).map_err(Refusal::bad_request)?;
        let lot = ledger.select(BAG, key, 1)?.remove(0);
        let item = world.item(&lot.item).map_err(Refusal::bad_request)?;
        if !world.can_equip(item) {
            return Err(not_allowed("That cannot be equipped."));
        }
        if item.slot.is_none() && ledger.count(EQUIPPED, &lot.item) > 0 {
            return Err(Refusal::new("unavailable", "One is equipped already."));
        }
        let in_its_slot =
            |worn: &Lot| item.slot.is_some() && world.items.get(&worn.item).is_some_and(|it| it.slot == item.slot);
        let displaced: Vec<_> = ledger.lots(EQUIPPED).filter(in_its_slot).collect();
        self.note_bag(&self.turn.own_pocket(BAG));
        displaced.iter().try_for_each(|worn| self.unequip(&worn.key()))?;
        self.turn.move_own(BAG, EQUIPPED, lot);
        Ok(())
    }

    pub fn unequip(&mut self, key: &Name) -> Result<(), Refusal> {
        self.world().check_key(key, 1).map_err(Refusal::bad_request)?;
        let lot = self.turn.entity.ledger().select(EQUIPPED, key, 1)?.remove(0);
        let bag = self.note_bag(&self.turn.own_pocket(BAG));
        self.bags[bag].2 = true;
        self.turn.move_own(EQUIPPED, BAG, lot);
        Ok(())
    }

    /// Gives its place among those noted.
    pub fn note_bag(&mut self, bag: &Pocket) -> usize {
        self.bags.iter().position(|(noted, ..)| noted == bag).unwrap_or_else(|| {
            let world = self.world();
            let used = self.turn.with_entity(bag.owner, |owner| owner.ledger().used_slots(&bag.place, world));
            self.bags.push((bag.clone(), used.unwrap_or(0), false));
            self.bags.len() - 1
        })
    }

    /// Room counts only at the end, so that two full bags can swap.
    pub fn check_room(&mut self) -> Result<(), Refusal> {
        let world = self.world();
        let mut filled = take(&mut self.bags).into_iter().filter(|(.., filled)| *filled);
        let fit = filled.all(|(Pocket { owner, place }, before, _)| {
            let fits = |owner: &mut Entity| owner.ledger().allows(before, owner.ledger().used_slots(&place, world));
            self.turn.with_entity(owner, fits) == Some(true)
        });
        if fit { Ok(()) } else { Err(Refusal::word("inventory_full")) }
    }
}

/// So many of an item, new: a stack, or each unique one by itself.
pub fn make_lots(
    name: &Name,
    count: u64,
    data: Map,
    world: &Definitions,
    host: &dyn Host,
) -> Result<Vec<Lot>, Refusal> {
    let item = world.item(name).map_err(Refusal::bad_request)?;
    world.check_key(name, count).map_err(Refusal::bad_request)?;
    let data = Arc::new(new_item_data(name, item, data)?);
    let unique =
        |_| Lot { item: name.clone(), count: 1, unique: Some(Unique { id: host.next_id(), data: data.clone() }) };
    match count {
        0 => Ok(Vec::new()),
        _ if !item.is_unique() => Ok(vec![Lot::stack(name.clone(), count)]),
        1..=MAX_UNIQUES_AT_ONCE => Ok((0..count).map(unique).collect()),
        _ => Err(Refusal::word("inventory_full")),
    }
}

/// Every property gets a value, so that a later change of its default leaves the item as it is.
pub fn new_item_data(name: &str, item: &Item, given: Map) -> Result<Values, Refusal> {
    let defaults = item.properties.iter().filter(|(_, property)| property.sync != Audience::Client);
    let mut data: Values = defaults.map(|(name, property)| (name.clone(), property.default.clone())).collect();
    for (key, value) in given {
        let (key, property) = item_property(name, item, &key)?;
        data.insert(key.clone(), admit(key, property, value, Writer::Maker).map_err(Refusal::bad_request)?);
    }
    Ok(data)
}

pub fn item_property<'a>(name: &str, item: &'a Item, key: &str) -> Result<(&'a Name, &'a Property), Refusal> {
    item.properties.get_key_value(key).ok_or_else(|| {
        Refusal::bad_request(format!(
            "the item `{name}` has no property `{key}`{}",
            suggest(key, item.properties.keys())
        ))
    })
}
