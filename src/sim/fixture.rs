//! Small worlds for the crate's own tests.

use std::{collections::BTreeMap, sync::Arc, sync::atomic::Ordering::Relaxed};

use serde_json::json;

use super::Sim;
use crate::{
    content::{self, Content},
    entity::Catalog,
    model::{Folder, Id, ListQuery, Listed, Problem, Refusal, Value},
};

pub const HERO: &str = r#"
[hero]
behaviors.player = {}
behaviors.move = { step_ms = 100 }
behaviors.health = { max = 100 }
behaviors.skills = { woodcutting = 1 }
behaviors.ability = { damage = 3, range = 1, cooldown_ms = 500 }
behaviors.inventories = { slots = 5, start = { axe = 1, coin = 100 }, equip = ["axe"] }
"#;

/// A quick enemy, for tests that want much going on.
pub const WOLF: &str = r#"
    [wolf]
    behaviors.move = { step_ms = 80 }
    behaviors.health = { attackable = true, respawn_ms = 300 }
    behaviors.ability = { damage = 60, cooldown_ms = 100 }
    behaviors.enemy = { stand_ms = [50, 300] }
"#;

pub const WORLD: &str = r#"
name = "Test"
player = "hero"
start = { zone = "field", x = 5, y = 5 }
view_radius = 16
zones.field.map = "maps/field.tmj"
zones.cave.map = "maps/cave.tmj"
items.axe = { tool = "axe" }
items.log = { stack = 10 }
items.plank = { stack = 10 }
items.gem = {}
items.coin = { stack = 1000 }
recipes.plank = { needs = { log = 2 }, makes = { plank = 1 }, work_ms = 1000 }
"#;

/// A square map whose top left is drawn by `rows`: `#` is a wall, `^` is on level 1, and `/` is a slope on level 0.
pub fn map(side: usize, rows: &[&str], objects: Value) -> String {
    let layer = |name: &str, mark: u8, level: i32| {
        let marked = |at: usize| rows.get(at / side).and_then(|row| row.as_bytes().get(at % side)) == Some(&mark);
        let data: Vec<u8> = (0..side * side).map(|at| marked(at).into()).collect();
        let properties = json!([{ "name": "level", "type": "int", "value": level }]);
        json!({ "type": "tilelayer", "name": name, "width": side, "height": side, "data": data, "properties": properties })
    };
    let things = json!({ "type": "objectgroup", "name": "things", "objects": objects });
    let layers = [layer("collision", b'#', 0), layer("upper", b'^', 1), layer("slopes", b'/', 0), things];
    let tilesets = json!([{ "firstgid": 1, "name": "plain", "tilewidth": 1, "tileheight": 1, "tilecount": 1 }]);
    json!({
        "type": "map", "orientation": "orthogonal", "width": side, "height": side, "tilewidth": 1, "tileheight": 1,
        "layers": layers, "tilesets": tilesets,
    })
    .to_string()
}

/// The files of a world with the open zones `field` and `cave`.
#[derive(Clone)]
pub struct Files {
    files: BTreeMap<String, String>,
    pub catalog: Catalog,
}

impl Files {
    pub fn new(templates: &str) -> Self {
        Self { files: BTreeMap::new(), catalog: Catalog::default() }
            .with("world.toml", WORLD)
            .with("templates/hero.toml", HERO)
            .with("templates/things.toml", templates)
            .with("maps/field.tmj", &map(100, &[], json!([])))
            .with("maps/cave.tmj", &map(20, &[], json!([])))
    }

    pub fn with(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path.into(), text.into());
        self
    }

    /// Changes some text of a file.
    #[track_caller]
    pub fn edit(self, path: &str, from: &str, to: &str) -> Self {
        let text = self.files[path].clone();
        assert!(text.contains(from), "{path} has no {from}");
        self.with(path, &text.replace(from, to))
    }

    pub fn with_field(self, rows: &[&str]) -> Self {
        self.with("maps/field.tmj", &map(40, rows, json!([])))
    }

    pub fn load(&self) -> Result<Content, Vec<Problem>> {
        content::load(Folder::of(self.files.clone()), &self.catalog)
    }

    #[track_caller]
    pub fn content(&self) -> Content {
        self.load().unwrap_or_else(|problems| panic!("{problems:#?}"))
    }

    #[track_caller]
    pub fn seeded(&self, seed: u64) -> Sim {
        Sim::start(Arc::new(self.content()), seed, true).unwrap()
    }

    #[track_caller]
    pub fn sim(&self) -> Sim {
        self.seeded(7)
    }
}

/// `"accepted"`, or the refusal's word.
pub fn word(outcome: Result<(), Refusal>) -> String {
    outcome.map_or_else(|refusal| refusal.reason.into_owned(), |()| "accepted".into())
}

/// The ways for the player `ann` to go from the field and be back at once.
pub const ABSENCES: [fn(&mut Sim, Id); 3] = [
    |sim, ann| {
        sim.leave(ann);
        sim.sign_in("ann").unwrap();
    },
    |sim, ann| {
        sim.disconnect(ann);
        sim.sign_in("ann").unwrap();
    },
    |sim, ann| ["cave", "field"].into_iter().for_each(|zone| sim.patch(ann, json!({ "zone": zone })).unwrap()),
];

impl Sim {
    #[track_caller]
    pub(crate) fn with(templates: &str) -> Self {
        Files::new(templates).sim()
    }

    #[track_caller]
    pub(crate) fn walk(&mut self, player: Id, (x, y): (i32, i32)) -> String {
        word(self.act(player, "walk", json!({ "x": x, "y": y })))
    }

    /// An interaction with no arguments.
    #[track_caller]
    pub(crate) fn ask(&mut self, player: Id, target: Id, interaction: &str) -> String {
        word(self.interact(player, target, interaction, Value::Null))
    }

    pub(crate) fn patch(&mut self, id: Id, patch: Value) -> Result<(), Refusal> {
        self.run(self.world().patch(id, serde_json::from_value(patch).unwrap()))
    }

    #[track_caller]
    pub(crate) fn set(&mut self, id: Id, path: &str, value: impl Into<Value>) {
        self.patch(id, json!({ "set": { path: value.into() } })).unwrap();
    }

    pub(crate) fn reload(&mut self, files: &Files) -> Result<Vec<String>, Vec<Problem>> {
        self.run(self.world().reload(files.content(), false, false))
    }

    /// Every entity, or those of one template, in id order.
    pub(crate) fn list(&self, template: Option<&str>) -> Vec<Listed> {
        let query = ListQuery { template: template.map(Into::into), limit: Some(1000), ..ListQuery::default() };
        self.run(self.world().list(query)).unwrap().entities
    }

    /// The player's socket drops with no `bye`.
    pub(crate) fn disconnect(&mut self, player: Id) {
        let visit = self.seats.get_mut(&player).and_then(|seat| seat.visit.take());
        self.run(async { drop(visit) });
    }

    /// While held, nothing becomes durable but by `commit_some`.
    pub(crate) fn hold_commits(&mut self, held: bool) {
        self.stage.bystander.holding.store(held, Relaxed);
    }

    pub(crate) fn wakes(&self) -> u64 {
        self.world().meters().iter().map(|zone| zone.wakes).sum()
    }
}
