//! Changing what a live entity is made of: its settings and its behaviors.

use std::sync::Arc;

use crate::{
    entity::{NEVER, Note, Pending, Running, Slot, Spec, Start, Stop, Turn, Writer, saved_entry},
    model::{Inner, Map, Name, Refusal, Snapshot, Value, check_size, suggest},
};

/// Why an entity's behaviors change.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause<'a> {
    Edit,
    /// The behavior of this name is to be made anew.
    Swap(&'a str),
    Reload,
}

struct SlotPlan {
    spec: Arc<Spec>,
    /// `None` keeps the behavior that is there.
    new: Option<Box<dyn Running>>,
}

enum FirstCall {
    None,
    Retune,
    Start(Start),
}

impl Turn<'_> {
    fn loadout(&self, inner: &Inner) -> Result<Vec<Arc<Spec>>, Refusal> {
        self.content.rules.loadout(&self.entity.blueprint, inner).map_err(Refusal::bad_request)
    }

    pub fn draft(&self) -> Snapshot {
        self.entity.draft(&self.zone.name)
    }

    /// Changes one setting from inside a behavior's call, when slots must stay where they are.
    pub fn put_setting(&mut self, path: &str, value: Value) -> Result<(), Refusal> {
        let mut draft = self.draft();
        let set = Map::from_iter([(path.to_owned(), value)]);
        self.content.rules.apply(&mut draft, &set, Writer::Editor).map_err(Refusal::bad_request)?;
        let specs = self.loadout(&draft.inner)?;
        if specs.len() != self.entity.slots.len() {
            self.pending.push_back(Pending::Reconfigure);
        }
        for spec in specs {
            let Some(slot) = self.entity.slot(&spec.name) else { continue };
            if self.entity.slots[slot].spec.prepared.settings != spec.prepared.settings {
                let name = spec.name.clone();
                self.entity.slots[slot].spec = self.modified(spec);
                self.dirty.slots |= 1 << slot;
                self.dirty.snapshot = true;
                if self.lift(slot, |behavior, at| behavior.retune(at)).is_none() {
                    self.pending.push_back(Pending::Retune(name));
                }
            }
        }
        Ok(())
    }

    pub fn reconfigure_as_it_stands(&mut self) {
        let reconfigured = self.loadout(&self.draft().inner).and_then(|specs| self.reconfigure(specs, Cause::Edit));
        if let Err(refusal) = reconfigured {
            self.fault(refusal.message.into_owned());
        }
    }

    /// Takes the values and behaviors of an edited draft, all or nothing.
    pub fn adopt(&mut self, draft: Snapshot, cause: Cause) -> Result<(), Refusal> {
        let specs = self.loadout(&draft.inner)?;
        if let Some(spec) = specs.iter().find(|spec| self.entity.blueprint.template.properties.contains_key(&spec.name))
        {
            return Err(Refusal::bad_request(format!("it has a property named `{}`", spec.name)));
        }
        let before = std::mem::replace(&mut self.entity.properties, draft.properties);
        if let Err(refusal) = self.reconfigure(specs, cause) {
            self.entity.properties = before;
            return Err(refusal);
        }
        if self.entity.extras.is_some() || !draft.inner.removed.is_empty() {
            self.entity.extras().removed = draft.inner.removed;
        }
        self.dirty.snapshot = true;
        Ok(())
    }

    pub fn put_behavior(&mut self, name: Name, settings: Map) -> Result<(), Refusal> {
        check_size(&settings.clone().into()).map_err(|e| Refusal::bad_request(format!("settings {e}")))?;
        let mut draft = self.draft();
        draft.inner.removed.retain(|removed| *removed != name);
        let saved = saved_entry(&mut draft.inner, &name);
        saved.added = !self.entity.blueprint.template.behaviors.iter().any(|(written, _)| *written == name);
        saved.settings = Some(Arc::new(settings));
        self.adopt(draft, Cause::Swap(&name))?;
        if let Some(extras) = &mut self.entity.extras {
            extras.shelved.retain(|saved| saved.name != name);
        }
        Ok(())
    }

    pub fn remove_behavior(&mut self, name: Name) -> Result<(), Refusal> {
        let slots = &self.entity.slots;
        if self.entity.slot(&name).is_none() {
            let hint = suggest(&name, slots.iter().map(|slot| &slot.spec.name));
            return Err(Refusal::new("no_such_target", format!("it has no behavior `{name}`{hint}")));
        }
        if let Some(slot) = slots.iter().find(|slot| slot.spec.prepared.needs.contains(&&*name)) {
            return Err(Refusal::new("not_allowed", format!("its behavior `{}` needs `{name}`", slot.spec.name)));
        }
        if self.entity.slot(&name).is_some_and(|slot| self.entity.is_lent(slot)) {
            return Err(Refusal::new("not_allowed", format!("it has `{name}` through an effect or an item")));
        }
        let mut draft = self.draft();
        draft.inner.behaviors.retain(|saved| saved.name != name);
        if self.entity.blueprint.template.behaviors.iter().any(|(written, _)| *written == name) {
            draft.inner.removed.push(name);
        }
        self.adopt(draft, Cause::Edit)
    }

    /// Makes the slots match `specs`. The new behaviors are built first, so a refusal changes nothing.
    pub fn reconfigure(&mut self, specs: Vec<Arc<Spec>>, cause: Cause) -> Result<(), Refusal> {
        self.store_dirty_slots();
        let plans =
            specs.into_iter().map(|spec| self.plan_slot(self.modified(spec), cause)).collect::<Result<Vec<_>, _>>()?;
        self.stop_outgoing(&plans);
        let mut old = std::mem::take(&mut self.entity.slots).into_vec();
        let (mut slots, mut calls) = (Vec::with_capacity(plans.len()), Vec::new());
        for SlotPlan { spec, new } in plans {
            let before = old.iter().position(|slot| slot.spec.name == spec.name).map(|index| old.swap_remove(index));
            let (slot, call) = match (before, new) {
                (Some(slot), None) if cause == Cause::Reload || slot.spec.in_effect() != spec.in_effect() => {
                    (Slot { spec, ..slot }, FirstCall::Retune)
                }
                (Some(slot), None) => (Slot { spec, ..slot }, FirstCall::None),
                (before, behavior) => {
                    let why = if before.is_some() { Start::Replaced } else { Start::Fresh };
                    (Slot { spec, behavior, due: NEVER }, FirstCall::Start(why))
                }
            };
            slots.push(slot);
            calls.push(call);
        }
        old.iter().for_each(|removed| self.entity.saves.set(&removed.spec.name, None));
        self.entity.slots = slots.into();
        self.dirty.everything = true;
        self.dirty.slots = u64::MAX;
        for (slot, call) in calls.into_iter().enumerate() {
            match call {
                FirstCall::Start(why) => self.run(slot, |behavior, at| behavior.start(why, at)),
                FirstCall::Retune => self.run(slot, |behavior, at| behavior.retune(at)),
                FirstCall::None => {}
            }
        }
        Ok(())
    }

    fn plan_slot(&mut self, spec: Arc<Spec>, cause: Cause) -> Result<SlotPlan, Refusal> {
        let old = self.entity.slot(&spec.name).map(|slot| &self.entity.slots[slot]);
        let is_new = old.is_none_or(|old| match cause {
            Cause::Edit => false,
            Cause::Swap(name) => name == &*spec.name,
            // One that kept failing gets another chance.
            Cause::Reload => old.behavior.is_none(),
        });
        let saved = self.entity.saves.get(&spec.name).map(|saved| (spec.prepared.version, &**saved));
        match is_new.then(|| spec.build(saved)).transpose().map_err(|refusal| format!("`{}`: {refusal}", spec.name)) {
            Ok(new) => Ok(SlotPlan { spec, new }),
            Err(fault) if cause == Cause::Reload => {
                self.fault(fault);
                Ok(SlotPlan { spec, new: None })
            }
            Err(fault) => Err(Refusal::bad_request(fault)),
        }
    }

    fn stop_outgoing(&mut self, plans: &[SlotPlan]) {
        for slot in 0..self.entity.slots.len() {
            let name = self.entity.slots[slot].spec.name.clone();
            let why = match plans.iter().find(|plan| plan.spec.name == name) {
                None => Stop::Removed,
                Some(SlotPlan { new: Some(_), .. }) => Stop::Swapped,
                Some(_) => continue,
            };
            self.run(slot, |behavior, at| behavior.terminate(why, at));
            self.out.notes.push(Note::Watch(name.clone(), None));
            if let Some(extras) = &mut self.entity.extras {
                extras.panics.retain(|(failed, _)| *failed != name);
            }
        }
    }

    /// Asks now for the saved state that would be asked for at the end of the turn.
    pub fn store_dirty_slots(&mut self) {
        for slot in 0..self.entity.slots.len() {
            if self.dirty.slots & 1 << slot != 0
                && let Ok(Some(saved)) = self.call(slot, |behavior, _| behavior.save())
            {
                self.entity.saves.set(&self.entity.slots[slot].spec.name, saved.map(Arc::new));
                self.dirty.snapshot = true;
            }
        }
    }
}
