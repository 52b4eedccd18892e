//! Turns a map's objects into instances of templates.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::{
    instance,
    problems::{Problems, Spot},
    templates::Templates,
};
use crate::{
    entity::Rules,
    model::{Map, Name, Placement, Problem, PropertyType, suggest},
    terrain::{MapObject, ObjectValue, Terrain},
};

/// In one map. Each is compared with every template.
const MAX_CLASSES_COMPARED: usize = 100;

pub struct Placer<'a> {
    templates: &'a Templates,
    player: &'a str,
    /// `None` when the world is too broken for values to be checked.
    rules: Option<&'a Rules>,
    by_lowercase: HashMap<String, &'a Name>,
}

impl<'a> Placer<'a> {
    pub fn new(templates: &'a Templates, player: &'a str, rules: Option<&'a Rules>) -> Self {
        let names = templates.drafts.by_name.keys().chain(templates.spawnable.keys());
        Self { templates, player, rules, by_lowercase: names.map(|name| (name.to_lowercase(), name)).collect() }
    }

    pub fn place(&self, objects: &[MapObject], terrain: &Terrain, problems: &mut Problems) -> Vec<Placement> {
        let mut instances = BTreeMap::new();
        for object in objects {
            let Some(&template) = self.by_lowercase.get(&object.class.trim().to_lowercase()) else { continue };
            let (tile, width, height) = (object.tile, terrain.width(), terrain.height());
            if !self.templates.spawnable.contains_key(template) {
                report(object, format!("`{template}` is abstract, so it cannot be placed"), problems);
                continue;
            }
            if **template == *self.player {
                report(
                    object,
                    "this is the player's template; `start` in world.toml says where players begin",
                    problems,
                );
            }
            if self.templates.spawnable[template].service.is_some() {
                report(object, format!("`{template}` is a service, which is in no place"), problems);
            }
            if !terrain.contains(tile) {
                report(object, format!("{tile} is outside the map, which is {width} by {height}"), problems);
            }
            instances.insert(object.id, (object, template));
        }
        let placements = instances.values().map(|&(object, template)| {
            let mut placement = Placement {
                object: object.id,
                name: object.name.clone(),
                template: template.clone(),
                tile: object.tile,
                set: Map::new(),
                links: BTreeMap::new(),
            };
            if let Some(rules) = self.rules.filter(|_| !problems.is_full()) {
                for fault in self.fill(&mut placement, object, &instances, rules) {
                    report(object, fault, problems);
                }
            }
            placement
        });
        placements.collect()
    }

    /// A warning for each class that is no template's, but looks meant to be. Maps have classes for other uses too.
    pub fn near_misses(&self, objects: &[MapObject]) -> Vec<Problem> {
        let mut seen = BTreeSet::new();
        let strays = objects.iter().filter(|object| {
            let class = object.class.trim().to_lowercase();
            !class.is_empty() && !self.by_lowercase.contains_key(&class) && seen.insert(class)
        });
        let warnings = strays.take(MAX_CLASSES_COMPARED).filter_map(|MapObject { class, file, line, .. }| {
            let hint = suggest(&class.nfkc().collect::<String>(), self.templates.spawnable.keys());
            let message = format!("objects of the class `{class}` are ignored, as no template has that name{hint}");
            (!hint.is_empty()).then(|| Problem::new(file, *line, message))
        });
        warnings.collect()
    }

    /// Gives the placement its values and links, and returns what is wrong with them.
    fn fill(
        &self,
        placement: &mut Placement,
        object: &MapObject,
        instances: &BTreeMap<u32, (&MapObject, &Name)>,
        rules: &Rules,
    ) -> Vec<String> {
        let template = placement.template.clone();
        let properties = &self.templates.spawnable[&template].properties;
        let (mut faults, mut values) = (Vec::new(), Vec::new());
        for (path, value) in &object.properties {
            let path = path.trim();
            let head = path.split('.').next().unwrap_or(path);
            let kind = properties.get(head).map(|property| &property.kind);
            if kind.is_none() && self.templates.partial.contains(&template) {
                continue;
            }
            match (kind.filter(|_| head == path), value) {
                (Some(PropertyType::Ref { .. }), ObjectValue::Object(0)) => {}
                (Some(PropertyType::Ref { of }), ObjectValue::Object(id)) => match instances.get(id) {
                    Some((_, target))
                        if rules.definitions.is_a(target, of) || self.templates.partial.contains(*target) =>
                    {
                        placement.links.insert(path.into(), *id);
                    }
                    Some((_, target)) => {
                        faults.push(format!("`{path}` must be a `{of}`, but object {id} is a `{target}`"))
                    }
                    None if !self.templates.drafts.whole => {}
                    None => {
                        faults.push(format!("`{path}` must be a `{of}`, but no instance on this map has the id {id}"))
                    }
                },
                (Some(PropertyType::Ref { of }), ObjectValue::Value(_)) => {
                    faults.push(format!("`{path}` refers to a `{of}`, so its type in Tiled must be `object`"));
                }
                (_, ObjectValue::Object(_)) => {
                    let refs = properties.iter().filter(|(_, it)| matches!(it.kind, PropertyType::Ref { .. }));
                    let hint = suggest(path, refs.map(|(name, _)| name));
                    faults.push(format!(
                        "`{path}` has the type `object`, but `{template}` has no `ref` of that name{hint}"
                    ));
                }
                (_, ObjectValue::Value(value)) => values.push((path, value.clone())),
            }
        }
        let (set, wrong_values) = instance::values(rules, &template, values);
        placement.set = set;
        faults.extend(wrong_values);
        faults
    }
}

fn report(object: &MapObject, fault: impl AsRef<str>, problems: &mut Problems) {
    let name = if object.name.is_empty() { String::new() } else { format!(" \"{}\"", object.name) };
    let message = format!("object {} (`{}`{name}): {}", object.id, object.class, fault.as_ref());
    problems.add(&Spot::new(&object.file, object.line), message);
}
