//! A player's entity and its client: attaching, requests, questions, and lingering.

use std::{mem::take, sync::Arc};

use crate::{
    entity::{Mail, NEVER, Note, Outcome, PendingExit, Reply, Request, Turn},
    model::{
        Authority, ClientMessage, Event, Id, Map, Millis, Refusal, ServerMessage, Sink, Ticket, Value, check_size,
    },
};

/// How many of the server's questions one client may have open. Further ones count as unanswered.
const MAX_QUESTIONS: usize = 32;

/// One stay of one socket.
#[derive(Clone)]
pub struct Client {
    pub visit: Id,
    pub sink: Arc<dyn Sink>,
}

#[derive(Default)]
pub struct ClientAttachment {
    pub client: Option<Client>,
    pub leave_at: Option<Millis>,
    asked: Vec<Asked>,
    /// The player has called off what they last asked of another, who may not have heard of it yet.
    pub called_off: bool,
}

impl ClientAttachment {
    pub fn due(&self) -> Millis {
        self.asked.iter().map(|asked| asked.until).fold(self.leave_at.unwrap_or(NEVER), Millis::min)
    }

    pub fn waiting(&self) -> impl Iterator<Item = (String, Millis)> {
        let answers = self.asked.iter().map(|asked| (format!("its client's answer to {}", asked.from), asked.until));
        answers.chain(self.leave_at.map(|at| ("its client to come back".to_owned(), at)))
    }
}

pub struct Question {
    pub ticket: Ticket,
    pub from: Id,
    /// Who the client is told is asking.
    pub on_behalf_of: Id,
    pub action: String,
    pub args: Map,
}

struct Asked {
    req: u64,
    ticket: Ticket,
    from: Id,
    until: Millis,
}

/// A question to a client has ended.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Answered {
    /// What [`Cx::ask`] gave.
    pub ticket: Ticket,
    /// `None` if it was refused or unanswered; else the value sent, or `true`.
    pub value: Option<Value>,
}

impl Answered {
    pub(crate) fn mail(player: Id, ticket: Ticket, value: Option<Value>) -> Mail {
        Mail::Event(Event::new(player, Self { ticket, value }))
    }
}

impl Turn<'_> {
    pub fn attach(&mut self, client: Client) -> Result<Outcome, Refusal> {
        let extras = self.entity.extras();
        extras.attachment.leave_at = None;
        if matches!(extras.exit, Some(PendingExit::Leave)) {
            extras.exit = None;
        }
        if let Some(old) = extras.attachment.client.replace(client) {
            old.sink.deliver(&ServerMessage::error("replaced", "This character has signed in elsewhere.").into());
        }
        self.drop_questions();
        self.greet_again();
        Ok(Outcome::Done)
    }

    pub fn greet_again(&mut self) {
        if self.entity.flags.character {
            self.out.notes.insert(0, Note::Detach);
            self.dirty.greet = true;
        }
    }

    pub fn greeting(&self) -> Option<(Client, Map)> {
        let extras = self.entity.extras.as_ref().filter(|_| self.dirty.greet)?;
        Some((extras.attachment.client.clone()?, extras.private.render(self.entity.flags.facing)))
    }

    fn is_visiting(&self, visit: Id) -> bool {
        self.entity
            .extras
            .as_ref()
            .and_then(|extras| extras.attachment.client.as_ref())
            .is_some_and(|c| c.visit == visit)
    }

    /// The close of a socket that has been replaced does nothing.
    pub fn detach(&mut self, visit: Id, linger: bool) {
        if !self.is_visiting(visit) {
            return;
        }
        self.entity.extras().attachment.client = None;
        self.out.notes.push(Note::Detach);
        self.drop_questions();
        self.linger(if linger { self.zone.host.linger_ms() } else { 0 });
    }

    fn linger(&mut self, ms: Millis) {
        match ms {
            0 => self.request_exit(PendingExit::Leave),
            _ => self.entity.extras().attachment.leave_at = Some(self.now.saturating_add(ms)),
        }
    }

    /// Sends a player out of the world, at an admin's word.
    pub fn dismiss(&mut self) {
        if let Some(client) = self.entity.extras().attachment.client.take() {
            client.sink.deliver(&ServerMessage::error("removed", "An admin removed you from the world.").into());
        }
        self.request_exit(PendingExit::Leave);
    }

    pub fn expire_attachment(&mut self) {
        let now = self.now;
        self.withdraw_questions(|asked| asked.until <= now);
        if self.entity.extras().attachment.leave_at.take_if(|at| *at <= now).is_some() {
            self.request_exit(PendingExit::Leave);
        }
    }

    pub fn hear_client(&mut self, visit: Id, message: ClientMessage, reply: Option<Reply>) {
        match (message, reply) {
            (_, reply) if !self.is_visiting(visit) => reply.into_iter().for_each(|reply| {
                reply.send(Err(Refusal::new("not_allowed", "This character has signed in elsewhere.")));
            }),
            (ClientMessage::ActionRequested { action, args, .. }, Some(reply)) => {
                self.consider(&Request { name: action, args: args.unwrap_or_default(), asker: None }, reply);
            }
            (ClientMessage::InteractionRequested { target, interaction, args, .. }, Some(reply)) => {
                let Ok(target) = target.parse() else { return };
                if !self.entity.flags.alive {
                    return self.answer(reply, &interaction, Err(Refusal::new("unavailable", "You are dead.")));
                }
                self.entity.extras().attachment.called_off = false;
                let request = Request { name: interaction, args: args.unwrap_or_default(), asker: Some(self.stamp()) };
                self.post(target, Mail::Request(Box::new(request), reply));
            }
            (ClientMessage::Set { property, value, .. }, Some(reply)) => {
                let outcome = self.set_for_client(&property, value);
                self.answer(reply, "set", outcome);
            }
            (ClientMessage::Accepted { req, value }, _) => {
                let value = Some(value.unwrap_or(Value::Bool(true))).filter(|value| check_size(value).is_ok());
                self.end_questions(|asked| req == asked.req, value);
            }
            (ClientMessage::Refused { req, .. }, _) => self.end_questions(|asked| req == asked.req, None),
            _ => {}
        }
    }

    /// An unknown property is refused like any other, so that a client cannot probe for hidden ones.
    fn set_for_client(&mut self, name: &str, value: Value) -> Result<(), Refusal> {
        let property = self.entity.blueprint.template.properties.get(name);
        if !property.is_some_and(|property| property.authority == Authority::Client && !property.constant) {
            return Err(Refusal::new("not_allowed", "A client may not set that."));
        }
        let (name, value) = self.admit_property(name, value)?;
        self.put_property(name, value);
        Ok(())
    }

    pub fn pass_on(&mut self, Question { ticket, from, on_behalf_of, action, args }: Question) {
        let attachment = self.entity.extras.as_ref().map(|extras| &extras.attachment);
        if !attachment.is_some_and(|attachment| attachment.client.is_some() && attachment.asked.len() < MAX_QUESTIONS) {
            return self.post(from, Answered::mail(self.entity.id, ticket, None));
        }
        let (req, until) = (ticket.0.serial(), self.now.saturating_add(self.zone.host.answer_ms()));
        self.entity.extras().attachment.asked.push(Asked { req, ticket, from, until });
        let message = ServerMessage::ActionRequested { req, action, args, from: on_behalf_of };
        self.out.notes.push(Note::Own(Box::new(message.into())));
    }

    pub fn drop_questions(&mut self) {
        self.withdraw_questions(|_| true);
    }

    fn withdraw_questions(&mut self, ended: impl Fn(&Asked) -> bool) {
        for asked in self.entity.extras.iter().flat_map(|extras| &extras.attachment.asked).filter(|asked| ended(asked))
        {
            self.out.notes.push(Note::Own(Box::new(ServerMessage::Withdrawn { req: asked.req }.into())));
        }
        self.end_questions(ended, None);
    }

    fn end_questions(&mut self, ended: impl Fn(&Asked) -> bool, value: Option<Value>) {
        let (ended, open): (Vec<_>, _) = take(&mut self.entity.extras().attachment.asked).into_iter().partition(ended);
        self.entity.extras().attachment.asked = open;
        for asked in ended {
            self.post(asked.from, Answered::mail(self.entity.id, asked.ticket, value.clone()));
        }
    }
}
