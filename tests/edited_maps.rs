//! An edit of a map destroys nothing of the players' unasked, and moves nothing off its ground, by any road.

#[allow(dead_code, reason = "other tests use the rest")]
#[path = "support/postgres.rs"]
mod postgres;
mod support;

use std::{fs, process::Command};

use serde_json::{Value, json};
use support::{Server, Setup};

const TEMPLATES: &str = r#"
[bank]
behaviors.inventories = { per_player = true }
properties.visits = { type = "int", default = 0, save = true }
[town_bank]
extends = "bank"
[chest]
behaviors.inventories = { shared = true, start = { log = 3 } }
[purse]
behaviors.pickup = { item = "coin", count = 7 }
[rock]
"#;

/// Each is an id, a class and a tile.
type Objects<'a> = &'a [(u32, &'a str, i32, i32)];

fn map(head: &str, layers: &str, objects: Objects) -> String {
    let tag = |(id, class, x, y): &(u32, &str, i32, i32)| {
        format!(r#"<object id="{id}" type="{class}" x="{}" y="{}" width="16" height="16"/>"#, x * 16, y * 16)
    };
    let objects: String = objects.iter().map(tag).collect();
    let head = format!(r#"<map orientation="orthogonal" tilewidth="16" tileheight="16" {head}>"#);
    format!("{head}{layers}<objectgroup>{objects}</objectgroup></map>")
}

fn finite(width: u32, objects: Objects) -> String {
    map(&format!(r#"width="{width}" height="16""#), "", objects)
}

fn infinite(lefts: &[i32], objects: Objects) -> String {
    let chunk = |x| format!(r#"<chunk x="{x}" y="0" width="16" height="16">{}0</chunk>"#, "0,".repeat(255));
    let layer =
        format!(r#"<layer><data encoding="csv">{}</data></layer>"#, lefts.iter().map(chunk).collect::<String>());
    map(r#"width="16" height="16" infinite="1""#, &layer, objects)
}

struct Trial {
    server: Server,
    token: String,
    database: String,
    restarts: bool,
}

impl Trial {
    /// Ann has put 30 coins into each bank.
    fn new(database: &str, restarts: bool, field: &str) -> Self {
        let setup = Setup::new().database(database).templates(TEMPLATES).file("maps/field.tmj", field);
        let setup = setup.manifest("zones.cave.map = 'maps/cave.tmx'").file("maps/cave.tmx", finite(16, &[]));
        let server = setup.file("templates/hero.toml", support::HERO.replace("50 }, e", "100 }, e")).start();
        let mut ann = server.join("ann");
        for bank in listed(&server, "bank") {
            assert_eq!(ann.interact(id(&bank), "give", json!({"item": "coin", "count": 30})), "accepted");
        }
        ann.send(json!({"type": "bye"}));
        ann.end();
        Self { token: ann.token, server, database: database.into(), restarts }
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.server.path("world").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn migrate(&self, line: &str) {
        self.write("migrations/0001_map.py", &format!("def migrate__names(names):\n    {line}\n"));
    }

    /// What the plan says, or with `Err` why it stops.
    fn plan(&self) -> Result<String, String> {
        if !self.restarts {
            let reply = self.server.try_admin("POST", "/admin/reload?dry_run=true", Value::Null);
            let text = reply.text().replace("\\\"", "\"");
            return if reply.status == 200 { Ok(text) } else { Err(text) };
        }
        self.server.admin("POST", "/admin/save", Value::Null);
        let mut command = Command::new(env!("CARGO_BIN_EXE_dormouse"));
        let output = command.args(["plan", "world", "--database", &self.database]).current_dir(self.server.path(""));
        let output = output.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        if output.status.success() { Ok(text) } else { Err(text) }
    }

    /// Has the world take the edit, and then checks it, before and after a further restart.
    fn apply(&mut self, check: impl Fn(&Self)) {
        if !self.restarts {
            self.server.admin("POST", "/admin/reload", Value::Null);
            check(self);
        }
        if self.database != "memory" {
            assert!(self.server.stop().success());
            self.server.start();
            let mut audit = Command::new(env!("CARGO_BIN_EXE_dormouse"));
            let audit =
                audit.args(["audit", "--database", &self.database]).current_dir(self.server.path("")).output().unwrap();
            assert!(audit.status.success(), "{audit:?}");
            check(self);
        }
        assert!(!self.plan().unwrap().contains(" map "), "nothing is left to do");
    }

    /// Checks that the one entity of a template stands here, and holds just so many of Ann's coins.
    #[track_caller]
    fn assert_deposit(&self, template: &str, (zone, x, y): (&str, i32, i32), count: u64) {
        let [bank] = &listed(&self.server, template)[..] else { panic!("there is not one {template}") };
        assert_eq!(json!([bank["zone"], bank["x"], bank["y"]]), json!([zone, x, y]));
        let mut ann = self.server.resume(&self.token);
        self.server.patch(&ann.id, json!({"zone": zone, "x": x, "y": y}));
        let mut ask = |verb, count| ann.interact(id(bank), verb, json!({"item": "coin", "count": count}));
        assert_eq!(ask("take", count + 1), "missing_items");
        assert!(count == 0 || [ask("take", count), ask("give", count)] == ["accepted"; 2]);
    }
}

fn listed(server: &Server, template: &str) -> Vec<Value> {
    let page = server.admin("GET", "/admin/entities", Value::Null);
    page["entities"].as_array().unwrap().iter().filter(|entity| entity["template"] == template).cloned().collect()
}

fn id(entity: &Value) -> &str {
    entity["id"].as_str().unwrap()
}

fn each_road(field: &str, scenario: impl Fn(Trial)) {
    for (database, restarts) in [("world.db", true), ("world.db", false), ("memory", false)] {
        scenario(Trial::new(database, restarts, field));
    }
}

#[track_caller]
fn assert_says(text: String, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in: {text}"));
}

fn cut_and_paste(mut trial: Trial) {
    let bank = listed(&trial.server, "bank").remove(0);
    trial.server.patch(id(&bank), json!({"set": {"visits": 4}}));
    trial.write("maps/field.tmj", &finite(16, &[(2, "town_bank", 9, 9)]));
    let line = r#"names["objects"]["field#1"] = "field#2""#;
    assert_says(trial.plan().unwrap_err(), &["30 coin", "a saved `visits`", line, "migrations/0001_"]);
    assert_eq!(trial.server.try_admin("POST", "/admin/reload", Value::Null).status, 422);
    trial.migrate(line);
    assert_says(trial.plan().unwrap(), &["Make the `bank` of field#1 the `town_bank` of field#2"]);
    trial.apply(|trial| {
        trial.assert_deposit("town_bank", ("field", 9, 9), 30);
        assert_eq!(trial.server.entity(id(&bank))["state"]["visits"], 4);
        assert_eq!(listed(&trial.server, "bank").len(), 0);
    });
}

fn merge(mut trial: Trial) {
    trial.write("maps/field.tmj", &finite(16, &[(2, "bank", 4, 5)]));
    trial.migrate(r#"names["objects"]["field#1"] = "field#2""#);
    assert_says(trial.plan().unwrap(), &["Merge the `bank` of field#1 into field#2"]);
    trial.apply(|trial| trial.assert_deposit("bank", ("field", 4, 5), 60));
}

fn paint_to_the_left(mut trial: Trial) {
    let rock = trial.server.spawn("rock", 2, 3);
    trial.server.patch(id(&listed(&trial.server, "bank")[0]), json!({"x": 7, "y": 5}));
    trial.write("maps/field.tmj", &infinite(&[-16, 0], ONE_BANK));
    assert_says(trial.plan().unwrap_err(), &["`start` in world.toml from (5, 5) to (21, 5)", "offsets"]);
    let manifest = fs::read_to_string(trial.server.path("world/world.toml")).unwrap();
    trial.write("world.toml", &manifest.replace("x = 5", "x = 21"));
    assert_says(trial.plan().unwrap(), &["by (16, 0)"]);
    trial.apply(|trial| {
        let ann = trial.server.resume(&trial.token);
        let xs = [&rock, &ann.id, id(&listed(&trial.server, "bank")[0])].map(|id| trial.server.entity(id)["x"].clone());
        assert_eq!(xs, [18, 21, 23]);
    });
}

const ONE_BANK: Objects = &[(1, "bank", 6, 5)];
const TWO_BANKS: Objects = &[(1, "bank", 6, 5), (2, "bank", 4, 5)];

#[test]
fn a_bank_that_is_cut_and_pasted_stops_until_it_is_mapped() {
    each_road(&finite(16, ONE_BANK), cut_and_paste);
}

#[test]
fn two_banks_merge() {
    each_road(&finite(16, TWO_BANKS), merge);
}

#[test]
fn painting_left_of_an_infinite_map_moves_nothing_off_its_ground() {
    each_road(&infinite(&[0], ONE_BANK), paint_to_the_left);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgresql_takes_the_same_edits() {
    let on_postgresql = |field: String, scenario: fn(Trial)| {
        let server = postgres::Postgres::start();
        scenario(Trial::new(&server.url(), false, &field));
    };
    on_postgresql(finite(16, ONE_BANK), cut_and_paste);
    on_postgresql(finite(16, TWO_BANKS), merge);
    on_postgresql(infinite(&[0], ONE_BANK), paint_to_the_left);
}

#[test]
fn a_bank_moves_to_another_map_but_not_into_what_cannot_hold_deposits() {
    each_road(&finite(16, ONE_BANK), |mut trial| {
        trial.write("maps/field.tmj", &finite(16, &[(1, "chest", 6, 5)]));
        trial.write("maps/cave.tmx", &finite(16, &[(8, "bank", 1, 1)]));
        for (to, why) in [("field#1", "not `per_player`"), ("cave#9", "no map has that object")] {
            trial.migrate(&format!("names['objects']['field#1'] = '{to}'"));
            assert_says(trial.plan().unwrap_err(), &["0001_map.py", why]);
        }
        trial.migrate("names['objects']['field#1'] = 'cave#8'");
        trial.apply(|trial| {
            trial.assert_deposit("bank", ("cave", 1, 1), 30);
            assert_eq!(listed(&trial.server, "chest").len(), 1);
        });
    });
}

#[test]
fn deposits_are_discarded_only_on_purpose_and_what_is_untouched_goes_unasked() {
    each_road(
        &finite(16, &[(1, "bank", 6, 5), (2, "chest", 1, 1), (3, "purse", 2, 2), (4, "rock", 3, 3)]),
        |mut trial| {
            trial.write("maps/field.tmj", &finite(16, &[(5, "bank", 6, 5)]));
            assert!(!trial.plan().unwrap_err().contains("class `chest`"));
            trial.migrate("names['objects']['field#1'] = None");
            assert_says(
                trial.plan().unwrap(),
                &["Discard the `bank` of field#1, with 30 coin", "Remove 1 `purse`", "Add 1 `bank`"],
            );
            trial.apply(|trial| {
                trial.assert_deposit("bank", ("field", 6, 5), 0);
                assert_eq!(trial.server.admin("GET", "/admin/entities", Value::Null)["total"], 2);
            });
        },
    );
}

#[test]
fn a_resize_is_known_by_its_objects_or_can_be_declared() {
    each_road(&finite(16, TWO_BANKS), |mut trial| {
        let rock = trial.server.spawn("rock", 2, 3);
        trial.write("maps/field.tmj", &finite(24, &[(1, "bank", 9, 5), (2, "bank", 7, 5)]));
        assert_says(trial.plan().unwrap_err(), &["to (8, 5)"]);
        trial.migrate("names['offsets']['field'] = [3, 0]");
        trial.apply(|trial| assert_eq!(trial.server.entity(&rock)["x"], 5));
    });
}

#[test]
fn a_reloads_plan_tells_what_changes_in_the_running_world() {
    let trial = Trial::new("memory", false, &finite(16, ONE_BANK));
    assert_says(trial.plan().unwrap(), &[r#""plan":[]"#]);
    trial.write("maps/field.tmj", &finite(17, &[(1, "bank", 7, 5)]));
    trial.write("scripts/roll.py", "def perform_push(self, player):\n    pass\n");
    trial.write(
        "templates/things.toml",
        &(TEMPLATES.replace("per_player", "slots = 9, per_player") + "behaviors.roll = {}"),
    );
    let told = [
        "Move 1 `bank` on the map of `field`: #1.",
        "Change the ground of the zone `field`.",
        "Change `inventories.slots` from 20 to 9 on every `bank`, `town_bank`.",
        "Add the script `roll`.",
        "Start the behavior `roll` on every `rock`.",
    ];
    assert_says(trial.plan().unwrap(), &told);
}
