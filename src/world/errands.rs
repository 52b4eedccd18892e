//! Runs what turns leave to the world: lookups, broadcasts, and getting parcels to their recipients.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::future::join_all;
use tokio::{sync::mpsc::UnboundedReceiver, time::sleep};

use super::{node::Node, router::Router, zone::Query};
use crate::{
    entity::{Chain, Errand, Fetched, Found, Host, Mail, ParcelsWaiting, QueuedErrand},
    model::{Event, Id, Refusal, is_service_zone},
    zone::count_activity,
};

/// How long an errand that needs a failing database waits to try again.
const RETRY: Duration = Duration::from_secs(1);

/// Word of a parcel can be lost between nodes, so each node of a cluster also looks this often.
const SWEEP_EVERY: Duration = Duration::from_secs(2);

/// It holds the world weakly, so that its tasks end with it.
#[derive(Clone)]
pub struct ErrandRunner {
    pub node: Weak<Node>,
    pub router: Weak<dyn Router>,
}

impl ErrandRunner {
    pub fn start(self, mut incoming: UnboundedReceiver<QueuedErrand>) {
        actix::spawn(self.clone().sweep());
        actix::spawn(async move {
            while let Some(queued) = incoming.recv().await {
                count_activity();
                actix::spawn(self.clone().run(queued));
            }
        });
    }

    fn running_node(&self) -> Option<Arc<Node>> {
        // A reload holds the lock, and is no reason to give up.
        self.node.upgrade().filter(|node| node.open.try_read().map_or(true, |open| *open))
    }

    async fn run(self, QueuedErrand { errand, mut is_ready, host, chain }: QueuedErrand) {
        let mut errands = vec![errand];
        while let Some((errand, node)) = errands.pop().zip(self.running_node()) {
            count_activity();
            is_ready = is_ready || node.store.flush().await.is_ok();
            let next = if is_ready { self.attempt(errand, &node, &*host, &chain).await } else { Err(errand) };
            match next {
                Ok(next) => errands.extend(next.into_iter().rev()),
                Err(again) => {
                    (is_ready, errands) = (false, errands.into_iter().chain([again]).collect());
                    drop(node);
                    sleep(RETRY).await;
                }
            }
        }
    }

    /// Gives the errands that follow, or the same one if it is to be tried again.
    async fn attempt(
        &self,
        errand: Errand,
        node: &Node,
        host: &dyn Host,
        chain: &Chain,
    ) -> Result<Vec<Errand>, Errand> {
        match errand {
            Errand::Deliver(to, event) => host.deliver(to, Mail::Event(event), chain.clone()),
            Errand::Announce(id) if host.zone_of(id).is_some() => {
                return Ok(vec![Errand::Deliver(id, Event::new(id, ParcelsWaiting))]);
            }
            Errand::Announce(id) => return check_recipient(node, host, id).await.map_err(|_| errand),
            Errand::Fetch(id, ticket) => {
                let Ok(parcels) = node.store.parcels_for(id).await else { return Err(errand) };
                return Ok(vec![Errand::Deliver(id, Event::new(id, Fetched { ticket, parcels: parcels.into() }))]);
            }
            // A script is waiting, so a failing database gives it nobody.
            Errand::Character(key, then) => return Ok(then(find_character(node, host, &key).await.ok().flatten())),
            Errand::Broadcast(event) => self.broadcast(node, &event).await,
        }
        Ok(Vec::new())
    }

    async fn broadcast(&self, node: &Node, event: &Event) {
        let Some((router, event)) = self.router.upgrade().zip(node.content().rules.pack(event)) else { return };
        let zones = router.zones().into_iter().filter(|zone| !is_service_zone(zone));
        // A zone that is between nodes has no one online in it.
        join_all(zones.map(|zone| router.query(zone, Query::Broadcast(event.clone())))).await;
    }

    /// Finds the parcels that no announcement will tell of: those from before the start, or from a node that died.
    async fn sweep(self) {
        while let Some((node, router)) = self.running_node().zip(self.router.upgrade()) {
            if let Ok(recipients) = node.store.recipients(None).await {
                let host = router.host();
                *node.errands.waiting.lock() = recipients.iter().map(|it| (it.id, it.parcels)).collect();
                let is_lost = |id, is_character: bool| !is_character && host.zone_of(id).is_none();
                for it in
                    recipients.iter().filter(|it| node.zone_of(it.id).is_some() || is_lost(it.id, it.is_character))
                {
                    node.errands.run(Errand::Announce(it.id), true, host.clone(), Chain::default());
                }
                if router.is_alone() {
                    return;
                }
            }
            drop((node, router));
            sleep(SWEEP_EVERY).await;
        }
    }
}

/// For an entity that was not in the world a moment ago.
async fn check_recipient(node: &Node, host: &dyn Host, id: Id) -> Result<Vec<Errand>, Refusal> {
    let mut recipient = node.store.recipients(Some(id)).await?.pop();
    let mut givers = Vec::new();
    let is_service = node.content().rules.definitions.services().any(|(_, service)| service == id);
    if recipient.as_ref().is_some_and(|it| !it.is_character) && !is_service && host.zone_of(id).is_none() {
        node.store.flush().await?;
        givers = node.store.return_parcels_if_gone(id).await?;
        recipient = node.store.recipients(Some(id)).await?.pop();
    }
    match recipient {
        Some(recipient) => node.errands.waiting.lock().insert(id, recipient.parcels),
        None => node.errands.waiting.lock().remove(&id),
    };
    // It may have come while the database was asked.
    let told = Errand::Deliver(id, Event::new(id, ParcelsWaiting));
    givers.iter().for_each(|giver| node.errands.count(*giver, 1));
    Ok(givers.into_iter().map(Errand::Announce).chain(host.zone_of(id).map(|_| told)).collect())
}

async fn find_character(node: &Node, host: &dyn Host, key: &str) -> Result<Option<Found>, Refusal> {
    let by_id = match key.parse() {
        Ok(id) => node.store.character_with_id(id).await?,
        Err(_) => None,
    };
    let found =
        if by_id.is_some() { by_id } else { node.store.account_named(key).await?.map(|account| account.character) };
    let Some(character) = found else { return Ok(None) };
    Ok(Some(match host.zone_of(character.id) {
        Some(zone) => Found { character, online: true, zone: Some(zone) },
        None => {
            let zone = node.store.load_character(character.id).await?.map(|record| record.snapshot.zone);
            Found { character, online: false, zone }
        }
    }))
}
