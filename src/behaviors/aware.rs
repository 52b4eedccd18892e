//! Keeps the set of entities in range, and tells its siblings of each that comes or goes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    checks,
    events::{Appeared, Disappeared},
};
use crate::{
    entity::{BadSetting, Behavior, Cx, Leaving, Start, Stop},
    model::{Definitions, Event, Id, Name, Refusal},
    space::{Lost, MAX_WATCH_RANGE, Of, Sighted, Watch},
};

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub range: u32,
    /// Templates. None means players.
    pub of: Vec<Name>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { range: 2, of: Vec::new() }
    }
}

impl Settings {
    pub fn kinds(&self) -> Of {
        if self.of.is_empty() { Of::Players } else { Of::Templates(self.of.clone()) }
    }
}

#[derive(Default)]
pub struct Aware(BTreeSet<Id>);

impl Aware {
    pub fn near(&self) -> impl Iterator<Item = Id> {
        self.0.iter().copied()
    }

    /// Each entry gets its exit, even when it is this entity that goes.
    fn lose_all(&mut self, cx: &mut Cx<Settings>) {
        for id in std::mem::take(&mut self.0) {
            cx.look(id).into_iter().for_each(|seen| cx.raise(Disappeared(seen)));
        }
    }
}

impl Behavior for Aware {
    const NAME: &'static str = "aware";
    type Settings = Settings;
    type Saved = ();

    fn check(settings: &Settings, world: &Definitions) -> Result<(), BadSetting> {
        checks::within("range", settings.range, 0..=MAX_WATCH_RANGE.into())?;
        settings.of.iter().try_for_each(|kind| world.check_kind(kind).map_err(|unknown| BadSetting::new("of", unknown)))
    }

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self::default())
    }

    fn start(&mut self, _: Start, cx: &mut Cx<Settings>) {
        self.retune(cx);
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) {
        cx.watch(Watch::new(cx.settings().range, cx.settings().kinds()));
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if let Some(Sighted { seen, .. }) = event.get()
            && self.0.insert(event.sender())
        {
            cx.raise(Appeared(seen.clone()));
        } else if let Some(Lost { last }) = event.get()
            && self.0.remove(&event.sender())
        {
            last.iter().for_each(|last| cx.raise(Disappeared(last.clone())));
        } else if event.is::<Leaving>() {
            self.lose_all(cx);
        }
    }

    fn terminate(&mut self, _: Stop, cx: &mut Cx<Settings>) {
        self.lose_all(cx);
    }
}
