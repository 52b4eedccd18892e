//! Numbers under modifiers, and effects.

use crate::{
    entity::{Affect, Cure, Cx, ItemInUse, Request},
    model::{ActiveEffect, Id, Millis, Refusal, Value},
};

impl<S> Cx<'_, '_, S> {
    /// The value in effect of a numeric property such as `armour`, or setting such as `health.max`.
    /// [`Cx::settings`] holds values in effect too, and [`Cx::property`] gives the base.
    pub fn stat(&self, path: &str) -> Option<f64> {
        self.turn.entity.stat(path)?.as_f64()
    }

    /// The effects on the entity.
    pub fn effects(&self) -> &[ActiveEffect] {
        self.turn.entity.effects()
    }

    /// Starts or renews an effect, for `ms` or else its usual time: on this entity at once, on another when the turn ends.
    pub fn affect(&mut self, target: Id, effect: &str, ms: Option<Millis>) -> Result<(), Refusal> {
        self.definitions().effect(effect).map_err(Refusal::bad_request)?;
        if target != self.id() {
            return self.try_send(target, Affect { effect: effect.into(), ms });
        }
        self.turn.spend(1)?;
        self.turn.affect(effect, ms, target)?;
        self.turn.apply_modifiers();
        Ok(())
    }

    /// Ends an effect, with all its stacks: on this entity at once, on another when the turn ends.
    pub fn cure(&mut self, target: Id, effect: &str) -> Result<(), Refusal> {
        self.definitions().effect(effect).map_err(Refusal::bad_request)?;
        if target != self.id() {
            return self.try_send(target, Cure(effect.into()));
        }
        self.turn.end_effects(|active| &*active.name == effect);
        self.turn.apply_modifiers();
        Ok(())
    }

    /// As [`Cx::stat`], whole if its base is, of any entity in this zone. `None` if that is not here.
    pub(crate) fn stat_of(&mut self, id: Id, path: &str) -> Option<Option<Value>> {
        if id == self.id() {
            self.turn.apply_modifiers();
            return Some(self.turn.entity.stat(path));
        }
        self.turn.with_entity(id, |other| other.stat(path))
    }

    /// What the modifiers of `path` make of a number that a behavior keeps for itself.
    pub(crate) fn modify(&self, path: &str, base: f64) -> f64 {
        self.turn.entity.total(path).map_or(base, |total| total.apply(base))
    }

    pub(crate) fn modified_paths(&self) -> impl Iterator<Item = &str> {
        self.turn.entity.influences().into_iter().flat_map(|influences| influences.totals.keys()).map(|path| &**path)
    }

    /// Whether this behavior is its entity's own, or is lent by an effect or an item that it has on.
    pub(crate) fn is_in_force(&self) -> bool {
        self.turn.entity.is_in_force(self.slot)
    }

    pub(crate) fn is_lent(&self) -> bool {
        self.turn.entity.is_lent(self.slot)
    }

    /// The item with a script that a request asks to use.
    pub(crate) fn item_in_use(&self, request: &Request) -> Option<ItemInUse> {
        self.turn.item_in_use(request)?.ok()
    }

    pub(crate) fn shown_effects(&self) -> Option<Value> {
        self.turn.entity.shown_effects()
    }
}

impl<S: 'static> Cx<'_, '_, S> {
    /// The behavior's settings without their modifiers.
    pub(crate) fn base_settings(&self) -> &S {
        self.turn.entity.slots[self.slot].spec.base().typed()
    }
}
