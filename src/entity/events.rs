//! The events that the kernel itself raises and obeys.

use serde::{Deserialize, Serialize};

use crate::model::{Name, Tile};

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
