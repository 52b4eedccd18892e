//! A running zone, as other threads hold it.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use actix::Addr;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tokio::{sync::oneshot, time::Instant};

use crate::{
    entity::{Chain, Host, Meters, PackedEvent},
    model::{Id, ListQuery, Name, NewEntity, Page, PaintedTile, Placed, Refusal, Snapshot, Tile, ZoneInfo},
    zone::{Call, Registry},
};

/// About how far back a zone's load looks.
const LOAD_MEMORY: Duration = Duration::from_secs(20);

/// What an admin asks of one zone.
#[derive(Clone, Serialize, Deserialize)]
pub enum Query {
    /// Checks entities to make.
    Prepare(Vec<NewEntity>),
    Plant(Vec<Snapshot>),
    List(ListQuery, usize),
    Info,
    /// Every player's entity hears it.
    Broadcast(PackedEvent),
    Solids,
    Undelete(Id),
    Painted,
}

impl Query {
    pub fn makes_entities(&self) -> bool {
        matches!(self, Self::Prepare(_) | Self::Plant(_))
    }
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// A refusal of one comes with its index.
    Prepared(Result<Vec<Snapshot>, (usize, Refusal)>),
    Done,
    Page(Page),
    Info(ZoneInfo),
    Solids(FxHashSet<Tile>),
    Painted(Vec<PaintedTile>),
}

pub struct Zone {
    pub name: Name,
    pub host: Arc<dyn Host>,
    pub meters: Arc<Meters>,
    /// Its map's objects, as they were last followed.
    pub placed: Mutex<Vec<Placed>>,
    /// Held from reading a deleted entity's record until it is spent, and by whoever closes the zone.
    pub undeleting: tokio::sync::Mutex<()>,
    pub(super) thread: usize,
    registry: Addr<Registry>,
    /// When its wakes were last counted, how many there had been, and how many a second of late.
    pace: Mutex<(Instant, u64, f64)>,
}

pub fn stopped() -> Refusal {
    Refusal::new("unavailable", "The server is shutting down.")
}

/// Calls `begin` at once. The future ends with the chain that it was given.
pub fn after<F: FnOnce(Chain)>(begin: F) -> impl Future<Output = ()> + use<F> {
    let (chain, (done, over)) = (Chain::default(), oneshot::channel());
    chain.finally(move || done.send(()).unwrap_or_default());
    begin(chain);
    async { over.await.unwrap_or_default() }
}

impl Zone {
    pub fn new(name: Name, host: Arc<dyn Host>, meters: Arc<Meters>, thread: usize, registry: Addr<Registry>) -> Self {
        Self {
            name,
            host,
            meters,
            placed: Mutex::default(),
            undeleting: ().into(),
            thread,
            registry,
            pace: (Instant::now(), 0, 0.0).into(),
        }
    }

    pub fn post(&self, call: Call) {
        Registry::post(&self.registry, &self.meters, call);
    }

    pub async fn ask<T>(&self, call: impl FnOnce(oneshot::Sender<T>) -> Call) -> Result<T, Refusal> {
        let (sender, answer) = oneshot::channel();
        self.post(call(sender));
        answer.await.map_err(|_| stopped())
    }

    pub async fn tell(&self, call: impl FnOnce(Chain) -> Call) {
        after(|chain| self.post(call(chain))).await;
    }

    /// How much work it is, where a quiet zone is 1. The steps are coarse, so that noise moves no zone.
    pub fn load(&self) -> u64 {
        let ((at, counted, pace), wakes) = (&mut *self.pace.lock(), self.meters.wakes.load(Relaxed));
        let span = at.elapsed();
        let kept = (-span.div_duration_f64(LOAD_MEMORY)).exp();
        if span >= LOAD_MEMORY / 20 {
            *pace = *pace * kept + (1.0 - kept) * (wakes - *counted) as f64 / span.as_secs_f64();
            (*at, *counted) = (*at + span, wakes);
        }
        1 + *pace as u64 / 1000 + self.meters.players.load(Relaxed) / 20 + self.meters.entities.load(Relaxed) / 50_000
    }
}
