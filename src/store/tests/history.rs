use super::*;
use crate::{
    model::{FlowQuery, HistoryEntry, HistoryQuery},
    store::history::tables::{ENTRIES_IN_A_BLOCK, HOUR, MINUTE},
};

on_both_databases![
    pages_flows_and_pruning_agree_with_the_entries,
    what_happens_while_it_is_off_becomes_opening_balances
];

fn moved(at: Millis, from: Option<Id>, to: Option<Id>, count: u64) -> Change {
    Change::Moved(HistoryEntry { at, from, to, item: "coin".into(), count, id: None, cause: "test".into() }.into())
}

/// The counts of all of an owner's entries, read in small pages.
async fn counts(store: &Store, owner: Option<Id>) -> Vec<u64> {
    let (mut counts, mut cursor) = (Vec::new(), None);
    loop {
        let page = store.history(owner, HistoryQuery { cursor, ..Default::default() }, 2).await.unwrap();
        let Some((_, next)) = page.last() else { return counts };
        cursor = Some(next.clone());
        counts.extend(page.iter().map(|(entry, _)| entry.count));
    }
}

async fn pages_flows_and_pruning_agree_with_the_entries(site: Site) {
    let store = site.open(&world(SIGN));
    let [ann, bob] = [(); 2].map(|()| spawn(&store, "sign", json!({})));
    let moves = [(None, Some(ann), 100), (Some(ann), Some(bob), 30), (Some(bob), None, 5), (Some(bob), Some(ann), 25)];
    for (step, (from, to, count)) in moves.into_iter().enumerate() {
        store.write(vec![moved(step as Millis * MINUTE, from, to, count)]);
        store.flush().await.unwrap();
        // As if a great many entries about others came between.
        let gap = 5 * ENTRIES_IN_A_BLOCK;
        site.sql(&format!(
            "UPDATE dormouse_history SET serial = serial + {gap}, block = block + 5 WHERE count = {count}"
        ));
        if site.server.is_some() {
            site.sql("SELECT setval('dormouse_history_serial', max(serial)) FROM dormouse_history");
        }
    }
    store.write(vec![Change::Hold(ann, holding("coin", 95))]);
    store.flush().await.unwrap();
    assert_eq!([counts(&store, Some(ann)).await, counts(&store, Some(bob)).await], [[25, 30, 100], [25, 5, 30]]);
    assert_eq!(counts(&store, None).await, [25, 5, 30, 100]);
    for (step, expected) in [(1, json!([[0, 100, 0], [2 * MINUTE, 0, 5]])), (HOUR, json!([[0, 100, 5]]))] {
        let (_, flows) = store.flows(FlowQuery { step: Some(step), ..Default::default() }, HOUR).await.unwrap();
        assert_eq!(flows.iter().map(|it| json!([it.at, it.made, it.destroyed])).collect::<Value>(), expected);
    }

    store.keep_history(Some(HOUR), HOUR + 90_000).await.unwrap();
    assert_eq!(counts(&store, None).await, [25, 5, 70, 30]);
    store.write(vec![moved(9 * HOUR, Some(ann), None, 1), Change::Hold(ann, holding("coin", 94))]);
    store.flush().await.unwrap();
    store.on_writer(|_| ()).await;
    assert_eq!((counts(&store, None).await, counts(&store, Some(bob)).await), (vec![1, 95], vec![]));
    assert_eq!(audit(&site.url).unwrap().discrepancies, [""; 0]);
    site.sql("UPDATE item SET count = count + 1");
    assert_says(&audit(&site.url).unwrap().discrepancies[0], &[&ann.to_string(), "1 more coin"]);
}

async fn what_happens_while_it_is_off_becomes_opening_balances(site: Site) {
    let store = site.open(&world(SIGN));
    let ann = spawn(&store, "sign", json!({}));
    store.write(vec![moved(1, None, Some(ann), 10), Change::Hold(ann, holding("coin", 10))]);
    store.flush().await.unwrap();
    store.keep_history(None, 2).await.unwrap();
    store.write(vec![
        moved(3, Some(ann), None, 4),
        moved(3, None, Some(ann), 1),
        Change::Hold(ann, holding("coin", 7)),
    ]);
    let store = site.restart(store, &world(SIGN)).await;
    assert_says(audit(&site.url).err().unwrap(), &["switched off"]);
    store.keep_history(Some(Millis::MAX), 4).await.unwrap();
    assert_eq!(counts(&store, Some(ann)).await, [3, 10]);
    assert_eq!(audit(&site.url).unwrap().discrepancies, [""; 0]);
}

#[test]
fn an_entry_that_a_doubtful_commit_wrote_is_not_written_again() {
    let mut db = sql::Db::new(Box::new(sql::sqlite::Sqlite::in_memory(None).unwrap()), Default::default());
    upgrade::run(&mut db, 0).unwrap();
    let Change::Moved(entry) = moved(1, None, Some(Id::from_bits(1)), 10) else { unreachable!() };
    let entries = [1, 2, 3].map(|number| (number, (*entry).clone()));
    for tried in [&entries[..2], &entries[..2], &entries[..]] {
        super::super::history::tables::append_once(&mut db, 1, tried).unwrap();
    }
    let sql = "SELECT count(*), CAST((SELECT max(made) FROM dormouse_flow) AS INTEGER) FROM dormouse_history";
    assert_eq!(db.one(sql, &[], |row| Ok([row[0].int::<u8>()?, row[1].int()?])).unwrap(), Some([3, 30]));
}

#[tokio::test]
async fn the_entries_that_wait_in_an_outage_are_bounded() {
    let site = Site::sqlite();
    let store = site.open(&world(""));
    let outage = site.outage();
    store.write((1..queue::MAX_WAITING_HISTORY).map(|_| moved(1, None, None, 1)).collect());
    assert!(store.flush().await.is_err() && store.can_record());
    store.write(vec![moved(1, None, None, 1)]);
    assert!(!store.can_record());
    drop(outage);
    eventually("there is room again", || store.can_record()).await;
}
