//! Sanctions and erasure, as scripts meet them.

use serde_json::json;

use crate::{
    model::{Character, Sanction, SanctionKind},
    sim::{Sim, fixture::*},
};

const JUDGE: &str = "
def perform_hush(self, player):
    mute(player, 'Too loud', 1000)

def perform_banish(self, player, who):
    ban(who, 'Cheating', ms=5000)
";

fn court() -> Sim {
    let files = Files::new("[judge]\nbehaviors.judge = {}").with("scripts/judge.py", JUDGE);
    files.edit("world.toml", "name =", "edition = 2\nname =").sim()
}

#[test]
fn a_scripts_mute_travels_ends_on_time_and_never_shortens_a_moderators() {
    let mut sim = court();
    let (judge, ann) = (sim.spawn("judge", (6, 5)), sim.join("ann", (5, 5)));
    let say = |sim: &mut Sim| word(sim.act(ann, "say", json!({ "text": "hi" })));
    sim.ask(ann, judge, "hush");
    sim.patch(ann, json!({ "zone": "cave" })).unwrap();
    sim.pass(999);
    assert_eq!(say(&mut sim), "muted");
    sim.pass(1);
    assert_eq!(say(&mut sim), "accepted");

    let lasting = Sanction::new(SanctionKind::Mute, "Spam", "mo", sim.now(), None).unwrap();
    sim.run(sim.world().sanction(ann, &lasting)).unwrap();
    sim.patch(ann, json!({ "zone": "field" })).unwrap();
    assert_eq!(sim.ask(ann, judge, "hush"), "accepted");
    sim.pass(2000);
    assert_eq!(say(&mut sim), "muted");
    sim.crash();
    sim.join("ann", (5, 5));
    assert_eq!(say(&mut sim), "muted");
}

#[test]
fn a_scripts_ban_reaches_the_offline_and_is_logged() {
    let mut sim = court();
    let (judge, ann, bob) = (sim.spawn("judge", (6, 5)), sim.join("ann", (5, 5)), sim.join("bob", (5, 6)));
    sim.leave(bob);
    sim.interact(ann, judge, "banish", json!({ "who": bob })).unwrap();
    sim.sign_in("bob").unwrap();
    assert!(sim.inspect(bob).is_err());
    let log = sim.run(sim.world().store().staff_log(Default::default(), 10)).unwrap();
    assert_eq!([&log[0].0.by, &log[0].0.target, &log[0].0.detail], ["scripts/judge.py", "bob", "Cheating (5 seconds)"]);
    sim.pass(5000);
    sim.sign_in("bob").unwrap();
    assert!(sim.inspect(bob).is_ok());
}

#[test]
fn an_erasure_is_told_to_each_service_and_sends_waiting_parcels_back() {
    let templates =
        "[registry]\nservice = true\nbehaviors.registry = {}\nproperties.gone = { type = 'list', default = [] }
[judge]\nbehaviors.judge = {}";
    let mut sim = Files::new(templates)
        .with("scripts/registry.py", "def on_erased(self, id):\n    self.gone.append(id)\n")
        .with("scripts/judge.py", "def perform_send(self, player, to):\n    commit(post(player, to, {'coin': 7}))\n")
        .edit("world.toml", "name =", "edition = 2\nname =")
        .sim();
    let (judge, ann, bob) = (sim.spawn("judge", (6, 5)), sim.join("ann", (5, 5)), sim.join("bob", (5, 6)));
    sim.leave(bob);
    sim.interact(ann, judge, "send", json!({ "to": bob })).unwrap();
    assert_eq!(sim.count(ann, "coin"), 93);
    sim.run(sim.world().erase(Character { id: bob, name: "bob".into() }, "admin")).unwrap();
    sim.pass(1000);
    let registry = sim.world().content().rules.definitions.services().next().unwrap().1;
    assert_eq!((&sim.state(registry)["gone"], sim.count(ann, "coin")), (&json!([bob]), 100));
}
