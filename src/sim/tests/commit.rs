//! `commit`, unique items and equipment, through scripts of the second edition.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    model::{ClientMessage, Id},
    sim::{Sim, fixture::*},
};

const GEAR: &str = r#"
items.sword = { slot = "hand", properties.bonus = { type = "int", default = 0, min = 0, max = 9 }, properties.curse = { type = "int", default = 0, sync = "server" } }
items.club = { slot = "hand" }
items.medal = { bound = true }
"#;

const THINGS: &str = r#"
[stall]
behaviors.stall = {}
behaviors.inventories = { shared = true }
behaviors.health = { max = 5 }
properties.stock = { type = "int", default = 3, min = 0, save = true }
[bank]
behaviors.inventories = { per_player = true }
"#;

const STALL: &str = r#"
def perform_buy(self, player):
    done = commit(transfer(player, self, {"coin": 10}), transfer(None, player, {"log": 1}), change(self, add={"stock": -1}))
    return done.reason or [self.stock]
def perform_dismantle(self, player):
    return commit(transfer(None, player, {"log": 1}), remove(self)).reason
def on_reset(self, sender):
    self.stock = 0
"#;

const KNIGHT: &str = r#"
def perform_forge(self, player, bonus: int):
    done = commit(transfer(None, self, [new_item("sword", bonus=bonus, curse=1)]))
    return done.reason or [done.made[0].id]
def perform_run(self, player, what: str, other: str = ""):
    swords = self.items("sword")
    if what == "reset_first":
        send(other, "reset")
    steps = {
        "medal": lambda: [transfer(None, self, {"medal": 1})],
        "club": lambda: [transfer(None, self, {"club": 1})],
        "hone": lambda: [change(swords[0], add={"bonus": 5})],
        "hand_all": lambda: [transfer(self, other, self.items())],
        "hand_swords": lambda: [transfer(self, other, swords)],
        "build": lambda: [transfer(self, None, {"coin": 5}), create("stall", 7, 7, set={"stock": 1}, goods={"log": 2})],
        "build_in_vain": lambda: [create("stall", 7, 7), change(other, set={"stock": 9, "health.max": 9}), remove(other), transfer(self, None, {"gem": 1})],
        "display": lambda: [create("stall", 7, 7, goods=swords)],
        "twice": lambda: [remove(other), remove(other)],
        "toughen": lambda: [change(other, expect={"health.max": 5}, add={"health.max": 2, "stock": 1})],
        "reset_first": lambda: [change(other, expect={"stock": 0}, set={"stock": 7})],
        "nonsense": lambda: [change(other, set={"stok": 1})],
    }[what]()
    done = commit(*steps)
    return done.reason or [it.id for it in done.made]
def perform_stock_new(self, player):
    stall = spawn("stall", 9, 9)
    return [exchange(stall, give={"log": 3}), stall.id]
@public
def perform_wave(self, player):
    pass
def on_items(self, gained, lost):
    self.logs += gained.get("log", 0) - lost.get("log", 0)
def on_equip(self, item):
    self.holds = item.item
"#;

pub fn files() -> Files {
    let hero = r#"behaviors.knight = {}
properties.logs = { type = "int", default = 0, save = true }
properties.holds = { type = "string", default = "" }"#;
    Files::new(THINGS)
        .with("world.toml", &format!("edition = 2{WORLD}{GEAR}"))
        .with("templates/hero.toml", &format!("{HERO}{hero}"))
        .with("scripts/stall.py", STALL)
        .with("scripts/knight.py", KNIGHT)
}

fn market() -> (Sim, Id, Id, Id) {
    let mut sim = files().sim();
    let (stall, ann, bob) = (sim.spawn("stall", (6, 5)), sim.join("ann", (5, 5)), sim.join("bob", (5, 6)));
    (sim, stall, ann, bob)
}

fn run(sim: &mut Sim, player: Id, what: &str, other: Id) -> String {
    word(sim.act(player, "run", json!({ "what": what, "other": other })))
}

fn forge(sim: &mut Sim, player: Id, bonus: u64) -> Value {
    sim.act(player, "forge", json!({ "bonus": bonus })).unwrap();
    sim.seen_by(player).value()[0].clone()
}

/// Each sword that an entity shows, as its bonus by its id.
fn swords(state: &Value) -> BTreeMap<String, Value> {
    let worn = state["inventories"]["worn"].as_object().into_iter().flat_map(|worn| worn.values());
    let entries = state["inventories"]["bag"].as_array().into_iter().flatten().chain(worn).chain([&state["pickup"]]);
    entries.filter_map(|entry| Some((entry["id"].as_str()?.to_owned(), entry["data"]["bonus"].clone()))).collect()
}

fn burst(sim: &mut Sim, player: Id, target: Id, interaction: &str, times: usize) -> Vec<String> {
    let ask = |req| ClientMessage::InteractionRequested {
        req,
        target: target.to_string(),
        interaction: interaction.into(),
        args: None,
    };
    let reqs: Vec<_> = (0..times).map(|_| sim.enqueue(player, ask)).collect();
    sim.pass(1);
    reqs.into_iter().map(|req| word(sim.answer_to(player, req).unwrap())).collect()
}

#[test]
fn a_commit_is_whole_in_a_race_and_durable_with_what_its_parties_did_about_it() {
    let (mut sim, stall, ann, _) = market();
    assert_eq!(burst(&mut sim, ann, stall, "buy", 5), ["accepted", "accepted", "accepted", "changed", "changed"]);
    sim.crash();
    sim.sign_in("ann").unwrap();
    assert_eq!([sim.count(ann, "coin"), sim.count(ann, "log"), sim.count(stall, "coin")], [70, 3, 30]);
    assert_eq!([&sim.state(stall)["stock"], &sim.state(ann)["logs"]], [0, 3]);
}

#[test]
fn an_entity_is_removed_once() {
    let (mut sim, stall, ann, bob) = market();
    assert_eq!([run(&mut sim, ann, "twice", stall), run(&mut sim, ann, "twice", bob)], ["gone", "not_allowed"]);
    assert_eq!(burst(&mut sim, ann, stall, "dismantle", 3), ["accepted", "no_such_target", "no_such_target"]);
    sim.crash();
    sim.sign_in("ann").unwrap();
    assert_eq!((sim.count(ann, "log"), sim.state(stall)), (1, Value::Null));
}

#[test]
fn a_refused_commit_leaves_no_trace() {
    let (mut sim, stall, ann, _) = market();
    let before = sim.state(stall);
    assert_eq!(run(&mut sim, ann, "build_in_vain", stall), "missing_items");
    assert_eq!((sim.list(Some("stall")).len(), sim.state(stall)), (1, before));
    assert_eq!(run(&mut sim, ann, "nonsense", stall), "script_error");
    assert!(sim.faults()[0].contains("has no property `stok`; did you mean `stock`?"));
}

#[test]
fn a_commit_makes_entities_and_changes_settings() {
    let (mut sim, stall, ann, _) = market();
    assert_eq!([(); 2].map(|()| run(&mut sim, ann, "toughen", stall)), ["accepted", "changed"]);
    assert_eq!(sim.seen_by(ann).state(stall)["health"]["max"], 7);
    run(&mut sim, ann, "build", ann);
    let built = serde_json::from_value(sim.seen_by(ann).value()[0].clone()).unwrap();
    sim.crash();
    assert_eq!((sim.count(built, "log"), &sim.state(built)["stock"]), (2, &json!(1)));
    assert_eq!([&sim.state(stall)["health"]["max"], &sim.state(stall)["stock"]], [7, 4]);
}

#[test]
fn a_commit_comes_after_what_its_handler_sent_and_spawned() {
    let (mut sim, stall, ann, _) = market();
    assert_eq!((run(&mut sim, ann, "reset_first", stall), &sim.state(stall)["stock"]), ("accepted".into(), &json!(7)));
    sim.act(ann, "stock_new", Value::Null).unwrap();
    let (stocked, stall): (bool, Id) = serde_json::from_value(sim.seen_by(ann).value()).unwrap();
    assert_eq!((stocked, sim.count(stall, "log")), (true, 3));
}

#[test]
fn a_request_is_not_accepted_before_its_commit_is_durable_even_if_its_entity_travels() {
    let (mut sim, stall, ann, _) = market();
    sim.hold_commits(true);
    let req = sim.begin_interaction(ann, stall, "buy", Value::Null);
    sim.patch(stall, json!({ "zone": "cave" })).unwrap();
    assert_eq!(sim.answer_to(ann, req), None);
    sim.world().store().commit();
    assert_eq!(sim.answer_to(ann, req), Some(Ok(())));
}

#[test]
fn a_players_action_is_their_own_unless_it_is_public() {
    let (mut sim, _, ann, bob) = market();
    assert_eq!(
        [word(sim.interact(bob, ann, "forge", json!({ "bonus": 1 }))), sim.ask(bob, ann, "wave")],
        ["unavailable", "accepted"]
    );
    assert_eq!(sim.seen_by(bob).state(ann)["interaction"]["offers"], json!(["give", "trade", "wave"]));
}

#[test]
fn a_slot_swaps_and_an_item_keeps_its_data_within_its_bounds() {
    let (mut sim, stall, ann, _) = market();
    let sword = forge(&mut sim, ann, 2);
    run(&mut sim, ann, "club", ann);
    let mut equip = |item: Value| word(sim.act(ann, "equip", json!({ "item": item })));
    assert_eq!([json!("coin"), json!("club"), sword.clone()].map(&mut equip), ["not_allowed", "accepted", "accepted"]);
    assert_eq!([(); 2].map(|()| run(&mut sim, ann, "hone", ann)), ["accepted", "changed"]);
    let (state, entry) =
        (sim.seen_by(ann).state(ann), json!({ "item": "sword", "count": 1, "id": sword, "data": { "bonus": 7 } }));
    assert_eq!(
        (&state["inventories"]["worn"], &state["holds"], sim.count(ann, "club")),
        (&json!({ "hand": entry }), &json!("sword"), 1)
    );
    assert_eq!(run(&mut sim, ann, "hand_swords", stall), "accepted");
    assert_eq!(
        (&sim.state(stall)["inventories"]["bag"], &sim.state(ann)["inventories"]["worn"]),
        (&json!([entry]), &json!({}))
    );
}

#[test]
fn a_bound_item_can_be_banked_and_leaves_by_no_other_road() {
    let (mut sim, stall, ann, bob) = market();
    let (bank, medal) = (sim.spawn("bank", (6, 6)), json!({ "item": "medal" }));
    run(&mut sim, ann, "medal", ann);
    let refusals = [
        word(sim.act(ann, "drop", medal.clone())),
        word(sim.interact(ann, bob, "give", medal.clone())),
        word(sim.interact(ann, stall, "give", medal.clone())),
        word(sim.interact(ann, bob, "trade", json!({ "give": { "medal": 1 } }))),
        run(&mut sim, ann, "hand_all", stall),
    ];
    assert_eq!(refusals, ["not_allowed"; 5]);
    assert_eq!(["give", "take"].map(|verb| word(sim.interact(ann, bank, verb, medal.clone()))), ["accepted"; 2]);
}

#[test]
fn a_trade_is_for_the_very_item_that_was_shown() {
    let (mut sim, _, ann, bob) = market();
    let (shown, _) = (forge(&mut sim, ann, 9), forge(&mut sim, ann, 1));
    let req = sim.begin_interaction(ann, bob, "trade", json!({ "give": { "sword": 1 }, "want": { "coin": 50 } }));
    assert_eq!(sim.seen_by(bob).questions[0].args["unique"][shown.as_str().unwrap()]["data"], json!({ "bonus": 9 }));
    sim.act(ann, "drop", json!({ "item": shown })).unwrap();
    sim.respond(bob, Some(true.into()));
    assert_eq!((word(sim.answer_to(ann, req).unwrap()), sim.count(bob, "coin")), ("missing_items".into(), 100));
}

#[test]
fn held_items_follow_a_change_of_edition_and_of_properties() {
    let first = Files::new("");
    let mut sim = first.sim();
    let ann = sim.join("ann", (5, 5));
    sim.act(ann, "equip", json!({ "item": "coin" })).unwrap();
    sim.act(ann, "unequip", json!({ "item": "axe" })).unwrap();
    let second = first.edit("world.toml", "name =", "edition = 2\nname =");
    sim.reload(&second.edit(
        "world.toml",
        "tool = \"axe\"",
        "tool = \"axe\", properties.bonus = { type = \"int\", default = 4 }",
    ))
    .unwrap();
    let axes = swords(&sim.seen_by(ann).state(ann));
    assert_eq!((sim.count(ann, "coin"), axes.values().collect::<Vec<_>>()), (100, vec![&json!(4)]));
    sim.restart(0);
    sim.sign_in("ann").unwrap();
    assert_eq!(swords(&sim.state(ann)), axes);
}

#[test]
fn every_unique_item_is_in_one_place_with_its_data_through_races_and_crashes() {
    for seed in 0..4 {
        let (mut sim, mut chance) = (files().seeded(seed), fastrand::Rng::with_seed(seed));
        let (stall, bank) = (sim.spawn("stall", (5, 5)), sim.spawn("bank", (5, 5)));
        let names = ["ann", "bob", "cy"];
        let players = names.map(|name| sim.join(name, (5, 5)));
        let made: BTreeMap<_, _> = (0..6)
            .map(|n| (forge(&mut sim, players[n % 3], n as u64).as_str().unwrap().to_owned(), json!(n)))
            .collect();
        for _ in 0..12 {
            sim.hold_commits(true);
            let piles: Vec<_> = sim.list(Some("ground_item")).iter().map(|pile| pile.id).collect();
            for _ in 0..12 {
                let (player, other) = (players[chance.usize(..3)], players[chance.usize(..3)]);
                let item = chance.choice(made.keys()).filter(|_| chance.bool()).map_or("sword", |id| id);
                let args = json!({ "item": item });
                let (target, name, args) = match chance.usize(..9) {
                    0 => (None, "drop", args),
                    1 => (None, "equip", args),
                    2 => (None, "run", json!({ "what": "hand_swords", "other": other })),
                    3 => (Some(other), "give", args),
                    4 | 5 => (chance.choice([stall, bank]), "give", args),
                    6 | 7 => (chance.choice([stall, bank]), "take", args),
                    _ => (Some(chance.choice(&piles).map_or(stall, |pile| *pile)), "take", args),
                };
                let (name, args) = (name.to_owned(), args.as_object().cloned());
                sim.enqueue(player, |req| match target {
                    Some(target) => {
                        ClientMessage::InteractionRequested { req, target: target.to_string(), interaction: name, args }
                    }
                    None => ClientMessage::ActionRequested { req, action: name, args },
                });
            }
            sim.pass(1);
            sim.world().store().commit_some(chance.usize(..=sim.world().store().waiting()));
            sim.crash();
            names.iter().for_each(|name| _ = sim.sign_in(name).unwrap());
            let holders = players.iter().chain([&stall]).map(|id| sim.state(*id));
            let piles = sim.list(Some("ground_item")).into_iter().map(|pile| pile.state.into());
            let states = holders.chain(piles).chain(players.map(|player| sim.seen_by(player).state(bank)));
            let mut found: Vec<_> = states.flat_map(|state| swords(&state)).collect();
            found.sort_by(|one, other| one.0.cmp(&other.0));
            assert_eq!(found, made.clone().into_iter().collect::<Vec<_>>(), "seed {seed}");
        }
    }
}

#[test]
fn an_item_that_a_new_entity_is_made_with_leaves_its_holder() {
    let mut sim = files().sim();
    let ann = sim.join("ann", (5, 5));
    sim.act(ann, "forge", json!({ "bonus": 4 })).unwrap();
    let sword = sim.inspect(ann).unwrap().items.into_iter().find(|held| held.unique.is_some()).unwrap();
    sim.act(ann, "run", json!({ "what": "display" })).unwrap();
    let stall = sim.all(Some("stall"), None).unwrap()[0].id;
    assert_eq!((sim.count(ann, "sword"), sim.inspect(stall).unwrap().items), (0, vec![sword]));
}
