//! The entity as an actix actor.
//!
//! It has a context of its own, as actix's `SyncContext` and the WebSocket's do. The stock one keeps room for
//! spawned futures that an entity never has, and that room would be half of a sleeping actor's memory.

use std::{
    cell::RefCell,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll},
};

use actix::{
    Actor, ActorContext, ActorState, Addr, Handler, Message,
    dev::{
        Envelope, EnvelopeProxy, ToEnvelope,
        channel::{self, AddressReceiver},
    },
};
use futures_util::Stream;
use tokio::sync::oneshot;

use crate::entity::{Chain, Entity, Mail};

/// How many messages an entity takes before the others of its thread get a turn.
const MAIL_PER_POLL: usize = 32;

/// An entity's zone, as its actor needs it.
pub trait Runner: 'static {
    fn read(self: &Rc<Self>, entity: &Rc<RefCell<Entity>>, mail: Mail, chain: Chain);
}

pub struct EntityActor<Z> {
    entity: Rc<RefCell<Entity>>,
    zone: Rc<Z>,
}

pub struct Delivery(pub Mail, pub Chain);

impl Message for Delivery {
    type Result = ();
}

pub struct EntityContext {
    stopped: bool,
}

impl ActorContext for EntityContext {
    fn stop(&mut self) {
        self.stopped = true;
    }

    fn terminate(&mut self) {
        self.stop();
    }

    fn state(&self) -> ActorState {
        if self.stopped { ActorState::Stopped } else { ActorState::Running }
    }
}

impl<Z: Runner> Actor for EntityActor<Z> {
    type Context = EntityContext;
}

impl<Z: Runner> Handler<Delivery> for EntityActor<Z> {
    type Result = ();

    fn handle(&mut self, Delivery(mail, chain): Delivery, _: &mut EntityContext) {
        self.zone.read(&self.entity, mail, chain);
    }
}

struct Packed(Option<Delivery>);

impl<Z: Runner> EnvelopeProxy<EntityActor<Z>> for Packed {
    fn handle(&mut self, actor: &mut EntityActor<Z>, context: &mut EntityContext) {
        if let Some(delivery) = self.0.take() {
            Handler::handle(actor, delivery, context);
        }
    }
}

impl<Z: Runner> ToEnvelope<EntityActor<Z>, Delivery> for EntityContext {
    /// Entities are told, never asked, so nobody waits for a result.
    fn pack(delivery: Delivery, _: Option<oneshot::Sender<()>>) -> Envelope<EntityActor<Z>> {
        Envelope::with_proxy(Box::new(Packed(Some(delivery))))
    }
}

/// Runs the entity until its address is dropped.
pub fn start_actor<Z: Runner>(entity: Rc<RefCell<Entity>>, zone: Rc<Z>) -> Addr<EntityActor<Z>> {
    let (sender, mailbox) = channel::channel(0);
    let (actor, context) = (EntityActor { entity, zone }, EntityContext { stopped: false });
    actix::spawn(Task { actor, mailbox, context });
    Addr::new(sender)
}

struct Task<Z: Runner> {
    actor: EntityActor<Z>,
    mailbox: AddressReceiver<EntityActor<Z>>,
    context: EntityContext,
}

impl<Z: Runner> Future for Task<Z> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, task: &mut Context) -> Poll<()> {
        let this = self.get_mut();
        for _ in 0..MAIL_PER_POLL {
            match Pin::new(&mut this.mailbox).poll_next(task) {
                Poll::Ready(Some(mut envelope)) => envelope.handle(&mut this.actor, &mut this.context),
                Poll::Pending if this.mailbox.connected() => return Poll::Pending,
                // Dropping the last address wakes the mailbox, but does not close it.
                Poll::Pending | Poll::Ready(None) => this.context.stop(),
            }
            if this.context.state() == ActorState::Stopped {
                return Poll::Ready(());
            }
        }
        task.waker().wake_by_ref();
        Poll::Pending
    }
}
