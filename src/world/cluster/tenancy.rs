//! One stay of a zone on this node. All that the zone does to the world passes through it, so ending it is a fence.

use std::sync::Arc;

use parking_lot::{Mutex, RwLock, RwLockReadGuard};

use super::{
    Cluster,
    item::{Item, NodeId},
};
use crate::{
    entity::{Chain, GlobalNews, Host, Mail, SpawnRecord},
    model::{Change, Id, Millis, Name},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Loading,
    /// Only now may an entity come in, or a client.
    Open,
    Closing,
    Ended,
}

pub struct Tenancy {
    cluster: Arc<Cluster>,
    zone: Name,
    phase: Mutex<Phase>,
    /// Held for reading through each deed, so that none is half done when the phase changes.
    deeds: RwLock<()>,
}

impl Tenancy {
    pub fn new(cluster: &Arc<Cluster>, zone: &Name, phase: Phase) -> Arc<Self> {
        Arc::new(Self { cluster: cluster.clone(), zone: zone.clone(), phase: phase.into(), deeds: RwLock::default() })
    }

    fn phase(&self) -> Phase {
        *self.phase.lock()
    }

    /// False if it was in another phase.
    pub fn shift(&self, from: Phase, to: Phase) -> bool {
        let _between_deeds = self.deeds.write();
        let was = self.phase() == from;
        if was {
            *self.phase.lock() = to;
        }
        was
    }

    /// Keeps it open while the guard lives. It does not wait, since the caller is in a deed of its own.
    pub fn hold_open(&self) -> Option<RwLockReadGuard<'_, ()>> {
        self.deeds.try_read().filter(|_| self.phase() == Phase::Open)
    }

    fn unless_ended(&self, deed: impl FnOnce(Phase)) {
        let _deed = self.deeds.read();
        match self.phase() {
            Phase::Ended => {}
            phase => deed(phase),
        }
    }
}

impl Host for Tenancy {
    fn next_id(&self) -> Id {
        self.cluster.node.next_id()
    }

    fn linger_ms(&self) -> Millis {
        self.cluster.node.linger_ms()
    }

    fn answer_ms(&self) -> Millis {
        self.cluster.node.answer_ms()
    }

    fn keeps_everything(&self) -> bool {
        true
    }

    fn can_save(&self) -> bool {
        self.cluster.node.can_save()
    }

    fn write(&self, mut changes: Vec<Change>) {
        // A traveller's row gets its new zone in the same write that hands it over, and not before.
        changes.retain(|change| !matches!(change, Change::Save(snapshot) if snapshot.zone != self.zone));
        self.unless_ended(|_| self.cluster.node.write(changes));
    }

    fn arrived(&self, id: Id, zone: &Name, template: &Name) {
        self.unless_ended(|phase| {
            self.cluster.node.arrived(id, zone, template);
            // A census follows the loading.
            if phase != Phase::Loading {
                self.cluster.courier.broadcast(|| Item::Arrived { id, zone: zone.clone(), template: template.clone() });
            }
        });
    }

    fn left(&self, id: Id) {
        self.unless_ended(|_| {
            self.cluster.mailroom.lock().atlas.remove(id);
            self.cluster.node.left(id);
            self.cluster.courier.broadcast(|| Item::Left { id });
        });
    }

    fn template_of(&self, id: Id) -> Option<Name> {
        self.cluster.node.template_of(id)
    }

    fn deliver(&self, to: Id, mail: Mail, chain: Chain) {
        self.unless_ended(|_| self.cluster.node.deliver(to, mail, chain));
    }

    fn travel(&self, seed: SpawnRecord, chain: Chain) {
        self.unless_ended(|_| self.cluster.dispatch(seed, chain));
    }

    fn global(&self, news: GlobalNews) {
        self.unless_ended(|_| self.cluster.spread(news));
    }

    fn fault(&self, message: &str) {
        self.cluster.node.fault(message);
    }
}

impl Cluster {
    pub(super) fn tenancy(&self, zone: &str) -> Option<Arc<Tenancy>> {
        self.tenancies.lock().get(zone).cloned()
    }

    /// A zone whose lock was lost while it loaded gets a host that does nothing.
    pub fn host_of(self: &Arc<Self>, zone: &Name) -> Arc<dyn Host> {
        self.tenancy(zone).unwrap_or_else(|| Tenancy::new(self, zone, Phase::Ended))
    }

    pub(super) fn is_open(&self, zone: &str) -> bool {
        self.tenancy(zone).is_some_and(|tenancy| tenancy.phase() == Phase::Open)
    }

    pub(super) fn held_zones(&self) -> Vec<Name> {
        self.tenancies.lock().keys().cloned().collect()
    }

    pub(super) fn running_zones(&self) -> Vec<Name> {
        let tenancies: Vec<_> = self.tenancies.lock().values().cloned().collect();
        let running = tenancies.iter().filter(|tenancy| tenancy.phase() != Phase::Loading);
        running.map(|tenancy| tenancy.zone.clone()).collect()
    }

    /// `None` while it has none, or one that is out of reach.
    pub(super) fn owner_of(&self, zone: &str) -> Option<NodeId> {
        if self.is_open(zone) {
            return Some(self.me);
        }
        let owner = self.roster.read().owners.get(zone).copied();
        owner.filter(|owner| *owner != self.me && self.courier.reaches(*owner))
    }

    /// Ends a zone at once. What it has handed to the store stays there, and it can hand over no more.
    pub(super) fn evict(&self, zone: &Name) {
        let tenancy = self.tenancies.lock().remove(zone);
        if let Some(tenancy) = tenancy {
            tenancy.shift(tenancy.phase(), Phase::Ended);
        }
        let entities = {
            let atlas = &mut self.mailroom.lock().atlas;
            let entities = self.node.directory.write().take_zones(std::slice::from_ref(zone));
            entities.iter().for_each(|(id, address)| atlas.insert(*id, &address.zone, &address.template));
            entities
        };
        // Clients' nodes hear this first, and so ignore whatever the zone's half-done requests answer as it stops.
        self.end_seats(zone, entities.into_iter().map(|(id, _)| id));
        self.node.close_zone(zone);
    }
}
