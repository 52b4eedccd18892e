//! The geometry of who sees whom.
//!
//! An entity is filed under a chunk, and stays there until it is more than `slack` tiles outside it. A client sees
//! the chunks within `reach` of its own. So pacing on a border, by the viewer or the viewed, changes nothing.

use crate::model::{Area, Tile};

/// A chunk's column and row.
pub type ChunkAt = Tile;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub side: i32,
    slack: i32,
    reach: u32,
}

impl Sight {
    /// Sees all within `radius`, and nothing beyond three times that.
    pub fn new(radius: u32) -> Self {
        let radius = radius.clamp(1, 1 << 20) as i32;
        let candidates = (0..=(radius / 8).max(1)).rev().flat_map(|slack| {
            let needed = radius + 2 * slack;
            let sides = (1..=(needed + 1) / 2).rev();
            sides.map(move |side| Self { side, slack, reach: (needed as u32).div_ceil(side as u32) })
        });
        let finest = Self { side: 1, slack: 0, reach: radius as u32 };
        candidates.into_iter().find(|sight| sight.farthest() <= 3 * radius).unwrap_or(finest)
    }

    fn farthest(self) -> i32 {
        (self.reach as i32 + 1) * self.side - 1 + 2 * self.slack
    }

    pub fn chunk_of(self, tile: Tile) -> ChunkAt {
        Tile::new(tile.x.div_euclid(self.side), tile.y.div_euclid(self.side))
    }

    /// The chunk of an entity that was filed under `filed` and is now on `tile`.
    pub fn refile(self, filed: ChunkAt, tile: Tile) -> ChunkAt {
        let axis = |filed: i32, at: i32| {
            let kept = (filed * self.side - self.slack..(filed + 1) * self.side + self.slack).contains(&at);
            if kept { filed } else { at.div_euclid(self.side) }
        };
        Tile::new(axis(filed.x, tile.x), axis(filed.y, tile.y))
    }

    /// The chunks that a client filed under `chunk` sees.
    pub fn seen_from(self, chunk: ChunkAt) -> Area {
        Area::around(chunk, self.reach)
    }

    /// The tiles of some chunks.
    pub fn tiles_of(self, Area { min, max }: Area) -> Area {
        let first = |chunk: ChunkAt| Tile::new(chunk.x.saturating_mul(self.side), chunk.y.saturating_mul(self.side));
        Area { min: first(min), max: first(max).offset(self.side - 1, self.side - 1) }
    }

    /// The chunks under which anything in an area of tiles may be filed.
    pub fn covering(self, tiles: Area) -> Area {
        let (min, max) = (tiles.min.offset(-self.slack, -self.slack), tiles.max.offset(self.slack, self.slack));
        Area { min: self.chunk_of(Tile::new(min.x.max(0), min.y.max(0))), max: self.chunk_of(max) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sight_covers_the_radius_and_never_three_times_it() {
        let mut chance = fastrand::Rng::with_seed(1);
        for radius in 1..=70 {
            let sight = Sight::new(radius);
            let mut walkers = [(Tile::new(0, 0), Tile::new(0, 0)); 2];
            for _ in 0..3000 {
                let (tile, chunk) = &mut walkers[chance.usize(..2)];
                tile.x =
                    if chance.u8(..20) == 0 { chance.i32(0..5 * radius as i32) } else { tile.x + chance.i32(-2..=2) };
                *chunk = sight.refile(*chunk, *tile);
                let [(a, a_chunk), (b, b_chunk)] = walkers;
                let seen = sight.seen_from(a_chunk).contains(b_chunk);
                assert!(if seen { a.distance(b) <= 3 * radius } else { a.distance(b) > radius }, "{sight:?} {a} {b}");
            }
        }
    }

    #[test]
    fn pacing_on_a_border_keeps_the_chunk() {
        let sight = Sight::new(16);
        let filed = sight.chunk_of(Tile::new(sight.side, 0));
        assert_eq!(sight.refile(filed, Tile::new(sight.side - 2, 0)), filed);
        assert_ne!(sight.refile(filed, Tile::new(sight.side - 3, 0)), filed);
    }
}
