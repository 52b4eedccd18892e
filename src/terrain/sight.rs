use super::grid::{Terrain, corners};
use crate::model::Tile;

impl Terrain {
    /// Whether both tiles are on one level, and every other tile that the line between their centres touches, if
    /// only at a corner, is open and on that level too.
    pub fn in_sight(&self, from: Tile, to: Tile) -> bool {
        let level = self.level(from);
        if !self.contains(from) || !self.contains(to) || self.level(to) != level {
            return false;
        }
        let clear = |tile: Tile| self.is_open(tile) && self.level(tile) == level;
        let (dx, dy) = (to.x - from.x, to.y - from.y);
        let (across, down) = (i64::from(dx.abs()), i64::from(dy.abs()));
        // Positive when the line leaves `here` by a side, negative by the top or bottom, and zero by a corner.
        let mut lean = across - down;
        let mut here = from;
        while here != to {
            let (sideways, upright) = (lean >= 0, lean <= 0);
            let next = here.offset(dx.signum() * i32::from(sideways), dy.signum() * i32::from(upright));
            if (lean == 0 && !corners(here, next).into_iter().all(clear)) || (next != to && !clear(next)) {
                return false;
            }
            lean += 2 * (across * i64::from(upright) - down * i64::from(sideways));
            here = next;
        }
        true
    }
}
