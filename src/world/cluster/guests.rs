//! The socket's end of a client's stream. It passes requests on, and sees that each gets exactly one answer.

use std::{
    collections::{BTreeMap, VecDeque},
    mem::{replace, take},
    sync::Arc,
    time::Duration,
};

use rustc_hash::FxHashMap;
use tokio::time::Instant;

use super::{
    Cluster,
    asks::ZONE_WAIT,
    item::{Ask, Body, Item, NodeId, Role},
    unavailable,
};
use crate::{
    entity::{Command, Host, Outcome},
    model::{ClientMessage, Id, Name, Notice, Priority, Refusal, ServerMessage, Sink, Value},
    world::visit::req_of,
};

/// How long a player may be between two nodes before its client's node goes looking for it.
const TRAVEL_WAIT: Duration = Duration::from_secs(3);

/// A request that has no answer this long after `answer_ms` was lost between two other nodes.
const ANSWER_GRACE: Duration = Duration::from_secs(15);

/// How many requests may wait for a player's zone to come back. Further ones are refused.
const MAX_WAITING_REQUESTS: usize = 256;

/// JSON is read to a depth of 128, of which the envelope between nodes takes some.
const MAX_REQUEST_DEPTH: usize = 100;

pub(super) struct Leg {
    pub id: Id,
    pub node: NodeId,
    pub hop: u32,
    /// When its player left `node`.
    pub moved_at: Option<Instant>,
}

struct Pending {
    req: Value,
    sent_to: NodeId,
    sent_at: Instant,
}

pub(super) struct Guest {
    pub role: Role,
    pub sink: Arc<dyn Sink>,
    pub leg: Option<Leg>,
    /// A task is finding it a leg.
    pub seeking: bool,
    /// Where it last was.
    pub zone: Option<Name>,
    /// It has been sent an `error`, or has said `bye`.
    pub over: bool,
    waiting: VecDeque<(Instant, ClientMessage)>,
    /// By ticket.
    pending: BTreeMap<Id, Pending>,
}

#[derive(Default)]
pub struct Guests {
    pub(super) by_visit: FxHashMap<Id, Guest>,
    /// The visit of each leg and each ticket.
    pub(super) visits: FxHashMap<Id, Id>,
}

impl Guests {
    fn of(&mut self, leg: Id) -> Option<(Id, &mut Guest)> {
        let visit = *self.visits.get(&leg)?;
        Some((visit, self.by_visit.get_mut(&visit)?))
    }

    /// Whether these requests took effect is not known. The view that follows shows it.
    pub(super) fn refuse_pending(&mut self, visit: Id, lost: impl Fn(NodeId, Instant) -> bool) {
        let Some(guest) = self.by_visit.get_mut(&visit) else { return };
        for (ticket, Pending { req, .. }) in guest.pending.extract_if(.., |_, sent| lost(sent.sent_to, sent.sent_at)) {
            self.visits.remove(&ticket);
            let refusal = unavailable("The answer was lost between two servers. It may have been done, or not.");
            guest.sink.deliver(&ServerMessage::Refused { req, refusal }.into());
        }
    }
}

impl Guest {
    pub fn new(role: Role, sink: Arc<dyn Sink>) -> Self {
        let zone = if let Role::Spectator(zone, _) = &role { Some(zone.clone()) } else { None };
        let (waiting, pending) = Default::default();
        Self { role, sink, leg: None, seeking: true, zone, over: false, waiting, pending }
    }

    /// A spectator has no entity, and goes by its leg.
    pub fn entity(&self, leg: Id) -> Id {
        if let Role::Player(character) = &self.role { character.id } else { leg }
    }

    fn refuse(&self, mut message: ClientMessage, refusal: Refusal) {
        if let Some(req) = req_of(&mut message) {
            self.sink.deliver(&ServerMessage::Refused { req: req.take(), refusal }.into());
        }
    }
}

fn zone_is_away() -> Refusal {
    unavailable("Your zone is moving to another server; try again in a moment.")
}

fn too_deep(message: &ClientMessage) -> bool {
    fn deeper(value: &Value, than: usize) -> bool {
        match value {
            Value::Array(list) => than == 0 || list.iter().any(|value| deeper(value, than - 1)),
            Value::Object(map) => than == 0 || map.values().any(|value| deeper(value, than - 1)),
            _ => false,
        }
    }
    match message {
        ClientMessage::ActionRequested { args, .. } | ClientMessage::InteractionRequested { args, .. } => {
            args.iter().flatten().any(|(_, value)| deeper(value, MAX_REQUEST_DEPTH))
        }
        ClientMessage::Set { value, .. } => deeper(value, MAX_REQUEST_DEPTH),
        ClientMessage::Accepted { req, value } => {
            value.iter().chain([req]).any(|value| deeper(value, MAX_REQUEST_DEPTH))
        }
        ClientMessage::Refused { req, .. } => deeper(req, MAX_REQUEST_DEPTH),
        ClientMessage::Hello { .. } | ClientMessage::Bye => false,
    }
}

/// A player's or a spectator's stay. Dropping it leaves a player's entity to linger.
pub struct Stay {
    pub(super) cluster: Arc<Cluster>,
    pub(super) visit: Id,
}

impl Stay {
    pub fn visit(&self) -> Id {
        self.visit
    }

    pub fn send(&self, message: ClientMessage) {
        self.cluster.pass_on(&mut self.cluster.guests.lock(), self.visit, message);
    }

    pub async fn leave(self) {
        let detaching = self.cluster.guests.lock().by_visit.get_mut(&self.visit).and_then(|guest| {
            guest.over = true;
            let leg = guest.leg.as_ref()?;
            Some(self.cluster.detach(leg.node, guest.entity(leg.id), leg.id, false))
        });
        if let Some(detaching) = detaching {
            // If the entity has gone already, there is nothing to do.
            let _ = detaching.await;
        }
    }
}

impl Drop for Stay {
    fn drop(&mut self) {
        self.cluster.node.audience.remove(self.visit);
        let mut guests = self.cluster.guests.lock();
        guests.refuse_pending(self.visit, |_, _| true);
        let Some(mut guest) = guests.by_visit.remove(&self.visit) else { return };
        take(&mut guest.waiting).into_iter().for_each(|(_, message)| guest.refuse(message, zone_is_away()));
        if let Some(leg) = &guest.leg {
            guests.visits.remove(&leg.id);
            drop(self.cluster.detach(leg.node, guest.entity(leg.id), leg.id, true));
        }
    }
}

impl Cluster {
    pub(super) fn detach(
        self: &Arc<Self>,
        node: NodeId,
        entity: Id,
        leg: Id,
        linger: bool,
    ) -> impl Future<Output = Result<Outcome, Refusal>> + use<> {
        self.ask(node, Ask::Command { to: entity, hops: 0, command: Command::Detach { visit: leg, linger } })
    }

    fn pass_on(&self, guests: &mut Guests, visit: Id, mut message: ClientMessage) {
        let Some(guest) = guests.by_visit.get_mut(&visit) else { return };
        if too_deep(&message) {
            return guest.refuse(message, Refusal::bad_request(format!("It nests deeper than {MAX_REQUEST_DEPTH}.")));
        }
        let Some(&Leg { id: leg, node, .. }) = guest.leg.as_ref().filter(|_| !guest.seeking) else {
            return match guest.waiting.len() < MAX_WAITING_REQUESTS {
                true => guest.waiting.push_back((Instant::now(), message)),
                false => guest.refuse(message, zone_is_away()),
            };
        };
        if let Some(req) = req_of(&mut message) {
            let ticket = self.node.next_id();
            let req = replace(req, ticket.to_string().into());
            guest.pending.insert(ticket, Pending { req, sent_to: node, sent_at: Instant::now() });
            guests.visits.insert(ticket, visit);
        }
        let body = Box::new(Body::FromClient { leg, message });
        self.courier.send(node, Item::Letter { to: guest.entity(leg), hops: 0, body });
    }

    /// The guest has a leg again.
    pub(super) fn pass_on_waiting(&self, guests: &mut Guests, visit: Id) {
        let waiting = guests.by_visit.get_mut(&visit).map(|guest| take(&mut guest.waiting));
        waiting.into_iter().flatten().for_each(|(_, message)| self.pass_on(guests, visit, message));
    }

    pub(super) fn tell_guests(&self, from: NodeId, legs: &[Id], message: ServerMessage, priority: Priority) {
        let (mut guests, notice) = (self.guests.lock(), Notice::new(message, priority));
        for leg in legs {
            let Some((_, guest)) = guests.of(*leg) else { continue };
            // What a player's last node still had to say was made void by the `zone` of its next.
            if guest.leg.as_ref().is_some_and(|leg| leg.node == from) {
                match &notice.message {
                    ServerMessage::Zone { name, .. } => guest.zone = Some(name.clone()),
                    ServerMessage::Error { .. } => guest.over = true,
                    _ => {}
                }
                guest.sink.deliver(&notice);
            }
        }
    }

    pub(super) fn answer_guest(&self, mut answer: ServerMessage) {
        let (ServerMessage::Accepted { req } | ServerMessage::Refused { req, .. }) = &mut answer else { return };
        let Some(Ok(ticket)) = req.as_str().map(str::parse) else { return };
        let mut guests = self.guests.lock();
        let Some((_, guest)) = guests.of(ticket) else { return };
        if let Some(pending) = guest.pending.remove(&ticket) {
            *req = pending.req;
            guest.sink.deliver(&answer.into());
        }
        guests.visits.remove(&ticket);
    }

    pub(super) fn note_seated(self: &Arc<Self>, from: NodeId, leg: Id, hop: u32, player: Id) {
        match self.guests.lock().of(leg).and_then(|(_, guest)| guest.leg.as_mut()) {
            Some(known) if hop > known.hop => *known = Leg { id: leg, node: from, hop, moved_at: None },
            Some(_) => {}
            None => drop(self.detach(from, player, leg, true)),
        }
    }

    pub(super) fn note_moved(&self, leg: Id, hop: u32) {
        let mut guests = self.guests.lock();
        if let Some(leg) = guests.of(leg).and_then(|(_, guest)| guest.leg.as_mut()).filter(|leg| leg.hop == hop) {
            leg.moved_at = Some(Instant::now());
        }
    }

    pub(super) fn note_ended(self: &Arc<Self>, from: NodeId, leg: Id) {
        let mut guests = self.guests.lock();
        let current = guests.of(leg).filter(|(_, guest)| guest.leg.as_ref().is_some_and(|leg| leg.node == from));
        if let Some((visit, _)) = current {
            self.reseat(&mut guests, visit);
        }
    }

    pub(super) fn reseat_guests_on(self: &Arc<Self>, peer: NodeId) {
        // A traveller may have been bound for that node.
        self.review_guests(|leg| leg.node == peer || leg.moved_at.is_some(), |sent_to, _| sent_to == peer);
    }

    pub(super) fn sweep_guests(self: &Arc<Self>) {
        let (now, patience) = (Instant::now(), Duration::from_millis(self.node.answer_ms()) + ANSWER_GRACE);
        self.review_guests(|leg| leg.moved_at.is_some_and(|at| now > at + TRAVEL_WAIT), |_, at| now > at + patience);
        for guest in self.guests.lock().by_visit.values_mut() {
            while let Some((_, message)) = guest.waiting.pop_front_if(|(since, _)| now > *since + ZONE_WAIT) {
                guest.refuse(message, zone_is_away());
            }
        }
    }

    fn review_guests(self: &Arc<Self>, broken: impl Fn(&Leg) -> bool, lost: impl Fn(NodeId, Instant) -> bool) {
        let mut guests = self.guests.lock();
        let state = |(visit, guest): (&Id, &Guest)| {
            let broken = guest.leg.as_ref().is_some_and(&broken);
            (broken || !guest.pending.is_empty()).then_some((*visit, broken))
        };
        for (visit, broken) in guests.by_visit.iter().filter_map(state).collect::<Vec<_>>() {
            if broken { self.reseat(&mut guests, visit) } else { guests.refuse_pending(visit, &lost) }
        }
    }
}
