//! What a gateway remembers of its clients, so that each request gets exactly one answer. It does no I/O.

use std::{
    collections::{BTreeMap, VecDeque, hash_map::Entry},
    mem::replace,
    sync::Arc,
};

use rustc_hash::FxHashMap;
use tokio::time::Instant;

use crate::{
    cluster::transport::{Body, NodeId, NodeMessage, Role, unavailable},
    model::{ClientMessage, Id, Name, Notice, Refusal, ServerMessage, Sink, Value},
    space::Fanout,
    world::{Audience, req_of},
};

/// How many requests may wait for a player's zone to come back. Further ones are refused.
const MAX_WAITING_REQUESTS: usize = 256;

/// JSON is read to a depth of 128, of which the envelope between nodes takes some.
const MAX_REQUEST_DEPTH: usize = 100;

#[derive(Clone, Copy)]
pub struct Stream {
    pub id: Id,
    pub node: NodeId,
    pub hop: u32,
    /// When its player left `node`.
    pub moved_at: Option<Instant>,
}

pub struct Sent {
    req: Value,
    pub to: NodeId,
    pub at: Instant,
}

pub struct GatewaySession {
    pub role: Role,
    pub sink: Arc<dyn Sink>,
    pub stream: Option<Stream>,
    /// The one that its stream follows.
    feed: Option<Id>,
    /// A task is finding it a stream.
    pub seeking: bool,
    /// Where it last was.
    pub zone: Option<Name>,
    /// It has been sent an `error`, or has said `bye`.
    pub over: bool,
    pub waiting: VecDeque<(Instant, ClientMessage)>,
    /// By ticket.
    pub sent: BTreeMap<Id, Sent>,
}

impl GatewaySession {
    pub fn new(role: Role, sink: Arc<dyn Sink>) -> Self {
        let zone = if let Role::Spectator(zone, _) = &role { Some(zone.clone()) } else { None };
        let (waiting, sent) = Default::default();
        Self { role, sink, stream: None, feed: None, seeking: true, zone, over: false, waiting, sent }
    }

    /// A spectator has no entity, and goes by its stream.
    pub fn entity(&self, stream: Id) -> Id {
        if let Role::Player(character) = &self.role { character.id } else { stream }
    }

    fn tell(&mut self, notice: &Notice) {
        match &notice.message {
            ServerMessage::Zone { name, .. } => self.zone = Some(name.clone()),
            ServerMessage::Error { .. } => self.over = true,
            _ => {}
        }
        self.sink.deliver(notice);
    }

    fn refuse(&self, mut message: ClientMessage, refusal: Refusal) {
        if let Some(req) = req_of(&mut message) {
            self.sink.deliver(&ServerMessage::Refused { req: req.take(), refusal }.into());
        }
    }

    /// Refuses the oldest of the requests that wait for its zone.
    pub fn refuse_waiting(&mut self, too_old: impl Fn(Instant) -> bool) {
        while let Some((_, message)) = self.waiting.pop_front_if(|(since, _)| too_old(*since)) {
            self.refuse(message, zone_is_away());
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
    let deep = |value| deeper(value, MAX_REQUEST_DEPTH);
    match message {
        ClientMessage::ActionRequested { args, .. } | ClientMessage::InteractionRequested { args, .. } => {
            args.iter().flatten().any(|(_, value)| deep(value))
        }
        ClientMessage::Set { value, .. }
        | ClientMessage::Refused { req: value, .. }
        | ClientMessage::Cancel { req: value } => deep(value),
        ClientMessage::Accepted { req, value } => value.iter().chain([req]).any(deep),
        _ => false,
    }
}

#[derive(Default)]
pub struct GatewaySessions {
    pub by_visit: FxHashMap<Id, GatewaySession>,
    /// The visit of each stream and each ticket.
    visits: FxHashMap<Id, Id>,
    /// The visits that follow each of the zones' feeds.
    feeds: FxHashMap<Id, Fanout>,
}

impl GatewaySessions {
    pub fn of(&mut self, stream: Id) -> Option<(Id, &mut GatewaySession)> {
        let visit = *self.visits.get(&stream)?;
        Some((visit, self.by_visit.get_mut(&visit)?))
    }

    /// Gives the stream that the session had.
    pub fn set_stream(&mut self, visit: Id, stream: Option<Stream>) -> Option<Stream> {
        self.set_feed(visit, None);
        let old = replace(&mut self.by_visit.get_mut(&visit)?.stream, stream);
        self.visits.extend(stream.map(|stream| (stream.id, visit)));
        old.inspect(|old| _ = self.visits.remove(&old.id))
    }

    /// Gives what to send and to whom, unless the message has to wait or is refused.
    pub fn request(&mut self, visit: Id, mut message: ClientMessage, ticket: Id) -> Option<(NodeId, NodeMessage)> {
        let session = self.by_visit.get_mut(&visit)?;
        match session.stream.filter(|_| !session.seeking) {
            _ if too_deep(&message) => {
                session.refuse(message, Refusal::bad_request(format!("It nests deeper than {MAX_REQUEST_DEPTH}.")));
            }
            None if session.waiting.len() < MAX_WAITING_REQUESTS => {
                session.waiting.push_back((Instant::now(), message))
            }
            None => session.refuse(message, zone_is_away()),
            Some(Stream { id: stream, node, .. }) => {
                if let ClientMessage::Cancel { req } = &mut message {
                    // The zone knows the request by its ticket.
                    *req = session
                        .sent
                        .iter()
                        .find(|(_, sent)| sent.req == *req)
                        .map(|(ticket, _)| ticket.to_string())
                        .into();
                } else if let Some(req) = req_of(&mut message) {
                    let req = replace(req, ticket.to_string().into());
                    session.sent.insert(ticket, Sent { req, to: node, at: Instant::now() });
                    self.visits.insert(ticket, visit);
                }
                let body = Box::new(Body::FromClient { stream, message });
                return Some((node, NodeMessage::Mail { to: session.entity(stream), hops: 0, body }));
            }
        }
        None
    }

    pub fn answer(&mut self, mut answer: ServerMessage) -> Option<()> {
        let (ServerMessage::Accepted { req, .. } | ServerMessage::Refused { req, .. }) = &mut answer else {
            return None;
        };
        let ticket = req.as_str()?.parse().ok()?;
        let session = self.by_visit.get_mut(&self.visits.remove(&ticket)?)?;
        *req = session.sent.remove(&ticket)?.req;
        session.sink.deliver(&answer.into());
        Some(())
    }

    /// Whether these requests took effect is not known. The view that follows shows it.
    pub fn refuse_sent(&mut self, visit: Id, lost: impl Fn(&Sent) -> bool) {
        let Some(session) = self.by_visit.get_mut(&visit) else { return };
        for (ticket, Sent { req, .. }) in session.sent.extract_if(.., |_, sent| lost(sent)) {
            self.visits.remove(&ticket);
            let refusal = unavailable("The answer was lost between two servers. It may have been done, or not.");
            session.sink.deliver(&ServerMessage::Refused { req, refusal }.into());
        }
    }

    /// What a player's last node still had to say was made void by the `zone` of its next.
    fn current(&mut self, from: NodeId, stream: Id) -> Option<(Id, &mut GatewaySession)> {
        self.of(stream).filter(|(_, session)| session.stream.is_some_and(|it| it.node == from))
    }

    pub fn follow(&mut self, from: NodeId, stream: Id, feed: Option<Id>) {
        if let Some((visit, _)) = self.current(from, stream) {
            self.set_feed(visit, feed);
        }
    }

    pub fn set_feed(&mut self, visit: Id, feed: Option<Id>) {
        let Some(session) = self.by_visit.get_mut(&visit) else { return };
        if let Some(Entry::Occupied(mut old)) = replace(&mut session.feed, feed).map(|old| self.feeds.entry(old)) {
            old.get_mut().remove(visit);
            if old.get().is_empty() {
                old.remove();
            }
        }
        feed.into_iter().for_each(|feed| self.feeds.entry(feed).or_default().add(visit, session.sink.clone()));
    }

    pub fn tell(&mut self, from: NodeId, to: &[Id], notices: Vec<Notice>, audience: &Audience) {
        let notices: Vec<_> = notices.into_iter().map(Arc::new).collect();
        for id in to {
            if let Some(feed) = self.feeds.get_mut(id) {
                notices.iter().for_each(|notice| feed.deliver(notice));
            } else if let Some((visit, session)) = self.current(from, *id) {
                for notice in &notices {
                    match notice.has_global_speaker {
                        true => audience.tell_one(visit, session.entity(*id), notice),
                        false => session.tell(notice),
                    }
                }
            }
        }
    }
}
