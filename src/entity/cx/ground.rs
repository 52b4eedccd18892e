//! What a behavior can ask about the ground of its zone.

use crate::{
    entity::Cx,
    model::{Area, Id, Tile},
};

/// Tiles that are tried at random before an area's open ones are counted.
const GUESSES: usize = 32;

impl<S> Cx<'_, '_, S> {
    /// Whether one can stand on a tile: it is on the map, and holds no wall and nothing solid.
    pub fn is_open(&self, tile: Tile) -> bool {
        self.terrain().is_open(tile) && !self.turn.zone.board.borrow().is_solid(tile)
    }

    /// The tiles of the map object that an entity was made from, if it spans several.
    pub(crate) fn area_of(&self, id: Id) -> Option<Area> {
        self.turn.content.areas.get(&id).copied()
    }

    /// Each open tile of the area is as likely as any other.
    pub(crate) fn random_tile(&self, Area { min, max }: Area) -> Option<Tile> {
        let (terrain, board) = (self.terrain(), self.turn.zone.board.borrow());
        let is_open = |tile: &Tile| terrain.is_open(*tile) && !board.is_solid(*tile);
        let min = Tile::new(min.x.max(0), min.y.max(0));
        let max = Tile::new(max.x.min(terrain.width() as i32 - 1), max.y.min(terrain.height() as i32 - 1));
        if min.x > max.x || min.y > max.y {
            return None;
        }
        let pick = |low: i32, high: i32| self.random(low.into(), high.into()) as i32;
        (0..GUESSES).map(|_| Tile::new(pick(min.x, max.x), pick(min.y, max.y))).find(is_open).or_else(|| {
            let open = || Area { min, max }.tiles().filter(is_open);
            let last = open().count().checked_sub(1)?;
            open().nth(self.random(0, last as i64) as usize)
        })
    }
}
