//! The events that the kernel itself raises and obeys.

use serde::{Deserialize, Serialize};

use crate::model::{Id, Millis, Name, Tile};

/// The entity itself has begun a step, or has jumped.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Moved {
    /// Where it counts as being now.
    pub to: Tile,
    /// It was put there, and did not walk.
    pub jumped: bool,
}

/// The entity is about to leave its zone. It is the last event that its behaviors hear there.
pub struct Leaving;

/// The sender, which this entity spawned, has died or despawned. It is sent once for each child.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChildGone {
    /// What it was.
    pub template: Name,
    /// The zone that it ended in.
    pub zone: Name,
    /// Where it ended.
    pub tile: Tile,
}

/// Asks an entity, whatever its behaviors, to jump to a tile of any zone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Teleport {
    pub zone: Name,
    pub tile: Tile,
}

/// A player has entered the world, and not merely come from another zone.
pub struct Joined;

/// Asks an entity, whatever its behaviors, to take an effect from the sender.
#[derive(Serialize, Deserialize)]
pub struct Affect {
    pub effect: Name,
    pub ms: Option<Millis>,
}

/// Asks an entity to end an effect.
#[derive(Serialize, Deserialize)]
pub struct Cure(pub Name);

/// An effect on this entity has come to one of its `every_ms`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pulse {
    /// Its name in `world.toml`.
    pub effect: Name,
    /// Who last applied it.
    pub by: Id,
    /// How many times it counts.
    pub stacks: u32,
}
