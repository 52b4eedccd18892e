//! The small world that the targets start from.

use crate::{
    content::{self, Content},
    entity::Catalog,
    model::{Folder, Problem},
};

const FIELD: &str =
    r#"{"orientation": "orthogonal", "width": 8, "height": 8, "tilewidth": 1, "tileheight": 1, "layers": []}"#;
pub const WORLD: &str = r#"
name = "Fuzz"
player = "hero"
start = { zone = "field", x = 2, y = 2 }
zones.field.map = "field.tmj"
items = { axe = { tool = "axe" }, log = { stack = 10 }, plank = {} }
recipes.plank = { needs = { log = 2 }, makes = { plank = 1 }, work_ms = 100 }
"#;
pub const TEMPLATES: &str = r#"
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
pub const MORE_TEMPLATES: &str = r#"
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

/// `more` has other files, by their paths.
pub fn load(world: &[u8], templates: &[u8], more: &[(&str, &[u8])]) -> Result<Content, Vec<Problem>> {
    let files = [("world.toml", world), ("templates/all.toml", templates), ("field.tmj", FIELD.as_bytes())];
    content::load(Folder::of(files.iter().chain(more).copied()), &Catalog::default())
}
