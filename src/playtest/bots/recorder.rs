//! Takes the bots' steps, and keeps all that a replay or the report will need of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{
    model::{Map, Millis, Name, Problem, PropertyType, Refusal, Value},
    playtest::{
        case::{Case, Cases, Changed, Earlier, Fault},
        economy::Economy,
        game::{Counts, Game, TEST_SEED, goods_in, sum},
        guide::Guide,
        step::{Step, Target, repeat},
    },
    script::python::trace::{self, Line},
    sim::place_fault,
};

/// How often a replay repeats a visit, for a fault that takes luck or a count to reach.
const REPEATS: usize = 40;

pub struct Recorder<'a> {
    pub guide: &'a Guide,
    pub game: Game,
    pub cases: Cases,
    pub economy: Economy,
    /// Every step so far, which is the one replay that is sure to be exact.
    log: Vec<Step>,
    pub earlier: BTreeMap<Option<Target>, Earlier>,
    latest: Earlier,
    pub began: Millis,
    /// What a new character has.
    pub starting_goods: Counts,
    outcomes: BTreeSet<String>,
    /// Each with how long the log was.
    unexplained: Vec<(Problem, usize)>,
}

impl<'a> Recorder<'a> {
    pub fn start(guide: &'a Guide) -> Result<Self, Refusal> {
        let (game, lines) = trace::record(|| Game::start(&guide.content, TEST_SEED));
        let game = game?;
        let mut recorder = Self {
            guide,
            began: game.sim.now(),
            game,
            cases: Cases::default(),
            economy: Economy { reached_lines: lines.into_iter().collect(), ..Economy::default() },
            log: Vec::new(),
            earlier: BTreeMap::new(),
            latest: Earlier::default(),
            starting_goods: Counts::new(),
            outcomes: BTreeSet::new(),
            unexplained: Vec::new(),
        };
        recorder.take_faults();
        Ok(recorder)
    }

    /// How long the session has run.
    pub fn now(&self) -> Millis {
        self.game.sim.now() - self.began
    }

    /// Gives the lines of script that ran, and whether any had not before.
    pub fn play(&mut self, step: Step) -> (Vec<Line>, bool) {
        let ((), lines) = trace::record(|| self.game.play(&step));
        self.economy.requests += u64::from(matches!(step, Step::Request { .. }));
        self.log.push(step);
        self.take_faults();
        let known = self.economy.reached_lines.len();
        self.economy.reached_lines.extend(lines.iter().cloned());
        (lines, self.economy.reached_lines.len() > known)
    }

    /// Whether this has not been seen before.
    pub fn is_new(&mut self, outcome: String) -> bool {
        self.outcomes.insert(outcome)
    }

    fn take_faults(&mut self) {
        for fault in self.game.sim.faults() {
            let problem = place_fault(&fault).unwrap_or_else(|| Problem::new("world.toml", 1, fault));
            let is_same = |other: &Problem| (&other.file, other.line) == (&problem.file, problem.line);
            let mut known = self.cases.faults.values().map(|fault| &fault.problem);
            if !known.any(is_same) && !self.unexplained.iter().any(|(other, _)| is_same(other)) {
                self.unexplained.push((problem, self.log.len()));
            }
        }
    }

    /// Files the new faults, with the visits that may have caused them.
    pub fn explain_faults<'c>(&mut self, suspects: impl Iterator<Item = &'c Case> + Clone) {
        for (problem, length) in std::mem::take(&mut self.unexplained) {
            let (later, mut replays) = ([Step::Wait(60_000)], vec![Vec::new()]);
            for case in suspects.clone() {
                replays.extend(case.setups().map(|setup| [&setup[..], &case.visit.steps, &later].concat()));
                replays.push([&case.setups()[1][..], &repeat(&case.visit.steps, REPEATS), &later].concat());
            }
            replays.push([&self.latest.steps()[..], &later].concat());
            replays.push(self.log[..length].to_vec());
            self.cases.faults.insert((problem.file.clone(), problem.line), Fault { problem, replays });
        }
    }

    /// Notes in a case how things stand before it, from the `state` of the player, and then of the target.
    pub fn describe(&self, case: &mut Case, states: &[(Target, Name, Map)]) {
        let player = &case.visit.player;
        for (owner, template, state) in states {
            let is_player = *owner == Target::Player(player.clone());
            let steps = if is_player { &mut case.belongings } else { &mut case.surroundings };
            if is_player {
                let more = sum(&goods_in(state), &self.starting_goods, -1).into_iter().filter(|(_, count)| *count > 0);
                steps.extend(more.map(|(item, count)| Step::Give(player.clone(), item, count as u64)));
                let worn = state.get("inventories").and_then(|all| all["equipped"].as_array()).into_iter().flatten();
                steps.extend(worn.map(|item| {
                    let args = Map::from_iter([("item".into(), item.clone())]);
                    Step::Request { player: player.clone(), target: None, name: "equip".into(), args }
                }));
            } else {
                steps.push(Step::Wait(self.now()));
            }
            for (name, property) in self.guide.template(template).into_iter().flat_map(|template| &template.properties)
            {
                let can_be_set = !property.constant && !matches!(property.kind, PropertyType::Ref { .. });
                let value = state.get(&**name).filter(|value| can_be_set && **value != property.default);
                steps.extend(value.map(|value| Step::Set(owner.clone(), name.clone(), value.clone())));
            }
        }
    }

    /// Notes in a case what has changed since `before`.
    pub fn compare(&self, case: &mut Case, before: &[(Target, Name, Map)]) {
        for (at, (owner, template, old)) in before.iter().enumerate() {
            let new = self.game.state(owner);
            if at > 0 && !new.is_empty() {
                case.target_goods = sum(&goods_in(&new), &goods_in(old), -1);
            }
            for property in self.guide.template(template).into_iter().flat_map(|template| template.properties.keys()) {
                let differs = |(old, new): &(&Value, &Value)| old != new;
                case.changed.extend(old.get(&**property).zip(new.get(&**property)).filter(differs).map(
                    |(old, new)| Changed {
                        owner: owner.clone(),
                        template: template.clone(),
                        property: property.clone(),
                        old: old.clone(),
                        new: new.clone(),
                    },
                ));
            }
        }
    }

    /// Keeps a visit that has ended, for the set-ups of later ones.
    pub fn remember(&mut self, case: &Case) {
        let visit = Arc::new(case.visit.clone());
        self.earlier.entry(visit.target.clone()).or_default().add(visit.clone());
        self.latest.add(visit);
    }
}
