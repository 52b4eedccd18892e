//! One zone's ground: its map, which copies of the zone share, and the tiles that have been painted over it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{
    grid::Terrain,
    tiled::{ID_BITS, TileLayers},
};
use crate::model::{Area, Name, PaintedTile, Tile, TileUpdate, Value};

/// In one zone, or one copy. A place on a layer counts once, however often it is painted.
pub const MAX_PAINTED_TILES: usize = 100_000;

/// The most cells that the collision shapes of a tile which is painted may cover.
pub const MAX_PAINTED_FOOTPRINT: usize = 1024;

#[derive(Clone)]
pub struct ZoneTerrain {
    terrain: Terrain,
    layers: Arc<TileLayers>,
    /// By row, column and layer: each painted cell, and the cells beside it whose walls it changed.
    cells: BTreeMap<(i32, i32, usize), u32>,
    /// How many more things block a tile than in the map.
    walls: FxHashMap<Tile, i32>,
    /// Also those whose layer or place the map has lost, which show again if it regains them.
    saved: BTreeMap<(Name, Tile), PaintedTile>,
}

/// One cell to paint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    layer: usize,
    tile: Tile,
    cell: u32,
}

/// A stroke that has been painted, with what it takes to undo it.
pub struct Painting {
    pub row: PaintedTile,
    touched: Vec<Touched>,
    before: Stroke,
    row_before: Option<PaintedTile>,
}

/// A stroke's own tile, or another whose ground it changed.
struct Touched {
    tile: Tile,
    is_walled: bool,
    /// Nothing had touched it on that layer before.
    is_first: bool,
}

impl Painting {
    /// The open tiles that it blocked.
    pub fn walled(&self) -> Vec<Tile> {
        self.touched.iter().filter(|touched| touched.is_walled).map(|touched| touched.tile).collect()
    }
}

#[derive(Debug, PartialEq)]
pub enum BadStroke {
    OffTheMap,
    /// The map has no such layer or tile. It says which.
    Unknown(String),
}

impl Deref for ZoneTerrain {
    type Target = Terrain;

    fn deref(&self) -> &Terrain {
        &self.terrain
    }
}

impl ZoneTerrain {
    pub fn new(terrain: Terrain, layers: TileLayers) -> Self {
        let (cells, walls, saved) = Default::default();
        Self { terrain, layers: Arc::new(layers), cells, walls, saved }
    }

    /// The class of a layer's tile, else its gid. 0 for none, and off the map.
    pub fn tile(&self, layer: &str, tile: Tile) -> Result<Value, String> {
        let layer = self.layers.find(layer)?;
        let cell = if self.contains(tile) { self.cell_on(layer, tile) } else { 0 };
        Ok(self.layers.tilesets().class_of(cell).map_or((cell & ID_BITS).into(), Value::from))
    }

    /// `what` is a tile's class or its gid.
    pub fn stroke(&self, layer: &str, tile: Tile, what: &Value) -> Result<Stroke, BadStroke> {
        let tilesets = self.layers.tilesets();
        let layer = self.layers.find(layer).map_err(BadStroke::Unknown)?;
        let gid = what.as_u64().and_then(|gid| gid.try_into().ok()).filter(|gid| tilesets.has(*gid));
        let cell = match what {
            Value::String(class) => tilesets.of_class(class),
            Value::Number(number) => gid.ok_or_else(|| format!("no tile in this map's tilesets has the gid {number}")),
            _ => Err("a tile is given by its class or its gid, or 0 for none".into()),
        };
        let cell = cell.map_err(BadStroke::Unknown)?;
        if self.layers.footprint(layer, cell).len() > MAX_PAINTED_FOOTPRINT {
            let fault =
                format!("the tile {what} blocks more than {MAX_PAINTED_FOOTPRINT} cells, so it cannot be painted");
            return Err(BadStroke::Unknown(fault));
        }
        if self.contains(tile) { Ok(Stroke { layer, tile, cell }) } else { Err(BadStroke::OffTheMap) }
    }

    /// The names of the tile layers, and the classes of tile, that a stroke can name.
    pub fn palette(&self) -> (Vec<&str>, BTreeSet<&str>) {
        (self.layers.names().collect(), self.layers.tilesets().classes().map(|(_, class)| class).collect())
    }

    /// `None` if a place that was never painted would take it past [`MAX_PAINTED_TILES`].
    pub fn paint(&mut self, stroke: Stroke) -> Option<Painting> {
        let (layer, place) = self.place_of(&stroke);
        let (tileset, tile) = self.layers.tilesets().split(stroke.cell);
        let row = PaintedTile { layer: layer.clone(), place, gid: stroke.cell, tileset: tileset.into(), tile };
        if self.saved.len() >= MAX_PAINTED_TILES && !self.saved.contains_key(&(layer.clone(), place)) {
            return None;
        }
        let before = Stroke { cell: self.cell_on(stroke.layer, stroke.tile), ..stroke };
        let row_before = self.saved.insert((layer, place), row.clone());
        Some(Painting { touched: self.apply(&stroke), row, before, row_before })
    }

    /// Paintings are undone from the latest back.
    pub fn undo(&mut self, Painting { touched, row, before, row_before }: Painting) {
        self.apply(&before);
        for Touched { tile, .. } in touched.iter().filter(|touched| touched.is_first) {
            self.cells.remove(&(tile.y, tile.x, before.layer));
        }
        match row_before {
            Some(old) => self.saved.insert((row.layer, row.place), old),
            None => self.saved.remove(&(row.layer, row.place)),
        };
    }

    /// What to tell those who see the tiles that these touched.
    pub fn updates_after<'a>(&self, paintings: impl Iterator<Item = &'a Painting>) -> Vec<TileUpdate> {
        let cells =
            paintings.flat_map(|it| it.touched.iter().map(|Touched { tile, .. }| (tile.y, tile.x, it.before.layer)));
        cells.collect::<BTreeSet<_>>().into_iter().map(|key| self.update(key)).collect()
    }

    /// This ground with saved tiles painted on it. The map may have changed since they were.
    pub fn with_painted(mut self, rows: impl IntoIterator<Item = PaintedTile>) -> Self {
        for row in rows {
            let tile = row.place;
            if let Some(layer) = self.layers.position(&row.layer).filter(|_| self.contains(tile)) {
                let cell = self.layers.tilesets().rejoin(row.gid, &row.tileset, row.tile);
                self.apply(&Stroke { layer, tile, cell });
            }
            self.saved.insert((row.layer.clone(), row.place), row);
        }
        self
    }

    pub fn painted(&self) -> Vec<PaintedTile> {
        self.saved.values().cloned().collect()
    }

    /// What one who has the map must be told, to know an area as it is. It costs nothing where nothing is painted.
    pub fn updates_in(&self, Area { min, max }: Area) -> Vec<TileUpdate> {
        if self.cells.is_empty() || min.x > max.x {
            return Vec::new();
        }
        let rows = min.y.max(0)..=max.y.min(self.height() as i32 - 1);
        let cells = rows.flat_map(|y| self.cells.range((y, min.x, 0)..=(y, max.x, usize::MAX)));
        cells.map(|(key, _)| self.update(*key)).collect()
    }

    fn update(&self, (y, x, layer): (i32, i32, usize)) -> TileUpdate {
        let tile = Tile::new(x, y);
        let (gid, ground) = (self.cell_on(layer, tile), self.cell(tile));
        let (blocked, level, slope) = (ground.blocked, ground.level, ground.slope);
        TileUpdate { layer: self.layers.name(layer).clone(), x, y, gid, blocked, level, slope }
    }

    fn place_of(&self, stroke: &Stroke) -> (Name, Tile) {
        (self.layers.name(stroke.layer).clone(), stroke.tile)
    }

    fn cell_on(&self, layer: usize, tile: Tile) -> u32 {
        self.cells.get(&(tile.y, tile.x, layer)).copied().unwrap_or_else(|| self.layers.get(layer, tile))
    }

    fn apply(&mut self, &Stroke { layer, tile: at, cell }: &Stroke) -> Vec<Touched> {
        let mut reached = vec![at];
        for (cell, change) in [(self.cell_on(layer, at), -1), (cell, 1)] {
            for tile in self.layers.footprint(layer, cell).into_iter().map(|(dx, dy)| at.offset(dx, dy)) {
                if self.contains(tile) {
                    *self.walls.entry(tile).or_default() += change;
                    reached.push(tile);
                }
            }
        }
        let mut touched = vec![self.touch(layer, at, cell, false)];
        for tile in reached {
            let walls = i32::from(self.layers.wall_count(tile)) + self.walls.get(&tile).unwrap_or(&0);
            let ground = self.layers.ground(walls > 0, |layer| self.cell_on(layer, tile));
            if ground != self.cell(tile) {
                touched.push(self.touch(layer, tile, self.cell_on(layer, tile), ground.blocked && self.is_open(tile)));
                self.terrain.set(tile, ground);
            }
        }
        touched
    }

    fn touch(&mut self, layer: usize, tile: Tile, cell: u32, is_walled: bool) -> Touched {
        Touched { tile, is_walled, is_first: self.cells.insert((tile.y, tile.x, layer), cell).is_none() }
    }
}

#[cfg(test)]
mod tests;
