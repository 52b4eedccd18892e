//! The list of copies of zones, and what the deleting of one does to the characters saved in it.

use std::sync::LazyLock;

use super::{
    error::Result,
    layout::Layout,
    sql::{
        Cell, Db, Shape,
        Storage::{Int, Text},
    },
};
use crate::model::{COPY_TABLE, Evacuation, Name};

pub static COPY: LazyLock<Shape> = LazyLock::new(|| Shape::new(COPY_TABLE, 1, [("name", Text), ("open", Int)]));

pub fn open(db: &mut Db) -> Result<Vec<Name>> {
    db.all("SELECT name FROM dormouse_copy WHERE open = 1 ORDER BY name", &[], |row| Ok(row[0].text()?.into()))
}

pub fn evacuate(
    db: &mut Db,
    layout: &Layout,
    Evacuation { zone, to: (exit, tile), in_cluster }: &Evacuation,
) -> Result<()> {
    db.execute("DELETE FROM dormouse_occupancy WHERE zone = $1", &[(**zone).into()])?;
    let spared = if *in_cluster { " AND id NOT IN (SELECT id FROM dormouse_arrival)" } else { "" };
    let row = [(**zone).into(), (**exit).into(), Cell::Int(tile.x.into()), Cell::Int(tile.y.into())];
    layout.players.iter().filter_map(|template| layout.tables.get(template)).try_for_each(|table| {
        db.execute(&format!("UPDATE {} SET zone = $2, x = $3, y = $4 WHERE zone = $1{spared}", table.shape.table), &row)
    })
}
