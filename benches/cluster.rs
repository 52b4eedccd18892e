//! What a remote zone costs, and how long a cluster takes to recover. It needs PostgreSQL, NATS and Linux.

#![allow(dead_code, reason = "it uses only some of the tests' harness")]

#[path = "../tests/support/cluster.rs"]
mod cluster;
#[path = "../tests/support/nats.rs"]
mod nats;
#[path = "../tests/support/postgres.rs"]
mod postgres;
#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    fs,
    time::{Duration, Instant},
};

use cluster::Cluster;
use nats::Nats;
use serde_json::json;
use support::{Client, until};

const ROUNDS: usize = 2000;
const JOURNEYS: usize = 100;
const FAILURES: usize = 5;
const CROWD: usize = 500;
const VIEWERS: usize = 40;

fn main() {
    let nats = Nats::start("");
    let mut cluster = Cluster::start(&nats.url());
    delays(&cluster);
    costs(&cluster, &nats, 0);
    costs(&cluster, &nats, 1);
    for failure in ["TERM", "KILL", "STOP"] {
        let times = (0..FAILURES).map(|round| recovery(&mut cluster, failure, round)).collect();
        report(&format!("playing again after SIG{failure}"), times);
    }
    println!("{CROWD} players of one zone all back after SIGKILL: {:.2?}", crowd_recovery(&mut cluster));
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, high] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    println!("{what}: median {median:.2?}, 99th percentile {high:.2?}, of {}", times.len());
}

fn timed(work: impl FnOnce()) -> Duration {
    let began = Instant::now();
    work();
    began.elapsed()
}

fn go(client: &mut Client, zone: &str) {
    let zones = client.messages("zone").len();
    let was_there = client.messages("zone")[zones - 1]["name"] == zone;
    assert_eq!(client.act("go", json!({"zone": zone})), "accepted");
    client.until("the zone", |client| was_there || client.messages("zone").len() > zones);
}

fn delays(cluster: &Cluster) {
    let (mut ann, zones) = (cluster.nodes[0].join("ann"), [0, 1, 2].map(|node| cluster.zone_of(node)));
    for (what, zone) in [("its socket's node", &zones[0]), ("another node", &zones[1])] {
        go(&mut ann, zone);
        let times = (0..ROUNDS).map(|_| timed(|| assert_eq!(ann.act("stop", json!({})), "accepted")));
        report(&format!("a request to a zone on {what}"), times.collect());
    }
    ann.heard.retain(|message| message["type"] == "zone");
    report("travel between nodes", (0..JOURNEYS).map(|n| timed(|| go(&mut ann, &zones[2 - n % 2]))).collect());
    ann.send(json!({"type": "bye"}));
}

fn processor_time(process: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
    let texts = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
    Duration::from_nanos(texts.filter_map(|text| text.split(' ').next()?.parse::<u64>().ok()).sum())
}

/// One player in a zone of node 1 sets a public property many times, first alone and then with viewers all around.
/// All their sockets are on the node `gateway`.
fn costs(cluster: &Cluster, nats: &Nats, gateway: usize) {
    let zone = cluster.zone_of(1);
    let enter = |number: usize| {
        let mut client = cluster.nodes[gateway].join(&format!("viewer{gateway}-{number}"));
        go(&mut client, &zone);
        let [x, y] = if number == VIEWERS { [30, 30] } else { [15 + number % 7 * 5, 15 + number / 7 * 6] };
        cluster.nodes[1].patch(&client.id, json!({"x": x, "y": y}));
        client
    };
    let processes = [cluster.nodes[0].pid(), cluster.nodes[1].pid(), nats.pid()];
    let (mut setter, mut viewers, mut value) = (enter(VIEWERS), Vec::new(), 0);
    for count in [0, VIEWERS] {
        viewers.extend((0..count).map(enter));
        let before = processes.map(processor_time);
        for _ in 0..ROUNDS / 20 {
            let set = |_| {
                value += 1;
                setter.request(json!({"type": "set", "property": "pose", "value": value}))
            };
            let last = (0..100).map(set).reduce(|_, later| later).unwrap();
            assert_eq!(setter.answer(&last), "accepted");
            viewers.iter_mut().for_each(|viewer| viewer.until("the pose", |it| it.state(&setter.id)["pose"] == value));
        }
        let [other, zone, nats] = [0, 1, 2].map(|n| (processor_time(processes[n]) - before[n]) / (ROUNDS as u32 * 5));
        println!(
            "processor time for a request with {count} viewers on node {gateway}: node 0 {other:.1?}, node 1 {zone:.1?}, NATS {nats:.1?}"
        );
    }
    viewers.iter_mut().chain([&mut setter]).for_each(|client| client.send(json!({"type": "bye"})));
}

/// From the signal until a player of that node's zone has its view again, and a request accepted.
fn recovery(cluster: &mut Cluster, signal: &str, round: usize) -> Duration {
    let mut ann = cluster.nodes[0].join(&format!("{signal}{round}"));
    go(&mut ann, &cluster.zone_of(2));
    cluster.nodes[0].admin("POST", "/admin/save", json!(null));
    let zones = ann.messages("zone").len();
    let time = timed(|| {
        cluster.signal(2, signal);
        ann.until("its zone", |ann| ann.messages("zone").len() > zones);
        while ann.act("stop", json!({})) != "accepted" {}
    });
    ann.send(json!({"type": "bye"}));
    cluster.nodes[2].kill();
    cluster.nodes[2].start();
    cluster.await_spread(&[0, 1, 2]);
    time
}

fn crowd_recovery(cluster: &mut Cluster) -> Duration {
    let doomed = cluster.owner_of("field");
    let living = (doomed + 1) % 3;
    let join = |number: usize| {
        let client = cluster.nodes[living].join(&format!("crowd{number}"));
        cluster.nodes[living].patch(&client.id, json!({"x": number % 64, "y": number / 8}));
        client
    };
    let _crowd: Vec<_> = (0..CROWD).map(join).collect();
    let listed = cluster.nodes[living].admin("GET", "/admin/entities?zone=field&template=hero&limit=1", json!(null));
    assert!(listed["total"].as_u64() >= Some(CROWD as u64), "only {} stayed", listed["total"]);
    timed(|| {
        cluster.nodes[doomed].kill();
        until("all to be back", || {
            let zones = cluster.nodes[living].admin("GET", "/admin/zones", json!(null));
            zones["zones"][0]["players"].as_u64() >= Some(CROWD as u64)
        });
    })
}
