//! Taking a zone, giving one up, and losing them all.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use futures_util::future::join_all;
use tokio::time::timeout;

use super::zone_host::ZoneHost;
use crate::{
    cluster::{
        leases::{Lease, Phase},
        travel::Travel,
    },
    entity::Command,
    model::{Name, Refusal, is_copy},
    world::{Zone, command},
    zone::Call,
};

/// How long a zone that is being handed over waits for its players to leave it. The rest are loaded as saved.
const DEPARTURE_WAIT: Duration = Duration::from_secs(2);

fn level_for(zone: &str) -> log::Level {
    if is_copy(zone) { log::Level::Debug } else { log::Level::Info }
}

#[derive(Clone)]
pub struct Handover(pub Travel);

impl Handover {
    /// Does nothing if another node was quicker.
    pub async fn take(&self, name: &Name) -> Result<(), Refusal> {
        let (Travel { cx, mail, .. }, node) = (&self.0, &self.0.cx.node);
        if !node.store.lock_zone(name.clone()).await? || cx.leases.lost.load(Relaxed) {
            cx.leases.roster_due.notify_one();
            return Ok(());
        }
        let lease = Arc::new(Lease::default());
        cx.leases.held.lock().insert(name.clone(), lease.clone());
        let host = Arc::new(ZoneHost { zone: name.clone(), lease: lease.clone(), travel: self.0.clone() });
        let loaded = node.load_zone(name, host, node.store.awaited_at(name.clone())).await;
        let no_arrivals = cx.leases.arrival_lock.write().await;
        let edits = match loaded {
            Ok(edits) if lease.shift(Phase::Loading, Phase::Open) => edits,
            loaded => return self.let_go(name).await.and(loaded.map(drop)),
        };
        let zone = node.zone(name)?;
        zone.post(Call::Resume);
        mail.directory.publish_census(name);
        self.0.claim_arrivals().await;
        drop(no_arrivals);
        log::log!(level_for(name), "this node runs the zone {name}");
        cx.roster_changed();
        node.follow_map(edits).await;
        is_copy(name).then(|| actix::spawn(self.clone().close_when_idle(zone)));
        Ok(())
    }

    /// Whoever is sent to the copy meanwhile waits in the database, and has it opened again.
    async fn close_when_idle(self, zone: Arc<Zone>) {
        let (node, name) = (&self.0.cx.node, &zone.name);
        while node.until_idle(&zone).await {
            let Some(_open) = node.while_open().await.ok().filter(|_| node.runs(&zone)) else { return };
            let _no_undelete = zone.undeleting.lock().await;
            if !self.shift(name, Phase::Open, Phase::Closing).await {
                continue;
            }
            if node.retire(&zone, true).await {
                log::debug!("this node closes the copy {name}");
                // A failure has ended all of this node's zones, and has been logged.
                return drop(self.let_go(name).await);
            }
            self.shift(name, Phase::Closing, Phase::Open).await;
        }
    }

    /// Lets the zone finish what it is doing, saves it, and frees it for another node.
    pub async fn release(&self, name: &Name) -> Result<(), Refusal> {
        let (Travel { cx, sessions, .. }, store) = (&self.0, &self.0.cx.node.store);
        if !self.shift(name, Phase::Open, Phase::Closing).await {
            return Ok(());
        }
        let zone = cx.node.zone(name)?;
        let _no_undelete = zone.undeleting.lock().await;
        // Its players go as travellers do, and so keep their streams, their requests and what is not saved of them.
        let leaving = sessions.players_in(name).into_iter().map(|it| command(&*zone.host, it, Command::Reenter));
        let _ = timeout(DEPARTURE_WAIT, join_all(leaving)).await;
        // Requests that wait for a commit get it, and their last steps are taken, before time stops.
        for _ in 0..2 {
            zone.tell(Call::Barrier).await;
            zone.tell(Call::Barrier).await;
            if let Err(refusal) = store.flush().await {
                self.shift(name, Phase::Closing, Phase::Open).await;
                return Err(refusal);
            }
        }
        zone.tell(Call::Pause).await;
        zone.tell(Call::Pause).await;
        store.flush().await.inspect_err(|refusal| self.lose_all(&refusal.message))?;
        self.let_go(name).await?;
        log::log!(level_for(name), "this node has handed over the zone {name}");
        Ok(())
    }

    async fn shift(&self, zone: &Name, from: Phase, to: Phase) -> bool {
        let leases = &self.0.cx.leases;
        let _no_arrivals = leases.arrival_lock.write().await;
        leases.get(zone).is_some_and(|lease| lease.shift(from, to))
    }

    pub async fn release_all(&self) -> Result<(), Refusal> {
        join_all(self.0.cx.leases.all().iter().map(|zone| self.release(zone))).await.into_iter().collect()
    }

    pub async fn let_go(&self, zone: &Name) -> Result<(), Refusal> {
        self.evict(zone);
        self.0.cx.node.store.unlock_zone(zone.clone()).await.inspect_err(|refusal| self.lose_all(&refusal.message))?;
        self.0.cx.roster_changed();
        Ok(())
    }

    /// Another node may have any of them by now.
    pub fn lose_all(&self, why: &str) {
        let cx = &self.0.cx;
        if !cx.leases.lost.swap(true, Relaxed) {
            log::error!("this node has lost its zones, and their changes since the last commit. {why}");
        }
        cx.leases.all().iter().for_each(|zone| self.evict(zone));
        cx.leases.roster.write().members.remove(&cx.me);
        cx.leases.roster_due.notify_one();
    }

    /// Ends a zone at once. What it has handed to the store stays there, and it can hand over no more.
    fn evict(&self, zone: &Name) {
        let Travel { cx, mail, sessions } = &self.0;
        let lease = cx.leases.held.lock().remove(zone);
        lease.inspect(|lease| _ = lease.shift(lease.phase(), Phase::Ended));
        // Gateways hear this first, and so ignore whatever the zone's half-done requests answer as it stops.
        sessions.end_zone(zone, &mail.directory.take_over(zone));
        cx.node.close_zone(zone);
    }
}
