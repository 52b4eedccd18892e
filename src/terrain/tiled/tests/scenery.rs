use super::*;

const TILESET: &str = "<tileset firstgid='1' tilewidth='16' tileheight='16'><image source='a.png'/></tileset>";

#[test]
fn scenery_is_served_in_its_order_and_changes_no_tile_layer() {
    let (ground, roof) = (layer("ground", "1.../..../....", ""), layer("roof", ".1../..../....", ""));
    let scenery = "<objectgroup name='furniture' draworder='index'>
        <object id='1' gid='2147483650' x='8' y='24' rotation='90' name='secret'/><object id='2' gid='1'/>
        <object id='3' gid='1' visible='0'/><object id='4' width='5' height='5'/></objectgroup>
        <objectgroup name='notes' visible='0'><object id='5' gid='1'/></objectgroup>";
    let sky = "<imagelayer name='sky' offsetx='3' repeatx='1'><image source='sky.png'/></imagelayer>";
    let map = load(&tmx(&format!("{TILESET}{sky}{ground}{scenery}{roof}")));
    let drawn: Value = serde_json::from_str(&map.drawing(|id| id != 2)).unwrap();
    let [sky, ground_layer, furniture, roof_layer] = &drawn["layers"].as_array().unwrap()[..] else {
        panic!("{drawn}")
    };
    assert_eq!(json!([ground_layer, roof_layer]), drawing(&load(&tmx(&format!("{TILESET}{ground}{roof}"))))["layers"]);
    assert_eq!(
        json!([sky["image"], sky["offsetx"], sky["repeatx"], sky["data"]]),
        json!(["/assets/sky.png", 3.0, true, []])
    );
    let chair = json!({
        "id": 1, "gid": 0x8000_0002u32, "x": 8.0, "y": 24.0, "width": 16.0, "height": 16.0, "rotation": 90.0, "visible": true,
    });
    assert_eq!((&furniture["objects"], &furniture["draworder"]), (&json!([chair]), &json!("index")));
}

#[test]
fn tint_and_parallax_multiply_through_groups() {
    let inner = layer("a", "1.../..../....", "").replace("<layer", "<layer tintcolor='#80ff8000' parallaxx='0.5'");
    let map = tmx(&format!("<group name='Above' tintcolor='#8080ff' parallaxx='0.5' parallaxy='2'>{inner}</group>"));
    let drawn = drawing(&load(&map.replace("<map", "<map renderorder='left-up' parallaxoriginx='7'")));
    let got = ["tintcolor", "parallaxx", "parallaxy", "groups"].map(|key| &drawn["layers"][0][key]);
    assert_eq!(json!(got), json!(["#80804000", 0.25, 2.0, ["Above"]]));
    assert_eq!((&drawn["renderorder"], &drawn["parallaxoriginx"]), (&json!("left-up"), &json!(7.0)));
}

#[test]
fn an_infinite_maps_scenery_moves_with_its_origin() {
    let map = tmx(&format!(
        "{TILESET}<layer><data encoding='csv'><chunk x='-2' y='-1' width='1' height='1'>1</chunk></data></layer>
        <objectgroup><object gid='1' x='1' y='2'/></objectgroup><imagelayer><image source='a.png'/></imagelayer>"
    ));
    let map = load(&map.replace("<map", "<map infinite='1'"));
    let layers = &drawing(&map)["layers"];
    let got =
        [&layers[1]["objects"][0]["x"], &layers[1]["objects"][0]["y"], &layers[2]["offsetx"], &layers[2]["offsety"]];
    assert_eq!((map.origin, json!(got)), (Tile::new(-2, -1), json!([33.0, 18.0, 32.0, 16.0])));
}

#[test]
fn a_template_brings_a_tileset_that_the_map_does_not_list() {
    let map = tmx(&format!("{TILESET}<objectgroup><object template='sampler.tx'/></objectgroup>"));
    let drawn = drawing(&try_load(&[("map", &map), SAMPLER[1], SAMPLER[2]], None).unwrap());
    let first = drawn["tilesets"][1]["firstgid"].as_u64().unwrap();
    assert_eq!(drawn["layers"][0]["objects"][0]["gid"], first + 1);
    assert_eq!(drawing(&try_load(&SAMPLER, None).unwrap())["layers"][2]["objects"][0]["gid"], 2);
}

#[test]
fn a_tile_object_lies_where_its_tilesets_offset_shows_it() {
    let tileset = TILESET.replace("<image", "<tileoffset x='8' y='-8'/><image");
    let object = "<objectgroup name='collision'><object gid='1' y='48' width='32' height='32'/></objectgroup>";
    let map = load(&tmx(&format!("{tileset}{object}")));
    assert_eq!((&*walls(&map), map.objects[0].tile), (".##./.##./....", Tile::new(2, 1)));
}

#[test]
fn an_objects_area_holds_the_tiles_whose_centres_it_spans() {
    for (object, expected) in [
        ("<object x='16' y='0' width='48' height='32'/>", [1, 0, 3, 1]),
        ("<object x='17' y='17' width='2' height='2'/>", [1, 1, 1, 1]),
        ("<object x='40' y='8'><point/></object>", [2, 0, 2, 0]),
        ("<object x='32' y='0' width='48' height='32' rotation='90'/>", [0, 0, 1, 2]),
        ("<object><polyline points='0,0 32,48'/></object>", [0, 0, 1, 2]),
    ] {
        let Area { min, max } = load(&tmx(&format!("<objectgroup>{object}</objectgroup>"))).objects[0].area;
        assert_eq!([min.x, min.y, max.x, max.y], expected, "{object}");
    }
}
