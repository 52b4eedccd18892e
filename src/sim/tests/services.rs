//! Services, tables, calls, parcels, channels and schedules.

use serde_json::{Value, json};

use crate::{
    model::{ClientMessage, Id, ServerMessage},
    sim::{Sim, fixture::*},
};

const THINGS: &str = r#"
[casino]
service = true
behaviors.casino = {}
properties.best = { type = "table", order = ["points"] }
properties.bets = { type = "int", default = 0, save = true }
properties.rings = { type = "int", default = 0, save = true }
properties.erased = { type = "list", default = [], save = true }
[crate]
behaviors.inventories = { slots = 1 }
"#;

const CASINO: &str = r#"
def on_start(self):
    self.every("0 18 * * SAT", "ring", tz="Europe/Oslo")
def on_ring(self, sender):
    self.rings += 1
def on_erased(self, id):
    self.erased.append(id)
def on_score(self, sender, key, points):
    self.best[key] = {"points": points}
    return len(self.best)
def on_top(self, sender):
    return [[key for key, row in self.best.rows(order="points", reverse=True, limit=2)], self.best.rank("a", "points"), "z" in self.best]
def on_claim(self, sender, key):
    return commit(put(self.best, key, {"points": 0}, expect=None)).reason
def on_slow(self, sender):
    sleep(500)
    return sender
def on_broken(self, sender):
    return 1 / 0
def on_shout(self, sender):
    tell(None, "all", channel="world", sender=sender)
def on_bet(self, sender, goods, how):
    self.bets += 1
    self.best["bet"] = {"points": self.count("coin")}
    self.after(10, "ring")
    tell(sender, "taken")
    if how == "fault":
        raise ValueError("as asked")
    if how == "word":
        return "closed"
    if not commit(post(self, sender, {"gem" if how == "refused" else "coin": 4})):
        commit(post(None, sender, {"coin": 1000}))
"#;

const TRAVELLER: &str = r#"
def perform_call(self, player, name: str, args: dict):
    return [call(service("casino"), name, **args)]
def perform_who(self, player, name: str):
    found = character(name)
    return [found.name, found.online, found.zone] if found else []
def perform_bet(self, player, how: str):
    return commit(post(self, service("casino"), {"coin": 10}, "bet", how=how)).reason
def perform_send(self, player, to: str, goods: dict):
    return commit(post(self, to, goods)).reason
def perform_conjure(self, player, to: str, goods: dict, times: int = 1):
    return commit(*[post(None, to, goods) for _ in range(times)]).reason
def perform_chat(self, player, text, to: list):
    return self.may_chat(text) or tell(to, text, channel="party", sender=self)
def perform_note(self, player, key: str):
    self.notes[key] = {"at": self.zone}
    return [len(self.notes)]
"#;

fn files() -> Files {
    Files::new(THINGS)
        .with("world.toml", &format!("edition = 2{WORLD}items.ring.properties.size = {{ type = 'int', default = 3 }}"))
        .with("templates/hero.toml", &format!("{HERO}behaviors.traveller = {{}}\nproperties.notes.type = 'table'"))
        .with("scripts/casino.py", CASINO)
        .with("scripts/traveller.py", TRAVELLER)
}

fn town() -> (Sim, Id, Id, Id) {
    let mut sim = files().sim();
    let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (5, 5)));
    sim.patch(bob, json!({ "zone": "cave" })).unwrap();
    (sim, Id::of_service("casino"), ann, bob)
}

fn value(sim: &mut Sim, player: Id, action: &str, args: Value) -> Value {
    sim.act(player, action, args).unwrap();
    sim.seen_by(player).value()
}

fn call(sim: &mut Sim, player: Id, name: &str, args: Value) -> Value {
    value(sim, player, "call", json!({ "name": name, "args": args }))[0].take()
}

fn send(sim: &mut Sim, player: Id, to: Id, goods: Value) -> String {
    word(sim.act(player, "send", json!({ "to": to, "goods": goods })))
}

fn lines(sim: &Sim, player: Id) -> Vec<Value> {
    let picture = sim.seen_by(player);
    let chat = picture.messages.iter().filter(|message| matches!(message, ServerMessage::Chat { .. }));
    chat.map(|line| json!(line)).map(|line| json!([line["channel"], line["name"], line["text"]])).collect()
}

#[test]
fn a_table_is_sorted_ranked_and_kept_through_a_restart_and_a_rename() {
    let (mut sim, _, ann, bob) = town();
    for (key, points) in [("a", 5), ("b", 9), ("c", 1), ("b", 2)] {
        call(&mut sim, bob, "score", json!({ "key": key, "points": points }));
    }
    assert_eq!(
        ["d", "d"].map(|key| call(&mut sim, ann, "claim", json!({ "key": key }))),
        [Value::Null, json!("changed")]
    );
    let renamed = files()
        .edit("templates/things.toml", "[casino]\nservice = true", "[club]\nwas = 'casino'\nservice = 'casino'")
        .edit("templates/things.toml", "best = {", "scores = { was = 'best',")
        .edit("scripts/casino.py", "self.best", "self.scores")
        .edit("scripts/traveller.py", "\"casino\"", "\"club\"");
    sim.reload(&renamed).unwrap();
    sim.restart(0);
    sim.sign_in("ann").unwrap();
    assert_eq!(call(&mut sim, ann, "top", json!({})), json!([["a", "b"], 4, false]));
}

#[test]
fn a_characters_table_goes_where_they_do() {
    let (mut sim, _, ann, _) = town();
    value(&mut sim, ann, "note", json!({ "key": "one" }));
    sim.patch(ann, json!({ "zone": "cave" })).unwrap();
    value(&mut sim, ann, "note", json!({ "key": "two" }));
    sim.leave(ann);
    sim.sign_in("ann").unwrap();
    assert_eq!(value(&mut sim, ann, "note", json!({ "key": "three" })), json!([3]));
}

#[test]
fn a_call_waits_for_its_handler_and_gives_none_if_there_is_no_answer() {
    let (mut sim, _, ann, _) = town();
    let req = sim.begin_action(ann, "call", json!({ "name": "slow", "args": {} }));
    assert_eq!(sim.answer_to(ann, req), None);
    sim.pass(500);
    assert_eq!(sim.seen_by(ann).value(), json!([ann]));
    assert_eq!(["broken", "unknown"].map(|name| call(&mut sim, ann, name, json!({}))), [Value::Null, Value::Null]);
    assert_eq!(sim.faults().len(), 1);
}

#[test]
fn there_is_one_of_a_service_and_it_is_in_no_place() {
    let (mut sim, casino, ann, _) = town();
    assert_eq!(sim.run(sim.world().delete(casino)).map(drop).unwrap_err().reason, "not_allowed");
    assert!(
        sim.patch(casino, json!({ "zone": "cave" })).is_err()
            && sim.patch(ann, json!({ "zone": "@casino", "x": 0, "y": 0 })).is_err()
    );
    sim.set(casino, "bets", 4);
    sim.restart(0);
    assert_eq!((sim.list(Some("casino")).len(), &sim.state(casino)["bets"]), (1, &json!(4)));
    assert_eq!(sim.run(sim.world().zones()).unwrap().len(), 2);
}

#[test]
fn a_character_is_found_online_or_not() {
    let (mut sim, _, ann, bob) = town();
    assert_eq!(value(&mut sim, ann, "who", json!({ "name": "BOB" })), json!(["bob", true, "cave"]));
    sim.leave(bob);
    assert_eq!(value(&mut sim, ann, "who", json!({ "name": bob })), json!(["bob", false, "cave"]));
    assert_eq!(value(&mut sim, ann, "who", json!({ "name": "\u{0}'; --" })), json!([]));
}

#[test]
fn channels_span_zones_name_their_sender_and_cost_chat() {
    let (mut sim, _, ann, bob) = town();
    call(&mut sim, ann, "shout", json!({}));
    let answers = [json!(5), json!("hi")].map(|text| word(sim.act(ann, "chat", json!({ "text": text, "to": [bob] }))));
    assert_eq!(answers, ["bad_request", "accepted"]);
    assert_eq!(lines(&sim, bob), [json!(["world", "ann", "all"]), json!(["party", "ann", "hi"])]);
    let answers: Vec<_> = (0..5).map(|_| word(sim.act(ann, "chat", json!({ "text": "a", "to": [] })))).collect();
    assert_eq!(answers[3..], ["accepted", "rate_limited"]);
}

#[test]
fn a_schedule_keeps_its_time_zone_and_fires_once_for_all_that_it_missed() {
    const HOUR: u64 = 3_600_000;
    let (mut sim, casino, ..) = town();
    // The first Saturday of 2030 is the fifth, when Oslo is an hour ahead.
    sim.pass((4 * 24 + 17) * HOUR - 1);
    assert_eq!(sim.state(casino)["rings"], 0);
    sim.pass(1);
    assert_eq!(sim.state(casino)["rings"], 1);
    sim.restart(30 * 24 * HOUR);
    sim.pass(HOUR);
    assert_eq!(sim.state(casino)["rings"], 2);
}

#[test]
fn a_parcel_that_is_refused_in_any_way_goes_back_and_leaves_no_trace() {
    let (mut sim, casino, ann, _) = town();
    for how in ["fault", "word", "refused"] {
        sim.act(ann, "bet", json!({ "how": how })).unwrap();
        sim.pass(100);
        assert_eq!(
            (sim.count(ann, "coin"), &sim.state(casino)["bets"], &sim.state(casino)["rings"]),
            (100, &json!(0), &json!(0)),
            "{how}"
        );
    }
    assert_eq!(
        (sim.faults().len(), lines(&sim, ann).len(), &call(&mut sim, ann, "top", json!({}))[0]),
        (1, 0, &json!([]))
    );
    sim.act(ann, "bet", json!({ "how": "well" })).unwrap();
    sim.pass(100);
    assert_eq!((sim.count(ann, "coin"), &sim.state(casino)["bets"], lines(&sim, ann).len()), (94, &json!(1), 1));
}

#[test]
fn a_parcel_waits_for_room_and_holds_up_no_other() {
    let (mut sim, _, ann, bob) = town();
    sim.act(ann, "conjure", json!({ "to": bob, "goods": { "gem": 5 } })).unwrap();
    send(&mut sim, ann, bob, json!({ "coin": 1 }));
    sim.pass(1);
    assert_eq!((sim.count(bob, "gem"), sim.count(bob, "coin")), (0, 101));
    sim.act(bob, "drop", json!({ "item": "coin", "count": 101 })).unwrap();
    assert_eq!(sim.count(bob, "gem"), 5);
}

#[test]
fn a_parcel_for_one_who_is_gone_for_good_comes_back() {
    let (mut sim, casino, ann, bob) = town();
    let (gone, full) = (sim.spawn("crate", (9, 9)), sim.spawn_with("crate", (9, 9), json!({ "inventories.slots": 0 })));
    sim.run(sim.world().delete(gone)).unwrap();
    assert_eq!([gone, full].map(|to| send(&mut sim, ann, to, json!({ "coin": 10 }))), ["accepted"; 2]);
    sim.pass(1);
    assert_eq!(sim.count(ann, "coin"), 90);
    sim.run(sim.world().delete(full)).unwrap();
    sim.run(sim.world().announce_erasure(bob)).unwrap();
    sim.pass(1);
    assert_eq!((sim.count(ann, "coin"), &sim.state(casino)["erased"]), (100, &json!([bob])));
}

#[test]
fn past_the_limit_the_sender_keeps_the_goods() {
    let (mut sim, _, ann, bob) = town();
    sim.leave(bob);
    sim.act(ann, "conjure", json!({ "to": bob, "goods": { "coin": 1 }, "times": 1000 })).unwrap();
    sim.restart(0);
    sim.sign_in("ann").unwrap();
    assert_eq!((send(&mut sim, ann, bob, json!({ "coin": 5 })), sim.count(ann, "coin")), ("not_allowed".into(), 100));
    sim.sign_in("bob").unwrap();
    sim.pass(1);
    assert_eq!((sim.count(bob, "coin"), send(&mut sim, ann, bob, json!({ "coin": 5 }))), (1100, "accepted".into()));
}

#[test]
fn every_parcel_arrives_once_whatever_the_crash_point() {
    for seed in 0..4 {
        let (mut sim, mut chance) = (files().seeded(seed), fastrand::Rng::with_seed(seed));
        let names = ["ann", "bob", "cy"];
        let players = names.map(|name| sim.join(name, (5, 5)));
        sim.patch(players[1], json!({ "zone": "cave" })).unwrap();
        sim.act(players[0], "conjure", json!({ "to": players[0], "goods": { "ring": 2 } })).unwrap();
        for _ in 0..10 {
            sim.hold_commits(true);
            for _ in 0..6 {
                let (from, to) = (players[chance.usize(..3)], players[chance.usize(..3)]);
                let (action, args) = match chance.u8(..8) {
                    0 => ("bet", json!({ "how": "word" })),
                    1 => ("send", json!({ "to": to, "goods": { "ring": 1 } })),
                    _ => ("send", json!({ "to": to, "goods": { "coin": chance.u8(1..20) } })),
                };
                sim.request(from, |req| ClientMessage::ActionRequested {
                    req,
                    action: action.into(),
                    args: args.as_object().cloned(),
                });
                match chance.u8(..6) {
                    0 => sim.leave(to),
                    1 => drop(sim.patch(to, json!({ "zone": chance.choice(["field", "cave"]) }))),
                    _ => drop(sim.world().store().commit_some(chance.usize(..4))),
                }
            }
            sim.crash();
            names.iter().for_each(|name| _ = sim.sign_in(name).unwrap());
        }
        sim.pass(5000);
        let total = |item| players.iter().map(|player| sim.count(*player, item)).sum::<u64>();
        assert_eq!((total("coin"), total("ring")), (300, 2), "seed {seed}");
    }
}

#[test]
fn only_the_first_script_with_a_handler_reads_a_parcels_letter() {
    let mut sim =
        (files().edit("templates/things.toml", "behaviors.casino = {}", "behaviors.casino = {}\nbehaviors.twin = {}"))
            .with("scripts/twin.py", "def on_bet(self, sender, goods, how):\n    self.bets += 100\n")
            .sim();
    let ann = sim.join("ann", (5, 5));
    sim.act(ann, "bet", json!({ "how": "fair" })).unwrap();
    let casino = Id::of_service("casino");
    assert_eq!((&sim.state(casino)["bets"], sim.count(casino, "coin")), (&json!(1), 6));
}

#[test]
fn a_python_test_reads_a_services_table_and_bag() {
    let test = "def test_bet(world):\n    world.join('ann').act('bet', how='fair')\n    casino = world.all('casino')[0]\n    \
        assert (casino.best, casino.count('coin')) == ({'bet': {'points': 10}}, 6)\n";
    let mut problems = Vec::new();
    let content = files().with("tests/bet.py", test).content().into();
    crate::sim::run_tests(&content, 1, "", |finished| problems.push(finished.problems)).unwrap();
    assert_eq!(problems, [[]]);
}
