//! Spawning, despawning and teleporting.

use crate::{
    entity::{Cx, PendingExit, SPAWN_COST, SpawnRecord},
    model::{Id, Map, Refusal, Tile},
};

impl<S> Cx<'_, '_, S> {
    /// Makes an entity in this zone when the turn ends. `set` holds values by path, as an instance's do.
    pub fn spawn(&mut self, template: &str, tile: Tile, set: &Map) -> Result<Id, Refusal> {
        self.spawn_child(template, tile, set, true)
    }

    /// With `saved` false, the entity ends with the server.
    pub(crate) fn spawn_child(&mut self, template: &str, tile: Tile, set: &Map, saved: bool) -> Result<Id, Refusal> {
        let spawn = SpawnRecord { saved, ..self.turn.prepare_child(template, tile, set)? };
        let id = spawn.record.snapshot.id;
        self.turn.out.spawns.push(spawn);
        Ok(id)
    }

    /// Removes the entity for good when the turn ends. A player's entity cannot be.
    pub fn despawn(&mut self) -> Result<(), Refusal> {
        self.turn.entity.check_removable()?;
        self.turn.request_exit(PendingExit::Despawn);
        Ok(())
    }

    pub(crate) fn is_despawning(&self) -> bool {
        self.turn.entity.is_despawning()
    }

    pub(crate) fn host(&self) -> std::sync::Arc<dyn crate::entity::Host> {
        self.turn.zone.host.clone()
    }

    /// Puts the entity on a tile of this zone at once, or of another when the turn ends.
    pub fn teleport(&mut self, zone: &str, tile: Tile) -> Result<(), Refusal> {
        self.turn.spend(if zone == &**self.zone() { 1 } else { SPAWN_COST })?;
        self.turn.place(&zone.into(), tile)
    }
}
