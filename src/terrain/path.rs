//! Shortest walks. The cheap answers come first: regions, then a straight line, and only then A*.

use std::{cell::Cell, collections::VecDeque, f64::consts::SQRT_2};

use rustc_hash::FxHashSet;

use super::{grid::Terrain, steps::Steps};
use crate::model::Tile;

/// Whole numbers make equal walks tie exactly, and A* then follows one of them instead of widening over all.
/// Their ratio is within 2e-12 of √2.
const STRAIGHT: u64 = 470_832;
const DIAGONAL: u64 = 665_857;

/// A* expands this many tiles for each one that the flood from the goal visits.
const EXPANSIONS_PER_FLOOD_STEP: usize = 4;

/// A goal with more room than this around it is not treated as shut in.
const LARGEST_ENCLOSURE: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    At(Tile),
    /// The nearest tile from which this one is [in reach](Terrain::in_reach).
    Beside(Tile),
}

/// The directions that a walker may step in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ways {
    Four,
    Eight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPath {
    Unreachable,
    /// The budget ran out before the answer was known.
    TooCostly,
}

impl Goal {
    /// The tile that would end the walk if nothing were in the way.
    fn nearest(self, from: Tile) -> Tile {
        match self {
            Self::At(tile) => tile,
            Self::Beside(tile) => tile.offset(from.x.cmp(&tile.x) as i32, from.y.cmp(&tile.y) as i32),
        }
    }

    /// Every tile that might end the walk.
    fn candidates(self) -> impl Iterator<Item = Tile> {
        let (tile, neighbours) = match self {
            Self::At(tile) => (tile, 0),
            Self::Beside(tile) => (tile, 8),
        };
        std::iter::once(tile).chain(Steps::ALL.ends(tile).take(neighbours))
    }
}

impl Terrain {
    /// A shortest walk, with both ends, found by expanding at most `budget` tiles.
    pub fn path(
        &self,
        from: Tile,
        goal: Goal,
        solid: impl Fn(Tile) -> bool,
        budget: usize,
    ) -> Result<Vec<Tile>, NoPath> {
        self.path_by(Ways::Eight, from, goal, solid, budget)
    }

    /// The same, by steps in these directions only.
    pub fn path_by(
        &self,
        ways: Ways,
        from: Tile,
        goal: Goal,
        solid: impl Fn(Tile) -> bool,
        budget: usize,
    ) -> Result<Vec<Tile>, NoPath> {
        let (Goal::At(target) | Goal::Beside(target)) = goal;
        if !self.contains(from) || !self.contains(target) {
            return Err(NoPath::Unreachable);
        }
        let arrived = |tile: Tile| match goal {
            Goal::At(_) => tile == target,
            Goal::Beside(_) => self.in_reach(tile, target, &solid),
        };
        let nearest = goal.nearest(from);
        let affordable = from.distance(nearest) as usize <= budget;
        if affordable
            && arrived(nearest)
            && (nearest == from || self.is_open(nearest) && self.may_join(from, nearest))
            && let Some(line) = self.line(ways, from, nearest, &solid)
        {
            return Ok(line);
        }

        let usable = |end: &Tile| self.is_open(*end) && !solid(*end) && arrived(*end) && self.may_join(from, *end);
        let ends: VecDeque<Tile> = goal.candidates().filter(usable).collect();
        if ends.is_empty() {
            return Err(NoPath::Unreachable);
        }
        if !affordable {
            return Err(NoPath::TooCostly);
        }

        let mut flood = Flood { seen: ends.iter().copied().collect(), edge: ends, has_way_in: false };
        let mut expanded = 0;
        let failure = Cell::new(None);
        let successors = |&tile: &Tile| {
            if expanded % EXPANSIONS_PER_FLOOD_STEP == 0 && flood.is_shut_in(self, from, &solid) {
                failure.set(Some(NoPath::Unreachable));
            } else if expanded == budget {
                failure.set(Some(NoPath::TooCostly));
            }
            expanded += 1;
            let steps = if ways == Ways::Four { self.steps(tile).straight() } else { self.steps(tile) };
            steps.avoiding(tile, &solid).ends(tile).map(move |next| (next, open_cost(ways, tile, next)))
        };
        let estimate = |&tile: &Tile| open_cost(ways, tile, goal.nearest(tile));
        // Claiming success is the only way to stop the crate's search early.
        let finished = |&tile: &Tile| failure.get().is_some() || arrived(tile);
        match (pathfinding::directed::astar::astar(&from, successors, estimate, finished), failure.get()) {
            (Some((path, _)), None) => Ok(path),
            (Some(_), Some(why)) => Err(why),
            (None, _) => Err(NoPath::Unreachable),
        }
    }

    /// The walk with one bend, either way round, if it is clear. Nothing can be shorter.
    fn line(&self, ways: Ways, from: Tile, to: Tile, solid: impl Fn(Tile) -> bool) -> Option<Vec<Tile>> {
        let mut path = Vec::with_capacity(from.distance(to) as usize + 1);
        'attempt: for first_way in [true, false] {
            path.clear();
            path.push(from);
            let mut here = from;
            while here != to {
                let left = here.distance(to) as i32;
                let along = |gap: i32| if first_way || gap.abs() == left { gap.signum() } else { 0 };
                let (dx, dy) = (to.x - here.x, to.y - here.y);
                let next = match ways {
                    Ways::Eight => here.offset(along(dx), along(dy)),
                    Ways::Four if dy == 0 || (first_way && dx != 0) => here.offset(dx.signum(), 0),
                    Ways::Four => here.offset(0, dy.signum()),
                };
                if !self.can_step(here, next, &solid) {
                    continue 'attempt;
                }
                path.push(next);
                here = next;
            }
            return Some(path);
        }
        None
    }

    /// False when the ground alone rules out a walk to `end`, which is open.
    fn may_join(&self, from: Tile, end: Tile) -> bool {
        let region = self.region(end);
        match self.is_open(from) {
            true => self.region(from) == region,
            false => self.steps(from).ends(from).any(|tile| self.region(tile) == region),
        }
    }
}

/// Spreads backwards from the goal while A* runs, so a goal behind a shut door costs its room and not the whole map.
struct Flood {
    seen: FxHashSet<Tile>,
    edge: VecDeque<Tile>,
    has_way_in: bool,
}

impl Flood {
    /// Visits one more tile.
    fn is_shut_in(&mut self, terrain: &Terrain, walker: Tile, solid: impl Fn(Tile) -> bool) -> bool {
        if self.has_way_in || self.seen.len() > LARGEST_ENCLOSURE {
            return false;
        }
        let Some(tile) = self.edge.pop_front() else { return true };
        for before in Steps::ALL.ends(tile) {
            if before == walker {
                self.has_way_in |= terrain.can_step(before, tile, &solid);
            } else if terrain.is_open(before)
                && !self.seen.contains(&before)
                && !solid(before)
                && terrain.can_step(before, tile, &solid)
            {
                self.seen.insert(before);
                self.edge.push_back(before);
            }
        }
        false
    }
}

/// The cost of a walk with nothing in the way.
fn open_cost(ways: Ways, from: Tile, to: Tile) -> u64 {
    let (across, down) = (u64::from(from.x.abs_diff(to.x)), u64::from(from.y.abs_diff(to.y)));
    let corner = if ways == Ways::Four { 2 * STRAIGHT } else { DIAGONAL };
    across.min(down) * corner + across.abs_diff(down) * STRAIGHT
}

/// A straight step counts 1, and a diagonal one √2.
pub fn path_length(path: &[Tile]) -> f64 {
    let diagonals = path.windows(2).filter(|step| step[0].x != step[1].x && step[0].y != step[1].y).count();
    (path.len().saturating_sub(1) - diagonals) as f64 + diagonals as f64 * SQRT_2
}
