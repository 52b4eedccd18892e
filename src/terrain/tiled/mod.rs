//! Reads Tiled maps, in XML or JSON, in their old forms as well as today's.

mod cells;
mod collision;
mod drawing;
mod footprint;
mod ground;
mod layers;
mod limits;
mod map;
mod node;
mod objects;
mod parts;
mod properties;
mod reader;
mod shape;
mod source;
#[cfg(test)]
mod tests;
mod tileset;

use std::mem::take;

pub use cells::ID_BITS;
pub use collision::CollisionRules;
pub use ground::TileLayers;
pub use properties::ObjectValue;
pub use reader::Images;
use rustc_hash::FxHashSet;
pub use source::{Source as TiledFile, is_outside, normalised};

use self::{ground::Meaning, map::Map, reader::Reader};
use super::grid::Terrain;
use crate::model::{Area, Folder, Problem, Tile};

pub struct TiledMap {
    pub terrain: Terrain,
    /// Tiled's own coordinates of the tile (0, 0). An infinite map's move when it is painted further up or left.
    pub origin: Tile,
    /// In the order of the file.
    pub objects: Vec<MapObject>,
    /// The map and every tileset, template and image that it names, from the folder's root, sorted.
    /// Some may lie outside the folder, and the images may not exist.
    pub files: Vec<String>,
    pub images: Images,
    map: Map,
    meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MapObject {
    /// Unique in its map, and never 0.
    pub id: u32,
    pub name: String,
    pub class: String,
    /// The tile under its centre, which may be off the map.
    pub tile: Tile,
    /// The tiles whose centres are in the box around it, and always `tile`.
    pub area: Area,
    /// Sorted by name.
    pub properties: Vec<(String, ObjectValue)>,
    pub file: String,
    pub line: u32,
}

impl TiledMap {
    /// The map as one finite Tiled JSON document, with its tilesets inside. `is_scenery` picks objects by their ids.
    pub fn drawing(&self, is_scenery: impl Fn(u32) -> bool) -> String {
        drawing::to_json(&self.map, &self.terrain, is_scenery)
    }

    pub fn into_ground(self) -> (Terrain, TileLayers) {
        (self.terrain, TileLayers::new(self.map, self.meaning))
    }
}

impl std::fmt::Debug for TiledMap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: {:?}", self.map.file, self.terrain)
    }
}

/// Reads the map at `path`. With no `rules`, its walls are found by the habits of common engines.
pub fn import(folder: &Folder, path: &str, rules: Option<&CollisionRules>) -> Result<TiledMap, Vec<Problem>> {
    let path = normalised(path);
    let mut reader = Reader::new(folder);
    let map = match reader.open(&path) {
        Ok(source) => source.parse("map", |root| Map::read(&mut reader, root)),
        Err(why) => Err(Problem::new(&path, 1, format!("cannot read this map: {why}"))),
    };
    let Reader { files, images, mut problems, .. } = reader;
    match &map {
        // A layer that could not be read would be reported again, as missing.
        Ok(map) if problems.is_empty() => problems.extend(rules.into_iter().flat_map(|rules| rules.check(map))),
        Ok(_) => {}
        Err(problem) => problems.push(problem.clone()),
    }
    let Some(mut map) = map.ok().filter(|_| problems.is_empty()) else { return Err(problems) };
    let meaning = Meaning::of(&map, rules).map_err(|problem| vec![problem])?;
    Ok(TiledMap {
        terrain: meaning.terrain(&map),
        origin: Tile::new(map.bounds.x as i32, map.bounds.y as i32),
        objects: take_objects(&mut map, rules),
        files: files.into_iter().collect(),
        images,
        map,
        meaning,
    })
}

/// Leaves the map its tile objects, less their names and properties, and under the ids that they are given here.
fn take_objects(map: &mut Map, rules: Option<&CollisionRules>) -> Vec<MapObject> {
    let mut placed = Vec::new();
    let on_map = |x: f64, y: f64| Tile::new((x - map.bounds.x as f64) as i32, (y - map.bounds.y as f64) as i32);
    for (layer, objects) in &mut map.object_layers {
        for object in objects {
            let (x, y) = object.centre(map.projection, layer.offset);
            let (x, y) = (x.floor(), y.floor());
            let [(left, right), (top, bottom)] = object.extent(map.projection, layer.offset);
            let first = |edge: f64| (edge - 0.5).ceil();
            let min = on_map(first(left).min(x), first(top).min(y));
            let max = on_map((first(right) - 1.0).max(x), (first(bottom) - 1.0).max(y));
            let mut properties = object.tile().map(|tile| tile.properties.0.clone()).unwrap_or_default();
            properties.retain(|name, _| !collision::is_mark(name, rules));
            properties.extend(take(&mut object.properties.0));
            placed.push(MapObject {
                id: object.id,
                name: take(&mut object.name),
                class: take(&mut object.class),
                tile: on_map(x, y),
                area: Area { min, max },
                properties: properties.into_iter().collect(),
                file: map.file.clone(),
                line: object.line,
            });
        }
    }
    make_ids_unique(&mut placed);
    let mut ids = placed.iter().map(|object| object.id);
    for (_, objects) in &mut map.object_layers {
        objects.iter_mut().zip(&mut ids).for_each(|(object, id)| object.id = id);
        objects.retain(|object| object.picture.is_some());
    }
    placed
}

/// Old maps have no ids, and merged ones repeat some. Those objects are numbered on from the highest id.
fn make_ids_unique(objects: &mut [MapObject]) {
    let mut taken = FxHashSet::from_iter([0]);
    let mut next = objects.iter().map(|object| object.id).max().unwrap_or(0);
    let unnumbered: Vec<_> = objects.iter_mut().filter(|object| !taken.insert(object.id)).collect();
    for object in unnumbered {
        while !taken.insert(next) {
            next = next.wrapping_add(1);
        }
        object.id = next;
    }
}
