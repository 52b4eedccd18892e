//! What players cost, and how long they wait.

use std::time::Instant;

use crate::{
    entities::SETTLING,
    load::{Gait, OBSERVERS, Readers, Swarm, Tally, run},
    protocol::Protocol,
    server::{Peer, Peer::*, Server, Setup, among, cpu_of},
    table::{count, head, percentile, row},
    world::{START, grid, side_for},
};

const WARM_UP_SECONDS: usize = 2;
const SECONDS: usize = 8;

fn usual_protocol(peer: Peer) -> Protocol {
    if peer == Colyseus { Protocol::Colyseus } else { Protocol::Json }
}

fn median_and_p99(delays: &mut [f64]) -> [f64; 2] {
    [percentile(delays, 0.5), percentile(delays, 0.99)]
}

/// What a march cost.
struct Cost {
    /// The server's CPU seconds: in all, and in the kernel.
    cpu: f64,
    kernel: f64,
    /// The load generator's. Near the whole of its core, it is what limits the row.
    generator: f64,
    /// How far the server's resident size grew in the second half.
    growth: f64,
}

fn share_of_a_core(seconds: f64) -> f64 {
    seconds * 100.0 / SECONDS as f64
}

async fn measure(server: &Server, swarm: &mut Swarm, gait: Gait) -> (Tally, Cost) {
    swarm.settle().await;
    swarm.march(gait, WARM_UP_SECONDS).await;
    swarm.settle().await;
    let (cpu, kernel, generator) = (server.cpu(), server.kernel_cpu(), cpu_of(std::process::id()));
    swarm.march(gait, SECONDS / 2).await;
    let resident = server.resident();
    swarm.march(gait, SECONDS / 2).await;
    let (growth, tally) = (server.resident() - resident, swarm.settle().await);
    let generator = cpu_of(std::process::id()) - generator;
    (tally, Cost { cpu: server.cpu() - cpu, kernel: server.kernel_cpu() - kernel, generator, growth })
}

/// Marches a crowd in which each sees `in_view`, itself included. Also gives the share of steps that came as messages.
fn march_crowd(
    setup: Setup,
    protocol: Protocol,
    tiles: Vec<(usize, usize)>,
    gait: Gait,
    in_view: usize,
) -> (Tally, Cost, f64) {
    let (server, number) = (setup.start(), tiles.len());
    run(async {
        let mut swarm = Swarm::join_with(&server, protocol, tiles, Readers::Observers).await;
        let (tally, cost) = measure(&server, &mut swarm, gait).await;
        assert!(protocol == Protocol::Colyseus || tally.accepted == tally.requests, "a request was not accepted");
        swarm.check_pictures(in_view);
        let owed = (tally.steps * swarm.observers() * in_view / number) as f64;
        let delivered = tally.moves as f64 / owed * 100.0;
        (tally, cost, delivered)
    })
}

fn delays(tally: &mut Tally) -> Vec<f64> {
    [median_and_p99(&mut tally.seen_ms), median_and_p99(&mut tally.answer_ms)].concat()
}

const DELAYS: [&str; 4] = ["Seen, median ms", "Seen, p99 ms", "Answered, median ms", "Answered, p99 ms"];
const GENERATOR: &str = "Generator, % of its core";

const FORMATS: [(&str, Protocol); 3] =
    [("binary 2", Protocol::Binary2), ("JSON", Protocol::Json), ("binary 1", Protocol::Binary1)];

fn crowd_head() {
    let costs = ["CPU, µs a move and viewer", "In the kernel", "Delivered, %", "Bytes a delivery"];
    head(&[&["Players in view of each other"][..], &costs, &DELAYS, &[GENERATOR]].concat());
}

fn crowd_row(label: &str, setup: Setup, protocol: Protocol, number: usize) {
    let (mut tally, cost, delivered) =
        march_crowd(setup, protocol, vec![START; number], Gait::steps_a_second(2), number);
    let micros_each = 1e6 / (tally.steps * number) as f64;
    let costs = [cost.cpu * micros_each, cost.kernel * micros_each, delivered, tally.bytes as f64 / tally.moves as f64];
    row(
        format!("{label}, {}", count(number)),
        &[&costs[..], &delays(&mut tally), &[share_of_a_core(cost.generator)]].concat(),
    );
}

pub fn crowd(peers: &[Peer]) {
    crowd_head();
    for (format, protocol) in FORMATS {
        crowd_row(&format!("Dormouse, {format}"), Setup::new(Dormouse, 128), protocol, 500);
    }
    let patient = Setup::new(Dormouse, 128).with("DORMOUSE_FLUSH_MS", 50);
    crowd_row("Dormouse, binary 2, `flush_ms = 50`", patient, Protocol::Binary2, 500);
    for peer in among(peers, [Colyseus, Bun]) {
        crowd_row(&format!("{peer:?}"), Setup::new(peer, 128), usual_protocol(peer), 500);
    }
}

/// Ten times the deliveries of [`crowd`], and then 36 times.
pub fn large_crowd(peers: &[Peer]) {
    crowd_head();
    for number in [1600, 3000] {
        for (format, protocol) in FORMATS {
            crowd_row(&format!("Dormouse, {format}"), Setup::new(Dormouse, 128), protocol, number);
        }
        for peer in among(peers, [Colyseus]) {
            crowd_row("Colyseus", Setup::new(peer, 128), Protocol::Colyseus, number);
        }
    }
}

/// Crowds that run, at eight steps a second each. In JSON and binary 1, sending every step would take two cores.
pub fn overload(_: &[Peer]) {
    let costs = ["Share of a core, %", "Delivered, %", "Growth in 4 s, MB"];
    head(&[&["Players who run in view of each other"][..], &costs, &DELAYS, &[GENERATOR]].concat());
    for ((format, protocol), number) in FORMATS.into_iter().zip([2500, 2500, 2200]) {
        let gait = Gait { requests_a_second: 1, steps: 8, weaves: false };
        let (mut tally, cost, delivered) =
            march_crowd(Setup::new(Dormouse, 128), protocol, vec![START; number], gait, number);
        let costs = [share_of_a_core(cost.cpu), delivered, cost.growth / 1e6];
        let figures = [&costs[..], &delays(&mut tally), &[share_of_a_core(cost.generator)]].concat();
        row(format!("{format}, {}", count(number)), &figures);
    }
}

/// They stand six to a tile, and take a step a second. When they weave, each one's nearest keep changing.
pub fn view_limit(_: &[Peer]) {
    const LIMIT: usize = 250;
    let costs = ["Share of a core, %", "Bytes a second to each"];
    head(&[&["10,000 players who each see 250"][..], &costs, &DELAYS, &[GENERATOR]].concat());
    for (label, weaves) in [("In formation", false), ("Weaving", true)] {
        let tiles = (0..10_000).map(|number| (5 + number % 40, 40 + number / 40 % 40)).collect();
        let gait = Gait { weaves, ..Gait::steps_a_second(1) };
        let setup = Setup::new(Dormouse, 128).with_view_limit(LIMIT);
        let (mut tally, cost, _) = march_crowd(setup, Protocol::Binary2, tiles, gait, LIMIT + 1);
        let costs = [share_of_a_core(cost.cpu), (tally.bytes / OBSERVERS / SECONDS) as f64];
        row(label, &[&costs[..], &delays(&mut tally), &[share_of_a_core(cost.generator)]].concat());
    }
}

pub fn quiet(peers: &[Peer]) {
    head(&["Ten players", "Seen, median ms", "Seen, p99 ms", "Answered, median ms", "Answered, p99 ms"]);
    for peer in among(peers, [Dormouse, Colyseus, Bun]) {
        let server = Setup::new(peer, 128).start();
        let mut tally = run(async {
            let mut swarm = Swarm::join(&server, usual_protocol(peer), vec![START; 10]).await;
            // Not a divisor of a peer's patch interval, or every request would fall at the same point in it.
            measure(&server, &mut swarm, Gait::steps_a_second(3)).await.0
        });
        row(
            format!("{peer:?}"),
            [median_and_p99(&mut tally.seen_ms), median_and_p99(&mut tally.answer_ms)].as_flattened(),
        );
    }
}

pub fn spread(_: &[Peer]) {
    head(&[["Players 20 tiles apart", "Share of a core, %", "Bytes each", "Viewers of a step"], DELAYS].concat());
    for number in [1000, 10_000] {
        let server = Setup::new(Dormouse, side_for(number, 20)).start();
        let before = server.memory();
        let (mut tally, cpu, bytes) = run(async {
            let mut swarm = Swarm::join(&server, Protocol::Json, grid(number, 20).collect()).await;
            let (tally, Cost { cpu, .. }) = measure(&server, &mut swarm, Gait::steps_a_second(1)).await;
            (tally, cpu, server.memory() - before)
        });
        assert_eq!(tally.accepted, tally.requests);
        let costs = [share_of_a_core(cpu), bytes / number as f64, tally.moves as f64 / tally.requests as f64];
        row(count(number), &[&costs[..], &delays(&mut tally)].concat());
    }
}

pub fn doze(peers: &[Peer]) {
    head(&["Enemies, with 100 players among them", "Enemies' steps a second", "CPU, ms a second"]);
    let measure = |label: &str, peer: Peer, template: &str, number: usize, gap: usize| {
        let server = Setup::new(peer, side_for(number, gap)).with("VIEWS", 1).start();
        server.fill(template, grid(number, gap));
        let tiles = grid(100, number.isqrt() * gap / 10).map(|(x, y)| (x + 40, y + 40)).collect();
        run(async {
            let mut swarm = Swarm::join(&server, usual_protocol(peer), tiles).await;
            swarm.march(Gait::steps_a_second(1), SETTLING.as_secs() as usize).await;
            swarm.take_tally();
            let (steps, cpu, began) = (server.metric("steps_total"), server.cpu(), Instant::now());
            swarm.march(Gait::steps_a_second(1), SECONDS).await;
            let (cpu, seconds) = (server.cpu() - cpu, began.elapsed().as_secs_f64());
            let steps = server.metric("steps_total") - steps - swarm.take_tally().accepted as f64;
            row(format!("{label}, {}", count(number)), &[steps / seconds, cpu * 1e3 / seconds]);
        });
    };
    measure("Dormouse", Dormouse, "wolf", 100_000, 7);
    measure("Dormouse, `doze`", Dormouse, "dozing_wolf", 100_000, 7);
    among(peers, [Colyseus]).for_each(|peer| measure("Colyseus", peer, "wolf", 100_000, 7));
    measure("Dormouse, `doze`", Dormouse, "dozing_wolf", 1_000_000, 4);
}
