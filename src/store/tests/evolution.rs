use super::*;

on_both_databases![
    a_new_column_gets_its_default_and_an_old_one_keeps_its_values,
    was_carries_templates_properties_and_map_objects,
    was_carries_the_players_template,
    was_merges_items,
    a_late_was_still_carries_its_data,
    migrations_run_once_and_in_order,
    a_new_database_counts_migrations_as_run,
    a_failed_migration_changes_nothing,
    values_that_no_longer_fit_stop_the_start_until_they_are_mapped,
    names_that_are_gone_stop_the_start_until_they_are_mapped,
    what_is_discarded_on_purpose_goes_whole,
    a_reload_is_all_or_nothing,
    what_an_operator_dropped_is_made_again,
];

fn migrated(templates: &str, migrations: &[&str]) -> Arc<Content> {
    world_with(&format!("{ITEMS}{CAVE}"), templates, migrations)
}

fn sign_with(properties: &[&str]) -> String {
    let saved = |property: &&str| property.replacen('{', "{ save = true,", 1) + "\n";
    format!("[sign.properties]\n{}", properties.iter().map(saved).collect::<String>())
}

const TEXT: &str = "text = { type = 'string', default = '' }";
const SIZE: &str = "size = { type = 'int', default = 3 }";
const SIGNPOST: &str =
    "[signpost]\nwas = 'sign'\nproperties.words = { type = 'string', default = '', save = true, was = 'text' }\n";

/// Leaves a closed database with a sign for each text.
async fn signs(site: &Site, texts: &[&str]) -> Vec<Id> {
    let store = site.open(&world(SIGN));
    let ids = texts.iter().map(|text| spawn(&store, "sign", json!({"text": text}))).collect();
    store.close().await.unwrap();
    ids
}

async fn a_new_column_gets_its_default_and_an_old_one_keeps_its_values(site: Site) {
    let id = signs(&site, &["north"]).await[0];
    let content = world(&sign_with(&[SIZE, "tags = { type = 'list', default = ['a'] }"]));
    assert_says(plan(&site.url, &content).unwrap().join("\n"), &["Add the column `size`", "Keep the column `text`"]);
    let store = site.open(&content);
    assert_eq!(site.sql("SELECT size, tags FROM entity_sign"), json!([[3, "[\"a\"]"]]));
    store.write(vec![Change::Save(snapshot(id, "sign", json!({"size": 4})))]);
    spawn(&store, "sign", json!({}));
    assert_eq!(field(&store).await, json!([["sign", {"size": 4}], ["sign", null]]));

    let evolved = store
        .evolve(world(&sign_with(&[TEXT, "size = { type = 'int', default = 4 }"])), Vec::new(), false)
        .await
        .unwrap();
    assert_eq!(json!(evolved.migrated), json!({id.to_string(): {"text": "north", "size": 4}}));
    assert_eq!(field(&store).await, json!([["sign", {"text": "north"}], ["sign", {"size": 3}]]));
}

async fn was_carries_templates_properties_and_map_objects(site: Site) {
    let store = site.open(&world(SIGN));
    let id = spawn(&store, "sign", json!({"text": "north"}));
    store.write(vec![Change::Place(placed("field", 7, id, "sign", json!({"text": "north"})).into())]);
    let content = with_object(&world(SIGNPOST), "signpost", r#"<property name="words" value="north"/>"#);
    assert_says(plan(&site.url, &content).unwrap().join("\n"), &["signpost", "`words`"]);
    let store = site.restart(site.restart(store, &content).await, &content).await;
    assert_eq!(field(&store).await, json!([["signpost", {"words": "north"}]]));
    assert_eq!(zone(&store, "field").await.1, [placed("field", 7, id, "signpost", json!({"words": "north"}))]);
    assert_eq!(site.sql("SELECT words FROM entity_signpost"), json!([["north"]]));
    assert_eq!(plan(&site.url, &content).unwrap(), ["Add 1 `signpost` on the map of `cave`: #7."]);
    store.write(vec![Change::Unplace { zone: "field".into(), object: 7 }]);

    // The old name is free again, and SQLite cannot tell a name from itself in capitals.
    let capitals = SIGNPOST.replace("[signpost]", "[SignPost]").replace("'sign'", "'signpost'");
    let store =
        site.restart(store, &world(&(capitals.replace(".words", ".Words").replace("'text'", "'words'") + SIGN))).await;
    spawn(&store, "sign", json!({}));
    assert_eq!(field(&store).await, json!([["SignPost", {"Words": "north"}], ["sign", null]]));
}

async fn was_carries_the_players_template(site: Site) {
    let with_player = |player: &str, templates: &str| {
        let Folder::Memory(files) = &world("").folder else { unreachable!() };
        let mut files = (**files).clone();
        files.insert("world.toml".into(), String::from_utf8_lossy(&files["world.toml"]).replace("hero", player).into());
        files.insert("templates/hero.toml".into(), templates.into());
        load(Folder::of(files))
    };
    let store = site.open(&world(""));
    let id = spawn(&store, "hero", json!({}));
    let knight = "[knight]\nwas = 'hero'\nbehaviors.player = {}\n";
    let store = site.restart(store, &with_player("knight", knight)).await;
    assert_eq!(store.load_character(id).await.unwrap().unwrap().snapshot, snapshot(id, "knight", json!({})));
    let store = site.restart(store, &with_player("mage", &format!("{knight}[mage]\nbehaviors.player = {{}}"))).await;
    assert_eq!(store.load_character(id).await.unwrap().unwrap().snapshot, snapshot(id, "knight", json!({})));
}

async fn was_merges_items(site: Site) {
    let store = site.open(&world(SIGN));
    let [both, one] = [(); 2].map(|()| spawn(&store, "sign", json!({})));
    store.write(
        [(both, "coin", 5), (both, "log", 2), (one, "log", 4)]
            .map(|(id, item, n)| Change::Hold(id, holding(item, n)))
            .into(),
    );
    let content = world_with("[items.coin]\nwas = 'log'", SIGN, &[]);
    let store = site.restart(site.restart(store, &content).await, &content).await;
    let bags: Vec<_> = zone(&store, "field").await.0.into_iter().map(|record| record.items).collect();
    assert_eq!(bags, [[holding("coin", 7)], [holding("coin", 4)]]);
}

async fn a_late_was_still_carries_its_data(site: Site) {
    let ids = signs(&site, &["north", "south"]).await;
    let words = "words = { type = 'string', default = '' }";
    let store = site.open(&world(&sign_with(&[words])));
    store.write(vec![Change::Save(snapshot(ids[1], "sign", json!({"words": "edited"})))]);
    let content = world(&sign_with(&[&words.replace('{', "{ was = 'text',")]));
    let store = site.restart(store, &content).await;
    assert_eq!(field(&store).await, json!([["sign", {"words": "north"}], ["sign", {"words": "edited"}]]));
    store.write(vec![Change::Save(snapshot(ids[0], "sign", json!({})))]);
    let store = site.restart(store, &world(&(sign_with(&[&words.replace('{', "{ was = 'text',")]) + "[board]"))).await;
    assert_eq!(field(&store).await[0], json!(["sign", null]), "it is carried only once");

    spawn(&store, "board", json!({}));
    let store = site
        .restart(store, &world(&format!("[board]\nwas = 'sign'\n{}", sign_with(&[words]).replace("sign", "board"))))
        .await;
    assert_eq!(field(&store).await, json!([["board", null], ["board", {"words": "edited"}], ["board", null]]));
    assert_eq!(site.sql("SELECT text FROM old_entity_sign ORDER BY id"), json!([["north"], ["south"]]));
}

async fn migrations_run_once_and_in_order(site: Site) {
    signs(&site, &["north", "up"]).await;
    let steps = [
        "def migrate_sign(row):\n    row['text'] += '!'",
        "def migrate_signpost(row):\n    row['words'] += '?'\n    row['size'] += len(row['text'])",
    ];
    let templates = format!("{SIGNPOST}properties.size = {{ type = 'int', default = 10, save = true }}");
    let content = migrated(&templates, &steps);
    assert_says(plan(&site.url, &content).unwrap().join("\n"), &["0001_step", "0002_step", "2 saved entities"]);
    let store = site.restart(site.open(&content), &content).await;
    assert_eq!(
        field(&store).await,
        json!([["signpost", {"words": "north!?", "size": 16}], ["signpost", {"words": "up!?", "size": 13}]])
    );

    // Reading an old column leaves it. Taking it from every row asks for it to be dropped.
    let only_size = "[signpost]\nproperties.size = { type = 'int', default = 10, save = true }";
    let [read, take] = ["row['words']", "row.pop('words')"]
        .map(|old| format!("def migrate_signpost(row):\n    row['size'] += len({old})"));
    let store = site.restart(store, &migrated(only_size, &[steps[0], steps[1], &read])).await;
    assert_eq!(site.sql("SELECT words, size FROM entity_signpost ORDER BY id"), json!([["north!?", 23], ["up!?", 17]]));
    let evolved =
        store.evolve(migrated(only_size, &[steps[0], steps[1], &read, &take]), Vec::new(), false).await.unwrap();
    assert_says(evolved.steps.join("\n"), &["Drop the column `words`"]);
    assert_eq!(site.sql("SELECT * FROM entity_signpost ORDER BY id")[0], json!(["1-1", "field", 1, 2, "{}", 30]));
}

async fn a_new_database_counts_migrations_as_run(site: Site) {
    let content = migrated(SIGN, &["def migrate_sign(row):\n    row['text'] = 'migrated'"]);
    let store = site.open(&content);
    spawn(&store, "sign", json!({}));
    let store = site.restart(store, &content).await;
    assert_eq!(field(&store).await, json!([["sign", null]]));
    store.close().await.unwrap();
    site.sql("UPDATE migration SET name = '0001_first_name'");
    assert_says(site.refusal(&content), &["0001_step.py", "already run, as `0001_first_name`"]);
}

async fn a_failed_migration_changes_nothing(site: Site) {
    let ids = signs(&site, &["1", "north"]).await;
    let fine = "def migrate_sign(row):\n    row['text'] += '0'";
    let faults: [(&str, &[&str]); 4] = [
        ("def migrate_sign(row):\n    row['size'] = int(row['text'])", &["0002_step.py:2", &ids[1].to_string()]),
        ("def migrate_sign(row):\n    row['size'] = 'big'", &["after the migrations", "`size`", "whole number"]),
        ("def migrate_sign(row):\n    row['sise'] = 1", &["`sise`", "did you mean `size`"]),
        ("def migrate_sgin(row):\n    row['size'] = 1", &["`migrate_sgin`", "did you mean `sign`"]),
    ];
    for (faulty, said) in faults {
        assert_says(site.refusal(&migrated(&sign_with(&[TEXT, SIZE]), &[fine, faulty])), said);
    }
    assert_eq!(site.sql("SELECT * FROM entity_sign ORDER BY id")[0], json!(["1-1", "field", 1, 2, "{}", "1"]));
    assert_eq!(site.sql("SELECT * FROM migration"), json!([]));
}

async fn values_that_no_longer_fit_stop_the_start_until_they_are_mapped(site: Site) {
    signs(&site, &["12", "345", "345"]).await;
    let number = "text = { type = 'int', default = 0 }";
    let changes: [(&str, &[&str]); 3] = [
        (
            number,
            &[
                "templates/things.toml:2",
                "`text`",
                "3 saved entities",
                "whole number",
                "migrate_sign",
                "migrations/0001_",
            ],
        ),
        ("text = { type = 'enum', values = ['12'], default = '12' }", &["2 saved entities", "\"345\""]),
        ("text = { type = 'string', default = '', max = 2 }", &["2 saved entities", "at most 2"]),
    ];
    for (property, said) in changes {
        assert_says(site.refusal(&world(&sign_with(&[property]))), said);
    }
    let convert = ["def migrate_sign(row):\n    row['text'] = int(row['text'])"];
    let store = site.open(&migrated(&sign_with(&[number]), &convert));
    assert_eq!(site.sql("SELECT text + 1 FROM entity_sign ORDER BY id"), json!([[13], [346], [346]]));
    let store =
        site.restart(store, &migrated(&sign_with(&["text = { type = 'float', default = 345.0 }"]), &convert)).await;
    assert_eq!(field(&store).await, json!([["sign", {"text": 12.0}], ["sign", null], ["sign", null]]));
}

/// Leaves a closed database with a sign in each zone and a character in the cave, all with logs.
async fn spread_out(site: &Site) -> [Id; 3] {
    let store = site.open(&world(&format!("{SIGN}[unused]")));
    let ann = store.character(&store.guest("ann").await.unwrap()).await.unwrap().id;
    let ids = [store.ids().next(), store.ids().next(), ann];
    for (id, (template, zone)) in ids.into_iter().zip([("sign", "field"), ("sign", "cave"), ("hero", "cave")]) {
        let snapshot = Snapshot { zone: zone.into(), ..snapshot(id, template, json!({})) };
        store.write(vec![Change::Keep(Record { snapshot, items: vec![holding("log", 4)], rows: Vec::new() }.into())]);
    }
    store.write(vec![Change::Place(placed("cave", 7, ids[1], "sign", json!({})).into())]);
    store.close().await.unwrap();
    ids
}

async fn names_that_are_gone_stop_the_start_until_they_are_mapped(site: Site) {
    let [_, in_cave, ann] = spread_out(&site).await;
    let manifest = "[items.wood]\n[zones.mine]\nmap = 'maps/plain.tmx'";
    let refusal = site.refusal(&world_with(manifest, "[board]", &[]));
    assert_says(
        &refusal,
        &["template `sign`", "2 saved entities", "was = \"sign\"", "item `log`", "12 of it", "zone `cave`"],
    );
    assert!(!refusal.contains("unused") && !refusal.contains("coin"), "nothing is saved of those: {refusal}");

    let steps = [
        "def migrate__names(names):\n    names['items']['log'] = 'timber'\n    names['zones']['cave'] = 'mine'",
        "def migrate__names(names):\n    names['items']['timber'] = 'wood'\n    names['templates']['sign'] = 'board'",
    ];
    assert_says(site.refusal(&world_with(manifest, "[board]", &steps[..1])), &["item `timber`"]);
    assert_says(
        site.refusal(&world_with(manifest, "[board]", &[&steps[0].replace("'timber'", "5")])),
        &["0001_step.py", "items.log"],
    );
    let store = site.open(&with_object(&world_with(manifest, "[board]", &steps), "board", ""));
    let moved = Snapshot { zone: "mine".into(), ..snapshot(in_cave, "board", json!({})) };
    let object = placed("mine", 7, in_cave, "board", json!({}));
    assert_eq!(
        zone(&store, "mine").await,
        (vec![Record { snapshot: moved, items: vec![holding("wood", 4)], rows: Vec::new() }], vec![object])
    );
    assert_eq!(&*store.load_character(ann).await.unwrap().unwrap().snapshot.zone, "mine");
}

async fn what_is_discarded_on_purpose_goes_whole(site: Site) {
    let [in_field, _, ann] = spread_out(&site).await;
    let steps = [("zones", "cave"), ("templates", "sign"), ("items", "log")];
    let steps = steps.map(|(kind, name)| format!("def migrate__names(names):\n    names['{kind}']['{name}'] = None"));
    let steps = steps.each_ref().map(String::as_str);
    let owners = || site.sql("SELECT owner FROM item ORDER BY owner");

    let store = site.open(&world_with(ITEMS, SIGN, &steps[..1]));
    assert_eq!((owners(), site.sql("SELECT * FROM map_object")), (json!([[ann], [in_field]]), json!([])));
    let store = site.restart(store, &world_with(ITEMS, "", &steps[..2])).await;
    assert_eq!(owners(), json!([[ann]]));
    let evolved = store.evolve(world_with("", SIGN, &steps), Vec::new(), false).await.unwrap();
    assert_eq!(evolved.renames.item(&"log".into()), None);
    assert_eq!((owners(), field(&store).await), (json!([]), json!([])));
    assert_eq!(&*store.load_character(ann).await.unwrap().unwrap().snapshot.zone, "cave");
}

async fn a_reload_is_all_or_nothing(site: Site) {
    let store = site.open(&world(SIGN));
    let [north, _] = ["north", "SOUTH"].map(|text| spawn(&store, "sign", json!({"text": text})));
    assert_says(&store.evolve(world("[rock]"), Vec::new(), false).await.unwrap_err()[0], &["`sign`", "2 saved"]);
    let content = migrated(SIGNPOST, &["def migrate_signpost(row):\n    row['words'] = row['words'].upper()"]);
    let rehearsed = store.evolve(content.clone(), Vec::new(), true).await.unwrap();
    assert_eq!(field(&store).await[0], json!(["sign", {"text": "north"}]));

    let evolved = store.evolve(content, Vec::new(), false).await.unwrap();
    assert_eq!(evolved.steps, rehearsed.steps);
    assert_eq!(json!(evolved.migrated), json!({north.to_string(): {"words": "NORTH"}}));
    drop(site.outage());
    spawn(&store, "signpost", json!({"words": "new"}));
    assert_eq!(
        field(&store).await,
        json!(["NORTH", "SOUTH", "new"].map(|words| json!(["signpost", {"words": words}])))
    );
}

async fn what_an_operator_dropped_is_made_again(site: Site) {
    signs(&site, &["north"]).await;
    site.sql("ALTER TABLE entity_sign DROP COLUMN text");
    site.sql("DROP TABLE entity_hero");
    let store = site.open(&world(SIGN));
    spawn(&store, "hero", json!({}));
    assert_eq!(field(&store).await, json!([["hero", null], ["sign", null]]));
}

#[tokio::test]
async fn with_nothing_saved_a_reload_answers_for_the_live_entities() {
    let store = Store::open("memory", &world(SIGN), NEVER).unwrap();
    let (id, gone) = (store.ids().next(), store.ids().next());
    let record = |id, template, properties| Record {
        snapshot: snapshot(id, template, properties),
        items: vec![holding("log", 1)],
        rows: Vec::new(),
    };
    store.write(vec![Change::Keep(record(gone, "hero", json!({})).into())]);
    let live = || vec![Change::Keep(record(id, "sign", json!({"text": "north"})).into())];
    assert_says(&store.evolve(world(""), live(), false).await.unwrap_err()[0], &["`sign`", "1 saved entity"]);

    let content =
        world_with("[items.wood]\nwas = 'log'", SIGNPOST, &["def migrate_sign(row):\n    row['text'] += '!'"]);
    for dry_run in [true, false] {
        let evolved = store.evolve(content.clone(), live(), dry_run).await.unwrap();
        assert_eq!(json!(evolved.migrated), json!({id.to_string(): {"words": "north!"}}));
    }
    assert_eq!(store.load_character(gone).await.unwrap().unwrap().items, [holding("wood", 1)]);
    assert!(store.evolve(world_with("[items.wood]", "", &[]), Vec::new(), false).await.is_ok(), "the sign left no row");
}
