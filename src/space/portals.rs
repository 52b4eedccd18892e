//! The tiles that take a player elsewhere, so that a path can keep off them.

use rustc_hash::FxHashMap;

use crate::model::{Id, Name, Tile};

#[derive(Default)]
pub struct Portals {
    /// Each tile's portals, with the zone and the tile that they lead to.
    by_tile: FxHashMap<Tile, Vec<(Id, Name, Tile)>>,
    tiles: FxHashMap<Id, Tile>,
}

impl Portals {
    pub fn insert(&mut self, id: Id, at: Tile, zone: Name, to: Tile) {
        self.remove(id);
        self.tiles.insert(id, at);
        self.by_tile.entry(at).or_default().push((id, zone, to));
    }

    pub fn remove(&mut self, id: Id) {
        let Some(at) = self.tiles.remove(&id) else { return };
        let here = self.by_tile.entry(at).or_default();
        here.retain(|(other, ..)| *other != id);
        if here.is_empty() {
            self.by_tile.remove(&at);
        }
    }

    pub fn destination(&self, at: Tile) -> Option<(&Name, Tile)> {
        self.by_tile.get(&at)?.last().map(|(_, zone, to)| (zone, *to))
    }
}
