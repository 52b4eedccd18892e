//! What one bot is doing, and what it remembers.

use std::collections::BTreeSet;

use crate::{
    model::{Id, Map, Millis, Name, Tile, Value},
    playtest::{case::Case, game::Counts, step::Target},
};

/// What a bot can choose to do. Each has its own measure of how stale it has grown.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    Action(Name),
    /// By the first of its entities.
    Landmark(Id),
    /// Whatever of this template is in view.
    Passing(Name),
    Wander,
}

/// Leaves the world and comes straight back. No request has a space in its name.
pub const REJOIN: &str = "leave and join";

#[derive(Clone)]
pub struct Plan {
    pub interest: Interest,
    /// `None` for an action.
    pub target: Option<Target>,
    pub template: Name,
    /// Where to go first.
    pub tile: Option<Tile>,
    /// These two are chosen on arrival, if not before.
    pub request: Option<Name>,
    pub args: Option<Map>,
    /// The same visit just before, to be done again until it turns out otherwise, at most so many more times.
    pub again: Option<(Box<Case>, u32)>,
}

/// A visit whose request has been sent.
pub struct Open {
    pub plan: Plan,
    /// Filled in as it goes.
    pub case: Case,
    /// The `state` of the player and of the target, if a script may change them.
    pub before: Vec<(Target, Name, Map)>,
    pub began: Millis,
    pub request: Option<u64>,
    /// It was sent many times, or left half way, and so tells nothing of what the request does.
    pub cheated: bool,
    pub was_new: bool,
}

pub enum Doing {
    Nothing,
    Walking { plan: Plan, zone: Name, goal: Tile, last: Tile },
    Visiting(Box<Open>),
}

pub struct Bot {
    pub name: Name,
    /// A newcomer makes way for another after a few visits, so that what is offered once is tried many times.
    pub is_newcomer: bool,
    pub born: Millis,
    pub visits: u32,
    pub due: Millis,
    pub doing: Doing,
    /// Such as a panel's buttons, to do before anything else.
    pub next: Vec<Plan>,
    /// Since it last came by something new.
    pub tried: BTreeSet<Interest>,
    pub goods: Counts,
    /// Values that the server sent it, by their keys, such as the `id` of a letter.
    pub heard: Vec<(String, Value)>,
    /// Its latest visit, which a later fault may be due to.
    pub last: Option<Case>,
}

impl Bot {
    pub fn new(name: Name, is_newcomer: bool, now: Millis) -> Self {
        Self {
            name,
            is_newcomer,
            born: now,
            visits: 0,
            due: now,
            doing: Doing::Nothing,
            next: Vec::new(),
            tried: BTreeSet::new(),
            goods: Counts::new(),
            heard: Vec::new(),
            last: None,
        }
    }

    pub fn hear(&mut self, key: &str, value: &Value) {
        const MOST_HEARD: usize = 60;
        match value {
            Value::Object(map) => map.iter().for_each(|(key, inner)| self.hear(key, inner)),
            Value::Array(items) => items.iter().take(MOST_HEARD).for_each(|inner| self.hear(key, inner)),
            _ => {
                self.heard.retain(|(known, same)| (known.as_str(), same) != (key, value));
                self.heard.insert(0, (key.into(), value.clone()));
                self.heard.truncate(MOST_HEARD);
            }
        }
    }
}
