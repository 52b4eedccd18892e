//! Fitting an entity to content that has changed, at a reload or when it is loaded.

use std::{
    collections::{BTreeMap, HashMap},
    mem::take,
    sync::Arc,
};

use crate::{
    entity::{Blueprint, Cause, PendingExit, Rules, Spec, Turn, Writer, admit},
    model::{GoodsChange, Id, Inner, MapChanges, Name, SavedBehavior, TableRow, Value, Values},
};

/// Old names, each with its new one, or with none if what it named is discarded.
pub type Renamed = BTreeMap<Name, Option<Name>>;

/// What a reload did to the saved data, which live entities must follow.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct ReloadChanges {
    /// Every saved property of each entity that a migration changed.
    pub migrated: HashMap<Id, Values>,
    pub templates: Renamed,
    pub items: Renamed,
    pub zones: Renamed,
    pub maps: MapChanges,
    pub goods: BTreeMap<Id, GoodsChange>,
    pub rows: BTreeMap<Id, Vec<TableRow>>,
}

/// Today's name, or `None` if what it named is discarded.
pub fn follow<'a>(renamed: &'a Renamed, name: &'a Name) -> Option<&'a Name> {
    renamed.get(name).map_or(Some(name), Option::as_ref)
}

/// The behaviors that can be built from today's content, and what was saved for those that cannot.
pub struct Buildable {
    pub specs: Vec<Arc<Spec>>,
    pub shelved: Vec<SavedBehavior>,
    pub faults: Vec<String>,
}

/// An entity must load whatever has become of the content, so a setting that no longer fits gives way.
pub fn buildable(rules: &Rules, blueprint: &Blueprint, inner: &mut Inner) -> Buildable {
    if let Ok(specs) = rules.loadout(blueprint, inner) {
        return Buildable { specs, shelved: Vec::new(), faults: Vec::new() };
    }
    let (mut shelved, mut faults) = (Vec::new(), Vec::new());
    for settings in inner.behaviors.iter_mut().filter_map(|saved| saved.settings.as_mut()) {
        Arc::make_mut(settings).values_mut().for_each(|value| rename_items(rules, value));
    }
    loop {
        let mut wrong = None;
        let specs = rules.resolve(&blueprint.template, &blueprint.specs, inner, &mut |name, bad| {
            wrong.get_or_insert((name.clone(), bad));
        });
        let Some((name, bad)) = wrong else { return Buildable { specs, shelved, faults } };
        let Some(index) = inner.behaviors.iter().position(|saved| saved.name == name) else {
            faults.push(bad.describe(&name));
            return Buildable { specs, shelved, faults };
        };
        let settings = inner.behaviors[index].settings.as_mut().map(Arc::make_mut);
        match bad.key.as_ref().zip(settings).and_then(|(key, settings)| settings.remove(key)) {
            Some(value) => faults.push(format!("{}; the instance's value {value} gives way", bad.describe(&name))),
            None => {
                faults.push(format!("{}; the entity goes without it", bad.describe(&name)));
                shelved.push(inner.behaviors.remove(index));
            }
        }
    }
}

fn rename_items(rules: &Rules, setting: &mut Value) {
    let rename = |old: &mut String| {
        let renamed = rules.definitions.items.iter().find(|(_, item)| item.was.as_deref() == Some(old));
        *old = renamed.map_or_else(|| take(old), |(new, _)| new.to_string());
    };
    match setting {
        Value::String(name) => rename(name),
        Value::Array(list) => list.iter_mut().for_each(|item| rename_items(rules, item)),
        Value::Object(table) => {
            let renamed = take(table).into_iter().map(|(mut name, count)| {
                rename(&mut name);
                (name, count)
            });
            *table = renamed.collect();
        }
        _ => {}
    }
}

impl Turn<'_> {
    /// Takes up reloaded content. Behaviors that remain go on as they were, with their new settings.
    pub fn apply_reload(&mut self, changes: &ReloadChanges, resend_zone: bool) {
        let rules = &*self.content.rules;
        let old = self.entity.blueprint.clone();
        if changes.maps.removed.contains(&self.entity.id) {
            return self.remove_with_its_object();
        }
        let adopted = changes.maps.adopted.get(&self.entity.id).map(|placed| &placed.placement.template);
        let name = adopted.or(follow(&changes.templates, &old.name)).and_then(|name| rules.current_name(name));
        let name = name.or(self.entity.flags.character.then_some(&rules.definitions.player));
        let Some(blueprint) = name.and_then(|name| rules.blueprint(name).ok()) else { return self.discard() };
        let before = self.entity.snapshot(&self.zone.name).inner;
        let Buildable { specs, shelved, faults } = buildable(rules, blueprint, &mut before.clone());
        let migrated = changes.migrated.get(&self.entity.id);
        self.entity.properties = carry_over(&old, blueprint, self.entity.properties.as_deref(), migrated);
        self.entity.blueprint = blueprint.clone();
        self.refit_kept();
        match changes.goods.get(&self.entity.id) {
            Some(GoodsChange { taken, given }) => {
                taken.iter().for_each(|held| self.entity.ledger_mut().take(&held.place, &held.lot()));
                given.iter().for_each(|held| self.entity.ledger_mut().put(&held.place, &held.lot()));
            }
            // The store knows nothing of an entity that is not saved.
            None => self.rename_goods(&changes.items),
        }
        for TableRow { table, key, fields } in changes.rows.get(&self.entity.id).into_iter().flatten() {
            self.table_mut(table).set(key, fields.clone());
        }
        self.fit_goods();
        self.fit_tables();
        self.dirty.inbox = true;
        if self.entity.extras.is_some() || !shelved.is_empty() {
            self.entity.extras().shelved = shelved;
        }
        self.refresh_influences(false);
        let reconfigured = self.reconfigure(specs, Cause::Reload).err().map(|refusal| refusal.message.into_owned());
        faults.into_iter().chain(reconfigured).for_each(|fault| self.fault(fault));
        self.dirty.snapshot |= self.entity.snapshot(&self.zone.name).inner != before;
        if resend_zone || old.name != blueprint.name {
            self.greet_again();
        }
        self.fit_to_zone(changes);
    }

    /// Its map may have shrunk or shifted, its object may be another, and its zone may have been renamed or discarded.
    fn fit_to_zone(&mut self, ReloadChanges { zones, maps, .. }: &ReloadChanges) {
        let world = &self.content.rules.definitions;
        let (zone, here, home) = match maps.adopted.get(&self.entity.id) {
            Some(placed) => (Some(&placed.zone), placed.placement.tile, placed.placement.tile),
            None => {
                let [here, home] = [self.entity.tile, self.entity.home].map(|tile| maps.shifted(&self.zone.name, tile));
                (follow(zones, &self.zone.name), here, home)
            }
        };
        match zone.filter(|zone| world.has_zone(zone)) {
            Some(zone) if *zone == self.zone.name => {
                self.entity.home = self.content.terrain.clamp(home);
                if self.content.terrain.clamp(here) != self.entity.tile {
                    self.relocate(self.content.terrain.clamp(here), 0);
                }
            }
            Some(zone) => self.request_exit(PendingExit::Travel(zone.clone(), here)),
            None if self.entity.flags.character => {
                self.request_exit(PendingExit::Travel(world.start_zone.clone(), world.start))
            }
            None => self.discard(),
        }
    }

    /// The store has deleted its row and its goods already, but its behaviors end as at any despawn.
    fn remove_with_its_object(&mut self) {
        self.entity.saved = false;
        *self.entity.ledger_mut() = Default::default();
        self.request_exit(PendingExit::Despawn);
    }

    /// The store has agreed to this, and has dropped its row already.
    fn discard(&mut self) {
        self.entity.saved = false;
        self.entity.slots = Box::default();
        self.request_exit(PendingExit::Despawn);
    }
}

/// An instance's values under a changed template. A saved one stays as the database has it, even if the default moved.
fn carry_over(
    old: &Blueprint,
    new: &Blueprint,
    values: Option<&Values>,
    migrated: Option<&Values>,
) -> Option<Arc<Values>> {
    let mut carried = Values::new();
    for (name, property) in &new.template.properties {
        let mut names = [Some(name), property.was.as_ref()].into_iter().flatten();
        let before = names.find_map(|name| old.template.properties.get_key_value(name));
        let own = before.and_then(|(name, _)| values?.get(name));
        let pinned = before.filter(|(_, before)| before.save && property.save).map(|(_, before)| &before.default);
        let value = match migrated {
            Some(migrated) if property.save => migrated.get(name),
            _ => own.or(pinned.filter(|pinned| **pinned != property.default)),
        };
        if let Some(Ok(value)) = value.map(|value| admit(name, property, value.clone(), Writer::Maker)) {
            carried.insert(name.clone(), value);
        }
    }
    (!carried.is_empty()).then(|| Arc::new(carried))
}
