//! Finds a world's exploits and faults with no test from its author.
//!
//! Bots play in the simulator and note each different thing that a request did, as a *case*. The *probes* then set
//! each case up again in a fresh world, and race it, crash it, or join it with others into a round. What they find is
//! shrunk and written as a test, and is reported only if that test fails.

mod bots;
mod case;
mod economy;
mod finding;
mod flows;
mod game;
mod guide;
mod page;
mod probes;
mod step;
mod workers;
mod writer;

use std::sync::Arc;

use serde::Serialize;

use self::{bots::Session, guide::Guide, workers::Workers};
pub use self::{
    economy::{Economy, duration, largest},
    finding::Finding,
    page::page,
    workers::Progress,
};
use crate::{
    content::Content,
    model::{Millis, Refusal},
};

/// How many bots share a world. Worlds are what is spread over the cores.
const BOTS_IN_A_WORLD: usize = 3;

/// A longer run begins a new world each day, since all that happens in one is kept for replays.
const LONGEST_SESSION: Millis = 24 * economy::HOUR;

pub struct Options {
    pub players: usize,
    pub hours: f64,
    pub seed: u64,
}

#[derive(Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// What the bots came across, but no replay could show again.
    pub unconfirmed: Vec<String>,
    pub economy: Economy,
}

pub fn run(content: &Arc<Content>, options: &Options, progress: &dyn Progress) -> Result<Report, Refusal> {
    let (guide, workers) = (Guide::new(content.clone())?, Workers(progress));
    let (mut chance, mut sessions) = (fastrand::Rng::with_seed(options.seed), Vec::new());
    let ms = (options.hours * economy::HOUR as f64) as Millis;
    for begun in (0..ms).step_by(LONGEST_SESSION as usize) {
        for first in (0..options.players).step_by(BOTS_IN_A_WORLD) {
            let bots = BOTS_IN_A_WORLD.min(options.players - first);
            sessions.push((bots, LONGEST_SESSION.min(ms - begun), chance.u64(..)));
        }
    }
    let (mut cases, mut economy) = (case::Cases::default(), Economy::new(options.players, options.hours));
    // In batches, so that a long run holds only a few sessions' steps at a time.
    for (number, batch) in sessions.chunks(64).enumerate() {
        let play = |(bots, ms, seed): &_| Session::play(&guide, *bots, *ms, *seed);
        for played in workers.map_part("Playing", batch, (number * 64, sessions.len()), play) {
            let (found, measured) = played?;
            cases.absorb(found);
            economy.absorb(measured);
        }
    }
    economy.finish(&guide);
    let (findings, unconfirmed) = probes::run(&guide, &cases, &workers);
    Ok(Report { findings, unconfirmed, economy })
}
