//! Answering a player's requests, and asking their client.

use crate::{
    entity::{Asker, Cx, Mail, Question, Reply},
    model::{Id, Map, Name, Refusal, Ticket, Value, Withdrawal},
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

    /// Sends `action_requested` to the client of a player in this zone. This entity always hears
    /// [`Answered`](crate::Answered).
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
        let question = Question { ticket, from, on_behalf_of, action: action.into(), args };
        if player == from {
            self.turn.pass_on(question);
        } else {
            self.turn.entity.extras().asking.push((ticket, player));
            self.turn.post(player, Mail::Question(Box::new(question)));
        }
        Ok(ticket)
    }

    /// Takes back a question to this entity's own client.
    pub(crate) fn withdraw(&mut self, ticket: Ticket, reason: Withdrawal) {
        self.turn.withdraw_question(ticket, reason);
    }

    /// Gives the `accepted` of the request being performed a value.
    pub fn set_value(&mut self, value: impl Into<Value>) {
        if let Some(reply) = &mut self.turn.reply {
            reply.set_value(value);
        }
    }

    /// Says where in a script the refusal that is about to be given comes from.
    pub(crate) fn refused_at(&mut self, file: Name, line: u32) {
        self.turn.refused_at = Some((file, line));
    }
}
