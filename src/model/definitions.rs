use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use serde_json::json;

use super::{
    Audience, Effect, Goods, Id, KitModule, Lot, MAX_COUNT, Map, Millis, Modifiers, Name, Property, TableDefinition,
    Tile, Unique, Value, suggest,
};

/// What `world.toml` says of a map's copies.
#[derive(Clone, Debug, PartialEq)]
pub struct Copies {
    /// How long one stays open with no player in it.
    pub idle_ms: Millis,
    /// Whether one that closes stays in the database.
    pub keep: bool,
    /// Where characters come back, whose copy was deleted.
    pub exit: (Name, Tile),
}

/// The built-in template of an item that lies on the ground. Its one behavior is `pickup`.
pub const GROUND_ITEM: &str = "ground_item";

/// Each service runs in a zone of its own, which is no place. No name in `world.toml` can begin like this.
const SERVICE_ZONE: char = '@';

pub fn service_zone(service: &str) -> Name {
    format!("{SERVICE_ZONE}{service}").into()
}

pub fn is_service_zone(zone: &str) -> bool {
    zone.starts_with(SERVICE_ZONE)
}

/// What a world's TOML files say, merged and checked. A behavior checks the names in its settings against it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Definitions {
    pub(crate) name: String,
    /// Which names and defaults the world's files see.
    pub(crate) edition: u32,
    /// The template of a new character.
    pub(crate) player: Name,
    pub(crate) start_zone: Name,
    pub(crate) start: Tile,
    pub(crate) view_radius: u32,
    /// The most other players that one client is shown.
    pub(crate) view_limit: Option<u32>,
    /// Each zone's width and height.
    pub(crate) zones: BTreeMap<Name, (u32, u32)>,
    /// The zones that exist only as copies.
    pub(crate) copies: BTreeMap<Name, Copies>,
    /// The spawnable templates, with all that they inherit.
    pub(crate) templates: BTreeMap<Name, Template>,
    pub(crate) abstracts: BTreeSet<Name>,
    pub(crate) items: BTreeMap<Name, Item>,
    pub(crate) effects: BTreeMap<Name, Effect>,
    /// Whether it has any effect, or any item with a modifier or a script.
    pub(crate) has_influences: bool,
    pub(crate) recipes: BTreeMap<Name, Recipe>,
    pub(crate) kit: BTreeMap<Name, KitModule>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    /// The templates that it extends, nearest first, abstract ones too.
    pub ancestors: Vec<Name>,
    pub global: bool,
    pub was: Option<Name>,
    /// In the order written, a parent's first, each with the settings written for it.
    pub behaviors: Vec<(Name, Map)>,
    pub properties: BTreeMap<Name, Property>,
    pub tables: BTreeMap<Name, TableDefinition>,
    /// For a service, the name that its one instance is saved under.
    pub service: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// How many share a slot.
    pub stack: u64,
    /// What it counts as when equipped.
    pub tool: Option<Name>,
    #[serde(skip)]
    pub was: Option<Name>,
    /// Where it is worn. Equipping it swaps out what is there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot: Option<Name>,
    /// Once a player has it, it can be banked or destroyed, but not handed on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bound: bool,
    /// While it is equipped.
    #[serde(skip)]
    pub modifiers: Modifiers,
    #[serde(skip)]
    pub script: Option<Name>,
    #[serde(skip)]
    pub properties: BTreeMap<Name, Property>,
}

impl Item {
    pub fn is_unique(&self) -> bool {
        !self.properties.is_empty()
    }

    /// Each of its properties, with the value that one item has for it.
    pub fn values<'a>(&'a self, unique: &'a Unique) -> impl Iterator<Item = (&'a Name, &'a Property, &'a Value)> {
        self.properties
            .iter()
            .map(|(name, property)| (name, property, unique.data.get(name).unwrap_or(&property.default)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub needs: Goods,
    pub makes: Goods,
    pub work_ms: Millis,
}

impl Definitions {
    /// Whether `template` is `kind`, or extends it.
    pub(crate) fn is_a(&self, template: &str, kind: &str) -> bool {
        template == kind || self.templates.get(template).is_some_and(|t| t.ancestors.iter().any(|a| &**a == kind))
    }

    /// The text of this key in the module of the kit that a script came with.
    pub(crate) fn text_of(&self, script: &str, key: &str) -> Option<&str> {
        self.kit.values().find(|module| module.scripts.contains(script))?.texts.get(key).map(|text| &**text)
    }

    /// Refuses a name that no template has, abstract or not.
    pub fn check_kind(&self, kind: &str) -> Result<(), String> {
        if self.templates.contains_key(kind) || self.abstracts.contains(kind) {
            return Ok(());
        }
        Err(format!("there is no template `{kind}`{}", suggest(kind, self.templates.keys())))
    }

    /// The id of a template's one instance, if it is a service.
    pub(crate) fn service(&self, template: &str) -> Option<Id> {
        self.templates.get(template)?.service.as_deref().map(Id::of_service)
    }

    /// Each service's template and id.
    pub(crate) fn services(&self) -> impl Iterator<Item = (&Name, Id)> {
        self.templates.keys().filter_map(|template| Some((template, self.service(template)?)))
    }

    pub(crate) fn item(&self, name: &str) -> Result<&Item, String> {
        self.items.get(name).ok_or_else(|| format!("there is no item `{name}`{}", suggest(name, self.items.keys())))
    }

    /// A lot as a client is told it. Only its holder is told the properties that sync to the owner.
    pub(crate) fn show(&self, lot: &Lot, to_holder: bool) -> Value {
        let mut entry = json!({ "item": lot.item, "count": lot.count });
        if let Some((unique, item)) = lot.unique.as_ref().zip(self.items.get(&lot.item)) {
            let is_told = |sync| sync == Audience::Public || (to_holder && sync == Audience::Owner);
            let told = item.values(unique).filter(|(_, property, _)| is_told(property.sync));
            entry["data"] = told.map(|(name, _, value)| (name.to_string(), value.clone())).collect();
            entry["id"] = json!(unique.id);
        }
        entry
    }

    pub(crate) fn can_equip(&self, item: &Item) -> bool {
        self.edition < 2 || item.slot.is_some() || item.tool.is_some()
    }

    pub(crate) fn effect(&self, name: &str) -> Result<&Effect, String> {
        self.effects
            .get(name)
            .ok_or_else(|| format!("there is no effect `{name}`{}", suggest(name, self.effects.keys())))
    }

    pub(crate) fn recipe(&self, name: &str) -> Result<&Recipe, String> {
        let missing = || format!("there is no recipe `{name}`{}", suggest(name, self.recipes.keys()));
        self.recipes.get(name).ok_or_else(missing)
    }

    /// Refuses an unknown item, or a count past a million million.
    pub fn check_goods(&self, goods: &Goods) -> Result<(), String> {
        goods.iter().try_for_each(|(item, count)| self.item(item).and_then(|_| self.check_key(item, *count)))
    }

    /// As [`Definitions::check_goods`] for one entry, whose key may be a unique item's id.
    pub(crate) fn check_key(&self, key: &str, count: u64) -> Result<(), String> {
        if key.parse::<Id>().is_err() {
            self.item(key)?;
        }
        if count > MAX_COUNT { Err(format!("a count of `{key}` may be at most {MAX_COUNT}")) } else { Ok(()) }
    }

    /// Refuses an unknown zone, or a tile off its map.
    pub fn check_place(&self, zone: &str, tile: Tile) -> Result<(), String> {
        let (width, height) = self.check_zone(zone)?;
        let inside = |at: i32, size: u32| u32::try_from(at).is_ok_and(|at| at < size);
        if inside(tile.x, width) && inside(tile.y, height) {
            return Ok(());
        }
        Err(format!("{tile} is outside the zone `{zone}`, which is {width} by {height}"))
    }
}

/// A map object that is an instance of a template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Its Tiled id. With the zone, that is how it is known across edits of the map.
    pub object: u32,
    /// Its Tiled name, which may be empty.
    pub name: String,
    pub template: Name,
    pub tile: Tile,
    /// Values by path, such as `mood` or `health.max`.
    pub set: Map,
    /// `ref` properties, each with the Tiled id of another placement in the same zone.
    pub links: BTreeMap<Name, u32>,
}
