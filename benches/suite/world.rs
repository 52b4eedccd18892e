//! The world folder that every case runs.

use std::{fs, io::Write, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use flate2::{Compression, write::ZlibEncoder};
use serde_json::json;

pub const START: (usize, usize) = (5, 5);

const MANIFEST: &str = r#"
name = "Bench"
player = "hero"
start = { zone = "field", x = 5, y = 5 }
view_radius = 16
zones.field.map = "maps/field.tmj"
items.axe.tool = "axe"
items.log.stack = 100
items.coin.stack = 1000000
"#;

const TEMPLATES: &str = r#"
[hero]
behaviors.player = {}
behaviors.move = { step_ms = 100 }
behaviors.health = { max = 1000000 }
behaviors.skills = { woodcutting = 1 }
behaviors.inventories = { slots = 20, start = { axe = 1, coin = 100000 }, equip = ["axe"] }

[oak]
behaviors.health = { max = 2 }
behaviors.variant = { name = "oak" }
behaviors.solid = { on = true }
behaviors.resource = { interaction = "chop", skill = "woodcutting", tool = "axe", item = "log" }

[wolf]
behaviors.move = { step_ms = 1190 }
behaviors.health = { max = 5 }
behaviors.ability = { damage = 1, range = 1, cooldown_ms = 1000 }
behaviors.aware = { range = 2 }
behaviors.enemy = { stand_ms = [2000, 5000], patrol_radius = 3 }

[dozing_wolf]
extends = "wolf"
behaviors.enemy.doze = true

[counter]
abstract = true
properties.count = { type = "int", default = 0, sync = "server" }

[ticker]
extends = "counter"
behaviors.ticker = {}

[looper]
extends = "counter"
behaviors.looper = { pause_ms = 200 }

[sleeper]
extends = "looper"
behaviors.looper.pause_ms = 3600000
"#;

const TICKER: &str = r#"
def on_start(self):
    self.after(random_int(1, 200), "tick")

def on_tick(self, sender):
    self.count += 1
    self.after(200, "tick")
"#;

const LOOPER: &str = r#"
def on_start(self):
    while True:
        sleep(self.looper.pause_ms)
        self.count += 1
"#;

/// Writes a world of one square zone, `field`.
pub fn write(folder: &Path, side: usize, is_wall: impl Fn(usize, usize) -> bool) {
    let cells: Vec<u8> = (0..side * side).flat_map(|at| [is_wall(at % side, at / side).into(), 0, 0, 0]).collect();
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&cells).unwrap();
    let map = json!({
        "type": "map", "orientation": "orthogonal", "width": side, "height": side, "tilewidth": 16, "tileheight": 16,
        "tilesets": [{ "firstgid": 1, "name": "walls", "tilewidth": 16, "tileheight": 16, "tilecount": 1 }],
        "layers": [{
            "type": "tilelayer", "name": "collision", "width": side, "height": side,
            "encoding": "base64", "compression": "zlib", "data": BASE64.encode(packer.finish().unwrap()),
        }],
    });
    add(folder, "world.toml", MANIFEST);
    add(folder, "maps/field.tmj", &map.to_string());
    add(folder, "templates/all.toml", TEMPLATES);
    add(folder, "scripts/ticker.py", TICKER);
    add(folder, "scripts/looper.py", LOOPER);
}

/// Adds two zones with copies, on the ground of `field`: `dungeon` with 200 trees, and `farm`, which is kept.
pub fn add_copies(folder: &Path) {
    let mut map: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("maps/field.tmj")).unwrap()).unwrap();
    let trees = grid(200, 3).zip(1..).map(|((x, y), id)| json!({ "id": id, "type": "oak", "x": x * 16, "y": y * 16 }));
    let layer = json!({ "type": "objectgroup", "name": "trees", "objects": trees.collect::<Vec<_>>() });
    map["layers"].as_array_mut().unwrap().push(layer);
    add(folder, "maps/dungeon.tmj", &map.to_string());
    let dungeon = "zones.dungeon = { map = 'maps/dungeon.tmj', copies.idle_ms = 3600000 }";
    let farm = "zones.farm = { map = 'maps/field.tmj', copies = { keep = true, idle_ms = 3000 } }";
    add(folder, "world.toml", &format!("{MANIFEST}{dungeon}\n{farm}\n"));
}

const SERVICES: &str = r#"
[crate]
behaviors.inventories = { slots = 1 }

[scores]
service = true
behaviors.scores = {}
properties.best = { type = "table", order = ["points"] }
properties.wanted = { type = "int", default = 0 }
properties.filled = { type = "int", default = 0 }
"#;

const TRADER: &str = r#"
def perform_swap(self, player, other):
    return commit(transfer(self, other, {"coin": 1}), transfer(other, self, {"coin": 1}), change(self, add={"swaps": 1})).reason

def perform_post(self, player, to, times):
    return commit(*[post(self, to, {"coin": 1})] * times).reason

def perform_ask(self, player, name):
    return [call(service("scores"), name)]
"#;

const SCORES: &str = r#"
def on_start(self):
    self.after(1, "fill")

def on_fill(self, sender):
    for _ in range(min(500, self.wanted - self.filled)):
        self.best[str(self.filled)] = {"points": random_int(0, 10**9)}
        self.filled += 1
    self.after(1 if self.filled < self.wanted else 200, "fill")

def on_write(self, sender):
    self.best[str(random_int(0, self.filled - 1))] = {"points": random_int(0, 10**9)}

def on_top_ten(self, sender):
    return self.best.rows(order="points", reverse=True, limit=10)

def on_rank(self, sender):
    return self.best.rank(str(random_int(0, self.filled - 1)), "points")
"#;

/// Adds a second zone, a service with a table, and actions that commit.
pub fn add_services(folder: &Path) {
    let hero =
        "[hero]\nbehaviors.trader = {}\nproperties.swaps = { type = 'int', default = 0, save = true, sync = 'server' }";
    add(folder, "world.toml", &format!("edition = 2\n{MANIFEST}zones.far.map = 'maps/field.tmj'\n"));
    add(folder, "templates/all.toml", &(TEMPLATES.replace("[hero]", hero) + SERVICES));
    add(folder, "scripts/trader.py", TRADER);
    add(folder, "scripts/scores.py", SCORES);
}

pub fn add(folder: &Path, file: &str, text: &str) {
    let path = folder.join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// The tiles of a square grid with room for `count` things, `gap` apart.
pub fn grid(count: usize, gap: usize) -> impl Iterator<Item = (usize, usize)> {
    let across = (count - 1).isqrt() + 1;
    (0..count).map(move |at| (5 + at % across * gap, 5 + at / across * gap))
}

/// The side of a map that holds such a grid, with room to walk east.
pub fn side_for(count: usize, gap: usize) -> usize {
    count.isqrt() * gap + 64
}
