//! What the targets in `fuzz/` run. Each takes any bytes, and panics on a fault.

use std::sync::{Arc, LazyLock};

use serde_json::json;

use crate::{
    content::{self, Content},
    entity::Catalog,
    model::{ClientMessage, Folder, Id, Notice, Problem, ServerMessage, Tile},
    net::{
        binary::{Decoded, Decoder, Encoder, encode_shared},
        parse,
    },
    script::{self, Migration},
    sim::Sim,
    space::Tracks,
    terrain,
};

/// Parts the files of one input. UTF-8 never holds it.
const BETWEEN_FILES: u8 = 0xFF;

const FIELD: &str =
    r#"{"orientation": "orthogonal", "width": 8, "height": 8, "tilewidth": 1, "tileheight": 1, "layers": []}"#;
const WORLD: &str = r#"
name = "Fuzz"
player = "hero"
start = { zone = "field", x = 2, y = 2 }
zones.field.map = "field.tmj"
items = { axe = { tool = "axe" }, log = { stack = 10 }, plank = {} }
recipes.plank = { needs = { log = 2 }, makes = { plank = 1 }, work_ms = 100 }
"#;
const TEMPLATES: &str = r#"
[hero]
behaviors.player = {}
behaviors.move = {}
behaviors.health.attackable = true
behaviors.ability = {}
behaviors.inventories = { slots = 4, start = { axe = 1, log = 15 } }
properties.notes = { type = "map", default = {}, authority = "client", save = true }
properties.size = { type = "float", default = 1.0, authority = "client", save = true }
[bench]
behaviors = { station = { recipes = ["plank"] }, inventories = { shared = true, start = { log = 3 } } }
"#;
const MORE_TEMPLATES: &str = r#"
[oak]
behaviors.health = { max = 3, regen_ms = 50, respawn_ms = 50 }
behaviors.resource = { interaction = "chop", skill = "axes", level = 1, item = "log", work_ms = 50, regrow_ms = 50, xp = 5 }
[rat]
behaviors.enemy = { stand_ms = [20, 50], patrol_radius = 2, give_up = 5, drops = { log = 1 }, xp = 5 }
behaviors.ability = { damage = 4, range = 2, cooldown_ms = 50 }
behaviors.move.step_ms = 50
behaviors.aware.range = 3
[fern]
behaviors.plant = { stages = ["seed", "ripe"], stage_ms = 50, item = "log" }
behaviors.portal = { zone = "field", x = 3, y = 3 }
[heap]
extends = "bench"
behaviors.pickup = { item = "log", count = 2, expire_ms = 50 }
properties.n = { type = "int", default = 1, min = 0, max = 9, every_ms = 50, save = true }
"#;

/// A client's frame is read, and survives being written again, or it is explained.
pub fn wire(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let req = parse::salvage_req(text);
    match parse::message(text) {
        Ok(message) => {
            assert!(parse::request_of(&message).is_none_or(|asked| *asked == req));
            assert_eq!(parse::message(&json!(message).to_string()).map(|again| json!(again)), Ok(json!(message)));
        }
        Err(why) => assert!((1..1000).contains(&why.len()), "{why}"),
    }
}

/// Each line is a player's frame. Every request is answered, and the world has no fault and can be saved.
pub fn play(bytes: &[u8]) {
    static CONTENT: LazyLock<Arc<Content>> =
        LazyLock::new(|| Arc::new(load(WORLD.as_bytes(), TEMPLATES.as_bytes()).expect("the world is sound")));
    let text = String::from_utf8_lossy(bytes);
    let mut messages: Vec<_> = text.lines().filter_map(|line| parse::message(line).ok()).collect();
    messages.retain(|message| parse::request_of(message).is_some());
    if messages.is_empty() {
        return;
    }
    let mut sim = Sim::start(CONTENT.clone(), 0, true).expect("the world starts");
    let (ann, bob, bench) = (sim.join("ann", (2, 2)), sim.join("bob", (2, 3)), sim.spawn("bench", (3, 2)));
    let mut asked = Vec::new();
    for mut message in messages {
        asked.push(sim.request(ann, |number| {
            if let ClientMessage::InteractionRequested { target, .. } = &mut message {
                let known = [("ann", ann), ("bob", bob), ("bench", bench)].into_iter().find(|(name, _)| name == target);
                known.inspect(|(_, id)| *target = id.to_string());
            }
            if let ClientMessage::ActionRequested { req, .. }
            | ClientMessage::InteractionRequested { req, .. }
            | ClientMessage::Set { req, .. } = &mut message
            {
                *req = number;
            }
            message
        }));
        sim.respond(bob, Some(true.into()));
        sim.pass(60);
    }
    sim.pass(60_000);
    assert!(asked.iter().all(|req| sim.answer_to(ann, *req).is_some()));
    sim.restart(0);
}

/// The decoder takes any bytes, and gives back whatever either encoder was given.
pub fn binary(bytes: &[u8]) {
    Decoder::default().decode(bytes, |_| {});

    let (mut encoder, mut decoder) = (Encoder::default(), Decoder::default());
    let (mut tracks, mut tiles, mut shared_decoder) = (Tracks::default(), [Tile::new(0, 0); 256], Decoder::default());
    for &[kind, who, x, y, ms] in bytes.as_chunks().0 {
        let id = Id::from_bits(who.into());
        let far = |n: u8| (i32::from(n) << 24).wrapping_sub(1);
        let message = match kind % 8 {
            0 => ServerMessage::Zone {
                name: "cave".into(),
                width: x.into(),
                height: y.into(),
                map: String::new(),
                socket_url: None,
            },
            1 => ServerMessage::Despawn { id },
            2 => ServerMessage::Disappear { id },
            3 => ServerMessage::Chat { id, text: String::from_utf8_lossy(&[x, y, ms]).into(), origin: Box::default() },
            4 => ServerMessage::Move { id, x: far(x), y: far(y), ms: (1 << (ms % 64)) - 1 },
            _ => ServerMessage::Move { id, x: (x % 4).into(), y: (y % 4).into(), ms: ms.into() },
        };
        let mut frame = Vec::new();
        encoder.encode(&message.clone().into(), &mut frame);
        assert_decodes(&mut decoder, &frame, &message);

        // A zone has no negative tile, and no player is told of an entity after its slot is released.
        let (mut notice, mut frame) = (Notice::from(message), Vec::new());
        match &mut notice.message {
            ServerMessage::Move { x, y, .. } => (*x, *y) = (*x & i32::MAX, *y & i32::MAX),
            ServerMessage::Despawn { id } => tracks.release(*id),
            _ => {}
        }
        tracks.stamp(&mut notice, &mut tiles[usize::from(who)]);
        encode_shared(&notice, &mut frame);
        assert_decodes(&mut shared_decoder, &frame, &notice.message);
    }
}

fn assert_decodes(decoder: &mut Decoder, frame: &[u8], message: &ServerMessage) {
    let mut heard = Vec::new();
    let hear = |decoded: Decoded| {
        heard.push(match decoded {
            Decoded::Json(json) => serde_json::from_str(json).expect("a message"),
            Decoded::Move { id, to, ms } => json!({"type": "move", "id": id, "x": to.x, "y": to.y, "ms": ms}),
        })
    };
    decoder.decode(frame, hear).expect("a well-formed frame");
    assert_eq!(heard, Vec::<serde_json::Value>::from([json!(message)]));
}

/// A map, a tileset and an object template load and can be drawn, or have problems.
pub fn map(bytes: &[u8]) {
    let files = ["map", "sampler.tsx", "sampler.tx"].into_iter().zip(bytes.split(|byte| *byte == BETWEEN_FILES));
    match terrain::import(&Folder::of(files), "map", None) {
        Ok(map) => {
            serde_json::from_str::<serde::de::IgnoredAny>(&map.drawing(|_| true)).expect("the drawing is JSON");
            map.into_ground();
        }
        Err(problems) => check(&problems, bytes),
    }
}

/// A `world.toml` and a file of templates have problems, or give a world that starts and runs.
pub fn templates(bytes: &[u8]) {
    let mut files = bytes.split(|byte| *byte == BETWEEN_FILES);
    match load(files.next().unwrap_or_default(), files.next().unwrap_or_default()) {
        Ok(content) => {
            let names: Vec<_> = content.rules.definitions.templates.keys().cloned().collect();
            let mut sim = Sim::start(Arc::new(content), 0, true).expect("a sound world starts");
            sim.sign_in("ann").expect("a player can join");
            for template in names {
                let start = &sim.world().content().rules.definitions;
                let new = json!({"template": template, "zone": start.start_zone, "x": 1, "y": 1});
                // Some templates, such as the player's, are rightly refused.
                let _ = sim.run(sim.world().spawn(vec![serde_json::from_value(new).expect("an entity")]));
            }
            sim.pass(300);
            sim.restart(1000);
        }
        Err(problems) => check(&problems, bytes),
    }
}

/// Python is rewritten and compiled, or has problems that speak of what was written.
pub fn script(bytes: &[u8]) {
    let Ok(source) = crate::model::decode_text(bytes.to_vec()) else { return };
    let compiled = [
        script::compile("a", "a.py", &source, 2, &Default::default()).err(),
        Migration::compile("0001_a.py", &source).err(),
    ];
    for problems in compiled.into_iter().flatten() {
        check(&problems, bytes);
        assert!(source.contains("_dm") || problems.iter().all(|problem| !problem.message.contains("_dm_")));
    }
}

fn load(world: &[u8], templates: &[u8]) -> Result<Content, Vec<Problem>> {
    let files = [("world.toml", world), ("templates/all.toml", templates), ("field.tmj", FIELD.as_bytes())];
    content::load(Folder::of(files), &Catalog::default())
}

fn check(problems: &[Problem], input: &[u8]) {
    let lines = 1 + input.iter().filter(|byte| b"\r\n".contains(byte)).count() as u32;
    assert!(!problems.is_empty());
    for problem in problems {
        assert!((1..=lines).contains(&problem.line) && !problem.message.is_empty(), "{problem:?}");
    }
}

/// A target's first inputs, mostly from the project's own files.
fn seeds(target: &str) -> Vec<Vec<u8>> {
    let project = Folder::Disk(env!("CARGO_MANIFEST_DIR").into());
    let files = |folder: &str, extension: &str| -> Vec<Vec<u8>> {
        let paths = project.list(folder, extension).expect("the project can be read");
        paths.iter().map(|path| project.read(path, 1 << 20).expect("the project can be read")).collect()
    };
    let frames = [
        r#"{"type":"hello","protocol":1,"token":"a","version":"1.2.0"}"#,
        r#"{"type":"accepted","req":1,"value":[1.5]}"#,
        r#"{"type":"set","req":1,"property":"notes","value":{"a":[1,"b"]}}"#,
        r#"{"type":"set","req":1,"property":"size","value":2.5e3}"#,
        r#"{"type":"action_requested","req":1,"action":"walk","args":{"x":4,"y":1}}"#,
        r#"{"type":"action_requested","req":1,"action":"say","args":{"text":"hi"}}"#,
        r#"{"type":"action_requested","req":1,"action":"equip","args":{"item":"axe"}}"#,
        r#"{"type":"action_requested","req":1,"action":"drop","args":{"item":"log","count":2}}"#,
        r#"{"type":"interaction_requested","req":1,"target":"bob","interaction":"attack"}"#,
        r#"{"type":"interaction_requested","req":1,"target":"bob","interaction":"trade","args":{"give":{"log":1},"want":{"axe":1}}}"#,
        r#"{"type":"interaction_requested","req":1,"target":"bench","interaction":"take","args":{"item":"log","count":1}}"#,
        r#"{"type":"interaction_requested","req":1,"target":"bench","interaction":"craft","args":{"recipe":"plank"}}"#,
    ];
    match target {
        "wire" => frames.map(Vec::from).into(),
        "play" => frames.chunks(3).map(|lines| lines.join("\n").into()).collect(),
        "binary" => vec![
            b"\x09\x031-7\x0a\x0d\x09\xac\x02\x0b\x01\x01\x02\x04\x28{}".into(),
            b"\x0c\x0c\x09\x05\x07\x031-7\x02\x03\x05\x01\x01\x01\x09\x05\x01\x02\x01\x09".into(),
        ],
        "map" => {
            let sampler = ["tmx", "tsx", "tx"].map(|extension| files("src/terrain", extension).concat());
            [files("config/starter", "tmx"), files("tests", "tmj"), vec![sampler.join(&BETWEEN_FILES)]].concat()
        }
        "templates" => {
            let more = [files("config/world/templates", "toml"), vec![MORE_TEMPLATES.into()]].concat();
            more.iter().map(|more| [WORLD.as_bytes(), &[BETWEEN_FILES], TEMPLATES.as_bytes(), more].concat()).collect()
        }
        _ => [files("config/world/scripts", "py"), files("tests/worlds/scripted/scripts", "py")].concat(),
    }
}

/// Adds a target's seeds to its corpus.
#[cfg(fuzzing)]
pub fn sow(target: &str) {
    let corpus = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus").join(target);
    std::fs::create_dir_all(&corpus).expect("the corpus can be made");
    for (number, seed) in seeds(target).iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_holds_on_its_seeds() {
        let targets = [wire, play, binary, map, templates, script];
        for (name, target) in ["wire", "play", "binary", "map", "templates", "script"].into_iter().zip(targets) {
            assert!(!seeds(name).is_empty(), "{name}");
            seeds(name).iter().for_each(|seed| target(seed));
        }
    }
}
