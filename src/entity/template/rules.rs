//! Templates made ready to spawn, and the values that an instance lays over them.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use crate::{
    entity::{BadSetting, Catalog, Spec},
    model::{
        Audience, Definitions, Id, Inner, Map, Name, Property, SavedBehavior, Snapshot, TableDefinition, Template,
        Tile, Value, check_size, suggest,
    },
    space::{TemplateInfo, View},
};

/// The most behaviors on one entity. A turn tracks them in one word.
pub const MAX_BEHAVIORS: usize = 64;

/// A world's checked definitions. A reload makes new ones.
pub struct Rules {
    pub definitions: Definitions,
    pub catalog: Catalog,
    blueprints: BTreeMap<Name, Arc<Blueprint>>,
}

pub struct Blueprint {
    pub name: Name,
    pub template: Template,
    pub info: Arc<TemplateInfo>,
    pub specs: Vec<Arc<Spec>>,
    /// The first instance's public view, whose entries the others share where they match.
    pub common: OnceLock<Arc<View>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TemplateFault {
    pub template: Name,
    pub behavior: Name,
    pub key: Option<String>,
    pub message: String,
}

/// Who sets a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    /// Whoever makes the instance, who may give a `const` its value.
    Maker,
    Editor,
}

impl Rules {
    pub fn compile(definitions: Definitions, catalog: Catalog) -> Result<Self, Vec<TemplateFault>> {
        let mut rules = Self { definitions, catalog, blueprints: BTreeMap::new() };
        let mut faults = Vec::new();
        for (name, template) in &rules.definitions.templates {
            let mut blame = |behavior: &Name, bad: BadSetting| {
                let (message, behavior) = (bad.describe(behavior), behavior.clone());
                faults.push(TemplateFault { template: name.clone(), behavior, key: bad.key, message });
            };
            let specs = rules.resolve(template, &[], &Inner::default(), &mut blame);
            for spec in specs.iter().filter(|spec| template.properties.contains_key(&spec.name)) {
                let message = format!("the property `{}` is named after a behavior", spec.name);
                blame(&spec.name, BadSetting { key: None, message });
            }
            let info =
                TemplateInfo { name: name.clone(), ancestors: template.ancestors.clone(), global: template.global };
            let blueprint = Blueprint {
                name: name.clone(),
                template: template.clone(),
                info: Arc::new(info),
                specs,
                common: OnceLock::new(),
            };
            rules.blueprints.insert(name.clone(), Arc::new(blueprint));
        }
        if faults.is_empty() { Ok(rules) } else { Err(faults) }
    }

    /// A template's behaviors, needed ones too, with every setting.
    pub fn settings(&self, template: &str) -> Vec<(Name, Map)> {
        let specs = self.blueprints.get(template).into_iter().flat_map(|blueprint| &blueprint.specs);
        specs.map(|spec| (spec.name.clone(), spec.prepared.settings.clone())).collect()
    }

    /// Checks one value of an instance.
    pub fn check_set(&self, template: &str, path: &str, value: &Value) -> Result<(), String> {
        let id = "0-0".parse()?;
        let set = Map::from_iter([(path.to_owned(), value.clone())]);
        self.instance(id, template, "".into(), Tile::default(), &set).map(drop)
    }

    /// A new instance of a template.
    pub fn instance(&self, id: Id, template: &str, zone: Name, tile: Tile, set: &Map) -> Result<Snapshot, String> {
        let template = self.blueprint(template)?.name.clone();
        let mut snapshot = Snapshot { id, template, zone, tile, properties: None, inner: Inner::default() };
        self.apply(&mut snapshot, set, Writer::Maker)?;
        Ok(snapshot)
    }

    /// Today's name of a template, which `was` may have changed.
    pub fn current_name(&self, template: &str) -> Option<&Name> {
        let renamed = || self.blueprints.values().find(|b| b.template.was.as_deref() == Some(template));
        self.blueprints.get(template).or_else(renamed).map(|blueprint| &blueprint.name)
    }

    /// How many hold a template's blueprint: these rules, and each instance's actor and place on the board.
    #[cfg(test)]
    pub fn holders_of(&self, template: &str) -> usize {
        let blueprint = &self.blueprints[template];
        Arc::strong_count(blueprint) + Arc::strong_count(&blueprint.info) - 1
    }

    pub(crate) fn blueprint(&self, template: &str) -> Result<&Arc<Blueprint>, String> {
        self.blueprints.get(template).ok_or_else(|| match self.definitions.check_kind(template) {
            Ok(()) => format!("the template `{template}` is abstract"),
            Err(unknown) => unknown,
        })
    }

    /// Sets values by path. On an error the snapshot may be half changed.
    pub fn apply(&self, snapshot: &mut Snapshot, set: &Map, writer: Writer) -> Result<(), String> {
        let blueprint = self.blueprint(&snapshot.template)?;
        for (path, value) in set.iter().filter(|(path, _)| !path.contains('.')) {
            let (name, property) = blueprint.property(path)?;
            let value = admit(name, property, value.clone(), writer)?;
            Arc::make_mut(snapshot.properties.get_or_insert_default()).insert(name.clone(), value);
        }
        let mut settings = set.iter().filter_map(|(path, value)| Some((path.split_once('.')?, value))).peekable();
        if settings.peek().is_none() {
            return Ok(());
        }
        let specs = self.loadout(blueprint, &snapshot.inner)?;
        for ((behavior, keys), value) in settings {
            let blame = |message: String| format!("`{behavior}.{keys}`: {message}");
            check_size(value).map_err(blame)?;
            let spec = specs.iter().find(|spec| &*spec.name == behavior).ok_or_else(|| {
                let hint = suggest(behavior, specs.iter().map(|spec| &spec.name));
                blame(format!("`{}` has no behavior `{behavior}`{hint}", blueprint.name))
            })?;
            let (key, deeper) = keys.split_once('.').map_or((keys, None), |(key, rest)| (key, Some(rest)));
            let current = spec.prepared.settings.get(key);
            if current.is_none() && self.catalog.get(behavior).is_ok_and(|kind| kind.takes_any_setting()) {
                return Err(blame(format!("there is no such setting{}", suggest(key, spec.prepared.settings.keys()))));
            }
            let overrides =
                Arc::make_mut(saved_entry(&mut snapshot.inner, &spec.name).settings.get_or_insert_default());
            let setting = overrides.entry(key).or_insert_with(|| current.cloned().unwrap_or_default());
            match (deeper, setting) {
                (None, setting) => setting.clone_from(value),
                (Some(inner), Value::Object(table)) => drop(table.insert(inner.to_owned(), value.clone())),
                (Some(_), _) => return Err(blame(format!("`{behavior}.{key}` is not a table"))),
            }
            // A setting that is put back to its template's value follows the template again.
            let shared = blueprint.specs.iter().find(|shared| shared.name == spec.name && writer == Writer::Editor);
            if shared.is_some_and(|shared| shared.prepared.settings.get(key) == overrides.get(key)) {
                overrides.remove(key);
            }
        }
        self.loadout(blueprint, &snapshot.inner).map(drop)
    }

    /// Gives a path back its template's value.
    pub fn unset(&self, snapshot: &mut Snapshot, path: &str) {
        snapshot.inner.kept.remove(path);
        let mut parts = path.split('.');
        match (parts.next(), parts.next(), &mut snapshot.properties) {
            (Some(property), None, Some(values)) => drop(Arc::make_mut(values).remove(property)),
            (Some(behavior), Some(key), _) => {
                let saved = snapshot.inner.behaviors.iter_mut().find(|saved| &*saved.name == behavior);
                if let Some(settings) = saved.and_then(|saved| saved.settings.as_mut()) {
                    Arc::make_mut(settings).remove(key);
                }
            }
            _ => {}
        }
    }

    /// The behaviors of one instance, in order.
    pub(crate) fn loadout(&self, blueprint: &Blueprint, inner: &Inner) -> Result<Vec<Arc<Spec>>, String> {
        if inner.removed.is_empty()
            && inner.lent.is_empty()
            && inner.behaviors.iter().all(|saved| !saved.added && saved.settings.is_none())
        {
            return Ok(blueprint.specs.clone());
        }
        let mut first = None;
        let mut blame = |behavior: &Name, bad: BadSetting| {
            first.get_or_insert(bad.describe(behavior));
        };
        let specs = self.resolve(&blueprint.template, &blueprint.specs, inner, &mut blame);
        first.map_or(Ok(specs), Err)
    }

    /// The template's behaviors, then the added ones, then all that those need. One that is wrong is left out.
    pub(crate) fn resolve(
        &self,
        template: &Template,
        shared: &[Arc<Spec>],
        inner: &Inner,
        blame: &mut dyn FnMut(&Name, BadSetting),
    ) -> Vec<Arc<Spec>> {
        let written = template.behaviors.iter().map(|(name, _)| name).filter(|name| !inner.removed.contains(name));
        let added = inner.behaviors.iter().filter(|saved| saved.added).map(|saved| &saved.name);
        // New content may have no such script.
        let lent = inner.lent.iter().filter(|name| self.catalog.contains(name));
        let mut names: Vec<Name> = written.chain(added).chain(lent).cloned().collect();
        let mut specs = Vec::new();
        let mut next = 0;
        while let Some(name) = names.get(next).cloned() {
            next += 1;
            if names[..next - 1].contains(&name) {
                continue;
            }
            if specs.len() == MAX_BEHAVIORS {
                let message = format!("an entity may have at most {MAX_BEHAVIORS} behaviors");
                blame(&name, BadSetting { key: None, message });
                break;
            }
            let saved = inner.behaviors.iter().find(|saved| saved.name == name);
            match self.spec(&name, template, shared, saved) {
                Ok(spec) => {
                    names.extend(spec.prepared.needs.iter().map(|&need| Name::from(need)));
                    specs.push(spec);
                }
                Err(bad) => blame(&name, bad),
            }
        }
        specs
    }

    fn spec(
        &self,
        name: &Name,
        template: &Template,
        shared: &[Arc<Spec>],
        saved: Option<&SavedBehavior>,
    ) -> Result<Arc<Spec>, BadSetting> {
        let added = saved.is_some_and(|saved| saved.added);
        let overrides = saved.and_then(|saved| saved.settings.as_deref()).cloned().unwrap_or_default();
        if let Some(shared) = shared.iter().find(|spec| spec.name == *name && overrides.is_empty() && !added) {
            return Ok(shared.clone());
        }
        let written = template.behaviors.iter().find(|(other, _)| other == name);
        let mut settings = written.map(|(_, settings)| settings.clone()).unwrap_or_default();
        settings.extend(overrides.clone());
        let prepared = self.catalog.get(name)?.prepare(&settings, &self.definitions)?;
        let overrides = (!overrides.is_empty()).then(|| Arc::new(overrides));
        Ok(Arc::new(Spec { name: name.clone(), prepared, overrides, added, modified: None }))
    }
}

impl Blueprint {
    pub fn table(&self, name: &str) -> Result<(&Name, &TableDefinition), String> {
        let tables = &self.template.tables;
        tables
            .get_key_value(name)
            .ok_or_else(|| format!("`{}` has no table `{name}`{}", self.name, suggest(name, tables.keys())))
    }

    pub fn property(&self, name: &str) -> Result<(&Name, &Property), String> {
        let properties = &self.template.properties;
        properties.get_key_value(name).ok_or_else(|| {
            let settings = self
                .specs
                .iter()
                .flat_map(|spec| spec.prepared.settings.keys().map(|key| format!("{}.{key}", spec.name)));
            let hint = suggest(name, properties.keys().map(ToString::to_string).chain(settings));
            format!("`{}` has no property `{name}`{hint}", self.name)
        })
    }
}

/// The value as the property holds it, if this writer may set it.
pub fn admit(name: &str, property: &Property, value: Value, writer: Writer) -> Result<Value, String> {
    if property.sync == Audience::Client {
        return Err(format!("`{name}` is only sent in the definitions, so an instance cannot set it"));
    }
    if property.constant && writer == Writer::Editor {
        return Err(format!("`{name}` is const"));
    }
    property.admit(value).map_err(|wrong| format!("`{name}` {wrong}"))
}

pub fn saved_entry<'a>(inner: &'a mut Inner, name: &Name) -> &'a mut SavedBehavior {
    let index = inner.behaviors.iter().position(|saved| saved.name == *name).unwrap_or_else(|| {
        inner.behaviors.push(SavedBehavior { name: name.clone(), ..SavedBehavior::default() });
        inner.behaviors.len() - 1
    });
    &mut inner.behaviors[index]
}
