//! Opening, loading, pausing and closing zones.

use std::{hash::BuildHasher, mem::take, sync::Arc};

use actix::{Addr, Arbiter, ArbiterHandle};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{
    map_objects::Edits,
    node::{Node, after, stopped},
};
use crate::{
    content::Content,
    entity::{Chain, Meters, SpawnRecord, ZoneContent},
    model::{Name, Placed, Refusal, suggest},
    zone::{Call, Registry},
};

/// How many entities a zone starts between two chances to do anything else.
const BEGIN_BATCH: usize = 4096;

pub struct Zone {
    pub name: Name,
    registry: Addr<Registry>,
    pub meters: Arc<Meters>,
    /// Its map's objects, as they were last followed.
    pub placed: Mutex<Vec<Placed>>,
}

impl Zone {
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
}

pub fn ground(content: &Content, zone: &str, edits: &Edits) -> ZoneContent {
    let (rules, zone) = (content.rules.clone(), &content.zones[zone]);
    ZoneContent { rules, terrain: zone.terrain.clone(), map_url: zone.map_url.clone(), names: edits.names() }
}

pub fn no_such_zone<'a>(name: &str, known: impl Iterator<Item = &'a Name>) -> Refusal {
    Refusal::new("no_such_target", format!("there is no zone `{name}`{}", suggest(name, known)))
}

impl Node {
    pub fn zones(&self) -> Vec<Arc<Zone>> {
        self.zones.read().values().cloned().collect()
    }

    pub fn zone(&self, name: &str) -> Result<Arc<Zone>, Refusal> {
        let zones = self.zones.read();
        zones.get(name).cloned().ok_or_else(|| no_such_zone(name, zones.keys()))
    }

    /// The next thread in turn.
    fn arbiter(&self) -> Option<ArbiterHandle> {
        let index = self.zones.read().len().checked_rem(self.options.threads)?;
        let mut arbiters = self.arbiters.lock();
        while arbiters.len() <= index {
            arbiters.push(Arbiter::new());
        }
        Some(arbiters[index].handle())
    }

    /// Starts a zone, paused and empty.
    pub fn open_zone(self: &Arc<Self>, name: &Name, ground: ZoneContent) -> Arc<Zone> {
        let seed = self.options.seed ^ rustc_hash::FxBuildHasher.hash_one(name);
        let (meters, arbiter) = (Arc::new(Meters::default()), self.arbiter());
        let host = self.cluster.get().map_or_else(|| self.clone() as _, |cluster| cluster.host_of(name));
        let registry = Registry::open(arbiter.as_ref(), name.clone(), ground, host, (self.clock, seed), meters.clone());
        let zone = Arc::new(Zone { name: name.clone(), registry, meters, placed: Mutex::default() });
        self.zones.write().insert(name.clone(), zone.clone());
        zone
    }

    /// Opens a zone, paused, with what was saved of it. Gives the map's edits to entities that are elsewhere.
    pub async fn load_zone(self: &Arc<Self>, name: &Name, content: &Content) -> Result<Edits, Refusal> {
        let loaded = Arc::new(Mutex::new(Vec::new()));
        let gathering = loaded.clone();
        let placed = self.store.load_zone(name, move |batch| gathering.lock().push(batch)).await?;
        // Those on their way from another node have rows here already, but come in as arrivals.
        let awaited = match self.cluster.get() {
            Some(_) => self.store.awaited_at(name.clone()).await?,
            None => Default::default(),
        };
        let mut edits = Edits::between(name, &placed, content, &**self);
        let zone = self.open_zone(name, ground(content, name, &edits));
        let batches = take(&mut *loaded.lock());
        let mut records =
            batches.into_iter().flatten().filter(|record| !awaited.contains(&record.snapshot.id)).peekable();
        while records.peek().is_some() {
            let mut changes = Vec::new();
            let batch = records.by_ref().take(BEGIN_BATCH).map(SpawnRecord::loaded);
            let seeds = batch.filter_map(|seed| edits.apply_to(seed, &content.rules, &mut changes)).collect();
            zone.tell(|chain| Call::Begin(seeds, changes, chain)).await;
        }
        self.plant_fresh(&mut edits).await;
        Ok(edits)
    }

    /// Waits until every zone has done what the call asks.
    pub async fn tell_all(&self, call: impl Fn(Chain) -> Call) {
        after(|chain| self.zones().iter().for_each(|zone| zone.post(call(chain.clone())))).await;
    }

    /// Twice, since a traveller may reach a zone after that zone has paused.
    pub async fn pause_all(&self) {
        self.tell_all(Call::Pause).await;
        self.tell_all(Call::Pause).await;
    }

    pub async fn resume_all(&self) {
        self.zones().iter().for_each(|zone| zone.post(Call::Resume));
        self.tell_all(Call::Barrier).await;
    }

    pub fn close_zone(&self, name: &str) {
        let zone = self.zones.write().remove(name);
        zone.iter().for_each(|zone| zone.post(Call::Stop));
    }

    pub fn close_all(&self) {
        self.zones().iter().for_each(|zone| self.close_zone(&zone.name));
    }
}
