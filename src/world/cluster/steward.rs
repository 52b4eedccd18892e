//! Taking zones, and giving them up.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use futures_util::future::join_all;
use tokio::time::{Instant, sleep, timeout};

use super::{
    Cluster, TICK,
    item::{Item, NodeId},
    link::SILENT_TICKS,
    shares::share,
    tenancy::{Phase, Tenancy},
};
use crate::{
    entity::Command,
    model::{Name, Refusal, ServerMessage},
    store::Roster,
    zone::Call,
};

/// A zone that nobody has taken for this long is taken by any node, whatever its share.
const ORPHAN_WAIT: Duration = Duration::from_millis(1500);

/// After a zone would not load, or had to be taken beyond this node's share, it is left alone for this long.
const RESPITE: Duration = Duration::from_secs(10);

/// How long a node that stops waits to see its zones taken.
const SUCCESSOR_WAIT: Duration = Duration::from_secs(3);

/// How long a zone that is being handed over waits for its players to leave it. The rest are loaded as saved.
const DEPARTURE_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Memory {
    free_since: BTreeMap<Name, Instant>,
    failed_at: BTreeMap<Name, Instant>,
    adopted_at: Option<Instant>,
}

impl Cluster {
    pub(super) fn follow_roster(self: &Arc<Self>, roster: Roster) {
        let gone = self.courier.follow(&roster.members);
        if roster.awaited.iter().any(|zone| self.is_open(zone)) && self.gate.try_read().is_ok() {
            self.spawn(|cluster| async move { cluster.collect().await });
        }
        *self.roster.write() = roster;
        self.sort_held(&mut self.mailroom.lock());
        gone.into_iter().for_each(|peer| self.start_over_with(peer));
        self.roster_read.notify_waiters();
    }

    pub(super) async fn take_first_share(self: &Arc<Self>) -> Result<(), Refusal> {
        self.follow_roster(self.node.store.roster(self.node.content()).await?);
        if !self.meet_the_others().await {
            log::warn!("some nodes cannot be heard; all must use the same NATS server, or servers of one NATS cluster");
        }
        self.balance(&mut Memory::default()).await
    }

    pub(super) async fn meet_the_others(&self) -> bool {
        let deadline = Instant::now() + TICK * SILENT_TICKS;
        let met = || self.roster.read().members.keys().all(|node| self.courier.reaches(*node));
        while !met() && Instant::now() < deadline {
            sleep(TICK / 25).await;
        }
        met()
    }

    pub(super) async fn keep_balance(self: Arc<Self>) {
        let mut memory = Memory::default();
        loop {
            self.roster_read.notified().await;
            if let Err(refusal) = self.balance(&mut memory).await {
                log::error!("{refusal}");
            }
        }
    }

    /// The nodes that may be given zones, each with how many it has, and the zones that nobody has.
    fn survey(&self) -> (BTreeMap<NodeId, usize>, Vec<Name>) {
        let (roster, mine) = (self.roster.read().clone(), self.held_zones());
        let willing = roster.members.iter().filter(|(node, member)| !member.leaving && self.courier.reaches(**node));
        let (mut counts, mut free) = (willing.map(|(node, _)| (*node, 0)).collect::<BTreeMap<_, _>>(), Vec::new());
        for zone in self.node.content().zones.keys() {
            let other = roster.owners.get(zone).copied().filter(|owner| *owner != self.me);
            match if mine.contains(zone) { Some(self.me) } else { other } {
                Some(owner) => drop(counts.entry(owner).and_modify(|count| *count += 1)),
                None => free.push(zone.clone()),
            }
        }
        (counts, free)
    }

    async fn balance(self: &Arc<Self>, memory: &mut Memory) -> Result<(), Refusal> {
        let Ok(_open) = self.node.while_open().await else { return Ok(()) };
        let ((counts, free), now) = (self.survey(), Instant::now());
        let Some(&count) = counts.get(&self.me).filter(|_| self.enrolled.load(Relaxed)) else {
            memory.free_since.clear();
            return Ok(());
        };
        if self.is_stranded() {
            self.node.audience.tell_all(ServerMessage::error("unavailable", "This server is cut off from the others."));
            return self.release_all().await;
        }
        let share = share(self.me, &counts, free.len());
        memory.free_since =
            free.iter().map(|zone| (zone.clone(), *memory.free_since.get(zone).unwrap_or(&now))).collect();
        memory.failed_at.retain(|_, at| now < *at + RESPITE);
        if free.is_empty() && count > share && memory.adopted_at.is_none_or(|at| now > at + RESPITE) {
            let zones = self.node.zones().into_iter().filter(|_| self.node.store.healthy());
            let Some(quietest) = zones.min_by_key(|zone| zone.meters.players.load(Relaxed)) else { return Ok(()) };
            return self.release(&quietest.name).await;
        }
        let mut wanted: Vec<_> = free.into_iter().filter(|zone| !memory.failed_at.contains_key(zone)).collect();
        // Or else every node would try for the same ones.
        fastrand::shuffle(&mut wanted);
        let beyond = wanted.split_off(wanted.len().min(share.saturating_sub(count)));
        for orphan in beyond.into_iter().filter(|zone| now > memory.free_since[zone] + ORPHAN_WAIT) {
            memory.adopted_at = Some(now);
            wanted.push(orphan);
        }
        let outcomes = join_all(wanted.iter().map(|zone| self.take(zone))).await;
        let failed = wanted.into_iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_err());
        memory.failed_at.extend(failed.filter(|_| self.node.store.healthy()).map(|(zone, _)| (zone, now)));
        outcomes.into_iter().collect()
    }

    async fn take(self: &Arc<Self>, name: &Name) -> Result<(), Refusal> {
        if !self.node.store.lock_zone(name.clone()).await? || !self.enrolled.load(Relaxed) {
            self.look.notify_one();
            return Ok(());
        }
        let tenancy = Tenancy::new(self, name, Phase::Loading);
        self.tenancies.lock().insert(name.clone(), tenancy.clone());
        let loaded = self.node.load_zone(name, &self.node.content()).await;
        let gate = self.gate.write().await;
        let edits = match loaded {
            Ok(edits) if tenancy.shift(Phase::Loading, Phase::Open) => edits,
            loaded => {
                self.let_go(name).await?;
                return loaded.map(drop);
            }
        };
        self.node.zone(name)?.post(Call::Resume);
        self.publish_census(name);
        self.take_in_arrivals().await;
        drop(gate);
        log::info!("this node runs the zone {name}");
        self.courier.broadcast(|| Item::Look);
        self.node.follow_map(edits).await;
        Ok(())
    }

    /// Lets the zone finish what it is doing, saves it, and frees it for another node.
    async fn release(self: &Arc<Self>, name: &Name) -> Result<(), Refusal> {
        let gate = self.gate.write().await;
        let Some(tenancy) = self.tenancy(name).filter(|it| it.shift(Phase::Open, Phase::Closing)) else {
            return Ok(());
        };
        drop(gate);
        let zone = self.node.zone(name)?;
        // Its players go as travellers do, and so keep their streams, their requests and what is not saved of them.
        let leaving = self.players_in(name).into_iter().map(|player| self.node.command(player, Command::Reenter));
        let _ = timeout(DEPARTURE_WAIT, join_all(leaving)).await;
        // Requests that wait for a commit get it, and their last steps are taken, before time stops.
        for _ in 0..2 {
            zone.tell(Call::Barrier).await;
            zone.tell(Call::Barrier).await;
            if let Err(refusal) = self.node.store.flush().await {
                let _gate = self.gate.write().await;
                tenancy.shift(Phase::Closing, Phase::Open);
                return Err(refusal);
            }
        }
        zone.tell(Call::Pause).await;
        zone.tell(Call::Pause).await;
        self.node.store.flush().await.inspect_err(|refusal| self.lose_zones(&refusal.message))?;
        self.let_go(name).await?;
        log::info!("this node has handed over the zone {name}");
        Ok(())
    }

    async fn release_all(self: &Arc<Self>) -> Result<(), Refusal> {
        join_all(self.held_zones().iter().map(|zone| self.release(zone))).await.into_iter().collect()
    }

    pub(super) async fn let_go(&self, zone: &Name) -> Result<(), Refusal> {
        self.evict(zone);
        self.node.store.unlock_zone(zone.clone()).await.inspect_err(|refusal| self.lose_zones(&refusal.message))?;
        self.courier.broadcast(|| Item::Look);
        Ok(())
    }

    /// Hands over every zone, and closes the store. The caller has closed the world.
    pub async fn stop(self: &Arc<Self>) -> Result<(), Refusal> {
        self.run(|cluster| async move {
            let (store, zones) = (&cluster.node.store, cluster.held_zones());
            let _ = store.give_notice().await;
            let released = cluster.release_all().await;
            let _ = timeout(SUCCESSOR_WAIT, cluster.await_successors(&zones)).await;
            cluster.stopped.store(true, Relaxed);
            // What a failing database kept from being handed over gets its last chance here.
            cluster.node.pause_all().await;
            let held = cluster.held_zones();
            let closed = store.close().await;
            if held.is_empty() { released.and(closed) } else { closed }
        })
        .await?
    }

    async fn await_successors(&self, zones: &[Name]) {
        while self.enrolled.load(Relaxed) {
            self.look.notify_one();
            self.roster_read.notified().await;
            let (counts, free) = self.survey();
            if counts.keys().all(|node| *node == self.me) || !zones.iter().any(|zone| free.contains(zone)) {
                return;
            }
            sleep(TICK / 10).await;
        }
    }
}
