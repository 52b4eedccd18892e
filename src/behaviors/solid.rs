//! Blocks its tile while on.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    entity::{Behavior, Cx, Shown, Start, Stop},
    model::Refusal,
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
        cx.set_solid(cx.settings().on);
    }

    fn terminate(&mut self, _: Stop, cx: &mut Cx<Settings>) {
        cx.set_solid(false);
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        Shown::Public(json!({ "on": cx.settings().on }))
    }
}
