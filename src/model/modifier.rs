//! Modifiers, which change a number while they last, and the effects that carry them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Id, Millis, Name, Value};

/// The entries of an entity's `state` that list its effects, and the numbers that are modified.
pub const EFFECTS: &str = "effects";
pub const STATS: &str = "stats";

/// Beyond this, a float no longer holds every whole number.
const LARGEST: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// By the path of the setting or property that each changes.
pub type Modifiers = BTreeMap<Name, Modifier>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Modifier {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub add: Option<Amount>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub times: Option<Amount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Amount {
    Fixed(serde_json::Number),
    /// The value of one of the item's properties.
    Property(Name),
}

/// All the modifiers of one number, taken together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total {
    add: f64,
    times: f64,
}

impl Default for Total {
    fn default() -> Self {
        Self { add: 0.0, times: 1.0 }
    }
}

impl Total {
    /// Counts a modifier `stacks` times. `property` reads the item that it is on.
    pub fn include(&mut self, modifier: &Modifier, stacks: u32, property: impl Fn(&str) -> Option<f64>) {
        let read = |amount: &Option<Amount>| match amount.as_ref()? {
            Amount::Fixed(number) => number.as_f64(),
            Amount::Property(name) => property(name),
        };
        // Held finite, so that no product of them is not a number.
        let finite = |number: f64| number.clamp(-LARGEST, LARGEST);
        self.add = finite(self.add + read(&modifier.add).unwrap_or(0.0) * f64::from(stacks));
        self.times = finite(self.times * finite(read(&modifier.times).unwrap_or(1.0).powf(stacks.into())));
    }

    pub fn apply(self, base: f64) -> f64 {
        (base + self.add) * self.times
    }
}

/// A number as JSON, rounded if it is to be `whole`.
pub fn number(value: f64, whole: bool) -> Value {
    if whole { (value.round() as i64).into() } else { value.clamp(f64::MIN, f64::MAX).into() }
}

/// What `world.toml` says of an effect. Clients are sent all but its script.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// Without it, the effect lasts until it is cured.
    pub ms: Option<Millis>,
    pub stacks: u32,
    pub every_ms: Option<Millis>,
    #[serde(skip)]
    pub script: Option<Name>,
    pub modifiers: Modifiers,
}

/// An effect on one entity. This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ActiveEffect {
    /// Its name in `world.toml`.
    pub name: Name,
    /// When it ends, if it does by itself.
    pub until: Option<Millis>,
    /// How many times it counts.
    pub stacks: u32,
    /// Who last applied it.
    pub by: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pulse_at: Option<Millis>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn total(modifiers: &[(Value, u32)]) -> Total {
        let mut total = Total::default();
        for (modifier, stacks) in modifiers {
            total.include(&Modifier::deserialize(modifier).unwrap(), *stacks, |_| Some(7.0));
        }
        total
    }

    #[test]
    fn every_add_comes_before_every_times() {
        let modifiers = [(json!({ "times": 2 }), 2), (json!({ "add": "bonus" }), 1), (json!({ "add": -1 }), 3)];
        assert_eq!(total(&modifiers).apply(10.0), 56.0);
    }

    #[test]
    fn no_heap_of_modifiers_leaves_the_numbers() {
        assert_eq!(total(&[(json!({ "times": 1e300 }), 1000), (json!({ "times": 0 }), 1)]).apply(1.0), 0.0);
    }
}
