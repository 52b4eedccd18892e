//! Small worlds held in memory, sound and broken.

mod art;
mod assets;
mod kit;
mod manifest;
mod placements;
mod script_warnings;
mod sounds;
mod templates;

use std::collections::BTreeMap;

use serde_json::json;

use super::{Content, demo, load, problems::MAX_PROBLEMS, survey};
use crate::{behaviors, model::Folder};

const WORLD: &str = r#"name = "Test"
player = "hero"
start = { zone = "field", x = 1, y = 1 }
zones.field.map = "maps/field.tmx"
items.coin.stack = 100
"#;
const HERO: &str = "[hero]\nbehaviors.player = {}\n";
const THINGS: &str = "templates/things.toml";

/// An 8 by 6 map, with each object on a line of its own from line 4.
fn map(objects: &[&str]) -> String {
    let head = r#"<map orientation="orthogonal" width="8" height="6" tilewidth="16" tileheight="16">"#;
    let ground = format!(
        r#"<layer name="ground" width="8" height="6"><data encoding="csv">{}</data></layer>"#,
        ["0"; 48].join(",")
    );
    format!("{head}\n{ground}\n<objectgroup name=\"things\">\n{}\n</objectgroup></map>", objects.join("\n"))
}

/// The smallest sound world, with `changes` added or laid over its files.
fn files(changes: &[(&str, &str)]) -> BTreeMap<String, String> {
    let field = map(&[]);
    let usual = [("world.toml", WORLD), ("templates/hero.toml", HERO), ("maps/field.tmx", &field)];
    usual.iter().chain(changes).map(|(path, text)| (path.to_string(), text.to_string())).collect()
}

#[track_caller]
fn sound(changes: &[(&str, &str)]) -> Content {
    load(Folder::of(files(changes)), &behaviors::catalog()).unwrap_or_else(|problems| panic!("{problems:#?}"))
}

fn problems(changes: &[(&str, &str)]) -> Vec<String> {
    let found = load(Folder::of(files(changes)), &behaviors::catalog()).err().unwrap_or_default();
    found.iter().map(ToString::to_string).collect()
}

/// Exactly these problems are found, in order. Each is given as `FILE:LINE` and some of its words.
#[track_caller]
fn assert_problems(changes: &[(&str, &str)], wanted: &[(&str, &str)]) {
    let found = problems(changes);
    let fits = |(found, (place, words)): (&String, &(&str, &str))| {
        found.contains(&format!("{place}: ")) && found.contains(words)
    };
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(fits), "wanted {wanted:#?}\nfound {found:#?}");
}

#[test]
fn the_demo_is_sound() {
    let content = load(demo(), &behaviors::catalog()).unwrap_or_else(|problems| panic!("{problems:#?}"));
    assert!(content.zones.values().all(|zone| !zone.placements.is_empty()));
    assert!(content.asset("art/sprites.json").is_some());
}

#[test]
fn one_run_finds_the_problems_of_every_kind_of_file() {
    let field = map(&[
        r#"<object id="1" class="rock" x="0" y="0"><properties><property name="sise" value="2"/></properties></object>"#,
    ]);
    let changes = [
        ("world.toml", &*format!("{WORLD}view_raduis = 3\n")),
        ("maps/field.tmx", &field),
        ("migrations/first.py", ""),
        ("scripts/bell.py", "def perform_ring(self, player):\n    return )\n"),
        ("templates/broken.toml", "[gem]\nglobal = yes\n[ruby]\nextends = 'gem'\nglobl = true\n"),
        (
            THINGS,
            "[bell]\nbehaviors.bell = {}\nbehaviors.health.mx = 1\n[rock]\nproperties.size = { type = 'int', default = 1 }",
        ),
    ];
    assert_problems(
        &changes,
        &[
            ("maps/field.tmx:4", "did you mean `size`?"),
            ("migrations/first.py:1", "0001_"),
            ("scripts/bell.py:2", ""),
            ("broken.toml:2", "not valid TOML"),
            ("broken.toml:5", "did you mean `global`?"),
            ("things.toml:3", "did you mean `max`?"),
            ("world.toml:6", "did you mean `view_radius`?"),
        ],
    );
    let facts = survey(Folder::of(files(&changes)), &behaviors::catalog()).zones["field"];
    assert_eq!((facts.width, facts.height, facts.entities), (8, 6, 1));
}

#[test]
fn scripts_and_migrations_are_named_with_care() {
    assert_problems(&[("scripts/health.py", "")], &[("scripts/health.py:1", "native behavior")]);
    assert_problems(&[("scripts/door copy.py", "")], &[("door copy.py:1", "only ASCII letters")]);
    assert_problems(
        &[("scripts/a/door.py", ""), ("scripts/door.py", "")],
        &[("scripts/door.py:1", "scripts/a/door.py:1")],
    );
    assert_problems(&[("scripts/door.py", ""), ("client/dor.js", "")], &[("client/dor.js:1", "did you mean `door`?")]);
    assert_problems(&[("migrations/01_a.py", ""), ("migrations/1_b.py", "")], &[("1_b.py:1", "migrations/01_a.py")]);
    let content = sound(&[("migrations/10_late.py", ""), ("migrations/9_early.py", "")]);
    assert_eq!(content.migrations.iter().map(|it| it.name()).collect::<Vec<_>>(), ["9_early", "10_late"]);
}

const VAULT: &str = r#"
[vault]
behaviors.vault = {}
behaviors.health = { max = 4321, attackable = true }
properties.code = { type = "string", default = "sesame", sync = "server" }
properties.dial = { type = "int", default = 3, max = 9, save = true }
"#;

#[test]
fn clients_are_sent_nothing_that_is_the_servers() {
    let content = sound(&[
        (THINGS, VAULT),
        ("scripts/vault.py", "HINT = 'sesame'"),
        ("client/Vault.js", "export {};"),
        ("client/lib/vault.js", ""),
    ]);
    let vault = &content.client.templates["vault"];
    let dial =
        json!({"type": "int", "default": 3, "max": 9.0, "const": false, "sync": "public", "authority": "server"});
    assert_eq!(vault["properties"], json!({"dial": dial}));
    assert_eq!(
        [&vault["behaviors"]["health"], &vault["behaviors"]["vault"]],
        [&json!({"attackable": true}), &json!({})]
    );
    assert_eq!(json!(content.client.scripts), json!({"vault": "export {};"}));
    assert_eq!(content.client.items["coin"], json!({"stack": 100, "tool": null}));
    assert!(!json!(content.client).to_string().contains("sesame"));
}

#[test]
fn hashes_follow_the_meaning_and_not_the_line_endings() {
    let hashes = |files: BTreeMap<String, String>| {
        let content = load(Folder::of(files), &behaviors::catalog()).unwrap_or_else(|problems| panic!("{problems:#?}"));
        (content.client.content.clone(), content.zones["field"].map_url.clone(), content.fingerprint)
    };
    let world = |vault: &str| files(&[(THINGS, vault), ("scripts/vault.py", "A = 1\n"), ("client/vault.js", "// a\n")]);
    let first = hashes(world(VAULT));
    let windows =
        world(VAULT).into_iter().map(|(path, text)| (path, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    assert_eq!(hashes(windows.collect()), first);

    let secret = hashes(world(&VAULT.replace("sesame", "barley")));
    assert_eq!((secret.0 == first.0, secret.2 == first.2), (true, false));
    assert_ne!(hashes(world(&VAULT.replace("max = 9", "max = 8"))).0, first.0);
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    let things: String = (0..3 * MAX_PROBLEMS).map(|n| format!("[t{n}]\nglobl = true\n")).collect();
    let found = problems(&[(THINGS, &things)]);
    assert_eq!(found.len(), MAX_PROBLEMS + 1);
    assert!(found[MAX_PROBLEMS].contains("more than 1000 problems"));
}

#[test]
fn mangled_toml_is_loaded_or_refused_with_a_line_that_exists() {
    let things = format!("{VAULT}[safe]\nextends = 'vault'\nproperties.dial.default = 4\nbehaviors.health = false\n");
    let scraps = [
        "[",
        "]",
        "{",
        "}",
        "=",
        ".",
        "\n",
        "\"",
        "'",
        ",",
        "-1",
        "1e999",
        "false",
        "vault",
        "safe",
        "é",
        "2020-01-01",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut refused = 0;
    for _ in 0..500 {
        let mut world = files(&[(THINGS, &things), ("scripts/vault.py", "")]);
        let text = world.get_mut([THINGS, "world.toml"][random.usize(..2)]).unwrap();
        for _ in 0..random.usize(1..4) {
            let from = text.floor_char_boundary(random.usize(..text.len()));
            let to = text.floor_char_boundary(from + random.usize(..6));
            text.replace_range(from..to, scraps[random.usize(..scraps.len())]);
        }
        if let Err(found) = load(Folder::of(world.clone()), &behaviors::catalog()) {
            refused += 1;
            let exists =
                |problem: &crate::model::Problem| problem.line as usize <= world[&problem.file].lines().count();
            assert!(!found.is_empty() && found.iter().all(exists), "{found:#?} in {world:#?}");
        }
    }
    assert!(refused > 250);
}
