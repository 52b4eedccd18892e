//! Slips in what only clients use are warnings, and stop no world from loading.

use super::{THINGS, files, map, sound};
use crate::{
    behaviors,
    content::{demo, load},
    model::Folder,
};

/// A picture of 64 by 32 pixels.
const SHEET: &[u8] = include_bytes!("../../../config/starter/art/tiles.png");

/// Exactly these warnings are given, in order. Each is given as `FILE:LINE` and some of its words.
#[track_caller]
fn assert_warnings(changes: &[(&str, &str)], wanted: &[(&str, &str)]) {
    let texts = files(changes).into_iter().map(|(path, text)| (path, text.into_bytes()));
    let folder = Folder::of(texts.chain([("art/sheet.png".into(), SHEET.into())]));
    let content = load(folder, &behaviors::catalog()).unwrap_or_else(|problems| panic!("{problems:#?}"));
    let found: Vec<_> = content.warnings.iter().map(ToString::to_string).collect();
    let fits = |(found, (place, words)): (&String, &(&str, &str))| {
        found.contains(&format!("{place}: ")) && found.contains(words)
    };
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(fits), "wanted {wanted:#?}\nfound {found:#?}");
}

#[test]
fn the_demo_has_no_warning() {
    assert_eq!(load(demo(), &behaviors::catalog()).ok().unwrap().warnings, []);
}

#[test]
fn a_syntax_error_in_sprites_is_named_with_its_line() {
    assert_warnings(&[("art/sprites.json", "{\n\"entities\": {\n},\n}")], &[("sprites.json:4", "not valid JSON")]);
    assert_warnings(&[("art/sprites.json", &"[".repeat(100_000))], &[("sprites.json:1", "not valid JSON")]);
    assert_warnings(&[("art/sprites.json", "[]")], &[("sprites.json:1", "must be an object")]);
}

#[test]
fn each_slip_in_a_sprite_is_named() {
    for (sprite, words) in [
        (r#""image": "sheet.png", "rect": [48, 16, 16, 17]"#, "(64, 33), outside `sheet.png`, which is 64 by 32"),
        (r#""image": "sheet.png", "rect": [16, 0, 16, 16], "frames": 4"#, "reach to (80, 16)"),
        (r#""image": "sheet.png", "rect": [0, 0, 16]"#, "[x, y, width, height]"),
        (r#""image": "sheet.png", "frames": 3"#, "do not fill"),
        (r#""image": "sheet.png", "frames": 0"#, "above 0"),
        (r#""image": "sheet.png", "frams": 2"#, "did you mean `frames`?"),
        (r#""image": "shet.png""#, "did you mean `art/sheet.png`?"),
        (r#""image": "../../sheet.png""#, "outside the world's folder"),
        (r#""flat": true"#, "needs an `image`"),
        (r#""image": "sheet.png", "facings": ["down"]"#, "a list of directions"),
        (r#""image": "sheet.png", "facings": ["south"], "mirror": {"west": "east"}"#, "`mirror` must be"),
        (r#""image": "sheet.png", "facings": ["east"], "mirror": {"left": "east"}"#, "`mirror` must be"),
        (
            r#""image": "sheet.png", "facings": ["south", "east"], "attack": {"image": "sheet.png", "rect": [0, 16, 16, 16]}"#,
            "(16, 48)",
        ),
        (r#""image": "sheet.png", "when": {"helth.current=0": {"image": "sheet.png"}}"#, "did you mean `health`?"),
        (r#""image": "sheet.png", "when": {"health": {"image": "sheet.png"}}"#, "a path and a value"),
    ] {
        let text = format!("{{\"entities\": {{\n\"hero\": [{{{sprite}}}]}}}}");
        assert_warnings(&[("art/sprites.json", &text)], &[("art/sprites.json:2", words)]);
    }
}

#[test]
fn a_picture_is_for_a_template_a_variant_or_an_item() {
    let sprites = r#"{"_note": "mine", "entities": {
        "hero": {"image": "Sheet.png", "facings": ["south", "east"], "mirror": {"west": "east"}, "frames": 4},
        "red": [], "blue": [], "green": [], "ground_item": [],
        "heor": []},
        "items": {"coin": [], "cion": []},
        "worn": {"hat": []},
        "entites": {}}"#;
    let placed = r#"<object id="1" class="flag" x="0" y="0"><properties><property name="variant.name" value="blue"/></properties></object>"#;
    assert_warnings(
        &[
            ("art/sprites.json", sprites),
            (THINGS, "[flag]\nbehaviors.variant.name = 'red'\nbehaviors.flag = {}"),
            ("scripts/flag.py", "def on_start(self):\n    self.variant.name = 'green'\n"),
            ("maps/field.tmx", &map(&[placed])),
        ],
        &[
            (":4", "did you mean `hero`?"),
            (":5", "did you mean `coin`?"),
            (":6", "only its wearer"),
            (":6", "no item `hat`"),
            (":7", "did you mean `entities`?"),
        ],
    );
}

#[test]
fn a_maps_image_that_cannot_be_served_is_named_where_it_is_written() {
    let tilesets = r#"<tileset firstgid="1"><image source="../ART/sheet.png"/></tileset>
        <tileset firstgid="9" source="set.tsx"/>
        <tileset firstgid="20"><image source="C:/Users/me/sheet.png"/></tileset>
        <tileset firstgid="30"><image format="png"><data encoding="base64">AAAA</data></image></tileset>
        <imagelayer><image source="sky.psd"/></imagelayer><layer"#;
    let set = "<tileset>\n<tile id='0'><image source='gone.png'/></tile></tileset>";
    assert_warnings(
        &[("maps/field.tmx", &map(&[]).replace("<layer", tilesets)), ("maps/set.tsx", set), ("maps/sky.psd", "")],
        &[
            ("field.tmx:4", "outside the world's folder"),
            ("field.tmx:5", "embedded"),
            ("field.tmx:6", "is none of png"),
            ("set.tsx:2", "no image `maps/gone.png`"),
        ],
    );
}

#[test]
fn a_client_script_needs_a_template_and_no_python() {
    let lamp = [(THINGS, "[lamp]\nbehaviors.glow = {}"), ("client/Glow.js", "export function draw() {}")];
    let client = sound(&lamp).client;
    assert!(client.scripts.contains_key("glow") && client.templates["lamp"]["behaviors"]["glow"].is_object());
    let others = [("client/health.js", ""), ("client/sparkle.js", ""), ("client/bell.js", ""), ("scripts/bell.py", "")];
    assert_warnings(
        &[&lamp[..], &others].concat(),
        &[("bell.js:1", "behaviors.bell"), ("sparkle.js:1", "nothing runs")],
    );
}

#[test]
fn an_entity_is_not_also_served_as_scenery() {
    let objects = [
        r#"<object id="1" class="lamp" gid="1" x="0" y="16"/>"#,
        r#"<object id="2" class="chair" gid="1" x="0" y="16"/>"#,
    ];
    let field = map(&objects).replace("<layer", r#"<tileset firstgid="1"><image source="a.png"/></tileset><layer"#);
    let content = sound(&[(THINGS, "[lamp]"), ("maps/field.tmx", &field)]);
    let drawn: serde_json::Value = serde_json::from_slice(&content.zones["field"].drawing).unwrap();
    assert_eq!(drawn["layers"][1]["objects"].as_array().unwrap().iter().map(|it| &it["id"]).collect::<Vec<_>>(), [2]);
}

#[test]
fn sprites_saved_as_utf16_reach_a_browser_as_utf8() {
    let texts = files(&[]).into_iter().map(|(path, text)| (path, text.into_bytes()));
    let folder = Folder::of(texts.chain([("art/sprites.json".into(), b"\xFF\xFE{\0}\0".into())]));
    assert_eq!(load(folder, &behaviors::catalog()).ok().unwrap().asset("art/sprites.json").unwrap(), b"{}");
}
