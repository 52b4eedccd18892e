//! Scripts that ask about the ground, and paint it.

use serde_json::{Value, json};

use crate::{
    model::{Id, ServerMessage, Tile},
    sim::{Sim, fixture::*},
};

const BUILDER: &str = r#"
def perform_build(self, player, tiles, layer="collision", price=1):
    done = commit(*[paint(layer, x, y, gid) for x, y, gid in tiles], transfer(self, None, {"coin": price}))
    if not done:
        return done.reason

def perform_look(self, player, x, y):
    return [is_open(x, y), tile("collision", x, y)]

def perform_pick(self, player, name):
    area = find(name).area
    return {"area": area, "is_tuple": area == tuple(area), "tiles": [random_tile(area) for _ in range(60)]}
"#;
const THINGS: &str = "[rock]\nbehaviors.solid = {}\n[pen]\n[cat]\nbehaviors.move = {}";

/// A wall at x = 8 cuts the field in two.
fn files(objects: Value) -> Files {
    Files::new(THINGS)
        .edit("world.toml", "name = ", "edition = 2\nname = ")
        .edit("templates/hero.toml", "behaviors.player", "behaviors.builder = {}\nbehaviors.player")
        .with("scripts/builder.py", BUILDER)
        .with("maps/field.tmj", &map(100, &["........#"; 100], objects))
}

fn build(sim: &mut Sim, player: Id, tiles: Value) -> String {
    word(sim.act(player, "build", json!({ "tiles": tiles })))
}

fn look(sim: &mut Sim, player: Id, x: i32, y: i32) -> Value {
    sim.act(player, "look", json!({ "x": x, "y": y })).unwrap();
    sim.seen_by(player).value()
}

/// Each tile that a client has been told of since its last `zone`.
fn told(sim: &Sim, player: Id) -> Vec<(i32, i32, u32, bool)> {
    let picture = sim.seen_by(player);
    let since = picture.messages.rsplit(|message| matches!(message, ServerMessage::Zone { .. })).next().unwrap();
    let tiles =
        since.iter().flat_map(|message| if let ServerMessage::Tiles { tiles } = message { &tiles[..] } else { &[] });
    tiles.map(|tile| (tile.x, tile.y, tile.gid, tile.blocked)).collect()
}

#[test]
fn a_painted_gap_is_walked_through_and_outlasts_a_crash_and_a_new_map() {
    let files = files(json!([]));
    let mut sim = files.sim();
    let ann = sim.join("ann", (5, 5));
    assert_eq!((sim.walk(ann, (12, 5)), look(&mut sim, ann, 8, 5)), ("unreachable".into(), json!([false, 1])));
    assert_eq!(build(&mut sim, ann, json!([[8, 5, 0], [6, 6, 1]])), "accepted");
    let painted = [(8, 5, 0, false), (6, 6, 1, true)];
    assert!(painted.iter().all(|tile| told(&sim, ann).contains(tile)));

    sim.crash();
    let ann = sim.sign_in("ann").unwrap();
    assert_eq!((told(&sim, ann), sim.count(ann, "coin")), (painted.into(), 99));
    assert_eq!(sim.run(sim.world().path("field", Tile::new(7, 5), Tile::new(9, 5))).unwrap().len(), 3);

    sim.reload(&files.with("maps/field.tmj", &map(100, &["........##"; 100], json!([])))).unwrap();
    assert_eq!(told(&sim, ann), painted);
    assert_eq!([sim.walk(ann, (12, 5)), sim.walk(ann, (8, 5))], ["unreachable", "accepted"]);
}

#[test]
fn a_commit_that_fails_paints_nothing() {
    let mut sim = files(json!([])).sim();
    let (ann, _bob) = (sim.join("ann", (5, 5)), sim.join("bob", (3, 3)));
    let (_cat, _rock) = (sim.spawn("cat", (2, 2)), sim.spawn("rock", (1, 1)));
    for spoiler in [[5, 5], [3, 3], [2, 2], [-1, 0], [100, 0]] {
        assert_eq!(build(&mut sim, ann, json!([[8, 5, 0], [spoiler[0], spoiler[1], 1]])), "not_allowed", "{spoiler:?}");
    }
    assert_eq!(word(sim.act(ann, "build", json!({ "tiles": [[8, 5, 0]], "price": 101 }))), "missing_items");
    for (args, words) in [
        (json!({ "tiles": [[8, 5, 0], [0, 0, 2]] }), "gid 2"),
        (json!({ "tiles": [[8, 5, 0]], "layer": "colision" }), "did you mean `collision`?"),
    ] {
        assert_eq!(word(sim.act(ann, "build", args)), "script_error");
        assert!(sim.faults().concat().contains(words));
    }
    assert_eq!((look(&mut sim, ann, 8, 5), sim.walk(ann, (12, 5))), (json!([false, 1]), "unreachable".into()));
    assert_eq!((told(&sim, ann), sim.count(ann, "coin")), (vec![], 100));
    assert_eq!(build(&mut sim, ann, json!([[1, 1, 1]])), "accepted", "a rock is no creature");
    sim.restart(0);
    let ann = sim.sign_in("ann").unwrap();
    assert_eq!(told(&sim, ann), [(1, 1, 1, true)]);
}

#[test]
fn a_client_is_told_of_tiles_as_they_come_into_view() {
    let mut sim = files(json!([])).sim();
    let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (5, 95)));
    build(&mut sim, ann, json!([[6, 5, 1]]));
    assert_eq!(told(&sim, bob), []);
    sim.walk(bob, (5, 21));
    sim.pass(10_000);
    assert_eq!(told(&sim, bob), [(6, 5, 1, true)]);
    sim.patch(ann, json!({ "zone": "cave" })).unwrap();
    assert_eq!((told(&sim, ann), look(&mut sim, ann, 6, 5)), (vec![], json!([true, 0])));
}

#[test]
fn a_walk_under_way_goes_round_a_new_wall() {
    let mut sim = files(json!([])).sim();
    let (ann, bob) = (sim.join("ann", (0, 0)), sim.join("bob", (5, 5)));
    sim.walk(bob, (5, 15));
    assert_eq!(build(&mut sim, ann, json!([[5, 12, 1]])), "accepted");
    sim.pass(3000);
    assert_eq!(sim.tile(bob), Tile::new(5, 15));
    assert!(!sim.seen_by(bob).heard("move", bob).iter().any(|step| step["x"] == 5 && step["y"] == 12));
}

#[test]
fn a_random_tile_is_an_open_one_of_its_area() {
    let pen = |id, name, x, width, height| json!({ "id": id, "name": name, "type": "pen", "x": x, "y": 1, "width": width, "height": height });
    let mut sim = files(json!([pen(1, "yard", 7, 3, 2), pen(2, "wall", 8, 1, 90), pen(3, "post", 2, 0, 0)])).sim();
    let (ann, _rock) = (sim.join("ann", (5, 5)), sim.spawn("rock", (7, 1)));
    let pick = |sim: &mut Sim, name: &str| {
        sim.act(ann, "pick", json!({ "name": name })).unwrap();
        let value = sim.seen_by(ann).value();
        let tiles: std::collections::BTreeSet<_> =
            value["tiles"].as_array().unwrap().iter().map(Value::to_string).collect();
        assert_eq!(value["is_tuple"], true);
        format!("{} {}", value["area"], Vec::from_iter(tiles).concat())
    };
    assert_eq!(pick(&mut sim, "yard"), "[7,1,9,2] [7,2][9,1][9,2]");
    assert_eq!(pick(&mut sim, "post"), "[2,1,2,1] [2,1]");
    assert_eq!(pick(&mut sim, "wall"), "[8,1,8,90] null");
    build(&mut sim, ann, json!([[8, 70, 0]]));
    assert_eq!(pick(&mut sim, "wall"), "[8,1,8,90] [8,70]");
}

#[test]
fn painted_tiles_move_with_the_ground_and_follow_a_zones_new_name() {
    let infinite = |lefts: &[i32]| {
        let chunk = |x| json!({ "x": x, "y": 0, "width": 16, "height": 16, "data": vec![0; 256] });
        let mut map: Value = serde_json::from_str(&map(16, &[], json!([]))).unwrap();
        map["layers"] =
            json!([{ "type": "tilelayer", "name": "collision", "chunks": lefts.iter().map(chunk).collect::<Value>() }]);
        map["infinite"] = true.into();
        files(json!([])).with("maps/field.tmj", &map.to_string())
    };
    let mut sim = infinite(&[0]).sim();
    let ann = sim.join("ann", (5, 5));
    build(&mut sim, ann, json!([[6, 5, 1]]));
    let grown = infinite(&[-16, 0]).edit("world.toml", "x = 5, y = 5", "x = 21, y = 5");
    sim.reload(&grown).unwrap();
    assert_eq!((sim.tile(ann), told(&sim, ann)), (Tile::new(21, 5), vec![(22, 5, 1, true)]));

    let renamed = grown.edit("world.toml", "zones.field", "zones.lea").edit("world.toml", "\"field\"", "\"lea\"");
    let migration = "def migrate__names(names):\n    names['zones']['field'] = 'lea'\n";
    sim.reload(&renamed.with("migrations/0001_lea.py", migration)).unwrap();
    assert_eq!(told(&sim, ann), [(22, 5, 1, true)]);
    sim.restart(0);
    let ann = sim.sign_in("ann").unwrap();
    assert_eq!(told(&sim, ann), [(22, 5, 1, true)]);
}
