mod collision;
mod exports;
mod formats;
mod mutation;
mod objects;
mod problems;
mod scenery;

use std::io::Write;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;

use super::*;
use crate::model::Value;

const ENCODINGS: [&str; 6] = ["xml", "csv", "base64", "zlib", "gzip", "zstd"];

/// A 4 x 3 map of 16 px tiles, whose body starts on line 2.
fn tmx(body: &str) -> String {
    format!("<map orientation='orthogonal' width='4' height='3' tilewidth='16' tileheight='16'>\n{body}\n</map>")
}

fn tmj(layers: Value, tilesets: Value) -> String {
    let map = json!({
        "orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 16, "tileheight": 16,
        "layers": layers, "tilesets": tilesets,
    });
    format!("{map:#}")
}

/// Each character but `/` is a cell: `.` for none, or a digit for its id.
fn layer(name: &str, picture: &str, properties: &str) -> String {
    let cells: Vec<u32> = picture.chars().filter(|c| *c != '/').map(|c| c.to_digit(10).unwrap_or(0)).collect();
    format!("<layer name='{name}'><properties>{properties}</properties>{}</layer>", data("csv", &cells))
}

fn data(encoding: &str, cells: &[u32]) -> String {
    let each = |write: fn(&u32) -> String| cells.iter().map(write).collect::<Vec<_>>();
    match encoding {
        "xml" => format!("<data>{}</data>", each(|cell| format!("<tile gid='{cell}'/>")).concat()),
        "csv" => format!("<data encoding='csv'>{}</data>", each(u32::to_string).join(",")),
        "base64" => format!("<data encoding='base64'>\n {}\n</data>", packed("", cells)),
        _ => format!("<data encoding='base64' compression='{encoding}'>{}</data>", packed(encoding, cells)),
    }
}

fn packed(compression: &str, cells: &[u32]) -> String {
    let bytes: Vec<u8> = cells.iter().flat_map(|cell| cell.to_le_bytes()).collect();
    let (mut out, level) = (Vec::new(), flate2::Compression::fast());
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut out, level).write_all(&bytes).unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut out, level).write_all(&bytes).unwrap(),
        "zstd" => ruzstd::encoding::compress(&bytes[..], &mut out, ruzstd::encoding::CompressionLevel::Fastest),
        _ => out = bytes,
    }
    STANDARD.encode(out)
}

/// The first file is the map.
fn try_load(files: &[(&str, &str)], rules: Option<&CollisionRules>) -> Result<TiledMap, Vec<Problem>> {
    import(&Folder::of(files.iter().copied()), files[0].0, rules)
}

fn load(text: &str) -> TiledMap {
    try_load(&[("map", text)], None).unwrap()
}

/// Rows of `#` and `.`, with `/` between them.
fn walls(map: &TiledMap) -> String {
    let mark = |x: u32, y: u32| if map.terrain.is_open(Tile::new(x as i32, y as i32)) { '.' } else { '#' };
    let row = |y| (0..map.terrain.width()).map(|x| mark(x, y)).collect::<String>();
    (0..map.terrain.height()).map(row).collect::<Vec<_>>().join("/")
}

fn drawing(map: &TiledMap) -> Value {
    serde_json::from_str(&map.drawing(|_| true)).unwrap()
}

fn properties(object: &MapObject) -> Value {
    let plain = |value: &ObjectValue| match value {
        ObjectValue::Value(value) => value.clone(),
        ObjectValue::Object(id) => format!("object {id}").into(),
    };
    object.properties.iter().map(|(name, value)| (name.clone(), plain(value))).collect()
}

/// A little of everything, as Tiled 1.8 can read it.
const SAMPLER: [(&str, &str); 3] = [
    ("sampler.tmx", include_str!("sampler.tmx")),
    ("sampler.tsx", include_str!("sampler.tsx")),
    ("sampler.tx", include_str!("sampler.tx")),
];
