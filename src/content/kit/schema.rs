//! Checks a world's settings for a module against the module's `[settings]`, and fills in the defaults.

use serde_json::json;

use crate::{
    content::{
        node::{Body, Node},
        problems::{Problems, Spot},
    },
    model::{Definitions, MAX_COUNT, Map, Value},
};

const KEYS: [&str; 9] = ["type", "default", "optional", "min", "max", "values", "of", "each", "fields"];

#[derive(Clone, Copy)]
enum Type {
    Int,
    Float,
    /// Two whole numbers, or one that stands for both.
    Range,
    Bool,
    Text,
    Enum,
    Item,
    Template,
    Zone,
    /// A zone and a tile of it.
    Place,
    /// A key of the module's setting `of`.
    Key,
    Goods,
    List,
    /// The world's own names, each with the same type. With `of`, the names have a type too.
    Map,
    Table,
}

const TYPES: [(&str, Type); 15] = [
    ("int", Type::Int),
    ("float", Type::Float),
    ("range", Type::Range),
    ("bool", Type::Bool),
    ("string", Type::Text),
    ("enum", Type::Enum),
    ("item", Type::Item),
    ("template", Type::Template),
    ("zone", Type::Zone),
    ("place", Type::Place),
    ("key", Type::Key),
    ("goods", Type::Goods),
    ("list", Type::List),
    ("map", Type::Map),
    ("table", Type::Table),
];

pub struct Checker<'a> {
    /// All that the world says of the module.
    pub module: &'a Node,
    pub world: &'a Definitions,
}

impl Checker<'_> {
    /// A table whose keys are the `fields`.
    pub fn table(&self, fields: Option<&Node>, node: &Node, problems: &mut Problems) -> Map {
        let fields = fields.and_then(|fields| fields.table(problems)).unwrap_or_default();
        let known: Vec<_> = fields.iter().map(|field| &*field.key).collect();
        let Some(written) = node.fields(&known, problems) else { return Map::new() };
        let entries = fields.iter().filter_map(|field| {
            let default = || field.get("default")?.value().map(|value| node_of(&field.key, value, &node.at));
            let value = match written.get(&field.key).cloned().or_else(default) {
                Some(given) => self.value(field, &given, problems)?,
                None if field.get("optional").and_then(|flag| flag.flag(problems)) == Some(true) => Value::Null,
                None if written.lacks(&field.key) => {
                    problems.add(&node.at, format!("`{}` needs `{}`", node.key, field.key));
                    return None;
                }
                None => return None,
            };
            Some((field.key.clone(), value))
        });
        entries.collect()
    }

    fn value(&self, schema: &Node, node: &Node, problems: &mut Problems) -> Option<Value> {
        let fields = schema.fields(&KEYS, problems)?;
        let kind = fields.need("type", "\"int\"", problems)?.choice(&TYPES, problems)?;
        let bound = |key| schema.get(key)?.value()?.as_f64();
        let (min, max) = (bound("min").unwrap_or(0.0), bound("max").unwrap_or(MAX_COUNT as f64));
        let in_range = |value: &&Value| value.as_f64().is_some_and(|number| (min..=max).contains(&number));
        Some(match kind {
            Type::Int => {
                let wanted = format!("a whole number from {min} to {max}");
                node.read(&wanted, problems, |value| Some(value).filter(in_range)?.as_i64())?.into()
            }
            Type::Float => {
                let wanted = format!("a number from {min} to {max}");
                node.read(&wanted, problems, |value| Some(value).filter(in_range)?.as_f64())?.into()
            }
            Type::Range => {
                let wanted = format!("a whole number from {min} to {max}, or two such as `[least, most]`");
                let ends = |value: &Value| {
                    let ends = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                    let [least, most] = [ends.first(), ends.last()].map(|end| end.filter(in_range)?.as_i64());
                    (ends.len() <= 2 && least? <= most?).then_some([least?, most?])
                };
                node.read(&wanted, problems, ends)?.into()
            }
            Type::Bool => node.flag(problems)?.into(),
            Type::Text => node.text(problems)?.into(),
            Type::Enum => {
                let values =
                    fields.need("values", "[\"on\", \"off\"]", problems)?.read("a list", problems, Value::as_array)?;
                let choices: Vec<_> = values.iter().filter_map(Value::as_str).map(|word| (word, word)).collect();
                node.choice(&choices, problems)?.into()
            }
            Type::Item | Type::Template | Type::Zone | Type::Key => {
                let name = node.text(problems)?;
                self.check_name(kind, schema, name, node, problems);
                name.into()
            }
            Type::Place => self.place(schema, node, problems)?,
            Type::Goods => self.map(node, Some(Type::Item), schema, problems, |count, problems| {
                Some(count.whole(1..=MAX_COUNT, problems)?.into())
            })?,
            Type::Map => {
                let each = fields.need("each", "{ type = \"int\" }", problems)?;
                let names = fields.get("of").and_then(|of| of.choice(&TYPES, problems));
                self.map(node, names, schema, problems, |entry, problems| self.value(each, entry, problems))?
            }
            Type::List => {
                let each = fields.need("each", "{ type = \"int\" }", problems)?;
                let wanted = format!("a list of {min} or more entries");
                let list =
                    node.read(&wanted, problems, |value| value.as_array().filter(|list| list.len() as f64 >= min))?;
                let entries = list.iter().map(|entry| node_of(&node.key, entry.clone(), &node.at));
                entries.filter_map(|entry| self.value(each, &entry, problems)).collect()
            }
            Type::Table => self.table(schema.get("fields"), node, problems).into(),
        })
    }

    fn place(&self, schema: &Node, node: &Node, problems: &mut Problems) -> Option<Value> {
        let fields = node.fields(&["zone", "x", "y"], problems)?;
        let zone = fields.need("zone", "\"town\"", problems)?.text(problems)?;
        self.check_name(Type::Zone, schema, zone, node, problems);
        let (width, height) = *self.world.zones.get(zone)?;
        let [x, y] = [("x", width), ("y", height)]
            .map(|(key, side)| fields.need(key, "3", problems)?.whole(0..=u64::from(side).saturating_sub(1), problems));
        Some(json!({ "zone": zone, "x": x?, "y": y? }))
    }

    fn map(
        &self,
        node: &Node,
        names: Option<Type>,
        schema: &Node,
        problems: &mut Problems,
        each: impl Fn(&Node, &mut Problems) -> Option<Value>,
    ) -> Option<Value> {
        let entries = node.table(problems)?.iter().filter_map(|entry| {
            names.inspect(|kind| self.check_name(*kind, schema, &entry.key, entry, problems));
            Some((entry.key.clone(), each(entry, problems)?))
        });
        Some(Value::Object(entries.collect()))
    }

    fn check_name(&self, kind: Type, schema: &Node, name: &str, node: &Node, problems: &mut Problems) {
        let fault = match kind {
            Type::Item => self.world.item(name).err(),
            Type::Template => self.world.check_kind(name).err(),
            Type::Zone if !self.world.zones.contains_key(name) => {
                Some(format!("there is no zone `{name}`{}", problems.suggest(name, self.world.zones.keys())))
            }
            Type::Key => {
                let of = schema.get("of").and_then(|of| of.text(problems)).unwrap_or_default();
                let keys =
                    || self.module.get(of).map(Node::children).unwrap_or_default().iter().map(|entry| &entry.key);
                let missing = || format!("there is no `{name}` in `{of}`{}", problems.suggest(name, keys()));
                keys().all(|key| key != name).then(missing)
            }
            _ => None,
        };
        if let Some(fault) = fault {
            problems.add(&node.at, format!("`{}` of the module `{}` is wrong: {fault}", node.key, self.module.key));
        }
    }
}

/// A default, or an entry of a list, has no line of its own.
fn node_of(key: &str, value: Value, at: &Spot) -> Node {
    let body = match value {
        Value::Object(entries) => {
            Body::Table(entries.into_iter().map(|(key, value)| node_of(&key, value, at)).collect())
        }
        value => Body::Value(value),
    };
    Node { key: key.into(), at: at.clone(), body }
}
