//! Several real nodes in one process, in virtual time, from one seed. Only NATS and PostgreSQL are stood in for.
//!
//! `SEEDS=0..10000 cargo test --lib cluster::tests::seeds` runs many. `SEEDS=7 RUST_LOG=info` follows one.
//! To cover a new feature, add its content to `world.rs` and a line to `OPERATIONS` in `play.rs` or `JOBS` in `staff.rs`.

mod checks;
mod faults;
mod machine;
mod network;
mod play;
mod run;
mod staff;
mod world;

use std::{collections::BTreeMap, io::Write, ops::Range};

use self::run::{Breakage, simulate};

fn wanted_seeds() -> Option<Range<u64>> {
    let text = std::env::var("SEEDS").ok()?;
    let number = |text: &str| text.parse::<u64>().expect("SEEDS is one seed, or a range such as 0..1000");
    Some(text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(from, to)| number(from)..number(to)))
}

#[test]
fn seeds() {
    if std::env::var_os("RUST_LOG").is_some() {
        let line = |out: &mut env_logger::fmt::Formatter, it: &log::Record| {
            writeln!(out, "{} {}", machine::whereabouts(), it.args())
        };
        let _ = env_logger::builder().format(line).try_init();
    }
    let (seeds, mut counts, mut failures) = (wanted_seeds().unwrap_or(0..6), BTreeMap::<_, u64>::new(), 0);
    for seed in seeds.clone() {
        let report = simulate(seed, None);
        report.counts.into_iter().for_each(|(what, count)| *counts.entry(what).or_default() += count);
        if seed % 500 == 499 {
            eprintln!("up to seed {seed}: {failures} failed");
        }
        failures += report.failure.inspect(|failure| eprintln!("SEEDS={seed} fails: {failure}")).iter().count();
    }
    eprintln!("seeds {seeds:?}: {counts:?}");
    assert_eq!(failures, 0, "each is printed above, with the SEEDS that repeats it");
    if seeds.count() >= 6 {
        let names = play::OPERATIONS.iter().map(|it| it.name).chain(staff::JOBS);
        let idle: Vec<_> = names.filter(|name| !counts.contains_key(*name)).collect();
        assert_eq!(idle, [""; 0], "these operations were never accepted");
    }
}

#[test]
fn a_seed_repeats_exactly() {
    let history = |seed| simulate(seed, None).history;
    let [first, other, again] = [100, 101, 100].map(history);
    assert!(first == again && first != other);
}

#[track_caller]
fn assert_caught(breakage: Breakage, by: &[&str]) {
    let mut others = Vec::new();
    let is_noticed = |failure: &String| by.iter().any(|check| failure.contains(check));
    let mut failures = (0..60).filter_map(|seed| simulate(seed, Some(breakage)).failure);
    let noticed = failures.by_ref().inspect(|failure| others.push(failure.clone())).find(is_noticed);
    assert!(noticed.is_some(), "no seed noticed, but for {others:#?}");
}

#[test]
fn a_lock_that_two_nodes_can_hold_is_caught() {
    assert_caught(Breakage::Lock, &["in the world 2 times", "items are worth", "has an object twice"]);
}

#[test]
fn a_transfer_that_is_written_in_parts_is_caught() {
    assert_caught(Breakage::Journal, &["items are worth"]);
}

#[test]
fn an_arrival_that_can_be_claimed_twice_is_caught() {
    assert_caught(Breakage::Claim, &["in the world 2 times"]);
}
