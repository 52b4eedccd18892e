use std::collections::BTreeMap;

use super::*;
use crate::model::{Facing, SavedBehavior};

on_both_databases![
    every_type_comes_back_as_it_went,
    a_column_holds_the_value_in_effect,
    awkward_names_are_columns_too,
    a_change_is_saved_unasked_and_a_still_world_writes_nothing,
    then_is_called_once_all_before_it_is_durable,
    a_zone_comes_in_id_order_without_its_characters,
    a_character_is_seen_through_writes_that_still_wait,
    any_grouping_of_changes_gives_the_same_database,
    a_damaged_row_is_named,
];

const EVERYTHING: &str = r#"
[thing.properties]
whole = { type = "int", default = 7, save = true }
part = { type = "float", default = 0.5, save = true }
truth = { type = "bool", default = false, save = true }
words = { type = "string", default = "none", save = true, const = true }
mood = { type = "enum", values = ["calm", "angry"], default = "calm", save = true }
friend = { type = "ref", of = "thing", save = true }
list = { type = "list", default = [], save = true }
map = { type = "map", default = {}, save = true }
scratch = { type = "int", default = 0 }
"#;

async fn every_type_comes_back_as_it_went(site: Site) {
    let content = world(EVERYTHING);
    let store = site.open(&content);
    let id = store.ids().next();
    let values = json!({
        "whole": i64::MIN, "part": 0.1 + 0.2, "truth": true, "words": "Åsa's \"inn\"; -- $1 \\ 😀", "mood": "angry",
        "friend": id, "list": [1, 1.0, 1e300, null, "007"], "map": {"a": {"b": [false]}},
    });
    let mut whole = snapshot(id, "thing", values);
    let state = Some(json!({"due": 5, "odd": "\u{0}"}).into());
    whole.inner =
        Inner { facing: Facing::West, behaviors: vec![SavedBehavior { state, ..Default::default() }], ..whole.inner };
    let items = vec![holding("coin", 1_000_000_000_000), Holding { place: "equipped".into(), ..holding("log", 1) }];
    let record = Record { snapshot: whole, items, rows: Vec::new() };
    store.write(vec![Change::Keep(record.clone().into())]);
    let digits = spawn(&store, "thing", json!({"words": "007", "part": 2.0, "whole": 7, "scratch": 9}));

    let store = site.restart(store, &content).await;
    let less_defaults = snapshot(digits, "thing", json!({"words": "007", "part": 2.0}));
    assert_eq!(
        zone(&store, "field").await.0,
        [record, Record { snapshot: less_defaults, items: Vec::new(), rows: Vec::new() }]
    );
}

async fn a_column_holds_the_value_in_effect(site: Site) {
    let store = site.open(&world(EVERYTHING));
    let id = spawn(&store, "thing", json!({}));
    store.flush().await.unwrap();
    let row = site.sql("SELECT id, zone, x, y, whole, part, mood, friend, list FROM entity_thing WHERE NOT truth");
    assert_eq!(row, json!([[id, "field", 1, 2, 7, 0.5, "calm", null, "[]"]]));
    assert_eq!(field(&store).await, json!([["thing", null]]));
}

async fn awkward_names_are_columns_too(site: Site) {
    let names = ["select", "order", "Group", "default", "rowid", "owner", "item", "count", "entity", "excluded"];
    let properties = names.map(|name| format!("{name} = {{ type = 'int', default = 0, save = true }}\n")).concat();
    let content = world(&format!("[Table.properties]\n{properties}"));
    let store = site.open(&content);
    let values: Map = names.iter().zip(1..).map(|(name, n)| (name.to_string(), json!(n))).collect();
    spawn(&store, "Table", values.clone().into());
    let store = site.restart(store, &content).await;
    assert_eq!(field(&store).await, json!([["Table", values]]));
    assert_eq!(site.sql(r#"SELECT "select", "Group", "default" FROM "entity_Table""#), json!([[1, 3, 4]]));
}

async fn a_change_is_saved_unasked_and_a_still_world_writes_nothing(site: Site) {
    let store = Store::open(&site.url, &world(SIGN), 20).unwrap();
    let id = store.ids().next();
    store.write((0..100).map(|n| Change::Save(snapshot(id, "sign", json!({"text": n.to_string()})))).collect());
    eventually("the change is saved", || store.stats().commits > 0).await;
    assert_eq!(site.sql("SELECT text FROM entity_sign"), json!([["99"]]));
    store.write(vec![Change::Hurry]);
    store.flush().await.unwrap();
    tokio::time::sleep(Duration::from_millis(100)).await;
    let Stats { commits, rows, waiting, .. } = store.stats();
    assert_eq!((commits, rows, waiting), (1, 1, 0));
}

async fn then_is_called_once_all_before_it_is_durable(site: Site) {
    let store = site.open(&world(SIGN));
    let id = spawn(&store, "sign", json!({}));
    tokio::time::sleep(Duration::from_millis(50)).await;
    assert_eq!(site.sql("SELECT id FROM entity_sign"), json!([]));
    let (reply, answer) = oneshot::channel();
    store.write(vec![Change::Hold(id, holding("coin", 3)), Change::Then(Box::new(|| reply.send(()).unwrap()))]);
    answer.await.unwrap();
    assert_eq!(
        site.sql("SELECT owner, place, item, count FROM item JOIN entity_sign ON id = owner"),
        json!([[id, "bag", "coin", 3]])
    );

    store.close().await.unwrap();
    let (reply, answer) = oneshot::channel();
    store.write(vec![Change::Then(Box::new(|| reply.send(()).unwrap()))]);
    assert!(answer.await.is_err(), "it is dropped uncalled");
}

async fn a_zone_comes_in_id_order_without_its_characters(site: Site) {
    let content = world(SIGN);
    let mut store = site.open(&content);
    let ann = store.character(&store.guest("ann").await.unwrap()).await.unwrap().id;
    store.write(vec![Change::Save(snapshot(ann, "hero", json!({})))]);
    let mut expected = vec![spawn(&store, "hero", json!({}))];
    // Past ten, the order of text is not that of numbers.
    for boot in 1..=11 {
        expected.extend((0..if boot == 2 { 5000 } else { 2 }).map(|_| spawn(&store, "sign", json!({}))));
        store = site.restart(store, &content).await;
    }
    let elsewhere = Snapshot { zone: "cave".into(), ..snapshot(expected.pop().unwrap(), "sign", json!({})) };
    store.write(vec![Change::Save(elsewhere.clone())]);
    assert_eq!(zone(&store, "field").await.0.iter().map(|record| record.snapshot.id).collect::<Vec<_>>(), expected);
    assert_eq!(zone(&store, "cave").await.0[0].snapshot, elsewhere);
    assert_eq!(store.load_character(ann).await.unwrap().unwrap().snapshot.id, ann);
}

async fn a_character_is_seen_through_writes_that_still_wait(site: Site) {
    let store = site.open(&world(""));
    let id = store.ids().next();
    assert_eq!(store.load_character(id).await, Ok(None));
    let hero = snapshot(id, "hero", json!({}));
    store.write(vec![Change::Keep(
        Record { snapshot: hero.clone(), items: vec![holding("coin", 5), holding("log", 2)], rows: Vec::new() }.into(),
    )]);
    store.flush().await.unwrap();

    let moved = Snapshot { tile: Tile::new(4, 4), ..hero };
    store.write(vec![Change::Save(moved.clone()), Change::Hold(id, holding("log", 0))]);
    assert_eq!(
        store.load_character(id).await,
        Ok(Some(Record { snapshot: moved, items: vec![holding("coin", 5)], rows: Vec::new() }))
    );
    store.write(vec![Change::Delete { id, template: "hero".into() }]);
    assert_eq!(store.load_character(id).await, Ok(None));
    assert_eq!(store.stats().commits, 1);
}

/// What the changes mean, applied one at a time.
#[derive(Default)]
struct Model {
    records: BTreeMap<Id, Record>,
    objects: BTreeMap<u32, Placed>,
}

impl Model {
    fn random_change(&mut self, chance: &mut fastrand::Rng, ids: &[Id]) -> Change {
        let (id, object) = (ids[chance.usize(..ids.len())], chance.u32(..4));
        let held = holding(["coin", "log"][chance.usize(..2)], chance.u64(..3));
        let snapshot = snapshot(id, "sign", json!({"text": chance.u8(..).to_string()}));
        match (chance.u8(..8), self.records.get_mut(&id)) {
            (0, _) => {
                self.records.remove(&id);
                Change::Delete { id, template: "sign".into() }
            }
            (1, _) => {
                let record = Record {
                    snapshot,
                    items: [held].into_iter().filter(|held| held.count > 0).collect(),
                    rows: Vec::new(),
                };
                self.records.insert(id, record.clone());
                Change::Keep(record.into())
            }
            (2, _) => {
                self.objects.insert(object, placed("field", object, id, "sign", json!({"text": "x"})));
                Change::Place(self.objects[&object].clone().into())
            }
            (3, _) => {
                self.objects.remove(&object);
                Change::Unplace { zone: "field".into(), object }
            }
            (4 | 5, Some(record)) => {
                record.items.retain(|other| other.item != held.item);
                record.items.extend((held.count > 0).then(|| held.clone()));
                record.items.sort_by(|a, b| a.item.cmp(&b.item));
                Change::Hold(id, held)
            }
            _ => {
                let items = self.records.remove(&id).map(|record| record.items).unwrap_or_default();
                self.records.insert(id, Record { snapshot: snapshot.clone(), items, rows: Vec::new() });
                Change::Save(snapshot)
            }
        }
    }
}

async fn any_grouping_of_changes_gives_the_same_database(site: Site) {
    let store = site.open(&world(SIGN));
    let (mut model, mut chance, mut ids) = (Model::default(), fastrand::Rng::with_seed(4), Vec::new());
    for round in 0..30 {
        ids.push(store.ids().next());
        // Now and then a failed batch goes back under newer changes, some of which came while it was tried.
        let outage = (round % 10 == 5).then(|| site.outage());
        for _ in 0..chance.usize(5..40) {
            let recent = &ids[ids.len().saturating_sub(4)..];
            store.write(vec![model.random_change(&mut chance, recent)]);
            if chance.u8(..6) == 0 {
                store.write(vec![Change::Hurry]);
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        }
        if let Some(_outage) = outage {
            assert!(store.flush().await.is_err());
        }
        let expected = (model.records.values().cloned().collect(), model.objects.values().cloned().collect());
        assert_eq!(zone(&store, "field").await, expected, "round {round}");
    }
    let holdings: usize = model.records.values().map(|record| record.items.len()).sum();
    assert_eq!(site.sql("SELECT count(*) FROM item"), json!([[holdings]]));
}

async fn a_damaged_row_is_named(site: Site) {
    let store = site.open(&world(EVERYTHING));
    let id = spawn(&store, "thing", json!({}));
    store.flush().await.unwrap();
    site.sql("UPDATE entity_thing SET mood = 'sleepy'");
    assert_says(
        store.load_zone("field", None).await.unwrap_err(),
        &[&id.to_string(), "entity_thing", "`mood`", "sleepy"],
    );
}

#[tokio::test]
async fn memory_remembers_only_accounts_and_players_who_left() {
    let store = Store::open("memory", &world(SIGN), 1).unwrap();
    assert!(!store.keeps_everything());
    let ann = store.character(&store.guest("ann").await.unwrap()).await.unwrap().id;
    let record =
        Record { snapshot: snapshot(ann, "hero", json!({})), items: vec![holding("coin", 5)], rows: Vec::new() };
    store.write(vec![Change::Keep(record.clone().into())]);
    spawn(&store, "sign", json!({}));
    store.flush().await.unwrap();
    assert_eq!(store.load_character(ann).await, Ok(Some(record)));
    assert_eq!(store.stats().rows, 2);
    store.close().await.unwrap();
}
