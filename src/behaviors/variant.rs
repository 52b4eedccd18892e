//! Which look an entity has.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    entity::{Behavior, Cx, Shown},
    model::Refusal,
};

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    name: String,
}

pub struct Variant;

impl Behavior for Variant {
    const NAME: &'static str = "variant";
    type Settings = Settings;
    type Saved = ();

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self)
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        Shown::Public(json!({ "name": cx.settings().name }))
    }
}
