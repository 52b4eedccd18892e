//! Finding a client its zone. Signing in, a gap in its stream, a zone that moved and a node that died are all this.

use std::{sync::Arc, time::Duration};

use tokio::time::{sleep, timeout};

use super::{
    Cluster, Stay, TICK,
    guests::{Guest, Guests, Leg},
    item::{Ask, NodeId, Pass, Role, Seating},
    unavailable,
};
use crate::{
    entity::Host,
    model::{Area, Character, Id, Name, Refusal, ServerMessage, Sink},
    world::node::stopped,
};

/// How long a new client waits for its zone. One that was playing waits for as long as its socket is open.
const JOIN_WAIT: Duration = Duration::from_secs(15);

impl Cluster {
    pub async fn join(self: &Arc<Self>, character: Character, sink: Arc<dyn Sink>) -> Result<Stay, Refusal> {
        self.admit(Role::Player(character), sink).await
    }

    pub async fn watch(self: &Arc<Self>, zone: Name, area: Area, sink: Arc<dyn Sink>) -> Result<Stay, Refusal> {
        self.admit(Role::Spectator(zone, area), sink).await
    }

    async fn admit(self: &Arc<Self>, role: Role, sink: Arc<dyn Sink>) -> Result<Stay, Refusal> {
        let visit = self.node.next_id();
        self.guests.lock().by_visit.insert(visit, Guest::new(role, sink));
        let stay = Stay { cluster: self.clone(), visit };
        let seated = timeout(JOIN_WAIT, self.run(move |cluster| cluster.seek(visit, false))).await;
        seated.map_err(|_| unavailable("No server runs that zone just now; try again in a moment."))???;
        Ok(stay)
    }

    /// Gives up the guest's leg, and finds it another.
    pub(super) fn reseat(self: &Arc<Self>, guests: &mut Guests, visit: Id) {
        guests.refuse_pending(visit, |_, _| true);
        let Some(guest) = guests.by_visit.get_mut(&visit) else { return };
        if let Some(leg) = guest.leg.take() {
            guests.visits.remove(&leg.id);
        }
        if guest.over || std::mem::replace(&mut guest.seeking, true) {
            return;
        }
        let sink = guest.sink.clone();
        self.spawn(move |cluster| async move {
            if let Err(refusal) = cluster.seek(visit, true).await {
                sink.deliver(&ServerMessage::Error { refusal, update_url: None }.into());
            }
        });
    }

    async fn seek(self: Arc<Self>, visit: Id, resuming: bool) -> Result<(), Refusal> {
        for attempt in 0u32.. {
            // The first answer often names the right zone. After that, something is on its way.
            if attempt > 1 {
                sleep((TICK / 8 * attempt.min(8)).mul_f32(0.5 + fastrand::f32())).await;
            }
            let Some((node, pass, role)) = self.begin_leg(visit, attempt)? else { continue };
            let seating = self.ask(node, Ask::Seat { pass, role, resuming }).await;
            let guests = &mut *self.guests.lock();
            let Some(guest) = guests.by_visit.get_mut(&visit) else { break };
            match seating {
                Ok(Seating::Done) if guest.leg.is_some() || guest.over => {
                    guest.seeking = false;
                    self.pass_on_waiting(guests, visit);
                    break;
                }
                Ok(Seating::In(zone)) => guest.zone = Some(zone),
                Err(refusal) if refusal.reason == "replaced" => return Err(refusal),
                _ => {}
            }
            if let Some(leg) = guest.leg.take() {
                guests.visits.remove(&leg.id);
            }
        }
        Ok(())
    }

    /// `None` if there is nobody to ask just now.
    fn begin_leg(&self, visit: Id, attempt: u32) -> Result<Option<(NodeId, Pass, Role)>, Refusal> {
        let (guests, content) = (&mut *self.guests.lock(), self.node.content());
        let guest = guests.by_visit.get_mut(&visit).filter(|guest| !guest.over).ok_or_else(stopped)?;
        let node = match (&guest.role, guest.zone.as_ref().filter(|zone| content.zones.contains_key(*zone))) {
            (Role::Spectator(zone, _), None) => {
                return Err(Refusal::new("no_such_target", format!("There is no zone `{zone}` any more.")));
            }
            (Role::Spectator(..), Some(zone)) => self.owner_of(zone),
            // Any node can look up where a character is, which now and then is worth doing again.
            (Role::Player(_), zone) => match zone.and_then(|zone| self.owner_of(zone)) {
                None if zone.is_none() || attempt % 8 == 7 => Some(self.me),
                owner => owner,
            },
        };
        Ok(node.map(|node| {
            let leg = self.node.next_id();
            guest.leg = Some(Leg { id: leg, node, hop: 0, moved_at: None });
            guests.visits.insert(leg, visit);
            (node, Pass { visit, leg, hop: 0 }, guest.role.clone())
        }))
    }
}
