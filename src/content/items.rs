//! Reads the items of `world.toml`.

use std::collections::BTreeMap;

use super::{
    effects::{self, References},
    names::{Names, Rule},
    node::{Fields, Node},
    problems::Problems,
    properties,
};
use crate::model::{Item, MAX_COUNT, Name, Property};

/// The most items, and the most recipes.
pub const MAX_ITEMS: usize = 50_000;
const MAX_ITEM_PROPERTIES: usize = 64;

const KEYS: [&str; 8] = ["stack", "tool", "was", "slot", "bound", "script", "properties", "modifiers"];
const FIRST_EDITION_KEYS: usize = 3;

/// What a script reads of every item.
const RESERVED: [&str; 4] = ["id", "item", "count", "equipped"];

pub fn read(world: Fields, edition: u32, references: &mut References, problems: &mut Problems) -> BTreeMap<Name, Item> {
    let mut names = Names::new("item", Rule::Label);
    let mut items = BTreeMap::<Name, Item>::new();
    for node in world.entries("items", MAX_ITEMS, problems) {
        names.claim(&node.key, &node.at, problems);
        let fields = node.fields(&KEYS, problems);
        for newer in KEYS[FIRST_EDITION_KEYS..].iter().filter_map(|key| node.get(key)).filter(|_| edition < 2) {
            problems.add(&newer.at, format!("`{}` needs `edition = 2` at the top of this file", newer.key));
        }
        let properties = fields.map(|fields| item_properties(fields, problems)).unwrap_or_default();
        let [tool, slot] = ["tool", "slot"].map(|key| node.get(key)?.text(problems).map(Name::from));
        let item = Item {
            stack: node.get("stack").and_then(|stack| stack.whole(1..=MAX_COUNT, problems)).unwrap_or(1),
            tool,
            was: node.get("was").and_then(|was| Some(names.rename(was.text(problems)?, &node.key, &was.at, problems))),
            slot,
            bound: node.get("bound").and_then(|bound| bound.flag(problems)).unwrap_or_default(),
            script: references.script(node, problems),
            modifiers: effects::modifiers(node, Some(&properties), references, problems),
            properties,
        };
        if let Some(modifiers) = node.get("modifiers").filter(|_| item.slot.is_none() && item.tool.is_none()) {
            let why = "modifiers count while an item is equipped";
            problems.add(&modifiers.at, format!("`{}` needs a `slot` or a `tool`: {why}", node.key));
        }
        if let Some(stack) = node.get("stack").filter(|_| item.is_unique() && item.stack > 1) {
            problems.add(&stack.at, format!("`{}` has properties, so each one is unique and cannot stack", node.key));
        }
        items.insert(node.key.as_str().into(), item);
    }
    names.check_renames(|old| items.contains_key(old), problems);
    items
}

fn item_properties(item: Fields, problems: &mut Problems) -> BTreeMap<Name, Property> {
    let mut names = Names::new("property", Rule::Identifier);
    let mut all = BTreeMap::<Name, Property>::new();
    for node in item.entries("properties", MAX_ITEM_PROPERTIES, problems) {
        let name = &*node.key;
        names.claim(name, &node.at, problems);
        if RESERVED.contains(&name) {
            problems.add(&node.at, format!("a property cannot be named `{name}`: every item has that already"));
        }
        let was = node.get("was").and_then(|was| Some(names.rename(was.text(problems)?, name, &was.at, problems)));
        all.extend(
            item_property(node, problems).map(|property| (name.into(), Property { was, save: true, ..property })),
        );
    }
    names.check_renames(|old| all.contains_key(old), problems);
    all
}

/// An item's data is always saved, and changes only in a commit, so some of a template's keys mean nothing here.
fn item_property(node: &Node, problems: &mut Problems) -> Option<Property> {
    let fields = node.fields(&["type", "values", "default", "min", "max", "const", "sync", "was"], problems)?;
    let kind = fields.need("type", "\"int\"", problems)?;
    if kind.text(problems) == Some("ref") {
        problems.add(&kind.at, "an item outlives what a `ref` points at; keep the id in a `string`");
        return None;
    }
    fields.need("default", "0", problems);
    properties::read(fields, problems)
}
