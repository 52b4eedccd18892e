//! Every benchmark of docs/performance.md: `cargo bench --bench suite`, with `-- crowd quiet` for some of them.
//!
//! It starts the release binary and its peers as processes, and reads their cost from `/proc`, so it needs Linux.

mod commits;
mod copies;
mod entities;
mod load;
mod players;
mod protocol;
mod server;
mod stopwatch;
mod storage;
mod table;
mod world;

use std::process::ExitCode;

use server::Peer;

#[global_allocator]
static ALLOCATOR: dormouse::Metered<mimalloc::MiMalloc> = dormouse::Metered(mimalloc::MiMalloc);

/// Each prints its own table. It is given the servers that it may compare.
type Case = fn(&[Peer]);

const CASES: [(&str, Case); 19] = [
    ("idle", entities::idle),
    ("patrol", entities::patrol),
    ("lone-patrol", stopwatch::lone_patrol),
    ("doze", players::doze),
    ("crowd", players::crowd),
    ("quiet", players::quiet),
    ("spread", players::spread),
    ("search", entities::search),
    ("scripts", entities::scripts),
    ("sleepers", entities::sleepers),
    ("saving", storage::saving),
    ("transfers", commits::transfers),
    ("parcels", commits::parcels),
    ("tables", commits::tables),
    ("copies", copies::copies),
    ("history", storage::history),
    ("large-crowd", players::large_crowd),
    ("overload", players::overload),
    ("view-limit", players::view_limit),
];

fn main() -> ExitCode {
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg.starts_with("--"));
    // `cargo test --all-targets` runs this too, without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let known =
        |arg: &&String| ["--bench", "--alone", "--json"].contains(&arg.as_str()) || CASES.iter().any(|c| c.0 == *arg);
    if let Some(unknown) = flags.iter().chain(&names).find(|arg| !known(arg)) {
        eprintln!("`{unknown}` is unknown. Usage: cargo bench --bench suite -- [--alone] [--json] [CASE]...");
        eprintln!("--alone leaves out the peers, and --json prints each row as a line of JSON.");
        eprintln!("The cases: {}.", CASES.map(|(name, _)| name).join(", "));
        return ExitCode::FAILURE;
    }
    let alone = flags.iter().any(|flag| flag == "--alone");
    if !alone && !server::install_peers() {
        eprintln!("The peers could not be installed. `--alone` runs without them.");
        return ExitCode::FAILURE;
    }
    let peers: &[Peer] = if alone { &[Peer::Dormouse] } else { &[Peer::Dormouse, Peer::Colyseus, Peer::Go, Peer::Bun] };
    rlimit::increase_nofile_limit(u64::MAX).expect("the limit on open files can be read");
    server::keep_to_own_core();
    for (name, case) in CASES.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|wanted| wanted == name)) {
        table::begin(name, flags.iter().any(|flag| flag == "--json"));
        case(peers);
    }
    ExitCode::SUCCESS
}
