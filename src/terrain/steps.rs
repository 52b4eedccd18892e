//! The rule for one step, and sets of steps packed into a byte.

use crate::model::Tile;

/// What the map says of one tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub blocked: bool,
    pub level: i32,
    pub slope: bool,
}

/// Clockwise from north, so a diagonal has an odd index and passes between the two steps next to it.
const OFFSETS: [(i32, i32); 8] = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

/// Some of the eight steps out of a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steps(u8);

impl Steps {
    pub const ALL: Self = Self(u8::MAX);
    const STRAIGHT: u8 = 0b0101_0101;

    /// What the ground allows from `here`, given the cell at each offset from it.
    pub fn legal(here: Cell, neighbour: impl Fn(i32, i32) -> Cell) -> Self {
        let mut bits = 0;
        for (index, &(dx, dy)) in OFFSETS.iter().enumerate() {
            let there = neighbour(dx, dy);
            let climbs = || index % 2 == 0 && here.level.abs_diff(there.level) == 1 && (here.slope || there.slope);
            bits |= u8::from(!there.blocked && (here.level == there.level || climbs())) << index;
        }
        Self(bits).without_cut_corners()
    }

    /// The steps that neither end on a solid nor cut its corner.
    pub fn avoiding(self, from: Tile, solid: impl Fn(Tile) -> bool) -> Self {
        let mut bits = self.0;
        for (index, &(dx, dy)) in OFFSETS.iter().enumerate() {
            if bits & 1 << index != 0 && solid(from.offset(dx, dy)) {
                bits ^= 1 << index;
            }
        }
        Self(bits).without_cut_corners()
    }

    pub fn straight(self) -> Self {
        Self(self.0 & Self::STRAIGHT)
    }

    fn without_cut_corners(self) -> Self {
        Self(self.0 & (Self::STRAIGHT | (self.0.rotate_left(1) & self.0.rotate_right(1))))
    }

    /// Each offset must be -1, 0 or 1.
    pub fn has(self, dx: i32, dy: i32) -> bool {
        const BITS: [[u8; 3]; 3] = [[128, 1, 2], [64, 0, 4], [32, 16, 8]];
        self.0 & BITS[(dy + 1) as usize][(dx + 1) as usize] != 0
    }

    /// Where the steps end.
    pub fn ends(self, from: Tile) -> impl Iterator<Item = Tile> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let &(dx, dy) = OFFSETS.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(from.offset(dx, dy))
        })
    }
}
