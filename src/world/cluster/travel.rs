//! An entity's way to a zone of another node, which leads through the database. NATS only rings the bell.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::{
    Cluster,
    item::{Ask, Pass},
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
    pass: Option<Pass>,
    leave_at: Option<Millis>,
    luggage: BTreeMap<Name, Value>,
}

impl Cluster {
    /// Takes an entity that has left a zone here to the one that its record names.
    pub(super) fn dispatch(self: &Arc<Self>, mut seed: SpawnRecord, chain: Chain) {
        self.node.find_zone_for(&mut seed);
        let snapshot = &seed.record.snapshot;
        let (id, zone, template) = (snapshot.id, snapshot.zone.clone(), snapshot.template.clone());
        let mut changes: Vec<_> = seed.saved.then(|| Change::Save(snapshot.clone())).into_iter().collect();
        if let Some(tenancy) = self.tenancy(&zone)
            && let Some(_open) = tenancy.hold_open()
        {
            self.node.write(changes);
            return self.node.travel(seed, chain);
        }

        let SpawnRecord { record, saved, character, client, leave_at, luggage, .. } = seed;
        let pass = client.and_then(|client| self.see_off(client.visit));
        let traveller = Traveller { record, saved, character, pass, leave_at, luggage };
        let traveller = serde_json::to_string(&traveller).expect("every key is a string");
        let (cluster, bound_for) = (self.clone(), zone.clone());
        changes.push(Change::Hand(Box::new((id, zone.clone(), traveller))));
        changes.push(Change::Then(chain.until_durable(move |chain| cluster.ring_for(id, bound_for, chain.clone()))));
        // Mail is held from the instant that the entity is not here, and sign-ins are turned away.
        let mut room = self.mailroom.lock();
        room.leaving.insert(id, zone.clone());
        room.atlas.insert(id, &zone, &template);
        self.node.write(changes);
        self.node.left(id);
    }

    /// Where an entity is going, if its departure from this node is not yet committed.
    pub(super) fn bound_for(&self, id: Id) -> Option<Name> {
        self.mailroom.lock().leaving.get(&id).cloned()
    }

    /// If this is lost, the zone's node finds the entity at its next look at the roster.
    fn ring_for(self: &Arc<Self>, id: Id, zone: Name, chain: Chain) {
        let collected = self.owner_of(&zone).map(|owner| self.ask::<()>(owner, Ask::Collect(zone)));
        let mut room = self.mailroom.lock();
        room.leaving.remove(&id);
        self.sort_held(&mut room);
        if let Some(collected) = collected {
            self.spawn(|_| async move {
                let _ = timeout(ARRIVAL_WAIT, collected).await;
                drop(chain);
            });
        }
    }

    /// Takes in all who were waiting for this node's zones when it was called. Callers share their trips.
    pub(super) async fn collect(self: &Arc<Self>) {
        let begun = self.mailroom.lock().rounds_begun;
        let _gate = self.gate.write().await;
        if self.mailroom.lock().rounds_done <= begun {
            self.take_in_arrivals().await;
        }
    }

    /// The caller holds the gate.
    pub(super) async fn take_in_arrivals(self: &Arc<Self>) {
        self.mailroom.lock().rounds_begun += 1;
        let mut zones = self.held_zones();
        zones.retain(|zone| self.is_open(zone));
        if !zones.is_empty() {
            // A failure ends this node's zones, and their next owners find these entities.
            let travellers = self.node.store.take_arrivals(zones).await.unwrap_or_default();
            travellers.iter().for_each(|traveller| self.take_in(traveller));
        }
        let mut room = self.mailroom.lock();
        room.rounds_done = room.rounds_begun;
        self.sort_held(&mut room);
    }

    fn take_in(&self, traveller: &str) {
        let Traveller { record, saved, character, pass, leave_at, luggage } = match serde_json::from_str(traveller) {
            Ok(traveller) => traveller,
            Err(error) => return log::error!("an entity from another node cannot be read, and stays saved: {error}"),
        };
        if !self.is_open(&record.snapshot.zone) {
            return;
        }
        let client = pass.and_then(|pass| self.welcome(pass, record.snapshot.id));
        let lingers = (character && client.is_none()).then(|| self.node.clock.now() + self.node.linger_ms());
        let (why, leave_at) = (Start::Travelled, leave_at.or(lingers));
        self.node.travel(
            SpawnRecord { why, saved, character, client, leave_at, luggage, ..SpawnRecord::loaded(record) },
            Chain::default(),
        );
    }
}
