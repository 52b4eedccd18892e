//! What the bots saw a request do, with enough of what came before to set it up again.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    game::Counts,
    step::{Step, Target},
};
use crate::{
    model::{Name, Problem, Value},
    script::python::trace::Line,
};

/// How many different outcomes are kept of one request to one entity. A shop has one for each count.
const MOST_OUTCOMES: usize = 64;

/// How many earlier visits a set-up may repeat.
const MOST_EARLIER: usize = 200;

/// One request, with the answers and the waits that followed it.
#[derive(Clone)]
pub struct Visit {
    pub player: Name,
    /// `None` for the player's own action.
    pub target: Option<Target>,
    pub template: Name,
    pub request: Name,
    /// Puts the player where they stood.
    pub place: Step,
    pub steps: Vec<Step>,
}

impl Visit {
    pub fn label(&self) -> String {
        format!("{}: {}", self.template, self.request)
    }
}

/// The visits of one world, latest first, which later cases share.
#[derive(Clone, Default)]
pub struct Earlier(Vec<Arc<Visit>>);

impl Earlier {
    pub fn add(&mut self, visit: Arc<Visit>) {
        self.0.insert(0, visit);
        self.0.truncate(MOST_EARLIER);
    }

    pub fn steps(&self) -> Vec<Step> {
        self.0.iter().rev().flat_map(|visit| [&visit.place].into_iter().chain(&visit.steps)).cloned().collect()
    }
}

#[derive(Clone, PartialEq)]
pub struct Changed {
    pub owner: Target,
    pub template: Name,
    pub property: Name,
    pub old: Value,
    pub new: Value,
}

#[derive(Clone)]
pub struct Case {
    pub visit: Visit,
    /// Give a new character what the player had.
    pub belongings: Vec<Step>,
    /// Bring a fresh world's clock and the target to where they were.
    pub surroundings: Vec<Step>,
    /// To the same target.
    pub earlier: Earlier,
    pub lines: Vec<Line>,
    /// What the player, and the target, gained or lost.
    pub goods: Counts,
    pub target_goods: Counts,
    pub changed: Vec<Changed>,
    /// Doing it once more had another result, as when a stock runs out.
    pub is_last: bool,
}

impl Case {
    /// Ways to bring a fresh world to this case, shortest first.
    pub fn setups(&self) -> [Vec<Step>; 3] {
        let (place, belongings) = (std::slice::from_ref(&self.visit.place), &self.belongings[..]);
        [
            place.to_vec(),
            [&self.surroundings, belongings, place].concat(),
            [belongings, &self.earlier.steps(), belongings, place].concat(),
        ]
    }

    /// Cases of one kind went the same way through their script, whatever the amounts.
    pub fn kind(&self) -> impl Ord + use<> {
        let signs: Vec<_> = self.goods.iter().map(|(item, count)| (item.clone(), count.signum())).collect();
        (self.visit.label(), self.lines.clone(), signs, self.is_last)
    }

    fn is_like(&self, other: &Self) -> bool {
        let changes = |case: &Self| -> Vec<_> {
            let named = |value: &Value| (value.is_boolean() || value.is_string()).then(|| value.clone());
            case.changed.iter().map(|changed| (changed.property.clone(), named(&changed.new))).collect()
        };
        (&self.goods, &self.lines, self.is_last) == (&other.goods, &other.lines, other.is_last)
            && changes(self) == changes(other)
    }
}

/// A script's failure, and the ways that may lead to it again, likeliest first.
pub struct Fault {
    pub problem: Problem,
    pub replays: Vec<Vec<Step>>,
}

#[derive(Default)]
pub struct Cases {
    by_request: BTreeMap<(Option<Target>, Name), Vec<Case>>,
    pub faults: BTreeMap<(String, u32), Fault>,
    /// The most of each item that a bot ever had.
    pub most_held: Counts,
}

impl Cases {
    pub fn add(&mut self, case: Case) {
        let known = self.by_request.entry((case.visit.target.clone(), case.visit.request.clone())).or_default();
        let has_room = known.len() < MOST_OUTCOMES || known.iter().all(|other| other.lines != case.lines);
        if has_room && !known.iter().any(|other| other.is_like(&case)) {
            known.push(case);
        }
    }

    pub fn note_held(&mut self, goods: &Counts) {
        for (item, count) in goods {
            let most = self.most_held.entry(item.clone()).or_default();
            *most = (*most).max(*count);
        }
    }

    pub fn absorb(&mut self, other: Self) {
        other.by_request.into_values().flatten().for_each(|case| self.add(case));
        self.note_held(&other.most_held);
        for (place, fault) in other.faults {
            let length = |fault: &Fault| fault.replays.last().map_or(0, Vec::len);
            if self.faults.get(&place).is_none_or(|known| length(&fault) < length(known)) {
                self.faults.insert(place, fault);
            }
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Case> {
        self.by_request.values().flatten()
    }
}
