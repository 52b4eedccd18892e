//! Effects: starting, renewing, pulsing and ending them.

use serde_json::json;

use super::Turn;
use crate::{
    entity::{Entity, NEVER, Pulse},
    model::{ActiveEffect, Id, Millis, Name, Refusal, Value},
};

/// On one entity.
const MAX_EFFECTS: usize = 32;

impl Entity {
    pub fn effects(&self) -> &[ActiveEffect] {
        self.influences().map_or(&[], |influences| &influences.effects)
    }

    /// Its entry `effects`, if it has any.
    pub fn shown_effects(&self) -> Option<Value> {
        let shown = |it: &ActiveEffect| (it.name.to_string(), json!({ "until": it.until, "stacks": it.stacks }));
        (!self.effects().is_empty()).then(|| self.effects().iter().map(shown).collect())
    }

    /// When an effect next pulses or ends.
    pub fn effects_due(&self) -> Millis {
        self.effects().iter().flat_map(|effect| [effect.until, effect.pulse_at]).flatten().min().unwrap_or(NEVER)
    }
}

impl Turn<'_> {
    fn edit_effects(&mut self) -> &mut Vec<ActiveEffect> {
        (self.dirty.snapshot, self.dirty.influences) = (true, true);
        &mut self.entity.influences_mut().effects
    }

    /// Starts an effect, or renews it with one more stack. The dead take none.
    pub fn affect(&mut self, name: &str, ms: Option<Millis>, by: Id) -> Result<(), Refusal> {
        let effect = self.content.rules.definitions.effect(name).map_err(Refusal::bad_request)?;
        if !self.entity.flags.alive {
            return Ok(());
        }
        let now = self.now;
        let (until, effects) = (ms.or(effect.ms).map(|ms| now.saturating_add(ms.max(1))), self.edit_effects());
        if let Some(active) = effects.iter_mut().find(|active| &*active.name == name) {
            (active.until, active.stacks, active.by) = (until, effect.stacks.min(active.stacks + 1), by);
        } else if effects.len() < MAX_EFFECTS {
            let pulse_at = effect.every_ms.map(|every| now + every);
            effects.push(ActiveEffect { name: name.into(), until, stacks: 1, by, pulse_at });
        } else {
            return Err(Refusal::new("not_allowed", format!("an entity may have at most {MAX_EFFECTS} effects")));
        }
        Ok(())
    }

    pub fn end_effects(&mut self, ended: impl Fn(&ActiveEffect) -> bool) {
        if self.entity.effects().iter().any(&ended) {
            self.edit_effects().retain(|effect| !ended(effect));
        }
    }

    /// Pulses and ends the effects whose time has come. A pulse that falls on an effect's end comes first.
    pub fn wake_effects(&mut self) {
        let now = self.now;
        let is_due =
            |effect: &ActiveEffect| effect.pulse_at.is_some_and(|at| at <= now.min(effect.until.unwrap_or(NEVER)));
        while let Some(index) = self.entity.effects().iter().position(is_due) {
            let every = self.every_ms(&self.entity.effects()[index].name);
            let active = &mut self.entity.influences_mut().effects[index];
            // A stall is not made up for with a burst.
            active.pulse_at = active.pulse_at.zip(every).map(|(at, every)| next_beat(at, every, now));
            let pulse = Pulse { effect: active.name.clone(), by: active.by, stacks: active.stacks };
            self.dirty.snapshot = true;
            self.raise_own(pulse);
            self.drain();
        }
        self.end_effects(|effect| effect.until.is_some_and(|until| until <= now));
    }

    /// Fits the effects to today's content and, after an absence, to the clock. Pulses that were missed are skipped.
    pub fn refresh_effects(&mut self, was_absent: bool) {
        let (world, now) = (&self.content.rules.definitions, self.now);
        let refreshed = self.entity.effects().iter().filter_map(|active| {
            let effect = world.effects.get(&active.name)?;
            let pulse_at = effect.every_ms.map(|every| match active.pulse_at {
                Some(at) if was_absent && at <= now => next_beat(at, every, now),
                at => at.unwrap_or(NEVER).min(now + every),
            });
            let is_over = was_absent && active.until.is_some_and(|until| until <= now);
            (!is_over).then(|| ActiveEffect { stacks: active.stacks.min(effect.stacks), pulse_at, ..active.clone() })
        });
        let refreshed: Vec<_> = refreshed.collect();
        if refreshed != self.entity.effects() {
            *self.edit_effects() = refreshed;
        }
    }

    fn every_ms(&self, effect: &Name) -> Option<Millis> {
        self.content.rules.definitions.effects.get(effect)?.every_ms
    }
}

/// The first time after `now` that is a whole number of intervals from `at`.
fn next_beat(at: Millis, every: Millis, now: Millis) -> Millis {
    now + every - (now - at) % every
}
