//! Which look an entity has.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    entity::{Behavior, Cx, GoodsChanged, Shown},
    model::{EQUIPPED, Event, Refusal},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    name: String,
    /// Shows everyone the names of the items that it has equipped.
    gear: bool,
}

pub struct Variant;

impl Behavior for Variant {
    const NAME: &'static str = "variant";
    type Settings = Settings;
    type Saved = ();

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self)
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if cx.settings().gear && event.is::<GoodsChanged>() {
            cx.changed();
        }
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        let mut shown = json!({ "name": cx.settings().name });
        if cx.settings().gear {
            shown["gear"] = json!(cx.ledger().items(EQUIPPED).collect::<Vec<_>>());
        }
        Shown::Public(shown)
    }
}
