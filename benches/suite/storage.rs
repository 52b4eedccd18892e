//! Saving, loading and the history, on SQLite. The server has both cores, since its writer is a thread apart.

use std::time::Instant;

use serde_json::json;

use crate::{
    server::{Peer, Setup},
    table::{count, head, percentile, row},
    world::{grid, side_for},
};

pub fn saving(_: &[Peer]) {
    head(&["Trees", "Made and saved, a second", "Rows a second while committing", "Start-up, s"]);
    for number in [100_000, 1_000_000] {
        let mut server = Setup::new(Peer::Dormouse, side_for(number, 1)).on_sqlite().on_both_cores().start();
        let began = Instant::now();
        server.fill("oak", grid(number, 1));
        server.send("POST", "/admin/save", &json!({}));
        let made = number as f64 / began.elapsed().as_secs_f64();
        let rows = server.metric("database_rows_total") / server.metric("database_commit_seconds_total");
        let start_up = server.restart();
        assert_eq!(server.metric("entities"), number as f64);
        row(count(number), &[made, rows, start_up]);
    }
}

/// The entries are put in by SQL. A thousand owners share them, and one more has only the oldest.
pub fn history(_: &[Peer]) {
    const ENTRIES: usize = 10_000_000;
    head(&["A page of 100, among 10,000,000 entries", "Median ms"]);
    let server = Setup::new(Peer::Dormouse, 16).on_sqlite().on_both_cores().start();
    let fill = format!(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {ENTRIES})
         INSERT INTO dormouse_history SELECT i, i / 16384, unixepoch() * 1000, '1-' || (i * 7919 % 1000),
         CASE WHEN i <= 100 THEN '2-1' ELSE '1-' || (i * 104729 % 1000) END, 'coin', 1, NULL, 'hero.inventories' FROM n"
    );
    rusqlite::Connection::open(server.path("world.db")).unwrap().execute_batch(&fill).unwrap();
    for (name, owner) in [("An active character", "1-7"), ("One whose entries are the oldest", "2-1")] {
        let page = |_| {
            let began = Instant::now();
            let page = server.send("GET", &format!("/admin/history?owner={owner}&limit=100"), &json!({}));
            assert_eq!(page["entries"].as_array().unwrap().len(), 100);
            began.elapsed().as_secs_f64() * 1000.0
        };
        let mut times: Vec<_> = (0..21).map(page).collect();
        row(name, &[percentile(&mut times, 0.5)]);
    }
}
