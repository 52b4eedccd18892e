//! What a bot knows of its surroundings, and what it does next. It works in any world, from what entities offer.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{json, value::RawValue};

use super::kit::KitPlay;
use crate::model::{Tile, Value};

/// The trees, foes and partners that one bot keeps in mind, of each kind.
const MAX_TARGETS: usize = 12;

/// Turns that a bot spends trying to reach a target.
const ERRAND_TURNS: u8 = 12;

/// Turns that a bot stands still after asking, to let the work go on.
const WORK_TURNS: u8 = 3;

const SIDES: [(i32, i32); 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];
const REMARKS: [&str; 4] = ["Hello!", "Fine weather.", "Has anyone seen an axe?", "On my way."];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Pastime {
    /// Take one step; alone, this makes each request one move
    Walk,
    /// Go to something that offers `chop`, and chop it
    Chop,
    /// Say something
    Chat,
    /// Go to something that offers `attack`, and attack it
    Fight,
    /// Offer another player an item, and answer their offers
    Trade,
    /// Use the kit: parties, guilds, friends, mail, the market and plots
    Kit,
    /// Leave, with or without a goodbye, and come back
    Rejoin,
}

impl Pastime {
    fn weight(self) -> usize {
        match self {
            Self::Walk => 24,
            Self::Chop | Self::Fight | Self::Trade => 3,
            Self::Kit => 6,
            Self::Chat => 2,
            Self::Rejoin => 1,
        }
    }

    fn interaction(self) -> Option<&'static str> {
        match self {
            Self::Chop => Some("chop"),
            Self::Fight => Some("attack"),
            Self::Trade => Some("trade"),
            Self::Walk | Self::Chat | Self::Kit | Self::Rejoin => None,
        }
    }
}

pub enum Move {
    Wait,
    Ask(Value),
    /// A request for one step, to this tile.
    Step(Value, Tile),
    Leave,
    /// Cut the socket with no goodbye.
    Vanish,
}

#[derive(Default)]
pub struct Mind {
    pub id: Rc<str>,
    pub tile: Option<Tile>,
    /// Each pastime as many times as its weight.
    urges: Vec<Pastime>,
    /// For each interaction of interest, who offers it and where they are.
    targets: Vec<(&'static str, FxHashMap<Box<str>, Tile>)>,
    errand: Option<Errand>,
    resting: u8,
    spare_item: Option<String>,
    pub kit: KitPlay,
}

struct Errand {
    interaction: &'static str,
    target: Box<str>,
    turns: u8,
}

#[derive(Deserialize)]
struct State {
    interaction: Option<Offers>,
    inventories: Option<Value>,
    player: Option<Value>,
}

#[derive(Deserialize)]
struct Offers {
    offers: Vec<String>,
}

impl Mind {
    pub fn new(pastimes: &[Pastime]) -> Self {
        let urges = pastimes.iter().flat_map(|pastime| vec![*pastime; pastime.weight()]).collect();
        let targets =
            pastimes.iter().filter_map(|pastime| Some((pastime.interaction()?, FxHashMap::default()))).collect();
        Self { urges, targets, ..Self::default() }
    }

    pub fn notice(&mut self, id: &str, tile: Option<Tile>, state: Option<&RawValue>) {
        let state = state.filter(|_| !self.targets.is_empty() || self.urges.contains(&Pastime::Kit));
        let state = state.and_then(|state| serde_json::from_str::<State>(state.get()).ok());
        if id == &*self.id {
            self.tile = tile.or(self.tile);
            if let Some(inventories) = state.and_then(|state| state.inventories) {
                self.spare_item = inventories["bag"][0]["item"].as_str().map(str::to_owned);
            }
            return;
        }
        self.kit.meet(state.as_ref().and_then(|state| state.player.as_ref()?["name"].as_str()));
        let Some(tile) = tile else { return };
        let offers = state.and_then(|state| state.interaction).map_or(Vec::new(), |interaction| interaction.offers);
        let distance = |tile: Tile| self.tile.map_or(0, |here| here.distance(tile));
        for (interaction, known) in &mut self.targets {
            if let Some(place) = known.get_mut(id) {
                *place = tile;
            } else if offers.iter().any(|offer| offer == interaction) {
                known.insert(id.into(), tile);
                if known.len() > MAX_TARGETS {
                    let farthest = known.iter().max_by_key(|(_, tile)| distance(**tile)).map(|(id, _)| id.clone());
                    known.remove(&farthest.unwrap_or_default());
                }
            }
        }
    }

    /// One entity, or with `None`, all.
    pub fn forget(&mut self, id: Option<&str>) {
        for (_, known) in &mut self.targets {
            match id {
                Some(id) => drop(known.remove(id)),
                None => known.clear(),
            }
        }
    }

    pub fn decide(&mut self) -> Move {
        let Some(here) = self.tile.filter(|_| self.resting == 0) else {
            self.resting = self.resting.saturating_sub(1);
            return Move::Wait;
        };
        if let Some(request) = self.run_errand(here) {
            return Move::Ask(request);
        }
        match fastrand::choice(&self.urges).copied().unwrap_or(Pastime::Walk) {
            Pastime::Chat => return Move::Ask(action("say", json!({"text": fastrand::choice(REMARKS)}))),
            Pastime::Kit => {
                let (name, args) = self.kit.next(self.spare_item.as_deref().unwrap_or_default(), beside(here));
                return Move::Ask(action(name, args));
            }
            Pastime::Rejoin => return if fastrand::bool() { Move::Leave } else { Move::Vanish },
            pastime => self.errand = pastime.interaction().and_then(|interaction| self.pick_errand(interaction)),
        }
        self.run_errand(here).map(Move::Ask).unwrap_or_else(|| {
            let to = beside(here);
            Move::Step(action("walk", json!(to)), to)
        })
    }

    fn offering(&self, interaction: &str) -> Option<&FxHashMap<Box<str>, Tile>> {
        self.targets.iter().find(|(offered, _)| *offered == interaction).map(|(_, known)| known)
    }

    fn pick_errand(&self, interaction: &'static str) -> Option<Errand> {
        Some(Errand { interaction, target: fastrand::choice(self.offering(interaction)?.keys())?.clone(), turns: 0 })
    }

    fn run_errand(&mut self, here: Tile) -> Option<Value> {
        let errand = self.errand.take().filter(|errand| errand.turns < ERRAND_TURNS)?;
        let there = *self.offering(errand.interaction)?.get(&errand.target)?;
        if here.x.abs_diff(there.x) + here.y.abs_diff(there.y) > 1 {
            self.errand = Some(Errand { turns: errand.turns + 1, ..errand });
            return Some(action("walk", json!(beside(there))));
        }
        let args = match errand.interaction {
            "trade" => json!({"give": {self.spare_item.as_ref()?: 1}, "want": {}}),
            _ => json!({}),
        };
        self.resting = WORK_TURNS;
        Some(
            json!({"type": "interaction_requested", "target": errand.target, "interaction": errand.interaction, "args": args}),
        )
    }
}

fn beside(tile: Tile) -> Tile {
    let (dx, dy) = SIDES[fastrand::usize(..SIDES.len())];
    tile.offset(dx, dy)
}

fn action(name: &str, args: Value) -> Value {
    json!({"type": "action_requested", "action": name, "args": args})
}
