//! What a running handler has to work with.

use std::borrow::Cow;

use super::{
    python::{Arguments, Data, Raise, Reply},
    task::{Cx, Known, MAX_WAITING, Task, Tasks, Wait},
};
use crate::{
    entity::Asker,
    model::{Id, Name, Refusal, Tile},
    space::Seen,
};

/// What a handler may do beyond looking.
pub enum Power<'a> {
    /// A `validate_`.
    None,
    /// One that may act but not wait, such as `on_stop`.
    Last(&'a mut Tasks),
    Full(&'a mut Tasks),
}

/// How many messages, timers, spawns and requests one script on one entity may set off in a second of the
/// world's clock. It ends a storm that lets time pass, which the kernel's limit on a chain cannot see.
/// Unoptimised tests would take a minute to reach the real figure.
pub const MAX_EFFECTS_A_SECOND: u32 = if cfg!(test) { 2500 } else { 20_000 };

/// What a call gives: a value at once, or something to wait for.
pub type Answer = Result<Reply<Wait>, Raise>;

pub const NOTHING: Answer = Ok(Reply::Now(Data::None));

impl From<Refusal> for Raise {
    fn from(refusal: Refusal) -> Self {
        let message = refusal.message.into_owned();
        if refusal.reason == "script_error" { Self::Fatal(message) } else { Self::Value(message) }
    }
}

/// A handler's entity and its surroundings, until it ends or waits.
pub struct Scene<'s, 'a, 'e> {
    pub cx: &'s mut Cx<'a, 'e>,
    pub power: Power<'s>,
    pub task: &'s mut Task,
}

pub fn handle(seen: &Seen) -> Data {
    Data::Entity { id: seen.id(), template: seen.template().clone() }
}

/// An entity in any zone, or `None` if it is not in the world.
pub fn handle_of(id: Id, cx: &Cx) -> Data {
    let template = cx.look(id).map(|seen| seen.template().clone()).or_else(|| cx.template_of(id));
    template.map(|template| Data::Entity { id, template }).into()
}

/// Gives a value, unless the call was given more than it took.
pub fn give(call: &Arguments, value: impl Into<Data>) -> Answer {
    call.finish().map(|()| Reply::Now(value.into()))
}

/// A service works for the whole world, so its limits are so many times another entity's.
fn allowance(cx: &Cx) -> u32 {
    if cx.id().is_service() { 50 } else { 1 }
}

pub fn not_here(id: Id) -> Raise {
    Raise::Runtime(format!("the entity {id} is not in this zone; check `entity(id)` after a wait"))
}

pub fn changes_nothing(what: &str) -> Raise {
    Raise::Fatal(format!("a `validate_` function may change nothing, so it cannot {what}"))
}

impl Scene<'_, '_, '_> {
    pub fn me(&self) -> Data {
        Data::Entity { id: self.cx.id(), template: self.cx.template().clone() }
    }

    pub fn known(&self) -> Option<&Known> {
        self.task.known.as_deref()
    }

    pub fn edition(&self) -> u32 {
        self.cx.settings().edition
    }

    /// The script's tasks, for a call that changes something and counts as `effects`.
    pub fn spend(&mut self, call: &Arguments, effects: u32) -> Result<&mut Tasks, Raise> {
        let (Power::Full(tasks) | Power::Last(tasks)) = &mut self.power else {
            return Err(changes_nothing(&format!("call {}()", call.function)));
        };
        let (second, most) = (self.cx.now() / 1000, MAX_EFFECTS_A_SECOND * allowance(self.cx));
        tasks.spent = (second, effects.saturating_add(if tasks.spent.0 == second { tasks.spent.1 } else { 0 }));
        if effects > 0 && tasks.spent.1 > most {
            return Err(Raise::Fatal(format!("set off more than {most} things in one second")));
        }
        Ok(tasks)
    }

    /// As [`Scene::spend`], for a call that may wait.
    pub fn spend_to_wait(&mut self, call: &Arguments, effects: u32) -> Result<(), Raise> {
        if matches!(self.power, Power::Last(_)) {
            return Err(Raise::Fatal(format!(
                "`{}` cannot wait, so it cannot call {}()",
                self.task.handler, call.function
            )));
        }
        let (player, most) = (self.task.player, MAX_WAITING * allowance(self.cx) as usize);
        if self.spend(call, effects)?.sleepers_for(player) >= most {
            return Err(Raise::Fatal(format!("a script may have at most {most} handlers waiting on one entity")));
        }
        Ok(())
    }

    pub fn asker(&self, id: Id) -> Option<&Asker> {
        match self.known() {
            Some(Known::Asker(asker)) if asker.id() == id => Some(asker),
            _ => None,
        }
    }

    /// An entity with its private values, which only `self` and the player who asked show.
    pub fn in_private(&self, id: Id, call: &Arguments) -> Result<Cow<'_, Asker>, Raise> {
        let known =
            if id == self.cx.id() { Some(Cow::Owned(self.cx.as_asker())) } else { self.asker(id).map(Cow::Borrowed) };
        let why = "is private: it is known only for `self`, and for the player who asked";
        known.ok_or_else(|| Raise::Runtime(format!("{}() {why}", call.function)))
    }

    /// As it is now, or else as the handler last saw it.
    pub fn seen(&self, id: Id) -> Result<Seen, Raise> {
        let remembered = || match self.known() {
            Some(Known::Last(seen)) if seen.id() == id => Some(seen.clone()),
            _ => self.asker(id).map(|asker| asker.seen().clone()),
        };
        self.cx.look(id).or_else(remembered).ok_or_else(|| not_here(id))
    }

    pub fn place(&self, id: Id) -> Result<(Name, Tile), Raise> {
        match (self.seen(id), self.known()) {
            (Err(_), Some(Known::Elsewhere(other, at))) if *other == id => Ok((at.zone.clone(), at.tile)),
            (seen, _) => Ok((self.cx.zone().clone(), seen?.tile())),
        }
    }
}
