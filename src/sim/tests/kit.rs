use serde_json::json;

use crate::{
    behaviors,
    content::{self, kit},
    model::Folder,
    sim::{
        Finished, Sim,
        fixture::{Files, WORLD},
        run_tests,
    },
};

/// Gives how many tests there were.
fn assert_passes(folder: Folder, filter: &str, seed: u64) -> usize {
    let content = content::load(folder, &behaviors::catalog()).unwrap_or_else(|problems| panic!("{problems:#?}"));
    // These maps are bare, so their settings may be warned of. A module's own Python may not.
    let mut failures: Vec<_> = content.warnings.iter().filter(|it| it.file.ends_with(".py")).cloned().collect();
    let mut count = 0;
    let report = |finished: Finished| {
        count += 1;
        failures.extend(finished.problems);
    };
    run_tests(&content.into(), seed, filter, report).unwrap();
    assert_eq!(failures, [], "with seed {seed}");
    count
}

#[test]
fn every_module_passes_its_own_tests() {
    for kit::Listing { name, .. } in kit::listings(None) {
        let count = assert_passes(kit::test_world(&name, None).unwrap(), "", 1);
        assert!(count > 0 || name == "common", "`{name}` has no tests");
    }
}

fn whole_kit() -> Folder {
    Folder::Disk(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/worlds/kit").into())
}

#[test]
fn the_whole_kit_keeps_every_total_through_races_and_crashes() {
    for seed in 1..=3 {
        assert_eq!(assert_passes(whole_kit(), "totals.py", seed), 1);
    }
}

#[test]
fn the_whole_kit_withstands_hostile_arguments_and_erasure() {
    assert_eq!(assert_passes(whole_kit(), "hostile.py", 1), 4);
}

#[test]
fn the_demo_opens_what_the_released_demo_saved() {
    let natives = behaviors::catalog();
    let mut sim = Sim::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/worlds/released"), &natives, 1).unwrap();
    let stages = [
        ("new", json!([{}, {}, false])),
        ("gathering", json!([{"lighthouse": {}}, {}, false])),
        ("searching", json!([{"moon_gem": {}}, {"lighthouse": 0}, false])),
        ("done", json!([{}, {"lighthouse": 0, "moon_gem": 0}, true])),
    ];
    for (stage, _) in &stages {
        let player = sim.join(stage, (26, 38));
        sim.patch(player, json!({ "set": { "quest": stage } })).unwrap();
        sim.run(sim.world().give(player, [("sword".into(), 1)].into())).unwrap();
    }
    sim.run(sim.world().stop()).unwrap();
    sim.boot(content::load(content::demo(), &natives).ok().unwrap().into(), 0).unwrap();
    for (stage, expected) in stages {
        let player = sim.sign_in(stage).unwrap();
        let state = sim.state(player);
        assert_eq!(json!([state["quests_active"], state["quests_done"], state["has_had_gem"]]), expected);
        assert_eq!((sim.count(player, "sword"), sim.act(player, "plot_visit", json!({}))), (1, Ok(())));
    }
    assert_eq!(["warden", "hatchling"].map(|template| sim.list(Some(template)).len()), [1, 2]);
}

#[test]
fn lots_letters_and_banks_follow_a_renamed_item() {
    let files = |items: &str| {
        let manifest = format!("edition = 2\nkit = ['guild', 'mail', 'market']\n{WORLD}\n{items}");
        Files::new("").with("world.toml", &manifest)
    };
    let mut sim = files("items.fig = { stack = 9 }").sim();
    let [ann, bob] = ["ann", "bob"].map(|name| sim.join(name, (5, 5)));
    sim.run(sim.world().give(ann, [("fig".into(), 3)].into())).unwrap();
    sim.act(ann, "guild_create", json!({ "name": "Owls" })).unwrap();
    sim.act(ann, "guild_deposit", json!({ "items": { "fig": 1 } })).unwrap();
    sim.act(ann, "mail_send", json!({ "to": "bob", "items": { "fig": 1 } })).unwrap();
    sim.act(ann, "market_sell", json!({ "item": "fig", "price": 5 })).unwrap();

    sim.run(sim.world().stop()).unwrap();
    sim.boot(files("items.date = { stack = 9, was = 'fig' }").content().into(), 0).unwrap();
    ["ann", "bob"].into_iter().for_each(|name| drop(sim.sign_in(name)));
    sim.act(bob, "market_list", json!({ "item": "date" })).unwrap();
    assert_eq!(sim.seen_by(bob).value()[0]["item"], "date");
    for action in ["market_buy", "mail_take"] {
        sim.act(bob, action, json!({ "id": "1" })).unwrap();
    }
    sim.act(ann, "guild_withdraw", json!({ "item": "date" })).unwrap();
    assert_eq!([ann, bob].map(|player| sim.count(player, "date")), [1, 2]);
}
