//! A map's objects and tilesets, as data. An object may show a tile, and a tile's collision shapes are objects.

use std::{collections::BTreeMap, sync::Arc};

use super::{properties::Properties, shape::Point};

#[derive(Clone, Debug, Default)]
pub struct Object {
    /// 0 if the file gives none.
    pub id: u32,
    pub line: u32,
    pub name: String,
    pub class: String,
    pub properties: Properties,
    pub position: Point,
    pub size: Point,
    /// Degrees clockwise, about `position`.
    pub rotation: f64,
    pub shape: Shape,
    /// A tile object's tileset, and its tile's id there.
    pub picture: Option<(Arc<Tileset>, u32)>,
    /// The top bits of its cell.
    pub flips: u32,
    pub is_hidden: bool,
    pub opacity: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub enum Shape {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Text,
    Chain {
        points: Arc<[Point]>,
        centre: Point,
        is_closed: bool,
    },
}

#[derive(Debug, Default)]
pub struct Tileset {
    pub name: String,
    /// Its own file, unless it is written out in the map.
    pub file: Option<String>,
    pub tile_size: (u32, u32),
    pub margin: u32,
    pub spacing: u32,
    pub columns: Option<u32>,
    pub tile_count: Option<u32>,
    pub offset: (i32, i32),
    pub image: Option<Image>,
    /// Where a tile object's position lies on its picture: by Tiled's word, and from (0, 0) at the top left to (1, 1).
    pub alignment: Option<(String, Point)>,
    /// The size of the diamond that collision shapes are drawn on, if they are drawn on one.
    pub isometric_grid: Option<Point>,
    /// Tiles are scaled to the map's grid.
    pub fits_grid: bool,
    /// A scaled tile keeps its proportions.
    pub keeps_aspect: bool,
    /// Only the tiles that have something to say.
    pub tiles: BTreeMap<u32, TileInfo>,
}

#[derive(Debug, Default)]
pub struct TileInfo {
    pub class: Option<String>,
    pub properties: Properties,
    pub image: Option<Image>,
    /// `x`, `y`, `width` and `height` of the part of `image` that is the tile.
    pub part: [Option<u32>; 4],
    pub shapes: Vec<Object>,
    /// Each frame's tile and milliseconds.
    pub animation: Vec<(u32, u32)>,
}

#[derive(Debug)]
pub struct Image {
    /// From the folder's root. An image that is embedded in the tileset has none.
    pub path: Option<String>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub transparent: Option<String>,
}

/// Each tileset under its first global id.
#[derive(Debug, Default)]
pub struct Tilesets(pub BTreeMap<u32, Arc<Tileset>>);
