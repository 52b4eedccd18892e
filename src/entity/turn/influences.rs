//! What effects and equipment do to an entity: the numbers that they modify.

use std::{collections::BTreeMap, sync::Arc};

use super::{Pending, Turn, Updates, property_value};
use crate::{
    entity::{Entity, Shown, Spec},
    model::{
        ActiveEffect, Audience, EFFECTS, EQUIPPED, Map, Name, Priority, PropertyType, STATS, Total, Value, number,
    },
};

#[derive(Default)]
pub struct Influences {
    pub effects: Vec<ActiveEffect>,
    /// The behaviors that it has only through an effect or an item.
    pub lent: Vec<Name>,
    /// Those that an effect or a worn item stands behind. The rest only finish what they have begun.
    pub in_force: Vec<Name>,
    pub totals: BTreeMap<Name, Total>,
}

impl Influences {
    pub fn loaded(effects: Vec<ActiveEffect>, lent: Vec<Name>) -> Option<Box<Self>> {
        (!effects.is_empty() || !lent.is_empty()).then(|| Box::new(Self { effects, lent, ..Self::default() }))
    }
}

impl Entity {
    pub fn influences(&self) -> Option<&Influences> {
        self.extras.as_ref()?.influences.as_deref()
    }

    pub fn influences_mut(&mut self) -> &mut Influences {
        self.extras().influences.get_or_insert_default()
    }

    pub fn total(&self, path: &str) -> Option<Total> {
        self.influences()?.totals.get(path).copied()
    }

    /// The value in effect of a numeric setting or property.
    pub fn stat(&self, path: &str) -> Option<Value> {
        if let Some((behavior, keys)) = path.split_once('.') {
            return self.slots[self.slot(behavior)?].spec.stat(keys).cloned();
        }
        let base = property_value(&self.blueprint, self.properties.as_deref(), path).filter(|base| base.is_number())?;
        let Some(total) = self.total(path) else { return Some(base.clone()) };
        let property = &self.blueprint.template.properties[path];
        let whole = property.kind == PropertyType::Int;
        let low = property.min.map_or(f64::MIN, |min| if whole { min.ceil() } else { min });
        let high = property.max.map_or(f64::MAX, |max| if whole { max.floor() } else { max });
        Some(number(total.apply(base.as_f64()?).max(low).min(high), whole))
    }

    /// Its entry `stats`, with the paths that are `wanted`, if there are any.
    pub fn shown_stats(&self, wanted: impl Fn(&str) -> bool) -> Option<Value> {
        let paths = self.influences()?.totals.keys().filter(|path| wanted(path));
        let stats: Map = paths.filter_map(|path| Some((path.to_string(), self.stat(path)?))).collect();
        (!stats.is_empty()).then(|| stats.into())
    }

    /// Whether an entry of its state is one of those that its influences keep.
    pub fn is_influenced_entry(&self, name: &str) -> bool {
        self.influences().is_some() && [EFFECTS, STATS].contains(&name)
    }
}

impl Turn<'_> {
    /// Sums the modifiers anew, and gives whether they differ.
    fn sum_modifiers(&mut self) -> bool {
        let (world, mut totals) = (&self.content.rules.definitions, BTreeMap::<Name, Total>::new());
        for active in self.entity.effects() {
            for (path, modifier) in world.effects.get(&active.name).into_iter().flat_map(|effect| &effect.modifiers) {
                totals.entry(path.clone()).or_default().include(modifier, active.stacks, |_| None);
            }
        }
        for lot in self.entity.ledger().lots(EQUIPPED) {
            let Some(item) = world.items.get(&lot.item) else { continue };
            let property =
                |name: &str| item.values(lot.unique.as_ref()?).find(|(known, ..)| &***known == name)?.2.as_f64();
            for (path, modifier) in &item.modifiers {
                totals.entry(path.clone()).or_default().include(modifier, 1, property);
            }
        }
        let differs = self.entity.influences().map_or(!totals.is_empty(), |influences| influences.totals != totals);
        if differs {
            self.entity.influences_mut().totals = totals;
        }
        differs
    }

    /// The spec with this entity's modifiers.
    pub fn modified(&self, spec: Arc<Spec>) -> Arc<Spec> {
        match self.entity.influences() {
            Some(influences) => self.content.rules.modify(&spec, &influences.totals),
            None => spec,
        }
    }

    /// Takes up the influences of an entity whose behaviors have yet to start.
    pub fn load_influences(&mut self, was_absent: bool) {
        self.refresh_influences(was_absent);
        if self.entity.influences().is_some() {
            self.entity.influences_mut().in_force = self.scripts_in_force();
            for slot in 0..self.entity.slots.len() {
                self.entity.slots[slot].spec = self.modified(self.entity.slots[slot].spec.clone());
            }
        }
    }

    /// Fits the effects and the modifiers to today's content. The caller gives the behaviors their values.
    pub fn refresh_influences(&mut self, was_absent: bool) {
        if self.entity.influences().is_some() || self.content.rules.definitions.has_influences {
            self.refresh_effects(was_absent);
            self.sum_modifiers();
            self.dirty.influences = true;
        }
    }

    /// Gives the behaviors their values in effect. It may be called from inside one, since no slot moves.
    pub fn apply_modifiers(&mut self) {
        if !self.dirty.influences || !self.sum_modifiers() {
            return;
        }
        self.dirty.slots = u64::MAX;
        for slot in 0..self.entity.slots.len() {
            let spec = self.modified(self.entity.slots[slot].spec.clone());
            if spec.in_effect() != self.entity.slots[slot].spec.in_effect() {
                // Told between two events, where a panic is blamed on the right behavior.
                self.pending.push_back(Pending::Retune(spec.name.clone()));
                self.entity.slots[slot].spec = spec;
            }
        }
    }

    /// Between two events, follows a change of effects or equipment.
    pub fn follow_influences(&mut self) {
        self.apply_modifiers();
        // A script comes before the events of its coming, and goes after those of its going.
        let is_last = self.pending.is_empty();
        self.dirty.influences = !is_last;
        self.lend_scripts(is_last);
        self.dirty.stats |= self.entity.influences().is_some();
    }

    pub fn show_influences(&mut self, updates: &mut Updates) {
        let Some(influences) = self.entity.influences() else { return };
        let is_idle = influences.effects.is_empty() && influences.lent.is_empty() && influences.totals.is_empty();
        let properties = &self.entity.blueprint.template.properties;
        let is_told = |path: &str| properties.get(path).is_none_or(|property| property.sync != Audience::Server);
        let effects = self.entity.shown_effects().map_or(Shown::Nothing, Shown::Public);
        let stats = self.entity.shown_stats(is_told).map_or(Shown::Nothing, Shown::Owner);
        for (name, shown) in [(EFFECTS, effects), (STATS, stats)] {
            // New content with no influences may have taken the name for its own.
            if self.entity.slot(name).is_none() && !self.entity.blueprint.template.properties.contains_key(name) {
                self.show(&name.into(), shown, Priority::Normal, updates);
            }
        }
        if is_idle {
            self.entity.extras().influences = None;
        }
    }
}
