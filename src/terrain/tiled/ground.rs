//! What a map's tile layers mean for those who walk on them.

use super::{
    cells::ID_BITS,
    collision::{self, CollisionRules, TileRules},
    layers::Header,
    map::Map,
    node::{parse_int, quoted},
    parts::Tilesets,
    properties::same_name,
    shape::Projection,
};
use crate::{
    model::{Name, Problem, Tile, Value, suggest},
    terrain::{grid::Terrain, runs::Runs, steps::Cell},
};

/// What having a tile on one layer means.
struct Role {
    name: Name,
    blocks: bool,
    level: Option<i32>,
    is_slope: bool,
}

/// The rules of one map.
pub struct Meaning {
    roles: Vec<Role>,
    /// The layers that give a level or a slope.
    relief: Vec<usize>,
    tiles: TileRules,
    wall_counts: Vec<u16>,
}

impl Meaning {
    pub fn of(map: &Map, rules: Option<&CollisionRules>) -> Result<Self, Problem> {
        let walls = collision::walls(map, rules)?;
        let roles = map.tile_layers.iter().zip(walls.layers).map(|((layer, _), blocks)| {
            Ok(Role {
                name: (*layer.name).into(),
                blocks,
                level: level(map, layer)?,
                is_slope: layer.is_called("slopes"),
            })
        });
        let roles: Vec<Role> = roles.collect::<Result<_, Problem>>()?;
        let relief = (0..roles.len()).filter(|&layer| roles[layer].level.is_some() || roles[layer].is_slope).collect();
        Ok(Self { roles, relief, tiles: walls.tiles, wall_counts: walls.counts })
    }

    pub fn terrain(&self, map: &Map) -> Terrain {
        let (width, height) = (map.bounds.width as u32, map.bounds.height as u32);
        Terrain::new(width, height, |tile| {
            let index = tile.y as usize * width as usize + tile.x as usize;
            self.cell(self.wall_counts[index] > 0, |layer| map.tile_layers[layer].1[index])
        })
    }

    fn cell(&self, blocked: bool, cell_on: impl Fn(usize) -> u32) -> Cell {
        let (mut level, mut slope) = (None, false);
        for &layer in self.relief.iter().filter(|layer| cell_on(**layer) & ID_BITS != 0) {
            level = level.max(self.roles[layer].level);
            slope |= self.roles[layer].is_slope;
        }
        Cell { blocked, level: level.unwrap_or(0), slope }
    }
}

/// A map's tile layers, as kept for scripts to read and to paint over.
pub struct TileLayers {
    meaning: Meaning,
    cells: Vec<Runs<u32>>,
    wall_counts: Runs<u16>,
    tilesets: Tilesets,
    projection: Projection,
}

impl TileLayers {
    pub(super) fn new(map: Map, mut meaning: Meaning) -> Self {
        let width = map.bounds.width as usize;
        Self {
            cells: map.tile_layers.into_iter().map(|(_, cells)| Runs::of(&cells, width)).collect(),
            wall_counts: Runs::of(&std::mem::take(&mut meaning.wall_counts), width),
            meaning,
            tilesets: map.tilesets,
            projection: map.projection,
        }
    }

    /// The lowest layer of exactly that name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.meaning.roles.iter().position(|role| *role.name == *name)
    }

    /// The same, or else one whose name differs only in letter case.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        let found = self.position(name).or_else(|| self.names().position(|own| same_name(own, name)));
        found.ok_or_else(|| format!("this map has no tile layer {}{}", quoted(name), suggest(name, self.names())))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.meaning.roles.iter().map(|role| &*role.name)
    }

    pub fn name(&self, layer: usize) -> &Name {
        &self.meaning.roles[layer].name
    }

    /// `tile` must be on the map.
    pub fn get(&self, layer: usize, tile: Tile) -> u32 {
        self.cells[layer].get(tile)
    }

    /// How many things block a tile, which must be on the map.
    pub fn wall_count(&self, tile: Tile) -> u16 {
        self.wall_counts.get(tile)
    }

    /// The tiles that a cell of a layer blocks, from its own: once for each reason.
    pub fn footprint(&self, layer: usize, cell: u32) -> Vec<(i32, i32)> {
        let mut covered = self.meaning.tiles.footprint(cell, &self.tilesets, self.projection, &mut 0);
        covered.extend((self.meaning.roles[layer].blocks && cell & ID_BITS != 0).then_some((0, 0)));
        covered
    }

    /// The ground of a tile that has these cells on its layers.
    pub fn ground(&self, blocked: bool, cell_on: impl Fn(usize) -> u32) -> Cell {
        self.meaning.cell(blocked, cell_on)
    }

    pub fn tilesets(&self) -> &Tilesets {
        &self.tilesets
    }
}

fn level(map: &Map, layer: &Header) -> Result<Option<i32>, Problem> {
    let whole = |text: &str| parse_int(text).and_then(|level| level.try_into().ok());
    match layer.properties.get("level") {
        Some(Value::Number(number)) => whole(&number.to_string())
            .map(Some)
            .ok_or_else(|| map.problem(layer.line, format!("`level` must be a whole number in range, not {number}"))),
        // Other games use the name for words of their own, such as "ground".
        Some(Value::String(text)) => Ok(whole(text)),
        _ => Ok(None),
    }
}
