//! The `paint` step of a commit.

use crate::{
    entity::{Commit, Edit, Note, Turn},
    model::{Change, Refusal, Tile, Value},
    terrain::{BadStroke, MAX_PAINTED_TILES},
};

/// The board may not yet know of an entity's latest steps.
const BOARD_LAG: u32 = 2;

impl Commit<'_, '_> {
    pub fn paint(&mut self, layer: &str, tile: Tile, what: &Value) -> Result<(), Refusal> {
        let mut terrain = self.turn.zone.terrain.borrow_mut();
        let stroke = terrain.stroke(layer, tile, what).map_err(|fault| match fault {
            BadStroke::OffTheMap => Refusal::new("not_allowed", format!("{tile} is off the map.")),
            BadStroke::Unknown(what) => Refusal::bad_request(what),
        })?;
        let full =
            || Refusal::new("unavailable", format!("A zone may have at most {MAX_PAINTED_TILES} painted tiles."));
        let painting = terrain.paint(stroke).ok_or_else(full)?;
        drop(terrain);
        let walled = painting.walled();
        self.turn.out.edits.push(Edit::Painted(Box::new(painting)));
        match walled.into_iter().any(|tile| self.has_creature_on(tile)) {
            true => Err(Refusal::new("not_allowed", "Someone is standing there.")),
            false => Ok(()),
        }
    }

    /// A creature is a character, or whatever else walks, and so faces some way.
    fn has_creature_on(&mut self, tile: Tile) -> bool {
        let near = self.turn.zone.board.borrow().around(tile, BOARD_LAG);
        near.iter().map(|seen| seen.id()).chain([self.turn.entity.id]).any(|id| {
            let stands_there = self.turn.with_entity(id, |entity| {
                let is_creature = entity.flags.character || entity.view.facing_entry().is_some();
                is_creature && entity.tile == tile && !entity.is_despawning()
            });
            stands_there == Some(true)
        })
    }
}

impl Turn<'_> {
    /// Tells clients of the tiles that these edits painted, and gives what the store is to write.
    pub(super) fn close_paintings(&mut self, edits: &[Edit]) -> Vec<Change> {
        let paintings =
            || edits.iter().filter_map(|edit| if let Edit::Painted(it) = edit { Some(&**it) } else { None });
        if paintings().next().is_none() {
            return Vec::new();
        }
        self.out.notes.push(Note::Tiles(self.zone.terrain.borrow().updates_after(paintings()).into()));
        paintings().map(|painting| Change::Row(painting.row.row(&self.zone.name))).collect()
    }
}
