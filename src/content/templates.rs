//! Gives meaning to each template's keys.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    inheritance::{Draft, Drafts},
    names::{Names, RESERVED, Rule},
    node::{Body, Fields, Node},
    problems::{Problems, Spot},
    properties, services,
};
use crate::{
    entity::Catalog,
    model::{GROUND_ITEM, Map, Name, Property, PropertyType, Template, Value},
};

pub const MAX_PROPERTIES: usize = 500;

pub struct Templates {
    pub drafts: Drafts,
    pub spawnable: BTreeMap<Name, Template>,
    /// Abstract templates that no spawnable one extends, whose settings would otherwise go unchecked.
    pub unused: BTreeMap<Name, Template>,
    /// Those that lack something which was written for them. What seems wrong with their instances may not be.
    pub partial: BTreeSet<Name>,
}

/// `behaviors` are the names of all that exist, native or scripted.
pub fn build(mut drafts: Drafts, behaviors: &BTreeSet<Name>, natives: &Catalog, problems: &mut Problems) -> Templates {
    let ground_item = Template { behaviors: vec![("pickup".into(), Map::new())], ..Template::default() };
    let mut spawnable = BTreeMap::from([(GROUND_ITEM.into(), ground_item)]);
    let (mut unused, mut partial) = (BTreeMap::new(), BTreeSet::new());
    for (name, draft) in &drafts.by_name {
        let (template, complete) =
            Builder { draft, drafts: &drafts, behaviors, natives }.template(problems).unwrap_or_default();
        if !complete {
            partial.insert(name.clone());
        }
        if draft.is_abstract() { &mut unused } else { &mut spawnable }.insert(name.clone(), template);
    }
    for (name, draft) in &drafts.by_name {
        let Some((old, at)) = draft.own.get("was").and_then(|was| Some((was.text(problems)?, &was.at))) else {
            continue;
        };
        match spawnable.get_mut(name) {
            Some(template) => template.was = Some(drafts.names.rename(old, name, at, problems)),
            None => problems.add(at, format!("`{name}` is abstract, so it has no saved data for `was` to carry")),
        }
    }
    drafts.names.check_renames(|old| spawnable.contains_key(old), problems);
    for ancestor in spawnable.values().flat_map(|template| &template.ancestors) {
        unused.remove(ancestor);
    }
    Templates { drafts, spawnable, unused, partial }
}

impl Templates {
    /// Reports a `player` of `world.toml` that cannot be a character's template.
    pub fn check_player(&self, name: &str, at: &Spot, problems: &mut Problems) {
        let draft = self.drafts.by_name.get(name);
        let Some(template) = self.spawnable.get(name) else {
            if draft.is_some() {
                problems.add(at, format!("the player's template `{name}` is abstract, so it cannot be spawned"));
            } else if self.drafts.whole {
                let hint = problems.suggest(name, self.spawnable.keys());
                problems.add(at, format!("there is no template `{name}` in templates/*.toml{hint}"));
            }
            return;
        };
        if !self.partial.contains(name) && !template.behaviors.iter().any(|(behavior, _)| &**behavior == "player") {
            let at = draft.map_or(at, |draft| &draft.own.at);
            problems.add(at, format!("`{name}` is the player's template, so it needs `behaviors.player = {{}}`"));
        }
        if let Some(draft) = draft.filter(|_| template.global) {
            let at = &draft.merged.nearest(["global"]).at;
            problems.add(at, format!("`{name}` is the player's template, so it cannot be `global`"));
        }
    }
}

struct Builder<'a> {
    draft: &'a Draft,
    drafts: &'a Drafts,
    behaviors: &'a BTreeSet<Name>,
    natives: &'a Catalog,
}

impl Builder<'_> {
    /// The template, and whether it holds all that was written for it.
    fn template(&self, problems: &mut Problems) -> Option<(Template, bool)> {
        const KEYS: [&str; 7] = ["service", "extends", "abstract", "global", "was", "behaviors", "properties"];
        let raised = problems.raised();
        let fields = self.draft.merged.fields(&KEYS, problems)?;
        fields.get("abstract").and_then(|node| node.flag(problems));
        let behaviors = fields.get("behaviors").and_then(|node| node.table(problems)).unwrap_or_default();
        let properties = fields.entries("properties", MAX_PROPERTIES, problems);
        let tables = properties.iter().filter(|node| services::is_table(node));
        let readable = self.draft.whole && problems.raised() == raised;
        let template = Template {
            ancestors: self.draft.ancestors.clone(),
            global: fields.get("global").and_then(|node| node.flag(problems)).unwrap_or_default(),
            was: None,
            service: fields.get("service").and_then(|node| services::service(node, &self.draft.own.key, problems)),
            tables: tables.map(|node| (node.key.as_str().into(), services::table(node, problems))).collect(),
            behaviors: behaviors.iter().filter_map(|node| self.behavior(node, problems)).collect(),
            properties: self.properties(properties, readable, problems),
        };
        let attached = behaviors.iter().filter(|node| !is_dropped(node)).count();
        let complete = readable
            && template.behaviors.len() == attached
            && template.properties.len() + template.tables.len() == properties.len();
        Some((template, complete))
    }

    fn attaches(&self, behavior: &str) -> bool {
        self.draft.merged.get("behaviors").and_then(|all| all.get(behavior)).is_some_and(|node| !is_dropped(node))
    }

    fn behavior(&self, node: &Node, problems: &mut Problems) -> Option<(Name, Map)> {
        let Some(name) = self.behaviors.get(&*node.key) else {
            if self.wrote(node) {
                let (name, hint) = (&node.key, problems.suggest(&node.key, self.behaviors));
                problems.add(&node.at, format!("there is no behavior `{name}`, nor a file scripts/{name}.py{hint}"));
            }
            return None;
        };
        match node.value()? {
            Value::Object(settings) => Some((name.clone(), settings)),
            Value::Bool(false) => None,
            _ => node.read("a table of settings such as `{}`, or `false` to drop it", problems, |_| None),
        }
    }

    fn properties(&self, nodes: &[Node], readable: bool, problems: &mut Problems) -> BTreeMap<Name, Property> {
        let mut names = Names::new("property", Rule::Identifier);
        let mut all = BTreeMap::<Name, Property>::new();
        for node in nodes {
            let name = &*node.key;
            names.claim(name, &node.at, problems);
            if RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(name)) {
                problems.add(&node.at, format!("a property cannot be named `{name}`: every entity has that already"));
            } else if self.natives.contains(name) || self.attaches(name) {
                problems.add(&node.at, format!("a property cannot be named `{name}`: a behavior has that name"));
                continue;
            }
            if services::is_table(node) {
                continue;
            }
            let Some(fields) = self.fields(node, problems) else { continue };
            let was = node.get("was").and_then(|was| Some(names.rename(was.text(problems)?, name, &was.at, problems)));
            let property = properties::read(fields, problems);
            self.check_target(node, problems);
            if readable {
                self.check_complete(fields, property.as_ref(), nodes, problems);
            }
            all.extend(property.map(|property| (name.into(), Property { was, ..property })));
        }
        names.check_renames(|old| all.contains_key(old), problems);
        all
    }

    fn fields<'a>(&self, node: &'a Node, problems: &mut Problems) -> Option<Fields<'a>> {
        if let Body::Value(_) = node.body {
            let wanted = "a table such as `{ type = \"int\", default = 0 }`, or `{ default = 0 }` if it is inherited";
            return node.read(wanted, problems, |_| None);
        }
        node.fields(&properties::KEYS, problems)
    }

    fn check_target(&self, property: &Node, problems: &mut Problems) {
        let Some(of) = property.get("of").filter(|of| self.wrote(of) && self.drafts.whole) else { return };
        let exists = |target: &&str| *target == GROUND_ITEM || self.drafts.by_name.contains_key(*target);
        if let Some(target) = of.text(problems).filter(|target| !exists(target)) {
            let hint = problems.suggest(target, self.drafts.by_name.keys());
            problems.add(&of.at, format!("there is no template `{target}` for `{}` to refer to{hint}", property.key));
        }
    }

    fn check_complete(&self, fields: Fields, property: Option<&Property>, siblings: &[Node], problems: &mut Problems) {
        let (node, template) = (fields.node, &self.draft.own);
        let name = &node.key;
        if fields.lacks("type") && self.wrote(node) {
            let inherited = siblings.iter().filter(|other| !self.wrote(other)).map(|other| &other.key);
            let hint = problems.suggest(name, inherited);
            problems.add(&node.at, format!("the property `{name}` needs a `type`, as it inherits none{hint}"));
        }
        let needs_default = property.is_some_and(|property| !matches!(property.kind, PropertyType::Ref { .. }));
        let told_above = || {
            let mut above = self.draft.ancestors.iter().filter_map(|ancestor| self.drafts.by_name.get(ancestor));
            above.any(|above| {
                !above.is_abstract() && above.merged.get("properties").and_then(|all| all.get(name)).is_some()
            })
        };
        if needs_default && fields.lacks("default") && !self.draft.is_abstract() && !told_above() {
            let at = if self.wrote(node) { &node.at } else { &template.at };
            let message = format!("`{}` has no default for `{name}`; give one, or set `abstract = true`", template.key);
            problems.add(at, message);
        }
    }

    /// Whether this template wrote the key, rather than inherited it.
    fn wrote(&self, node: &Node) -> bool {
        node.at.generation == self.draft.ancestors.len()
    }
}

fn is_dropped(behavior: &Node) -> bool {
    matches!(behavior.body, Body::Value(Value::Bool(false)))
}
