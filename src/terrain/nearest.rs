//! The nearest place to stand.

use super::grid::Terrain;
use crate::model::Tile;

impl Terrain {
    /// The nearest tile on the map.
    pub fn clamp(&self, tile: Tile) -> Tile {
        let within = |at: i32, size: u32| at.min(size as i32 - 1).max(0);
        Tile::new(within(tile.x, self.width()), within(tile.y, self.height()))
    }

    /// Whether the ground allows any step from a tile of the map.
    pub fn has_way_out(&self, tile: Tile) -> bool {
        self.steps(tile).ends(tile).next().is_some()
    }

    /// The nearest tile within `range` that is open, not `taken`, and can be walked from.
    pub fn nearest_open(&self, from: Tile, range: u32, taken: impl Fn(Tile) -> bool) -> Option<Tile> {
        let from = self.clamp(from);
        let is_free = |tile: &Tile| self.is_open(*tile) && self.has_way_out(*tile) && !taken(*tile);
        (0..=range.min(self.width().max(self.height())) as i32).find_map(|ring| {
            // Outwards from the middle of each side, so the first is also the nearest as the crow flies.
            let along = (0..=ring).flat_map(|along| [along, -along]);
            let offsets = along.flat_map(|along| [(along, ring), (ring, along), (along, -ring), (-ring, along)]);
            offsets.map(|(dx, dy)| from.offset(dx, dy)).find(is_free)
        })
    }
}
