//! Imports each zone's map.

use std::{collections::BTreeMap, io::ErrorKind, sync::Arc};

use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::{
    manifest::{Manifest, ZoneEntry},
    problems::Problems,
    source::Hash,
};
use crate::{
    model::{Area, Folder, Name, Placement, Tile},
    terrain::{self, Terrain, TiledMap, ZoneTerrain},
};

/// The most tiles in all of a world's zones together.
pub const MAX_WORLD_TILES: u64 = 1 << 28;

pub struct ZoneContent {
    pub terrain: Arc<ZoneTerrain>,
    /// Tiled's own coordinates of the tile (0, 0).
    pub origin: Tile,
    /// In the order of their Tiled ids.
    pub placements: Vec<Placement>,
    /// Of each placed object that spans several tiles, by its Tiled id.
    pub areas: BTreeMap<u32, Area>,
    /// The map as clients draw it: Tiled JSON, less the objects that are entities.
    pub drawing: Bytes,
    /// Where the drawing is served. It changes when the drawing does.
    pub map_url: String,
}

impl ZoneContent {
    pub(super) fn new(name: &str, map: TiledMap, placements: Vec<Placement>) -> Self {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');
        let is_placed = |id: u32| placements.binary_search_by_key(&id, |placement| placement.object).is_ok();
        let drawing = Bytes::from(map.drawing(|id| !is_placed(id)));
        let map_url = format!("/maps/{}.json?v={}", utf8_percent_encode(name, ESCAPED), Hash::of(&drawing));
        let large = map.objects.iter().filter(|object| object.area.min != object.area.max && is_placed(object.id));
        let (areas, origin) = (large.map(|object| (object.id, object.area)).collect(), map.origin);
        let (terrain, layers) = map.into_ground();
        Self { terrain: Arc::new(ZoneTerrain::new(terrain, layers)), origin, placements, areas, drawing, map_url }
    }
}

/// What `dormouse check` tells of a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ZoneFacts {
    pub width: u32,
    pub height: u32,
    pub blocked: usize,
    pub entities: usize,
}

impl ZoneFacts {
    pub fn new(terrain: &Terrain, entities: usize) -> Self {
        Self { width: terrain.width(), height: terrain.height(), blocked: terrain.blocked_count(), entities }
    }
}

/// The maps that could be read.
pub fn import(folder: &Folder, manifest: &Manifest, problems: &mut Problems) -> BTreeMap<Name, TiledMap> {
    let (mut maps, mut tiles) = (BTreeMap::new(), 0);
    for (name, entry) in &manifest.zones {
        let Some((entry, map)) = entry.as_ref().and_then(|entry| Some((entry, import_one(folder, entry, problems)?)))
        else {
            continue;
        };
        tiles += u64::from(map.terrain.width()) * u64::from(map.terrain.height());
        if tiles > MAX_WORLD_TILES {
            problems.add(&entry.at, format!("the zones have more than {MAX_WORLD_TILES} tiles in all"));
            break;
        }
        maps.insert(name.clone(), map);
    }
    maps
}

fn import_one(folder: &Folder, entry: &ZoneEntry, problems: &mut Problems) -> Option<TiledMap> {
    let found = match terrain::import(folder, &entry.map, entry.collision.as_ref()) {
        Ok(map) => return Some(map),
        Err(found) => found,
    };
    // A missing file has no line to show; the line that names it is the one to mend.
    if folder.read(&entry.map, 0).is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        let maps = ["tmx", "tmj", "json"].into_iter().flat_map(|kind| folder.list("maps", kind).unwrap_or_default());
        let hint = problems.suggest(&entry.map, maps);
        problems.add(&entry.at, format!("there is no file `{}`{hint}", entry.map));
    } else {
        problems.extend(found);
    }
    None
}
