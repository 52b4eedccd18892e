//! Finding a client its zone. Signing in, a gap in its stream, a zone that moved and a node that died are all this.

use std::{
    mem::{replace, take},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::gateway_sessions::{GatewaySession, GatewaySessions, Sent, Stream};
use crate::{
    cluster::{
        context::{Context, ZONE_WAIT},
        transport::{Attachment, NodeId, Question, Role, StreamKey, TICK, unavailable},
    },
    entity::{Command, Host, Outcome},
    model::{ClientMessage, Id, Refusal, ServerMessage, Sink},
    world::{Pending, Session, stopped},
};

/// How long a new client waits for its zone. One that was playing waits for as long as its socket is open.
const JOIN_WAIT: Duration = Duration::from_secs(15);

/// How long a player may be between two nodes before its client's node goes looking for it.
const TRAVEL_WAIT: Duration = Duration::from_secs(3);

/// A request that has no answer this long after `answer_ms` was lost between two other nodes.
const ANSWER_GRACE: Duration = Duration::from_secs(15);

pub struct Gateway {
    cx: Arc<Context>,
    pub sessions: Mutex<GatewaySessions>,
}

/// A player's or a spectator's.
pub struct SessionHandle {
    gateway: Arc<Gateway>,
    visit: Id,
}

impl Session for SessionHandle {
    fn id(&self) -> Id {
        self.visit
    }

    fn send(&self, message: ClientMessage) {
        self.gateway.pass_on(&mut self.gateway.sessions.lock(), self.visit, message);
    }

    fn leave(&self) -> Pending<'_, Outcome> {
        let detaching = self.gateway.sessions.lock().by_visit.get_mut(&self.visit).and_then(|session| {
            session.over = true;
            session.stream.map(|stream| self.gateway.detach(stream.node, session.entity(stream.id), stream.id, false))
        });
        Box::pin(async { detaching.ok_or_else(stopped)?.await })
    }
}

impl Drop for SessionHandle {
    fn drop(&mut self) {
        self.gateway.cx.node.audience.remove(self.visit);
        let mut sessions = self.gateway.sessions.lock();
        sessions.refuse_sent(self.visit, |_| true);
        let stream = sessions.set_stream(self.visit, None);
        let Some(mut session) = sessions.by_visit.remove(&self.visit) else { return };
        session.refuse_waiting(|_| true);
        drop(stream.map(|stream| self.gateway.detach(stream.node, session.entity(stream.id), stream.id, true)));
    }
}

impl Gateway {
    pub fn new(cx: &Arc<Context>) -> Arc<Self> {
        Arc::new(Self { cx: cx.clone(), sessions: Mutex::default() })
    }

    pub async fn admit(self: &Arc<Self>, role: Role, sink: Arc<dyn Sink>) -> Result<SessionHandle, Refusal> {
        let (gateway, visit) = (self.clone(), self.cx.node.next_id());
        if matches!(role, Role::Player(_)) {
            self.cx.node.audience.expect(visit, sink.clone());
        }
        self.sessions.lock().by_visit.insert(visit, GatewaySession::new(role, sink));
        let handle = SessionHandle { gateway: self.clone(), visit };
        let found = timeout(JOIN_WAIT, self.cx.run(move || gateway.seek(visit, false))).await;
        found.map_err(|_| unavailable("No server runs that zone just now; try again in a moment."))???;
        Ok(handle)
    }

    fn detach(
        &self,
        node: NodeId,
        to: Id,
        stream: Id,
        linger: bool,
    ) -> impl Future<Output = Result<Outcome, Refusal>> + use<> {
        self.cx.calls.ask(node, Question::Command { to, hops: 0, command: Command::Detach { visit: stream, linger } })
    }

    fn pass_on(&self, sessions: &mut GatewaySessions, visit: Id, message: ClientMessage) {
        if let Some((node, mail)) = sessions.request(visit, message, self.cx.node.next_id()) {
            self.cx.peers.send(node, mail);
        }
    }

    pub fn on_attached(&self, from: NodeId, StreamKey { stream: id, hop, .. }: StreamKey, player: Id) {
        let sessions = &mut *self.sessions.lock();
        match sessions.of(id).and_then(|(visit, session)| Some((visit, session.stream.as_mut()?))) {
            Some((visit, known)) if hop > known.hop => {
                *known = Stream { id, node: from, hop, moved_at: None };
                sessions.set_feed(visit, None);
            }
            Some(_) => {}
            None => drop(self.detach(from, player, id, true)),
        }
    }

    pub fn on_moved(&self, key: StreamKey) {
        let mut sessions = self.sessions.lock();
        let stream = sessions.of(key.stream).and_then(|(_, session)| session.stream.as_mut());
        stream.into_iter().filter(|it| it.hop == key.hop).for_each(|it| it.moved_at = Some(Instant::now()));
    }

    pub fn on_ended(self: &Arc<Self>, from: NodeId, stream: Id) {
        let mut sessions = self.sessions.lock();
        let current = sessions.of(stream).filter(|(_, session)| session.stream.is_some_and(|it| it.node == from));
        if let Some((visit, _)) = current {
            self.start_over(&mut sessions, visit);
        }
    }

    pub fn on_gap(self: &Arc<Self>, peer: NodeId) {
        // A traveller may have been bound for that node.
        self.review(|stream| stream.node == peer || stream.moved_at.is_some(), |sent| sent.to == peer);
    }

    pub fn tick(self: &Arc<Self>) {
        let (now, patience) = (Instant::now(), Duration::from_millis(self.cx.node.answer_ms()) + ANSWER_GRACE);
        self.review(|stream| stream.moved_at.is_some_and(|at| now > at + TRAVEL_WAIT), |sent| now > sent.at + patience);
        self.sessions.lock().by_visit.values_mut().for_each(|it| it.refuse_waiting(|since| now > since + ZONE_WAIT));
    }

    fn review(self: &Arc<Self>, broken: impl Fn(Stream) -> bool, lost: impl Fn(&Sent) -> bool) {
        let mut sessions = self.sessions.lock();
        let state = |(visit, session): (&Id, &GatewaySession)| {
            let broken = session.stream.is_some_and(&broken);
            (broken || !session.sent.is_empty()).then_some((*visit, broken))
        };
        for (visit, broken) in sessions.by_visit.iter().filter_map(state).collect::<Vec<_>>() {
            if broken { self.start_over(&mut sessions, visit) } else { sessions.refuse_sent(visit, &lost) }
        }
    }

    /// Gives up the session's stream, and finds it another.
    fn start_over(self: &Arc<Self>, sessions: &mut GatewaySessions, visit: Id) {
        sessions.refuse_sent(visit, |_| true);
        sessions.set_stream(visit, None);
        let Some(session) = sessions.by_visit.get_mut(&visit) else { return };
        if session.over || replace(&mut session.seeking, true) {
            return;
        }
        let (gateway, sink) = (self.clone(), session.sink.clone());
        self.cx.spawn(move || async move {
            if let Err(refusal) = gateway.seek(visit, true).await {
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
            let Some((node, key, role)) = self.begin_stream(visit, attempt)? else { continue };
            let attachment = self.cx.calls.ask(node, Question::Attach { key, role, resuming }).await;
            let sessions = &mut *self.sessions.lock();
            let Some(session) = sessions.by_visit.get_mut(&visit) else { break };
            match attachment {
                Ok(Attachment::Done) if session.stream.is_some() || session.over => {
                    session.seeking = false;
                    take(&mut session.waiting).into_iter().for_each(|(_, it)| self.pass_on(sessions, visit, it));
                    break;
                }
                Ok(Attachment::In(zone)) => session.zone = Some(zone),
                Err(refusal) if refusal.reason == "replaced" => return Err(refusal),
                _ => {}
            }
            sessions.set_stream(visit, None);
        }
        Ok(())
    }

    /// `None` if there is nobody to ask just now.
    fn begin_stream(&self, visit: Id, attempt: u32) -> Result<Option<(NodeId, StreamKey, Role)>, Refusal> {
        let (cx, sessions) = (&self.cx, &mut *self.sessions.lock());
        let session = sessions.by_visit.get(&visit).filter(|session| !session.over).ok_or_else(stopped)?;
        let zone = session
            .zone
            .as_ref()
            .filter(|zone| cx.node.content().rules.definitions.has_zone(zone) && !cx.is_closed_copy(zone));
        let (role, owner) = (session.role.clone(), zone.and_then(|zone| cx.owner_of(zone)));
        let node = match &role {
            Role::Spectator(name, _) if zone.is_none() => {
                return Err(Refusal::new("no_such_target", format!("There is no zone `{name}` any more.")));
            }
            // Any node can look up where a character is, which now and then is worth doing again.
            Role::Player(_) if zone.is_none() || attempt % 8 == 7 => owner.or(Some(cx.me)),
            _ => owner,
        };
        Ok(node.map(|node| {
            let id = cx.node.next_id();
            sessions.set_stream(visit, Some(Stream { id, node, hop: 0, moved_at: None }));
            (node, StreamKey { visit, stream: id, hop: 0 }, role)
        }))
    }
}
