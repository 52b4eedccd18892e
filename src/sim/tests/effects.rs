//! Modifiers and effects as clients, admins and `check` meet them. The rest is in Python, under tests/worlds/gear.

use std::any::Any;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Behavior, Cx, Damage, Event, Id, Pulse, Refusal,
    sim::{Sim, fixture::*},
};

const GEAR: &str = r#"
items.mail = { slot = "body", modifiers = { "health.max" = { add = 50 }, luck = { add = 1 } } }
items.boots = { slot = "feet", script = "trail", modifiers."move.step_ms" = { add = -20 } }
effects.haste = { ms = 700, stacks = 2, modifiers."move.step_ms" = { times = 0.5 } }
effects.poison = { ms = 3000, every_ms = 400, script = "poison", modifiers."health.max" = { times = 0.5 } }
"#;

const MAGE: &str = "
def perform_cast(self, player, name: str):
    affect(self, name)
def perform_cure(self, player, name: str):
    cure(self, name)
";

fn files() -> Files {
    let mage =
        "behaviors.mage = {}\nproperties.luck = { type = 'int', default = 0, sync = 'server' }\nbehaviors.player";
    Files::new("")
        .with("world.toml", &format!("edition = 2{WORLD}{GEAR}"))
        .edit("templates/hero.toml", "behaviors.player", mage)
        .edit("templates/hero.toml", "axe = 1,", "axe = 1, mail = 1, boots = 1,")
        .with("scripts/mage.py", MAGE)
        .with("scripts/trail.py", "def on_move(self):\n    self.luck += 1\n")
        .with("scripts/poison.py", "def on_pulse(self, by, stacks):\n    hurt(self, 9)\n")
}

fn cast(sim: &mut Sim, caster: Id, name: &str) {
    sim.act(caster, "cast", json!({ "name": name })).unwrap();
}

#[test]
fn all_see_an_effect_and_only_its_owner_the_numbers() {
    let mut sim = files().sim();
    let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (6, 5)));
    sim.act(ann, "equip", json!({ "item": "mail" })).unwrap();
    cast(&mut sim, ann, "haste");
    let (own, others) = (sim.seen_by(ann).state(ann), sim.seen_by(bob).state(ann));
    assert_eq!(own["stats"], json!({ "health.max": 150, "move.step_ms": 50 }));
    assert_eq!(others["effects"], json!({ "haste": { "until": sim.now() + 700, "stacks": 1 } }));
    assert_eq!((others.get("stats"), &others["health"]), (None, &json!({ "current": 100, "max": 150 })));
    assert_eq!(sim.state(ann)["stats"]["luck"], 1);
    let sent = sim.world().content().client.clone();
    assert_eq!(sent.items["mail"]["modifiers"], json!({ "health.max": { "add": 50 } }));
    assert_eq!(sent.effects["poison"].get("script"), None);

    sim.act(ann, "unequip", json!({ "item": "mail" })).unwrap();
    sim.pass(700);
    let (own, wakes) = (sim.seen_by(ann).state(ann), sim.wakes());
    assert_eq!((own.get("stats"), own.get("effects")), (None, None));
    sim.pass(60_000);
    assert_eq!(sim.wakes(), wakes);
}

#[test]
fn a_reload_changes_or_ends_what_is_under_way() {
    let mut sim = files().sim();
    let ann = sim.join("ann", (5, 5));
    sim.act(ann, "equip", json!({ "item": "boots" })).unwrap();
    ["haste", "haste", "poison"].into_iter().for_each(|name| cast(&mut sim, ann, name));
    assert_eq!(sim.seen_by(ann).state(ann)["stats"], json!({ "health.max": 50, "move.step_ms": 20 }));
    let edited = files().edit("world.toml", "stacks = 2, ", "").edit("world.toml", "effects.poison", "effects.venom");
    sim.reload(&edited.edit("world.toml", "script = \"trail\", ", "")).unwrap();
    sim.walk(ann, (6, 5));
    sim.pass(500);
    assert_eq!(sim.seen_by(ann).state(ann)["stats"], json!({ "move.step_ms": 40 }));
    assert_eq!(
        (&sim.state(ann)["health"], &sim.state(ann)["luck"]),
        (&json!({ "current": 50, "max": 100 }), &json!(0))
    );
}

#[test]
fn whatever_happens_the_numbers_are_those_of_what_is_on() {
    for seed in 0..6 {
        let (mut sim, mut chance) = (files().seeded(seed), fastrand::Rng::with_seed(seed));
        let ann = sim.join("ann", (5, 5));
        let behaviors = sim.inspect(ann).unwrap().behaviors;
        for _ in 0..60 {
            let (item, name) = (["mail", "boots"][chance.usize(..2)], ["haste", "poison"][chance.usize(..2)]);
            match chance.u8(..10) {
                0..3 => _ = sim.act(ann, ["equip", "unequip"][chance.usize(..2)], json!({ "item": item })),
                3..6 => _ = sim.act(ann, ["cast", "cast", "cure"][chance.usize(..3)], json!({ "name": name })),
                6 => ABSENCES[chance.usize(..ABSENCES.len())](&mut sim, ann),
                7 => {
                    if chance.bool() {
                        sim.crash()
                    } else {
                        sim.restart(chance.u64(..500))
                    }
                    sim.sign_in("ann").unwrap();
                }
                _ => sim.pass(chance.u64(..1500)),
            }
            let (state, found) = (sim.seen_by(ann).state(ann), sim.inspect(ann).unwrap());
            let wears = |item: &str| state["inventories"]["equipped"].as_array().unwrap().contains(&json!(item));
            let halved = |effect: &str| 1 << state["effects"][effect]["stacks"].as_u64().unwrap_or(0);
            let max = if wears("mail") { 150 } else { 100 } / halved("poison");
            let step_ms = if wears("boots") { 80 } else { 100 } / halved("haste");
            let told_step_ms = state["stats"]["move.step_ms"].as_u64().unwrap_or(100);
            assert_eq!((&state["health"]["max"], told_step_ms), (&json!(max), step_ms), "seed {seed}");
            assert_eq!(
                (&found.settings["health"]["max"], &found.settings["move"]["step_ms"]),
                (&json!(100), &json!(100))
            );
            let lent = usize::from(wears("boots")) + usize::from(halved("poison") > 1);
            assert_eq!(found.behaviors.len(), behaviors.len() + lent, "seed {seed}");
        }
    }
}

#[test]
fn check_names_each_mistake() {
    for (file, from, to, said) in [
        ("world.toml", "edition = 2", "", "`effects` needs `edition = 2`"),
        ("world.toml", "\"health.max\" = { add", "\"health.mx\" = { add", "`health.mx`; did you mean `health.max`?"),
        (
            "world.toml",
            "luck = {",
            "\"player.name\" = {",
            "no template has a numeric setting or property `player.name`",
        ),
        ("world.toml", "{ add = 50 }", "{}", "needs `add` or `times`"),
        ("world.toml", "{ add = 50 }", "50", "`health.max` must be a table"),
        ("world.toml", "add = 50", "add = 'bonus'", "the item has no `int` or `float` property `bonus`"),
        ("world.toml", "times = 0.5", "times = 'half'", "`times` must be a number"),
        ("world.toml", "slot = \"body\", ", "", "`mail` needs a `slot` or a `tool`"),
        ("world.toml", "script = \"poison\"", "script = 'poisn'", "no `scripts/poisn.py`; did you mean `poison`?"),
        ("world.toml", "script = \"trail\"", "script = 'move'", "no `scripts/move.py`"),
        ("world.toml", "every_ms = 400", "every_ms = 0", "`every_ms` must be a whole number from 1"),
        ("templates/hero.toml", "properties.luck", "properties.stats", "cannot have its own `stats`"),
        ("scripts/trail.py", "on_move(self)", "adjust_damage(self, amount)", "`def adjust_damage(self, amount, by):`"),
    ] {
        let problems = files().edit(file, from, to).load().err().unwrap_or_default();
        assert!(problems.iter().any(|it| it.file == file && it.message.contains(said)), "{said}: {problems:#?}");
    }
}

#[test]
fn the_first_edition_calls_no_new_hook() {
    let script = "def adjust_damage(amount):\n    return 0\ndef on_join(self, sender):\n    self.say('Hi')\n";
    let files =
        Files::new("[dummy]\nbehaviors.health.attackable = true\nbehaviors.old = {}").with("scripts/old.py", script);
    let mut sim = files.edit("templates/hero.toml", "behaviors.player", "behaviors.old = {}\nbehaviors.player").sim();
    let (dummy, ann) = (sim.spawn("dummy", (6, 5)), sim.join("ann", (5, 5)));
    sim.ask(ann, dummy, "attack");
    assert_eq!((&sim.state(dummy)["health"]["current"], sim.seen_by(ann).heard("chat", ann).len()), (&json!(7), 0));
}

/// Turns aside as much of each blow as its `ward`, and is shaken by it.
struct Shield;

#[derive(Default, Serialize, Deserialize)]
struct Ward {
    ward: u8,
}

impl Behavior for Shield {
    const NAME: &'static str = "shield";
    type Settings = Ward;
    type Saved = ();

    fn init(_: &Ward, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self)
    }

    fn adjust(&mut self, proposal: &mut dyn Any, cx: &mut Cx<Ward>) {
        if let Some(Damage { amount, .. }) = proposal.downcast_mut() {
            *amount = amount.saturating_sub(cx.settings().ward.into());
            cx.affect(cx.id(), "shaken", None).unwrap();
        }
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Ward>) {
        if let Some(Pulse { effect, .. }) = event.get() {
            cx.say(format!("{} {:?}", cx.effects()[0].stacks, cx.stat("shield.ward")));
            cx.cure(cx.id(), effect).unwrap();
        }
    }
}

#[test]
fn a_behavior_in_rust_adjusts_a_blow_and_is_given_values_within_its_types() {
    let shaken = "effects.shaken = { stacks = 2, every_ms = 700, modifiers.\"shield.ward\" = { add = -5 } }";
    let mut files = Files::new("[dummy]\nbehaviors.health.attackable = true\nbehaviors.shield.ward = 2")
        .with("world.toml", &format!("edition = 2{WORLD}{shaken}"));
    files.catalog = files.catalog.with::<Shield>();
    let mut sim = files.sim();
    let (dummy, ann) = (sim.spawn("dummy", (6, 5)), sim.join("ann", (5, 5)));
    sim.ask(ann, dummy, "attack");
    sim.pass(1000);
    let lost: Vec<_> = sim.seen_by(ann).heard("health_loss", dummy).iter().map(|it| it["amount"].clone()).collect();
    assert_eq!(lost, [1, 3, 1]);
    assert_eq!(sim.seen_by(ann).heard("chat", dummy)[0]["text"], "2 Some(0.0)");
}
