//! Values that a designer has made an instance's own. Like a map object's, they outlast a restart without `save`.

use std::{mem::take, sync::Arc};

use crate::{
    entity::{Blueprint, Rules, Turn, Writer, admit},
    model::{Map, Snapshot, Values},
};

impl Rules {
    /// Keeps the values at these paths, which have just been applied. Settings and saved properties last anyway.
    pub fn keep(&self, snapshot: &mut Snapshot, set: &Map) {
        let Some(template) = self.definitions.templates.get(&snapshot.template) else { return };
        let values = snapshot.properties.iter().flat_map(|values| values.iter());
        let unsaved = values.filter(|(name, _)| template.properties.get(*name).is_some_and(|property| !property.save));
        let given = unsaved.filter(|(name, _)| set.contains_key(&***name));
        snapshot.inner.kept.extend(given.map(|(name, value)| (name.clone(), value.clone())));
    }
}

/// Takes out the values that today's template has a property for, under today's names. Each that no longer fits is a fault.
pub fn take_fitting(blueprint: &Blueprint, values: &mut Values, faults: &mut Vec<String>) -> Values {
    let mut fitting = Values::new();
    for (name, property) in &blueprint.template.properties {
        let Some(value) = values.remove(name).or_else(|| values.remove(property.was.as_ref()?)) else { continue };
        match admit(name, property, value.clone(), Writer::Maker) {
            Ok(value) => drop(fitting.insert(name.clone(), value)),
            Err(wrong) => faults.push(format!("{wrong}; the instance's value {value} gives way")),
        }
    }
    fitting
}

/// Fits kept values to today's template, and gives those that apply. One whose property is gone waits for it.
fn refit(blueprint: &Blueprint, kept: &mut Values, faults: &mut Vec<String>) -> Values {
    let fitting = take_fitting(blueprint, kept, faults);
    let unsaved = fitting.iter().filter(|(name, _)| !blueprint.template.properties[*name].save);
    kept.extend(unsaved.map(|(name, value)| (name.clone(), value.clone())));
    fitting
}

/// Lays its kept values over an entity that is being loaded. Gives whether its row must be written again.
pub fn load_kept(blueprint: &Blueprint, snapshot: &mut Snapshot, faults: &mut Vec<String>) -> bool {
    if snapshot.inner.kept.is_empty() {
        return false;
    }
    let before = snapshot.inner.kept.clone();
    let values = refit(blueprint, &mut snapshot.inner.kept, faults);
    Arc::make_mut(snapshot.properties.get_or_insert_default()).extend(values);
    snapshot.inner.kept != before
}

impl Turn<'_> {
    /// Follows a reload, which has carried the live values over already.
    pub fn refit_kept(&mut self) {
        let Some(extras) = &mut self.entity.extras else { return };
        let (mut kept, mut faults) = (take(&mut extras.kept), Vec::new());
        refit(&self.entity.blueprint, &mut kept, &mut faults);
        extras.kept = kept;
        faults.into_iter().for_each(|fault| self.fault(fault));
    }
}
