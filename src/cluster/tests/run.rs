//! One run: three machines start, players play through faults, the faults end, and all must come to agree.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    hash::{Hash, Hasher},
    rc::Rc,
    sync::{
        Arc, Once,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    task::{LocalSet, spawn_local},
    time::{Instant, sleep},
};

use super::{
    checks, faults,
    machine::{BEGAN, Process, whereabouts},
    network::{Network, Port},
    play::{OPERATIONS, Player, Socket, pick},
    staff,
    world::content,
};
use crate::{
    cluster,
    model::Id,
    store::{Broken, FakePostgres},
    world::{Node, Options, Witness, World},
};

pub const MACHINES: usize = 3;
const PLAYERS: [&str; 4] = ["ann", "bob", "cyd", "dee"];
const STEPS: usize = 120;

/// Short, so that old entries are folded into opening balances during a run.
const HISTORY_KEPT_MS: u64 = 5000;

/// How long the cluster has to mend itself, once nothing more goes wrong.
const RECOVERY: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq)]
pub enum Breakage {
    Lock,
    Journal,
    Claim,
}

pub struct Report {
    pub failure: Option<String>,
    /// The operations that were accepted, and the faults that were made.
    pub counts: BTreeMap<&'static str, u64>,
    /// A hash of all that nodes and clients were sent.
    pub history: u64,
}

thread_local! {
    static FAILURE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Only the first is kept.
pub fn fail(why: String) {
    log::error!("{why}");
    FAILURE.with_borrow_mut(|failure| _ = failure.get_or_insert(format!("at {}: {why}", whereabouts().trim())));
}

fn has_failed() -> bool {
    FAILURE.with_borrow(Option::is_some)
}

struct Faultless;

impl Witness for Faultless {
    fn wrote(&self, _: bool) {}

    fn fault(&self, message: &str) {
        fail(format!("a behavior had a fault: {message}"));
    }
}

pub struct Run {
    pub database: FakePostgres,
    pub network: Arc<Mutex<Network>>,
    pub processes: RefCell<Vec<Rc<Process>>>,
    pub players: RefCell<Vec<Player>>,
    /// The version of the content that every machine's folder holds.
    pub folder: Arc<AtomicUsize>,
    pub reloads_under_way: Cell<usize>,
    pub staff: RefCell<staff::Record>,
    /// What all items are worth, and the entities that travel. Set once the world is ready.
    pub baseline: RefCell<Option<(i64, Vec<Id>)>>,
    counts: RefCell<BTreeMap<&'static str, u64>>,
    save_every: u64,
}

pub fn simulate(seed: u64, breakage: Option<Breakage>) -> Report {
    static WATCH_PANICS: Once = Once::new();
    // Tasks and zones survive a panic, which must not go unnoticed for that.
    WATCH_PANICS.call_once(|| {
        let print = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            BEGAN.get().inspect(|_| fail(panic.to_string()));
            print(panic);
        }));
    });
    // The first loading of the content may draw on it.
    (0..super::world::VERSIONS).for_each(|version| drop(content(version)));
    fastrand::seed(seed);
    crate::items::Journal::write_in_parts(breakage == Some(Breakage::Journal));
    let broken = [(Breakage::Lock, Broken::Lock), (Breakage::Claim, Broken::Claim)];
    let database = FakePostgres::new(broken.into_iter().find(|it| Some(it.0) == breakage).map(|it| it.1));
    let (network, processes, players, folder, reloads_under_way, staff, baseline, counts) = Default::default();
    let save_every = pick([0, 100, 1000, 5000]);
    let run = Rc::new(Run {
        database,
        network,
        processes,
        players,
        folder,
        reloads_under_way,
        staff,
        baseline,
        counts,
        save_every,
    });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    LocalSet::new().block_on(&runtime, async {
        BEGAN.set(Some(Instant::now()));
        if tokio::time::timeout(4 * RECOVERY, run.clone().whole()).await.is_err() {
            fail("something waits for ever".into());
        }
        let report = run.report();
        run.processes.take().iter().for_each(|process| process.kill());
        run.players.take().iter().flat_map(|player| &player.sockets).for_each(|socket| drop(socket.visit.take()));
        BEGAN.set(None);
        report
    })
}

impl Run {
    pub fn count(&self, what: &'static str) {
        *self.counts.borrow_mut().entry(what).or_default() += 1;
    }

    pub fn process(&self, machine: usize) -> Rc<Process> {
        self.processes.borrow()[machine].clone()
    }

    /// Calls the world of a machine. `None` if it has none, or dies meanwhile.
    pub async fn call<F: Future + 'static>(&self, machine: usize, call: impl FnOnce(World) -> F) -> Option<F::Output> {
        let process = self.process(machine);
        let world = process.world.borrow().clone()?;
        process.run(call(world)).await
    }

    /// The version of the content that the database has been fitted to.
    pub fn version(&self) -> usize {
        self.database.rows("SELECT name FROM migration").len()
    }

    /// Starts a node on a machine. As a supervisor would, it tries again if the start fails.
    pub async fn boot(self: Rc<Self>, machine: usize) {
        loop {
            let (process, run) = (Process::start(machine), self.clone());
            self.processes.borrow_mut().splice(machine..=machine, [process.clone()]).for_each(|old| old.kill());
            if process.run(run.start_node(machine, process.clone())).await != Some(None) {
                return;
            }
            process.kill();
            sleep(Duration::from_millis(500)).await;
        }
    }

    async fn start_node(self: Rc<Self>, machine: usize, process: Rc<Process>) -> Option<()> {
        let (folder, run) = (self.folder.clone(), self.clone());
        let first = content(folder.load(Relaxed));
        let (store, writer) =
            self.database.join(machine, &first, self.save_every, move || checks::after_commit(&run))?;
        spawn_local(writer);
        let options = Options {
            seed: fastrand::u64(..),
            now: 1_900_000_000_000 + BEGAN.get()?.elapsed().as_millis() as u64,
            linger_ms: 1000,
            answer_ms: 1000,
            node: format!("m{machine}"),
            witness: Some(Arc::new(Faultless)),
            ..Options::default()
        };
        store.keep_history(Some(HISTORY_KEPT_MS), options.now).await.ok()?;
        let node = Node::new(first, store, options);
        process.node.replace(Some(node.clone()));
        let reread = Box::new(move |_, _| Box::pin(std::future::ready(Ok(content(folder.load(Relaxed))))) as _);
        let world = cluster::start(node, Port(self.network.clone(), machine), reread).await.ok()?;
        process.world.replace(Some(world));
        Some(())
    }

    /// Each player without a socket dials a machine, as a client does.
    fn reconnect(&self) {
        for player in self.players.borrow_mut().iter_mut().filter(|player| player.socket().is_none()) {
            player.sockets.last().filter(|socket| socket.is_open.get()).inspect(|socket| socket.close(false));
            let machine = fastrand::usize(..MACHINES);
            log::info!("{} dials m{machine}", player.character.id);
            player.sockets.extend(Socket::connect(self.process(machine), player.character.clone()));
        }
    }

    async fn set_up(self: &Rc<Self>) -> Option<()> {
        self.processes.replace((0..MACHINES).map(Process::start).collect());
        futures_util::future::join_all((0..MACHINES).map(|machine| self.clone().boot(machine))).await;
        for name in PLAYERS {
            let sign_up = async move |world: World| world.store().character(&world.store().guest(name).await?).await;
            let character = self.call(0, sign_up).await?.ok()?;
            self.players.borrow_mut().push(Player { character, sockets: Vec::new() });
        }
        self.await_agreement().await;
        self.baseline.replace(Some(checks::baseline(self)));
        Some(())
    }

    async fn whole(self: Rc<Self>) {
        if self.set_up().await.is_none() {
            fail("the cluster does not start".into());
        }
        let faults = faults::choose();
        for _ in (0..STEPS).take_while(|_| !has_failed()) {
            if fastrand::u8(..16) == 0 {
                spawn_local(faults::make(self.clone(), fastrand::choice(&faults).unwrap()));
            }
            if fastrand::u8(..8) == 0 {
                self.reconnect();
            }
            if fastrand::u8(..5) == 0 {
                let job = pick(staff::JOBS);
                // Two clicks, which may come to two nodes.
                (0..1 + u8::from(job == "undo")).for_each(|_| drop(spawn_local(staff::work(self.clone(), job))));
            }
            for player in self.players.borrow().iter() {
                let Some(socket) = player.socket() else { continue };
                socket.answer_questions();
                match fastrand::u8(..150) {
                    0 => socket.close(fastrand::bool()),
                    1..60 => drop(socket.play(player.character.id, |operation| {
                        self.staff.borrow().forbids(player.character.id, operation)
                    })),
                    _ => {}
                }
            }
            sleep(Duration::from_millis(fastrand::u64(..pick([4, 40, 300])))).await;
        }
        self.network.lock().weather.clear();
        self.database.heal();
        self.await_agreement().await;
        checks::after_commit(&self);
    }

    async fn await_agreement(self: &Rc<Self>) {
        let deadline = Instant::now() + RECOVERY;
        while !has_failed() {
            self.reconnect();
            sleep(Duration::from_millis(400)).await;
            match checks::agreement(self).await {
                Ok(()) => return,
                Err(why) if Instant::now() > deadline => fail(why),
                Err(why) => log::debug!("not yet at rest: {why}"),
            }
        }
    }

    fn report(&self) -> Report {
        let (mut counts, mut history) = (self.counts.take(), self.network.lock().history.clone());
        for player in self.players.borrow().iter() {
            let accepted = OPERATIONS.iter().map(|it| (it.name, player.tally(it.name).1 as u64)).filter(|it| it.1 > 0);
            accepted.for_each(|(name, count)| *counts.entry(name).or_default() += count);
            for socket in &player.sockets {
                checks::protocol(player, socket).err().into_iter().for_each(fail);
                socket
                    .picture
                    .lock()
                    .messages
                    .iter()
                    .for_each(|it| (it.about(), std::mem::discriminant(it)).hash(&mut history));
            }
        }
        Report { failure: FAILURE.take(), counts, history: history.finish() }
    }
}
