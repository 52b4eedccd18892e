//! An entity's way to a zone of another node, which leads through the database. A message only says to look there.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::{
    context::Context,
    leases::Phase,
    routing::MailRouter,
    sessions::ZoneSessions,
    transport::{Question, StreamKey},
};
use crate::{
    entity::{Chain, Host, SpawnRecord, Start},
    model::{Change, Id, Millis, Name, Record, Value},
};

/// How long the answer to whatever caused a journey waits for the traveller to arrive.
const ARRIVAL_WAIT: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct Traveller {
    record: Record,
    saved: bool,
    character: bool,
    stream: Option<StreamKey>,
    leave_at: Option<Millis>,
    luggage: BTreeMap<Name, Value>,
}

#[derive(Clone)]
pub struct Travel {
    pub cx: Arc<Context>,
    pub mail: Arc<MailRouter>,
    pub sessions: Arc<ZoneSessions>,
}

impl Travel {
    /// Takes an entity that has left a zone here to the one that its record names.
    pub fn depart(&self, mut seed: SpawnRecord, chain: Chain) {
        let node = &self.cx.node;
        node.find_zone_for(&mut seed);
        let snapshot = &seed.record.snapshot;
        let (id, zone, template) = (snapshot.id, snapshot.zone.clone(), snapshot.template.clone());
        let mut changes: Vec<_> = seed.saved.then(|| Change::Save(snapshot.clone())).into_iter().collect();
        if let Some(lease) = self.cx.leases.get(&zone)
            && let Some(_open) = lease.hold_open()
        {
            node.write(changes);
            return node.travel(seed, chain);
        }

        let SpawnRecord { record, saved, character, client, leave_at, luggage, .. } = seed;
        let stream = client.and_then(|client| self.sessions.depart(client.visit));
        let traveller = Traveller { record, saved, character, stream, leave_at, luggage };
        let traveller = serde_json::to_string(&traveller).expect("every key is a string");
        let (travel, bound_for) = (self.clone(), zone.clone());
        changes.push(Change::Hand(Box::new((id, zone.clone(), traveller))));
        changes.push(Change::Then(chain.until_durable(move |chain| travel.announce(id, bound_for, chain.clone()))));
        self.mail.depart(id, &zone, &template, changes);
    }

    /// If this is lost, the zone's node finds the entity at its next look at the roster.
    fn announce(&self, id: Id, zone: Name, chain: Chain) {
        if let Some(owner) = self.cx.owner_of(&zone) {
            let collected = self.cx.calls.ask::<()>(owner, Question::Collect(zone));
            self.cx.spawn(|| async {
                let _ = timeout(ARRIVAL_WAIT, collected).await;
                drop(chain);
            });
        } else {
            // It may be a copy that some node has to open.
            self.cx.roster_changed();
        }
        self.mail.departed(id);
    }

    pub async fn keep_collecting(self) {
        loop {
            self.cx.leases.arrivals_due.notified().await;
            self.collect().await;
        }
    }

    /// Takes in all who were waiting for this node's zones when it was called. Callers share their trips.
    pub async fn collect(&self) {
        let (begun, _) = self.mail.rounds();
        let _alone = self.cx.leases.arrival_lock.write().await;
        if self.mail.rounds().1 <= begun {
            self.claim_arrivals().await;
        }
    }

    /// The caller holds the arrival lock.
    pub async fn claim_arrivals(&self) {
        let claim = async {
            let zones = self.cx.leases.zones(|phase| phase == Phase::Open);
            if !zones.is_empty() {
                // A failure ends this node's zones, and their next owners find these entities.
                let travellers = self.cx.node.store.take_arrivals(zones).await.unwrap_or_default();
                travellers.iter().for_each(|traveller| self.arrive(traveller));
            }
        };
        self.mail.during_round(claim).await;
    }

    fn arrive(&self, traveller: &str) {
        let Traveller { record, saved, character, stream, leave_at, luggage } = match serde_json::from_str(traveller) {
            Ok(traveller) => traveller,
            Err(error) => return log::error!("an entity from another node cannot be read, and stays saved: {error}"),
        };
        let (node, id) = (&self.cx.node, record.snapshot.id);
        if !self.cx.leases.is_open(&record.snapshot.zone) {
            return;
        }
        let client = stream.filter(|key| self.sessions.confirm(*key, id)).map(|key| self.sessions.add_player(key, id));
        let lingers = (character && client.is_none()).then(|| node.clock.now() + node.linger_ms());
        let (why, leave_at) = (Start::Travelled, leave_at.or(lingers));
        node.travel(
            SpawnRecord { why, saved, character, client, leave_at, luggage, ..SpawnRecord::loaded(record) },
            Chain::default(),
        );
    }
}
