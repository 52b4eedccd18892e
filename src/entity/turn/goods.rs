//! An entity's own items: loading them, and fitting them to content that has changed.

use std::sync::Arc;

use crate::{
    entity::{Renamed, Turn, follow, make_lots},
    items::{ItemMove, Pocket},
    model::{BAG, Change, EQUIPPED, Holding, Item, Lot, Map, Unique, Values},
};

impl Turn<'_> {
    pub fn own_pocket(&self, place: &str) -> Pocket {
        Pocket { owner: self.entity.id, place: place.into() }
    }

    pub fn move_own(&mut self, from: &str, to: &str, lot: Lot) {
        self.move_lot(ItemMove { from: Some(self.own_pocket(from)), to: Some(self.own_pocket(to)), lot });
    }

    /// Fills the ledger. With `unsaved`, the database does not have these yet.
    pub fn load_goods(&mut self, items: Vec<Holding>, unsaved: bool) {
        items.iter().for_each(|held| self.entity.ledger_mut().put(&held.place, &held.lot()));
        if unsaved && self.entity.saved && self.zone.keeps_everything {
            let (id, holdings) = (self.entity.id, self.entity.ledger().holdings());
            self.out.changes.extend(holdings.into_iter().map(|held| Change::Hold(id, held)));
        }
        self.fit_goods();
    }

    /// Does to the ledger what a reload did to the database.
    pub fn rename_goods(&mut self, renamed: &Renamed) {
        if renamed.is_empty() {
            return;
        }
        let mut holdings = self.entity.ledger().holdings();
        holdings.retain(|held| renamed.contains_key(&held.item));
        holdings.iter().for_each(|held| self.entity.ledger_mut().take(&held.place, &held.lot()));
        for held in &holdings {
            if let Some(item) = follow(renamed, &held.item) {
                self.entity.ledger_mut().put(&held.place, &Lot { item: item.clone(), ..held.lot() });
            }
        }
    }

    /// An item may have gained or lost its properties or its slot while this entity held it.
    pub fn fit_goods(&mut self) {
        let world = &self.content.rules.definitions;
        if self.entity.ledger().places().next().is_none() {
            return;
        }
        for held in self.entity.ledger().holdings() {
            world.items.get(&held.item).into_iter().for_each(|item| self.fit_lot(&held, item));
        }
        let mut slots = Vec::new();
        for lot in self.entity.ledger().lots(EQUIPPED).collect::<Vec<_>>() {
            let Some(item) = world.items.get(&lot.item) else { continue };
            if !world.can_equip(item) || item.slot.as_ref().is_some_and(|slot| slots.contains(&slot)) {
                self.move_own(EQUIPPED, BAG, lot);
            }
            slots.extend(&item.slot);
        }
    }

    fn fit_lot(&mut self, held: &Holding, item: &Item) {
        let (pocket, lot) = (self.own_pocket(&held.place), held.lot());
        let replacements = match &held.unique {
            Some(_) if !item.is_unique() => vec![Lot::stack(held.item.clone(), 1)],
            None if item.is_unique() => {
                match make_lots(&held.item, held.count, Map::new(), &self.content.rules.definitions, &*self.zone.host) {
                    Ok(lots) => lots,
                    // So many stay a stack, which still counts and moves by its name.
                    Err(_) => return,
                }
            }
            Some(Unique { id, data }) => {
                let renamed = with_renames(data, item).map(|data| Unique { id: *id, data: Arc::new(data) });
                return renamed.into_iter().for_each(|unique| {
                    self.replace_item(pocket.clone(), lot.clone(), Lot { unique: Some(unique), ..lot.clone() });
                });
            }
            None => return,
        };
        self.move_lot(ItemMove { from: Some(pocket.clone()), to: None, lot });
        replacements.into_iter().for_each(|lot| self.move_lot(ItemMove { from: None, to: Some(pocket.clone()), lot }));
    }
}

/// An item's data with each property's `was` followed, if any applies.
fn with_renames(data: &Values, item: &Item) -> Option<Values> {
    let mut renamed = None;
    for (name, property) in item.properties.iter().filter(|(name, _)| !data.contains_key(*name)) {
        if let Some((old, value)) = property.was.as_ref().and_then(|old| data.get_key_value(old)) {
            let data = renamed.get_or_insert_with(|| data.clone());
            data.remove(old);
            data.insert(name.clone(), value.clone());
        }
    }
    renamed
}
