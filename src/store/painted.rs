//! The tiles that scripts have painted over each zone's map.

use std::sync::LazyLock;

use super::{
    error::Result,
    sql::{
        Cell, Db, Shape,
        Storage::{Int, Text},
    },
};
use crate::model::{PAINTED_TABLE, PaintedTile, Tile};

pub static PAINTED: LazyLock<Shape> = LazyLock::new(|| {
    let columns =
        [("zone", Text), ("layer", Text), ("x", Int), ("y", Int), ("gid", Int), ("tileset", Text), ("tile", Int)];
    Shape::new(PAINTED_TABLE, 4, columns)
});

pub fn load(db: &mut Db, zone: &str) -> Result<Vec<PaintedTile>> {
    db.all(&format!("{} WHERE zone = $1", PAINTED.select()), &[Cell::from(zone)], |row| {
        Ok(PaintedTile {
            layer: row[1].text()?.into(),
            place: Tile::new(row[2].int()?, row[3].int()?),
            gid: row[4].int()?,
            tileset: row[5].text()?.into(),
            tile: row[6].int()?,
        })
    })
}
