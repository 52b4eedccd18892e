//! A request that is answered when goods have moved.

use crate::{
    entity::{Cx, Offer, Reply, Settled},
    model::{Event, Id, Refusal, Ticket},
};

/// An offer that a request waits on. The request is accepted once the goods have moved and that is durable.
pub struct Handover {
    pub ticket: Ticket,
    pub reply: Option<Reply>,
}

impl Handover {
    pub fn begin<S>(to: Id, offer: Offer, cx: &mut Cx<S>) -> Result<Self, Refusal> {
        Ok(Self { ticket: cx.offer(to, offer)?, reply: cx.defer() })
    }

    pub fn is_settled_by(&self, event: &Event) -> bool {
        event.get::<Settled>().is_some_and(|settled| settled.ticket == self.ticket)
    }

    /// Answers the request, and gives whether the goods moved.
    pub fn finish<S>(self, event: &Event, cx: &mut Cx<S>) -> bool {
        let Some(Settled { outcome, .. }) = event.get() else { return false };
        if outcome.is_ok() {
            cx.make_durable();
        }
        self.reply.into_iter().for_each(|reply| cx.answer(reply, outcome.clone()));
        outcome.is_ok()
    }
}
