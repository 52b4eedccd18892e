//! What all can see of an entity.

use std::sync::Arc;

use super::view::View;
use crate::model::{Facing, Id, Map, Name, Tile, Value};

/// An entity as all can see it.
#[derive(Clone)]
pub struct Seen {
    pub(crate) id: Id,
    pub(crate) tile: Tile,
    pub(crate) view: Arc<View>,
    pub(crate) template: Arc<TemplateInfo>,
    pub(crate) flags: EntityFlags,
}

impl Seen {
    pub(crate) fn new(id: Id, template: Arc<TemplateInfo>, tile: Tile, flags: EntityFlags, view: Arc<View>) -> Self {
        Self { id, tile, view, template, flags }
    }

    /// The entity.
    pub fn id(&self) -> Id {
        self.id
    }

    /// Where it is.
    pub fn tile(&self) -> Tile {
        self.tile
    }

    /// Its template.
    pub fn template(&self) -> &Name {
        &self.template.name
    }

    /// A public property, or a behavior's public entry.
    pub fn state(&self, name: &str) -> Option<Value> {
        self.view.entry(name).map(|entry| entry.render(self.flags.facing))
    }

    /// Whether its template is `kind`, or extends it.
    pub fn is_a(&self, kind: &str) -> bool {
        &*self.template.name == kind || self.template.ancestors.iter().any(|ancestor| &**ancestor == kind)
    }

    /// Whether it is alive.
    pub fn is_alive(&self) -> bool {
        self.flags.alive
    }

    /// Whether it is a player's.
    pub fn is_character(&self) -> bool {
        self.flags.character
    }

    /// A view that is held twice is copied when it changes, so its address is enough to compare.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        (self.tile, self.flags) == (other.tile, other.flags)
            && Arc::ptr_eq(&self.view, &other.view)
            && Arc::ptr_eq(&self.template, &other.template)
    }

    /// All its public state.
    pub(crate) fn render(&self) -> Map {
        self.view.render(self.flags.facing)
    }
}

/// The small facts that the board also holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntityFlags {
    pub facing: Facing,
    pub solid: bool,
    pub alive: bool,
    pub character: bool,
}

/// What of a template decides who sees and watches its instances.
#[derive(PartialEq)]
pub struct TemplateInfo {
    pub name: Name,
    pub ancestors: Vec<Name>,
    pub global: bool,
}
