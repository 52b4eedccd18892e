//! Reads `[effects]`, and the modifiers of effects and items.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    names::{Names, Rule},
    node::{Body, Fields, Node},
    problems::{Problems, Spot},
    templates::Templates,
};
use crate::{
    entity::{Catalog, Rules},
    model::{Amount, EFFECTS, Effect, MAX_DURATION, Map, Modifier, Modifiers, Name, Property, STATS, Value},
};

const MAX_EFFECTS: usize = 10_000;
const MAX_STACKS: u64 = 10_000;
const MAX_MODIFIERS: usize = 64;

/// The names that can be checked only once the templates and scripts are known.
#[derive(Default)]
pub struct References {
    paths: Vec<(Name, Spot)>,
    scripts: Vec<(Name, Spot)>,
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

    pub fn check(&self, rules: &Rules, natives: &Catalog, templates: &Templates, problems: &mut Problems) {
        for (script, at) in &self.scripts {
            let scripts = || rules.catalog.names().filter(|name| !natives.contains(name));
            if !scripts().any(|known| known == script) {
                let hint = problems.suggest(script, scripts());
                problems.add(at, format!("there is no `scripts/{script}.py`{hint}"));
            }
        }
        if self.paths.is_empty() && rules.definitions.effects.is_empty() {
            return;
        }
        for (name, draft) in &templates.drafts.by_name {
            let written = ["properties", "behaviors"].iter().filter_map(|table| draft.merged.get(table));
            for node in written.flat_map(Node::children).filter(|node| [EFFECTS, STATS].contains(&&*node.key)) {
                let why = "in a world with effects or modifiers, every entity's state has that already";
                problems.add(&node.at, format!("`{name}` cannot have its own `{}`: {why}", node.key));
            }
        }
        let numbers = numbers(rules);
        // One who has not trained a skill still has a level in it.
        let is_known = |path: &str| {
            numbers.contains(path) || path.strip_prefix("skills.").is_some_and(|skill| !skill.contains('.'))
        };
        for (path, at) in self.paths.iter().filter(|(path, _)| !is_known(path) && templates.partial.is_empty()) {
            let hint = problems.suggest(path, &numbers);
            problems.add(at, format!("no template has a numeric setting or property `{path}`{hint}"));
        }
    }
}

/// The path of every number that some entity could have.
fn numbers(rules: &Rules) -> BTreeSet<String> {
    fn gather(prefix: &str, settings: &Map, found: &mut BTreeSet<String>) {
        for (key, value) in settings {
            match value {
                Value::Object(table) => gather(&format!("{prefix}{key}."), table, found),
                Value::Number(_) => drop(found.insert(format!("{prefix}{key}"))),
                _ => {}
            }
        }
    }
    let mut found = BTreeSet::new();
    gather("", &rules.catalog.defaults(), &mut found);
    for (name, template) in &rules.definitions.templates {
        for (behavior, settings) in rules.settings(name) {
            gather(&format!("{behavior}."), &settings, &mut found);
        }
        let numeric = template.properties.iter().filter(|(_, property)| property.default.is_number());
        found.extend(numeric.map(|(name, _)| name.to_string()));
    }
    found
}
