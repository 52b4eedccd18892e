//! Reads a zone's `copies`.

use super::{
    node::Node,
    problems::{Problems, Spot},
};
use crate::model::{Copies, Definitions, MAX_DURATION, Millis, Name, Tile, is_copy};

const USUAL_IDLE_MS: Millis = 60_000;

pub struct CopiesEntry {
    idle_ms: Millis,
    keep: bool,
    exit: Option<(Name, Tile, Spot)>,
}

/// A table of `zone`, `x` and `y`.
pub fn place(node: &Node, problems: &mut Problems) -> Option<(Name, Tile, Spot)> {
    let place = node.fields(&["zone", "x", "y"], problems)?;
    let zone = place.need("zone", "\"meadow\"", problems).and_then(|zone| zone.text(problems));
    let [x, y] = ["x", "y"].map(|axis| {
        place.need(axis, "5", problems)?.read("a whole number", problems, |at| i32::try_from(at.as_i64()?).ok())
    });
    Some((zone?.into(), Tile::new(x?, y?), node.at.clone()))
}

impl CopiesEntry {
    pub fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let copies = node.fields(&["idle_ms", "keep", "exit"], problems)?;
        let idle_ms = copies.get("idle_ms").and_then(|node| node.whole(0..=MAX_DURATION, problems));
        Some(Self {
            idle_ms: idle_ms.unwrap_or(USUAL_IDLE_MS),
            keep: copies.get("keep").and_then(|node| node.flag(problems)).unwrap_or(false),
            exit: copies.get("exit").and_then(|node| place(node, problems)),
        })
    }

    pub fn define(&self, start: Option<&(Name, Tile, Spot)>) -> Copies {
        let exit = self.exit.as_ref().or(start).map(|(zone, tile, _)| (zone.clone(), *tile));
        Copies { idle_ms: self.idle_ms, keep: self.keep, exit: exit.unwrap_or_default() }
    }

    pub fn check(&self, world: &Definitions, problems: &mut Problems) {
        let Some((zone, tile, at)) = &self.exit else { return };
        match world.check_place(zone, *tile) {
            Err(fault) => problems.add(at, format!("`exit` is wrong: {fault}")),
            Ok(()) if is_copy(zone) => problems.add(at, "`exit` must be in a zone that is always there, not in a copy"),
            Ok(()) => {}
        }
    }
}
