//! The native behaviors. Each is one file, and one line of [`catalog`].

pub mod ability;
pub mod aware;
pub(crate) mod chat;
mod checks;
pub mod enemy;
pub mod events;
pub mod health;
pub mod interaction;
pub mod inventories;
pub mod movement;
pub mod pickup;
pub mod plant;
pub mod player;
pub mod portal;
pub mod resource;
pub mod skills;
pub mod solid;
pub mod station;
mod trade;
pub mod variant;

use crate::entity::{Catalog, Machine};

pub fn catalog() -> Catalog {
    Catalog::empty()
        .with::<ability::Ability>()
        .with::<aware::Aware>()
        .with::<Machine<enemy::Enemy>>()
        .with::<health::Health>()
        .with::<interaction::Interaction>()
        .with::<inventories::Inventories>()
        .with::<movement::Move>()
        .with::<pickup::Pickup>()
        .with::<Machine<plant::Plant>>()
        .with::<Machine<player::Player>>()
        .with::<portal::Portal>()
        .with::<Machine<resource::Resource>>()
        .with::<skills::Skills>()
        .with::<solid::Solid>()
        .with::<Machine<station::Station>>()
        .with::<variant::Variant>()
        .with_event::<events::Bounty>("bounty")
        .with_event::<events::Heal>("heal")
        .with_event::<events::Hurt>("hurt")
        .with_event::<events::WalkEnded>("walk_ended")
        .with_event::<events::ToClient>("to_client")
        .with_event::<events::Tell>("tell")
        .with_event::<events::GrantXp>("grant_xp")
        .with_sighting("disappeared", |events::Disappeared(seen)| seen, events::Disappeared)
        .with_sighting("killed", |events::Killed { victim }| victim, |victim| events::Killed { victim })
}

/// The native behaviors.
impl Default for Catalog {
    fn default() -> Self {
        catalog()
    }
}
