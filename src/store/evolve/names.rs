//! How the names in the saved data become today's.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use serde::{Deserialize, Serialize};

use crate::{
    entity::follow,
    model::{Definitions, GoodsChange, Id, MapChanges, Name, Placed, TableRow},
};

/// From a name in the saved data to today's, or to `None` where the data is discarded.
pub type NameMap = BTreeMap<Name, Option<Name>>;

/// What one `migrate__names` says.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Names {
    pub templates: NameMap,
    pub items: NameMap,
    pub zones: NameMap,
    /// Each is written `ZONE#ID`.
    pub objects: NameMap,
    /// How far a zone's ground has moved, right and down.
    pub offsets: BTreeMap<Name, (i32, i32)>,
}

/// A name that is not listed stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Renames {
    pub templates: NameMap,
    pub items: NameMap,
    pub zones: NameMap,
    /// Today's zones that take in the entities of more than one saved zone.
    pub(super) merged_zones: BTreeSet<Name>,
    pub maps: Box<MapChanges>,
    /// By owner. It is known only once the change is applied.
    pub goods: BTreeMap<Id, GoodsChange>,
    /// The rows of entities' tables that migrations changed, by owner.
    pub rows: BTreeMap<Id, Vec<TableRow>>,
}

impl Renames {
    pub fn template<'a>(&'a self, name: &'a Name) -> Option<&'a Name> {
        follow(&self.templates, name)
    }

    pub fn item<'a>(&'a self, name: &'a Name) -> Option<&'a Name> {
        follow(&self.items, name)
    }

    pub fn zone<'a>(&'a self, name: &'a Name) -> Option<&'a Name> {
        follow(&self.zones, name)
    }

    /// Today's name of a zone that keeps its map. One that is merged into another does not.
    pub(super) fn same_map<'a>(&'a self, name: &'a Name) -> Option<&'a Name> {
        self.zone(name).filter(|now| *now == name || !self.merged_zones.contains(*now))
    }

    /// What is known of a map object, in today's names and tiles. Without this, a rename would look like an edit.
    pub fn map_object(&self, mut placed: Placed, today: &Definitions) -> Option<Placed> {
        let placement = &mut placed.placement;
        placement.tile = self.maps.shifted(&placed.zone, placement.tile);
        // Tiled's ids mean nothing in another map, so what is merged into another zone is no longer a map object.
        placed.zone = self.same_map(&placed.zone)?.clone();
        placement.template = self.template(&placement.template)?.clone();
        if !placement.set.is_empty() || !placement.links.is_empty() {
            let properties = today.templates.get(&placement.template).map(|template| &template.properties);
            let was = by_was(properties.into_iter().flatten().map(|(name, property)| (name, &property.was)));
            let now = |name: &str| was.get(name).and_then(Option::as_deref).unwrap_or(name).to_owned();
            let set = mem::take(&mut placement.set).into_iter();
            placement.set = set.map(|(name, value)| (now(&name), value)).collect();
            placement.links = placement.links.iter().map(|(name, object)| (now(name).into(), *object)).collect();
        }
        Some(placed)
    }

    /// The map objects that a world has followed, as the database now has them.
    pub fn map_objects(&self, followed: impl Iterator<Item = Placed>, today: &Definitions) -> Vec<Placed> {
        let stays = |placed: &Placed| !self.maps.released.contains(&(placed.zone.clone(), placed.placement.object));
        let kept = followed.filter_map(|placed| self.map_object(placed, today)).filter(stays);
        kept.chain(self.maps.adopted.values().cloned()).collect()
    }
}

pub fn by_was<'a>(things: impl Iterator<Item = (&'a Name, &'a Option<Name>)>) -> NameMap {
    things.filter_map(|(name, was)| Some((was.clone()?, Some(name.clone())))).collect()
}
