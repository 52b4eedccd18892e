//! A behavior's settings under modifiers.
//!
//! The behavior is handed the values in effect. Its spec goes on listing the base ones, which are all that is read,
//! assigned or saved, so a modifier cannot stick.

use std::{collections::BTreeMap, sync::Arc};

use super::{Prepared, Rules, Spec};
use crate::model::{Map, Name, Total, Value, number};

/// Enough to narrow any range of whole numbers to one.
const MAX_HALVINGS: usize = 64;

pub struct Modified {
    base: Arc<Spec>,
    in_effect: Map,
}

impl Spec {
    /// The spec that this was made from, or itself.
    pub fn base(self: &Arc<Self>) -> &Arc<Self> {
        self.modified.as_ref().map_or(self, |modified| &modified.base)
    }

    pub fn in_effect(&self) -> &Map {
        self.modified.as_ref().map_or(&self.prepared.settings, |modified| &modified.in_effect)
    }

    /// The value in effect of a numeric setting, by its path within the behavior.
    pub fn stat(&self, keys: &str) -> Option<&Value> {
        let mut keys = keys.split('.');
        let first = self.in_effect().get(keys.next()?);
        keys.try_fold(first?, |table, key| table.get(key)).filter(|value| value.is_number())
    }
}

impl Rules {
    pub fn modify(&self, spec: &Arc<Spec>, totals: &BTreeMap<Name, Total>) -> Arc<Spec> {
        let (base, mut best) = (spec.base(), None::<Prepared>);
        for (path, total) in totals {
            let Some((_, keys)) = path.split_once('.').filter(|(behavior, _)| *behavior == &*base.name) else {
                continue;
            };
            let Some((from, whole)) = base.stat(keys).and_then(|value| Some((value.as_f64()?, !value.is_f64()))) else {
                continue;
            };
            let settings = &best.as_ref().unwrap_or(&base.prepared).settings;
            let prepare = |value: f64| {
                let mut written = Value::from(settings.clone());
                *keys.split('.').try_fold(&mut written, |table, key| table.get_mut(key))? = number(value, whole);
                self.catalog.get(&base.name).ok()?.prepare(written.as_object()?, &self.definitions).ok()
            };
            best = nearest_allowed(from, total.apply(from), whole, prepare).or(best);
        }
        let Some(mut prepared) = best.filter(|best| best.settings != base.prepared.settings) else {
            return base.clone();
        };
        let in_effect = std::mem::replace(&mut prepared.settings, base.prepared.settings.clone());
        prepared.needs.clone_from(&base.prepared.needs);
        let modified = Some(Box::new(Modified { base: base.clone(), in_effect }));
        Arc::new(Spec {
            name: base.name.clone(),
            prepared,
            overrides: base.overrides.clone(),
            added: base.added,
            modified,
        })
    }
}

/// A setting's bounds are whatever its type and its behavior's `check` allow, so they are found by halving the way
/// from a value that is allowed to the one that is wanted. `None` if no other is allowed.
fn nearest_allowed<T>(mut allowed: f64, wanted: f64, whole: bool, attempt: impl Fn(f64) -> Option<T>) -> Option<T> {
    let settle = |value: f64| if whole { (value.round() as i64) as f64 } else { value };
    let (mut refused, mut best) = (settle(wanted), None);
    if let Some(made) = attempt(refused) {
        return Some(made);
    }
    for _ in 0..MAX_HALVINGS {
        let middle = settle(allowed.midpoint(refused));
        if middle == allowed || middle == refused {
            break;
        }
        match attempt(middle) {
            Some(made) => (allowed, best) = (middle, Some(made)),
            None => refused = middle,
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::nearest_allowed;

    #[test]
    fn a_value_past_a_bound_stops_at_it() {
        let mut chance = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut within = [(); 3].map(|()| (chance.i64(..) >> chance.u8(20..64)) as f64);
            within.sort_by(f64::total_cmp);
            let ([low, base, high], wanted) = (within, (chance.i64(..) >> chance.u8(..64)) as f64);
            let found = nearest_allowed(base, wanted, true, |value| (low..=high).contains(&value).then_some(value));
            assert_eq!(found.unwrap_or(base), wanted.clamp(low, high));
        }
    }
}
