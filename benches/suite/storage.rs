//! Saving, loading and durable transfers, on SQLite. The server has both cores, since its writer is a thread apart.

use std::time::{Duration, Instant};

use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::{
    load::{Swarm, run},
    protocol::Protocol,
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

/// Players stand in pairs, and each gives the other a coin as soon as its last gift is answered.
pub fn transfers(_: &[Peer]) {
    const TIME: Duration = Duration::from_secs(5);
    head(&["Players", "Durable transfers a second", "Answered, median ms", "Answered, p99 ms"]);
    for (number, history) in [(500, true), (500, false), (5000, true)] {
        let setup = Setup::new(Peer::Dormouse, side_for(number / 2, 20)).on_sqlite().on_both_cores();
        let server = setup.with("DORMOUSE_LIMITS_REQUESTS_PER_SECOND", 0).with("DORMOUSE_HISTORY", history).start();
        let mut tally = run(async {
            let tiles = grid(number / 2, 20).flat_map(|tile| [tile; 2]).collect();
            let mut swarm = Swarm::join(&server, Protocol::Json, tiles).await;
            let give = |to: usize| {
                let (target, args) = (swarm.players[to].id(), json!({ "item": "coin", "count": 1 }));
                let request = json!({
                    "type": "interaction_requested", "req": 1, "target": target, "interaction": "give", "args": args,
                });
                Message::text(request.to_string())
            };
            let gifts: Vec<_> = (0..number).map(|from| give(from ^ 1)).collect();
            swarm.settle().await;
            let began = Instant::now();
            while began.elapsed() < TIME {
                for (player, gift) in swarm.players.iter_mut().zip(&gifts).filter(|(player, _)| player.is_answered()) {
                    player.ask(gift.clone()).await;
                }
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            swarm.take_tally()
        });
        assert_eq!(tally.accepted, tally.answer_ms.len(), "a gift was refused");
        let delays = [0.5, 0.99].map(|share| percentile(&mut tally.answer_ms, share));
        let name = format!("{}, history {}", count(number), if history { "on" } else { "off" });
        row(name, &[tally.accepted as f64 / TIME.as_secs_f64(), delays[0], delays[1]]);
    }
}

/// The entries are put in by SQL. A thousand owners share them, and one more has only the oldest.
pub fn history(_: &[Peer]) {
    const ENTRIES: usize = 10_000_000;
    head(&["A page of 100, among 10,000,000 entries", "Median ms", "Slowest ms"]);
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
        row(name, &[0.5, 1.0].map(|share| percentile(&mut times, share)));
    }
}
