//! Asking about the ground, and painting it.

use super::commit::give_step;
use crate::{
    items::Op,
    model::{Area, Tile, Value},
    script::{
        python::{Arguments, Data, Raise},
        scene::{Answer, Scene, give},
    },
};

pub fn is_open(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let tile = call.tile()?;
    give(call, Data::Bool(scene.cx.is_open(tile)))
}

pub fn tile(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (layer, tile) = (call.text("layer")?, call.tile()?);
    let found = scene.cx.terrain().tile(&layer, tile).map_err(|fault| Raise::Value(format!("tile(): {fault}")))?;
    give(call, &found)
}

pub fn random_tile(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let given = call.required("area")?;
    let edge = |edge: &i64| (*edge).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    let area = match &given {
        Data::List(edges)
            if let [Data::Int(left), Data::Int(top), Data::Int(right), Data::Int(bottom)] = &edges[..] =>
        {
            Area { min: Tile::new(edge(left), edge(top)), max: Tile::new(edge(right), edge(bottom)) }
        }
        _ => return Err(call.wrong("area", "four whole numbers, (left, top, right, bottom)", &given)),
    };
    give(call, scene.cx.random_tile(area).map(|tile| numbers([tile.x, tile.y])))
}

pub fn paint(_: &mut Scene, call: &mut Arguments) -> Answer {
    let (layer, tile) = (call.text("layer")?.into(), call.tile()?);
    let what = match call.required("tile")? {
        Data::Text(class) => Value::from(class),
        Data::Int(gid) => gid.into(),
        Data::None => 0.into(),
        other => return Err(call.wrong("tile", "a tile's class or its gid", &other)),
    };
    give_step(call, &Op::Paint { layer, tile, what })
}

pub fn area_tuple(Area { min, max }: Area) -> Data {
    numbers([min.x, min.y, max.x, max.y])
}

fn numbers(all: impl IntoIterator<Item = i32>) -> Data {
    Data::Tuple(all.into_iter().map(|number| Data::Int(number.into())).collect())
}
