//! The world as one zone of a cluster sees it, for as long as its lease lasts.

use std::sync::Arc;

use crate::{
    cluster::{
        leases::{Lease, Phase},
        transport::NodeMessage,
        travel::Travel,
    },
    entity::{Chain, Errands, GlobalNews, Host, Mail, SpawnRecord},
    model::{Change, Id, Millis, Name, Refusal},
    world::Node,
};

pub struct ZoneHost {
    pub zone: Name,
    pub lease: Arc<Lease>,
    pub travel: Travel,
}

impl ZoneHost {
    fn node(&self) -> &Node {
        &self.travel.cx.node
    }
}

impl Host for ZoneHost {
    fn next_id(&self) -> Id {
        self.node().next_id()
    }

    fn linger_ms(&self) -> Millis {
        self.node().linger_ms()
    }

    fn answer_ms(&self) -> Millis {
        self.node().answer_ms()
    }

    fn keeps_everything(&self) -> bool {
        true
    }

    fn can_record(&self) -> bool {
        self.node().can_record()
    }

    fn can_save(&self) -> bool {
        self.node().can_save()
    }

    fn write(&self, mut changes: Vec<Change>) {
        // A traveller's row gets its new zone in the same write that hands it over, and not before.
        changes.retain(|change| !matches!(change, Change::Save(snapshot) if snapshot.zone != self.zone));
        self.lease.unless_ended(|| self.node().write(changes));
    }

    fn arrived(&self, id: Id, zone: &Name, template: &Name) {
        self.lease.unless_ended(|| {
            self.node().arrived(id, zone, template);
            self.travel.mail.directory.entries.lock().remove(id);
            // A census follows the loading.
            if self.lease.phase() != Phase::Loading {
                let arrived = || NodeMessage::Arrived { id, zone: zone.clone(), template: template.clone() };
                self.travel.cx.peers.broadcast(arrived);
            }
        });
    }

    fn left(&self, id: Id) {
        self.lease.unless_ended(|| {
            self.travel.mail.directory.entries.lock().remove(id);
            self.node().left(id);
            self.travel.cx.peers.broadcast(|| NodeMessage::Left { id });
        });
    }

    fn template_of(&self, id: Id) -> Option<Name> {
        let elsewhere = || Some(self.travel.mail.directory.entries.lock().get(id)?.template.clone());
        self.node().template_of(id).or_else(elsewhere)
    }

    fn zone_of(&self, id: Id) -> Option<Name> {
        self.node().zone_of(id).or_else(|| self.travel.mail.directory.zone_of(id))
    }

    fn errands(&self) -> &Errands {
        &self.node().errands
    }

    fn deliver(&self, to: Id, mail: Mail, chain: Chain) {
        self.lease.unless_ended(|| self.travel.mail.deliver(to, mail, chain));
    }

    fn travel(&self, seed: SpawnRecord, chain: Chain) {
        self.lease.unless_ended(|| self.travel.depart(seed, chain));
    }

    fn check_entry(&self, zone: &str) -> Result<(), Refusal> {
        self.travel.cx.check_entry(zone)
    }

    fn population(&self, zone: &str) -> usize {
        match self.travel.cx.leases.is_open(zone) {
            true => self.node().population(zone),
            false => {
                self.travel.mail.directory.entries.lock().players_in(zone, &self.node().content().rules.definitions)
            }
        }
    }

    fn global(&self, news: GlobalNews) {
        self.lease.unless_ended(|| self.travel.mail.directory.spread(news));
    }

    fn fault(&self, message: &str) {
        self.node().fault(message);
    }
}
