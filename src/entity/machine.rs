//! A state machine as a behavior.

use std::any::Any;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{BadSetting, Behavior, Cx, Request, Shown, Start, Stop, Verdict};
use crate::model::{Definitions, Event, Map, Millis, Name, Refusal, ServerMessage, Value};

/// How many states one call may pass through while it catches up with the clock.
const MAX_CATCH_UP: usize = 1000;

/// The states of a [`Machine`], usually an enum whose default is the first. Only the active state hears anything.
///
/// A state is plain data, so it is saved with its deadline, and loading it does not enter it again.
pub trait State: Default + Serialize + DeserializeOwned + 'static {
    /// The machine's name in templates and in an entity's `state`.
    const NAME: &'static str;
    /// Whether it outlives a restart. If not, the machine begins again in its first state.
    const SAVED: bool = true;

    /// What a template may say under `behaviors.NAME`.
    type Settings: Send + Sync + 'static;

    /// As [`Behavior::needs`].
    fn needs(_settings: &Self::Settings) -> Vec<&'static str> {
        Vec::new()
    }

    /// As [`Behavior::check`].
    fn check(_settings: &Self::Settings, _world: &Definitions) -> Result<(), BadSetting> {
        Ok(())
    }

    /// What clients and the console call this state.
    fn name<'a>(&'a self, settings: &'a Self::Settings) -> &'a str;

    /// Whether clients are told of this state. If not, they go on seeing the last that was shown.
    fn shown(&self) -> bool {
        true
    }

    /// The state begins. Gives its timeout, which ends with it.
    fn enter(&mut self, _cx: &mut Cx<Self::Settings>) -> Option<Millis> {
        None
    }

    /// The state ends, for another or because the machine does.
    fn exit(&mut self, _cx: &mut Cx<Self::Settings>) {}

    /// The state's timeout has run out.
    fn timeout(&mut self, _cx: &mut Cx<Self::Settings>) -> Next<Self> {
        Next::Stay
    }

    /// As [`Behavior::hear`].
    fn hear(&mut self, _event: &Event, _cx: &mut Cx<Self::Settings>) -> Next<Self> {
        Next::Stay
    }

    /// As [`Behavior::adjust`].
    fn adjust(&mut self, _proposal: &mut dyn Any, _cx: &mut Cx<Self::Settings>) {}

    /// As [`Behavior::validate`].
    fn validate(&self, _request: &Request, _cx: &mut Cx<Self::Settings>) -> Verdict {
        Verdict::NotMine
    }

    /// As [`Behavior::perform`].
    fn perform(&mut self, _request: &Request, _cx: &mut Cx<Self::Settings>) -> Result<Next<Self>, Refusal> {
        Ok(Next::Stay)
    }

    /// As [`Behavior::offers`].
    fn offers(&self, _settings: &Self::Settings) -> Vec<Name> {
        Vec::new()
    }

    /// The state was loaded, or came from another zone, with its timeout still running.
    fn resume(&mut self, _cx: &mut Cx<Self::Settings>) -> Next<Self> {
        Next::Stay
    }

    /// As [`Behavior::retune`].
    fn retune(&mut self, _cx: &mut Cx<Self::Settings>) -> Next<Self> {
        Next::Stay
    }

    /// Adds to the machine's entry, which holds `state`.
    fn view(&self, _settings: &Self::Settings, _entry: &mut Map) {}
}

/// What a state does next.
#[derive(Debug)]
#[non_exhaustive]
pub enum Next<S> {
    /// Stays, with its timeout as it is.
    Stay,
    /// Stays, with a new timeout.
    Wait(Millis),
    /// Goes to a state, whose timeout counts from now.
    Go(S),
    /// Goes to a state whose timeout counts from when this one's ran out, even if the server was down then.
    Follow(S),
}

/// The behavior that runs the states `S`.
pub struct Machine<S> {
    state: S,
    until: Option<Millis>,
    /// What clients see while the state is one that is not shown.
    last_shown: Option<Box<Name>>,
    /// It has a state from an earlier life, which must not be entered again.
    resumed: bool,
}

/// What a [`Machine`] saves.
#[derive(Serialize, Deserialize)]
pub struct SavedMachine {
    state: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    until: Option<Millis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shown: Option<Name>,
}

impl<S: State> Machine<S> {
    /// The active state.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// Changes the active state's own data.
    pub(crate) fn change<R>(
        &mut self,
        cx: &mut Cx<S::Settings>,
        work: impl FnOnce(&mut S, &mut Cx<S::Settings>) -> R,
    ) -> R {
        cx.changed();
        work(&mut self.state, cx)
    }

    fn shown_name<'a>(&'a self, settings: &'a S::Settings) -> Option<&'a str> {
        if self.state.shown() {
            Some(self.state.name(settings))
        } else {
            self.last_shown.as_deref().map(|name| &**name)
        }
    }

    fn advance(&mut self, mut next: Next<S>, ran_out: Millis, cx: &mut Cx<S::Settings>) {
        let mut since = ran_out;
        for _ in 0..MAX_CATCH_UP {
            match next {
                Next::Stay => break,
                Next::Wait(ms) => self.until = Some(cx.now().saturating_add(ms.max(1))),
                Next::Go(state) => self.go(state, cx.now(), cx),
                Next::Follow(state) => self.go(state, since, cx),
            }
            let Some(overdue) = self.until.take_if(|until| *until <= cx.now()) else { break };
            since = overdue;
            next = self.state.timeout(cx);
        }
        match self.until {
            Some(until) => cx.wake_at(until),
            None => cx.cancel_wake(),
        }
        if S::SAVED || self.state.shown() || self.last_shown.is_some() {
            cx.changed();
        }
    }

    fn go(&mut self, state: S, since: Millis, cx: &mut Cx<S::Settings>) {
        let settings = cx.settings();
        let before = self.shown_name(settings).map(Name::from);
        self.state.exit(cx);
        self.state = state;
        if self.state.shown() && before.as_deref() != Some(self.state.name(settings)) {
            let (id, behavior, state) = (cx.id(), cx.name(), self.state.name(settings));
            cx.tell_change("state", state, ServerMessage::StateChange { id, behavior, state: state.into() });
        }
        self.last_shown = before.filter(|_| !self.state.shown()).map(Box::new);
        self.until = self.state.enter(cx).map(|ms| since.saturating_add(ms.max(1)));
    }
}

impl<S: State> Behavior for Machine<S> {
    const NAME: &'static str = S::NAME;
    type Settings = S::Settings;
    type Saved = SavedMachine;

    fn needs(settings: &S::Settings) -> Vec<&'static str> {
        S::needs(settings)
    }

    fn check(settings: &S::Settings, world: &Definitions) -> Result<(), BadSetting> {
        S::check(settings, world)
    }

    fn init(_: &S::Settings, saved: Option<SavedMachine>) -> Result<Self, Refusal> {
        let Some(SavedMachine { state, until, shown }) = saved else {
            return Ok(Self { state: S::default(), until: None, last_shown: None, resumed: false });
        };
        let state = S::deserialize(state).map_err(|error| Refusal::bad_request(error.to_string()))?;
        Ok(Self { state, until, last_shown: shown.map(Box::new), resumed: true })
    }

    fn start(&mut self, _: Start, cx: &mut Cx<S::Settings>) {
        if !self.resumed {
            if let Some(ms) = self.state.enter(cx) {
                self.advance(Next::Wait(ms), cx.now(), cx);
            }
            return;
        }
        match (self.state.resume(cx), self.until) {
            (Next::Stay, Some(until)) if until <= cx.now() => self.wake(cx),
            (Next::Stay, Some(until)) => cx.wake_at(until),
            (Next::Stay, None) => {}
            (next, _) => self.advance(next, cx.now(), cx),
        }
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<S::Settings>) {
        match self.state.hear(event, cx) {
            Next::Stay => {}
            next => self.advance(next, cx.now(), cx),
        }
    }

    fn adjust(&mut self, proposal: &mut dyn Any, cx: &mut Cx<S::Settings>) {
        self.state.adjust(proposal, cx);
    }

    fn validate(&self, request: &Request, cx: &mut Cx<S::Settings>) -> Verdict {
        self.state.validate(request, cx)
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<S::Settings>) -> Result<(), Refusal> {
        let next = self.state.perform(request, cx)?;
        self.advance(next, cx.now(), cx);
        Ok(())
    }

    fn wake(&mut self, cx: &mut Cx<S::Settings>) {
        let ran_out = self.until.take().unwrap_or(cx.now());
        let next = self.state.timeout(cx);
        self.advance(next, ran_out, cx);
    }

    fn retune(&mut self, cx: &mut Cx<S::Settings>) {
        let next = self.state.retune(cx);
        self.advance(next, cx.now(), cx);
    }

    fn terminate(&mut self, _: Stop, cx: &mut Cx<S::Settings>) {
        self.state.exit(cx);
    }

    fn view(&self, cx: &Cx<S::Settings>) -> Shown {
        let Some(name) = self.shown_name(cx.settings()) else { return Shown::Nothing };
        let mut entry = Map::from_iter([("state".to_owned(), name.into())]);
        self.state.view(cx.settings(), &mut entry);
        Shown::Public(entry.into())
    }

    fn save(&self) -> Option<SavedMachine> {
        let as_json = |state: &S| serde_json::to_value(state).expect("a state must serialize as JSON");
        let state = S::SAVED.then(|| as_json(&self.state))?;
        let at_rest = self.until.is_none() && state == as_json(&S::default());
        (!at_rest).then(|| SavedMachine { state, until: self.until, shown: self.last_shown.as_deref().cloned() })
    }

    fn offers(&self, settings: &S::Settings) -> Vec<Name> {
        self.state.offers(settings)
    }

    fn waiting(&self, settings: &S::Settings) -> Vec<(String, Option<Millis>)> {
        vec![(self.state.name(settings).to_owned(), self.until)]
    }
}
