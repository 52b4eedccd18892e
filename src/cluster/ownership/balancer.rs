//! After each look at the roster, takes the free zones that fall to this node, or gives one up.

use std::{collections::BTreeMap, sync::atomic::Ordering::Relaxed, time::Duration};

use futures_util::future::join_all;
use tokio::time::{Instant, sleep};

use super::{handover::Handover, placement::Loads};
use crate::{
    cluster::{context::Context, transport::TICK},
    model::{Name, Refusal, ServerMessage, is_copy},
};

/// A zone that nobody has taken for this long is taken by any node, whatever its load.
const ORPHAN_WAIT: Duration = Duration::from_millis(1500);

/// After a zone would not load, or had to be taken out of turn, it is left alone for this long.
const RESPITE: Duration = Duration::from_secs(10);

pub struct Balancer {
    handover: Handover,
    free_since: BTreeMap<Name, Instant>,
    failed_at: BTreeMap<Name, Instant>,
    adopted_at: Option<Instant>,
}

/// The nodes that may be given zones, and the zones that nobody has.
fn survey(cx: &Context) -> (Loads, Vec<Name>) {
    let roster = cx.leases.roster.read().clone();
    let willing = roster.members.iter().filter(|(node, member)| !member.leaving && cx.peers.reaches(**node));
    let mut loads: BTreeMap<_, _> = willing.map(|(node, member)| (*node, member.extra_load)).collect();
    let mut free = Vec::new();
    for zone in roster.zones {
        let other = roster.owners.get(&zone).copied().filter(|owner| *owner != cx.me);
        match cx.leases.get(&zone).map(|_| cx.me).or(other) {
            Some(owner) => drop(loads.entry(owner).and_modify(|load| *load += 1)),
            None => free.push(zone),
        }
    }
    (Loads(loads), free)
}

/// Ends once other nodes have these zones, or there is none that could.
pub async fn await_successors(cx: &Context, zones: &[Name]) {
    while !cx.leases.lost.load(Relaxed) {
        cx.leases.roster_due.notify_one();
        cx.leases.roster_read.notified().await;
        let (Loads(loads), free) = survey(cx);
        if loads.keys().all(|node| *node == cx.me) || !zones.iter().any(|zone| free.contains(zone)) {
            return;
        }
        sleep(TICK / 10).await;
    }
}

impl Balancer {
    pub fn new(handover: Handover) -> Self {
        Self { handover, free_since: BTreeMap::new(), failed_at: BTreeMap::new(), adopted_at: None }
    }

    pub async fn keep_balance(mut self) {
        loop {
            self.handover.0.cx.leases.balance_due.notified().await;
            if let Err(refusal) = self.balance().await {
                log::error!("{refusal}");
            }
        }
    }

    pub async fn balance(&mut self) -> Result<(), Refusal> {
        let (cx, node) = (&self.handover.0.cx, &self.handover.0.cx.node);
        let Ok(_open) = node.while_open().await else { return Ok(()) };
        let ((mut loads, mut free), now) = (survey(cx), Instant::now());
        if !loads.0.contains_key(&cx.me) || cx.leases.lost.load(Relaxed) {
            self.free_since.clear();
            return Ok(());
        }
        if cx.is_stranded() {
            let farewell = ServerMessage::error("unavailable", "This server is cut off from the others.");
            node.audience.tell_all(farewell);
            return self.handover.release_all().await;
        }
        // The roster may be from before a reload.
        free.retain(|zone| node.content().rules.definitions.has_zone(zone));
        self.free_since = free.iter().map(|zone| (zone.clone(), *self.free_since.get(zone).unwrap_or(&now))).collect();
        self.failed_at.retain(|_, at| now < *at + RESPITE);
        if free.is_empty() && node.store.healthy() && self.adopted_at.is_none_or(|at| now > at + RESPITE) {
            // Copies come and go, so none is moved, and no zone is moved on their account.
            let (copies, fixed): (Vec<_>, Vec<_>) = node.zones().into_iter().partition(|zone| is_copy(&zone.name));
            let noise = cx.extra_load() / 4 + copies.iter().map(|copy| copy.load()).sum::<u64>();
            let quietest = fixed.into_iter().min_by_key(|zone| (zone.load(), zone.meters.players.load(Relaxed)));
            if let Some(zone) = quietest.filter(|zone| loads.should_shed(cx.me, zone.load(), noise)) {
                return self.handover.release(&zone.name).await;
            }
        }
        free.retain(|zone| {
            let (is_mine, is_orphan) = (loads.assign() == Some(cx.me), now > self.free_since[zone] + ORPHAN_WAIT);
            self.adopted_at = if is_orphan && !is_mine { Some(now) } else { self.adopted_at };
            (is_mine || is_orphan) && !self.failed_at.contains_key(zone)
        });
        let outcomes = join_all(free.iter().map(|zone| self.handover.take(zone))).await;
        let failed = free.into_iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_err() && node.store.healthy());
        self.failed_at.extend(failed.map(|(zone, _)| (zone, now)));
        outcomes.into_iter().collect()
    }
}
