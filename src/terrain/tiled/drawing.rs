//! What a client needs to draw a map, as one finite Tiled JSON document. Of objects it has only the scenery.

use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::json;

use super::{
    layers::{Header, ImageLayer, NO_TINT},
    map::Map,
    parts::Object,
    parts::{Image, TileInfo, Tileset},
    properties::ObjectValue,
    source::is_outside,
};
use crate::{
    model::{Area, Tile, Value},
    terrain::{grid::Terrain, steps::Cell},
};

/// The ids left for each tileset that is listed after the map's own, where the last one's size may be unknown.
const TILESET_ROOM: u32 = 1 << 20;

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    head: Value,
    layers: Vec<Layer<'a>>,
    dormouse: Ground,
}

#[derive(Serialize)]
struct Layer<'a> {
    #[serde(skip)]
    order: usize,
    #[serde(flatten)]
    head: Value,
    /// Empty for image and object layers, so that a client which takes every layer for tiles draws nothing of them.
    data: &'a [u32],
}

/// Each is `[value, count, value, count, ...]`, row by row.
#[derive(Default, Serialize)]
struct Ground {
    blocked: Vec<i32>,
    levels: Vec<i32>,
    slopes: Vec<i32>,
}

pub fn to_json(map: &Map, terrain: &Terrain, is_scenery: impl Fn(u32) -> bool) -> String {
    let (width, height) = (map.bounds.width, map.bounds.height);
    let mut tilesets: Vec<_> = map.tilesets.0.iter().map(|(first, tileset)| (*first, tileset)).collect();
    let size = json!({ "type": "tilelayer", "width": width, "height": height });
    let mut layers: Vec<_> = map.tile_layers.iter().map(|(header, data)| layer(header, size.clone(), data)).collect();
    for (header, objects) in map.object_layers.iter().filter(|(header, _)| header.is_visible) {
        let scenery = objects.iter().filter(|object| !object.is_hidden && is_scenery(object.id));
        let objects: Vec<_> = scenery.filter_map(|object| tile_object(object, map, &mut tilesets)).collect();
        if !objects.is_empty() {
            let order = if header.is_drawn_by_index { "index" } else { "topdown" };
            layers.push(layer(header, json!({ "type": "objectgroup", "draworder": order, "objects": objects }), &[]));
        }
    }
    for ImageLayer { header, image, repeats } in map.image_layers.iter().filter(|it| it.header.is_visible) {
        let (x, y) = (header.offset.0 - map.corner.0, header.offset.1 - map.corner.1);
        let own =
            json!({ "type": "imagelayer", "offsetx": x, "offsety": y, "repeatx": repeats.0, "repeaty": repeats.1 });
        layers.push(layer(header, with_image(own, Some(image)), &[]));
    }
    // Tile layers are numbered first, so that scenery changes no id of theirs.
    layers.iter_mut().zip(1..).for_each(|(layer, id)| layer.head["id"] = json!(id));
    layers.sort_by_key(|layer| layer.order);

    let unless_zero = |value: f64| (value != 0.0).then_some(value);
    let head = without_nulls(json!({
        "type": "map", "version": "1.10", "infinite": false,
        "renderorder": map.render_order.as_deref().unwrap_or("right-down"),
        "orientation": if map.projection.is_isometric { "isometric" } else { "orthogonal" },
        "width": width, "height": height,
        "tilewidth": map.projection.tile_size.0 as u32, "tileheight": map.projection.tile_size.1 as u32,
        "parallaxoriginx": unless_zero(map.parallax_origin.0 - map.corner.0),
        "parallaxoriginy": unless_zero(map.parallax_origin.1 - map.corner.1),
        "backgroundcolor": map.background,
        "tilesets": tilesets.iter().map(|(first, set)| tileset(*first, set)).collect::<Value>(),
    }));
    serde_json::to_string(&Document { head, layers, dormouse: ground(terrain) }).expect("every key is a string")
}

/// What every layer has, under what its kind has.
fn layer<'a>(header: &Header, mut own: Value, data: &'a [u32]) -> Layer<'a> {
    let properties = header.properties.0.iter().filter_map(|(name, value)| property(name, value));
    let unless_one = |factor: f64| (factor != 1.0).then_some(factor);
    let mut head = without_nulls(json!({
        "name": header.name, "x": 0, "y": 0, "visible": header.is_visible, "opacity": header.opacity,
        "offsetx": header.offset.0, "offsety": header.offset.1,
        "parallaxx": unless_one(header.parallax.0), "parallaxy": unless_one(header.parallax.1),
        "tintcolor": (header.tint != NO_TINT).then(|| format!("#{:08x}", u32::from_be_bytes(header.tint))),
        "groups": (!header.groups.is_empty()).then_some(&header.groups),
        "properties": properties.collect::<Value>(),
    }));
    if let (Value::Object(head), Value::Object(own)) = (&mut head, &mut own) {
        head.append(own);
    }
    Layer { order: header.order, head, data }
}

/// An object template may bring a tileset that the map does not list. That is added to `tilesets`.
fn tile_object<'a>(object: &'a Object, map: &Map, tilesets: &mut Vec<(u32, &'a Arc<Tileset>)>) -> Option<Value> {
    let (own, id) = object.picture.as_ref().filter(|(set, _)| set.image.is_some() || !set.tiles.is_empty())?;
    let is_own = |other: &Arc<Tileset>| Arc::ptr_eq(own, other) || (own.file.is_some() && own.file == other.file);
    let first = tilesets.iter().find(|(_, other)| is_own(other)).map(|(first, _)| *first).unwrap_or_else(|| {
        let first = tilesets.last().map_or(1, |(first, _)| first.saturating_add(TILESET_ROOM));
        tilesets.push((first, own));
        first
    });
    let (tile_width, tile_height) = map.projection.tile_size;
    let across = if map.projection.is_isometric { tile_height } else { tile_width };
    let (width, height) = object.size();
    Some(without_nulls(json!({
        "id": object.id, "gid": first.checked_add(*id)? | object.flips, "width": width, "height": height,
        "x": object.position.0 - map.bounds.x as f64 * across, "y": object.position.1 - map.bounds.y as f64 * tile_height,
        "rotation": object.rotation, "opacity": object.opacity, "visible": true,
    })))
}

fn ground(terrain: &Terrain) -> Ground {
    let mut ground = Ground::default();
    let last = Tile::new(terrain.width() as i32 - 1, terrain.height() as i32 - 1);
    for tile in (Area { min: Tile::default(), max: last }).tiles() {
        let Cell { blocked, level, slope } = terrain.cell(tile);
        extend_runs(&mut ground.blocked, blocked.into());
        extend_runs(&mut ground.levels, level);
        extend_runs(&mut ground.slopes, slope.into());
    }
    ground
}

fn extend_runs(runs: &mut Vec<i32>, value: i32) {
    match &mut runs[..] {
        [.., last, count] if *last == value => *count += 1,
        _ => runs.extend([value, 1]),
    }
}

fn property(name: &str, value: &ObjectValue) -> Option<Value> {
    let ObjectValue::Value(value) = value else { return None };
    let kind = match value {
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "int",
        Value::String(_) => "string",
        _ => return None,
    };
    Some(json!({ "name": name, "type": kind, "value": value }))
}

fn tileset(first: u32, tileset: &Tileset) -> Value {
    let drawn = tileset.tiles.iter().filter(|(_, tile)| tile.image.is_some() || !tile.animation.is_empty());
    let tiles: Vec<Value> = drawn.map(|(id, info)| tile(*id, info)).collect();
    let (x, y) = tileset.offset;
    let fields = json!({
        "firstgid": first, "name": tileset.name, "tilewidth": tileset.tile_size.0, "tileheight": tileset.tile_size.1,
        "margin": tileset.margin, "spacing": tileset.spacing,
        "columns": tileset.columns, "tilecount": tileset.tile_count,
        "tileoffset": ((x, y) != (0, 0)).then(|| json!({ "x": x, "y": y })),
        "tilerendersize": tileset.fits_grid.then_some("grid"),
        "fillmode": tileset.keeps_aspect.then_some("preserve-aspect-fit"),
        "objectalignment": tileset.alignment.as_ref().map(|(word, _)| word),
        "tiles": (!tiles.is_empty()).then_some(tiles),
    });
    with_image(fields, tileset.image.as_ref())
}

fn tile(id: u32, tile: &TileInfo) -> Value {
    let frames = tile.animation.iter().map(|(tile, duration)| json!({ "tileid": tile, "duration": duration }));
    let animation = (!tile.animation.is_empty()).then(|| frames.collect::<Value>());
    let [x, y, width, height] = tile.part;
    let fields = json!({ "id": id, "animation": animation, "x": x, "y": y, "width": width, "height": height });
    with_image(fields, tile.image.as_ref())
}

fn with_image(mut fields: Value, image: Option<&Image>) -> Value {
    if let Some(image) = image {
        fields["image"] = image.path.as_deref().and_then(asset_url).into();
        fields["imagewidth"] = image.width.into();
        fields["imageheight"] = image.height.into();
        fields["transparentcolor"] = image.transparent.clone().into();
    }
    without_nulls(fields)
}

fn without_nulls(mut value: Value) -> Value {
    if let Value::Object(fields) = &mut value {
        fields.retain(|_, field| !field.is_null());
    }
    value
}

/// A file outside the world's folder is never served, so it has no URL.
fn asset_url(path: &str) -> Option<String> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');
    (!is_outside(path)).then(|| format!("/assets/{}", utf8_percent_encode(path, ESCAPED)))
}
