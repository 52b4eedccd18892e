//! Durable transfers, scripts' commits, parcels and tables, on SQLite. The server has both cores.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::{
    load::{Player, Swarm, Tally, run},
    protocol::Protocol,
    server::{Peer, Server, Setup},
    table::{count, head, percentile, row},
    world::{START, grid, side_for},
};

const TIME: Duration = Duration::from_secs(5);

fn setup(players: usize) -> Setup {
    let setup = Setup::new(Peer::Dormouse, side_for(players.div_ceil(2), 20)).on_sqlite().on_both_cores();
    setup.with("DORMOUSE_LIMITS_REQUESTS_PER_SECOND", 0)
}

fn action(name: &str, args: Value) -> Value {
    json!({ "type": "action_requested", "req": 1, "action": name, "args": args })
}

fn gift(players: &[Player], from: usize) -> Value {
    let (target, args) = (players[from ^ 1].id(), json!({ "item": "coin", "count": 1 }));
    json!({ "type": "interaction_requested", "req": 1, "target": target, "interaction": "give", "args": args })
}

/// Each player sends their request again as soon as it is answered. Gives the server's CPU seconds too.
async fn keep_asking(server: &Server, swarm: &mut Swarm, requests: Vec<Value>) -> (Tally, f64) {
    let requests: Vec<_> = requests.iter().map(|request| Message::text(request.to_string())).collect();
    swarm.settle().await;
    let (began, cpu) = (Instant::now(), server.cpu());
    while began.elapsed() < TIME {
        for (player, request) in swarm.players.iter_mut().zip(&requests).filter(|(player, _)| player.is_answered()) {
            player.ask(request.clone()).await;
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    let tally = swarm.take_tally();
    assert_eq!(tally.accepted, tally.answer_ms.len(), "a request was refused\n{}", server.log());
    (tally, server.cpu() - cpu)
}

/// So many players do that, standing in pairs.
fn flood(server: &Server, number: usize, request: impl Fn(&[Player], usize) -> Value) -> (Tally, f64) {
    run(async {
        let tiles = grid(number / 2, 20).flat_map(|tile| [tile; 2]).collect();
        let mut swarm = Swarm::join(server, Protocol::Json, tiles).await;
        let requests = (0..number).map(|at| request(&swarm.players, at)).collect();
        keep_asking(server, &mut swarm, requests).await
    })
}

fn report(label: String, (mut tally, cpu): (Tally, f64)) {
    let (done, [median, p99]) = (tally.accepted as f64, [0.5, 0.99].map(|it| percentile(&mut tally.answer_ms, it)));
    row(label, &[done / TIME.as_secs_f64(), cpu * 1e6 / done, median, p99]);
}

pub fn transfers(_: &[Peer]) {
    head(&["Players", "Durable a second", "CPU, µs each", "Answered, median ms", "Answered, p99 ms"]);
    for (number, history) in [(500, true), (500, false), (5000, true)] {
        let server = setup(number).with("DORMOUSE_HISTORY", history).start();
        let label = format!("{}, gifts{}", count(number), if history { "" } else { ", with no history" });
        report(label, flood(&server, number, gift));
    }
    let server = setup(500).with_services().start();
    let swap = |players: &[Player], from: usize| action("swap", json!({ "other": players[from ^ 1].id() }));
    report("500, a script's commit of three steps".into(), flood(&server, 500, swap));
}

/// Each player posts coins to a crate of their own in another zone. The time ends when the last has arrived.
pub fn parcels(_: &[Peer]) {
    head(&["Players", "Parcels a second", "CPU, µs each"]);
    for (number, times) in [(50, 1), (500, 1), (500, 10)] {
        let server = setup(number).with_services().start();
        let wanted = vec![json!({ "template": "crate", "zone": "far", "x": 1, "y": 1 }); number];
        let crates = server.send("POST", "/admin/entities", &wanted.into())["ids"].take();
        let (tally, cpu) = flood(&server, number, |_, at| action("post", json!({ "to": crates[at], "times": times })));
        let (ended, cpu_then) = (Instant::now(), server.cpu());
        let crates: Vec<_> = crates.as_array().unwrap().iter().map(|id| id.as_str().unwrap()).collect();
        for id in &crates {
            while server.send("GET", &format!("/admin/parcels?to={id}"), &json!({}))["parcels"] != json!([]) {
                sleep(Duration::from_millis(1));
            }
        }
        let (seconds, cpu) = ((TIME + ended.elapsed()).as_secs_f64(), cpu + server.cpu() - cpu_then);
        let coins = |id: &&str| {
            let found = server.send("GET", &format!("/admin/entities/{id}"), &json!({}));
            found["items"][0]["count"].as_u64().unwrap_or(0) as usize
        };
        let arrived: usize = crates.iter().map(coins).sum();
        assert!(
            (tally.accepted..=tally.accepted + number).contains(&(arrived / times)),
            "{arrived} of {}",
            tally.accepted
        );
        row(format!("{number}, with {times} in a commit"), &[arrived as f64 / seconds, cpu * 1e6 / arrived as f64]);
    }
}

/// One player calls the service, so each time includes a round trip over the socket and two turns of the player's script.
pub fn tables(_: &[Peer]) {
    head(&["Rows, median ms", "A write", "The top ten", "A rank", "Bytes a row"]);
    for rows in [100_000, 1_000_000] {
        let server = setup(1).with_services().start();
        let (before, scores) = (server.memory(), server.send("GET", "/admin/entities?template=scores", &json!({})));
        let path = format!("/admin/entities/{}", scores["entities"][0]["id"].as_str().unwrap());
        server.send("PATCH", &path, &json!({ "set": { "wanted": rows } }));
        while server.send("GET", &path, &json!({}))["state"]["filled"] != rows {
            assert_eq!(server.metric("faults_total"), 0.0, "{}", server.log());
            sleep(Duration::from_millis(200));
        }
        server.send("POST", "/admin/save", &json!({}));
        let bytes = (server.memory() - before) / rows as f64;
        let mut figures = run(async {
            let (mut swarm, mut medians) = (Swarm::join(&server, Protocol::Json, vec![START]).await, Vec::new());
            for name in ["write", "top_ten", "rank"] {
                let (mut tally, _) =
                    keep_asking(&server, &mut swarm, vec![action("ask", json!({ "name": name }))]).await;
                medians.push(percentile(&mut tally.answer_ms, 0.5));
            }
            medians
        });
        figures.push(bytes);
        row(count(rows), &figures);
    }
}
