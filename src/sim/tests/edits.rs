//! A designer's edits: values that are kept, and deletes that are undone.

use futures_util::future::join;
use serde_json::json;

use crate::{
    model::Id,
    sim::{Sim, fixture::*},
};

const SIGN: &str = "[sign]\nproperties.text = { type = 'string', default = 'blank' }\n";

fn delete(sim: &mut Sim, id: Id) {
    sim.run(sim.world().delete_undoably(id)).unwrap();
}

fn undelete(sim: &mut Sim, id: Id) -> String {
    word(sim.run(sim.world().undelete(id)))
}

fn with_mapped_sign(files: Files, text: &str) -> Files {
    let properties = json!([{ "name": "text", "type": "string", "value": text }]);
    let sign = json!({ "id": 1, "name": "post", "type": "sign", "x": 1, "y": 1, "properties": properties });
    files.with("maps/field.tmj", &map(40, &[], json!([sign])))
}

#[test]
fn a_kept_value_is_where_each_start_begins_and_follows_its_property() {
    let files = Files::new(SIGN);
    let mut sim = files.sim();
    let sign = sim.spawn("sign", (1, 1));
    sim.patch(sign, json!({ "set": { "text": "kept" }, "keep": true })).unwrap();
    sim.set(sign, "text", "passing");
    sim.restart(0);
    assert_eq!(sim.state(sign)["text"], "kept");

    let declare =
        |property: &str| files.clone().with("templates/things.toml", &format!("[sign]\nproperties.words = {property}"));
    sim.boot(declare("{ type = 'string', default = '', was = 'text' }").content().into(), 0).unwrap();
    sim.reload(&declare("{ type = 'string', default = '' }")).unwrap();
    sim.restart(0);
    assert_eq!(sim.state(sign)["words"], "kept");

    sim.reload(&declare("{ type = 'string', default = '', save = true }")).unwrap();
    assert_eq!(sim.state(sign)["words"], "kept");
    sim.set(sign, "words", "saved");
    sim.restart(0);
    assert_eq!(sim.state(sign)["words"], "saved");
}

#[test]
fn a_kept_value_that_no_longer_fits_gives_way_and_says_so() {
    let files = Files::new(SIGN);
    let mut sim = files.sim();
    let sign = sim.spawn("sign", (1, 1));
    sim.patch(sign, json!({ "set": { "text": "kept" }, "keep": true })).unwrap();
    sim.reload(&files.edit("templates/things.toml", "'string', default = 'blank'", "'int', default = 3")).unwrap();
    assert!(sim.faults()[0].contains("\"kept\" gives way"));
    assert_eq!(sim.state(sign)["text"], 3);
}

#[test]
fn between_a_kept_value_and_the_maps_the_later_edit_stands() {
    for restarts in [false, true] {
        let mut sim = with_mapped_sign(Files::new(SIGN), "first").sim();
        let sign = sim.list(Some("sign"))[0].id;
        sim.patch(sign, json!({ "set": { "text": "kept" }, "keep": true })).unwrap();
        sim.restart(0);
        assert_eq!(sim.state(sign)["text"], "kept");
        let edited = with_mapped_sign(Files::new(SIGN), "second");
        match restarts {
            true => sim.boot(edited.content().into(), 0).unwrap(),
            false => drop(sim.reload(&edited).unwrap()),
        }
        sim.restart(0);
        assert_eq!(sim.state(sign)["text"], "second");
    }
}

#[test]
fn an_undeleted_entity_goes_on_with_its_sleep_or_after_a_restart_starts_again() {
    let script = "def on_start(self):\n    self.text += '!'\n    sleep(1000)\n    self.text += '?'\n";
    let files = Files::new(&format!("{SIGN}behaviors.talk = {{}}")).with("scripts/talk.py", script);
    let mut sim = with_mapped_sign(files, "mapped").sim();
    let sign = sim.list(Some("sign"))[0].id;
    sim.pass(400);
    delete(&mut sim, sign);
    sim.pass(100);
    assert_eq!((undelete(&mut sim, sign), &sim.state(sign)["text"]), ("accepted".into(), &json!("mapped!")));
    sim.pass(500);
    assert_eq!(sim.state(sign)["text"], "mapped!?");

    delete(&mut sim, sign);
    sim.restart(0);
    assert!(sim.list(None).is_empty());
    assert_eq!((undelete(&mut sim, sign), &sim.state(sign)["text"]), ("accepted".into(), &json!("mapped!")));
}

#[test]
fn no_order_of_deletes_undos_and_crashes_loses_or_doubles_an_item() {
    for seed in 0..20 {
        let mut chance = fastrand::Rng::with_seed(seed);
        let mut sim = Sim::with("[chest]\nbehaviors.inventories = { shared = true, start = { coin = 50 } }");
        let (chest, mut ann) = (sim.spawn("chest", (6, 5)), sim.join("ann", (5, 5)));
        sim.save();
        for _ in 0..15 {
            let there = sim.inspect(chest).is_ok();
            match chance.usize(..4) {
                0 if there => delete(&mut sim, chest),
                1 => {
                    let (first, second) = sim.run(join(sim.world().undelete(chest), sim.world().undelete(chest)));
                    assert_eq!(u8::from(first.is_ok()) + u8::from(second.is_ok()), u8::from(!there), "seed {seed}");
                }
                2 => {
                    sim.crash();
                    ann = sim.join("ann", (5, 5));
                }
                _ => drop(sim.interact(ann, chest, "take", json!({ "item": "coin", "count": 3 }))),
            }
        }
        undelete(&mut sim, chest);
        sim.restart(0);
        ann = sim.join("ann", (5, 5));
        assert_eq!(sim.count(ann, "coin") + sim.count(chest, "coin"), 150, "seed {seed}");
    }
}

#[test]
fn a_deleted_entity_follows_renames_and_is_refused_when_the_world_has_outgrown_it() {
    let files = Files::new("[chest]\nbehaviors.inventories = { shared = true }");
    let mut sim = files.sim();
    let chests = [(); 3].map(|()| sim.spawn("chest", (6, 5)));
    for (chest, item) in chests.into_iter().zip(["gem", "gem", "coin"]) {
        sim.run(sim.world().give(chest, [(item.into(), 1)].into())).unwrap();
        delete(&mut sim, chest);
    }
    let renamed = files.edit("world.toml", "items.gem = {}", "items.jewel = { was = 'gem' }");
    sim.reload(&renamed).unwrap();
    assert_eq!((undelete(&mut sim, chests[0]), sim.count(chests[0], "jewel")), ("accepted".into(), 1));
    sim.reload(&renamed.edit("world.toml", "was = 'gem'", "")).unwrap();
    assert!(sim.run(sim.world().undelete(chests[1])).unwrap_err().message.contains("`gem`"));
    sim.pass(8 * 24 * 3_600_000);
    assert_eq!(undelete(&mut sim, chests[2]), "no_such_target");
}

#[test]
fn a_zone_that_is_loaded_in_parts_has_every_entity_with_its_goods() {
    let chest = "[chest]\nbehaviors.inventories = { shared = true, start = { coin = 2 } }";
    let mut sim = with_mapped_sign(Files::new(&format!("{SIGN}{chest}")), "mapped").sim();
    let chests = json!(vec![json!({ "template": "chest", "zone": "field", "x": 1, "y": 1 }); 4200]);
    let made = sim.run(sim.world().spawn(serde_json::from_value(chests).unwrap())).unwrap();
    let sign = sim.list(Some("sign"))[0].id;
    sim.restart(0);
    assert!(made.iter().all(|chest| sim.inspect(*chest).is_ok_and(|chest| chest.items[0].count == 2)));
    assert_eq!(sim.list(Some("sign")).iter().map(|it| it.id).collect::<Vec<_>>(), [sign]);
}
