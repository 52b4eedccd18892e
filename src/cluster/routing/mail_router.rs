//! Mail for entities that are not on this node, or not yet. It arrives at most once.

use std::{collections::VecDeque, mem::take, sync::Arc, time::Duration};

use futures_util::future::join_all;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::{sync::oneshot, time::Instant};

use super::remote_directory::RemoteDirectory;
use crate::{
    cluster::{
        context::{Context, ZONE_WAIT, not_running},
        transport::{Body, NodeId, NodeMessage, Peers, Question, unavailable},
    },
    entity::{Chain, Command, Host, MAX_CHAIN, Mail, Outcome, Reply},
    model::{Change, Id, Name, Notice, Refusal, ServerMessage, Sink},
    world::{no_such_entity, req_of},
    zone::Call,
};

/// How many times mail is sent on after an entity that keeps moving.
const MAX_HOPS: u8 = 16;

/// How many messages may wait for their entities. Further ones are dropped.
const MAX_HELD: usize = 100_000;

/// A cause that has sent nothing to this node for so long is taken to be over.
const CAUSE_MEMORY: Duration = Duration::from_secs(10);

struct Envelope {
    mail: Mail,
    chain: Chain,
    hops: u8,
    since: Instant,
    /// How many looks for arrivals had begun when it came.
    round: u64,
}

#[derive(Default)]
struct State {
    /// Those whose departure is not yet committed, so that their next node cannot have them.
    leaving: FxHashMap<Id, Name>,
    rounds_begun: u64,
    rounds_done: u64,
    held: FxHashMap<Id, VecDeque<Envelope>>,
    held_count: usize,
    /// How many messages each cause has sent here, and when the last. Each hop is a new chain, so this ends a loop.
    causes: FxHashMap<Id, (u32, Instant)>,
}

pub struct MailRouter {
    cx: Arc<Context>,
    pub directory: RemoteDirectory,
    state: Mutex<State>,
}

/// Sends an answer to the node that made its ticket.
struct Answers(Arc<Peers>);

impl Sink for Answers {
    fn deliver(&self, notice: &Notice) {
        if let ServerMessage::Accepted { req, .. } | ServerMessage::Refused { req, .. } = &notice.message
            && let Some(Ok(ticket)) = req.as_str().map(str::parse::<Id>)
        {
            self.0.send(ticket.boot(), NodeMessage::Answer(notice.message.clone()));
        }
    }
}

fn give_up(mail: Mail) {
    let refusal = unavailable("That is between two nodes of the cluster; try again.");
    match mail {
        Mail::FromClient(_, _, Some(reply)) => reply.send(Err(refusal)),
        Mail::Command(_, responder) => drop(responder.send(Err(refusal))),
        _ => {}
    }
}

impl MailRouter {
    pub fn new(cx: &Arc<Context>) -> Arc<Self> {
        Arc::new(Self { cx: cx.clone(), directory: RemoteDirectory::new(cx.clone()), state: Mutex::default() })
    }

    pub fn deliver(self: &Arc<Self>, to: Id, mail: Mail, chain: Chain) {
        match (self.cx.node.zone_of(to).and_then(|zone| self.cx.node.zone(&zone).ok()), mail) {
            (Some(zone), mail) => zone.post(Call::Deliver(to, mail, chain)),
            // A client is only ever attached by the node that has its entity.
            (None, Mail::Attach(..)) => {}
            (None, Mail::Command(command, responder)) if command.is_sanction() => {
                let router = self.clone();
                self.cx.spawn(move || async move {
                    if let Err(Err(refusal)) = responder.send(router.command(to, 0, *command).await)
                        && refusal.reason != "no_such_target"
                    {
                        log::warn!("a sanction may not reach {to} until they next sign in: {refusal}");
                    }
                });
            }
            (None, mail) => self.post(to, mail, chain, 0),
        }
    }

    /// This node may not have heard yet of a player who has just come in. A sanction must not miss them, since they
    /// would then stay, so every node is asked.
    pub async fn command(&self, to: Id, hops: u8, command: Command) -> Result<Outcome, Refusal> {
        let is_absent = |outcome: &Result<_, Refusal>| outcome.as_ref().is_err_and(|it| it.reason == "no_such_target");
        let again = (hops == 0 && command.is_sanction()).then(|| command.clone());
        let outcome = self.command_where_known(to, hops, command).await;
        let Some(command) = again.filter(|_| is_absent(&outcome)) else { return outcome };
        if self.cx.node.store.is_awaited(to).await? {
            return Err(unavailable("That player is between two nodes of the cluster; try again."));
        }
        let roster = self.cx.node.store.roster(self.cx.node.content()).await?;
        let ask = |node: &NodeId| self.cx.calls.ask(*node, Question::Command { to, hops: 1, command: command.clone() });
        let outcomes = join_all(roster.members.keys().map(ask)).await;
        outcomes.into_iter().filter(|it| !is_absent(it)).min_by_key(Result::is_err).unwrap_or(outcome)
    }

    async fn command_where_known(&self, to: Id, hops: u8, command: Command) -> Result<Outcome, Refusal> {
        let (responder, outcome) = oneshot::channel();
        self.post(to, Mail::Command(Box::new(command), responder), Chain::default(), hops);
        outcome.await.unwrap_or_else(|_| {
            let away = self.directory.zone_of(to).filter(|zone| !self.cx.leases.is_open(zone));
            Err(away.map_or_else(|| no_such_entity(to), |zone| not_running(&zone)))
        })
    }

    pub fn receive(&self, to: Id, hops: u8, body: Body) {
        let chain = Chain::default();
        let mail = match body {
            Body::FromClient { stream, mut message } => {
                let answers = || Arc::new(Answers(self.cx.peers.clone()));
                let reply = req_of(&mut message).map(|req| Reply::new(req.take(), answers()));
                Mail::FromClient(stream, Box::new(message), reply)
            }
            Body::Event { event, cause } => {
                let event = self.cx.node.content().rules.unpack(event);
                let Some(event) = event.filter(|_| self.count(cause)) else { return };
                chain.cause(|| cause);
                Mail::Event(event)
            }
        };
        self.post(to, mail, chain, hops);
    }

    fn count(&self, cause: Id) -> bool {
        let causes = &mut self.state.lock().causes;
        let (count, last) = causes.entry(cause).or_insert((0, Instant::now()));
        (*count, *last) = (count.saturating_add(1), Instant::now());
        if *count == MAX_CHAIN {
            log::error!("one cause sent more than {MAX_CHAIN} messages between nodes, and the rest are dropped");
        }
        *count < MAX_CHAIN
    }

    fn post(&self, to: Id, mail: Mail, chain: Chain, hops: u8) {
        let mut state = self.state.lock();
        let envelope = Envelope { mail, chain, hops, since: Instant::now(), round: state.rounds_begun };
        let is_first = !state.held.contains_key(&to);
        let Some(envelope) = (if is_first { self.route(&state, to, envelope) } else { Some(envelope) }) else { return };
        if state.held_count >= MAX_HELD {
            return give_up(envelope.mail);
        }
        state.held_count += 1;
        state.held.entry(to).or_default().push_back(envelope);
        if is_first && !state.leaving.contains_key(&to) {
            self.cx.leases.arrivals_due.notify_one();
        }
    }

    /// Gives the envelope back if it must wait.
    fn route(&self, state: &State, to: Id, envelope: Envelope) -> Option<Envelope> {
        let (cx, from_client) = (&self.cx, matches!(envelope.mail, Mail::FromClient(..)));
        if let Some(zone) = cx.node.zone_of(to) {
            match cx.node.zone(&zone) {
                // A zone that is closing takes no new request, so that it can finish and answer those that it has.
                _ if from_client && !cx.leases.is_open(&zone) => return Some(envelope),
                Ok(zone) => zone.post(Call::Deliver(to, envelope.mail, envelope.chain)),
                Err(_) => give_up(envelope.mail),
            }
            return None;
        }
        // Another node thinks that the entity is here, so it may be waiting in the database.
        let looked = state.rounds_done > envelope.round;
        if state.leaving.contains_key(&to) || (envelope.hops > 0 && !looked) {
            return Some(envelope);
        }
        match self.directory.zone_of(to).map(|zone| cx.owner_of(&zone)) {
            Some(Some(owner)) if owner != cx.me => self.send_on(owner, to, envelope),
            Some(owner) if owner.is_none() || !looked => return Some(envelope),
            // A player's own entity is never missing: it has yet to be loaded again.
            _ if from_client => give_up(envelope.mail),
            _ => {}
        }
        None
    }

    fn send_on(&self, owner: NodeId, to: Id, Envelope { mail, chain, hops, .. }: Envelope) {
        let (cx, hops) = (&self.cx, hops + 1);
        let body = match mail {
            _ if hops > MAX_HOPS => return give_up(mail),
            Mail::Event(event) => {
                let Some(event) = cx.node.content().rules.pack(&event) else {
                    return log::debug!("an event for {to} is dropped, since its type cannot cross to another node");
                };
                Body::Event { event, cause: chain.cause(|| cx.node.next_id()) }
            }
            Mail::FromClient(stream, mut message, reply) => {
                if let Some((req, reply)) = req_of(&mut message).zip(reply) {
                    *req = reply.into_req();
                }
                Body::FromClient { stream, message: *message }
            }
            Mail::Command(command, responder) => {
                let outcome = cx.calls.ask(owner, Question::Command { to, hops, command: *command });
                return cx.spawn(|| async { responder.send(outcome.await) });
            }
            _ => return,
        };
        cx.peers.send(owner, NodeMessage::Mail { to, hops, body: Box::new(body) });
    }

    /// Writes an entity's departure. Its mail is held from the instant that it is not here, until [`Self::departed`].
    pub fn depart(&self, id: Id, zone: &Name, template: &Name, changes: Vec<Change>) {
        let mut state = self.state.lock();
        state.leaving.insert(id, zone.clone());
        self.directory.entries.lock().insert(id, zone, template);
        self.cx.node.write(changes);
        self.cx.node.left(id);
    }

    /// Where an entity is going, if its departure from this node is not yet committed.
    pub fn bound_for(&self, id: Id) -> Option<Name> {
        self.state.lock().leaving.get(&id).cloned()
    }

    pub fn departed(&self, id: Id) {
        self.state.lock().leaving.remove(&id);
        self.retry();
    }

    /// The departures that were not committed never will be.
    pub fn forget_departures(&self) {
        self.state.lock().leaving.clear();
    }

    /// Counts a look for arrivals. Mail that came before it and still has no entity after it has none here.
    pub async fn during_round(&self, look: impl Future<Output = ()>) {
        self.state.lock().rounds_begun += 1;
        look.await;
        self.state.lock().rounds_done += 1;
        self.retry();
    }

    /// How many looks for arrivals have begun, and how many have ended.
    pub fn rounds(&self) -> (u64, u64) {
        let state = self.state.lock();
        (state.rounds_begun, state.rounds_done)
    }

    /// Tries again with the mail that waits, each entity's in order.
    pub fn retry(&self) {
        let state = &mut *self.state.lock();
        // A reload keeps arrivals out, and may take long.
        let (mut held, may_expire) = (take(&mut state.held), self.cx.node.open.try_read().is_ok());
        held.retain(|to, envelopes| {
            while let Some(envelope) = envelopes.pop_front() {
                match self.route(state, *to, envelope) {
                    Some(envelope) if may_expire && envelope.since.elapsed() > ZONE_WAIT => give_up(envelope.mail),
                    Some(envelope) => {
                        envelopes.push_front(envelope);
                        break;
                    }
                    None => {}
                }
            }
            !envelopes.is_empty()
        });
        (state.held_count, state.held) = (held.values().map(VecDeque::len).sum(), held);
    }

    pub fn tick(&self) {
        self.retry();
        let mut state = self.state.lock();
        state.causes.retain(|_, (_, last)| last.elapsed() < CAUSE_MEMORY);
        if state.held_count > 0 {
            self.cx.leases.arrivals_due.notify_one();
        }
    }
}
