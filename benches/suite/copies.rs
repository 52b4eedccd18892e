//! Copies of a 64 × 64 zone with 200 trees, on SQLite.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::json;

use crate::{
    server::{Peer, Server, Setup},
    table::{count, head, percentile, row},
};

/// Opens a copy by making one more tree in it, and gives the milliseconds that it took.
fn open(server: &Server, zone: String) -> f64 {
    let began = Instant::now();
    server.send("POST", "/admin/entities", &json!({ "template": "oak", "zone": zone, "x": 1, "y": 1 }));
    began.elapsed().as_secs_f64() * 1000.0
}

pub fn copies(_: &[Peer]) {
    let start = || Setup::new(Peer::Dormouse, 64).with_copies().on_sqlite().on_both_cores().start();
    head(&["Open copies", "Opening one, median ms", "Opening one, p99 ms", "KB each"]);
    for number in [100, 1000] {
        let server = start();
        let before = server.memory();
        let mut times: Vec<_> = (0..number).map(|key| open(&server, format!("dungeon:{key}"))).collect();
        server.send("POST", "/admin/save", &json!({}));
        assert_eq!(server.metric("entities"), number as f64 * 201.0);
        let each = (server.memory() - before) / number as f64 / 1000.0;
        row(count(number), &[percentile(&mut times, 0.5), percentile(&mut times, 0.99), each]);
    }
    // These have one tree, since the start reads none of their rows however many they are.
    head(&["Kept and closed", "Opening one again, median ms", "Start-up, s", "MB after it"]);
    for number in [0, 10_000, 100_000] {
        let mut server = start();
        for batch in (0..number).collect::<Vec<_>>().chunks(1000) {
            let tree = |key| json!({ "template": "oak", "zone": format!("farm:{key}"), "x": 1, "y": 1 });
            server.send("POST", "/admin/entities", &batch.iter().map(tree).collect());
            while server.get("/metrics").unwrap().contains("zone=\"farm\"") {
                sleep(Duration::from_millis(50));
            }
        }
        let (start_up, memory) = (server.restart(), server.memory() / 1e6);
        let mut times: Vec<_> = (0..100).map(|key| open(&server, format!("farm:{key}"))).collect();
        row(count(number), &[percentile(&mut times, 0.5), start_up, memory]);
    }
}
