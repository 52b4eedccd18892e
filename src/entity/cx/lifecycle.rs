//! Spawning, despawning and teleporting.

use crate::{
    entity::{Cx, PendingExit, SPAWN_COST, SpawnRecord},
    model::{BAG, Goods, Holding, Id, Map, Refusal, Tile},
};

/// Behaviors and scripts may not spawn into a zone that holds this many entities which they spawned.
const MAX_SPAWNED: usize = 100_000;

impl<S> Cx<'_, '_, S> {
    /// Makes an entity in this zone when the turn ends. `set` holds values by path, as an instance's do.
    pub fn spawn(&mut self, template: &str, tile: Tile, set: &Map) -> Result<Id, Refusal> {
        self.spawn_child(template, tile, set, true)
    }

    /// With `saved` false, the entity ends with the server.
    pub(crate) fn spawn_child(&mut self, template: &str, tile: Tile, set: &Map, saved: bool) -> Result<Id, Refusal> {
        if self.turn.zone.spawned.get() + self.turn.out.spawns.len() >= MAX_SPAWNED {
            return Err(Refusal::new("not_allowed", format!("the zone already holds {MAX_SPAWNED} spawned entities")));
        }
        self.turn.spend(SPAWN_COST)?;
        let mut spawn = SpawnRecord { saved, ..self.prepare_spawn(template, tile, set)? };
        spawn.record.snapshot.inner.parent = Some(self.id());
        Ok(self.queue_spawn(spawn))
    }

    /// Makes an entity that holds these goods from the start. It is saved together with the rest of this turn.
    pub(crate) fn spawn_holding(&mut self, template: &str, tile: Tile, goods: Goods) -> Result<Id, Refusal> {
        let mut spawn = self.prepare_spawn(template, tile, &Map::new())?;
        spawn.record.items =
            goods.into_iter().map(|(item, count)| Holding { place: BAG.into(), item, count }).collect();
        Ok(self.queue_spawn(spawn))
    }

    fn prepare_spawn(&self, template: &str, tile: Tile, set: &Map) -> Result<SpawnRecord, Refusal> {
        let spawn = self.turn.zone.prepare_spawn(template, tile, set)?;
        self.turn.check_refs(template, set)?;
        Ok(spawn)
    }

    fn queue_spawn(&mut self, spawn: SpawnRecord) -> Id {
        let id = spawn.record.snapshot.id;
        self.turn.out.spawns.push(spawn);
        id
    }

    /// Removes the entity for good when the turn ends. A player's entity cannot be.
    pub fn despawn(&mut self) -> Result<(), Refusal> {
        if self.is_character() {
            return Err(Refusal::new("not_allowed", "a player cannot be despawned"));
        }
        self.turn.request_exit(PendingExit::Despawn);
        Ok(())
    }

    pub(crate) fn is_despawning(&self) -> bool {
        self.turn.entity.extras.as_ref().is_some_and(|extras| matches!(extras.exit, Some(PendingExit::Despawn)))
    }

    /// Puts the entity on a tile of this zone at once, or of another when the turn ends.
    pub fn teleport(&mut self, zone: &str, tile: Tile) -> Result<(), Refusal> {
        self.turn.spend(if zone == &**self.zone() { 1 } else { SPAWN_COST })?;
        self.turn.place(&zone.into(), tile)
    }
}
