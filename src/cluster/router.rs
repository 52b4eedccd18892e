//! Puts the parts together, as the world's [`Router`].

use std::sync::Arc;

use futures_util::future::{LocalBoxFuture, try_join_all};

use super::{
    context::Context,
    inbox::{Inbox, on_gap},
    ownership::{Balancer, Handover, Membership, Reread, ZoneHost},
    reload::Reloader,
    routing::{self, MailRouter},
    sessions::{Gateway, ZoneSessions},
    transport::{Question, Role, Transport},
    travel::Travel,
};
use crate::{
    content::Content,
    entity::{Command, Host, Outcome},
    model::{Area, Character, Id, Name, Refusal, Sink, is_copy},
    store::LockStep,
    world::{Answer, Node, Pending, Plan, Query, Router, Session, World, problem, stopped},
};

struct Cluster {
    cx: Arc<Context>,
    parts: Arc<Inbox>,
    /// Of no zone, so its lease never ends.
    host: Arc<ZoneHost>,
}

/// Ends once the node has met the others, and runs its share of the zones that nobody did.
/// Its store must come from [`Store::join`](crate::store::Store::join).
pub async fn start(node: Arc<Node>, mut transport: impl Transport, reread: Reread) -> Result<World, Refusal> {
    let (me, address) = node.store.identity().await.ok_or_else(stopped)?;
    let cx = Context::new(node.clone(), me);
    let travel = Travel { cx: cx.clone(), mail: MailRouter::new(&cx), sessions: ZoneSessions::new(&cx) };
    let gateway = Gateway::new(&cx);
    let told = (travel.clone(), gateway.clone());
    let membership = Membership::new(Handover(travel.clone()), reread, move |peer| on_gap(&told.0, &told.1, peer));
    let parts = Arc::new(Inbox { reloader: Reloader::new(&cx, membership.clone()), travel, gateway, membership });
    let inbox = parts.clone();
    let begin = async move || {
        actix::spawn(inbox.membership.clone().keep_watch());
        actix::spawn(inbox.clone().hear_peers(transport.listen(&address).await?));
        actix::spawn(inbox.travel.cx.peers.clone().keep_sending(transport));
        actix::spawn(inbox.clone().hear_self());
        actix::spawn(inbox.clone().keep_time());
        actix::spawn(inbox.travel.clone().keep_collecting());
        if !inbox.membership.meet_the_others().await?.1 {
            log::warn!("some nodes cannot be heard; all must use the same NATS server, or servers of one NATS cluster");
        }
        let mut balancer = Balancer::new(inbox.membership.handover.clone());
        balancer.balance().await.map(|()| drop(actix::spawn(balancer.keep_balance())))
    };
    cx.run(begin).await??;
    let host = Arc::new(ZoneHost { zone: Name::default(), lease: Arc::default(), travel: parts.travel.clone() });
    Ok(World::new(node, Arc::new(Cluster { cx, parts, host })))
}

impl Router for Cluster {
    fn is_alone(&self) -> bool {
        false
    }

    fn health(&self) -> Result<(), Refusal> {
        self.parts.membership.health()
    }

    fn host(&self) -> Arc<dyn Host> {
        self.host.clone()
    }

    fn join(&self, character: Character, sink: Arc<dyn Sink>) -> Pending<'_, Box<dyn Session>> {
        Box::pin(async { Ok(Box::new(self.parts.gateway.admit(Role::Player(character), sink).await?) as _) })
    }

    fn watch(&self, zone: Name, area: Area, sink: Arc<dyn Sink>) -> Pending<'_, Box<dyn Send + Sync>> {
        Box::pin(async move { Ok(Box::new(self.parts.gateway.admit(Role::Spectator(zone, area), sink).await?) as _) })
    }

    fn command(&self, id: Id, command: Command) -> Pending<'_, Outcome> {
        Box::pin(self.parts.travel.mail.command(id, 0, command))
    }

    fn query(&self, zone: Name, query: Query) -> Pending<'_, Answer> {
        Box::pin(routing::query(&self.cx, zone, query))
    }

    fn zones(&self) -> Vec<Name> {
        let (content, roster) = (self.cx.node.content(), self.cx.leases.roster.read());
        let copies = roster.zones.iter().filter(|zone| is_copy(zone) && content.rules.definitions.has_zone(zone));
        let mut zones: Vec<_> = content.rules.definitions.fixed_zones().chain(copies).cloned().collect();
        zones.sort_unstable();
        zones
    }

    fn undo_lock(&self, step: LockStep) -> Pending<'_, ()> {
        Box::pin(self.cx.node.store.undo_lock(step))
    }

    fn save(&self) -> Pending<'_, ()> {
        Box::pin(async {
            let roster = self.cx.node.store.roster(self.cx.node.content()).await?;
            try_join_all(roster.members.keys().map(|node| self.cx.calls.ask::<()>(*node, Question::Save)))
                .await
                .map(drop)
        })
    }

    fn reload(&self, content: Arc<Content>, dry_run: bool, pull: bool) -> LocalBoxFuture<'_, Plan> {
        let reloader = self.parts.reloader.clone();
        Box::pin(async move { self.cx.run(move || reloader.lead(content, dry_run, pull)).await.map_err(problem)? })
    }

    fn stop(&self) -> Pending<'_, ()> {
        let membership = self.parts.membership.clone();
        Box::pin(async { self.cx.run(|| membership.leave()).await? })
    }
}
