//! What to do next. Whatever lately showed something new, or paid, is likelier than what has not.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{
    arguments::anything,
    bot::{Bot, Interest, Plan, REJOIN},
};
use crate::{
    model::{Id, Map, Name, Tile, Value},
    playtest::{game::Game, guide::Guide, step::Target},
    sim::Picture,
};

/// These only move what a bot has, and mostly away from it.
const GIVING: [&str; 4] = ["drop", "give", "trade", "unequip"];

/// The actions that natives give every player.
const NATIVE_ACTIONS: [&str; 6] = ["drop", "equip", "say", "unequip", "use", REJOIN];

pub struct Chooser {
    pub chance: Rng,
    /// How often each was tried since it last led to anything.
    stale: BTreeMap<Interest, u32>,
    /// How often each answer was given, by what was asked for.
    answered: BTreeMap<(String, String), u32>,
}

pub fn offers(state: &Map) -> Vec<&str> {
    let offers = state.get("interaction").and_then(|entry| entry["offers"].as_array());
    offers.into_iter().flatten().filter_map(Value::as_str).collect()
}

/// How a step can name an entity.
pub fn target_of(id: Id, template: &Name, guide: &Guide, game: &Game) -> Target {
    match game.name_of(id) {
        Some(name) => Target::Player(name.clone()),
        None if guide.placed.contains_key(&id) => Target::Placed(id, template.clone()),
        None => Target::Nearest(template.clone()),
    }
}

impl Chooser {
    pub fn new(seed: u64) -> Self {
        Self { chance: Rng::with_seed(seed), stale: BTreeMap::new(), answered: BTreeMap::new() }
    }

    fn pick<T>(&mut self, options: Vec<(f64, T)>) -> Option<T> {
        let mut left = self.chance.f64() * options.iter().map(|(weight, _)| weight).sum::<f64>();
        let reaches = |(weight, _): &(f64, T)| {
            left -= weight;
            left <= 1e-9
        };
        options.into_iter().find(reaches).map(|(_, option)| option)
    }

    pub fn learn(&mut self, interest: &Interest, was_new: bool, paid: bool) {
        let stale = self.stale.entry(interest.clone()).or_default();
        *stale = match (was_new, paid) {
            (true, _) => 0,
            (_, true) => (*stale + 1).min(3),
            _ => *stale + 1,
        };
    }

    pub fn plan(&mut self, guide: &Guide, game: &Game, bot: &Bot, id: Id, picture: &Picture) -> Option<Plan> {
        let (here, zone) = (picture.entities.get(&id)?.tile, picture.zone.as_ref()?);
        let player = &guide.world().player;
        let plan = |interest, target, template: &Name, tile, request| Plan {
            interest,
            target,
            template: template.clone(),
            tile,
            request,
            args: None,
            again: None,
        };
        let mut options = Vec::new();

        let functions = guide.scripts_of(player).flat_map(|(_, script)| &script.module.functions);
        let scripted = functions.filter_map(|function| function.name.strip_prefix("perform_")).map(|name| (name, 1.0));
        for (action, weight) in
            scripted.chain(NATIVE_ACTIONS.map(|name| (name, if GIVING.contains(&name) { 0.05 } else { 0.3 })))
        {
            options.push((weight, plan(Interest::Action(action.into()), None, player, None, Some(action.into()))));
        }
        for landmark in guide.landmarks.get(zone).into_iter().flatten() {
            let few = (0..8).filter_map(|_| self.chance.choice(&landmark.members));
            let Some((id, tile)) = few.min_by_key(|(_, tile)| tile.distance(here)) else { continue };
            let tile = picture.entities.get(id).map_or(*tile, |seen| seen.tile);
            let (interest, target) =
                (Interest::Landmark(landmark.members[0].0), Target::Placed(*id, landmark.template.clone()));
            options.push((1.0, plan(interest, Some(target), &landmark.template, Some(tile), None)));
        }
        let mut passing = BTreeMap::new();
        for (other, seen) in
            picture.entities.iter().filter(|(other, _)| **other != id && !guide.placed.contains_key(other))
        {
            let nearest = passing.entry(&seen.template).or_insert((other, seen));
            if seen.tile.distance(here) < nearest.1.tile.distance(here) {
                *nearest = (other, seen);
            }
        }
        for (template, (other, seen)) in passing {
            if !offers(&seen.state).is_empty() || guide.is_stepped_on(template) {
                let (interest, target) =
                    (Interest::Passing(template.clone()), target_of(*other, template, guide, game));
                let weight = if template == player { 0.2 } else { 2.0 };
                options.push((weight, plan(interest, Some(target), template, Some(seen.tile), None)));
            }
        }
        let somewhere = Tile::new(here.x + self.chance.i32(-20..=20), here.y + self.chance.i32(-20..=20));
        options.push((0.2, plan(Interest::Wander, None, player, Some(somewhere), None)));

        for (weight, plan) in &mut options {
            let stale = self.stale.get(&plan.interest).map_or(0.0, |stale| f64::from(*stale));
            let distance = plan.tile.map_or(0.0, |tile| f64::from(tile.distance(here)));
            let untried = if bot.tried.contains(&plan.interest) { 1.0 } else { 4.0 };
            *weight *= untried / (1.0 + stale).sqrt() / (1.0 + distance / 20.0);
        }
        self.pick(options)
    }

    pub fn request(&mut self, offers: &[&str]) -> Option<Name> {
        self.pick(
            offers.iter().map(|offer| (if GIVING.contains(offer) { 0.1 } else { 1.0 }, (*offer).into())).collect(),
        )
    }

    /// Mostly the choices that were least often taken. `None` declines.
    pub fn answer(&mut self, activity: &str, question: &Map) -> Option<Value> {
        let choices = question.get("choices").and_then(Value::as_array).filter(|choices| !choices.is_empty());
        match (self.chance.u8(..16), choices) {
            (0, _) => None,
            // A null is no answer, but a bare acceptance.
            (1, _) => Some(anything(&mut self.chance)).map(|value| if value.is_null() { true.into() } else { value }),
            (2..=5, None) => {
                Some([Value::from(1), 0.into(), "Hello".into(), (-1).into()][self.chance.usize(..4)].clone())
            }
            (_, None) => Some(true.into()),
            (_, Some(choices)) => {
                let key = |choice: &Value| (activity.to_owned(), choice.to_string().replace(char::is_numeric, ""));
                let weight = |choice| 1.0 / f64::from(1 + self.answered.get(&key(choice)).unwrap_or(&0));
                let choice = self.pick(choices.iter().map(|choice| (weight(choice), choice)).collect())?;
                *self.answered.entry(key(choice)).or_default() += 1;
                Some(choice.clone())
            }
        }
    }
}
