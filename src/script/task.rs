//! What one script on one entity has under way: its handlers that wait, and its timers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    handlers::Script,
    message::{Returned, Timer, Whereabouts},
    python::{Function, Paused},
};
use crate::{
    behaviors::movement::Move,
    entity::{self, Asker, Reply},
    model::{Id, Millis, Refusal, Ticket, Value},
    space::Seen,
};

/// The most handlers that may wait, and the most timers, for the requests of one player or for all other causes.
pub const MAX_WAITING: usize = 1000;
pub const MAX_TIMERS: usize = 1000;

/// A player whose requests have left this many handlers waiting is refused more.
const PLAYERS_SHARE: usize = 100;

pub type Cx<'a, 'e> = entity::Cx<'a, 'e, Arc<Script>>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Wait {
    /// With what the call then returns, which is a bool for a walk that went nowhere.
    Sleep(Millis, Option<bool>),
    Message(String, Option<Millis>),
    Walk(Ticket),
    Answer(Ticket),
    /// These two end by the deadline, at the latest.
    Call(Ticket, Millis),
    Lookup(Ticket, Millis),
    /// A commit, for its parties to read what the handler has sent them.
    Parties(Ticket, Form),
    /// A commit, for the database.
    Durable(Ticket, Form),
}

/// The call that made a commit, which decides how its outcome reads.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Exchange,
    Commit,
}

impl Wait {
    pub fn deadline(&self) -> Option<Millis> {
        match self {
            Self::Sleep(until, _) | Self::Call(_, until) | Self::Lookup(_, until) => Some(*until),
            Self::Message(_, until) => *until,
            _ => None,
        }
    }

    /// Whether nothing may cut it short.
    pub fn is_commit(&self) -> bool {
        matches!(self, Self::Parties(..) | Self::Durable(..))
    }

    /// Whether a request's answer waits through it.
    pub fn holds_answer(&self) -> bool {
        self.is_commit() || matches!(self, Self::Call(..) | Self::Lookup(..))
    }
}

/// What a handler knows of an entity beyond what the board shows.
pub enum Known {
    Asker(Asker),
    Last(Seen),
    Elsewhere(Id, Whereabouts),
}

/// One run of a handler, from its start through its waits to its end.
#[derive(Default, Serialize, Deserialize)]
pub struct Task {
    pub handler: String,
    /// The player whose request, or whose coming or going, it serves.
    pub player: Option<Id>,
    /// Its conversation with that player has ended, so it asks them nothing more.
    pub hung_up: bool,
    /// It was interrupted during a commit. It may learn how that went, and ends at its next other wait.
    pub doomed: bool,
    /// It serves a parcel whose arrival can still be undone.
    pub opens_parcel: bool,
    /// Who waits for what it returns.
    pub caller: Option<(Id, Ticket)>,
    #[serde(skip)]
    pub known: Option<Box<Known>>,
    /// The answer that its request is still owed.
    #[serde(skip)]
    pub reply: Option<Box<Reply>>,
}

impl Task {
    /// Gives its caller, if it has one, what it returned.
    pub fn return_value(&mut self, value: Value, cx: &mut Cx) {
        if let Some((caller, ticket)) = self.caller.take() {
            cx.send(caller, Returned { ticket, value });
        }
    }

    pub fn new(handler: &Function, player: Option<Id>, known: Option<Known>) -> Self {
        Self { handler: handler.name.clone(), player, known: known.map(Box::new), ..Self::default() }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Sleeper {
    pub task: Task,
    pub wait: Wait,
    pub paused: Paused,
}

impl Sleeper {
    pub fn describe(&self) -> String {
        let what = match &self.wait {
            Wait::Sleep(..) => "sleeps".into(),
            Wait::Message(name, _) => format!("waits for `{name}`"),
            Wait::Call(..) => "waits for the answer to a call".into(),
            Wait::Lookup(..) => "looks a character up".into(),
            Wait::Walk(_) => "walks".into(),
            Wait::Answer(_) => "waits for a player's answer".into(),
            Wait::Parties(_, Form::Exchange) | Wait::Durable(_, Form::Exchange) => "waits for an exchange".into(),
            Wait::Parties(..) | Wait::Durable(..) => "waits for a commit".into(),
        };
        format!("{} {what}", self.task.handler)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tasks {
    /// The script is an item's or an effect's that is not on the entity. It finishes what it began, and hears no hook.
    pub is_lingering: bool,
    pub sleepers: Vec<Sleeper>,
    /// In the order that they fire.
    #[serde(skip)]
    pub timers: Vec<Timer>,
    /// A second of the world's clock, and what the script set off in it.
    pub spent: (Millis, u32),
    /// When a walk last ended without a step.
    pub stood_at: Millis,
}

impl Tasks {
    pub fn sleepers_for(&self, player: Option<Id>) -> usize {
        self.sleepers.iter().filter(|sleeper| sleeper.task.player == player).count()
    }

    pub fn timers_for(&self, player: Option<Id>) -> usize {
        self.timers.iter().filter(|timer| timer.player == player).count()
    }

    pub fn add_timer(&mut self, timer: Timer) {
        self.timers.insert(self.timers.partition_point(|earlier| earlier.at <= timer.at), timer);
    }

    pub fn has_used_share(&self, player: Id) -> bool {
        self.sleepers_for(Some(player)) >= PLAYERS_SHARE
    }

    pub fn is_waiting_for(&self, name: &str) -> bool {
        self.sleepers.iter().any(|sleeper| matches!(&sleeper.wait, Wait::Message(wanted, _) if wanted == name))
    }

    /// The earliest deadline of a waiting handler, and that handler's place.
    pub fn next_sleeper(&self) -> Option<(Millis, usize)> {
        self.sleepers.iter().enumerate().filter_map(|(at, sleeper)| Some((sleeper.wait.deadline()?, at))).min()
    }

    /// Ends the waiting handlers that `chosen` picks.
    pub fn end(&mut self, chosen: impl Fn(&Task) -> bool, cx: &mut Cx) {
        self.sleepers.retain_mut(|Sleeper { task, wait, .. }| {
            if !chosen(task) || wait.is_commit() {
                task.doomed |= chosen(task);
                return true;
            }
            if matches!(wait, Wait::Walk(_)) {
                cx.with::<Move, _>(Move::halt);
            }
            task.return_value(Value::Null, cx);
            task.reply.take().into_iter().for_each(|reply| cx.answer(*reply, Err(Refusal::word("unavailable"))));
            false
        });
    }
}
