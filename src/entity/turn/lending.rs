//! The scripts of effects and items, which run on their holder as behaviors for as long as they are needed.

use super::Turn;
use crate::{
    entity::{Entity, Request},
    model::{BAG, EQUIPPED, Holding, Name, Refusal, Value},
};

/// The action that runs an item's script.
pub const USE: &str = "use";

pub struct ItemInUse {
    pub held: Holding,
    pub script: Name,
}

impl Entity {
    /// Whether it would not have this behavior but for an effect or an item.
    pub fn is_lent(&self, slot: usize) -> bool {
        let spec = &self.slots[slot].spec;
        self.influences().is_some_and(|influences| influences.lent.contains(&spec.name))
            && !spec.added
            && !self.blueprint.specs.iter().any(|own| own.name == spec.name)
    }

    pub fn is_in_force(&self, slot: usize) -> bool {
        !self.is_lent(slot) || self.influences().is_some_and(|it| it.in_force.contains(&self.slots[slot].spec.name))
    }

    /// Whether it has a script that is to go once its handlers have ended.
    pub fn has_lingering_scripts(&self) -> bool {
        self.influences().is_some_and(|influences| influences.lent.len() > influences.in_force.len())
    }
}

fn sorted(names: impl Iterator<Item = Name>) -> Vec<Name> {
    let mut names: Vec<_> = names.collect();
    names.sort();
    names.dedup();
    names
}

impl Turn<'_> {
    pub fn scripts_in_force(&self) -> Vec<Name> {
        let world = &self.content.rules.definitions;
        let of_effects = self.entity.effects().iter().filter_map(|it| world.effects.get(&it.name)?.script.clone());
        sorted(
            of_effects.chain(self.entity.ledger().items(EQUIPPED).filter_map(|it| world.items.get(it)?.script.clone())),
        )
    }

    /// Gives the entity the scripts that it should have. With `take_back`, it loses those that it should not.
    pub fn lend_scripts(&mut self, take_back: bool) {
        let (was_lent, was_in_force) =
            self.entity.influences().map(|it| (it.lent.clone(), it.in_force.clone())).unwrap_or_default();
        let kept = was_in_force.iter().filter(|_| !take_back).cloned();
        let in_force = sorted(self.scripts_in_force().into_iter().chain(kept));
        if in_force != was_in_force {
            self.entity.influences_mut().in_force.clone_from(&in_force);
            for name in was_lent.iter().filter(|name| in_force.contains(name) != was_in_force.contains(name)) {
                self.entity.slot(name).into_iter().for_each(|slot| self.run(slot, |behavior, at| behavior.retune(at)));
            }
        }
        let is_busy = |name: &Name| {
            let slot =
                self.entity.slot(name).filter(|slot| self.entity.is_lent(*slot)).map(|slot| &self.entity.slots[slot]);
            slot.is_some_and(|slot| slot.behavior.as_ref().is_some_and(|it| !it.waiting(&slot.spec).is_empty()))
        };
        let lingering = was_lent.iter().filter(|name| !take_back || (!in_force.contains(name) && is_busy(name)));
        let lent = sorted(in_force.iter().chain(lingering).cloned());
        if lent != was_lent {
            self.set_lent(lent);
        }
    }

    fn set_lent(&mut self, lent: Vec<Name>) {
        self.entity.influences_mut().lent = lent;
        self.dirty.snapshot = true;
        self.reconfigure_as_it_stands();
    }

    /// `None` if the request is not for the use of an item.
    pub fn item_in_use(&self, request: &Request) -> Option<Result<ItemInUse, Refusal>> {
        let world = &self.content.rules.definitions;
        (request.is_action(USE) && world.edition >= 2).then(|| {
            let key = request.args.get("item").and_then(Value::as_str);
            let key = Name::from(key.ok_or_else(|| Refusal::bad_request("args: `item` must name an item"))?);
            world.check_key(&key, 1).map_err(Refusal::bad_request)?;
            let find = |place: &str| Some(self.entity.ledger().select(place, &key, 1).ok()?.pop()?.at(place.into()));
            let held = find(BAG).or_else(|| find(EQUIPPED)).ok_or_else(|| Refusal::word("missing_items"))?;
            let script = world.items.get(&held.item).and_then(|item| item.script.clone());
            Ok(ItemInUse { held, script: script.ok_or_else(|| Refusal::new("unavailable", "That cannot be used."))? })
        })
    }

    /// Lends the script of an item that a request asks to use. Gives the refusal for a request that nothing takes up.
    pub fn prepare_use(&mut self, request: &Request) -> Option<Refusal> {
        let ItemInUse { script, .. } = match self.item_in_use(request)? {
            Ok(in_use) => in_use,
            Err(refusal) => return Some(refusal),
        };
        if self.entity.slot(&script).is_none() {
            let lent = self.entity.influences_mut().lent.clone();
            self.set_lent(sorted(lent.into_iter().chain([script])));
        }
        None
    }
}
