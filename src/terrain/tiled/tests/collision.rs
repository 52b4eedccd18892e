use super::*;
use crate::terrain::tiled::cells::{FLIPPED_ACROSS, FLIPPED_DIAGONALLY, FLIPPED_DOWN};

const TILESET: &str = "<tileset firstgid='1' tilewidth='16' tileheight='16'>
    <tile id='1'><properties><property name='Collides' type='bool' value='true'/></properties></tile>
    <tile id='2'><properties><property name='collision' type='bool' value='false'/></properties></tile>
    <tile id='3'><properties><property name='ge_collide' value='true'/></properties></tile>
    <tile id='4'><properties><property name='c' value=''/></properties></tile>
    <tile id='5'><objectgroup><object x='4' y='4' width='8' height='8'/></objectgroup></tile>
    <tile id='6'><objectgroup><object width='16' height='3'/></objectgroup></tile>
    <tile id='7'><properties><property name='water' type='bool' value='true'/></properties></tile>
  </tileset>";

fn shapes(objects: &str) -> String {
    tmx(&format!("<objectgroup name='Collisions'>{objects}</objectgroup>"))
}

#[test]
fn layers_block_by_name_or_property() {
    let solid = |value| format!("<property name='solid' type='bool' value='{value}'/>");
    let map = tmx(&[
        layer("house-COLLISIONS-over", "1.../..../....", "").replace("<layer", "<layer visible='0'"),
        layer("Blocking", ".1../..../....", ""),
        layer("non-blocking", "..1./..../....", ""),
        layer("a", "...1/..../....", &solid(true)),
        format!("<group><properties>{}</properties>", solid(true)),
        layer("b", "..../1.../....", ""),
        layer("c", "..../.1../....", &solid(false)),
        "</group>".into(),
    ]
    .concat());
    assert_eq!(walls(&load(&map)), "##.#/#.../....");
}

#[test]
fn tile_shapes_count_only_when_nothing_else_blocks() {
    let with = |picture| walls(&load(&tmx(&format!("{TILESET}{}", layer("ground", picture, "")))));
    assert_eq!(with("1234/5678/...."), ".#.#/#.../....");
    assert_eq!(with("1.3./.678/...."), "..../.#../....");
}

#[test]
fn a_shape_blocks_the_tiles_whose_centres_it_holds() {
    for (object, expected) in [
        ("<object x='9' y='0' width='32' height='25'/>", ".##./.##./...."),
        ("<object x='8' y='8' width='16' height='16'/>", "#.../..../...."),
        ("<object x='-900' y='40' width='9e9' height='9e9'/>", "..../..../####"),
        ("<object x='24' y='8' width='32' height='16' rotation='90'/>", "#.../#.../...."),
        ("<object width='64' height='48'><ellipse/></object>", ".##./####/.##."),
        ("<object x='4' y='-4' width='64' height='12' rotation='45'><ellipse/></object>", "#.../.#../..#."),
        ("<object x='2' y='4' width='60' height='40'><capsule/></object>", ".##./####/.##."),
        ("<object><polygon points='0,0 64,0 64,48 48,48 48,16 16,16 16,48 0,48'/></object>", "####/#..#/#..#"),
        ("<object><polyline points='0,0 64,0 64,48 0,48 0,0'/></object>", "..../..../...."),
        ("<object x='8' y='8'><point/></object>", "..../..../...."),
        ("<object gid='1' x='16' y='32' width='16' height='16'/>", "..../.#../...."),
    ] {
        assert_eq!(walls(&load(&shapes(object))), expected, "{object}");
    }
}

#[test]
fn a_shape_blocks_by_its_class_and_moves_with_its_layer() {
    let map = tmx("<group offsetx='16'><objectgroup name='things' offsety='16'>
        <object class='Collision' width='16' height='16'/><object type='wall' x='16' width='16' height='16'/>
        </objectgroup></group>");
    assert_eq!(walls(&load(&map)), "..../.#../....");
}

#[test]
fn isometric_shapes_are_measured_in_tile_heights() {
    let map = shapes("<object x='16' width='32' height='16'/>").replace("orthogonal", "isometric");
    assert_eq!(walls(&load(&map.replace("tilewidth='16'", "tilewidth='32'"))), ".##./..../....");
}

/// A map whose only tile is at (1, 1), from a tileset with these attributes and children, and this shape.
fn lone_tile(cell: u32, attributes: &str, children: &str, shape: &str) -> String {
    let tile = format!("<tile id='0'><objectgroup>{shape}</objectgroup></tile>");
    let cells = data("csv", &[0, 0, 0, 0, 0, cell, 0, 0, 0, 0, 0, 0]);
    tmx(&format!("<tileset firstgid='1' {attributes}>{children}{tile}</tileset><layer>{cells}</layer>"))
}

#[test]
fn a_tiles_shapes_flip_with_it() {
    // The picture covers four cells, and its own is the bottom left one. The shape is its top right quarter.
    let (across, down, diagonal) = (FLIPPED_ACROSS, FLIPPED_DOWN, FLIPPED_DIAGONALLY);
    for (flips, expected) in [
        (0, "..#./..../...."),
        (across, ".#../..../...."),
        (down, "..../..#./...."),
        (across | down, "..../.#../...."),
        (diagonal, "..../.#../...."),
        (diagonal | across, "..../..#./...."),
        (diagonal | down, ".#../..../...."),
    ] {
        let map = lone_tile(1 | flips, "tilewidth='32' tileheight='32'", "", "<object x='16' width='16' height='16'/>");
        assert_eq!(walls(&load(&map)), expected, "{flips:x}");
    }
}

#[test]
fn a_large_tile_blocks_all_that_its_shapes_cover() {
    let (large, whole) = ("tilewidth='48' tileheight='48'", "<object width='48' height='48'/>");
    for (attributes, children, shape, expected) in [
        (large, "", whole, ".###/.###/...."),
        (large, "<tileoffset x='-16' y='16'/>", whole, "###./###./###."),
        (large, "", "<object x='-16' y='32' width='32' height='32'/>", "..../##../##.."),
        ("tilewidth='48' tileheight='48' tilerendersize='grid'", "", whole, "..../.#../...."),
        ("tilewidth='48' tileheight='48' tilerendersize='grid'", "<tileoffset x='48'/>", whole, "..../..#./...."),
    ] {
        assert_eq!(walls(&load(&lone_tile(1, attributes, children, shape))), expected, "{attributes} {children}");
    }
    let vast = lone_tile(1, large, "", "<object x='-9e8' y='-9e8' width='9e9' height='9e9'/>");
    assert!(try_load(&[("map", &vast)], None).unwrap_err()[0].message.contains("too large"));
}

#[test]
fn a_groups_name_counts_for_the_layers_in_it() {
    let group =
        |name: &str, inside: String| format!("<group name='{name}'><group name='inner'>{inside}</group></group>");
    let map = load(&tmx(&[
        group("Collision", layer("rocks", "1.../..../....", "")),
        group("Collisions", "<objectgroup name='fence'><object x='16' width='16' height='16'/></objectgroup>".into()),
        group("No collision", layer("grass", "1111/..../....", "")),
        group("Slopes", layer("stairs", "..../1.../....", "")),
    ]
    .concat()));
    assert_eq!(walls(&map), "##../..../....");
    assert!(map.terrain.cell(Tile::new(0, 1)).slope);
}

#[test]
fn a_setting_replaces_the_default_rules() {
    let map = tmx(&[
        TILESET,
        &layer("collision", "2568/..../....", ""),
        &format!("<group name='House'>{}</group>", layer("Walls", "..../1.../....", "")),
        "<objectgroup name='fences'><object y='32' width='16' height='16'/></objectgroup>",
    ]
    .concat());
    let with = |rules: Value| try_load(&[("map", &map)], Some(&serde_json::from_value(rules).unwrap()));
    for (rules, expected) in [
        (json!({}), "..../..../...."),
        (json!({ "layers": ["walls"], "tile_shapes": true }), "..#./#.../...."),
        (json!({ "layers": ["House"], "object_layers": ["fences"] }), "..../#.../#..."),
        (json!({ "tile_property": "water" }), "...#/..../...."),
        (json!({ "tile_property": "c" }), ".#../..../...."),
    ] {
        assert_eq!(walls(&with(rules).unwrap()), expected);
    }
    let problems =
        with(json!({ "layers": ["Wals"], "object_layers": ["fence"], "tile_property": "watr" })).unwrap_err();
    let hints: Vec<_> = problems.iter().map(|problem| problem.message.rsplit(' ').next().unwrap()).collect();
    assert_eq!(hints, ["`Walls`?", "`fences`?", "`water`?"]);
}
