use serde_json::{Value, json};

use crate::{
    model::Id,
    sim::{Sim, fixture::*},
};

const STORES: &str = r#"
    [chest]
    behaviors.inventories = { slots = 2, shared = true, start = { log = 12 } }
    [bank]
    behaviors.inventories = { per_player = true }
    [mule]
    behaviors.inventories = {}
    behaviors.health = { max = 1, attackable = true }
"#;

fn market() -> (Sim, Id, Id) {
    let mut sim = Sim::with(STORES);
    let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (6, 5)));
    (sim, ann, bob)
}

fn hand(sim: &mut Sim, player: Id, target: Id, verb: &str, item: &str, count: impl Into<Value>) -> String {
    word(sim.interact(player, target, verb, json!({ "item": item, "count": count.into() })))
}

fn propose(sim: &mut Sim, ann: Id, bob: Id) -> u64 {
    sim.begin_interaction(ann, bob, "trade", json!({ "give": { "coin": 30 }, "want": { "coin": 5 } }))
}

#[test]
fn a_bag_is_seen_by_its_owner_alone() {
    let (sim, ann, bob) = market();
    let bag = json!({ "bag": [{ "item": "coin", "count": 100 }], "equipped": ["axe"] });
    assert_eq!(sim.seen_by(ann).state(ann)["inventories"], bag);
    assert_eq!(sim.seen_by(bob).state(ann).get("inventories"), None);
}

#[test]
fn equipment_moves_between_bag_and_hand() {
    let (mut sim, ann, _) = market();
    let mut act = |action: &str| word(sim.act(ann, action, json!({ "item": "axe" })));
    assert_eq!([act("equip"), act("unequip"), act("unequip")], ["missing_items", "accepted", "missing_items"]);
    assert_eq!([act("equip"), act("drop")], ["accepted", "missing_items"]);
    sim.set(ann, "inventories.slots", 1);
    assert_eq!(word(sim.act(ann, "unequip", json!({ "item": "axe" }))), "inventory_full");
}

#[test]
fn a_gift_with_a_senseless_count_moves_nothing() {
    let (mut sim, ann, bob) = market();
    for count in [json!(0), json!(-5), json!(1.5), json!("3"), json!(u64::MAX), json!(1e30)] {
        assert_eq!(hand(&mut sim, ann, bob, "give", "coin", count), "bad_request");
    }
    assert_eq!(hand(&mut sim, ann, bob, "give", "coin", 101), "missing_items");
    assert_eq!(hand(&mut sim, ann, ann, "give", "coin", 1), "not_allowed");
    assert_eq!(hand(&mut sim, ann, bob, "take", "coin", 1), "unavailable");
    assert_eq!(hand(&mut sim, ann, bob, "give", "coin", 100), "accepted");
    assert_eq!((sim.count(ann, "coin"), sim.count(bob, "coin")), (0, 200));
}

#[test]
fn a_chest_is_open_to_all_and_has_its_size() {
    let (mut sim, ann, bob) = market();
    let chest = sim.spawn("chest", (5, 6));
    assert_eq!(hand(&mut sim, ann, chest, "give", "coin", 1), "inventory_full");
    assert_eq!([10, 3].map(|count| hand(&mut sim, ann, chest, "take", "log", count)), ["accepted", "missing_items"]);
    assert_eq!(sim.seen_by(bob).state(chest)["inventories"]["bag"], json!([{ "item": "log", "count": 2 }]));
    sim.restart(0);
    assert_eq!(sim.count(chest, "log"), 2);
}

#[test]
fn a_bank_keeps_a_bag_for_each_player() {
    let (mut sim, ann, bob) = market();
    let bank = sim.spawn("bank", (5, 6));
    assert_eq!(hand(&mut sim, ann, bank, "give", "coin", 60), "accepted");
    assert_eq!(hand(&mut sim, bob, bank, "take", "coin", 1), "missing_items");
    let bags = |sim: &Sim| [ann, bob].map(|player| sim.seen_by(player).state(bank)["inventories"]["bag"].clone());
    assert_eq!(bags(&sim), [json!([{ "item": "coin", "count": 60 }]), json!([])]);
    sim.restart(0);
    for name in ["ann", "bob"] {
        sim.sign_in(name).unwrap();
    }
    assert_eq!(bags(&sim), [json!([{ "item": "coin", "count": 60 }]), json!([])]);
    assert_eq!(hand(&mut sim, ann, bank, "take", "coin", 60), "accepted");
    assert_eq!(bags(&sim), [json!([]), json!([])]);
}

#[test]
fn a_trade_is_the_other_clients_to_accept() {
    let (mut sim, ann, bob) = market();
    let req = propose(&mut sim, ann, bob);
    assert_eq!(sim.answer_to(ann, req), None);
    let question = sim.respond(bob, Some(true.into())).unwrap();
    assert_eq!((question.from, &question.args["want"]), (ann, &json!({ "coin": 5 })));
    assert_eq!((sim.answer_to(ann, req), sim.count(ann, "coin"), sim.count(bob, "coin")), (Some(Ok(())), 75, 125));
}

#[test]
fn a_trade_that_is_cut_short_is_refused_and_keeps_the_totals() {
    type Meanwhile = fn(&mut Sim, Id, Id);
    let cases: [(Meanwhile, &str); 7] = [
        (|sim, _, bob| drop(sim.respond(bob, None)), "not_allowed"),
        (|sim, _, _| sim.pass(30_000), "not_allowed"),
        (|sim, _, bob| sim.disconnect(bob), "not_allowed"),
        (|sim, _, bob| sim.patch(bob, json!({ "zone": "cave" })).unwrap(), "no_such_target"),
        (|sim, ann, _| sim.patch(ann, json!({ "zone": "cave" })).unwrap(), "no_such_target"),
        (|sim, ann, _| sim.put(ann, (9, 9)), "too_far"),
        (|sim, ann, _| sim.act(ann, "drop", json!({ "item": "coin", "count": 80 })).unwrap(), "missing_items"),
    ];
    for (meanwhile, refusal) in cases {
        let (mut sim, ann, bob) = market();
        let req = propose(&mut sim, ann, bob);
        meanwhile(&mut sim, ann, bob);
        sim.respond(bob, Some(true.into()));
        assert_eq!((word(sim.answer_to(ann, req).unwrap()), sim.count(bob, "coin")), (refusal.into(), 100));
    }
}

#[test]
fn a_question_that_times_out_is_withdrawn_from_the_client() {
    let (mut sim, ann, bob) = market();
    propose(&mut sim, ann, bob);
    sim.pass(29_999);
    assert_eq!(sim.seen_by(bob).questions.len(), 1);
    sim.pass(1);
    assert_eq!(sim.seen_by(bob).questions.len(), 0);
}

#[test]
fn what_the_dead_carried_is_left_on_the_ground() {
    let (mut sim, ann, _) = market();
    let mule = sim.spawn("mule", (5, 6));
    hand(&mut sim, ann, mule, "give", "coin", 40);
    sim.ask(ann, mule, "attack");
    assert_eq!(sim.list(Some("ground_item"))[0].state["pickup"], json!({ "item": "coin", "count": 40 }));
}

#[test]
fn a_gift_is_not_accepted_until_it_is_durable_and_a_crash_never_splits_it() {
    for calls in 0.. {
        let (mut sim, ann, bob) = market();
        sim.run(sim.world().save()).unwrap();
        sim.hold_commits(true);
        let req = sim.begin_interaction(ann, bob, "give", json!({ "item": "coin", "count": 7 }));
        assert_eq!(sim.answer_to(ann, req), None);
        sim.world().store().commit_some(calls);
        sim.run(async {});
        let accepted = sim.answer_to(ann, req) == Some(Ok(()));
        sim.crash();
        for name in ["ann", "bob"] {
            sim.sign_in(name).unwrap();
        }
        assert_eq!((sim.count(ann, "coin"), sim.count(bob, "coin")), if accepted { (93, 107) } else { (100, 100) });
        if accepted {
            return;
        }
    }
}
