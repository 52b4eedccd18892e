//! What users write.

use std::sync::Arc;

use serde_json::json;

use super::world::{TEMPLATES, WORLD, load};
use crate::{
    content,
    entity::Catalog,
    model::{Folder, Problem},
    script::{self, Migration, Schedule, python::Library},
    sim::Sim,
    store::Server,
    terrain,
};

/// Parts the files of one input. UTF-8 never holds it.
pub const BETWEEN_FILES: u8 = 0xFF;

const IMAGE: &[u8] = include_bytes!("../../config/starter/art/tiles.png");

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
    match load(files.next().unwrap_or_default(), files.next().unwrap_or_default(), &[]) {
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

/// A script and the two library files that it may import are linked, or have problems.
pub fn imports(bytes: &[u8]) {
    let texts: Vec<_> = bytes.split(|byte| *byte == BETWEEN_FILES).map(String::from_utf8_lossy).collect();
    let library = ["a", "deep.b"].into_iter().zip(&texts[1..]);
    let library = Library::of(library.map(|(name, text)| (name.into(), format!("lib/{name}.py"), text.to_string())));
    script::compile("main", "main.py", &texts[0], 2, &library).err().inspect(|problems| check(problems, bytes));
}

/// A `sprites.json` and a `sounds.json` are taken, or have problems.
pub fn art(bytes: &[u8]) {
    let art = ["art/sprites.json", "art/sounds.json"].into_iter().zip(bytes.split(|byte| *byte == BETWEEN_FILES));
    let art: Vec<_> = art.chain([("art/a.png", IMAGE), ("art/a.wav", b"RIFF")]).collect();
    let world = format!("edition = 2\n{WORLD}");
    load(world.as_bytes(), TEMPLATES.as_bytes(), &art).err().inspect(|problems| check(problems, bytes));
}

/// A module's name, and then its settings. They have problems that are not its `check.py`'s, or give a world that runs.
pub fn kit(bytes: &[u8]) {
    let Some((name, settings)) = str::from_utf8(bytes).ok().and_then(|text| text.split_once('\n')) else { return };
    let Some(Folder::Memory(files)) = content::kit::test_world(name, None) else { return };
    let path = format!("kit/{name}.toml");
    let others = files.iter().filter(|(other, _)| **other != path && !other.starts_with("tests/"));
    let files = others.map(|(path, bytes)| (path.clone(), bytes.to_vec())).chain([(path.clone(), settings.into())]);
    match content::load(Folder::of(files), &Catalog::default()) {
        Ok(content) => {
            let mut sim = Sim::start(Arc::new(content), 0, true).expect("a sound world starts");
            sim.sign_in("ann").expect("a player can join");
            sim.pass(1000);
        }
        Err(problems) => assert!(problems.iter().all(|problem| !problem.file.ends_with(".py")), "{problems:?}"),
    }
}

/// As a schedule it comes later, or is explained. As the end of a database's URL, it never has the password shown.
pub fn settings(bytes: &[u8]) {
    const NOW: u64 = 1_900_000_000_000;
    let Ok(text) = str::from_utf8(bytes) else { return };
    let (pattern, zone) = text.split_once('\n').unwrap_or((text, "UTC"));
    assert!(Schedule { pattern: pattern.into(), zone: zone.into() }.next_after(NOW).ok().is_none_or(|next| next > NOW));

    // These would have files read.
    let decoded = percent_encoding::percent_decode(bytes).decode_utf8_lossy();
    if !["cert", "key", "verify", "hunter2"].iter().any(|word| decoded.contains(word)) {
        let server = Server::parse(&format!("postgres://ann:hunter2{text}"));
        let shown = server.map_or_else(|error| error.to_string(), |server| server.to_string());
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}

fn check(problems: &[Problem], input: &[u8]) {
    let lines = 1 + input.iter().filter(|byte| b"\r\n".contains(byte)).count() as u32;
    assert!(!problems.is_empty());
    for problem in problems {
        assert!((1..=lines).contains(&problem.line) && !problem.message.is_empty(), "{problem:?}");
    }
}
