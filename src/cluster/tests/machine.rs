//! A process: a set of tasks that can be frozen or killed as one.

use std::{
    cell::{Cell, RefCell},
    future::poll_fn,
    pin::pin,
    rc::Rc,
    sync::Arc,
    task::Poll,
};

use tokio::{
    sync::{mpsc, oneshot},
    task::{JoinHandle, LocalSet, spawn_local},
    time::{Instant, sleep_until},
};

use crate::world::{Node, World};

thread_local! {
    pub static BEGAN: Cell<Option<Instant>> = const { Cell::new(None) };
    static RUNNING: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The virtual time and the machine, for a line of the log.
pub fn whereabouts() -> String {
    let ms = BEGAN.get().map_or(0, |began| began.elapsed().as_millis());
    format!("{ms:>6} ms {}", RUNNING.get().map_or("  ".into(), |machine| format!("m{machine}")))
}

pub struct Process {
    jobs: mpsc::UnboundedSender<Box<dyn FnOnce()>>,
    task: JoinHandle<()>,
    frozen_until: Rc<Cell<Instant>>,
    pub node: RefCell<Option<Arc<Node>>>,
    /// Set once it has started.
    pub world: RefCell<Option<World>>,
}

impl Process {
    pub fn start(machine: usize) -> Rc<Self> {
        let (jobs, mut inbox) = mpsc::unbounded_channel::<Box<dyn FnOnce()>>();
        let frozen_until = Rc::new(Cell::new(Instant::now()));
        let (tasks, until) = (LocalSet::new(), frozen_until.clone());
        tasks.spawn_local(async move {
            while let Some(job) = inbox.recv().await {
                job();
            }
        });
        let task = spawn_local(async move {
            let mut tasks = pin!(tasks);
            let mut run_until_frozen = |context: &mut std::task::Context| {
                if Instant::now() < until.get() {
                    return Poll::Ready(());
                }
                RUNNING.set(Some(machine));
                let _ = tasks.as_mut().poll(context);
                RUNNING.set(None);
                Poll::Pending
            };
            loop {
                poll_fn(&mut run_until_frozen).await;
                sleep_until(until.get()).await;
            }
        });
        Rc::new(Self { jobs, task, frozen_until, node: None.into(), world: None.into() })
    }

    /// Starts a task in the process at once. The future gives `None` if the process dies first.
    pub fn run<F: Future + 'static>(&self, work: F) -> impl Future<Output = Option<F::Output>> + use<F> {
        let (sender, result) = oneshot::channel();
        let _ = self.jobs.send(Box::new(|| drop(spawn_local(async { sender.send(work.await) }))));
        async { result.await.ok() }
    }

    pub fn freeze(&self, until: Instant) {
        self.frozen_until.set(until);
    }

    pub fn kill(&self) {
        self.freeze(Instant::now() + std::time::Duration::from_secs(1));
        self.task.abort();
        self.world.take();
        // Zones and their node hold each other.
        self.node.take().inspect(|node| node.close_all());
    }
}
