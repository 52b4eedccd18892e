//! A world's `client/NAME.js` files, and the behaviors that they are for.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    inheritance::Drafts,
    names::{Names, RESERVED, Rule},
    problems::{Problems, Spot},
    source::{Source, stem},
};
use crate::{
    entity::Catalog,
    model::Map,
    script::{self, python::Library},
};

/// The text of each script, by the name of its behavior. One that a template lists, and that has no Python file, is
/// added to the catalog as a behavior that does nothing on the server.
pub fn read(
    source: &mut Source,
    drafts: &Drafts,
    catalog: &mut Catalog,
    natives: &Catalog,
    problems: &mut Problems,
) -> Map {
    let paths = source.list("client", "js", problems);
    let written: BTreeSet<_> = paths.iter().map(|path| stem(path).to_lowercase()).collect();
    let listed = drafts.by_name.values().filter_map(|draft| draft.merged.get("behaviors"));
    let listed: BTreeSet<&str> = listed.flat_map(|all| all.children()).map(|behavior| &*behavior.key).collect();
    let mut by_lowercase: BTreeMap<_, _> = catalog.names().map(|name| (name.to_lowercase(), name.clone())).collect();
    for &name in listed.iter().filter(|name| written.contains(&name.to_lowercase()) && !RESERVED.contains(name)) {
        if !by_lowercase.contains_key(&name.to_lowercase())
            && Rule::Identifier.fault(name).is_none()
            && let Ok(empty) = script::compile(name, &format!("client/{name}.js"), "", 1, &Library::default())
        {
            catalog.insert(Arc::new(empty));
            by_lowercase.insert(name.to_lowercase(), name.into());
        }
    }

    let mut names = Names::new("client script", Rule::Label);
    let mut scripts = Map::new();
    for path in &paths {
        let (name, at) = (stem(path), Spot::new(path, 1));
        names.claim(name, &at, problems);
        let behavior = by_lowercase.get(&name.to_lowercase()).map(|behavior| &**behavior);
        let bare = by_lowercase.iter().filter(|(lowercase, _)| !written.contains(*lowercase));
        let slips = bare.filter(|(lowercase, _)| behavior.is_none() && strsim::osa_distance(lowercase, name) == 1);
        let hint = problems.suggest(name, slips.map(|(_, near)| near));
        let name = behavior.unwrap_or(name);
        if !hint.is_empty() {
            problems.add(&at, format!("there is no behavior `{name}` for this client script{hint}"));
        } else if drafts.whole && !listed.contains(name) && !natives.contains(name) {
            // It is sent all the same, for a studio's own client to use.
            problems.warn(&at, format!("nothing runs this client script: no template has `behaviors.{name} = {{}}`"));
        }
        scripts.extend(source.read(path, problems).map(|text| (name.into(), text.into())));
    }
    scripts
}
