//! The messages that wake an entity.

use std::sync::Arc;

use super::{
    Affect, Aftermath, Client, Command, Cure, NEVER, Question, ReloadChanges, Reply, Request, Responder, Teleport, Turn,
};
use crate::model::{ClientMessage, Event, Id, Name, Record, Ticket, Withdrawal};

pub enum Mail {
    // These follow an entity from zone to zone.
    Event(Event),
    /// A message from the socket of a visit, with the reply that it is owed.
    FromClient(Id, Box<ClientMessage>, Option<Reply>),
    Attach(Client, Responder),
    Command(Box<Command>, Responder),

    // These stay inside a zone.
    Wake,
    /// For one behavior, from its watch.
    Sensed(Name, Event),
    Request(Box<Request>, Reply),
    Question(Box<Question>),
    /// Whoever put a question to this entity's client wants no answer any more.
    Withdraw(Ticket),
    /// Its commit with another entity is done.
    Committed(Box<Aftermath>),
    /// Passes through these entities' mailboxes, last first. The first of them hears the event.
    Relay(Vec<Id>, Event),
    /// Takes up reloaded content.
    Reload {
        changes: Arc<ReloadChanges>,
        resend_zone: bool,
    },
    Gather(Arc<parking_lot::Mutex<Vec<Record>>>),
    /// Does nothing, but its chain shows when the mail before it has been taken.
    Mark,
}

impl Mail {
    /// What one stop of a relay is sent, when these stops come after it.
    pub fn relayed(rest: Vec<Id>, event: Event) -> Self {
        if rest.is_empty() { Self::Event(event) } else { Self::Relay(rest, event) }
    }

    pub fn follows(&self) -> bool {
        matches!(self, Self::Event(_) | Self::FromClient(..) | Self::Attach(..) | Self::Command(..))
    }

    pub fn passes_a_pause(&self) -> bool {
        matches!(self, Self::Reload { .. } | Self::Gather(_))
    }
}

impl Turn<'_> {
    pub fn take(&mut self, mail: Mail) {
        match mail {
            Mail::Event(event) => self.take_event(event),
            Mail::FromClient(visit, message, reply) => self.hear_client(visit, *message, reply),
            Mail::Attach(client, responder) => {
                let outcome = self.attach(client);
                self.respond(responder, outcome);
            }
            Mail::Command(command, responder) => {
                let outcome = self.run_command(*command);
                self.respond(responder, outcome);
            }
            Mail::Wake => self.wake(),
            Mail::Mark => {}
            Mail::Sensed(behavior, event) => {
                if let Some(slot) = self.entity.slot(&behavior) {
                    self.run(slot, |behavior, at| behavior.hear(&event, at));
                }
            }
            Mail::Request(request, reply) => self.consider(&request, reply),
            Mail::Question(question) => self.pass_on(*question),
            Mail::Withdraw(ticket) => self.withdraw_question(ticket, Withdrawal::Ended),
            Mail::Committed(aftermath) => self.hear_aftermath(*aftermath),
            Mail::Relay(route, event) => self.relay(route, event),
            Mail::Reload { changes, resend_zone } => self.apply_reload(&changes, resend_zone),
            Mail::Gather(_) if !self.entity.saved => {}
            Mail::Gather(records) => records.lock().push(self.entity.record(&self.zone.name)),
        }
    }

    pub fn relay(&mut self, mut route: Vec<Id>, event: Event) {
        if let Some(next) = route.pop() {
            self.post(next, Mail::relayed(route, event));
        }
    }

    fn take_event(&mut self, event: Event) {
        if let Some(Teleport { zone, tile }) = event.get() {
            if let Err(refusal) = self.place(zone, *tile) {
                self.fault(format!("it cannot be teleported: {refusal}"));
            }
        } else if let Some(Affect { effect, ms }) = event.get() {
            if let Err(refusal) = self.affect(effect, *ms, event.sender()) {
                self.fault(format!("it cannot take `{effect}`: {refusal}"));
            }
        } else if let Some(Cure(effect)) = event.get() {
            self.end_effects(|active| active.name == *effect);
        } else if !self.hear_of_parcels(&event) {
            event.get().into_iter().for_each(|answered| self.close_question(answered));
            self.raise(event);
        }
    }

    fn wake(&mut self) {
        if self.entity.effects_due() <= self.now {
            self.wake_effects();
            self.drain();
        }
        // Looked for anew each time, since what one behavior raises may change the slots.
        while let Some(slot) = self.entity.slots.iter().position(|slot| slot.due <= self.now) {
            self.entity.slots[slot].due = NEVER;
            self.run(slot, |behavior, at| behavior.wake(at));
            self.drain();
        }
        if self.entity.extras.is_some() {
            self.release_throttled();
            self.expire_attachment();
        }
    }
}
