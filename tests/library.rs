//! The public Rust API is enough to write what the built-in behaviors do.

use dormouse::{
    Behavior, Capacity, Catalog, Cx, Event, Goods, GoodsChanged, Name, Refusal, Request, Shown, Sim, Start, Step, Tile,
    Verdict,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Default, Serialize, Deserialize)]
struct Settings {}

/// A chest that blocks its tile, and runs off when it is robbed.
struct Chest(Vec<Tile>);

impl Behavior for Chest {
    const NAME: &'static str = "chest";
    type Settings = Settings;
    type Saved = ();

    fn needs(_: &Settings) -> Vec<&'static str> {
        vec!["interaction", "move"]
    }

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self(Vec::new()))
    }

    fn start(&mut self, _: Start, cx: &mut Cx<Settings>) {
        cx.set_capacity(Capacity::Slots(1));
        cx.set_solid(true);
    }

    fn validate(&self, request: &Request, cx: &mut Cx<Settings>) -> Verdict {
        match request.interaction("store").or(request.interaction("fetch")) {
            Some(asker) if cx.is_in_reach(asker.tile()) => Verdict::Agree,
            Some(_) => Verdict::Refuse(Refusal::word("too_far")),
            None => Verdict::NotMine,
        }
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
        let (player, own) = (request.interaction(request.name()).map(|asker| asker.id()), Some(cx.id()));
        let (giver, taker) = if request.name() == "store" { (player, own) } else { (own, player) };
        cx.commit([Step::transfer(giver, taker, request.args::<Goods>()?)]).map(drop)
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        let Some(changed) = event.get::<GoodsChanged>() else { return };
        cx.changed();
        if !changed.lost().is_empty() {
            self.0 = cx.way_to(cx.home().offset(2, 0)).unwrap_or_default();
            self.wake(cx);
        }
    }

    fn wake(&mut self, cx: &mut Cx<Settings>) {
        if !self.0.is_empty() && cx.walk_step(self.0.remove(0), 100) {
            cx.wake_at(cx.now() + 100);
        }
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        Shown::Public(json!(cx.bag()))
    }

    fn offers(&self, _: &Settings) -> Vec<Name> {
        vec!["store".into(), "fetch".into()]
    }
}

#[test]
fn a_chest_can_be_written_outside_the_crate() {
    let world = tempfile::tempdir().unwrap();
    let manifest = "player = 'hero'\nstart = { zone = 'hills', x = 1, y = 1 }\nzones.hills.map = 'hills.tmx'\nitems.coin.stack = 10";
    let templates =
        "[hero]\nbehaviors.player = {}\nbehaviors.inventories.start.coin = 30\n[chest]\nbehaviors.chest = {}";
    std::fs::create_dir(world.path().join("templates")).unwrap();
    let map = include_str!("../examples/beacon/world/maps/hills.tmx");
    for (path, text) in [("world.toml", manifest), ("templates/all.toml", templates), ("hills.tmx", map)] {
        std::fs::write(world.path().join(path), text).unwrap();
    }
    let mut sim = Sim::open(world.path(), &Catalog::default().with::<Chest>(), 1).unwrap();
    let (chest, ann) = (sim.spawn("chest", (2, 1)), sim.join("ann", (1, 1)));

    sim.interact(ann, chest, "store", json!({ "coin": 8 })).unwrap();
    assert_eq!(sim.interact(ann, chest, "store", json!({ "coin": 8 })).unwrap_err().reason, "inventory_full");
    sim.crash();
    sim.join("ann", (1, 1));
    assert_eq!((sim.count(ann, "coin"), &sim.seen_by(ann).state(chest)["chest"]), (22, &json!({ "coin": 8 })));
    sim.interact(ann, chest, "fetch", json!({ "coin": 3 })).unwrap();
    sim.pass(500);
    assert_eq!((sim.count(ann, "coin"), sim.tile(chest)), (25, Tile::new(4, 1)));
}
