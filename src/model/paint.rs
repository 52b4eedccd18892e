//! Tiles that scripts have painted over a map: as they are saved, and as clients are told of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Name,
    place::Tile,
    row::{Field, Row},
};

/// Its key begins with the zone, or the copy.
pub const PAINTED_TABLE: &str = "dormouse_tile";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaintedTile {
    pub layer: Name,
    pub place: Tile,
    /// As it was when it was painted, with its flips. 0 is no tile.
    pub gid: u32,
    /// Its tileset's name and its id there, which find it again when the map's tilesets change.
    pub tileset: Name,
    pub tile: u32,
}

impl PaintedTile {
    pub fn row(&self, zone: &Name) -> Box<Row> {
        let (text, number) = (|name: &Name| Field::from(name.clone()), Field::Int);
        let key = [text(zone), text(&self.layer), number(self.place.x.into()), number(self.place.y.into())];
        Row::put(PAINTED_TABLE, key, [number(self.gid.into()), text(&self.tileset), number(self.tile.into())])
    }
}

/// One cell of a tile layer, and the ground of its tile, as they are now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TileUpdate {
    pub layer: Name,
    pub x: i32,
    pub y: i32,
    /// With Tiled's flips in its top bits. 0 is no tile.
    pub gid: u32,
    pub blocked: bool,
    pub level: i32,
    pub slope: bool,
}
