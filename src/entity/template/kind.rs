//! The kinds of behavior that a world may name, and their checked settings.

use std::{
    any::Any,
    collections::BTreeMap,
    marker::PhantomData,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    entity::{
        Affect, Answered, BadSetting, Behavior, ChildGone, Codec, Cure, Modified, ParcelsWaiting, Running, Teleport,
    },
    model::{Definitions, Map, Name, Refusal, Value, plain_words, suggest},
};

/// Makes behaviors of one name: a native type, or a script.
pub trait Kind: Send + Sync + 'static {
    fn name(&self) -> &str;
    /// Checks the settings written for it, and fills in the rest.
    fn prepare(&self, written: &Map, world: &Definitions) -> Result<Prepared, BadSetting>;
    /// Its settings when none are written.
    fn defaults(&self) -> Map {
        Map::new()
    }
    /// Whether any key is a setting, so that an instance may only set those that its template wrote.
    fn takes_any_setting(&self) -> bool {
        false
    }
}

type Build = fn(&Spec, Option<(u32, &Value)>) -> Result<Box<dyn Running>, Refusal>;

/// Settings that passed their checks.
pub struct Prepared {
    pub(crate) settings: Map,
    pub(crate) needs: Vec<&'static str>,
    pub(crate) version: u32,
    pub(crate) follows_siblings: bool,
    typed: Box<dyn Any + Send + Sync>,
    build: Build,
}

impl Prepared {
    /// `settings` is `typed` as JSON, with every key.
    pub fn of<B: Behavior>(typed: B::Settings, settings: Map) -> Self {
        Self {
            settings,
            needs: B::needs(&typed),
            version: B::VERSION,
            follows_siblings: B::FOLLOWS_SIBLINGS,
            typed: Box::new(typed),
            build: |spec, saved| {
                let read = |(version, saved): (u32, &Value)| match version {
                    _ if version < B::VERSION => B::Saved::deserialize(&B::upgrade(version, saved.clone())),
                    _ => B::Saved::deserialize(saved),
                };
                let unreadable = |error| Refusal::bad_request(format!("its saved state cannot be read: {error}"));
                Ok(Box::new(B::init(spec.typed(), saved.map(read).transpose().map_err(unreadable)?)?))
            },
        }
    }
}

/// One behavior of one entity, or of all instances of a template, ready to build.
pub struct Spec {
    pub name: Name,
    pub prepared: Prepared,
    /// The settings that the instance set.
    pub overrides: Option<Arc<Map>>,
    /// Put on the instance, whatever its template says.
    pub added: bool,
    pub modified: Option<Box<Modified>>,
}

impl Spec {
    pub fn typed<S: 'static>(&self) -> &S {
        self.try_typed().expect("a spec holds the settings of the behavior that it builds")
    }

    pub fn try_typed<S: 'static>(&self) -> Option<&S> {
        self.prepared.typed.downcast_ref()
    }

    pub fn build(&self, saved: Option<(u32, &Value)>) -> Result<Box<dyn Running>, Refusal> {
        catch_unwind(AssertUnwindSafe(|| (self.prepared.build)(self, saved)))
            .unwrap_or_else(|_| Err(Refusal::bad_request("its `init` panicked")))
    }
}

struct Native<B>(PhantomData<fn() -> B>);

fn to_map(settings: &impl Serialize) -> Map {
    match serde_json::to_value(settings) {
        Ok(Value::Object(map)) => map,
        _ => Map::new(),
    }
}

impl<B: Behavior<Settings: Serialize + DeserializeOwned + Default>> Kind for Native<B> {
    fn name(&self) -> &str {
        B::NAME
    }

    fn defaults(&self) -> Map {
        to_map(&B::Settings::default())
    }

    fn prepare(&self, written: &Map, world: &Definitions) -> Result<Prepared, BadSetting> {
        let mut given = self.defaults();
        given.extend(written.clone());
        let typed: B::Settings = serde_path_to_error::deserialize(Value::Object(given)).map_err(|error| {
            let key = error.path().iter().next().map(ToString::to_string);
            BadSetting { key, message: plain_words(&error.into_inner().to_string()) }
        })?;
        let settings = to_map(&typed);
        if let Some(key) = written.keys().find(|key| !settings.contains_key(*key)) {
            return Err(BadSetting::new(key, format!("there is no such setting{}", suggest(key, settings.keys()))));
        }
        B::check(&typed, world)?;
        Ok(Prepared::of::<B>(typed, settings))
    }
}

/// The behaviors that a world's templates may name.
#[derive(Clone)]
pub struct Catalog {
    kinds: BTreeMap<Name, Arc<dyn Kind>>,
    pub(crate) events: Vec<Arc<Codec>>,
}

impl Catalog {
    pub(crate) fn empty() -> Self {
        Self { kinds: BTreeMap::new(), events: Vec::new() }
            .with_event::<Answered>("answered")
            .with_event::<Affect>("affect")
            .with_event::<Cure>("cure")
            .with_event::<ChildGone>("child_gone")
            .with_event::<ParcelsWaiting>("parcels_waiting")
            .with_event::<Teleport>("teleport")
    }

    /// Adds a behavior, in place of any other of its name.
    #[must_use]
    pub fn with<B: Behavior<Settings: Serialize + DeserializeOwned + Default>>(mut self) -> Self {
        self.insert(Arc::new(Native::<B>(PhantomData)));
        self
    }

    pub(crate) fn insert(&mut self, kind: Arc<dyn Kind>) {
        self.kinds.insert(kind.name().into(), kind);
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.kinds.contains_key(name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Name> {
        self.kinds.keys()
    }

    /// Each behavior's default settings.
    pub(crate) fn defaults(&self) -> Map {
        self.kinds.iter().map(|(name, kind)| (name.to_string(), kind.defaults().into())).collect()
    }

    pub(crate) fn get(&self, name: &str) -> Result<&dyn Kind, BadSetting> {
        self.kinds.get(name).map(|kind| &**kind).ok_or_else(|| {
            let hint = suggest(name, self.names());
            BadSetting { key: None, message: format!("there is no behavior `{name}`, nor `scripts/{name}.py`{hint}") }
        })
    }
}
