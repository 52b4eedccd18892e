//! Hands each message from a node, and each tick of the clock, to the part that it is for.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, stream::LocalBoxStream};
use tokio::time::MissedTickBehavior;

use super::{
    ownership::Membership,
    reload::Reloader,
    routing::answer_query,
    sessions::Gateway,
    sign_in,
    transport::{NodeId, NodeMessage, Question, Received, TICK, encode},
    travel::Travel,
};
use crate::{
    entity::Command,
    model::{Refusal, Value},
    zone::Call,
};

pub struct Inbox {
    pub travel: Travel,
    pub gateway: Arc<Gateway>,
    pub membership: Arc<Membership>,
    pub reloader: Arc<Reloader>,
}

/// Messages to or from a node may have been lost, so all that rested on them is given up and done again.
pub fn on_gap(Travel { cx, mail, sessions }: &Travel, gateway: &Arc<Gateway>, peer: NodeId) {
    cx.calls.fail_all_to(peer);
    sessions.on_gap(peer);
    gateway.on_gap(peer);
    if peer != cx.me {
        mail.directory.send_census_to(peer);
    }
}

impl Inbox {
    pub async fn keep_time(self: Arc<Self>) {
        let mut ticks = tokio::time::interval(TICK);
        // A node that was itself held up must not take that for the others' silence.
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while !self.membership.is_stopped() {
            ticks.tick().await;
            self.travel.cx.peers.tick().into_iter().for_each(|peer| on_gap(&self.travel, &self.gateway, peer));
            // A migration may run for long between two statements.
            if !self.reloader.is_leading() {
                self.membership.doubt_a_silent_database();
            }
            self.gateway.tick();
            self.travel.sessions.tick();
            self.travel.mail.tick();
        }
    }

    pub async fn hear_self(self: Arc<Self>) {
        loop {
            self.receive(self.travel.cx.peers.receive_own().await);
            // Under load there is always more, and the heartbeats share this thread.
            tokio::task::yield_now().await;
        }
    }

    pub async fn hear_peers(self: Arc<Self>, mut frames: LocalBoxStream<'static, Bytes>) {
        while let Some(frame) = frames.next().await {
            match self.travel.cx.peers.receive(frame) {
                Some(received) => self.receive(received),
                None => self.travel.cx.leases.roster_due.notify_one(),
            }
        }
    }

    fn receive(self: &Arc<Self>, Received { from, after_gap, messages }: Received) {
        let (Travel { cx, mail, .. }, gateway) = (&self.travel, &self.gateway);
        if after_gap {
            on_gap(&self.travel, gateway, from);
        }
        for message in messages {
            match message {
                NodeMessage::Tell { to, notices } => {
                    gateway.sessions.lock().tell(from, &to, notices, &cx.node.audience)
                }
                NodeMessage::Follow { stream, feed } => gateway.sessions.lock().follow(from, stream, feed),
                NodeMessage::Answer(answer) => _ = gateway.sessions.lock().answer(answer),
                NodeMessage::Attached(key, player) => gateway.on_attached(from, key, player),
                NodeMessage::Moved(key) => gateway.on_moved(key),
                NodeMessage::Ended { stream } => gateway.on_ended(from, stream),
                NodeMessage::Mail { to, hops, body } => mail.receive(to, hops, *body),
                NodeMessage::Ask { ticket, question } => {
                    let peers = cx.peers.clone();
                    let reply = move |outcome| peers.send(from, NodeMessage::Reply { ticket, outcome });
                    let mut replying = Box::pin(self.clone().answer(*question).map(reply));
                    // It is begun now, so that a command keeps its place among the mail.
                    if (&mut replying).now_or_never().is_none() {
                        actix::spawn(replying);
                    }
                }
                NodeMessage::Reply { ticket, outcome } => cx.calls.finish(ticket, outcome),
                NodeMessage::Arrived { id, zone, template } => {
                    mail.directory.entries.lock().insert(id, &zone, &template)
                }
                NodeMessage::Left { id } => mail.directory.entries.lock().remove(id),
                NodeMessage::Census(census) => mail.directory.read_census(*census),
                NodeMessage::Global(news) => cx.node.audience.spread(*news),
                NodeMessage::Reloaded { reload } => self.reloader.announce_content(reload),
                NodeMessage::RosterChanged => cx.leases.roster_due.notify_one(),
            }
        }
    }

    async fn answer(self: Arc<Self>, question: Question) -> Result<Value, Refusal> {
        let Travel { cx, mail, sessions } = &self.travel;
        match question {
            Question::Command { to, hops, command } => {
                if let Command::Detach { visit: stream, .. } = command {
                    sessions.remove(stream);
                }
                encode(mail.command(to, hops, command).await)
            }
            Question::Attach { key, role, resuming } => {
                encode(sign_in::attach(&self.travel, key, role, resuming).await)
            }
            Question::Collect(zone) => {
                self.travel.collect().await;
                // The second barrier is behind the reports of the newcomers' first turns.
                let zone = cx.node.zone(&zone)?;
                zone.tell(Call::Barrier).await;
                zone.tell(Call::Barrier).await;
                Ok(Value::Null)
            }
            Question::Query(zone, query) => encode(answer_query(cx, &zone, query).await),
            Question::Save => encode(cx.node.save().await),
            Question::Stage { reload, fingerprint, pull } => {
                encode(Ok(self.reloader.stage(reload, &fingerprint, pull).await))
            }
            Question::Pause { reload } => encode(self.reloader.pause(reload).await),
            Question::Ready => encode(cx.node.while_open().await.map(drop)),
        }
    }
}
