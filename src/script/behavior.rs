//! A script on one entity: which handler each request, event and deadline goes to.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use serde::{Deserialize, Serialize};

use super::{
    kind::{Role, Script, hook_parameters},
    message::{self, Message, Timer, Whereabouts},
    natives,
    python::{Data, Outcome, Raise},
    scene::{Power, Scene, handle},
    task::{self, Cx, Known, Sleeper, Wait, fail},
};
use crate::{
    entity::{Answered, Behavior, ChildGone, Request, Settled, Start, Stop, Verdict},
    model::{Event, Id, Map, Millis, Name, Problem, Refusal, Ticket, Value},
};

#[derive(Serialize, Deserialize)]
pub struct Scripted {
    /// Of the text whose `on_start` ran.
    digest: [u8; 32],
    /// Its `on_start` waits for its siblings, or for the rest of the zone.
    unstarted: bool,
    pub sleepers: Vec<Sleeper>,
    /// In the order that they fire.
    #[serde(skip)]
    pub timers: Vec<Timer>,
    /// A second of the world's clock, and what the script set off in it.
    pub spent: (Millis, u32),
    /// When a walk last ended without a step.
    pub stood_at: Millis,
}

#[derive(Serialize, Deserialize)]
pub struct Saved {
    timers: Vec<Timer>,
}

/// Wakes a script whose `on_start` is still to run.
struct Ready;

/// The entity has come from another zone, which to a script is one more jump. Each script tells itself, by name.
pub struct Arrived(pub Name);

/// An exchange is in the database.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exchanged(Ticket);

impl Behavior for Scripted {
    /// Each script goes by the name of its file instead.
    const NAME: &'static str = "script";
    type Settings = Arc<Script>;
    type Saved = Saved;

    fn needs(script: &Arc<Script>) -> Vec<&'static str> {
        script.needs()
    }

    fn init(script: &Arc<Script>, saved: Option<Saved>) -> Result<Self, Refusal> {
        let timers = saved.map_or_else(Vec::new, |saved| saved.timers);
        Ok(Self { digest: script.digest, unstarted: false, sleepers: Vec::new(), timers, spent: (0, 0), stood_at: 0 })
    }

    fn start(&mut self, why: Start, cx: &mut Cx) {
        if why != Start::Travelled || self.digest != cx.settings().digest {
            self.restart(cx);
        }
        if why == Start::Travelled {
            cx.raise(Arrived(cx.name()));
        }
        self.set_alarm(cx);
    }

    fn retune(&mut self, cx: &mut Cx) {
        if self.digest != cx.settings().digest {
            self.restart(cx);
            self.set_alarm(cx);
        }
    }

    fn validate(&self, request: &Request, cx: &mut Cx) -> Verdict {
        let script = cx.settings();
        let Some(perform) = script.handler(Role::Perform, request.name()) else { return Verdict::NotMine };
        let misfit = |why: String| Verdict::Refuse(Refusal::bad_request(format!("args: {why}")));
        if let Err(why) = perform.signature.check(2, request.raw_args()) {
            return misfit(why);
        }
        let Some(validate) = script.handler(Role::Validate, request.name()) else { return Verdict::Agree };
        let mut args = request.raw_args().clone();
        args.retain(|name, _| validate.signature.accepts(2, name));
        if let Err(why) = validate.signature.check(2, &args) {
            return misfit(why);
        }
        let (player, known) = asker(request, cx);
        let scene = &mut Scene { cx, power: Power::None, known: known.as_ref() };
        let refusal = match task::call(validate, (vec![player], from_client(&args)), scene) {
            Ok(Outcome::Done(Data::None | Data::Bool(true))) => return Verdict::Agree,
            Ok(Outcome::Done(Data::Text(word))) => task::refusal(word),
            Ok(_) => Err(format!("`{}` must return nothing, or a refusal's word", validate.name)),
            Err(fault) => return Verdict::Refuse(fail(fault, cx)),
        };
        Verdict::Refuse(refusal.unwrap_or_else(|why| fail(Problem::new(&*script.module.file, validate.line, why), cx)))
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx) -> Result<(), Refusal> {
        let Some(perform) = cx.settings().handler(Role::Perform, request.name()) else { return Ok(()) };
        self.catch_up(cx);
        let (player, known) = asker(request, cx);
        let standing = self.begin(perform, (vec![player], from_client(request.raw_args())), known, cx);
        self.set_alarm(cx);
        standing
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx) {
        self.catch_up(cx);
        if let Some(message) = event.get::<Message>() {
            self.receive(event.sender(), message, cx);
        } else if let Some(Answered { ticket, value, .. }) = event.get() {
            self.release(|wait| *wait == Wait::Answer(*ticket), || Ok(value.as_ref().into()), cx);
        } else if let Some(settled) = event.get() {
            self.settle(settled, cx);
        } else if let Some(Exchanged(ticket)) = event.get() {
            self.release(|wait| *wait == Wait::Exchange(*ticket), || Ok(Data::Bool(true)), cx);
        } else if let Some(ChildGone { template, zone, tile }) = event.get::<ChildGone>().cloned() {
            let child = Data::Entity { id: event.sender(), template: template.clone() };
            let known = Known::Elsewhere(event.sender(), Whereabouts { template, zone, tile });
            self.hook("child_gone", |_| (vec![child], Some(known)), cx);
        } else {
            natives::hear(self, event, cx);
        }
        self.set_alarm(cx);
    }

    fn wake(&mut self, cx: &mut Cx) {
        self.catch_up(cx);
        let now = cx.now();
        loop {
            let sleeper = self.next_sleeper().filter(|(until, _)| *until <= now);
            let timer = self.timers.first().map(|timer| timer.at).filter(|at| *at <= now);
            match (sleeper, timer) {
                (Some((until, at)), timer) if timer.is_none_or(|timer| until <= timer) => {
                    let result = match self.sleepers[at].wait {
                        Wait::Sleep(_, Some(arrived)) => Data::Bool(arrived),
                        _ => Data::None,
                    };
                    self.resume(at, Ok(result), cx);
                }
                (_, Some(_)) => self.fire(cx),
                _ => return self.set_alarm(cx),
            }
        }
    }

    fn terminate(&mut self, why: Stop, cx: &mut Cx) {
        for reply in self.sleepers.iter_mut().filter_map(|sleeper| sleeper.task.reply.take()) {
            cx.answer(*reply, Ok(()));
        }
        if why != Stop::Travelled {
            self.end(|_| true, cx);
            self.hook("stop", |_| (vec![], None), cx);
        }
    }

    fn save(&self) -> Option<Saved> {
        (!self.timers.is_empty()).then(|| Saved { timers: self.timers.clone() })
    }

    fn offers(&self, script: &Arc<Script>) -> Vec<Name> {
        script.offers.clone()
    }

    fn waiting(&self, _: &Arc<Script>) -> Vec<(String, Option<Millis>)> {
        let sleepers = self.sleepers.iter().map(|sleeper| (sleeper.describe(), sleeper.wait.deadline()));
        sleepers
            .chain(self.timers.iter().map(|timer| (format!("the timer `{}`", timer.name), Some(timer.at))))
            .collect()
    }

    fn pack(&mut self) -> Option<Value> {
        postcard::to_allocvec(self).ok().map(|bytes| BASE64.encode(bytes).into())
    }

    fn unpack(&mut self, luggage: Value, _: &Arc<Script>) {
        let bytes = luggage.as_str().and_then(|text| BASE64.decode(text).ok());
        match bytes.and_then(|bytes| postcard::from_bytes::<Self>(&bytes).ok()) {
            Some(packed) => *self = Self { timers: std::mem::take(&mut self.timers), ..packed },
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

/// A client cannot name an entity in a way that a script would take for one.
fn from_client(args: &Map) -> Vec<(String, Data)> {
    args.iter().map(|(name, value)| (name.clone(), value.into())).collect()
}

impl Scripted {
    fn restart(&mut self, cx: &mut Cx) {
        self.digest = cx.settings().digest;
        self.end(|task| task.handler == "on_start", cx);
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
            self.hook("start", |_| (vec![], None), cx);
        }
    }

    /// Tells `wait_for` and the handler of something that the server noticed. `describe` runs only if one listens.
    pub fn hook(&mut self, name: &str, describe: impl FnOnce(&Cx) -> (Vec<Data>, Option<Known>), cx: &mut Cx) {
        let handler = cx.settings().handler(Role::On, name);
        if handler.is_none() && !self.is_waiting_for(name) {
            return;
        }
        let (arguments, known) = describe(cx);
        let names = hook_parameters(name).unwrap_or_default().iter().map(|name| (*name).to_owned());
        let me = Data::Entity { id: cx.id(), template: cx.template().clone() };
        self.release_waiters(name, &me, &names.zip(arguments.iter().cloned()).collect::<Vec<_>>(), cx);
        if let Some(handler) = handler {
            // A fault has been reported, and there is no request to refuse.
            let _ = self.begin(handler, (arguments, vec![]), known, cx);
        }
    }

    fn is_waiting_for(&self, name: &str) -> bool {
        self.sleepers.iter().any(|sleeper| matches!(&sleeper.wait, Wait::Message(wanted, _) if wanted == name))
    }

    fn release_waiters(&mut self, name: &str, sender: &Data, named: &[(String, Data)], cx: &mut Cx) {
        let result = || {
            let named = named.iter().map(|(name, value)| (name.as_str().into(), value.clone()));
            Ok(Data::Dict([("sender".into(), sender.clone())].into_iter().chain(named).collect()))
        };
        self.release(|wait| matches!(wait, Wait::Message(wanted, _) if wanted == name), result, cx);
    }

    fn receive(&mut self, from: Id, Message { name, args, sender: whereabouts }: &Message, cx: &mut Cx) {
        let script = cx.settings();
        let (sender, named) =
            (Data::Entity { id: from, template: whereabouts.template.clone() }, message::decode(args));
        self.release_waiters(name, &sender, &named, cx);
        let Some(handler) = script.handler(Role::On, name) else { return };
        if let Err(why) = handler.signature.check(2, args) {
            let why = format!("the message `{name}` from a `{}` does not fit: {why}", whereabouts.template);
            return drop(fail(Problem::new(&*script.module.file, handler.line, why), cx));
        }
        // As in `hook`.
        let _ = self.begin(handler, (vec![sender], named), Some(Known::Elsewhere(from, whereabouts.clone())), cx);
    }

    /// A timer is for its own script, or failing that for the entity's others.
    fn fire(&mut self, cx: &mut Cx) {
        let Timer { name, args, .. } = self.timers.remove(0);
        cx.changed();
        let message = Message { name, args, sender: Whereabouts::of(cx) };
        if cx.settings().handler(Role::On, &message.name).is_some() || self.is_waiting_for(&message.name) {
            self.receive(cx.id(), &message, cx);
        } else {
            cx.raise(message);
        }
    }

    fn settle(&mut self, Settled { ticket, outcome, .. }: &Settled, cx: &mut Cx) {
        let is_this = |wait: &Wait| *wait == Wait::Exchange(*ticket);
        match outcome {
            Ok(()) if self.sleepers.iter().any(|sleeper| is_this(&sleeper.wait)) => {
                cx.when_durable(Exchanged(*ticket));
                // It will be gone by then, so it goes on now. Its request's answer still waits for the database.
                if cx.is_despawning() {
                    self.release(is_this, || Ok(Data::Bool(true)), cx);
                }
            }
            Ok(()) => {}
            Err(refusal) if refusal.reason == "bad_request" => {
                self.release(is_this, || Err(Raise::Value(format!("exchange(): {refusal}"))), cx);
            }
            Err(_) => self.release(is_this, || Ok(Data::Bool(false)), cx),
        }
    }

    fn next_sleeper(&self) -> Option<(Millis, usize)> {
        self.sleepers.iter().enumerate().filter_map(|(at, sleeper)| Some((sleeper.wait.deadline()?, at))).min()
    }

    fn set_alarm(&mut self, cx: &mut Cx) {
        if self.sleepers.is_empty() {
            self.sleepers = Vec::new();
        }
        let sleeper = self.next_sleeper().map(|(until, _)| until);
        match sleeper.into_iter().chain(self.timers.first().map(|timer| timer.at)).min() {
            Some(deadline) => cx.wake_at(deadline),
            None => cx.cancel_wake(),
        }
    }
}
