//! Blocks its tile while it is on and alive.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::events::{Died, Respawned, StillDead};
use crate::{
    entity::{Behavior, Cx, Shown, Start, Stop},
    model::{Event, Refusal},
};

#[derive(Serialize, Deserialize)]
pub struct Settings {
    on: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { on: true }
    }
}

pub struct Solid;

fn blocks(cx: &Cx<Settings>) -> bool {
    cx.settings().on && cx.is_alive()
}

impl Behavior for Solid {
    const NAME: &'static str = "solid";
    type Settings = Settings;
    type Saved = ();

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self)
    }

    fn start(&mut self, _: Start, cx: &mut Cx<Settings>) {
        self.retune(cx);
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) {
        cx.set_solid(blocks(cx));
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if event.is::<Died>() || event.is::<StillDead>() || event.is::<Respawned>() {
            self.retune(cx);
            cx.changed();
        }
    }

    fn terminate(&mut self, _: Stop, cx: &mut Cx<Settings>) {
        cx.set_solid(false);
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        Shown::Public(json!({ "on": blocks(cx) }))
    }
}
