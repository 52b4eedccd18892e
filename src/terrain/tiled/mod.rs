//! Reads Tiled maps, in XML or JSON, in their old forms as well as today's.

mod cells;
mod collision;
mod drawing;
mod ground;
mod layers;
mod limits;
mod map;
mod node;
mod objects;
mod properties;
mod reader;
mod shape;
mod source;
#[cfg(test)]
mod tests;
mod tileset;

pub use collision::CollisionRules;
pub use properties::ObjectValue;
use rustc_hash::FxHashSet;
pub use source::Source as TiledFile;

use self::{drawing::Drawing, map::Map, reader::Reader};
use super::Terrain;
use crate::model::{Folder, Problem, Tile};

#[derive(Debug)]
pub struct TiledMap {
    pub terrain: Terrain,
    /// Tiled's own coordinates of the tile (0, 0). An infinite map's move when it is painted further up or left.
    pub origin: Tile,
    /// In the order of the file.
    pub objects: Vec<MapObject>,
    /// The map and every tileset, template and image that it names, from the folder's root, sorted.
    /// Some may lie outside the folder, and the images may not exist.
    pub files: Vec<String>,
    drawing: Drawing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MapObject {
    /// Unique in its map, and never 0.
    pub id: u32,
    pub name: String,
    pub class: String,
    /// The tile under its centre, which may be off the map.
    pub tile: Tile,
    /// Sorted by name.
    pub properties: Vec<(String, ObjectValue)>,
    pub file: String,
    pub line: u32,
}

impl TiledMap {
    /// The map as one finite Tiled JSON document, with its tilesets inside and without its objects.
    pub fn drawing(&self) -> String {
        self.drawing.to_json(&self.terrain)
    }
}

/// Reads the map at `path`. With no `rules`, its walls are found by the habits of common engines.
pub fn import(folder: &Folder, path: &str, rules: Option<&CollisionRules>) -> Result<TiledMap, Vec<Problem>> {
    let path = source::normalised(path);
    let mut reader = Reader::new(folder);
    let map = match reader.open(&path) {
        Ok(source) => source.parse("map", |root| Map::read(&mut reader, root)),
        Err(why) => Err(Problem::new(&path, 1, format!("cannot read this map: {why}"))),
    };
    let Reader { files, mut problems, .. } = reader;
    match &map {
        // A layer that could not be read would be reported again, as missing.
        Ok(map) if problems.is_empty() => problems.extend(rules.into_iter().flat_map(|rules| rules.check(map))),
        Ok(_) => {}
        Err(problem) => problems.push(problem.clone()),
    }
    let Some(mut map) = map.ok().filter(|_| problems.is_empty()) else { return Err(problems) };
    Ok(TiledMap {
        terrain: ground::terrain(&map, rules).map_err(|problem| vec![problem])?,
        origin: Tile::new(map.bounds.x as i32, map.bounds.y as i32),
        objects: take_objects(&mut map, rules),
        files: files.into_iter().collect(),
        drawing: Drawing::new(map),
    })
}

fn take_objects(map: &mut Map, rules: Option<&CollisionRules>) -> Vec<MapObject> {
    let mut placed = Vec::new();
    for (layer, objects) in std::mem::take(&mut map.object_layers) {
        for object in objects {
            let (x, y) = object.centre(map.projection, layer.offset);
            let mut properties = object.tile().map(|tile| tile.properties.0.clone()).unwrap_or_default();
            properties.retain(|name, _| !collision::is_mark(name, rules));
            properties.extend(object.properties.0);
            placed.push(MapObject {
                id: object.id,
                name: object.name,
                class: object.class,
                tile: Tile::new((x.floor() - map.bounds.x as f64) as i32, (y.floor() - map.bounds.y as f64) as i32),
                properties: properties.into_iter().collect(),
                file: map.file.clone(),
                line: object.line,
            });
        }
    }
    make_ids_unique(&mut placed);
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
