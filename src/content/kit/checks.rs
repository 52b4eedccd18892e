//! Runs each module's `check.py` on a world that is otherwise sound, and warns of what it finds.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::{
    content::{
        node::Node,
        problems::Problems,
        source::{MAX_FILE_BYTES, Source},
        zones::ZoneContent,
    },
    entity::Rules,
    model::{Map, Name, Value},
    script::kit_check,
};

/// `modules` are what the world says of each, by its name.
pub fn run<'a>(
    modules: impl Iterator<Item = &'a Node>,
    rules: &Rules,
    zones: &BTreeMap<Name, ZoneContent>,
    source: &mut Source,
    problems: &mut Problems,
) {
    let mut world = None;
    for written in modules {
        let path = format!("kit/{}/check.py", written.key);
        let Some(text) = source.folder_of(&path).has(&path).then(|| source.read(&path, problems)).flatten() else {
            continue;
        };
        let world = world.get_or_insert_with(|| describe(rules, zones, source));
        match kit_check::run(&path, &text, &world["kit"][&written.key], world) {
            Ok(findings) => {
                for (keys, message) in findings {
                    problems.warn(&written.nearest(keys.iter().map(|key| &**key)).at, message);
                }
            }
            Err(faults) => problems.warn_all(faults),
        }
    }
}

fn by_name<'a, T: 'a>(all: impl IntoIterator<Item = (&'a Name, T)>, each: impl Fn(&Name, T) -> Value) -> Map {
    all.into_iter().map(|(name, it)| (name.to_string(), each(name, it))).collect()
}

fn describe(rules: &Rules, zones: &BTreeMap<Name, ZoneContent>, source: &Source) -> Value {
    let world = &rules.definitions;
    let templates = by_name(&world.templates, |name, template| {
        let behaviors: Map = rules.settings(name).into_iter().map(|(name, it)| (name.to_string(), it.into())).collect();
        let properties = by_name(&template.properties, |_, property| property.default.clone());
        json!({ "extends": template.ancestors, "behaviors": behaviors, "properties": properties })
    });
    // A forest is one entry.
    let mut seen = BTreeSet::new();
    let placed = zones.iter().flat_map(|(zone, content)| {
        content.placements.iter().map(move |it| json!({ "zone": zone, "template": it.template, "set": it.set }))
    });
    json!({
        "templates": templates,
        "items": by_name(&world.items, |_, item| json!({ "properties": item.properties.keys().collect::<Vec<_>>() })),
        "recipes": world.recipes,
        "zones": by_name(&world.zones, |name, (width, height)| {
            let (layers, tiles) = zones.get(name).map(|zone| zone.terrain.palette()).unwrap_or_default();
            let copies = world.copies.get(name).map(|copies| json!({ "keep": copies.keep }));
            json!({ "width": width, "height": height, "copies": copies, "layers": layers, "tiles": tiles })
        }),
        "placed": placed.filter(|it| seen.insert(it.to_string())).collect::<Vec<_>>(),
        "quoted": quoted(rules, source),
        "kit": by_name(&world.kit, |_, module| module.settings.clone().into()),
    })
}

/// The templates and items that the world's own scripts name, and so may make.
fn quoted(rules: &Rules, source: &Source) -> BTreeSet<String> {
    let (world, mut names) = (&rules.definitions, BTreeSet::new());
    for path in source.folder.list("scripts", "py").unwrap_or_default() {
        let text = source.folder.read_text(&path, MAX_FILE_BYTES).unwrap_or_default();
        let known = text
            .split(['"', '\''])
            .filter(|word| world.templates.contains_key(*word) || world.items.contains_key(*word));
        names.extend(known.map(String::from));
    }
    names
}
