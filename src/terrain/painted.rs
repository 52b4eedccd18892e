//! One zone's ground: its map, which copies of the zone share, and the tiles that have been painted over it.

use std::{collections::BTreeMap, ops::Deref, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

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

    /// Whether these would stay within [`MAX_PAINTED_TILES`].
    pub fn has_room_for(&self, strokes: &[Stroke]) -> bool {
        let places = strokes.iter().map(|stroke| self.place_of(stroke));
        let fresh: FxHashSet<_> = places.filter(|place| !self.saved.contains_key(place)).collect();
        fresh.is_empty() || self.saved.len() + fresh.len() <= MAX_PAINTED_TILES
    }

    /// The open tiles that these would leave blocked.
    pub fn would_block(&self, strokes: &[Stroke]) -> Vec<Tile> {
        let last: BTreeMap<_, _> = strokes.iter().map(|stroke| ((stroke.layer, stroke.tile), stroke)).collect();
        let mut changes = BTreeMap::<Tile, i32>::new();
        for (tile, change) in last.values().flat_map(|stroke| self.wall_changes(stroke)) {
            *changes.entry(tile).or_default() += change;
        }
        changes.into_iter().filter(|(tile, change)| *change > 0 && self.is_open(*tile)).map(|(tile, _)| tile).collect()
    }

    /// Gives the rows to save, and what to tell those who see the tiles.
    pub fn paint(&mut self, strokes: &[Stroke]) -> (Vec<PaintedTile>, Vec<TileUpdate>) {
        let (mut rows, mut touched) = (Vec::new(), Vec::new());
        for stroke in strokes {
            let (layer, place) = self.place_of(stroke);
            let (tileset, tile) = self.layers.tilesets().split(stroke.cell);
            let row = PaintedTile { layer: layer.clone(), place, gid: stroke.cell, tileset: tileset.into(), tile };
            self.saved.insert((layer, place), row.clone());
            rows.push(row);
            touched.extend(self.apply(stroke).into_iter().map(|tile| (tile.y, tile.x, stroke.layer)));
        }
        touched.sort_unstable();
        touched.dedup();
        (rows, touched.into_iter().map(|key| self.update(key)).collect())
    }

    /// This ground with saved tiles painted on it. The map may have changed since they were.
    pub fn with_painted(mut self, rows: impl IntoIterator<Item = PaintedTile>) -> Self {
        for row in rows {
            let tile = row.place.offset(self.layers.origin.x.saturating_neg(), self.layers.origin.y.saturating_neg());
            if let Some(layer) = self.layers.position(&row.layer).filter(|_| self.contains(tile)) {
                let cell = self.layers.tilesets().rejoin(row.gid, &row.tileset, row.tile);
                self.apply(&Stroke { layer, tile, cell });
            }
            self.saved.insert((row.layer.clone(), row.place), row);
        }
        self
    }

    pub fn painted(&self) -> impl Iterator<Item = &PaintedTile> {
        self.saved.values()
    }

    /// What one who has the map must be told, to know an area as it is.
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
        (self.layers.name(stroke.layer).clone(), stroke.tile.offset(self.layers.origin.x, self.layers.origin.y))
    }

    fn cell_on(&self, layer: usize, tile: Tile) -> u32 {
        self.cells.get(&(tile.y, tile.x, layer)).copied().unwrap_or_else(|| self.layers.get(layer, tile))
    }

    /// -1 for each wall that the old cell made, and 1 for each that the new one makes.
    fn wall_changes(&self, &Stroke { layer, tile, cell }: &Stroke) -> Vec<(Tile, i32)> {
        let walls = [(self.cell_on(layer, tile), -1), (cell, 1)].into_iter().flat_map(|(cell, change)| {
            self.layers.footprint(layer, cell).into_iter().map(move |(dx, dy)| (tile.offset(dx, dy), change))
        });
        walls.filter(|(tile, _)| self.contains(*tile)).collect()
    }

    /// Gives the stroke's own tile, and the others whose ground it changed.
    fn apply(&mut self, stroke: &Stroke) -> Vec<Tile> {
        let changes = self.wall_changes(stroke);
        changes.iter().for_each(|(tile, change)| *self.walls.entry(*tile).or_default() += change);
        self.cells.insert((stroke.tile.y, stroke.tile.x, stroke.layer), stroke.cell);
        let mut touched = vec![stroke.tile];
        for tile in changes.into_iter().map(|(tile, _)| tile).chain([stroke.tile]) {
            let walls = i32::from(self.layers.wall_count(tile)) + self.walls.get(&tile).unwrap_or(&0);
            let ground = self.layers.ground(walls > 0, |layer| self.cell_on(layer, tile));
            if ground != self.cell(tile) {
                self.terrain.set(tile, ground);
                self.cells.insert((tile.y, tile.x, stroke.layer), self.cell_on(stroke.layer, tile));
                touched.push(tile);
            }
        }
        touched
    }
}

#[cfg(test)]
mod tests;
