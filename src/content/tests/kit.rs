use serde_json::json;

use super::{WORLD, assert_problems, sound};

const MODULE: &str = r#"about = "Rings."
needs = ["rope"]
player.behaviors.bell = {}
player.properties.rung = { type = "int", default = 0 }

[settings]
money = { type = "item", default = "coin" }
fee = { type = "int", default = 1, max = 9 }

[settings.tunes]
type = "map"
default = {}
each.type = "table"
each.fields.pays = { type = "goods", default = {} }
each.fields.after = { type = "list", default = [], each = { type = "key", of = "tunes" } }
each.fields.by = { type = "template", optional = true }
each.fields.title = { type = "string" }

[texts]
rang = "{name} rang."
"#;

fn with(manifest: &str) -> Vec<(&str, &str)> {
    vec![
        ("world.toml", manifest),
        ("kit/bell/module.toml", MODULE),
        ("kit/bell/scripts/bell.py", "def perform_ring(self, player):\n    pass\n"),
        ("kit/rope/module.toml", "needs = ['bell']"),
        ("kit/rope/templates/rope.toml", "[rope]"),
        ("kit/unused/module.toml", ""),
        ("kit/unused/scripts/broken.py", ")"),
    ]
}

fn manifest(rest: &str) -> String {
    format!("edition = 2\nkit = ['bell']\n{WORLD}{rest}")
}

#[test]
fn a_module_brings_its_files_and_those_of_what_it_needs() {
    let manifest = manifest("[kit_settings.bell]\nfee = 3\ntunes.dawn = { title = 'Dawn', by = 'rope' }\n");
    let mut files = with(&manifest);
    files.push(("kit/bell.toml", "\u{feff}fee = 2\r\ntexts.rang = '{name} a sonné.'\r\n"));
    files.push(("templates/hero.toml", "[hero]\nbehaviors.player = {}\nproperties.rung.default = 5\n"));
    let content = sound(&files);
    let world = &content.rules.definitions;
    let hero = &world.templates["hero"];
    assert_eq!(hero.behaviors.iter().map(|(name, _)| &**name).collect::<Vec<_>>(), ["player", "bell"]);
    assert_eq!(hero.properties["rung"].default, 5);
    let tunes = json!({ "dawn": { "title": "Dawn", "by": "rope", "pays": {}, "after": [] } });
    assert_eq!(json!(world.kit["bell"].settings), json!({ "money": "coin", "fee": 3, "tunes": tunes }));
    assert_eq!(world.kit["bell"].texts["rang"], "{name} a sonné.");
}

#[test]
fn each_slip_in_the_settings_is_named_at_its_line() {
    let manifest = manifest(
        "[kit_settings.bel]\n[kit_settings.bell]\nfee = 10\nmony = 'coin'\ntunes.dawn.pays.con = 1\n\
         tunes.dusk = { title = 'Dusk', after = ['dwan'] }\ntexts.rang = '{nom}'\ntexts.rung = ''\n",
    );
    assert_problems(
        &with(&manifest),
        &[
            ("world.toml:8", "is not in `kit = [...]`; did you mean `bell`?"),
            ("world.toml:10", "`fee` must be a whole number from 0 to 9"),
            ("world.toml:11", "did you mean `money`?"),
            ("world.toml:12", "there is no item `con`"),
            ("world.toml:12", "`dawn` needs `title`"),
            ("world.toml:13", "there is no `dwan` in `tunes`"),
            ("world.toml:14", "has no `{nom}`"),
            ("world.toml:15", "did you mean `rang`?"),
        ],
    );
}

#[test]
fn a_missing_module_and_a_default_that_the_world_lacks_are_named() {
    let manifest = manifest("").replace("['bell']", "['bell', 'ropes', '../bell']").replace("coin", "gold");
    assert_problems(
        &with(&manifest),
        &[
            ("world.toml:2", "`money` of the module `bell` is wrong: there is no item `coin`"),
            ("world.toml:2", "no module `../bell`"),
            ("world.toml:2", "did you mean `rope`?"),
        ],
    );
}

#[test]
fn the_kit_needs_the_second_edition() {
    let manifest = manifest("").replace("edition = 2", "");
    assert_problems(&[("world.toml", &manifest)], &[("world.toml:2", "`edition = 2`")]);
}

#[test]
fn a_quest_that_cannot_be_started_or_finished_is_warned_of() {
    let manifest = format!("edition = 2\nkit = ['quests']\n{WORLD}items.gem = {{}}\nitems.egg = {{}}");
    let quests = "[quests]\nfine = { title = '', giver = 'elder', kill.bat = 1, gather.egg = 1 }\n\
        hermit = { title = '', giver = 'hermit' }\ngem = { title = '', giver = 'elder', gather.gem = 1 }\n\
        elder = { title = '', giver = 'elder', kill.elder = 1 }\nbat = { title = '', giver = 'elder', talk.bat = '' }\n\
        far = { title = '', giver = 'elder', reach.sea = { zone = 'field', x = 50 } }\n\
        next = { title = '', giver = 'elder', after = ['fine', 'gem'] }\nloop = { title = '', giver = 'elder', after = ['loop'] }";
    let things = "[elder]\nbehaviors.quest_giver = {}\n[hermit]\nbehaviors.quest_giver = {}\n\
        [bat]\nbehaviors.health.attackable = true\nbehaviors.inventories.start.egg = 1";
    let content = sound(&[
        ("world.toml", &manifest),
        ("kit/quests.toml", quests),
        (super::THINGS, things),
        ("scripts/cave.py", "def on_start(self):\n    spawn('bat', 1, 1)\n"),
        ("maps/field.tmx", &super::map(&[r#"<object id="1" class="elder" x="0" y="0"/>"#])),
    ]);
    let warned = content.warnings.iter().filter(|warning| warning.file.starts_with("kit/"));
    assert_eq!(
        warned.map(|warning| format!("{}: {}", warning.line, warning.message)).collect::<Vec<_>>(),
        [
            "3: the quest `hermit` cannot be started: no `hermit` is on a map, and nothing spawns one",
            "4: the quest `gem` cannot be finished: nothing gives `gem`",
            "5: the quest `elder` cannot be finished: `elder` cannot be attacked",
            "6: the quest `bat` cannot be finished: `bat` needs `behaviors.quest_giver = {}`",
            "7: the quest `far` cannot be finished: `sea` is outside the zone `field`",
            "8: the quest `next` cannot be started: it comes after `gem`, which can never be finished",
            "9: the quest `loop` cannot be started: it comes after `loop`, which can never be finished",
        ]
    );
}

#[test]
fn a_plot_that_cannot_work_is_warned_of() {
    let manifest = format!("edition = 2\nkit = ['plots']\n{WORLD}");
    let plots = "entrance = { zone = 'field', x = 1, y = 1 }\nexit = { zone = 'field', x = 1, y = 1 }\n[pieces]\n\
        mint = { template = 'goat', refund.coin = 1 }\nwall = { layer = 'attic', tile = 'brick' }\nair = {}";
    let files = [("world.toml", &*manifest), ("kit/plots.toml", plots), (super::THINGS, "[goat]\nbehaviors.move = {}")];
    let warned = sound(&files).warnings.into_iter().map(|warning| format!("{}: {}", warning.line, warning.message));
    assert_eq!(
        warned.collect::<Vec<_>>(),
        [
            "1: the zone `field` needs `copies = { keep = true }`, to be each player's own",
            "4: the piece `mint` can walk away from its tile, and then cannot be taken down",
            "4: the piece `mint` gives back more `coin` than it costs",
            "5: the piece `wall` names the layer `attic`, which the plots' map lacks",
            "5: the piece `wall` names the tile `brick`, which the plots' map lacks",
            "6: the piece `air` needs a `template`, or a `layer` and a `tile`",
        ]
    );
    let far = ("kit/plots.toml", "exit = { zone = 'field', x = 999, y = 1 }");
    assert_problems(&[files[0], far], &[("kit/plots.toml:1", "`x`")]);
}
