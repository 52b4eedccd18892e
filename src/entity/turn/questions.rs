//! What is open between two parties: the server's questions to a client, and a player's requests that wait.
//! Neither outlives either party's life, visit or stay in the zone.

use std::mem::take;

use serde::{Deserialize, Serialize};

use crate::{
    entity::{Cancelled, Mail, Note, Turn},
    model::{Event, Id, Map, Millis, Refusal, ServerMessage, Ticket, Value, Withdrawal},
};

/// How many of the server's questions one client may have open. Further ones count as unanswered.
const MAX_QUESTIONS: usize = 32;

pub struct Question {
    pub ticket: Ticket,
    pub from: Id,
    /// Who the client is told is asking.
    pub on_behalf_of: Id,
    pub action: String,
    pub args: Map,
}

pub struct Asked {
    pub req: u64,
    ticket: Ticket,
    pub from: Id,
    pub until: Millis,
}

/// Why a question got no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Silence {
    /// The client refused it.
    Declined,
    /// The client did not answer in time.
    TimedOut,
    /// It was withdrawn, or one of the two died, left or travelled.
    Ended,
}

/// A question to a client has ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answered {
    /// What [`Cx::ask`](crate::Cx::ask) gave.
    pub ticket: Ticket,
    /// `None` if it was refused or unanswered; else the value sent, or `true`.
    pub value: Option<Value>,
    /// Why there is no value.
    #[serde(default)]
    pub silence: Option<Silence>,
}

impl Answered {
    pub(crate) fn mail(player: Id, ticket: Ticket, answer: Result<Value, Silence>) -> Mail {
        let silence = answer.as_ref().err().copied();
        Mail::Event(Event::new(player, Self { ticket, value: answer.ok(), silence }))
    }
}

impl Turn<'_> {
    pub fn pass_on(&mut self, Question { ticket, from, on_behalf_of, action, args }: Question) {
        let attachment = self.entity.extras.as_ref().map(|extras| &extras.attachment);
        if !attachment.is_some_and(|attachment| attachment.client.is_some() && attachment.asked.len() < MAX_QUESTIONS) {
            return self.post(from, Answered::mail(self.entity.id, ticket, Err(Silence::Ended)));
        }
        let (req, ms) = (ticket.0.serial(), self.zone.host.answer_ms());
        let until = self.now.saturating_add(ms);
        self.entity.extras().attachment.asked.push(Asked { req, ticket, from, until });
        let message = ServerMessage::ActionRequested { req, action, args, from: on_behalf_of, ms };
        self.out.notes.push(Note::Own(Box::new(message.into())));
    }

    /// A question that this entity asked has come back.
    pub fn close_question(&mut self, answered: &Answered) {
        self.entity.extras.iter_mut().for_each(|extras| extras.asking.retain(|(ticket, _)| *ticket != answered.ticket));
    }

    /// The entity has died or is leaving. Its player's requests are refused with `reason`.
    pub fn end_conversations(&mut self, reason: &'static str) {
        let Some(extras) = &mut self.entity.extras else { return };
        for (ticket, player) in take(&mut extras.asking) {
            self.post(player, Mail::Withdraw(ticket));
        }
        self.end_client_conversations(reason);
    }

    pub fn end_client_conversations(&mut self, reason: &'static str) {
        self.withdraw_questions(|_| true, Withdrawal::Ended);
        self.cancel_requests(|_| true, reason);
    }

    pub fn cancel_requests(&mut self, chosen: impl Fn(&Value) -> bool, reason: &'static str) {
        let requests = &mut self.entity.extras().attachment.requests;
        let cancelled: Vec<_> =
            requests.extract_if(.., |(req, _)| req.upgrade().is_some_and(|req| chosen(&req))).collect();
        for (req, target) in cancelled {
            self.post(
                target,
                Mail::Event(Event::new(self.entity.id, Cancelled { req, refusal: Refusal::word(reason) })),
            );
        }
    }

    pub fn withdraw_question(&mut self, ticket: Ticket, reason: Withdrawal) {
        self.withdraw_questions(|asked| asked.ticket == ticket, reason);
    }

    pub fn withdraw_questions(&mut self, ended: impl Fn(&Asked) -> bool, reason: Withdrawal) {
        for asked in self.entity.extras.iter().flat_map(|extras| &extras.attachment.asked).filter(|asked| ended(asked))
        {
            self.out.notes.push(Note::Own(Box::new(ServerMessage::Withdrawn { req: asked.req, reason }.into())));
        }
        self.end_questions(
            ended,
            &Err(if reason == Withdrawal::TimedOut { Silence::TimedOut } else { Silence::Ended }),
        );
    }

    pub fn end_questions(&mut self, ended: impl Fn(&Asked) -> bool, answer: &Result<Value, Silence>) {
        let ended: Vec<_> = self.entity.extras().attachment.asked.extract_if(.., |asked| ended(asked)).collect();
        for asked in ended {
            self.post(asked.from, Answered::mail(self.entity.id, asked.ticket, answer.clone()));
        }
    }
}
