//! What the native behaviors tell each other. Each knows these, and need not know who speaks or listens.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{
    entity::{Asker, Cx},
    model::{Id, Name, Origin, ServerMessage, Ticket, Tile},
    space::Seen,
};

// Noticing.

pub struct Appeared(pub Seen);

/// Holds how the entity looked at the last, since it may be gone.
pub struct Disappeared(pub Seen);

// Walking.

/// The entity's player has asked for something that ends whatever it was doing.
pub struct Interrupted;

/// A walk that was given a ticket is over.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct WalkEnded {
    pub ticket: Ticket,
    pub arrived: bool,
}

// Fighting.

/// The setting of an attacker that says how far its blows reach. Without it, an entity cannot attack.
pub const ATTACK_RANGE: &str = "ability.range";

/// The sender has accepted this entity's `attack`.
pub struct Attack;

/// The entity has begun, or has stopped, attacking again and again.
pub struct Fighting(pub bool);

/// Asks an entity with `health` to lose this much, at the sender's hand.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hurt(pub u64);

/// Asks a living entity with `health` to regain this much.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Heal(pub u64);

/// Put to the attacker's behaviors before it strikes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Strike {
    /// What the target will be asked to lose.
    pub amount: u64,
    /// Whom it strikes.
    pub target: Id,
    /// Set this to hear [`Struck`] afterwards.
    pub report: bool,
}

/// Put to the victim's behaviors before it loses health to a blow or to [`Hurt`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Damage {
    /// What it will lose, if it has that much.
    pub amount: u64,
    /// At whose hand.
    pub by: Id,
}

/// Put to an entity's behaviors when a blow takes its last health.
pub struct Dying {
    /// It is [`Exhausted`] instead.
    pub spared: bool,
}

/// The sender has taken this entity's blow.
#[derive(Clone)]
#[non_exhaustive]
pub struct Struck {
    /// The health that it really lost.
    pub amount: u64,
    /// How it looked then.
    pub target: Seen,
}

pub struct HealthLost {
    pub amount: u64,
    pub by: Option<Id>,
}

pub struct Died {
    pub by: Option<Id>,
}

/// The entity has been loaded as it was saved: dead.
pub struct StillDead;

/// The entity has no health left, and does not die of it.
pub struct Exhausted;

pub struct Respawned;

/// Sent to the killer.
pub struct Killed {
    pub victim: Seen,
}

/// Experience from a kill, for the skill that the killer fights with.
#[derive(Serialize, Deserialize)]
pub struct Bounty(pub u64);

// Working.

/// The sender, such as a tree, has accepted this player's work.
pub struct Engage {
    pub work: Name,
    /// Where the player stood when they asked.
    pub from: Tile,
    pub at: Tile,
}

impl Engage {
    /// Sets the asker to work at this entity, which hears [`Quit`] if they stop.
    pub fn send<S>(asker: &Asker, work: &str, cx: &mut Cx<S>) {
        cx.send(asker.id(), Self { work: work.into(), from: asker.tile(), at: cx.tile() });
    }
}

/// The sender has no more work for this player.
pub struct Release;

/// The sender, a player, has stopped working here.
pub struct Quit;

/// Asks an entity with `skills` to gain experience. A skill that it lacks begins at level 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GrantXp {
    pub skill: Name,
    pub xp: u64,
}

/// Experience has taken a skill through these levels.
pub struct Levelled {
    pub skill: Name,
    pub levels: RangeInclusive<u64>,
}

// Talking.

/// Words for this player alone.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tell {
    pub text: String,
    pub origin: Origin,
    /// Who is named as the speaker, if not whoever sent this.
    pub speaker: Option<Id>,
}

/// A panel or a sound, for this player's client alone.
#[derive(Serialize, Deserialize)]
pub struct ToClient(pub ServerMessage);
