//! Starts handlers, resumes them, and deals with how they end.

use std::{mem::take, sync::atomic::Ordering::Relaxed};

use serde_json::json;

use super::{
    api::{
        commit::{Durable, PartiesReady, finish_commit, run_commit},
        remote::character_record,
    },
    handlers::{Role, hook_parameters},
    message::{self, Called, Message, Returned, Timer, Whereabouts},
    python::{Budget, Data, Function, Mode, Outcome, Raise, Reply},
    scene::{Power, Scene},
    task::{Cx, Form, Known, Sleeper, Task, Tasks, Wait},
};
use crate::{
    entity::{Answered, Silence},
    model::{Event, Goods, Id, Letter, Parcel, Problem, Refusal, Ticket, Value, check_size},
};

/// The longest word that a script may refuse with.
pub const MAX_WORD_BYTES: usize = 200;

/// The arguments after `self`: by position, and by name.
pub type Given = (Vec<Data>, Vec<(String, Data)>);

/// Runs a function with `self` before the given arguments.
pub fn run_function(
    function: &Function,
    (mut positional, named): Given,
    scene: &mut Scene,
) -> Result<Outcome<Wait>, Problem> {
    let (module, cx) = (&scene.cx.settings().module, &*scene.cx);
    let properties = cx.properties().iter().map(|(name, property)| (&**name, &property.default));
    let settings = cx.behaviors().filter_map(|behavior| cx.raw_settings(behavior)).flatten();
    let holds = (properties.chain(settings.map(|(name, value)| (name.as_str(), value))))
        .any(|(name, value)| (value.is_array() || value.is_object()) && module.may_read(function, name));
    let mode = match holds {
        _ if cx.tables().keys().any(|table| module.may_read(function, table)) => Mode::Tables,
        true => Mode::Holding,
        false => Mode::Plain,
    };
    positional.insert(0, scene.me());
    module.call(function, (positional, named), mode, Budget::HANDLER, scene)
}

/// Reports the fault, and gives the refusal for it. The player is not told the details.
pub fn fail(fault: Problem, cx: &mut Cx) -> Refusal {
    cx.fault(fault.to_string());
    cx.refused_at(fault.file.into(), fault.line);
    Refusal::word("script_error")
}

/// As [`fail`], for a fault that has no line but the handler's first.
pub fn fail_in(handler: &str, why: impl Into<String>, cx: &mut Cx) -> Refusal {
    let script = cx.settings();
    fail(Problem::new(&*script.module.file, script.line_of(handler), why), cx)
}

/// The refusal for a word that a handler returned.
pub fn refuse(handler: &str, word: String, cx: &mut Cx) -> Refusal {
    if !(1..=MAX_WORD_BYTES).contains(&word.len()) {
        return fail_in(handler, format!("a refusal's word must have from 1 to {MAX_WORD_BYTES} bytes"), cx);
    }
    let script = cx.settings();
    cx.refused_at(script.module.file.clone(), script.line_of_refusal(handler, &word));
    match cx.definitions().text_of(&script.name, &word) {
        Some(message) => Refusal::new(word, message.to_owned()),
        None => Refusal::word(word),
    }
}

/// The answer to a request whose handler returned this.
fn answer_for(handler: &str, returned: Data, cx: &mut Cx) -> Result<Option<Value>, Refusal> {
    match returned {
        Data::Text(word) => Err(refuse(handler, word, cx)),
        Data::List(_) | Data::Dict(_) if cx.settings().edition >= 2 => {
            let value = returned.into_json().and_then(|value| check_size(&value).map(|()| Some(value)));
            value.map_err(|why| fail_in(handler, format!("what `{handler}` returns {why}"), cx))
        }
        _ => Ok(None),
    }
}

/// A call that no script had taken on when this was raised.
pub struct Untaken(Event);

impl Untaken {
    pub fn answer(&self, cx: &mut Cx) {
        if let Some(Called { ticket, .. }) = self.0.get::<Called>().filter(|called| !called.taken.swap(true, Relaxed)) {
            cx.send(self.0.sender(), Returned { ticket: *ticket, value: Value::Null });
        }
    }
}

impl Tasks {
    /// Starts a handler. Gives how a request or a parcel that it serves stands when it ends or first waits.
    pub fn begin(&mut self, function: &Function, given: Given, mut task: Task, cx: &mut Cx) -> Result<(), Refusal> {
        let power = if function.name == "on_stop" { Power::Last(self) } else { Power::Full(self) };
        let outcome = run_function(function, given, &mut Scene { cx, power, task: &mut task });
        if take(&mut task.opens_parcel) && (task.doomed || matches!(outcome, Err(_) | Ok(Outcome::Done(Data::Text(_)))))
        {
            return Err(outcome.err().map_or_else(|| Refusal::word("not_allowed"), |fault| fail(fault, cx)));
        }
        let serves = function.name.starts_with("perform_");
        if serves && matches!(&outcome, Ok(Outcome::Waiting(wait, _)) if wait.holds_answer()) {
            task.reply = cx.defer().map(Box::new);
        }
        let value = self.conclude(task, outcome, serves, cx)?;
        value.into_iter().for_each(|value| cx.set_value(value));
        Ok(())
    }

    pub fn resume(&mut self, at: usize, result: Result<Data, Raise>, cx: &mut Cx) {
        let Sleeper { mut task, paused, .. } = self.sleepers.remove(at);
        let outcome =
            paused.resume(result, Budget::HANDLER, &mut Scene { cx, power: Power::Full(self), task: &mut task });
        let serves = task.reply.is_some();
        // Its request, if it still has one, is answered from the task.
        let _ = self.conclude(task, outcome, serves, cx);
    }

    fn conclude(
        &mut self,
        mut task: Task,
        outcome: Result<Outcome<Wait>, Problem>,
        serves: bool,
        cx: &mut Cx,
    ) -> Result<Option<Value>, Refusal> {
        let goes_on = matches!(&outcome, Ok(Outcome::Waiting(wait, _)) if wait.is_commit() || !task.doomed);
        let holds_answer = matches!(&outcome, Ok(Outcome::Waiting(wait, _)) if goes_on && wait.holds_answer());
        let reply = task.reply.take_if(|_| !holds_answer);
        let standing = match outcome {
            Ok(Outcome::Done(returned)) if serves => answer_for(&task.handler, returned, cx),
            Ok(Outcome::Done(returned)) if task.caller.is_some() => {
                let value = message::encode(returned).map_err(|why| format!("what `{}` returns {why}", task.handler));
                let value = value.map_err(|why| fail_in(&task.handler, why, cx));
                value.map(|value| task.return_value(value, cx)).map(|()| None)
            }
            Ok(Outcome::Waiting(wait, paused)) if goes_on => {
                self.sleepers.reserve_exact(usize::from(self.sleepers.is_empty()));
                self.sleepers.push(Sleeper { task: take(&mut task), wait, paused });
                Ok(None)
            }
            Ok(_) => Ok(None),
            Err(fault) => Err(fail(fault, cx)),
        };
        task.return_value(Value::Null, cx);
        if let Some(mut reply) = reply {
            standing.iter().flatten().for_each(|value| reply.set_value(value.clone()));
            cx.answer(*reply, standing.clone().map(drop));
        }
        standing
    }

    /// Resumes each handler that now waits for this, but none that begins to wait meanwhile.
    pub fn release(&mut self, wanted: impl Fn(&Wait) -> bool, result: impl Fn() -> Result<Data, Raise>, cx: &mut Cx) {
        // A wait that is over is marked by a deadline of 0, which no other can have.
        const OVER: Wait = Wait::Sleep(0, None);
        self.sleepers.iter_mut().filter(|sleeper| wanted(&sleeper.wait)).for_each(|sleeper| sleeper.wait = OVER);
        while let Some(at) = self.sleepers.iter().position(|sleeper| sleeper.wait == OVER) {
            self.resume(at, result(), cx);
        }
    }

    /// Tells `wait_for` and the handler of something that the server noticed. `describe` runs only if one listens.
    pub fn hook(&mut self, name: &str, describe: impl FnOnce(&Cx) -> (Vec<Data>, Option<Known>), cx: &mut Cx) {
        let handler = cx.settings().handler(Role::On, name).filter(|_| !self.is_lingering);
        if handler.is_none() && !self.is_waiting_for(name) {
            return;
        }
        // In an earlier edition, a handler of this name is for a message.
        let Some(names) = hook_parameters(name, cx.settings().edition) else { return };
        let (arguments, known) = describe(cx);
        let named: Vec<_> = names.iter().map(|name| (*name).to_owned()).zip(arguments.iter().cloned()).collect();
        self.release_waiters(name, &Data::Entity { id: cx.id(), template: cx.template().clone() }, &named, cx);
        if let Some(handler) = handler {
            let player =
                if let Some(Known::Last(seen)) = &known { seen.is_character().then(|| seen.id()) } else { None };
            // A fault has been reported, and there is no request to refuse.
            let _ = self.begin(handler, (arguments, vec![]), Task::new(handler, player, known), cx);
        }
    }

    fn release_waiters(&mut self, name: &str, sender: &Data, named: &[(String, Data)], cx: &mut Cx) {
        let result = || {
            let named = named.iter().map(|(name, value)| (name.as_str().into(), value.clone()));
            Ok(Data::Dict([("sender".into(), sender.clone())].into_iter().chain(named).collect()))
        };
        self.release(|wait| matches!(wait, Wait::Message(wanted, _) if wanted == name), result, cx);
    }

    /// With a ticket, the sender waits for what the handler returns.
    pub fn receive(
        &mut self,
        from: Id,
        Message { name, args, sender: whereabouts }: &Message,
        ticket: Option<Ticket>,
        cx: &mut Cx,
    ) {
        let (sender, named) =
            (Data::Entity { id: from, template: whereabouts.template.clone() }, message::decode(args));
        self.release_waiters(name, &sender, &named, cx);
        let Some(handler) = cx.settings().handler(Role::On, name) else { return };
        let known = Some(Known::Elsewhere(from, whereabouts.clone()));
        let mut task = Task { caller: ticket.map(|ticket| (from, ticket)), ..Task::new(handler, None, known) };
        if let Err(why) = handler.signature.check(2, args, cx.settings().edition) {
            task.return_value(Value::Null, cx);
            let why = format!("the message `{name}` from a `{}` does not fit: {why}", whereabouts.template);
            return drop(fail_in(&handler.name, why, cx));
        }
        // As in `hook`.
        let _ = self.begin(handler, (vec![sender], named), task, cx);
    }

    /// A timer is for its own script, or failing that for the entity's others.
    pub fn fire(&mut self, cx: &mut Cx) {
        let timer = self.timers.remove(0);
        if let Some(Ok(at)) = timer.schedule.as_ref().map(|schedule| schedule.next_after(cx.now())) {
            self.add_timer(Timer { at, ..timer.clone() });
        }
        let Timer { name, args, .. } = timer;
        cx.changed();
        let message = Message { name, args, sender: Whereabouts::of(cx) };
        if cx.settings().handler(Role::On, &message.name).is_some() || self.is_waiting_for(&message.name) {
            self.receive(cx.id(), &message, None, cx);
        } else {
            cx.raise(message);
        }
    }

    /// The first script with a handler answers. If none has one, the caller learns that once all have heard.
    pub fn hear_call(&mut self, event: &Event, called: &Called, cx: &mut Cx) {
        let is_mine = cx.settings().handler(Role::On, &called.message.name).is_some();
        let ticket = (is_mine && !called.taken.swap(true, Relaxed)).then_some(called.ticket);
        self.receive(event.sender(), &called.message, ticket, cx);
        if !called.taken.load(Relaxed) {
            cx.raise(Untaken(event.clone()));
        }
    }

    pub fn hear_returned(&mut self, Returned { ticket, value }: &Returned, cx: &mut Cx) {
        let result = |(at, sleeper): (usize, &Sleeper)| match sleeper.wait {
            Wait::Call(wanted, _) if wanted == *ticket => Some((at, message::decode_one(value))),
            Wait::Lookup(wanted, _) if wanted == *ticket => Some((at, character_record(value))),
            _ => None,
        };
        if let Some((at, result)) = self.sleepers.iter().enumerate().find_map(result) {
            self.resume(at, Ok(result), cx);
        }
    }

    /// Runs the handler for a parcel's letter, if there is one. Gives whether the parcel is to go back.
    pub fn refuses_parcel(&mut self, Parcel { letter, goods, .. }: &Parcel, cx: &mut Cx) -> Option<bool> {
        let bare = (cx.settings().edition >= 2).then_some("bare_parcel");
        let handler = cx.settings().handler(Role::On, letter.as_ref().map(|letter| &*letter.name).or(bare)?)?;
        let mut counts = Goods::new();
        goods.iter().for_each(|lot| *counts.entry(lot.key()).or_default() += lot.count);
        let counts = Data::from(&json!(counts));
        let (positional, named) = match letter {
            Some(Letter { sender: Some(sender), args, .. }) => {
                (vec![Data::Text(sender.to_string()), counts], message::decode(args))
            }
            // The server's own letters are for hooks.
            Some(Letter { args, .. }) => (args.values().map(Data::from).collect(), Vec::new()),
            None => (vec![counts], Vec::new()),
        };
        let timers = self.timers.clone();
        let task = Task { opens_parcel: true, ..Task::new(handler, None, None) };
        Some(self.begin(handler, (positional, named), task, cx).inspect_err(|_| self.timers = timers).is_err())
    }

    pub fn hear_answer(&mut self, Answered { ticket, value, silence, .. }: &Answered, player: Id, cx: &mut Cx) {
        let Some(at) = self.sleepers.iter().position(|sleeper| sleeper.wait == Wait::Answer(*ticket)) else { return };
        let task = &mut self.sleepers[at].task;
        task.hung_up |= *silence == Some(Silence::Ended) && task.player == Some(player) && player != cx.id();
        self.resume(at, Ok(value.as_ref().into()), cx);
    }

    /// The place of the handler whose commit this is, and the call that made it.
    fn committing(&self, wanted: Ticket) -> Option<(usize, Form)> {
        self.sleepers.iter().enumerate().find_map(|(at, sleeper)| match sleeper.wait {
            Wait::Parties(ticket, form) | Wait::Durable(ticket, form) if ticket == wanted => Some((at, form)),
            _ => None,
        })
    }

    pub fn hear_parties_ready(&mut self, PartiesReady { ticket, steps, place }: &PartiesReady, cx: &mut Cx) {
        let Some((at, form)) = self.committing(*ticket) else { return };
        match run_commit(steps.clone(), form, place.clone(), cx) {
            Ok(Reply::Wait(wait)) => self.sleepers[at].wait = wait,
            Ok(Reply::Now(done)) => self.resume(at, Ok(done), cx),
            Err(raise) => self.resume(at, Err(raise), cx),
        }
    }

    pub fn hear_durable(&mut self, Durable { ticket, committed }: &Durable, cx: &mut Cx) {
        if let Some((at, form)) = self.committing(*ticket) {
            self.resume(at, finish_commit(Ok(committed), form, cx), cx);
        }
    }

    /// The entity is leaving its zone. A commit that it has yet to make fails, and the handler learns of that.
    pub fn fail_unmade_commits(&mut self, cx: &mut Cx) {
        let is_unmade =
            |sleeper: &Sleeper| if let Wait::Parties(ticket, _) = sleeper.wait { Some(ticket) } else { None };
        for ticket in self.sleepers.iter().filter_map(is_unmade).collect::<Vec<_>>() {
            if let Some((at, form)) = self.committing(ticket) {
                self.resume(at, finish_commit(Err(Refusal::word("gone")), form, cx), cx);
            }
        }
    }

    /// Answers the requests that still wait. None is accepted before what its handler did is durable.
    pub fn answer_all(&mut self, cx: &mut Cx) {
        for Sleeper { task, wait, .. } in &mut self.sleepers {
            if let Some(reply) = task.reply.take() {
                cx.make_durable();
                cx.answer(
                    *reply,
                    if matches!(wait, Wait::Durable(..)) { Ok(()) } else { Err(Refusal::word("unavailable")) },
                );
            }
        }
    }
}
