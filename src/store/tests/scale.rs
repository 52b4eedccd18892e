//! Rows and worlds that are larger than the usual ones.

use super::*;

on_both_databases![
    a_row_too_wide_for_a_page_is_saved_and_follows_its_content,
    a_row_that_is_always_rejected_holds_up_no_other,
    a_zone_asks_only_the_tables_that_it_has_rows_in,
    many_tables_change_their_columns_at_once,
    a_large_zone_loads_in_order_with_only_its_own_goods,
    the_parts_of_a_large_zone_are_of_one_moment,
];

fn wide(more: &str) -> Arc<Content> {
    let columns = (0..345).map(|n| format!("p{n} = {{ type = 'string', default = '', save = true }}\n"));
    world(&format!("{SIGN}[wide.properties]\n{}{more}", columns.collect::<String>()))
}

async fn a_row_too_wide_for_a_page_is_saved_and_follows_its_content(site: Site) {
    let store = site.open(&wide("size = { type = 'float', default = 0.0, save = true }"));
    let mut values: Value = (0..345).map(|n| (format!("p{n}"), json!(format!("{n:023}")))).collect::<Map>().into();
    values["size"] = json!(2.0);
    let ids = [json!({"p1": "narrow"}), values.clone(), json!({})].map(|values| spawn(&store, "wide", values));
    assert_eq!(field(&store).await, json!([["wide", {"p1": "narrow"}], ["wide", values], ["wide", null]]));
    assert_eq!(store.stats().failures, 0);

    let renamed = "girth = { type = 'float', default = 0.0, save = true, was = 'size' }";
    let store =
        site.restart(store, &wide(&format!("{renamed}\nnew = {{ type = 'int', default = 1, save = true }}"))).await;
    values["girth"] = values.as_object_mut().unwrap().remove("size").unwrap();
    assert_eq!(field(&store).await[1], json!(["wide", values]));
    store.write(vec![Change::Save(snapshot(ids[1], "wide", json!({"p1": "short again"})))]);
    store.flush().await.unwrap();
    assert_eq!(site.sql("SELECT p1, _inner FROM entity_wide ORDER BY id")[1], json!(["short again", "{}"]));
}

async fn a_row_that_is_always_rejected_holds_up_no_other(site: Site) {
    let store = site.open(&world(SIGN));
    let [first, second] = ["north", "south"].map(|text| spawn(&store, "sign", json!({"text": text})));
    store.flush().await.unwrap();
    site.sql("CREATE UNIQUE INDEX one_a_tile ON entity_sign (x) WHERE x = 7");
    let moved =
        |id, text| Change::Save(Snapshot { tile: Tile::new(7, 0), ..snapshot(id, "sign", json!({"text": text})) });
    store.write(vec![moved(first, "east"), moved(second, "west"), Change::Hold(second, holding("coin", 3))]);
    store.flush().await.unwrap();
    assert_eq!(field(&store).await, json!([["sign", {"text": "east"}], ["sign", {"text": "south"}]]));
    assert_eq!(site.sql("SELECT count FROM item"), json!([[3]]));
}

async fn a_zone_asks_only_the_tables_that_it_has_rows_in(site: Site) {
    let content = world(&format!("{SIGN}[rock]"));
    let store = site.open(&content);
    spawn(&store, "sign", json!({}));
    store.close().await.unwrap();
    site.sql("INSERT INTO entity_rock VALUES ('1-9', 'cave', 0, 0, '{}')");
    let store = site.open(&content);
    assert_eq!(zone(&store, "cave").await.0.len(), 1, "an operator's row is found");
    site.sql("DROP TABLE entity_rock");
    assert_eq!(field(&store).await, json!([["sign", null]]));
}

async fn many_tables_change_their_columns_at_once(site: Site) {
    let family = |properties: &str| {
        let heirs: String = (0..3).map(|n| format!("[t{n}]\nextends = 'base'\n")).collect();
        world(&format!(
            "[base]\nabstract = true\n[base.properties]\n{}\n{heirs}",
            properties.replace('{', "{ save = true,")
        ))
    };
    let store = site.open(&family("a = { type = 'int', default = 0 }\nb = { type = 'int', default = 0 }"));
    (0..3).for_each(|n| _ = spawn(&store, &format!("t{n}"), json!({"a": n + 1, "b": 7})));
    site.sql("CREATE INDEX by_a ON entity_t1 (a)");
    let stages = [
        "c = { type = 'int', default = 0, was = 'a' }\nb = { type = 'int', default = 0 }\nd = { type = 'bool', default = true }",
        "c = { type = 'int', default = 0 }\nb = { type = 'float', default = 0.0 }\nd = { type = 'bool', default = true }",
    ];
    for stage in stages {
        store.evolve(family(stage), Vec::new(), false).await.unwrap();
    }
    let expected: Value = (0..3).map(|n| json!([format!("t{n}"), {"c": n + 1, "b": 7.0}])).collect();
    assert_eq!(field(&store).await, expected);
    assert_eq!(site.sql("SELECT c, b FROM entity_t2 WHERE d"), json!([[3, 7.0]]));
    if site.server.is_none() {
        assert_eq!(site.sql("PRAGMA integrity_check"), json!([["ok"]]));
    }
    assert_eq!(field(&site.restart(store, &family(stages[1])).await).await, expected);
}

async fn a_large_zone_loads_in_order_with_only_its_own_goods(site: Site) {
    let store = site.open(&world(SIGN));
    let ids: Vec<_> = (0..5000).map(|_| spawn(&store, "sign", json!({}))).collect();
    let elsewhere = Snapshot { zone: "cave".into(), ..snapshot(store.ids().next(), "sign", json!({})) };
    let holds = [(ids[77], 3), (elsewhere.id, 9)].map(|(owner, count)| Change::Hold(owner, holding("coin", count)));
    store.write([Change::Save(elsewhere)].into_iter().chain(holds).collect());
    let (records, _) = zone(&store, "field").await;
    assert!(records.iter().map(|record| record.snapshot.id).eq(ids.iter().copied()));
    let held: Vec<_> = records.iter().flat_map(|it| it.items.iter().map(|held| (it.snapshot.id, held.count))).collect();
    assert_eq!(held, [(ids[77], 3)]);
}

async fn the_parts_of_a_large_zone_are_of_one_moment(site: Site) {
    let store = site.open(&world(&format!("{SIGN}[tree]")));
    for template in ["sign", "tree"] {
        (0..5000).for_each(|_| _ = spawn(&store, template, json!({})));
    }
    let owner = spawn(&store, "tree", json!({}));
    let object = placed("field", 7, owner, "tree", json!({}));
    store.write(vec![Change::Hold(owner, holding("coin", 3)), Change::Place(object.clone().into())]);
    let (whole, _) = zone(&store, "field").await;

    let (send, mut early) = tokio::sync::mpsc::unbounded_channel();
    let (rest, first) = tokio::join!(store.load_zone("field", Some(send)), async {
        let first = early.recv().await.unwrap();
        // As an entity of the first part may, in its first turn.
        spawn(&store, "tree", json!({}));
        store.flush().await.unwrap();
        first
    });
    let parts = [first, early.recv().await.unwrap(), rest.unwrap()];
    assert_eq!(parts.each_ref().map(|part| &part.placed[..]), [&[object][..], &[], &[]]);
    let mut records: Vec<_> = parts.into_iter().flat_map(|part| part.records).collect();
    records.sort_by_key(|record| record.snapshot.id);
    assert!(records == whole && whole.len() == 10_001);
}
