//! The world that the simulation plays in.

use std::sync::{Arc, OnceLock};

use serde_json::json;

use crate::{
    content::Content,
    sim::fixture::{Files, map},
};

pub const ZONES: [&str; 3] = ["field", "north", "south"];
pub const COPIES: [&str; 4] = ["dungeon:a", "dungeon:b", "farm:a", "farm:b"];
pub const VIEW_RADIUS: u32 = 4;

/// What each item is worth. Nothing that players can do changes the sum: what they drop may end with a dungeon.
pub const WORTH: [(&str, i64); 6] =
    [("sword", 10), ("pebble", 0), ("token", 0), ("coin", 1), ("log", 5), ("receipt", 2)];

/// Each hero starts with these. Only staff give or take any.
pub const TOKENS: i64 = 50;

/// Each after the first has one more migration.
pub const VERSIONS: usize = 4;

const MANIFEST: &str = r#"
edition = 2
name = "Simulated"
player = "hero"
start = { zone = "field", x = 5, y = 5 }
view_radius = 4
zones.field.map = "maps/field.tmj"
zones.north.map = "maps/north.tmj"
zones.south.map = "maps/south.tmj"
zones.dungeon = { map = "maps/dungeon.tmj", copies = { idle_ms = 300, exit = { zone = "south", x = 5, y = 6 } } }
zones.farm = { map = "maps/farm.tmj", copies = { idle_ms = 300, keep = true } }
items.coin = { stack = 1000 }
items.pebble = { stack = 1000 }
items.token = { stack = 1000 }
items.sword.properties.wear = { type = "int", default = 0 }
items.sword.slot = "hand"
items.sword.modifiers."health.max" = { add = "wear" }
effects.haste = { ms = 700, modifiers."move.step_ms" = { times = 0.5 } }
items.log = { stack = 1000 }
items.receipt = { stack = 1000 }
"#;

const HERO: &str = r#"
[hero]
behaviors.player = {}
behaviors.move = { step_ms = 50 }
behaviors.health = { max = 100, respawn_ms = 200 }
behaviors.inventories = { slots = 60, start = { coin = 500, log = 20, pebble = 99, token = 50 } }
behaviors.traveller = {}
properties.era = { type = "int", default = 0, save = true }
"#;

const THINGS: &str = r#"
[chest]
behaviors.inventories = { slots = 20, shared = true, start = { coin = 100 } }
properties.era = { type = "int", default = 0, save = true }

[bank]
behaviors.inventories = { per_player = true }

[sign]
behaviors.solid = {}

[shop]
behaviors.shop = {}

# It begins with no goods, so a new farm changes no total.
[barn]
behaviors.inventories = { slots = 20, shared = true }

[treasury]
service = true
behaviors.treasury = {}
properties.taxes = { type = "int", default = 0, save = true }
properties.payers = { type = "table" }

[mule]
behaviors.inventories = { slots = 20, start = { coin = 77 } }
behaviors.mule = {}

[beacon]
global = true
behaviors.aware = {}
behaviors.beacon = {}
properties.level = { type = "int", default = 0, save = true }
"#;

const SCRIPTS: [(&str, &str); 5] = [
    (
        "traveller",
        r#"
def perform_go(self, player, zone):
    teleport(self, zone, 5, 5)

def perform_voyage(self, player, zone):
    teleport(self, zone, 5, 5)
    sleep(300)
    self.say("awake in " + self.zone)

def perform_die(self, player):
    hurt(self, 1000)

def perform_forge(self, player):
    return commit(transfer(self, None, {"coin": 10}), transfer(None, self, [new_item("sword", wear=1)])).reason

def perform_drink(self, player):
    affect(self, "haste")

def perform_build(self, player, tile):
    return commit(transfer(self, None, {"pebble": 1}), paint("collision", 8, 8, tile)).reason

def perform_post(self, player, to, goods):
    return commit(post(self, to, goods)).reason

def perform_pay(self, player, message):
    return commit(post(self, service("treasury"), {"coin": 1}, message)).reason

def perform_audit(self, player):
    return [call(service("treasury"), "audit")]

def perform_pray(self, player, to):
    send(to, "prayer")
"#,
    ),
    (
        "shop",
        r#"
def perform_buy(self, player):
    if not exchange(player, take={"coin": 2}, give={"receipt": 1}):
        return "missing_items"

def perform_saw(self, player):
    return commit(transfer(player, None, {"log": 1}), transfer(None, player, {"coin": 5})).reason
"#,
    ),
    (
        "treasury",
        r#"
def on_tax(self, sender, goods):
    self.taxes += 1
    self.payers[sender] = {"paid": self.payers.get(sender, {"paid": 0})["paid"] + 1}

def on_bribe(self, sender, goods):
    self.taxes += 1
    return "not_allowed"

def on_loan(self, sender, goods):
    commit(post(self, sender, goods))

def on_audit(self, sender):
    if sum([row["paid"] for key, row in self.payers.rows()]) != self.taxes:
        raise ValueError("the table and the count differ")
"#,
    ),
    ("mule", "def perform_drive(self, player, zone):\n    teleport(self, zone, 6, 6)\n"),
    (
        "beacon",
        r#"
def on_prayer(self, sender):
    self.level += 1
    tell(sender, "heard")

def on_appear(self, other):
    play("bell", to=other)
"#,
    ),
];

fn files(version: usize) -> Files {
    let mut files = Files::new(THINGS).with("world.toml", MANIFEST).with("templates/hero.toml", HERO);
    for (zone, last) in ZONES.into_iter().zip(["mule", "beacon", "chest"]) {
        let things = ["chest", "bank", "shop", last].into_iter().zip([(4, 4), (5, 4), (6, 4), (6, 6)]).zip(1..);
        let objects = things.map(|((template, (x, y)), id)| json!({ "id": id, "type": template, "x": x, "y": y }));
        files = files.with(&format!("maps/{zone}.tmj"), &map(24, &[], objects.collect()));
    }
    for (zone, template) in [("dungeon", "shop"), ("farm", "barn")] {
        let objects = json!([{ "id": 1, "type": template, "x": 6, "y": 4 }]);
        files = files.with(&format!("maps/{zone}.tmj"), &map(24, &[], objects));
    }
    for (name, source) in SCRIPTS {
        files = files.with(&format!("scripts/{name}.py"), source);
    }
    for number in 1..=version {
        let step = ["hero", "chest"].map(|it| format!("def migrate_{it}(row):\n    row['era'] += 1\n")).join("\n");
        files = files.with(&format!("migrations/000{number}_era.py"), &step);
        files = files.with(&format!("templates/new{number}.toml"), &format!("[rock{number}]\nbehaviors.solid = {{}}"));
    }
    files
}

pub fn content(version: usize) -> Arc<Content> {
    static LOADED: [OnceLock<Arc<Content>>; VERSIONS] = [const { OnceLock::new() }; VERSIONS];
    LOADED[version].get_or_init(|| Arc::new(files(version).content())).clone()
}
