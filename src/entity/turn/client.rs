//! A player's entity and its client: attaching, requests, and lingering.

use std::sync::{Arc, Weak};

use crate::{
    entity::{Asked, Mail, NEVER, Note, Outcome, PendingExit, Reply, Request, Silence, Turn},
    model::{Authority, ClientMessage, Id, Map, Millis, Refusal, ServerMessage, Sink, Value, Withdrawal, check_size},
};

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
    pub asked: Vec<Asked>,
    /// The player's interactions that may still be owed an answer, each with its target.
    pub requests: Vec<(Weak<Value>, Id)>,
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
        self.end_client_conversations("cancelled");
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
        self.end_client_conversations("cancelled");
        self.linger(if linger { self.zone.host.linger_ms() } else { 0 });
    }

    fn linger(&mut self, ms: Millis) {
        match ms {
            0 => self.request_exit(PendingExit::Leave),
            _ => self.entity.extras().attachment.leave_at = Some(self.now.saturating_add(ms)),
        }
    }

    /// Sends a player out of the world, at an admin's word.
    pub fn dismiss(&mut self, refusal: Refusal) {
        if let Some(client) = self.entity.extras().attachment.client.take() {
            client.sink.deliver(&ServerMessage::Error { refusal, update_url: None }.into());
        }
        self.request_exit(PendingExit::Leave);
    }

    pub fn expire_attachment(&mut self) {
        let now = self.now;
        self.withdraw_questions(|asked| asked.until <= now, Withdrawal::TimedOut);
        if self.entity.extras().attachment.leave_at.take_if(|at| *at <= now).is_some() {
            self.request_exit(PendingExit::Leave);
        }
    }

    pub fn hear_client(&mut self, visit: Id, message: ClientMessage, mut reply: Option<Reply>) {
        reply.iter_mut().for_each(|reply| reply.player = Some(self.entity.id));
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
                let attachment = &mut self.entity.extras().attachment;
                attachment.called_off = false;
                attachment.requests.retain(|(req, _)| req.strong_count() > 0);
                attachment.requests.push((Arc::downgrade(&reply.req), target));
                let request = Request { name: interaction, args: args.unwrap_or_default(), asker: Some(self.stamp()) };
                if self.zone.content().rules.definitions.view_limit.is_some() {
                    self.out.notes.push(Note::Approach(target));
                }
                self.post(target, Mail::Request(Box::new(request), reply));
            }
            (ClientMessage::Set { property, value, .. }, Some(reply)) => {
                let outcome = self.set_for_client(&property, value);
                self.answer(reply, "set", outcome);
            }
            (ClientMessage::Accepted { req, value }, _) => {
                let value = Some(value.unwrap_or(Value::Bool(true))).filter(|value| check_size(value).is_ok());
                self.end_questions(|asked| req == asked.req, &value.ok_or(Silence::Declined));
            }
            (ClientMessage::Refused { req, .. }, _) => {
                self.end_questions(|asked| req == asked.req, &Err(Silence::Declined))
            }
            (ClientMessage::Cancel { req }, _) => self.cancel_requests(|open| *open == req, "cancelled"),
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
}
