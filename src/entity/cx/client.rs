//! Answering a player's requests, and asking their client.

use crate::{
    entity::{Asker, Cx, Mail, Question, Reply},
    model::{Id, Map, Refusal, Ticket},
};

impl<S> Cx<'_, '_, S> {
    /// Takes the answer to the request being performed, to give it later through [`Cx::answer`].
    /// It is `None` if a sibling took it first.
    pub fn defer(&mut self) -> Option<Reply> {
        self.turn.reply.take()
    }

    /// Answers a deferred request, after all that this turn sets off.
    pub fn answer(&mut self, reply: Reply, outcome: Result<(), Refusal>) {
        let behavior = self.name();
        self.turn.answer(reply, &behavior, outcome);
    }

    /// This entity as a request of its own would show it.
    pub(crate) fn as_asker(&self) -> Asker {
        self.turn.stamp()
    }

    pub(crate) fn call_off(&mut self) {
        self.turn.entity.extras().attachment.called_off = true;
    }

    /// Whether the player has asked to walk or stop since their last interaction.
    pub(crate) fn is_called_off(&self) -> bool {
        self.turn.entity.extras.as_ref().is_some_and(|extras| extras.attachment.called_off)
    }

    /// Sends `action_requested` to the client of a player in this zone. This entity always hears [`Answered`].
    pub fn ask(&mut self, player: Id, action: impl Into<String>, args: Map) -> Result<Ticket, Refusal> {
        self.ask_for(self.id(), player, action, args)
    }

    /// As [`Cx::ask`], in the name of another entity.
    pub(crate) fn ask_for(
        &mut self,
        on_behalf_of: Id,
        player: Id,
        action: impl Into<String>,
        args: Map,
    ) -> Result<Ticket, Refusal> {
        self.turn.spend(1)?;
        let (ticket, from) = (self.ticket(), self.id());
        self.turn.post(
            player,
            Mail::Question(Box::new(Question { ticket, from, on_behalf_of, action: action.into(), args })),
        );
        Ok(ticket)
    }
}
