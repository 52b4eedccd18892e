//! Finds and compiles a world's behaviors and migrations.

use std::collections::BTreeMap;

use super::{
    names::{Names, RESERVED, Rule},
    problems::{Problems, Spot},
    source::{Source, stem},
};
use crate::{
    entity::Catalog,
    script::{self, Migration, Script, python::Library},
};

/// A world's Python, but for its migrations and tests.
#[derive(Default)]
pub struct Scripts {
    pub library: Library,
    pub by_name: std::collections::BTreeMap<crate::model::Name, std::sync::Arc<Script>>,
}

/// The NAME by which `scripts/lib/NAME.py` is imported, be it the world's own or in a module of the kit.
fn library_name(path: &str) -> Option<String> {
    let parts: Vec<&str> = path.split('/').skip(if path.starts_with("kit/") { 2 } else { 0 }).collect();
    let [_, folder, inner @ .., file] = &parts[..] else { return None };
    folder.eq_ignore_ascii_case("lib").then(|| [inner, &[stem(file)]].concat().join("."))
}

/// Checks each file by itself too, so that none has a mistake that only a later import would show.
fn library(paths: &[String], edition: u32, source: &mut Source, problems: &mut Problems) -> Library {
    let mut files = BTreeMap::<String, (String, String)>::new();
    for (name, path) in paths.iter().filter_map(|path| Some((library_name(path)?, path))) {
        let text = source.read(path, problems).unwrap_or_default();
        if let Some((other, _)) = files.insert(name.clone(), (path.clone(), text)) {
            problems.add(&Spot::new(path, 1), format!("`{other}` is `lib.{name}` too; rename this file"));
        }
    }
    let library = Library::of(files.iter().map(|(name, (path, text))| (name.clone(), path.clone(), text.clone())));
    for (path, text) in files.values() {
        problems.extend(script::link(path, text, edition, &library).err().unwrap_or_default());
    }
    library
}

/// The natives, and a behavior for each of `scripts/*.py`. From the second edition, `scripts/lib/` holds none.
pub fn behaviors(source: &mut Source, natives: &Catalog, edition: u32, problems: &mut Problems) -> (Catalog, Scripts) {
    let (mut catalog, mut scripts) = (script::with_events(natives.clone()), Scripts::default());
    let mut names = Names::new("script", Rule::Identifier);
    let mut paths = source.list("scripts", "py", problems);
    if edition >= 2 {
        scripts.library = library(&paths, edition, source, problems);
        paths.retain(|path| library_name(path).is_none());
    }
    for path in paths {
        let (name, at) = (stem(&path), Spot::new(&path, 1));
        let text = source.read(&path, problems).unwrap_or_default();
        // An empty script stands in for a broken one, so that the templates which use it are still checked.
        let compiled = script::compile(name, &path, &text, edition, &scripts.library).or_else(|found| {
            problems.extend(found);
            script::compile(name, &path, "", edition, &scripts.library)
        });
        if natives.contains(name) || natives.contains(&name.to_lowercase()) {
            problems.add(&at, format!("`{name}` is the name of a native behavior; rename this script"));
        } else if RESERVED.contains(&name) {
            problems.add(&at, format!("a script cannot be named `{name}`: every entity has that already"));
        } else if let (true, Ok(script)) = (names.claim(name, &at, problems), compiled) {
            catalog.insert(std::sync::Arc::new(script.clone()));
            scripts.by_name.insert(name.into(), script);
        }
    }
    (catalog, scripts)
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
