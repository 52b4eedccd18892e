//! Tells clients what the entity can be asked for now.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    entity::{Behavior, Cx, Shown},
    model::{Name, Refusal},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    /// Left out of `offers`. Whether one is granted is still up to its behavior.
    hide: Vec<Name>,
}

pub struct Interaction;

impl Behavior for Interaction {
    const NAME: &'static str = "interaction";
    const FOLLOWS_SIBLINGS: bool = true;
    type Settings = Settings;
    type Saved = ();

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self)
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        let mut offers = cx.offers();
        offers.retain(|offer| !cx.settings().hide.contains(offer));
        Shown::Public(json!({ "offers": offers }))
    }
}
