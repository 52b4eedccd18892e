//! Experience, and the levels that it gives.

use std::collections::BTreeMap;

use serde_json::json;

use super::{
    checks,
    events::{GrantXp, Levelled},
};
use crate::{
    entity::{Asker, BadSetting, Behavior, Cx, Shown},
    model::{Definitions, Event, MAX_COUNT, Name, Refusal},
};

const MAX_LEVEL: u64 = 10_000;
const MAX_SKILLS: usize = 256;

/// The level that each skill begins at.
pub type Settings = BTreeMap<Name, u64>;

/// All the experience in each skill that has gained any.
pub struct Skills(BTreeMap<Name, u64>);

fn xp_for(level: u64) -> u64 {
    50 * level * (level - 1)
}

fn level_for(xp: u64) -> u64 {
    (1 + 4 * (xp / 50)).isqrt().div_ceil(2).min(MAX_LEVEL)
}

/// Everyone has level 1 in a skill that they have not trained.
pub fn level_of(asker: &Asker, skill: &str) -> u64 {
    asker.state(Skills::NAME).and_then(|skills| skills[skill]["level"].as_u64()).unwrap_or(1)
}

pub fn xp_of(asker: &Asker, skill: &str) -> u64 {
    asker.state(Skills::NAME).and_then(|skills| skills[skill]["xp"].as_u64()).unwrap_or(0)
}

impl Skills {
    /// The level and the experience.
    fn standing(&self, skill: &str, settings: &Settings) -> (u64, u64) {
        let begun_at = settings.get(skill).copied().unwrap_or(1);
        match self.0.get(skill) {
            Some(&xp) if xp > xp_for(begun_at.max(1)) => (level_for(xp), xp),
            _ => (begun_at, xp_for(begun_at.max(1))),
        }
    }
}

impl Behavior for Skills {
    const NAME: &'static str = "skills";
    type Settings = Settings;
    type Saved = BTreeMap<Name, u64>;

    fn check(settings: &Settings, _: &Definitions) -> Result<(), BadSetting> {
        settings.iter().try_for_each(|(skill, level)| checks::within(skill, *level, 0..=MAX_LEVEL))
    }

    fn init(_: &Settings, saved: Option<Self::Saved>) -> Result<Self, Refusal> {
        Ok(Self(saved.unwrap_or_default()))
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        let Some(GrantXp { skill, xp }) = event.get() else { return };
        if self.0.len() >= MAX_SKILLS && !self.0.contains_key(skill) {
            return cx.fault(format!("an entity may train at most {MAX_SKILLS} skills"));
        }
        let (was, before) = self.standing(skill, cx.base_settings());
        self.0.insert(skill.clone(), before.saturating_add(*xp).min(MAX_COUNT));
        let (level, _) = self.standing(skill, cx.base_settings());
        if level > was {
            cx.raise(Levelled { skill: skill.clone(), levels: was + 1..=level });
        }
        cx.changed();
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        let listed = cx.settings().keys().chain(self.0.keys()).map(|skill| &**skill);
        let skills = listed.chain(cx.modified_paths().filter_map(|path| path.strip_prefix("skills."))).map(|skill| {
            let (earned, xp) = self.standing(skill, cx.base_settings());
            let level = (cx.modify(&format!("skills.{skill}"), earned as f64).round() as u64).min(MAX_LEVEL);
            (skill.to_string(), json!({ "level": level, "xp": xp }))
        });
        Shown::Owner(skills.collect())
    }

    fn save(&self) -> Option<Self::Saved> {
        (!self.0.is_empty()).then(|| self.0.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_level_begins_at_its_experience() {
        for level in 2..500 {
            assert_eq!((level_for(xp_for(level) - 1), level_for(xp_for(level))), (level - 1, level));
        }
    }
}
