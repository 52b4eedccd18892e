//! Reads `[effects]`, and the modifiers of effects and items.

use std::collections::BTreeMap;

use super::{
    names::{Names, Rule},
    node::{Body, Fields, Node},
    problems::{Problems, Spot},
};
use crate::model::{Amount, Effect, MAX_DURATION, Modifier, Modifiers, Name, Property, Value};

const MAX_EFFECTS: usize = 10_000;
const MAX_STACKS: u64 = 10_000;
const MAX_MODIFIERS: usize = 64;

/// The names that can be checked only once the templates and scripts are known.
#[derive(Default)]
pub struct References {
    pub paths: Vec<(Name, Spot)>,
    pub scripts: Vec<(Name, Spot)>,
}

pub fn read(
    world: Fields,
    edition: u32,
    references: &mut References,
    problems: &mut Problems,
) -> BTreeMap<Name, Effect> {
    if let Some(effects) = world.get("effects").filter(|_| edition < 2) {
        problems.add(&effects.at, "`effects` needs `edition = 2` at the top of this file");
    }
    let mut names = Names::new("effect", Rule::Label);
    let entries = world.entries("effects", MAX_EFFECTS, problems).iter().map(|node| {
        names.claim(&node.key, &node.at, problems);
        node.fields(&["ms", "stacks", "every_ms", "script", "modifiers"], problems);
        let [ms, every_ms] = ["ms", "every_ms"].map(|key| node.get(key)?.whole(1..=MAX_DURATION, problems));
        let script = references.script(node, problems);
        let stacks = node.get("stacks").and_then(|stacks| stacks.whole(1..=MAX_STACKS, problems)).unwrap_or(1) as u32;
        let modifiers = modifiers(node, None, references, problems);
        (node.key.as_str().into(), Effect { ms, stacks, every_ms, script, modifiers })
    });
    entries.collect()
}

/// Those of an effect, or of an item with these `properties`.
pub fn modifiers(
    owner: &Node,
    properties: Option<&BTreeMap<Name, Property>>,
    references: &mut References,
    problems: &mut Problems,
) -> Modifiers {
    let mut found = Vec::new();
    for node in owner.get("modifiers").and_then(|node| node.table(problems)).unwrap_or_default() {
        flatten(node.key.clone(), node, &mut found);
    }
    if let Some((_, extra)) = found.get(MAX_MODIFIERS) {
        problems.add(&extra.at, format!("`{}` may have at most {MAX_MODIFIERS} modifiers", owner.key));
    }
    let mut modifiers = Modifiers::new();
    for (path, node) in found.into_iter().take(MAX_MODIFIERS) {
        let Some(fields) = node.fields(&["add", "times"], problems) else { continue };
        if fields.lacks("add") && fields.lacks("times") {
            problems.add(&node.at, format!("the modifier of `{path}` needs `add` or `times`, such as `{{ add = 5 }}`"));
        }
        let [add, times] = ["add", "times"].map(|key| amount(node.get(key)?, properties, problems));
        references.paths.push((path.as_str().into(), node.at.clone()));
        if modifiers.insert(path.as_str().into(), Modifier { add, times }).is_some() {
            problems.add(&node.at, format!("`{}` modifies `{path}` twice", owner.key));
        }
    }
    modifiers
}

/// `modifiers.health.max` means what `modifiers."health.max"` does.
fn flatten<'a>(path: String, node: &'a Node, found: &mut Vec<(String, &'a Node)>) {
    let children = node.children();
    if children.is_empty() || !children.iter().all(|child| matches!(child.body, Body::Table(_))) {
        return found.push((path, node));
    }
    children.iter().for_each(|child| flatten(format!("{path}.{}", child.key), child, found));
}

fn amount(node: &Node, properties: Option<&BTreeMap<Name, Property>>, problems: &mut Problems) -> Option<Amount> {
    let (Some(properties), Body::Value(Value::String(name))) = (properties, &node.body) else {
        return node.read("a number", problems, |value| value.as_number().cloned().map(Amount::Fixed));
    };
    let numeric = || properties.iter().filter(|(_, property)| property.default.is_number()).map(|(name, _)| name);
    let found = numeric().find(|known| ***known == **name).cloned();
    if found.is_none() {
        let hint = problems.suggest(name, numeric());
        problems.add(&node.at, format!("the item has no `int` or `float` property `{name}`{hint}"));
    }
    found.map(Amount::Property)
}

impl References {
    /// The `script` of an effect or an item.
    pub fn script(&mut self, owner: &Node, problems: &mut Problems) -> Option<Name> {
        let node = owner.get("script")?;
        let name = Name::from(node.text(problems)?);
        self.scripts.push((name.clone(), node.at.clone()));
        Some(name)
    }
}
