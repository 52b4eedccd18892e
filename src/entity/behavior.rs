//! What a behavior is, and its type-erased form.

use std::any::Any;

use serde::{Serialize, de::DeserializeOwned};

use super::{Cx, Request, Spec, Turn};
use crate::model::{Definitions, Event, Millis, Name, Refusal, Value};

/// One part of an entity. It owns its state, hears every event in order, and ignores what it does not know.
///
/// A behavior does no I/O and has no clock or chance of its own: all of that comes through its [`Cx`], which is
/// why it runs unchanged in virtual time. If it panics, that call's messages, spawns, moves and changes to items are
/// undone, and the behavior starts again from what it last saved. Values that it has set stand.
pub trait Behavior: Sized + 'static {
    /// Its name in templates and in an entity's `state`.
    const NAME: &'static str;
    /// The version of [`Behavior::Saved`]. Raise it with [`Behavior::upgrade`].
    const VERSION: u32 = 0;
    /// Its view is made from its siblings, so it is looked at again whenever one of them changes.
    #[doc(hidden)]
    const FOLLOWS_SIBLINGS: bool = false;

    /// What a template may say under `behaviors.NAME`. Entities with equal settings share one value.
    type Settings: Send + Sync + 'static;
    /// What outlives a restart, a swap or a journey. Deadlines in it are absolute.
    type Saved: Serialize + DeserializeOwned;

    /// The behaviors to attach, with their defaults, where the template does not have them.
    fn needs(_settings: &Self::Settings) -> Vec<&'static str> {
        Vec::new()
    }

    /// Refuses settings that their types alone let through.
    fn check(_settings: &Self::Settings, _world: &Definitions) -> Result<(), BadSetting> {
        Ok(())
    }

    /// Turns what an older version saved into today's shape.
    fn upgrade(_version: u32, saved: Value) -> Value {
        saved
    }

    /// Makes the behavior. A refusal leaves the entity as it was.
    fn init(settings: &Self::Settings, saved: Option<Self::Saved>) -> Result<Self, Refusal>;

    /// Runs once its siblings exist. No timer or watch is set at this point, whatever was set before.
    fn start(&mut self, _why: Start, _cx: &mut Cx<Self::Settings>) {}

    /// An event from a sibling, from another entity, or from a watch.
    fn hear(&mut self, _event: &Event, _cx: &mut Cx<Self::Settings>) {}

    /// A sibling is about to do something, and through [`Cx::consult`] lets this behavior change it first.
    fn adjust(&mut self, _proposal: &mut dyn Any, _cx: &mut Cx<Self::Settings>) {}

    /// Says whether a request is this behavior's, and may go ahead. One refusal stops it for all.
    fn validate(&self, _request: &Request, _cx: &mut Cx<Self::Settings>) -> Verdict {
        Verdict::NotMine
    }

    /// Does what it agreed to. The request is accepted unless this refuses it, or calls [`Cx::defer`].
    fn perform(&mut self, _request: &Request, _cx: &mut Cx<Self::Settings>) -> Result<(), Refusal> {
        Ok(())
    }

    /// The deadline given to [`Cx::wake_at`] has come.
    fn wake(&mut self, _cx: &mut Cx<Self::Settings>) {}

    /// Its settings have changed, or the world was reloaded.
    fn retune(&mut self, _cx: &mut Cx<Self::Settings>) {}

    /// It is about to be dropped.
    fn terminate(&mut self, _why: Stop, _cx: &mut Cx<Self::Settings>) {}

    /// Its entry in the entity's `state`. Asked after [`Cx::changed`].
    fn view(&self, _cx: &Cx<Self::Settings>) -> Shown {
        Shown::Nothing
    }

    /// What to save, if anything. Asked after [`Cx::changed`].
    fn save(&self) -> Option<Self::Saved> {
        None
    }

    /// The interactions that it can be asked for now.
    fn offers(&self, _settings: &Self::Settings) -> Vec<Name> {
        Vec::new()
    }

    /// What it waits for, and until when, in words for the console. Without any, its timer is listed.
    fn waiting(&self, _settings: &Self::Settings) -> Vec<(String, Option<Millis>)> {
        Vec::new()
    }

    /// What goes along to another zone but is never stored. Asked after `terminate`.
    #[doc(hidden)]
    fn pack(&mut self) -> Option<Value> {
        None
    }

    /// Takes what `pack` gave, before `start`.
    #[doc(hidden)]
    fn unpack(&mut self, _luggage: Value, _settings: &Self::Settings) {}
}

/// Why a behavior starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Start {
    /// Its entity is new, or it was just added to it.
    Fresh,
    /// Its entity was loaded from the database.
    Loaded,
    /// Its entity came from another zone.
    Travelled,
    /// It takes over from an earlier self that was swapped out, or that panicked.
    Replaced,
}

/// Why a behavior ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It is taken from an entity that lives on.
    Removed,
    /// Another of its kind takes over its saved state.
    Swapped,
    /// Its entity is gone for good.
    Despawned,
    /// Its entity's player has left; the entity is saved.
    Left,
    /// Its entity goes on in another zone.
    Travelled,
}

/// A behavior's answer to whether a request may go ahead.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// It is not listening for this.
    NotMine,
    /// It will perform this.
    Agree,
    /// Nobody may perform this.
    Refuse(Refusal),
}

impl From<Result<(), Refusal>> for Verdict {
    fn from(checked: Result<(), Refusal>) -> Self {
        checked.map_or_else(Self::Refuse, |()| Self::Agree)
    }
}

/// A behavior's entry in `state`, and who is told it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shown {
    /// It has no entry.
    Nothing,
    /// All who see the entity.
    Public(Value),
    /// Only the entity's own player.
    Owner(Value),
    /// All who see the entity are told which way it faces.
    #[doc(hidden)]
    Facing,
}

/// What is wrong with a behavior's settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadSetting {
    pub(crate) key: Option<String>,
    pub(crate) message: String,
}

impl BadSetting {
    /// Blames the setting named `key`.
    pub fn new(key: impl Into<String>, message: impl Into<String>) -> Self {
        Self { key: Some(key.into()), message: message.into() }
    }

    pub(crate) fn describe(&self, behavior: &str) -> String {
        match &self.key {
            Some(key) => format!("`{behavior}.{key}`: {}", self.message),
            None => self.message.clone(),
        }
    }
}

/// Where an erased call runs: the turn, the slot, and that slot's settings.
pub struct At<'a, 'e> {
    pub turn: &'a mut Turn<'e>,
    pub slot: usize,
    pub spec: &'a Spec,
}

impl<'a, 'e> At<'a, 'e> {
    pub fn cx<S: 'static>(self) -> Cx<'a, 'e, S> {
        Cx { turn: self.turn, slot: self.slot, settings: self.spec.typed() }
    }
}

/// A behavior of any type.
pub trait Running: Any {
    fn start(&mut self, why: Start, at: At);
    fn hear(&mut self, event: &Event, at: At);
    fn adjust(&mut self, proposal: &mut dyn Any, at: At);
    fn validate(&self, request: &Request, at: At) -> Verdict;
    fn perform(&mut self, request: &Request, at: At) -> Result<(), Refusal>;
    fn wake(&mut self, at: At);
    fn retune(&mut self, at: At);
    fn terminate(&mut self, why: Stop, at: At);
    fn view(&self, at: At) -> Shown;
    fn save(&self) -> Option<Value>;
    fn offers(&self, spec: &Spec) -> Vec<Name>;
    fn waiting(&self, spec: &Spec) -> Vec<(String, Option<Millis>)>;
    fn pack(&mut self) -> Option<Value>;
    fn unpack(&mut self, luggage: Value, spec: &Spec);
}

impl<B: Behavior> Running for B {
    fn start(&mut self, why: Start, at: At) {
        Behavior::start(self, why, &mut at.cx());
    }

    fn hear(&mut self, event: &Event, at: At) {
        Behavior::hear(self, event, &mut at.cx());
    }

    fn adjust(&mut self, proposal: &mut dyn Any, at: At) {
        Behavior::adjust(self, proposal, &mut at.cx());
    }

    fn validate(&self, request: &Request, at: At) -> Verdict {
        Behavior::validate(self, request, &mut at.cx())
    }

    fn perform(&mut self, request: &Request, at: At) -> Result<(), Refusal> {
        Behavior::perform(self, request, &mut at.cx())
    }

    fn wake(&mut self, at: At) {
        Behavior::wake(self, &mut at.cx());
    }

    fn retune(&mut self, at: At) {
        Behavior::retune(self, &mut at.cx());
    }

    fn terminate(&mut self, why: Stop, at: At) {
        Behavior::terminate(self, why, &mut at.cx());
    }

    fn view(&self, at: At) -> Shown {
        Behavior::view(self, &at.cx())
    }

    fn save(&self) -> Option<Value> {
        Behavior::save(self).map(|saved| serde_json::to_value(saved).expect("`Saved` must serialize as JSON"))
    }

    fn offers(&self, spec: &Spec) -> Vec<Name> {
        Behavior::offers(self, spec.typed())
    }

    fn waiting(&self, spec: &Spec) -> Vec<(String, Option<Millis>)> {
        Behavior::waiting(self, spec.typed())
    }

    fn pack(&mut self) -> Option<Value> {
        Behavior::pack(self)
    }

    fn unpack(&mut self, luggage: Value, spec: &Spec) {
        Behavior::unpack(self, luggage, spec.typed());
    }
}
