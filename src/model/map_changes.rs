use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Holding, Id, Name, Placed, Tile};

/// What edits to the maps did to the saved data, which live entities must follow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MapChanges {
    /// How far the ground moved, by the zone's name before the change.
    pub offsets: BTreeMap<Name, (i32, i32)>,
    /// The entities that were deleted, with all that they held.
    pub removed: BTreeSet<Id>,
    /// The entities that now stand for another object.
    pub adopted: BTreeMap<Id, Placed>,
    /// The objects, by today's zone and Tiled id, that no longer have the entity which they had.
    pub released: BTreeSet<(Name, u32)>,
}

/// What a change of content did to one owner's goods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GoodsChange {
    pub taken: Vec<Holding>,
    pub given: Vec<Holding>,
}

impl MapChanges {
    /// Where a tile's ground is now.
    pub fn shifted(&self, zone: &str, tile: Tile) -> Tile {
        self.offsets.get(zone).map_or(tile, |&(dx, dy)| tile.offset(dx, dy))
    }
}
