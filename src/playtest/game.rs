//! One simulated world, and what each step does to it. `writer` says the same in Python.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::step::{NEAR, Step, Target};
use crate::{
    content::Content,
    model::{Goods, Id, Map, Name, Patch, Refusal, Tile, Value},
    sim::Sim,
};

/// The seed that `dormouse test` uses unless it is told another, so that a finding's test has the same luck.
pub const TEST_SEED: u64 = 1;

/// Counts of items by name, or changes to them. None is zero.
pub type Counts = BTreeMap<Name, i64>;

pub struct Game {
    pub sim: Sim,
    players: BTreeMap<Name, Id>,
    /// A step that no client can take has failed, so a test would stop there.
    pub broken: bool,
    /// The number of the latest request, if it was sent.
    pub last_request: Option<u64>,
}

impl Game {
    pub fn start(content: &Arc<Content>, seed: u64) -> Result<Self, Refusal> {
        let sim = Sim::start(content.clone(), seed, true)?;
        Ok(Self { sim, players: BTreeMap::new(), broken: false, last_request: None })
    }

    /// A fresh world after the steps, if they can all be taken.
    pub fn after(content: &Arc<Content>, seed: u64, steps: &[Step]) -> Option<Self> {
        let mut game = Self::start(content, seed).ok()?;
        game.play_all(steps);
        (!game.broken).then_some(game)
    }

    pub fn play_all(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| self.play(step));
        // No one reads them in a replay.
        self.players.values().for_each(|id| drop(self.sim.take_messages(*id)));
    }

    pub fn play(&mut self, step: &Step) {
        self.broken |= self.try_play(step).is_err();
    }

    fn try_play(&mut self, step: &Step) -> Result<(), Refusal> {
        for player in step.needs() {
            if self.joined(player).is_none() {
                self.players.insert(player.clone(), self.sim.sign_in(player)?);
            }
        }
        let world = self.sim.world().clone();
        match step {
            Step::Join(_) => {}
            Step::Leave(player) => self.joined(player).into_iter().for_each(|id| self.sim.leave(id)),
            Step::Request { player, target, name, args } => {
                let (id, args) = (self.players[player], Value::from(args.clone()));
                self.last_request = match target {
                    None => Some(self.sim.begin_action(id, name, args)),
                    Some(target) => self.find(target, player).map(|to| self.sim.begin_interaction(id, to, name, args)),
                };
            }
            Step::Answer(player, value) => drop(self.sim.respond(self.players[player], value.clone())),
            Step::Wait(ms) => self.sim.pass(*ms),
            Step::Together(steps) => {
                let held = self.sim.hold(true);
                steps.iter().for_each(|step| self.play(step));
                self.sim.hold(held);
            }
            Step::Save => self.sim.save(),
            Step::Crash => self.sim.try_crash()?,
            Step::Place(player, zone, Tile { x, y }) => {
                let patch = Patch { zone: Some(zone.clone()), x: Some(*x), y: Some(*y), ..Patch::default() };
                self.sim.run(world.patch(self.players[player], patch))?;
            }
            Step::Give(player, item, count) => {
                self.sim.run(world.give(self.players[player], Goods::from([(item.clone(), *count)])))?;
            }
            Step::Set(target, property, value) => {
                let id = self.id_of(target).ok_or_else(|| Refusal::word("no_such_target"))?;
                let set = Map::from_iter([(property.to_string(), value.clone())]);
                self.sim.run(world.patch(id, Patch { set, ..Patch::default() }))?;
            }
        }
        Ok(())
    }

    pub fn joined(&self, player: &Name) -> Option<Id> {
        self.players.get(player).copied().filter(|id| self.sim.is_joined(*id))
    }

    /// Of all who have ever joined.
    pub fn ids(&self) -> BTreeSet<Id> {
        self.players.values().copied().collect()
    }

    pub fn name_of(&self, id: Id) -> Option<&Name> {
        self.players.iter().find(|(_, known)| **known == id).map(|(name, _)| name)
    }

    fn id_of(&self, target: &Target) -> Option<Id> {
        match target {
            Target::Placed(id, _) => Some(*id),
            Target::Player(name) => self.players.get(name).copied(),
            Target::Nearest(_) => None,
        }
    }

    pub fn find(&self, target: &Target, player: &Name) -> Option<Id> {
        let Target::Nearest(template) = target else { return self.id_of(target) };
        let nearby = self.sim.nearby(*self.players.get(player)?, NEAR.into(), Some(template)).ok()?;
        nearby.first().map(|listed| listed.id)
    }

    /// All of an entity's state on the server.
    pub fn state(&self, target: &Target) -> Map {
        let found = self.id_of(target).and_then(|id| self.sim.inspect(id).ok());
        found.map(|found| found.entity.state).unwrap_or_default()
    }

    /// What the players have, together.
    pub fn goods(&self, players: &[Name]) -> Counts {
        players
            .iter()
            .fold(Counts::new(), |all, name| sum(&all, &goods_in(&self.state(&Target::Player(name.clone()))), 1))
    }
}

/// Its faults are findings, and no reason to panic.
impl Drop for Game {
    fn drop(&mut self) {
        self.sim.excuse();
    }
}

/// What an entity carries or wears, by its `state`.
pub fn goods_in(state: &Map) -> Counts {
    let list = |key: &str| state.get("inventories").and_then(|all| all[key].as_array()).into_iter().flatten();
    let carried = list("bag").filter_map(|stack| Some((stack["item"].as_str()?, stack["count"].as_i64()?)));
    let mut counts = Counts::new();
    for (item, count) in carried.chain(list("equipped").filter_map(|item| Some((item.as_str()?, 1)))) {
        *counts.entry(item.into()).or_default() += count;
    }
    counts
}

/// `one + times * other`, without its zeros.
pub fn sum<K: Ord + Clone>(one: &BTreeMap<K, i64>, other: &BTreeMap<K, i64>, times: i64) -> BTreeMap<K, i64> {
    let mut total = one.clone();
    for (key, count) in other {
        let entry = total.entry(key.clone()).or_default();
        *entry = entry.saturating_add(count.saturating_mul(times));
    }
    total.retain(|_, count| *count != 0);
    total
}

/// Whether a change adds something and takes nothing.
pub fn is_gain(change: &Counts) -> bool {
    !change.is_empty() && change.values().all(|count| *count > 0)
}
