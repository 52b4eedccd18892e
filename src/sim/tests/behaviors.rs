//! Behaviors as parts: added, swapped, removed, and failing.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Behavior, Cx, Event, Hurt, Id, Map, Of, Refusal, Request, Shown, Sim, Start, Step, Verdict, Watch,
    model::{Goods, ServerMessage},
    sim::fixture::*,
};

#[derive(Default, Serialize, Deserialize)]
struct Settings {
    broken: bool,
}

/// Counts what it hears, and does what its requests name.
struct Probe(u64);

struct Ping;

impl Behavior for Probe {
    const NAME: &'static str = "probe";
    type Settings = Settings;
    type Saved = u64;

    fn init(settings: &Settings, saved: Option<u64>) -> Result<Self, Refusal> {
        if settings.broken { Err(Refusal::word("broken")) } else { Ok(Self(saved.unwrap_or(0))) }
    }

    fn start(&mut self, _: Start, cx: &mut Cx<Settings>) {
        cx.watch(Watch::new(3, Of::Templates(vec!["probed".into()])).hearing::<Ping>());
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if event.is::<Ping>() {
            self.0 += 1;
            cx.changed();
        } else if event.is::<Echo>() {
            cx.send(cx.id(), Echo);
            cx.send(cx.id(), Echo);
        }
    }

    fn validate(&self, _: &Request, _: &mut Cx<Settings>) -> Verdict {
        Verdict::Agree
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
        match request.name() {
            "count" => cx.raise(Ping),
            "publish" => cx.publish(Ping),
            "hurt" => cx.send(cx.id(), Hurt(1)),
            "echo" => cx.raise(Echo),
            _ => {
                self.0 = 999;
                cx.say("never heard");
                cx.commit([Step::transfer(None, Some(cx.id()), Goods::from([("gem".into(), 1)]))])?;
                cx.spawn("rock", cx.tile(), &Map::new())?;
                cx.teleport("field", (50, 50).into())?;
                cx.despawn()?;
                panic!("as asked");
            }
        }
        Ok(())
    }

    fn view(&self, _: &Cx<Settings>) -> Shown {
        Shown::Public(self.0.into())
    }

    fn save(&self) -> Option<u64> {
        Some(self.0)
    }
}

struct Echo;

fn laboratory() -> (Sim, Id, Id) {
    let mut files = Files::new("[rock]\n[probed]\nbehaviors.probe = {}\nbehaviors.inventories = {}");
    files.catalog = files.catalog.with::<Probe>();
    let mut sim = files.sim();
    let (probed, ann) = (sim.spawn("probed", (6, 5)), sim.join("ann", (5, 5)));
    (sim, probed, ann)
}

fn put(sim: &Sim, id: Id, behavior: &str, settings: serde_json::Value) -> Result<(), Refusal> {
    sim.run(sim.world().put_behavior(id, behavior, settings.as_object().unwrap().clone()))
}

#[test]
fn a_panic_costs_only_that_call() {
    let (mut sim, probed, ann) = laboratory();
    assert_eq!(
        ["count", "panic", "count"].map(|name| sim.ask(ann, probed, name)),
        ["accepted", "script_error", "accepted"]
    );
    assert_eq!(
        (&sim.state(probed)["probe"], sim.count(probed, "gem"), sim.tile(probed)),
        (&json!(2), 0, (6, 5).into())
    );
    assert_eq!((sim.seen_by(ann).heard("chat", probed).len(), sim.list(Some("rock")).len()), (0, 0));
    assert_eq!(sim.faults(), ["`probe` panicked: as asked"]);
}

#[test]
fn a_behavior_that_keeps_failing_is_taken_off_and_its_siblings_go_on() {
    let (mut sim, probed, ann) = laboratory();
    assert_eq!([(); 4].map(|()| sim.ask(ann, probed, "panic"))[2..], ["script_error", "unavailable"]);
    assert_eq!(sim.seen_by(ann).state(probed).get("probe"), None);
    sim.interact(ann, probed, "give", json!({ "item": "coin" })).unwrap();
    assert!(sim.faults().last().unwrap().contains("keeps failing"));
}

#[test]
fn health_added_to_anything_shows_and_takes_hurt_and_lasts() {
    let (mut sim, probed, ann) = laboratory();
    put(&sim, probed, "health", json!({ "max": 4 })).unwrap();
    sim.ask(ann, probed, "hurt");
    let told = sim.seen_by(ann).messages.iter().rev().take(2).cloned().collect::<Vec<_>>();
    assert!(matches!(told[..], [ServerMessage::Accepted { .. }, ServerMessage::HealthLoss { current: 3, .. }]));
    sim.restart(0);
    assert_eq!(sim.state(probed)["health"], json!({ "current": 3, "max": 4 }));
    sim.run(sim.world().remove_behavior(probed, "probe")).unwrap();
    sim.restart(0);
    assert_eq!(sim.inspect(probed).unwrap().behaviors, ["inventories", "health", "interaction"].map(Into::into));
}

#[test]
fn a_swap_keeps_the_saved_state_and_a_failed_one_changes_nothing() {
    let (mut sim, probed, ann) = laboratory();
    sim.ask(ann, probed, "count");
    put(&sim, probed, "probe", json!({})).unwrap();
    put(&sim, probed, "probe", json!({ "broken": true })).unwrap_err();
    let misspelt = put(&sim, probed, "probe", json!({ "borken": true })).unwrap_err();
    assert_eq!(misspelt.message, "`probe.borken`: there is no such setting; did you mean `broken`?");
    sim.ask(ann, probed, "count");
    assert_eq!(sim.seen_by(ann).state(probed)["probe"], 2);
}

#[test]
fn a_needed_behavior_comes_and_goes_with_the_one_that_needs_it() {
    let (mut sim, _, ann) = laboratory();
    let rock = sim.spawn("rock", (20, 5));
    put(&sim, rock, "resource", json!({})).unwrap();
    assert_eq!(word(sim.run(sim.world().remove_behavior(rock, "health"))), "not_allowed");
    assert_eq!(sim.seen_by(ann).state(rock)["interaction"]["offers"], json!(["harvest"]));
    sim.run(sim.world().remove_behavior(rock, "resource")).unwrap();
    assert_eq!(sim.seen_by(ann).state(rock), json!({}));
}

#[test]
fn a_bag_outlives_its_behavior() {
    let (mut sim, probed, ann) = laboratory();
    sim.run(sim.world().remove_behavior(probed, "probe")).unwrap();
    sim.interact(ann, probed, "give", json!({ "item": "coin", "count": 9 })).unwrap();
    sim.run(sim.world().remove_behavior(probed, "inventories")).unwrap();
    sim.restart(0);
    put(&sim, probed, "inventories", json!({ "start": { "coin": 50 } })).unwrap();
    assert_eq!(sim.count(probed, "coin"), 9);
}

#[test]
fn what_is_published_reaches_those_in_range_once_and_never_the_publisher() {
    let (mut sim, probed, ann) = laboratory();
    let (near, far) = (sim.spawn("probed", (9, 5)), sim.spawn("probed", (10, 5)));
    sim.ask(ann, probed, "publish");
    assert_eq!([probed, near, far].map(|id| sim.state(id)["probe"].clone()), [0, 1, 0]);
}

#[test]
fn messages_that_breed_without_end_are_stopped() {
    let (mut sim, probed, ann) = laboratory();
    assert_eq!([sim.ask(ann, probed, "echo"), sim.ask(ann, probed, "count")], ["accepted"; 2]);
    assert!(sim.faults()[0].contains("no time passing"));
}
