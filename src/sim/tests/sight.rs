//! Who is told of whom, and who is woken.

use serde_json::json;

use crate::sim::{Sim, fixture::*};

#[test]
fn pacing_anywhere_does_not_flicker() {
    let mut sim = Sim::with("");
    let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (5, 5)));
    for x in 5..70 {
        for to in [x + 1, x, x + 1, x, x + 1] {
            sim.walk(ann, (to, 5));
            sim.pass(100);
        }
    }
    assert_eq!([(ann, bob), (bob, ann)].map(|(a, b)| sim.seen_by(a).heard("disappear", b).len()), [1, 1]);
    assert_eq!(sim.seen_by(ann).heard("move", ann).iter().filter(|step| step["ms"] == 100).count(), 65 * 5);
}

#[test]
fn only_listeners_wake_and_a_still_world_neither_wakes_nor_writes() {
    let mut sim = Sim::with("[oak]\nbehaviors.resource = {}\n[guard]\nbehaviors.aware = { range = 1 }");
    for x in 0..20 {
        sim.spawn("oak", (x, 6));
        sim.spawn("guard", (x, 7));
    }
    let ann = sim.join("ann", (0, 5));
    let before = sim.wakes();
    sim.walk(ann, (19, 5));
    sim.pass(2000);
    assert_eq!(sim.wakes() - before, 19);
    sim.world().store().commit();
    sim.pass(3_600_000);
    assert_eq!((sim.wakes() - before, sim.world().store().waiting()), (19, 0));
}

#[test]
fn a_global_is_seen_from_everywhere_through_anyones_travel() {
    let mut sim = Sim::with("[sky]\nglobal = true\nproperties.rain = { type = 'bool', default = false }");
    let ann = sim.join("ann", (5, 5));
    let sky = sim.spawn("sky", (99, 99));
    sim.patch(ann, json!({ "zone": "cave" })).unwrap();
    sim.set(sky, "rain", true);
    let bob = sim.join("bob", (98, 98));
    sim.patch(sky, json!({ "zone": "cave", "x": 1, "y": 1 })).unwrap();
    for player in [ann, bob] {
        assert_eq!(
            (sim.seen_by(player).state(sky), sim.seen_by(player).entities[&sky].tile),
            (json!({ "rain": true }), (1, 1).into())
        );
    }
    sim.run(sim.world().delete(sky)).unwrap();
    assert_eq!([ann, bob].map(|player| sim.seen_by(player).heard("despawn", sky).len()), [1, 1]);
}

fn with_speaker(template: &str, script: &str) -> Sim {
    let files = Files::new(&format!("[speaker]\nbehaviors.speaker = {{}}\n{template}"));
    files.edit("world.toml", "name =", "edition = 2\nname =").with("scripts/speaker.py", script).sim()
}

#[test]
fn a_global_is_introduced_before_it_greets_one_who_signs_in() {
    let script = "def on_appear(self, other):\n    tell(other, 'Welcome')\n    play('bell', to=other)\n";
    let mut sim = with_speaker("global = true\nbehaviors.aware = { range = 10 }", script);
    let speaker = sim.spawn("speaker", (5, 6));
    let ann = sim.sign_in("ann").unwrap();
    assert_eq!(["appear", "chat", "sound"].map(|kind| sim.seen_by(ann).heard(kind, speaker).len()), [1, 1, 1]);
    assert_eq!(sim.seen_by(ann).breaches, [""; 0]);
}

#[test]
fn the_last_words_and_sounds_of_an_entity_never_follow_its_despawn() {
    let script = "def perform_poke(self, player):\n tell(player, 'Boom')\n play('bang', to=player)\n self.despawn()\n";
    for template in ["global = false", "global = true"] {
        let mut sim = with_speaker(template, script);
        let (ann, speaker) = (sim.join("ann", (5, 5)), sim.spawn("speaker", (5, 6)));
        sim.interact(ann, speaker, "poke", json!({})).unwrap();
        let heard = |kind| sim.seen_by(ann).heard(kind, ann).len() + sim.seen_by(ann).heard(kind, speaker).len();
        assert_eq!(["chat", "sound", "despawn"].map(heard), [1, 1, 1]);
        assert_eq!(sim.seen_by(ann).breaches, [""; 0]);
    }
}

#[test]
fn one_seed_gives_one_history() {
    let history = |seed| {
        let mut sim = Files::new("[wolf]\nbehaviors.enemy = {}").seeded(seed);
        let ann = sim.join("ann", (10, 10));
        for n in 0..20 {
            sim.spawn("wolf", (n, 15));
        }
        sim.pass(120_000);
        sim.seen_by(ann).messages.clone()
    };
    assert!(history(1) == history(1) && history(1) != history(2));
}
