//! Checks what effects and items name, once the templates and scripts are known.

use std::collections::BTreeSet;

use super::{effects::References, node::Node, problems::Problems, templates::Templates};
use crate::{
    entity::{Catalog, Rules},
    model::{EFFECTS, Map, STATS, Value},
};

pub fn check(
    references: &References,
    rules: &Rules,
    natives: &Catalog,
    templates: &Templates,
    problems: &mut Problems,
) {
    for (script, at) in &references.scripts {
        let scripts = || rules.catalog.names().filter(|name| !natives.contains(name));
        if !scripts().any(|known| known == script) {
            let hint = problems.suggest(script, scripts());
            problems.add(at, format!("there is no `scripts/{script}.py`{hint}"));
        }
    }
    if references.paths.is_empty() && rules.definitions.effects.is_empty() {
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
    let is_known =
        |path: &str| numbers.contains(path) || path.strip_prefix("skills.").is_some_and(|skill| !skill.contains('.'));
    for (path, at) in references.paths.iter().filter(|(path, _)| !is_known(path) && templates.partial.is_empty()) {
        let hint = problems.suggest(path, &numbers);
        problems.add(at, format!("no template has a numeric setting or property `{path}`{hint}"));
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
