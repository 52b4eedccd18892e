//! Where the bots' items came from and went, how fast they got on, and what they never reached.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use serde::Serialize;

use super::{game::Counts, guide::Guide};
use crate::{
    model::{Map, Millis, Name, PropertyType, Value, is_service_zone},
    script::python::trace::Line,
};

pub const HOUR: Millis = 3_600_000;

/// How many times a session counts what its bots hold, after its start.
pub const SAMPLES: usize = 24;

/// A property with more values than this is a name or a note, and no quest.
const MOST_STAGES: usize = 30;

/// Amounts by their cause in the history of items, such as `oak.resource` or `scripts/shop.py:12`.
pub type ByCause = BTreeMap<String, i64>;

#[derive(Default, Serialize)]
pub struct Economy {
    pub players: usize,
    pub hours: f64,
    pub requests: u64,
    pub items: BTreeMap<Name, Flows>,
    /// For each skill and level, the least time that a new character took to reach it.
    pub levels: BTreeMap<String, BTreeMap<u64, Millis>>,
    /// The same for each value of the player's saved flags and stages.
    pub quests: BTreeMap<String, BTreeMap<String, Millis>>,
    pub unreached: Unreached,
    /// Of all lines of script.
    pub lines: usize,
    #[serde(skip)]
    pub reached_lines: BTreeSet<Line>,
    #[serde(skip)]
    pub reached_zones: BTreeSet<String>,
    /// Those that a bot has held.
    #[serde(skip)]
    pub reached_items: BTreeSet<Name>,
    /// How many bots are behind each sample of `held`.
    #[serde(skip)]
    pub sampled: Vec<u32>,
}

#[derive(Default, Serialize)]
pub struct Flows {
    pub sources: ByCause,
    pub sinks: ByCause,
    /// The most that one bot gained in an hour, net.
    pub best_hour: Income,
    /// What a bot had on average, at even times through a session.
    pub held: Vec<f64>,
}

#[derive(Default, Serialize)]
pub struct Income {
    pub gain: i64,
    pub by: ByCause,
}

#[derive(Default, Serialize)]
pub struct Unreached {
    pub quests: Vec<String>,
    pub items: Vec<Name>,
    pub zones: Vec<Name>,
    pub lines: BTreeMap<Name, Vec<u32>>,
}

pub fn add(to: &mut ByCause, cause: &str, count: i64) {
    let total = to.entry(cause.into()).or_default();
    *total = total.saturating_add(count);
}

fn keep_least<K: Ord>(times: &mut BTreeMap<K, Millis>, key: K, ms: Millis) {
    times.entry(key).and_modify(|least| *least = ms.min(*least)).or_insert(ms);
}

impl Economy {
    pub fn new(players: usize, hours: f64) -> Self {
        Self { players, hours, ..Self::default() }
    }

    /// Keeps what one bot gained of an item in an hour, if none has gained more.
    pub fn offer(&mut self, item: Name, mut by: ByCause) {
        by.retain(|_, count| *count != 0);
        let income = Income { gain: by.values().fold(0, |sum, count| count.saturating_add(sum)), by };
        let best = &mut self.items.entry(item).or_default().best_hour;
        if income.gain > best.gain {
            *best = income;
        }
    }

    pub fn sample(&mut self, at: usize, goods: &Counts) {
        self.sampled.resize(SAMPLES + 1, 0);
        self.sampled[at] += 1;
        for (item, count) in goods {
            let held = &mut self.items.entry(item.clone()).or_default().held;
            held.resize(SAMPLES + 1, 0.0);
            held[at] += *count as f64;
        }
    }

    /// Notes how far a character has come, by its `state`, after playing for `ms`.
    pub fn progress(&mut self, guide: &Guide, state: &Map, ms: Millis) {
        for (skill, standing) in state.get("skills").and_then(Value::as_object).into_iter().flatten() {
            keep_least(self.levels.entry(skill.clone()).or_default(), standing["level"].as_u64().unwrap_or(1), ms);
        }
        let properties = guide.template(&guide.world().player).into_iter().flat_map(|player| &player.properties);
        for (name, property) in properties.filter(|(_, property)| property.save) {
            let value = state.get(&**name).filter(|value| **value != property.default);
            if let Some(value) =
                value.filter(|_| !matches!(property.kind, PropertyType::String | PropertyType::Ref { .. }))
            {
                self.stage(name.to_string(), value, ms);
            }
        }
    }

    fn stage(&mut self, path: String, value: &Value, ms: Millis) {
        let stage = match value {
            Value::Bool(flag) => flag.to_string(),
            Value::String(text) => text.clone(),
            Value::Object(map) if path.matches('.').count() < 2 && map.len() <= MOST_STAGES => {
                return map.iter().for_each(|(key, inner)| self.stage(format!("{path}.{key}"), inner, ms));
            }
            _ => return,
        };
        if self.quests.len() < 10 * MOST_STAGES || self.quests.contains_key(&path) {
            keep_least(self.quests.entry(path).or_default(), stage, ms);
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.requests += other.requests;
        for (item, flows) in other.items {
            let own = self.items.entry(item.clone()).or_default();
            flows.sources.iter().for_each(|(cause, count)| add(&mut own.sources, cause, *count));
            flows.sinks.iter().for_each(|(cause, count)| add(&mut own.sinks, cause, *count));
            own.held.resize(SAMPLES + 1, 0.0);
            own.held.iter_mut().zip(flows.held).for_each(|(own, more)| *own += more);
            self.offer(item, flows.best_hour.by);
        }
        for (skill, levels) in other.levels {
            let own = self.levels.entry(skill).or_default();
            levels.into_iter().for_each(|(level, ms)| keep_least(own, level, ms));
        }
        for (quest, stages) in other.quests {
            let own = self.quests.entry(quest).or_default();
            stages.into_iter().for_each(|(stage, ms)| keep_least(own, stage, ms));
        }
        self.sampled.resize(SAMPLES + 1, 0);
        self.sampled.iter_mut().zip(other.sampled).for_each(|(own, more)| *own += more);
        self.reached_lines.extend(other.reached_lines);
        self.reached_zones.extend(other.reached_zones);
        self.reached_items.extend(other.reached_items);
    }

    pub fn finish(&mut self, guide: &Guide) {
        for flows in self.items.values_mut() {
            let average =
                |(held, bots): (&mut f64, &u32)| *held = (*held * 10.0 / f64::from(*bots.max(&1))).round() / 10.0;
            flows.held.iter_mut().zip(&self.sampled).for_each(average);
        }
        self.quests.retain(|_, stages| stages.len() <= MOST_STAGES);
        let world = guide.world();
        let properties = guide.template(&world.player).into_iter().flat_map(|player| &player.properties);
        for (name, property) in properties.filter(|(_, property)| property.save) {
            let stages = match (&property.kind, &property.default) {
                (PropertyType::Enum { values }, default) => {
                    values.iter().filter(|value| *default != **value).cloned().collect()
                }
                (PropertyType::Bool, default) => vec![(*default == false).to_string()],
                _ => Vec::new(),
            };
            let is_unreached = |stage: &String| self.quests.get(&**name).is_none_or(|known| !known.contains_key(stage));
            self.unreached
                .quests
                .extend(stages.into_iter().filter(is_unreached).map(|stage| format!("{name} = {stage}")));
        }
        self.unreached.items = world.items.keys().filter(|item| !self.reached_items.contains(*item)).cloned().collect();
        self.unreached.zones =
            world.zones.keys().filter(|zone| !self.reached_zones.contains(&***zone)).cloned().collect();
        self.unreached.zones.retain(|zone| !is_service_zone(zone));
        let lines: BTreeSet<Line> =
            guide.content.scripts.by_name.values().flat_map(|script| script.module.lines()).collect();
        for (file, line) in lines.difference(&self.reached_lines) {
            self.unreached.lines.entry(file.clone()).or_default().push(*line);
        }
        self.lines = lines.len();
    }
}

/// Largest first.
pub fn largest(amounts: &ByCause) -> Vec<(&str, i64)> {
    let mut all: Vec<_> = amounts.iter().map(|(cause, count)| (cause.as_str(), *count)).collect();
    all.sort_by_key(|(_, count)| Reverse(*count));
    all
}

/// "40 s", "12 min" or "2.5 h".
pub fn duration(ms: Millis) -> String {
    match ms / 1000 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        _ => format!("{:.1} h", ms as f64 / HOUR as f64),
    }
}
