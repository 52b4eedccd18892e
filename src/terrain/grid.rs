use std::{fmt, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    regions::{self, Merges},
    runs::Runs,
    steps::{Cell, Steps},
};
use crate::model::{Area, Tile};

const OUTSIDE: Cell = Cell { blocked: true, level: 0, slope: false };

/// The ground of one zone. Solid entities are not part of it: callers pass them in.
/// Clones share the map's part, and each has its own changes.
#[derive(Clone, PartialEq)]
pub struct Terrain {
    width: u32,
    height: u32,
    base: Arc<Base>,
    /// The tiles where it differs from `base`.
    cells: FxHashMap<Tile, Cell>,
    steps: FxHashMap<Tile, Steps>,
    merges: Merges,
}

/// The ground as the map has it, at a little over a byte a tile.
#[derive(PartialEq)]
struct Base {
    /// A bit for each tile.
    blocked: Vec<u64>,
    steps: Vec<Steps>,
    /// Level and slope.
    relief: Runs<(i32, bool)>,
    /// No walk joins two open tiles whose numbers differ.
    regions: Runs<u32>,
}

impl Terrain {
    /// Asks `cell` about each tile once.
    pub fn new(width: u32, height: u32, cell: impl Fn(Tile) -> Cell) -> Self {
        let area = width as usize * height as usize;
        let mut base = Base {
            blocked: vec![0; area.div_ceil(64)],
            steps: Vec::with_capacity(area),
            relief: Runs::default(),
            regions: Runs::default(),
        };
        // Three rows at a time, each with a wall at both ends.
        let row = |y: i32| -> Vec<Cell> {
            let inside = |x: i32| (x as u32) < width && (y as u32) < height;
            (-1..=width as i32).map(|x| if inside(x) { cell(Tile::new(x, y)) } else { OUTSIDE }).collect()
        };
        let mut rows = [Vec::new(), row(-1), row(0)];
        for y in 0..height as i32 {
            rows.rotate_left(1);
            rows[2] = row(y + 1);
            for x in 0..width as i32 {
                let neighbour = |dx: i32, dy: i32| rows[(dy + 1) as usize][(x + dx + 1) as usize];
                let (here, index) = (neighbour(0, 0), base.steps.len());
                base.blocked[index / 64] |= u64::from(here.blocked) << (index % 64);
                base.steps.push(Steps::legal(here, neighbour));
                base.relief.push(x, (here.level, here.slope));
            }
        }
        base.relief.shrink_to_fit();
        base.regions = regions::label(width, height, |tile| {
            let index = tile.y as usize * width as usize + tile.x as usize;
            base.is_open(index).then(|| base.steps[index])
        });
        let (cells, steps, merges) = Default::default();
        Self { width, height, base: Arc::new(base), cells, steps, merges }
    }

    /// Changes one tile, which must be on the map.
    pub(super) fn set(&mut self, tile: Tile, cell: Cell) {
        self.cells.remove(&tile);
        if self.cell(tile) != cell {
            self.cells.insert(tile, cell);
        }
        for from in Area::around(tile, 1).tiles() {
            if !self.contains(from) {
                continue;
            }
            let steps = Steps::legal(self.cell(from), |dx, dy| self.cell(from.offset(dx, dy)));
            match steps == self.base.steps[self.index(from)] {
                true => self.steps.remove(&from),
                false => self.steps.insert(from, steps),
            };
            // A new wall splits no region. That is safe: a search then finds out what the numbers could have told.
            if self.is_open(from) {
                steps.ends(from).for_each(|to| self.merges.join(self.own_region(from), self.own_region(to)));
            }
        }
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    pub fn blocked_count(&self) -> usize {
        let in_map: usize = self.base.blocked.iter().map(|bits| bits.count_ones() as usize).sum();
        let were_blocked = self.cells.keys().filter(|tile| !self.base.is_open(self.index(**tile))).count();
        in_map + self.cells.values().filter(|cell| cell.blocked).count() - were_blocked
    }

    pub fn contains(&self, tile: Tile) -> bool {
        (tile.x as u32) < self.width && (tile.y as u32) < self.height
    }

    /// On the map, and not blocked.
    pub fn is_open(&self, tile: Tile) -> bool {
        self.contains(tile)
            && self.cells.get(&tile).map_or_else(|| self.base.is_open(self.index(tile)), |it| !it.blocked)
    }

    /// 0 off the map.
    pub fn level(&self, tile: Tile) -> i32 {
        self.cell(tile).level
    }

    /// Tiles off the map are blocked.
    pub fn cell(&self, tile: Tile) -> Cell {
        if !self.contains(tile) {
            return OUTSIDE;
        }
        if let Some(cell) = self.cells.get(&tile) {
            return *cell;
        }
        let (level, slope) = self.base.relief.get(tile);
        Cell { blocked: !self.is_open(tile), level, slope }
    }

    /// Whether walls, corners, levels and solids allow this one step. `from` itself may be solid or blocked.
    pub fn can_step(&self, from: Tile, to: Tile, solid: impl Fn(Tile) -> bool) -> bool {
        let cuts_corner = || from.x != to.x && from.y != to.y && corners(from, to).into_iter().any(&solid);
        self.contains(from)
            && from.distance(to) == 1
            && self.steps(from).has(to.x - from.x, to.y - from.y)
            && !solid(to)
            && !cuts_corner()
    }

    /// Whether `from` is the target's tile or one legal step from it, the target's own solid aside.
    /// A target that stands in a wall, such as a sign, is reached from the tiles that it could step to.
    pub fn in_reach(&self, from: Tile, target: Tile, solid: impl Fn(Tile) -> bool) -> bool {
        let (start, end) = if self.is_open(target) { (from, target) } else { (target, from) };
        from == target || self.can_step(start, end, |tile| tile != end && solid(tile))
    }

    /// `tile` must be on the map.
    pub(super) fn steps(&self, tile: Tile) -> Steps {
        self.steps.get(&tile).copied().unwrap_or_else(|| self.base.steps[self.index(tile)])
    }

    /// `tile` must be open.
    pub(super) fn region(&self, tile: Tile) -> u32 {
        self.merges.root(self.own_region(tile))
    }

    /// A tile that the map blocks has a number of its own, counted down from the top.
    fn own_region(&self, tile: Tile) -> u32 {
        let index = self.index(tile);
        if self.base.is_open(index) { self.base.regions.get(tile) } else { u32::MAX - index as u32 }
    }

    fn index(&self, tile: Tile) -> usize {
        tile.y as usize * self.width as usize + tile.x as usize
    }
}

impl Base {
    fn is_open(&self, index: usize) -> bool {
        self.blocked[index / 64] & 1 << (index % 64) == 0
    }
}

/// The two tiles that a diagonal step passes between.
pub fn corners(from: Tile, to: Tile) -> [Tile; 2] {
    [Tile::new(to.x, from.y), Tile::new(from.x, to.y)]
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Terrain({} x {}, {} blocked)", self.width, self.height, self.blocked_count())
    }
}
