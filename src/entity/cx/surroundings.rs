//! What a behavior can learn of its zone from the board, and how it listens to it.

use std::{any::Any, sync::Arc};

use crate::{
    entity::{Cx, Note, property_value},
    model::{Audience, Event, Id, Name, Tile},
    space::{EntityFlags, Seen, Watch},
    terrain::{Goal, NoPath, Ways},
};

impl<S> Cx<'_, '_, S> {
    /// An entity of this zone, as all can see it.
    pub fn look(&self, id: Id) -> Option<Seen> {
        if id == self.id() {
            return Some(self.turn.entity.seen());
        }
        self.turn.zone.board.borrow().seen(id).or_else(|| self.look_at_queued(id))
    }

    /// One that this turn spawns: its behaviors have not run, so they show what the template's others do.
    fn look_at_queued(&self, id: Id) -> Option<Seen> {
        let snapshot = &self.turn.out.spawns.iter().rfind(|spawn| spawn.record.snapshot.id == id)?.record.snapshot;
        let blueprint = self.turn.content.rules.blueprint(&snapshot.template).ok()?;
        let mut view = blueprint.common.get().map(|common| (**common).clone()).unwrap_or_default();
        for (name, _) in blueprint.template.properties.iter().filter(|(_, p)| p.sync == Audience::Public) {
            view.set(name, property_value(blueprint, snapshot.properties.as_deref(), name).cloned().map(Into::into));
        }
        let flags = EntityFlags { facing: snapshot.inner.facing, solid: false, alive: true, character: false };
        Some(Seen::new(id, blueprint.info.clone(), snapshot.tile, flags, Arc::new(view)))
    }

    /// The other entities within `range`, nearest first. With `template`, only it and those that extend it.
    pub fn nearby(&self, range: u32, template: Option<&str>) -> Vec<Seen> {
        let (here, own) = (self.tile(), self.id());
        let mut found = self.turn.zone.board.borrow().around(here, range);
        found.extend(self.turn.out.spawns.iter().filter_map(|spawn| self.look_at_queued(spawn.record.snapshot.id)));
        found.retain(|seen| {
            seen.id != own && seen.tile.distance(here) <= range && template.is_none_or(|kind| seen.is_a(kind))
        });
        found.sort_by_key(|seen| (seen.tile.distance(here), seen.id));
        found
    }

    /// Whether an entity at `from` is on this one's tile, or one legal step from it, this one's own solid aside.
    pub fn is_in_reach(&self, from: Tile) -> bool {
        self.can_reach(from, self.tile())
    }

    /// Listens to the entities around this one, in place of the behavior's earlier watch.
    pub fn watch(&mut self, watch: Watch) {
        match self.turn.spend(1) {
            Ok(()) => self.turn.out.notes.push(Note::Watch(self.name(), Some(Box::new(watch)))),
            Err(endless) => self.fault(endless.message),
        }
    }

    /// Ends the behavior's watch.
    pub fn unwatch(&mut self) {
        self.turn.out.notes.push(Note::Watch(self.name(), None));
    }

    /// Tells the entities that have this one in range of a watch which hears this type of event.
    pub fn publish(&mut self, event: impl Any + Send + Sync) {
        match self.turn.spend(1) {
            Ok(()) => self.turn.out.notes.push(Note::Publish(Event::new(self.id(), event))),
            Err(endless) => self.fault(endless.message),
        }
    }

    /// The instances of a template on this entity's tile.
    pub(crate) fn underfoot(&self, template: &str) -> Vec<Id> {
        self.turn.zone.board.borrow().on_tile(self.tile(), template)
    }

    /// The template of an entity in any zone.
    pub(crate) fn template_of(&self, id: Id) -> Option<Name> {
        self.turn.zone.host.template_of(id)
    }

    /// Whether the zone is loading or reloading, so that only some of its entities are ready.
    pub(crate) fn is_paused(&self) -> bool {
        self.turn.zone.is_paused()
    }

    /// The map object with this Tiled name.
    pub fn find(&self, name: &str) -> Option<Seen> {
        self.look(*self.turn.content.names.get(name)?)
    }

    pub(crate) fn can_reach(&self, from: Tile, target: Tile) -> bool {
        self.with_solids(|solid| self.terrain().in_reach(from, target, solid))
    }

    /// Whether a blow or a shot of this range can land.
    pub fn can_hit(&self, from: Tile, target: Tile, range: u32) -> bool {
        match from.distance(target) {
            distance if distance > range => false,
            0 | 1 => self.can_reach(from, target),
            _ => self.terrain().in_sight(from, target) && !self.is_screened(from, target),
        }
    }

    /// Whether a solid entity, such as a shut door, stands on the line between two tiles.
    fn is_screened(&self, from: Tile, to: Tile) -> bool {
        let (from, to) = (from.min(to), from.max(to));
        let steps = f64::from(from.distance(to));
        let along = |delta: i32, step: u32| (f64::from(delta) * f64::from(step) / steps).round() as i32;
        let mut between = (1..from.distance(to)).map(|n| from.offset(along(to.x - from.x, n), along(to.y - from.y, n)));
        self.with_solids(|solid| between.any(solid))
    }

    pub(crate) fn can_step(&self, to: Tile) -> bool {
        self.with_solids(|solid| self.terrain().can_step(self.tile(), to, solid))
    }

    /// A shortest walk from here, with both ends.
    pub(crate) fn path(&self, ways: Ways, goal: Goal, budget: usize) -> Result<Vec<Tile>, NoPath> {
        self.with_solids(|solid| self.terrain().path_by(ways, self.tile(), goal, solid, budget))
    }

    fn with_solids<R>(&self, look: impl FnOnce(&dyn Fn(Tile) -> bool) -> R) -> R {
        let board = self.turn.zone.board.borrow();
        look(&|tile| board.is_solid(tile))
    }

    /// Whether any client sees the entity.
    pub fn is_observed(&self) -> bool {
        self.turn.zone.board.borrow().is_observed(self.id())
    }

    /// The behavior hears `Observed` once a client sees the entity.
    pub(crate) fn doze(&mut self) {
        self.turn.out.notes.push(Note::Doze(self.name()));
    }
}
