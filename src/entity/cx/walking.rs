//! Where an entity can stand, and how it gets there.

use std::cell::Cell;

use crate::{
    entity::{Cx, Teleport},
    model::{Millis, Tile},
    terrain::{Goal, NoPath, Ways},
};

/// About how many neighbours a search looks at for each tile that it expands.
const PROBES_PER_TILE: usize = 6;

/// How many tiles [`Cx::way_to`] may search.
const WAY_BUDGET: usize = 2000;

impl<S> Cx<'_, '_, S> {
    /// The tiles of a shortest walk to a tile, less the one that the entity is on. `None` if none is found near by.
    pub fn way_to(&self, goal: Tile) -> Option<Vec<Tile>> {
        self.path(Ways::Eight, Goal::At(goal), WAY_BUDGET).ok().map(|mut way| way.split_off(1))
    }

    /// Begins a step to a neighbouring tile, which clients draw as taking `ms`. False if that is no legal step.
    pub fn walk_step(&mut self, to: Tile, ms: Millis) -> bool {
        self.can_step(to).then(|| self.step(to, ms)).is_some()
    }

    /// A shortest walk from here, with both ends, and about how many tiles were searched for it.
    /// With `shun_portals`, it steps on none but the goal.
    pub(crate) fn costed_path(
        &self,
        ways: Ways,
        goal: Tile,
        budget: usize,
        shun_portals: bool,
    ) -> (Result<Vec<Tile>, NoPath>, usize) {
        let (board, probes) = (self.turn.zone.board.borrow(), Cell::new(0));
        let is_barred = |tile| {
            probes.update(|probes| probes + 1);
            board.is_solid(tile) || (shun_portals && tile != goal && board.portals.destination(tile).is_some())
        };
        let path = self.terrain().path_by(ways, self.tile(), Goal::At(goal), is_barred, budget);
        (path, probes.get() / PROBES_PER_TILE)
    }

    /// The nearest tile within `range` with no wall, solid or portal on it.
    pub(crate) fn nearest_open(&self, from: Tile, range: u32) -> Option<Tile> {
        let board = self.turn.zone.board.borrow();
        self.terrain()
            .nearest_open(from, range, |tile| board.is_solid(tile) || board.portals.destination(tile).is_some())
    }

    /// Puts the entity on a tile of its map that the caller has checked.
    pub(crate) fn jump(&mut self, to: Tile) {
        self.turn.relocate(to, 0);
    }

    /// Says where a player who steps on the entity's tile is taken.
    pub(crate) fn set_portal(&mut self, destination: Option<Teleport>) {
        let portals = &mut self.turn.zone.board.borrow_mut().portals;
        match destination {
            Some(Teleport { zone, tile }) => portals.insert(self.id(), self.tile(), zone, tile),
            None => portals.remove(self.id()),
        }
    }

    pub(crate) fn portal_at(&self, tile: Tile) -> Option<Teleport> {
        let board = self.turn.zone.board.borrow();
        board.portals.destination(tile).map(|(zone, tile)| Teleport { zone: zone.clone(), tile })
    }
}
