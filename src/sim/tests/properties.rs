//! Properties, and an admin's edits.

use serde_json::json;

use crate::{
    model::ClientMessage,
    sim::{Sim, fixture::*},
};

const THINGS: &str = r#"
    [gauge]
    properties.level = { type = "int", default = 0, max = 100, every_ms = 1000 }
    properties.serial = { type = "int", default = 0, const = true }
    properties.pipe = { type = "ref", of = "fitting" }
    behaviors.health = {}
    [fitting]
    abstract = true
    [pipe]
    extends = "fitting"
"#;

#[test]
fn each_flag_decides_who_is_told_and_who_may_set() {
    let flags = r#"
        properties.hat = { type = "string", default = "none", authority = "client", max = 5 }
        properties.karma = { type = "int", default = 3, sync = "owner" }
        properties.secret = { type = "string", default = "swordfish", sync = "server" }
    "#;
    let mut sim = Files::new("").with("templates/hero.toml", &format!("{HERO}{flags}")).sim();
    let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (5, 5)));
    let answers = [("karma", json!(9)), ("nothing", json!(9)), ("hat", json!("bowler")), ("hat", json!("fez"))].map(
        |(name, value)| {
            let req = sim.request(ann, |req| ClientMessage::Set { req, property: name.into(), value });
            word(sim.answer_to(ann, req).unwrap())
        },
    );
    assert_eq!(answers, ["not_allowed", "not_allowed", "bad_request", "accepted"]);
    sim.patch(ann, json!({ "set": { "karma": 4, "secret": "trout" } })).unwrap();
    let (own, other) = (sim.seen_by(ann).state(ann), sim.seen_by(bob).state(ann));
    assert_eq!((&own["karma"], other.get("karma"), &other["hat"]), (&json!(4), None, &json!("fez")));
    let told = format!("{:?}", sim.seen_by(ann).messages);
    assert!(!told.contains("swordfish") && !told.contains("trout") && sim.state(ann)["secret"] == "trout");
}

#[test]
fn a_throttled_property_ends_on_its_last_value_and_a_newcomer_gets_it_at_once() {
    let mut sim = Sim::with(THINGS);
    let (gauge, ann) = (sim.spawn("gauge", (6, 5)), sim.join("ann", (5, 5)));
    for level in 1..=25 {
        sim.set(gauge, "level", level);
        sim.pass(100);
    }
    let bob = sim.join("bob", (5, 5));
    assert_eq!(sim.seen_by(bob).state(gauge)["level"], 25);
    sim.pass(5000);
    let updates = sim.seen_by(ann).heard("update", gauge);
    assert_eq!(updates.iter().map(|update| update["state"]["level"].clone()).collect::<Vec<_>>(), [1, 10, 20, 25]);
}

#[test]
fn an_abstract_template_is_refused_as_that_even_with_no_heir() {
    let sim = Sim::with("[ghost]\nabstract = true");
    let ghost = serde_json::from_value(json!({ "template": "ghost", "zone": "field", "x": 1, "y": 1 })).unwrap();
    assert_eq!(sim.run(sim.world().spawn(vec![ghost])).unwrap_err().message, "the template `ghost` is abstract");
}

#[test]
fn a_patch_with_any_fault_changes_nothing_and_names_it() {
    let mut sim = Sim::with(THINGS);
    let (gauge, pipe) = (sim.spawn_with("gauge", (6, 5), json!({ "serial": 7 })), sim.spawn("pipe", (0, 0)));
    let before = sim.inspect(gauge).unwrap();
    for (path, value, message) in [
        ("levle", json!(1), "did you mean `level`?"),
        ("level", json!(101), "`level` must be at most 100"),
        ("serial", json!(8), "`serial` is const"),
        ("pipe", json!(gauge), "is a `gauge`"),
        ("pipe", json!("9-9"), "there is no entity"),
        ("health.max", json!(-1), "`health.max`: it must be a whole number, 0 or more"),
        ("health.mux", json!(1), "did you mean `max`?"),
        ("solid.on", json!(true), "has no behavior `solid`"),
    ] {
        let refusal =
            sim.patch(gauge, json!({ "x": 9, "set": { "health.attackable": true, path: value } })).unwrap_err();
        assert!(refusal.message.contains(message), "{refusal}");
    }
    sim.patch(gauge, json!({ "x": 100, "set": { "level": 1 } })).unwrap_err();
    assert_eq!(sim.inspect(gauge).unwrap(), before);
    sim.set(gauge, "pipe", json!(pipe));
    assert_eq!(sim.state(gauge)["pipe"], json!(pipe));
}
