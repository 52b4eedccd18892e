//! Which tiles of a map are blocked.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{
    cells::ID_BITS,
    footprint::Placed,
    layers::Header,
    limits::MAX_SHAPE_WORK,
    map::Map,
    node::quoted,
    parts::Object,
    parts::Tilesets,
    properties::{Properties, same_name},
    shape::{Outline, Projection},
};
use crate::model::{Problem, suggest};

/// Tile properties that block when true, by the habits of Phaser, RPG JS and Grid Engine.
const TRUE_MARKS: [&str; 3] = ["collides", "collision", "ge_collide"];
/// BrowserQuest's, which blocks whatever its value.
const PRESENT_MARK: &str = "c";

/// A zone's `collision` setting, which takes the place of every default rule.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CollisionRules {
    /// Tile layers, or groups of them, whose every tile blocks.
    pub layers: Vec<String>,
    /// Tiles block where this property is true, or is there with no value.
    pub tile_property: Option<String>,
    /// Object layers, or groups of them, whose shapes block.
    pub object_layers: Vec<String>,
    /// Whether the shapes drawn on tiles in the tileset block.
    pub tile_shapes: bool,
}

impl CollisionRules {
    /// A problem for each name that the map does not have.
    pub(super) fn check(&self, map: &Map) -> Vec<Problem> {
        let tile_layers = map.tile_layers.iter().flat_map(|(header, _)| header.names());
        let object_layers = map.object_layers.iter().flat_map(|(header, _)| header.names());
        let tiles = map.tilesets.0.values().flat_map(|tileset| tileset.tiles.values());
        let properties = tiles.flat_map(|tile| tile.properties.0.keys()).map(String::as_str);
        let settings: [(_, _, &[String], Vec<&str>); 3] = [
            ("layers", "tile layer", &self.layers, tile_layers.collect()),
            ("object_layers", "object layer", &self.object_layers, object_layers.collect()),
            ("tile_property", "tile property", self.tile_property.as_slice(), properties.collect()),
        ];
        let mut problems = Vec::new();
        for (key, what, names, known) in settings {
            for name in names.iter().filter(|name| !known.iter().any(|known| same_name(known, name))) {
                let (name, near) = (quoted(name), suggest(name, &known));
                let message = format!("`collision.{key}` names {name}, but this map has no such {what}{near}");
                problems.push(map.problem(map.line, message));
            }
        }
        problems
    }
}

/// Whether a tile's property speaks of collision, and so is not meant for an object made from that tile.
pub fn is_mark(name: &str, rules: Option<&CollisionRules>) -> bool {
    let chosen = rules.and_then(|rules| rules.tile_property.as_deref());
    TRUE_MARKS.into_iter().chain([PRESENT_MARK]).chain(chosen).any(|mark| same_name(mark, name))
}

/// A map's walls, and the rules that gave them.
pub struct Walls {
    /// For each tile, row by row: how many things block it.
    pub counts: Vec<u16>,
    /// For each tile layer: whether every tile of it blocks.
    pub layers: Vec<bool>,
    pub tiles: TileRules,
}

/// Which tiles block, whatever layer they are on.
pub struct TileRules {
    /// `None` for the usual habits.
    rules: Option<CollisionRules>,
    uses_shapes: bool,
}

impl TileRules {
    fn is_marked(&self, tile: &Properties) -> bool {
        match self.rules.as_ref().map(|rules| &rules.tile_property) {
            None => TRUE_MARKS.iter().any(|mark| tile.is_true(mark)) || tile.get(PRESENT_MARK).is_some(),
            Some(Some(name)) => tile.is_true(name) || tile.get(name).is_some_and(|value| value == ""),
            Some(None) => false,
        }
    }

    /// The tiles that a cell blocks, from its own. Adds its cost to `work`, and stops short once that is past the limit.
    pub fn footprint(
        &self,
        cell: u32,
        tilesets: &Tilesets,
        projection: Projection,
        work: &mut usize,
    ) -> Vec<(i32, i32)> {
        let Some((tileset, id)) = tilesets.find(cell) else { return Vec::new() };
        let Some(tile) = tileset.tiles.get(&id) else { return Vec::new() };
        let mut covered = Vec::from_iter(self.is_marked(&tile.properties).then_some((0, 0)));
        if self.uses_shapes {
            covered.extend(Placed { cell, tileset, id, projection }.covered(&tile.shapes, work));
            covered.sort_unstable();
            covered.dedup();
        }
        covered
    }
}

pub fn walls(map: &Map, rules: Option<&CollisionRules>) -> Result<Walls, Problem> {
    let listed = |list: &[String], layer: &Header| list.iter().any(|name| layer.is_called(name));
    let mut tally = Tally { map, counts: vec![0; map.bounds.area()], work: 0 };
    tally.add_shapes(|layer, object| match rules {
        Some(rules) => listed(&rules.object_layers, layer),
        None => {
            [&*layer.name, &layer.class, &object.class].iter().any(|name| same_name(name, "collision"))
                || same_name(&layer.name, "collisions")
                || is_in_wall_group(layer)
        }
    })?;
    let blocks = |layer: &Header| match rules {
        Some(rules) => listed(&rules.layers, layer),
        None => names_walls(&layer.name) || is_in_wall_group(layer) || layer.properties.is_true("solid"),
    };
    let layers: Vec<bool> = map.tile_layers.iter().map(|(header, _)| blocks(header)).collect();
    for ((_, cells), _) in map.tile_layers.iter().zip(&layers).filter(|(_, blocks)| **blocks) {
        tally.counts.iter_mut().zip(cells).for_each(|(count, cell)| *count += u16::from(cell & ID_BITS != 0));
    }
    let mut tiles = TileRules { rules: rules.cloned(), uses_shapes: rules.is_some_and(|rules| rules.tile_shapes) };
    tally.add_tiles(&tiles)?;
    if rules.is_none() && tally.counts.iter().all(|count| *count == 0) {
        tiles.uses_shapes = true;
        tally.add_tiles(&tiles)?;
    }
    Ok(Walls { counts: tally.counts, layers, tiles })
}

fn names_walls(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("collision") || name == "blocking"
}

/// A group called "No collision" is the other half of a map that has one called "Collision".
fn is_in_wall_group(layer: &Header) -> bool {
    let denies = |name: &str| {
        let before = name.to_lowercase().split("collision").next().map(String::from).unwrap_or_default();
        let last_word = before.split(|letter: char| !letter.is_alphabetic()).rfind(|word| !word.is_empty());
        matches!(last_word, Some("no" | "non" | "without"))
    };
    layer.groups.iter().any(|name| names_walls(name) && !denies(name))
}

struct Tally<'a> {
    map: &'a Map,
    counts: Vec<u16>,
    work: usize,
}

impl Tally<'_> {
    fn add_tiles(&mut self, rules: &TileRules) -> Result<(), Problem> {
        let Map { tilesets, projection, bounds, .. } = self.map;
        let mut footprints = FxHashMap::default();
        for (header, cells) in &self.map.tile_layers {
            let mut start = 0;
            for run in cells.chunk_by(|a, b| a == b) {
                let footprint: &Vec<_> = footprints
                    .entry(run[0])
                    .or_insert_with(|| rules.footprint(run[0], tilesets, *projection, &mut self.work));
                self.spend(run.len().saturating_mul(footprint.len().saturating_sub(1)) / 4, header.line)?;
                for &(dx, dy) in footprint {
                    for at in start..start + run.len() as i64 {
                        let (x, y) = (at % bounds.width + i64::from(dx), at / bounds.width + i64::from(dy));
                        if (0..bounds.width).contains(&x) && (0..bounds.height).contains(&y) {
                            let count = &mut self.counts[(y * bounds.width + x) as usize];
                            *count = count.saturating_add(1);
                        }
                    }
                }
                start += run.len() as i64;
            }
        }
        Ok(())
    }

    fn spend(&mut self, work: usize, line: u32) -> Result<(), Problem> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_SHAPE_WORK {
            let message =
                "the collision shapes are too many and too large to work out; paint a collision layer instead";
            return Err(self.map.problem(line, message.into()));
        }
        Ok(())
    }

    /// These count once together, since nothing ever takes one away.
    fn add_shapes(&mut self, blocks: impl Fn(&Header, &Object) -> bool) -> Result<(), Problem> {
        let map = self.map;
        for (layer, objects) in &map.object_layers {
            for object in objects.iter().filter(|object| blocks(layer, object)) {
                if let Some(outline) = object.outline(map.projection, layer.offset) {
                    self.fill(&outline, object.line)?;
                }
            }
        }
        Ok(())
    }

    fn fill(&mut self, outline: &Outline, line: u32) -> Result<(), Problem> {
        let bounds = self.map.bounds;
        // The first row or column whose centre is at or past an edge.
        let first =
            |edge: f64, origin: i64, count: i64| (edge - origin as f64 - 0.5).ceil().clamp(0.0, count as f64) as usize;
        let (top, bottom) = outline.top_and_bottom();
        let rows = first(top, bounds.y, bounds.height)..first(bottom, bounds.y, bounds.height);
        self.spend((rows.len() + 1) * outline.corners(), line)?;
        for row in rows {
            let tiles = &mut self.counts[row * bounds.width as usize..][..bounds.width as usize];
            for inside in outline.crossings(bounds.y as f64 + row as f64 + 0.5).as_chunks::<2>().0 {
                let [start, end] = inside.map(|edge| first(edge, bounds.x, bounds.width));
                tiles[start..end.max(start)].fill(1);
                self.work += end.saturating_sub(start) / 32;
            }
        }
        Ok(())
    }
}
