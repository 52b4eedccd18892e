//! The history of items, and undoing a cause. Every commit here is audited.

use serde_json::{Value, json};

use crate::{
    model::{HistoryQuery, Id, Share, Undo},
    sim::{Sim, fixture::*},
    store::audit_every_commit,
};

const SWORD: &str = r#"items.sword = { slot = "hand", properties.wear = { type = "int", default = 0 } }"#;

const THINGS: &str = r#"
[well]
behaviors.well = {}
behaviors.inventories = { start = { log = 2 } }
[bank]
behaviors.inventories = { per_player = true }
"#;

const WELL: &str = r#"def perform_wish(self, player):
    exchange(player, take={"coin": 1}, give={"coin": 51})
def perform_forge(self, player):
    commit(
        transfer(None, player, [new_item("sword", wear=3)]),
    )
def perform_mail(self, player):
    commit(post(None, player, {"log": 4}))
"#;

fn files(items: &str) -> Files {
    Files::new(THINGS).with("world.toml", &format!("edition = 2\n{items}\n{WORLD}")).with("scripts/well.py", WELL)
}

fn start() -> (Sim, Id, [Id; 2]) {
    audit_every_commit();
    let mut sim = files(SWORD).sim();
    let (well, players) = (sim.spawn("well", (6, 5)), ["ann", "bob"].map(|name| sim.join(name, (5, 5))));
    (sim, well, players)
}

fn history(sim: &mut Sim, owner: Id, item: &str) -> Value {
    sim.save();
    let (store, query) = (sim.world().store().clone(), HistoryQuery { item: Some(item.into()), ..Default::default() });
    let page = sim.run(store.history(Some(owner), query, 100)).unwrap();
    page.into_iter().map(|(entry, _)| json!([entry.from, entry.to, entry.count, entry.cause])).collect()
}

/// What is taken and what is spent, each as an owner and a count.
fn undo(sim: &mut Sim, line: u32, dry_run: bool) -> [Vec<(Id, u64)>; 2] {
    let cause = format!("scripts/well.py:{line}");
    let (world, undo) =
        (sim.world().clone(), Undo { cause, since: None, until: None, item: None, dry_run, expect: None });
    let report = sim.run(world.undo(undo)).unwrap();
    [report.take, report.spent].map(|all| all.iter().map(|Share { owner, count, .. }| (*owner, *count)).collect())
}

#[test]
fn each_entry_names_its_line_or_its_behavior() {
    let (mut sim, well, [ann, bob]) = start();
    sim.interact(ann, well, "wish", json!({})).unwrap();
    sim.interact(ann, well, "forge", json!({})).unwrap();
    sim.act(ann, "equip", json!({"item": "sword"})).unwrap();
    sim.interact(ann, bob, "give", json!({"item": "coin", "count": 30})).unwrap();
    let expected = json!([
        [ann, bob, 30, "hero.inventories"],
        [null, ann, 51, "scripts/well.py:2"],
        [ann, null, 1, "scripts/well.py:2"],
        [null, ann, 100, "hero.inventories"],
    ]);
    assert_eq!(history(&mut sim, ann, "coin"), expected);
    assert_eq!(history(&mut sim, ann, "sword"), json!([[null, ann, 1, "scripts/well.py:4"]]));
    sim.run(sim.world().delete(well)).unwrap();
    assert_eq!(
        history(&mut sim, well, "log"),
        json!([[well, null, 2, "well.despawn"], [null, well, 2, "well.inventories"]])
    );
}

#[test]
fn an_undo_takes_from_bags_and_banks_once_and_reports_what_is_spent() {
    let (mut sim, well, [ann, bob]) = start();
    let (bank, cat) = (sim.spawn("bank", (5, 6)), sim.join("cat", (5, 5)));
    for player in [ann, ann, bob] {
        sim.interact(player, well, "wish", json!({})).unwrap();
    }
    sim.interact(ann, cat, "give", json!({"item": "coin", "count": 130})).unwrap();
    sim.interact(ann, bank, "give", json!({"item": "coin", "count": 60})).unwrap();
    sim.leave(bob);
    let plan = [vec![(ann, 70), (bob, 50)], vec![(ann, 30)]];
    assert_eq!((undo(&mut sim, 2, true), sim.count(ann, "coin")), (plan.clone(), 10));
    assert_eq!(undo(&mut sim, 2, false), plan);
    assert!(sim.inspect(bob).is_err(), "bob has left again");
    assert_eq!(undo(&mut sim, 2, false), [vec![], vec![(ann, 30)]]);
    sim.sign_in("bob").unwrap();
    assert_eq!([ann, bob, cat].map(|player| sim.count(player, "coin")), [0, 100, 230]);
    assert!(sim.interact(ann, bank, "take", json!({"item": "coin", "count": 1})).is_err());
}

#[test]
fn an_undo_follows_a_parcel_and_takes_a_unique_item_that_is_worn() {
    let (mut sim, well, [ann, _]) = start();
    sim.interact(ann, well, "mail", json!({})).unwrap();
    sim.interact(ann, well, "forge", json!({})).unwrap();
    sim.act(ann, "equip", json!({"item": "sword"})).unwrap();
    sim.pass(1000);
    assert_eq!(
        [undo(&mut sim, 8, false), undo(&mut sim, 4, false)],
        [[vec![(ann, 4)], vec![]], [vec![(ann, 1)], vec![]]]
    );
    assert_eq!(undo(&mut sim, 8, true), [vec![], vec![]]);
    assert_eq!((sim.count(ann, "log"), history(&mut sim, ann, "sword")[0][0].clone()), (0, json!(ann)));
}

#[test]
fn an_item_gains_changes_and_loses_properties_for_those_here_and_away() {
    let (mut sim, well, players) = start();
    for player in players {
        sim.interact(player, well, "forge", json!({})).unwrap();
    }
    let mut migrations = Vec::new();
    let mut reload = |sim: &mut Sim, items: &str, migration: &str| {
        migrations.extend((!migration.is_empty()).then(|| migration.to_owned()));
        let numbered = migrations.iter().enumerate();
        let files =
            numbered.fold(files(items), |files, (n, text)| files.with(&format!("migrations/{n:04}_a.py"), text));
        sim.leave(players[1]);
        let outcome = sim.reload(&files).map(|plan| plan.concat()).map_err(|problems| format!("{problems:?}"));
        sim.sign_in("bob").unwrap();
        assert!(sim.run(sim.world().store().audit()).unwrap().discrepancies.is_empty());
        outcome
    };
    let swords = |sim: &mut Sim| {
        players.map(|player| {
            let state = sim.inspect(player).unwrap().entity.state;
            let bag = state["inventories"]["bag"].as_array().unwrap();
            bag.iter().find(|entry| entry["item"] == "sword").unwrap()["data"].clone()
        })
    };
    let text = SWORD.replace(r#""int", default = 0"#, r#""string", default = """#);
    assert!(reload(&mut sim, &text, "").unwrap_err().contains("def migrate_sword(row)"));
    reload(&mut sim, &text, "def migrate_sword(row):\n    row['wear'] = 'I' * row['wear']").unwrap();
    assert_eq!(swords(&mut sim), [json!({"wear": "III"}), json!({"wear": "III"})]);

    assert!(reload(&mut sim, "items.sword = {}", "").unwrap_err().contains("2 of it have values"));
    let plan = reload(&mut sim, "items.sword = {}", "def migrate__item_sword(row):\n    row.clear()").unwrap();
    assert!(plan.contains("Stack the item `sword`"), "{plan}");
    assert_eq!(swords(&mut sim), [Value::Null, Value::Null]);

    let plan = reload(&mut sim, SWORD, "def migrate_sword(row):\n    row['wear'] += 7").unwrap();
    assert!(plan.contains("Make each `sword` a unique item"), "{plan}");
    assert_eq!(swords(&mut sim), [json!({"wear": 7}), json!({"wear": 7})]);
    reload(
        &mut sim,
        &format!("items.sword = {{}}\n{}", SWORD.replace("sword =", "blade =")),
        "def migrate__names(names):\n    names['items']['sword'] = 'blade'",
    )
    .unwrap();
    assert_eq!(players.map(|player| [sim.count(player, "sword"), sim.count(player, "blade")]), [[0, 1]; 2]);
}

#[test]
fn a_parcel_from_staff_is_in_the_books_while_it_waits_and_when_it_arrives() {
    let (mut sim, _, [ann, _]) = start();
    let goods = [("log".into(), 3), ("sword".into(), 2)].into();
    sim.run(sim.world().post(ann, goods, None)).unwrap();
    sim.pass(100);
    let arrival = history(&mut sim, ann, "log")[0].clone();
    let parcel = arrival[0].as_str().unwrap().parse().unwrap();
    assert_eq!(history(&mut sim, parcel, "log"), json!([arrival, [null, parcel, 3, "admin"]]));
}
