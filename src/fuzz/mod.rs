//! What the targets in `fuzz/` run. Each takes any bytes, and panics on a fault.

mod files;
mod messages;
mod world;

use self::{
    files::BETWEEN_FILES,
    world::{MORE_TEMPLATES, TEMPLATES, WORLD},
};
pub use self::{
    files::{art, imports, kit, map, script, settings, templates},
    messages::{binary, play, wire},
};
use crate::model::Folder;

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
        "imports" => {
            let files = [
                "from lib.a import f, N as M\nfrom lib.deep.b import Box\ndef on_use(self):\n    self.say(f(M) + Box().s)\n",
                "from lib.deep.b import Box\nN = 3\ndef f(n, *rest, k=N):\n    return f'{[N for N in range(n)]} {Box}'\n",
                "N = 'b'\nclass Box:\n    s = N\ndef len(x):\n    return lambda N: N\n",
            ];
            vec![files.map(str::as_bytes).join(&BETWEEN_FILES)]
        }
        "art" => ["config/starter/art", "config/world/art"]
            .map(|folder| files(folder, "json").into_iter().rev().collect::<Vec<_>>().join(&BETWEEN_FILES))
            .into(),
        "kit" => {
            let paths = project.list("kit", "toml").expect("the project can be read");
            let own = |path: &String| {
                let (_, name) = path.strip_suffix(".toml")?.split_once("/tests/world/kit/")?;
                Some([name.as_bytes(), &project.read(path, 1 << 20).ok()?].join(&b'\n'))
            };
            paths.iter().filter_map(own).collect()
        }
        "settings" => [
            "0 18 * * SAT\nEurope/Oslo",
            "*/5 1-4,7 L JAN-MAR 5#2",
            "@db:5432,[::1]:6/game?sslmode=require&channel_binding=require&schema=a&options=-c%20x",
        ]
        .map(Vec::from)
        .into(),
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
        let targets = [wire, play, binary, map, templates, script, imports, art, kit, settings];
        for (name, target) in "wire play binary map templates script imports art kit settings".split(' ').zip(targets) {
            assert!(!seeds(name).is_empty(), "{name}");
            seeds(name).iter().for_each(|seed| target(seed));
        }
    }
}
