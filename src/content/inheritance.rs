//! Finds the templates in `templates/*.toml`, and lays each over the one that it extends.

use std::collections::BTreeMap;

use super::{
    document::Document,
    names::{Names, Rule},
    node::{Body, Node},
    problems::Problems,
    source::Source,
};
use crate::model::{GROUND_ITEM, Name, Value};

pub const MAX_TEMPLATES: usize = 10_000;

/// The most templates that may lie above one.
pub const MAX_ANCESTORS: usize = 64;

/// The most that all templates may weigh with what they inherit, about their bytes in memory.
pub const MAX_MERGED_BYTES: usize = 256 << 20;

/// A template's tables, before their keys are given meaning.
pub struct Draft {
    /// As written.
    pub own: Node,
    /// With all that it inherits.
    pub merged: Node,
    /// Nearest first.
    pub ancestors: Vec<Name>,
    /// False when some of what it should hold could not be read or found.
    pub whole: bool,
}

impl Draft {
    pub fn is_abstract(&self) -> bool {
        self.own.get("abstract").is_some_and(|flag| matches!(flag.body, Body::Value(Value::Bool(true))))
    }
}

pub struct Drafts {
    pub by_name: BTreeMap<Name, Draft>,
    /// False when a file could not be read, so that a template which seems missing may not be.
    pub whole: bool,
    pub names: Names,
}

/// `amend` may add to each template as it was written.
pub fn read(source: &mut Source, amend: impl Fn(&mut Node), problems: &mut Problems) -> Drafts {
    let mut drafts = Drafts { by_name: BTreeMap::new(), whole: true, names: Names::new("template", Rule::Identifier) };
    let mut written = gather(source, &mut drafts, problems);
    written.values_mut().filter(|node| matches!(node.body, Body::Table(_))).for_each(amend);
    let lines: BTreeMap<_, _> = written.keys().map(|name| (name, lineage(name, &written))).collect();
    let mut parents_first: Vec<_> = lines.iter().collect();
    parents_first.sort_by_key(|(_, line)| line.as_ref().map_or(0, Vec::len));

    let mut total = 0;
    for (&name, line) in parents_first {
        let mut own = written[name].clone();
        if let Err(gap) = line {
            gap.report(&own, &written, drafts.whole, problems);
        }
        let ancestors = line.clone().unwrap_or_default();
        own.set_generation(ancestors.len());
        let parent = ancestors.first().and_then(|parent| drafts.by_name.get(parent));
        let merged = parent.map_or_else(|| own.clone(), |parent| inherit(&parent.merged, &own));
        total += weigh(&merged);
        if total > MAX_MERGED_BYTES {
            problems.add(&own.at, format!("with all they inherit, the templates pass {MAX_MERGED_BYTES} bytes"));
            drafts.whole = false;
            break;
        }
        let whole = line.is_ok() && matches!(own.body, Body::Table(_)) && parent.is_none_or(|parent| parent.whole);
        drafts.by_name.insert(name.clone(), Draft { own, merged, ancestors, whole });
    }
    drafts
}

fn gather(source: &mut Source, drafts: &mut Drafts, problems: &mut Problems) -> BTreeMap<Name, Node> {
    let mut written = BTreeMap::new();
    for path in source.list("templates", "toml", problems) {
        let document = source.read(&path, problems).map(|text| Document::parse(&path, &text, problems));
        drafts.whole &= document.as_ref().is_some_and(|document| document.whole);
        for node in document.iter().flat_map(|document| document.root.children()) {
            if written.len() == MAX_TEMPLATES {
                problems.add(&node.at, format!("a world may have at most {MAX_TEMPLATES} templates"));
                drafts.whole = false;
                return written;
            }
            let is_stray = matches!(node.body, Body::Value(_)) || ["behaviors", "properties"].contains(&&*node.key);
            if is_stray {
                problems.add(&node.at, format!("`{}` must be inside a template, below a line like `[oak]`", node.key));
            } else if node.key.eq_ignore_ascii_case(GROUND_ITEM) {
                problems.add(&node.at, format!("the template `{GROUND_ITEM}` is built in; choose another name"));
            } else if matches!(node.body, Body::Broken) {
                written.entry(node.key.as_str().into()).or_insert_with(|| node.clone());
            } else if drafts.names.claim(&node.key, &node.at, problems) {
                written.insert(node.key.as_str().into(), node.clone());
            }
        }
    }
    written
}

/// Why a template's ancestors cannot be listed.
#[derive(Clone)]
enum Gap {
    /// Its own `extends` names nothing.
    NoParent,
    /// It is the first, by name, of these that extend each other.
    Circle(Vec<Name>),
    /// It has too many, or is in a circle too long to see.
    TooDeep,
    /// The fault is reported at another template.
    Elsewhere,
}

fn lineage(name: &Name, written: &BTreeMap<Name, Node>) -> Result<Vec<Name>, Gap> {
    let mut ancestors: Vec<Name> = Vec::new();
    let mut node = &written[name];
    while let Some(extends) = node.get("extends") {
        let parent = if let Body::Value(Value::String(parent)) = &extends.body { Some(&**parent) } else { None };
        let Some((parent, parent_node)) = parent.and_then(|parent| written.get_key_value(parent)) else {
            return Err(if ancestors.is_empty() { Gap::NoParent } else { Gap::Elsewhere });
        };
        if parent == name {
            let is_first = ancestors.iter().all(|other| name < other);
            return Err(if is_first { Gap::Circle(ancestors) } else { Gap::Elsewhere });
        }
        if ancestors.contains(parent) {
            return Err(Gap::Elsewhere);
        }
        if ancestors.len() == MAX_ANCESTORS {
            return Err(Gap::TooDeep);
        }
        ancestors.push(parent.clone());
        node = parent_node;
    }
    Ok(ancestors)
}

impl Gap {
    fn report(&self, own: &Node, written: &BTreeMap<Name, Node>, all_read: bool, problems: &mut Problems) {
        let (name, extends) = (&own.key, own.nearest(["extends"]));
        let message = match self {
            Self::NoParent => match extends.read("the name of one template", problems, Value::as_str) {
                Some(GROUND_ITEM) => format!("`{GROUND_ITEM}` cannot be extended; give `{name}` the behavior `pickup`"),
                Some(parent) if all_read => {
                    let others = written.keys().filter(|other| ***other != **name);
                    format!("there is no template `{parent}` to extend{}", problems.suggest(parent, others))
                }
                _ => return,
            },
            Self::Circle(others) => {
                let steps: String = others.iter().map(|other| format!("`{other}`, which extends ")).collect();
                format!("templates extend each other in a cycle: `{name}` extends {steps}`{name}`")
            }
            Self::TooDeep => format!("`{name}` is too deep: at most {MAX_ANCESTORS} templates may lie above one"),
            Self::Elsewhere => return,
        };
        problems.add(&extends.at, message);
    }
}

fn inherit(parent: &Node, own: &Node) -> Node {
    let mut merged = Node { key: own.key.clone(), at: own.at.clone(), body: parent.body.clone() };
    merged.remove(&["abstract", "extends", "was"]);
    // TOML cannot unset a key, so a new type sheds the keys that only made sense for the old one.
    for property in own.get("properties").map(Node::children).unwrap_or_default() {
        let Some(kind) = property.get("type").map(Node::value) else { continue };
        let inherited = merged.get_mut("properties").and_then(|properties| properties.get_mut(&property.key));
        if let Some(inherited) = inherited.filter(|old| old.get("type").is_some_and(|old| old.value() != kind)) {
            inherited.remove(&["values", "of"]);
        }
    }
    merged.merge(own.clone());
    merged
}

fn weigh(node: &Node) -> usize {
    fn weigh_value(value: &Value) -> usize {
        size_of::<Value>()
            + match value {
                Value::String(text) => text.len(),
                Value::Array(list) => list.iter().map(weigh_value).sum(),
                Value::Object(map) => map.iter().map(|(key, item)| key.len() + weigh_value(item)).sum(),
                _ => 0,
            }
    }
    let value = if let Body::Value(value) = &node.body { weigh_value(value) } else { 0 };
    size_of::<Node>() + node.key.len() + value + node.children().iter().map(weigh).sum::<usize>()
}
