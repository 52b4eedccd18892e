//! Mail for entities that are not on this node, or not yet. It arrives at most once.

use std::{collections::VecDeque, mem::take, sync::Arc, time::Duration};

use rustc_hash::FxHashMap;
use tokio::{sync::oneshot, time::Instant};

use super::{
    Cluster,
    asks::{ZONE_WAIT, not_running},
    courier::Courier,
    item::{Ask, Body, Item, NodeId},
    unavailable,
};
use crate::{
    entity::{Chain, Command, Host, MAX_CHAIN, Mail, Outcome, Reply},
    model::{ClientMessage, Id, Name, Notice, Refusal, ServerMessage, Sink},
    world::{directory::Directory, visit::req_of},
    zone::Call,
};

/// How many times a letter is sent on after an entity that keeps moving.
const MAX_HOPS: u8 = 16;

/// How many letters may wait for their entities. Further ones are dropped.
const MAX_HELD: usize = 100_000;

/// A cause that has sent nothing to this node for so long is taken to be over.
const CAUSE_MEMORY: Duration = Duration::from_secs(10);

struct Letter {
    mail: Mail,
    chain: Chain,
    hops: u8,
    since: Instant,
    /// How many looks for arrivals had begun when it came.
    round: u64,
}

#[derive(Default)]
pub struct Mailroom {
    /// Where the entities of other nodes were last heard to be.
    pub atlas: Directory,
    /// Those whose departure is not yet committed, so that their next node cannot have them.
    pub leaving: FxHashMap<Id, Name>,
    pub rounds_begun: u64,
    pub rounds_done: u64,
    held: FxHashMap<Id, VecDeque<Letter>>,
    held_count: usize,
    /// How many letters each cause has sent here, and when the last. Each hop is a new chain, so this ends a loop.
    causes: FxHashMap<Id, (u32, Instant)>,
}

/// Sends an answer to the node that made its ticket.
struct Answers(Arc<Courier>);

impl Sink for Answers {
    fn deliver(&self, notice: &Notice) {
        if let ServerMessage::Accepted { req } | ServerMessage::Refused { req, .. } = &notice.message
            && let Some(Ok(ticket)) = req.as_str().map(str::parse::<Id>)
        {
            self.0.send(ticket.boot(), Item::Answer(notice.message.clone()));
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

impl Cluster {
    pub fn forward(self: &Arc<Self>, to: Id, mail: Mail, chain: Chain) {
        // A client is only ever attached by the node that has its entity.
        if !matches!(mail, Mail::Attach(..)) {
            self.post(to, mail, chain, 0);
        }
    }

    /// Why mail for an entity was dropped, if that is not simply that there is none.
    pub fn excuse_for(&self, id: Id) -> Option<Refusal> {
        let zone = self.mailroom.lock().atlas.get(id)?.zone.clone();
        (!self.is_open(&zone)).then(|| not_running(&zone))
    }

    pub(super) fn open_letter(self: &Arc<Self>, to: Id, hops: u8, body: Body) {
        let chain = Chain::default();
        let mail = match body {
            Body::FromClient { leg, mut message } => {
                let reply =
                    req_of(&mut message).map(|req| Reply::new(req.take(), Arc::new(Answers(self.courier.clone()))));
                Mail::FromClient(leg, Box::new(message), reply)
            }
            Body::Event { event, cause } => {
                let Some(event) = self.node.content().rules.unpack(event).filter(|_| self.count(cause)) else { return };
                chain.cause(|| cause);
                Mail::Event(event)
            }
        };
        self.post(to, mail, chain, hops);
    }

    fn count(&self, cause: Id) -> bool {
        let causes = &mut self.mailroom.lock().causes;
        let (count, last) = causes.entry(cause).or_insert((0, Instant::now()));
        (*count, *last) = (count.saturating_add(1), Instant::now());
        if *count == MAX_CHAIN {
            log::error!("one cause sent more than {MAX_CHAIN} messages between nodes, and the rest are dropped");
        }
        *count < MAX_CHAIN
    }

    pub(super) async fn open_command(self: &Arc<Self>, to: Id, hops: u8, command: Command) -> Result<Outcome, Refusal> {
        if let Command::Detach { visit: leg, .. } = command {
            self.vacate(leg);
        }
        let (responder, outcome) = oneshot::channel();
        self.post(to, Mail::Command(Box::new(command), responder), Chain::default(), hops);
        outcome.await.unwrap_or_else(|_| Err(self.node.missing(to)))
    }

    fn post(self: &Arc<Self>, to: Id, mail: Mail, chain: Chain, hops: u8) {
        let mut room = self.mailroom.lock();
        let letter = Letter { mail, chain, hops, since: Instant::now(), round: room.rounds_begun };
        let first_in_line = !room.held.contains_key(&to);
        let Some(letter) = (if first_in_line { self.route(&room, to, letter) } else { Some(letter) }) else { return };
        if room.held_count >= MAX_HELD {
            return give_up(letter.mail);
        }
        room.held_count += 1;
        room.held.entry(to).or_default().push_back(letter);
        if first_in_line && !room.leaving.contains_key(&to) {
            self.spawn(|cluster| async move { cluster.collect().await });
        }
    }

    /// Gives the letter back if it must wait.
    fn route(self: &Arc<Self>, room: &Mailroom, to: Id, letter: Letter) -> Option<Letter> {
        let here = self.node.directory.read().get(to).map(|address| address.zone.clone());
        if let Some(zone) = here {
            match self.node.zone(&zone) {
                // A zone that is closing takes no new request, so that it can finish and answer those that it has.
                _ if matches!(letter.mail, Mail::FromClient(..)) && !self.is_open(&zone) => return Some(letter),
                Ok(zone) => zone.post(Call::Deliver(to, letter.mail, letter.chain)),
                Err(_) => give_up(letter.mail),
            }
            return None;
        }
        // Another node thinks that the entity is here, so it may be waiting in the database.
        let looked = room.rounds_done > letter.round;
        if room.leaving.contains_key(&to) || (letter.hops > 0 && !looked) {
            return Some(letter);
        }
        let zone = &room.atlas.get(to)?.zone;
        match self.owner_of(zone) {
            Some(owner) if owner != self.me => self.send_on(owner, to, letter),
            Some(_) if looked => {}
            _ => return Some(letter),
        }
        None
    }

    fn send_on(self: &Arc<Self>, owner: NodeId, to: Id, Letter { mail, chain, hops, .. }: Letter) {
        let hops = hops + 1;
        let body = match mail {
            _ if hops > MAX_HOPS => return give_up(mail),
            Mail::Event(event) => {
                let Some(event) = self.node.content().rules.pack(&event) else {
                    return log::debug!("an event for {to} is dropped, since its type cannot cross to another node");
                };
                Body::Event { event, cause: chain.cause(|| self.node.next_id()) }
            }
            Mail::FromClient(leg, message, reply) => {
                let mut message: ClientMessage = *message;
                if let Some((req, reply)) = req_of(&mut message).zip(reply) {
                    *req = reply.into_req();
                }
                Body::FromClient { leg, message }
            }
            Mail::Command(command, responder) => {
                let outcome = self.ask(owner, Ask::Command { to, hops, command: *command });
                return self.spawn(|_| async move { drop(responder.send(outcome.await)) });
            }
            _ => return,
        };
        self.courier.send(owner, Item::Letter { to, hops, body: Box::new(body) });
    }

    /// Tries again with the letters that wait, each entity's in order.
    pub(super) fn sort_held(self: &Arc<Self>, room: &mut Mailroom) {
        // A reload keeps arrivals out, and may take long.
        let (mut held, may_expire) = (take(&mut room.held), self.node.open.try_read().is_ok());
        held.retain(|to, letters| {
            while let Some(letter) = letters.pop_front() {
                match self.route(room, *to, letter) {
                    Some(letter) if may_expire && letter.since.elapsed() > ZONE_WAIT => give_up(letter.mail),
                    Some(letter) => {
                        letters.push_front(letter);
                        break;
                    }
                    None => {}
                }
            }
            !letters.is_empty()
        });
        (room.held_count, room.held) = (held.values().map(VecDeque::len).sum(), held);
    }

    pub(super) fn sweep_mailroom(self: &Arc<Self>) {
        let mut room = self.mailroom.lock();
        room.causes.retain(|_, (_, last)| last.elapsed() < CAUSE_MEMORY);
        self.sort_held(&mut room);
        if room.held_count > 0 && self.gate.try_read().is_ok() {
            self.spawn(|cluster| async move { cluster.collect().await });
        }
    }
}
