//! A script on one entity: which handler each request, event and deadline goes to.

use std::{any::Any, mem::take, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use serde::{Deserialize, Serialize};

use super::{
    adjusters,
    api::items::item_record,
    handlers::{Role, Script},
    hooks::{Arrived, call_hooks},
    message::{Message, Timer},
    python::{Data, Outcome},
    runner::{Untaken, fail, fail_in, refuse, run_function},
    scene::{Power, Scene, handle},
    task::{Cx, Known, Task, Tasks, Wait},
};
use crate::{
    entity::{Arrival, Asker, Behavior, ItemInUse, Leaving, Request, Start, Stop, USE, Verdict},
    model::{EQUIPPED, Event, Map, Millis, Name, Refusal, Value},
};

#[derive(Serialize, Deserialize)]
pub struct Scripted {
    /// Of the text whose `on_start` ran.
    digest: [u8; 32],
    /// Its `on_start` waits for its siblings, or for the rest of the zone.
    unstarted: bool,
    /// What it offers depends on these three.
    is_a_players: bool,
    is_dead: bool,
    is_lent: bool,
    tasks: Tasks,
}

#[derive(Serialize, Deserialize)]
pub struct Saved {
    timers: Vec<Timer>,
}

/// Wakes a script whose `on_start` is still to run, or whose siblings have now started.
struct Ready;

impl Behavior for Scripted {
    /// Each script goes by the name of its file instead.
    const NAME: &'static str = "script";
    type Settings = Arc<Script>;
    type Saved = Saved;

    fn needs(script: &Arc<Script>) -> Vec<&'static str> {
        script.needs()
    }

    fn init(script: &Arc<Script>, saved: Option<Saved>) -> Result<Self, Refusal> {
        let tasks = Tasks { timers: saved.map_or_else(Vec::new, |saved| saved.timers), ..Tasks::default() };
        Ok(Self {
            digest: script.module.digest,
            unstarted: false,
            is_a_players: false,
            is_dead: false,
            is_lent: false,
            tasks,
        })
    }

    fn start(&mut self, why: Start, cx: &mut Cx) {
        (self.is_a_players, self.is_lent) = (cx.is_character(), cx.is_lent());
        self.tasks.is_lingering = !cx.is_in_force();
        if self.tasks.is_lingering && cx.settings().handler(Role::Perform, USE).is_none() {
            // Its effect ended while the entity was away.
            self.tasks.timers.clear();
        }
        if why != Start::Travelled || self.digest != cx.settings().module.digest {
            self.restart(cx);
        }
        if why == Start::Travelled {
            cx.raise(Arrived(cx.name()));
        } else if why != Start::Fresh && !cx.settings().offers.is_empty() {
            // A sibling that starts later may find the entity dead.
            cx.raise(Ready);
        }
        self.settle(cx);
    }

    fn retune(&mut self, cx: &mut Cx) {
        self.is_lent = cx.is_lent();
        let (was_lingering, is_lingering) = (self.tasks.is_lingering, !cx.is_in_force());
        if is_lingering && !was_lingering {
            self.tasks.end(|task| task.handler.strip_prefix("perform_") != Some(USE), cx);
            self.tasks.hook("stop", |_| (vec![], None), cx);
            self.tasks.timers.clear();
            cx.changed();
        }
        self.tasks.is_lingering = is_lingering;
        if self.digest != cx.settings().module.digest || (was_lingering && !is_lingering) {
            self.restart(cx);
        }
        self.settle(cx);
    }

    fn validate(&self, request: &Request, cx: &mut Cx) -> Verdict {
        let (script, name) = (cx.settings(), request.name());
        let Some(perform) = script.handler(Role::Perform, name) else { return Verdict::NotMine };
        let (player, known) = asker(request, cx);
        let id = request.interaction(name).map_or(cx.id(), Asker::id);
        let is_its_turn = match cx.item_in_use(request) {
            Some(in_use) => in_use.script == cx.name() && (cx.is_alive() || script.serves_when_dead(USE)),
            None => self.serves(name) && (id == cx.id() || self.is_open_to_others(name, script)),
        };
        if !is_its_turn {
            return Verdict::NotMine;
        }
        if self.tasks.has_used_share(id) {
            return Verdict::Refuse(Refusal::word("rate_limited"));
        }
        let misfit = |why: String| Verdict::Refuse(Refusal::bad_request(format!("args: {why}")));
        if let Err(why) = perform.signature.check(2, request.raw_args(), cx.settings().edition) {
            return misfit(why);
        }
        let Some(validate) = script.handler(Role::Validate, name) else { return Verdict::Agree };
        let mut args = request.raw_args().clone();
        args.retain(|name, _| validate.signature.accepts(2, name));
        if let Err(why) = validate.signature.check(2, &args, cx.settings().edition) {
            return misfit(why);
        }
        let scene = &mut Scene { cx, power: Power::None, task: &mut Task::new(validate, Some(id), known) };
        Verdict::Refuse(match run_function(validate, (vec![player], from_client(&args, request, scene.cx)), scene) {
            Ok(Outcome::Done(Data::None | Data::Bool(true))) => return Verdict::Agree,
            Ok(Outcome::Done(Data::Text(word))) => refuse(&validate.name, word, cx),
            Ok(_) => {
                fail_in(&validate.name, format!("`{}` must return nothing, or a refusal's word", validate.name), cx)
            }
            Err(fault) => fail(fault, cx),
        })
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx) -> Result<(), Refusal> {
        let Some(perform) = cx.settings().handler(Role::Perform, request.name()) else { return Ok(()) };
        self.catch_up(cx);
        let (player, known) = asker(request, cx);
        let task = Task::new(perform, Some(request.interaction(request.name()).map_or(cx.id(), Asker::id)), known);
        let standing =
            self.tasks.begin(perform, (vec![player], from_client(request.raw_args(), request, cx)), task, cx);
        self.settle(cx);
        standing
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx) {
        self.catch_up(cx);
        let tasks = &mut self.tasks;
        if let Some(message) = event.get::<Message>() {
            tasks.receive(event.sender(), message, None, cx);
        } else if let Some(called) = event.get() {
            tasks.hear_call(event, called, cx);
        } else if let Some(untaken) = event.get::<Untaken>() {
            untaken.answer(cx);
        } else if let Some(returned) = event.get() {
            tasks.hear_returned(returned, cx);
        } else if let Some(answered) = event.get() {
            tasks.hear_answer(answered, event.sender(), cx);
        } else if let Some(ready) = event.get() {
            tasks.hear_parties_ready(ready, cx);
        } else if let Some(durable) = event.get() {
            tasks.hear_durable(durable, cx);
        } else if event.is::<Leaving>() {
            if cx.is_leaving_world() {
                tasks.hook("leave", |_| (vec![], None), cx);
            }
            tasks.fail_unmade_commits(cx);
        } else {
            call_hooks(tasks, event, cx);
        }
        self.settle(cx);
    }

    fn adjust(&mut self, proposal: &mut dyn Any, cx: &mut Cx) {
        if let Some(Arrival { parcel, read, refused }) = proposal.downcast_mut() {
            if let Some(refuses) = self.tasks.refuses_parcel(parcel, cx) {
                // The server's own letters are hooks, which every script hears.
                (*read, *refused) = (parcel.letter.as_ref().is_some_and(|letter| letter.sender.is_some()), refuses);
            }
            self.settle(cx);
        } else if cx.settings().edition >= 2 && !self.tasks.is_lingering {
            adjusters::adjust(&mut self.tasks, proposal, cx);
            self.settle(cx);
        }
    }

    fn wake(&mut self, cx: &mut Cx) {
        self.catch_up(cx);
        let (now, tasks) = (cx.now(), &mut self.tasks);
        loop {
            let sleeper = tasks.next_sleeper().filter(|(until, _)| *until <= now);
            let timer = tasks.timers.first().map(|timer| timer.at).filter(|at| *at <= now);
            match (sleeper, timer) {
                (Some((until, at)), timer) if timer.is_none_or(|timer| until <= timer) => {
                    let result = match tasks.sleepers[at].wait {
                        Wait::Sleep(_, Some(arrived)) => Data::Bool(arrived),
                        _ => Data::None,
                    };
                    tasks.resume(at, Ok(result), cx);
                }
                (_, Some(_)) => tasks.fire(cx),
                _ => return self.settle(cx),
            }
        }
    }

    fn terminate(&mut self, why: Stop, cx: &mut Cx) {
        self.tasks.answer_all(cx);
        if why != Stop::Travelled {
            self.tasks.end(|_| true, cx);
            self.tasks.hook("stop", |_| (vec![], None), cx);
        }
    }

    fn save(&self) -> Option<Saved> {
        (!self.tasks.timers.is_empty()).then(|| Saved { timers: self.tasks.timers.clone() })
    }

    fn offers(&self, script: &Arc<Script>) -> Vec<Name> {
        script.offers.iter().filter(|name| self.serves(name) && self.is_open_to_others(name, script)).cloned().collect()
    }

    fn waiting(&self, _: &Arc<Script>) -> Vec<(String, Option<Millis>)> {
        let sleepers = self.tasks.sleepers.iter().map(|sleeper| (sleeper.describe(), sleeper.wait.deadline()));
        let timers = self.tasks.timers.iter().map(|timer| (format!("the timer `{}`", timer.name), Some(timer.at)));
        sleepers.chain(timers).collect()
    }

    fn pack(&mut self) -> Option<Value> {
        postcard::to_allocvec(self).ok().map(|bytes| BASE64.encode(bytes).into())
    }

    fn unpack(&mut self, luggage: Value, _: &Arc<Script>) {
        let bytes = luggage.as_str().and_then(|text| BASE64.decode(text).ok());
        match bytes.and_then(|bytes| postcard::from_bytes::<Self>(&bytes).ok()) {
            Some(packed) => {
                let tasks = Tasks { timers: take(&mut self.tasks.timers), ..packed.tasks };
                *self = Self { tasks, ..packed };
            }
            // From another build: as after a restart, `on_start` runs again.
            None => self.digest = [0; 32],
        }
    }
}

fn asker(request: &Request, cx: &Cx) -> (Data, Option<Known>) {
    match request.interaction(request.name()) {
        Some(asker) => (handle(asker.seen()), Some(Known::Asker(asker.clone()))),
        None => (Data::Entity { id: cx.id(), template: cx.template().clone() }, None),
    }
}

/// A client cannot name an entity in a way that a script would take for one. An item that it uses is looked up.
fn from_client(args: &Map, request: &Request, cx: &Cx) -> Vec<(String, Data)> {
    let in_use = cx.item_in_use(request);
    let read = |name: &str, value: &Value| match &in_use {
        Some(ItemInUse { held, .. }) if name == "item" => {
            item_record(&held.lot(), Some(cx.id()), &*held.place == EQUIPPED, cx.definitions())
        }
        _ => value.into(),
    };
    args.iter().map(|(name, value)| (name.clone(), read(name, value))).collect()
}

impl Scripted {
    /// An item's `use` is only for that item, and its other requests only while it is on.
    fn serves(&self, request: &str) -> bool {
        !self.is_lent || (request != USE && !self.tasks.is_lingering)
    }

    fn is_open_to_others(&self, request: &str, script: &Script) -> bool {
        (!self.is_a_players || script.is_public(request)) && (!self.is_dead || script.serves_when_dead(request))
    }

    fn restart(&mut self, cx: &mut Cx) {
        self.digest = cx.settings().module.digest;
        self.tasks.end(|task| task.handler == "on_start", cx);
        self.unstarted = cx.settings().handler(Role::On, "start").is_some();
        // A zone is paused while it loads or reloads, when `find` and `nearby` would see only a part of it.
        if self.unstarted && !(cx.is_paused() && cx.try_send(cx.id(), Ready).is_ok()) {
            // Later in this turn, once its siblings have started too.
            cx.raise(Ready);
        }
    }

    fn catch_up(&mut self, cx: &mut Cx) {
        if self.unstarted && !cx.is_paused() {
            self.unstarted = false;
            self.tasks.hook("start", |_| (vec![], None), cx);
        }
    }

    /// Ends each call: sets the alarm, and notes a change in what it offers.
    fn settle(&mut self, cx: &mut Cx) {
        if self.is_dead == cx.is_alive() {
            self.is_dead = !self.is_dead;
            cx.changed();
        }
        if self.tasks.sleepers.is_empty() {
            self.tasks.sleepers = Vec::new();
        }
        let sleeper = self.tasks.next_sleeper().map(|(until, _)| until);
        match sleeper.into_iter().chain(self.tasks.timers.first().map(|timer| timer.at)).min() {
            Some(deadline) => cx.wake_at(deadline),
            None => cx.cancel_wake(),
        }
    }
}
