//! Finds and compiles a world's behaviors, migrations and client scripts.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    names::{Names, RESERVED, Rule},
    problems::{Problems, Spot},
    source::{Source, stem},
};
use crate::{
    entity::Catalog,
    model::{Map, Name},
    script::{self, Migration},
};

/// The natives, and a behavior for each of `scripts/*.py`.
pub fn behaviors(source: &mut Source, natives: &Catalog, problems: &mut Problems) -> Catalog {
    let mut catalog = script::with_events(natives.clone());
    let mut names = Names::new("script", Rule::Identifier);
    for path in source.list("scripts", "py", problems) {
        let (name, at) = (stem(&path), Spot::new(&path, 1));
        let text = source.read(&path, problems).unwrap_or_default();
        // An empty script stands in for a broken one, so that the templates which use it are still checked.
        let compiled = script::compile(name, &path, &text).or_else(|found| {
            problems.extend(found);
            script::compile(name, &path, "")
        });
        if natives.contains(name) || natives.contains(&name.to_lowercase()) {
            problems.add(&at, format!("`{name}` is the name of a native behavior; rename this script"));
        } else if RESERVED.contains(&name) {
            problems.add(&at, format!("a script cannot be named `{name}`: every entity has that already"));
        } else if let (true, Ok(kind)) = (names.claim(name, &at, problems), compiled) {
            catalog.insert(kind);
        }
    }
    catalog
}

/// In the order of their numbers.
pub fn migrations(source: &mut Source, problems: &mut Problems) -> Vec<Migration> {
    let mut by_number = BTreeMap::new();
    for path in source.list("migrations", "py", problems) {
        let at = Spot::new(&path, 1);
        let text = source.read(&path, problems);
        let migration = text.and_then(|text| Migration::compile(&path, &text).map_err(|all| problems.extend(all)).ok());
        let Some(number) = stem(&path).split_once('_').and_then(|(number, _)| number.parse::<u64>().ok()) else {
            problems.add(&at, "a migration's name must be a number, `_` and some words, such as `0001_add_gold.py`");
            continue;
        };
        if let Some((other, _)) = by_number.insert(number, (path, migration)) {
            problems.add(&at, format!("`{other}` has the number {number} too, so their order is unclear"));
        }
    }
    by_number.into_values().filter_map(|(_, migration)| migration).collect()
}

/// The text of each `client/NAME.js`, by the name of its behavior.
pub fn client(source: &mut Source, behaviors: &BTreeSet<Name>, problems: &mut Problems) -> Map {
    let paths = source.list("client", "js", problems);
    let written: BTreeSet<_> = paths.iter().map(|path| stem(path).to_lowercase()).collect();
    let by_lowercase: BTreeMap<_, _> = behaviors.iter().map(|name| (name.to_lowercase(), &**name)).collect();
    let mut names = Names::new("client script", Rule::Label);
    let mut scripts = Map::new();
    for path in &paths {
        let (name, at) = (stem(path), Spot::new(path, 1));
        names.claim(name, &at, problems);
        let behavior = by_lowercase.get(&name.to_lowercase()).copied();
        // A script for no behavior is sent too, for a studio's own client to use, unless it looks like a slip.
        if behavior.is_none() {
            let bare = by_lowercase.iter().filter(|(lowercase, _)| !written.contains(*lowercase));
            let slips = bare.filter(|(lowercase, _)| strsim::osa_distance(lowercase, name) == 1).map(|(_, near)| near);
            let hint = problems.suggest(name, slips);
            if !hint.is_empty() {
                problems.add(&at, format!("there is no behavior `{name}` for this client script{hint}"));
            }
        }
        scripts.extend(source.read(path, problems).map(|text| (behavior.unwrap_or(name).into(), text.into())));
    }
    scripts
}
