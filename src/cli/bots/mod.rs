//! `dormouse bots`: many clients on one thread, for load tests and soaks.

mod bot;
mod kit;
mod link;
mod mind;
mod report;

use std::{
    cell::RefCell,
    rc::Rc,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashMap;
use tokio::{
    sync::{Semaphore, watch},
    task::{JoinSet, LocalSet},
};

use self::{link::Server, mind::Pastime, report::Tally};
use super::output::{Outcome, out};
use crate::model::Tile;

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// Play many clients against a server, and print rates and delays
#[derive(clap::Args)]
pub struct Args {
    /// The server, such as http://127.0.0.1:8080
    url: String,
    /// How many players
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// How long to play, once all have joined
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = positive)]
    seconds: f64,
    /// Requests a second from each player
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = positive)]
    rate: f64,
    /// What the players do
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "walk,chop,chat")]
    play: Vec<Pastime>,
    /// Use the binary subprotocol
    #[arg(long)]
    binary: bool,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.001..=1e6).contains(number)).ok_or("give a number from 0.001 to 1000000")
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Joining,
    Playing,
    Over,
}

/// What the bots share.
struct Swarm {
    args: Args,
    server: Server,
    /// Keeps this run's names apart from an earlier run's.
    tag: u32,
    door: Semaphore,
    phase: watch::Sender<Phase>,
    tally: RefCell<Tally>,
    /// Each player's latest single step and when it was asked for, so that others can time its arrival.
    steps: RefCell<FxHashMap<Rc<str>, (Tile, Instant)>>,
}

pub fn run(args: Args) -> Outcome {
    // If this fails and it matters, the bot that runs out of descriptors says so.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let swarm = Swarm {
        server: Server::find(&args.url)?,
        args,
        tag: fastrand::u32(..),
        door: Semaphore::new(link::JOINING_AT_ONCE),
        phase: watch::Sender::new(Phase::Joining),
        tally: RefCell::default(),
        steps: RefCell::default(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    LocalSet::new().block_on(&runtime, conduct(Rc::new(swarm)))
}

async fn conduct(swarm: Rc<Swarm>) -> Outcome {
    let (count, mut bots) = (swarm.args.count, JoinSet::new());
    for number in 0..count {
        bots.spawn_local(bot::live(swarm.clone(), number));
    }

    let bar = progress_bar("Joining", count.into());
    while swarm.tally.borrow().joins < count.into() {
        bar.set_position(swarm.tally.borrow().joins);
        if let Ok(Some(Ok(Err(why)))) = tokio::time::timeout(PROGRESS_EVERY, bots.join_next()).await {
            return Err(format!("{why} ({} of {count} bots had joined)", swarm.tally.borrow().joins).into());
        }
    }
    drop(bar);

    swarm.tally.take();
    swarm.phase.send_replace(Phase::Playing);
    let (began, length) = (Instant::now(), Duration::from_secs_f64(swarm.args.seconds));
    let (bar, mut interrupt) = (progress_bar("Playing", length.as_secs()), std::pin::pin!(tokio::signal::ctrl_c()));
    while let Some(left) = length.checked_sub(began.elapsed()) {
        bar.set_position(began.elapsed().as_secs());
        bar.set_message(swarm.tally.borrow().in_brief(began.elapsed()));
        if tokio::time::timeout(left.min(PROGRESS_EVERY), &mut interrupt).await.is_ok() {
            break;
        }
    }
    drop(bar);

    let report = swarm.tally.borrow().report(count, began.elapsed());
    swarm.phase.send_replace(Phase::Over);
    let _ = tokio::time::timeout(Duration::from_secs(5), bots.join_all()).await;
    if swarm.args.json {
        out(serde_json::to_string(&report)?);
    } else {
        out(report.to_string().trim_end());
    }
    Ok(())
}

/// It shows only on a terminal, and clears itself when dropped.
fn progress_bar(stage: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:>12.green.bold} [{bar:25}] {pos}/{len} {msg}");
    ProgressBar::new(length).with_style(style.expect("the template is fixed").progress_chars("=> ")).with_prefix(stage)
}
