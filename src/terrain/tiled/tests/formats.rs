use super::*;

const CELLS: [u32; 12] = [1, 0, 0, 0x8000_0002, 0, 0xE000_0001, 0, 0, 0x8000_0000, 0, 0, 300];

#[test]
fn every_encoding_gives_the_same_cells() {
    let xml = ENCODINGS.map(|encoding| tmx(&format!("<layer name='collision'>{}</layer>", data(encoding, &CELLS))));
    let json = ["", "zlib", "gzip", "zstd"].map(
        |compression| json!({ "encoding": "base64", "compression": compression, "data": packed(compression, &CELLS) }),
    );
    let json = json.into_iter().chain([json!({ "data": CELLS }), json!({ "data": CELLS.map(f64::from) })]);
    let json = json.map(|mut layer| {
        (layer["type"], layer["name"]) = ("tilelayer".into(), "collision".into());
        // Tiled escapes the slashes in Base64.
        tmj(json!([layer]), json!([])).replace('/', "\\/")
    });
    for text in xml.into_iter().chain(json) {
        let map = load(&text);
        assert_eq!(walls(&map), "#..#/.#../...#", "{text}");
        assert_eq!(drawing(&map)["layers"][0]["data"], json!(CELLS));
    }
}

#[test]
fn a_map_is_read_however_it_was_saved() {
    let text = tmx(&layer("collision", "1.../..../....", "")).replace("0,0,0,", "0, 0,<!-- a note -->\n0,");
    let old = format!("\u{feff}<?xml version='1.0'?>\n<!DOCTYPE map SYSTEM 'map.dtd'>\n{text}").replace('\n', "\r\n");
    assert_eq!(walls(&load(&old)), "#.../..../....");
}

#[test]
fn an_infinite_map_is_the_box_around_its_chunks() {
    let xml = tmx("<layer name='empty' width='4' height='3'><data encoding='csv'/></layer>
        <layer name='collision'><data encoding='csv'>
          <chunk x='-2' y='-2' width='2' height='2'>1,0,0,0</chunk><chunk x='2' y='0' width='2' height='1'>0,1</chunk>
        </data></layer>
        <objectgroup><object x='-1' y='-17'/></objectgroup>");
    let chunk = |x, y, height, cells: &[u32]| json!({ "x": x, "y": y, "width": 2, "height": height, "data": packed("zlib", cells) });
    let layers = json!([
        { "type": "tilelayer", "name": "empty", "chunks": [], "width": 4, "height": 3 },
        { "type": "tilelayer", "name": "collision", "encoding": "base64", "compression": "zlib",
          "chunks": [chunk(-2, -2, 2, &[1, 0, 0, 0]), chunk(2, 0, 1, &[0, 1])] },
        { "type": "objectgroup", "objects": [{ "x": -1, "y": -17 }] },
    ]);
    for text in
        [xml.replace("<map", "<map infinite='1'"), tmj(layers, json!([])).replacen('{', "{\"infinite\":true,", 1)]
    {
        let map = load(&text);
        assert_eq!(walls(&map), "#...../....../.....#");
        assert_eq!(map.objects[0].tile, Tile::new(1, 0));
    }
    assert_eq!(walls(&load(&tmx("").replace("<map", "<map infinite='1'"))), "..../..../....");
}

#[test]
fn json_from_before_tiled_1_2_is_read() {
    let cells = [1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0];
    let layers = json!([
        { "type": "tilelayer", "data": cells, "properties": { "level": "2" } },
        { "type": "objectgroup", "objects": [{
            "gid": 4, "properties": { "a": "1", "b": 2, "c": 3 }, "propertytypes": { "a": "string", "b": "float" },
        }] },
    ]);
    let tilesets = json!([{
        "firstgid": 1, "tiles": { "3": { "type": "oak" } },
        "tileproperties": { "0": { "c": "" }, "1": { "collides": "true" }, "2": { "collides": false } },
        "tilepropertytypes": { "2": { "collides": "bool" } },
    }]);
    let map = load(&tmj(layers, tilesets));
    assert_eq!(walls(&map), "##../..../....");
    assert_eq!(map.terrain.level(Tile::new(3, 0)), 2);
    assert_eq!((&*map.objects[0].class, properties(&map.objects[0])), ("oak", json!({ "a": "1", "b": 2.0, "c": 3 })));
}

#[test]
fn a_tile_is_on_the_highest_level_that_has_it() {
    let level = |value: &str| format!("<property name='Level' {value}/>");
    let map = load(&tmx(&[
        layer("peak", "1.../..../....", &level("type='int' value='2'")),
        format!("<group><properties>{}</properties>", level("type='int' value='1'")),
        layer("hill", "11../..../....", ""),
        layer("pit", "1..1/..../....", &level("value='-1'")),
        "</group>".into(),
        layer("grass", "1111/1111/1111", &level("value='ground'")),
        layer("Slopes", "..1./..../....", ""),
    ]
    .concat()));
    let expected =
        json!({ "blocked": [0, 12], "levels": [2, 1, 1, 1, 0, 1, -1, 1, 0, 8], "slopes": [0, 2, 1, 1, 0, 9] });
    assert_eq!(drawing(&map)["dormouse"], expected);
}

#[test]
fn paths_are_taken_from_the_file_that_names_them() {
    let map =
        tmx(r"<tileset firstgid='1' source='..\Sets\.\a b.tsj'/><tileset firstgid='9' source=':/automap-tiles.tsx'/>
        <imagelayer><image source='sky.png'/></imagelayer>");
    let set = r#"{"image": "../art/é #1.png", "tiles": [{"id": 1, "image": "../../outside.png"}]}"#;
    let map = try_load(&[("maps/m.tmx", &map), ("sets/a b.tsj", set)], None).unwrap();
    assert_eq!(map.files, ["../outside.png", "Sets/a b.tsj", "art/é #1.png", "maps/m.tmx", "maps/sky.png"]);
    let set = &drawing(&map)["tilesets"][0];
    assert_eq!((&set["image"], &set["tiles"]), (&json!("/assets/art/%C3%A9%20%231.png"), &json!([{ "id": 1 }])));
}

#[test]
fn a_lone_maps_tileset_may_lie_outside_its_folder() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("maps")).unwrap();
    let map = tmx(&format!("<tileset firstgid='1' source='../set.tsx'/>{}", layer("a", "2.../..../....", "")));
    std::fs::write(root.path().join("maps/m.tmx"), map).unwrap();
    std::fs::write(root.path().join("set.tsx"), SAMPLER[1].1).unwrap();
    assert_eq!(walls(&import(&Folder::Disk(root.path().join("maps")), "m.tmx", None).unwrap()), "#.../..../....");
}

#[test]
fn the_drawing_is_a_map_of_its_own_with_no_objects_values() {
    let map = try_load(&SAMPLER, None).unwrap();
    let drawn = drawing(&map);
    let top = &drawn["layers"][0];
    assert_eq!((&top["opacity"], &top["offsetx"], &top["visible"]), (&json!(0.5), &json!(16.0), &json!(true)));
    assert_eq!(top["properties"], json!([{ "name": "level", "type": "int", "value": 1 }]));
    assert_eq!(drawn["layers"][1]["visible"], false);
    let frames = json!([{ "tileid": 0, "duration": 90 }, { "tileid": 1, "duration": 90 }]);
    let tileset = json!({
        "firstgid": 1, "name": "sampler", "tilewidth": 32, "tileheight": 16, "margin": 0, "spacing": 0, "columns": 2,
        "tilecount": 4, "tileoffset": { "x": 0, "y": 2 }, "image": "/assets/sampler.png", "imagewidth": 64,
        "imageheight": 32, "transparentcolor": "#ff00ff", "tiles": [{ "id": 0, "animation": frames }],
    });
    assert_eq!(drawn["tilesets"], json!([tileset]));
    assert!(!map.drawing(|_| true).contains("coins"));
    let mut layers = drawn["layers"].clone();
    layers[0].as_object_mut().unwrap().remove("groups");
    assert_eq!(drawing(&load(&map.drawing(|_| true)))["layers"], layers);
}
