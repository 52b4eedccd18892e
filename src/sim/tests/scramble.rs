//! Seeded scrambles. `SCRAMBLES=1000 cargo test scramble` runs more seeds.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    model::{ClientMessage, Id, Tile},
    sim::{Sim, fixture::*},
};

const NAMES: [&str; 4] = ["ann", "bob", "cy", "di"];
const RADIUS: u32 = 4;

const THINGS: &str = r#"
    [oak]
    behaviors.solid = {}
    behaviors.resource = { work_ms = 100, regrow_ms = 500 }
    properties.rings = { type = "int", default = 0 }
    [sky]
    global = true
    properties.rings = { type = "int", default = 0 }
    [chest]
    behaviors.inventories = { slots = 2, shared = true }
    [bank]
    behaviors.inventories = { per_player = true }
"#;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SCRAMBLES").map_or(6, |count| count.parse().unwrap())
}

fn files() -> Files {
    Files::new(THINGS).with("templates/wolf.toml", WOLF).edit(
        "world.toml",
        "view_radius = 16",
        &format!("view_radius = {RADIUS}"),
    )
}

fn action(name: &str, args: Value) -> impl FnOnce(Value) -> ClientMessage {
    move |req| ClientMessage::ActionRequested { req, action: name.into(), args: args.as_object().cloned() }
}

fn interaction(target: Id, name: &str, args: Value) -> impl FnOnce(Value) -> ClientMessage {
    let (target, args) = (target.to_string(), args.as_object().cloned());
    move |req| ClientMessage::InteractionRequested { req, target, interaction: name.into(), args }
}

fn check_pictures(sim: &Sim, context: &str) {
    let everyone = sim.list(None);
    for (player, _) in sim.seats.iter().filter(|(_, seat)| seat.visit.is_some()) {
        let own = sim.inspect(*player).unwrap().entity;
        let picture = sim.seen_by(*player);
        assert_eq!(picture.zone.as_ref(), Some(&own.zone), "{context}");
        for entity in &everyone {
            let (tile, is_global) = (Tile::new(entity.x, entity.y), &*entity.template == "sky");
            let distance = if entity.zone == own.zone { tile.distance(Tile::new(own.x, own.y)) } else { u32::MAX };
            let Some(mirrored) = picture.entities.get(&entity.id) else {
                assert!(distance > RADIUS && !is_global, "{context}: {player} does not see {entity:?}");
                continue;
            };
            assert!(distance <= 3 * RADIUS || is_global, "{context}: {player} sees {entity:?}");
            let state = if entity.id == *player { &own.state } else { &entity.state };
            assert_eq!((mirrored.tile, &mirrored.state), (tile, state), "{context}");
        }
        assert!(picture.entities.keys().all(|id| everyone.iter().any(|entity| entity.id == *id)), "{context}");
    }
}

#[test]
fn each_clients_picture_always_equals_the_servers() {
    for seed in seeds() {
        let (mut chance, mut sim) = (Rng::with_seed(seed), files().seeded(seed));
        let players = NAMES.map(|name| sim.join(name, (5, 5)));
        for round in 0..300 {
            let (who, (x, y)) = (chance.usize(..NAMES.len()), (chance.i32(0..20), chance.i32(0..20)));
            let anyone = chance.choice(sim.list(None)).map_or(players[0], |entity| entity.id);
            let zone = chance.choice(["field", "field", "cave"]);
            match chance.u8(..20) {
                0..=5 => drop(sim.enqueue(players[who], action("walk", json!({ "x": x, "y": y })))),
                6 | 7 => drop(sim.enqueue(
                    players[who],
                    interaction(anyone, chance.choice(["harvest", "attack"]).unwrap(), json!({})),
                )),
                8 | 9 => drop(sim.patch(anyone, json!({ "zone": zone, "x": x, "y": y }))),
                10 => drop(sim.patch(anyone, json!({ "x": x, "set": { "rings": round } }))),
                11 | 12 => drop(sim.spawn(chance.choice(["oak", "oak", "wolf", "wolf", "sky"]).unwrap(), (x, y))),
                13 if !players.contains(&anyone) => sim.run(sim.world().delete(anyone)).unwrap(),
                14 if chance.bool() => sim.leave(players[who]),
                14 => sim.disconnect(players[who]),
                15 | 16 => drop(sim.sign_in(NAMES[who]).unwrap()),
                17 if round % 10 == 0 => {
                    drop(sim.reload(&files().with("maps/cave.tmj", &map(20 + who, &[], json!([])))).unwrap())
                }
                _ => {}
            }
            sim.pass(chance.u64(..150));
            check_pictures(&sim, &format!("seed {seed}, round {round}"));
        }
    }
}

/// Every item in the database, whoever holds it.
fn totals(sim: &mut Sim) -> BTreeMap<String, u64> {
    let (store, mut totals) = (sim.world().store().clone(), BTreeMap::new());
    let mut records = ["field", "cave"].map(|zone| sim.run(store.load_zone(zone, None)).unwrap().records).concat();
    for character in sim.characters.values() {
        records.extend(sim.run(store.load_character(character.id)).unwrap());
    }
    for holding in records.iter().flat_map(|record| &record.items) {
        *totals.entry(holding.item.to_string()).or_default() += holding.count;
    }
    totals
}

#[test]
fn every_item_is_accounted_for_through_races_deaths_travel_and_crashes() {
    crate::store::audit_every_commit();
    let mut accepted = 0;
    for seed in seeds() {
        let (mut chance, mut sim) = (Rng::with_seed(seed), files().seeded(seed));
        let players = NAMES.map(|name| sim.join(name, (5, 5)));
        for (template, at) in [("chest", (5, 6)), ("bank", (6, 6)), ("wolf", (9, 9))] {
            sim.spawn(template, at);
        }
        sim.run(sim.world().save()).unwrap();
        let mut asked = Vec::new();
        for round in 0..150 {
            let things = sim.list(None);
            sim.hold_commits(chance.u8(..4) == 0);
            for _ in 0..chance.u8(1..8) {
                let (player, target) =
                    (players[chance.usize(..4)], chance.choice(&things).map_or(players[0], |thing| thing.id));
                let (item, count) =
                    (chance.choice(["coin", "coin", "axe"]).unwrap(), chance.choice([1, 1, 7, 60, -1]).unwrap());
                let stack = json!({ "item": item, "count": count });
                let terms = json!({ "give": { item: count }, "want": { "coin": 3 } });
                asked.push((
                    player,
                    match chance.u8(..10) {
                        0 | 1 => {
                            sim.enqueue(player, action(chance.choice(["drop", "equip", "unequip"]).unwrap(), stack))
                        }
                        2 => sim.enqueue(player, interaction(players[chance.usize(..4)], "trade", terms)),
                        _ => sim.enqueue(player, interaction(target, chance.choice(["give", "take"]).unwrap(), stack)),
                    },
                ));
            }
            let who = chance.usize(..NAMES.len());
            match chance.u8(..16) {
                0 => drop(sim.patch(players[who], json!({ "zone": "cave", "x": 5, "y": 5 }))),
                1..=4 => drop(sim.patch(players[who], json!({ "zone": "field", "x": 5, "y": 5 }))),
                5 => sim.leave(players[who]),
                6 | 7 => drop(sim.sign_in(NAMES[who]).unwrap()),
                8..=12 => drop(
                    sim.respond(players[who], chance.choice([Some(true.into()), Some(true.into()), None]).unwrap()),
                ),
                _ => sim.pass(chance.u64(..400)),
            }
            sim.pass(0);
            accepted += asked.drain(..).filter(|(player, req)| sim.answer_to(*player, *req) == Some(Ok(()))).count();
            if chance.u8(..8) == 0 {
                let store = sim.world().store();
                store.commit_some(chance.usize(..=store.waiting()));
                sim.crash();
                for name in NAMES {
                    sim.sign_in(name).unwrap();
                }
            }
            if round % 5 == 0 {
                assert_eq!(
                    totals(&mut sim),
                    BTreeMap::from([("axe".into(), 4), ("coin".into(), 400)]),
                    "seed {seed}, round {round}"
                );
            }
        }
        for player in players.into_iter().filter(|player| sim.inspect(*player).is_ok()) {
            let record = sim.run(sim.world().store().load_character(player)).unwrap().unwrap();
            let saved = record
                .items
                .iter()
                .filter(|holding| (&*holding.place, &*holding.item) == ("bag", "coin"))
                .map(|holding| holding.count)
                .sum::<u64>();
            assert_eq!(sim.count(player, "coin"), saved, "seed {seed}");
        }
    }
    assert!(accepted > 100, "only {accepted} requests were accepted");
}
