//! What goes wrong.

use std::{rc::Rc, sync::atomic::Ordering::Relaxed, time::Duration};

use tokio::time::{Instant, sleep_until};

use super::{
    network::Weather,
    play::{Socket, pick},
    run::{MACHINES, Run},
    world::{VERSIONS, content},
};
use crate::store::CommitFault;

const FAULTS: [&str; 17] = [
    "drop messages",
    "delay messages",
    "reorder messages",
    "cut off from NATS",
    "cut off one way",
    "NATS down",
    "kill",
    "machine vanishes",
    "stop",
    "freeze",
    "fail a commit",
    "end a session",
    "cut off from PostgreSQL",
    "PostgreSQL hangs",
    "PostgreSQL down",
    "reload",
    "sign in twice",
];

/// A run has only some kinds, so that each comes often enough to meet the others.
pub fn choose() -> Vec<&'static str> {
    let mut faults = fastrand::choose_multiple(FAULTS, fastrand::usize(1..7));
    faults.extend(fastrand::bool().then_some("reload"));
    faults
}

pub async fn make(run: Rc<Run>, fault: &'static str) {
    let (machine, lasts) =
        (fastrand::usize(..MACHINES), Duration::from_millis(fastrand::u64(..pick([500, 3000, 9000]))));
    let (process, until, database) = (run.process(machine), Instant::now() + lasts, &run.database);
    let weather = |weather| run.network.lock().weather.push((weather, until));
    log::info!("FAULT {fault}: m{machine}, for {lasts:?}");
    run.count(fault);
    match fault {
        "drop messages" => weather(Weather::Drops),
        "delay messages" => weather(Weather::Delays),
        "reorder messages" => weather(Weather::Reorders),
        "cut off from NATS" => weather(Weather::Disconnected(machine)),
        "cut off one way" => weather(Weather::OneWay(machine, (machine + 1) % MACHINES)),
        "NATS down" => (0..MACHINES).map(Weather::Disconnected).for_each(weather),
        "kill" | "machine vanishes" | "stop" if process.node.borrow().is_some() => {
            match fault {
                "stop" => drop(run.call(machine, async |world| world.stop().await).await),
                "machine vanishes" => database.cut_off(machine, until),
                _ => {}
            }
            // Another fault may have ended it meanwhile, and then starts it again too.
            if process.node.borrow().is_some() {
                process.kill();
                sleep_until(until).await;
                run.clone().boot(machine).await;
            }
        }
        "freeze" => process.freeze(until),
        "fail a commit" => {
            let how = pick([CommitFault::Refused, CommitFault::Interrupted, CommitFault::AnswerLost]);
            database.fail_next_commit(machine, how);
        }
        "end a session" => database.end_session(machine),
        "cut off from PostgreSQL" => database.cut_off(machine, until),
        "PostgreSQL hangs" => database.stall(machine, until),
        "PostgreSQL down" => (0..MACHINES).for_each(|machine| {
            database.end_session(machine);
            database.cut_off(machine, until);
        }),
        "reload" => reload(&run, machine).await,
        "sign in twice" => {
            let players = &mut *run.players.borrow_mut();
            let player = fastrand::choice(players).unwrap();
            player.sockets.extend(Socket::connect(process, player.character.clone()));
        }
        _ => {}
    }
}

/// Puts the next version in every folder and reloads. If that fails, the operator puts the files back.
async fn reload(run: &Run, machine: usize) {
    if run.reloads_under_way.replace(run.reloads_under_way.get() + 1) == 0 {
        run.folder.store((run.version() + 1).min(VERSIONS - 1), Relaxed);
    }
    let content = content(run.folder.load(Relaxed));
    let plan = run.call(machine, async |world| world.reload(content, false, false).await).await;
    log::info!("the reload on m{machine} gives {plan:?}");
    if plan.is_some_and(|plan| plan.is_ok()) {
        run.count("reloads that succeeded");
    }
    if run.reloads_under_way.replace(run.reloads_under_way.get() - 1) == 1 {
        run.folder.store(run.version(), Relaxed);
    }
}
