//! What a panel's body may hold.

use crate::model::{Audience, Definitions, Map, Value, describe, suggest};
use crate::script::python::Data;

#[derive(Clone, Copy)]
enum Form {
    Text,
    Flag,
    Number,
    /// A whole number, 1 or more.
    Size,
    /// A string, a number or a flag.
    Plain,
    Word(&'static [&'static str]),
    Item,
    Dict,
    Each(&'static Form),
    Elements,
    Tabs,
}

use Form::*;

/// The first key names the kind, and so many of the keys must be there.
type Shape = (usize, &'static [(&'static str, Form)]);

const INPUT_TYPES: [&str; 6] = ["str", "int", "float", "bool", "item", "items"];
const TAB: Shape = (2, &[("tab", Text), ("body", Elements)]);
const ELEMENTS: [Shape; 11] = [
    (1, &[("text", Text), ("style", Word(&["heading", "dim", "good", "bad"]))]),
    (1, &[("item", Item), ("count", Number), ("id", Text), ("data", Dict)]),
    (3, &[("bar", Text), ("value", Number), ("max", Number)]),
    (1, &[("picture", Text), ("label", Text)]),
    (1, &[("row", Elements)]),
    (1, &[("column", Elements)]),
    (1, &[("list", Elements), ("page", Size)]),
    (1, &[("tabs", Tabs)]),
    (
        1,
        &[
            ("input", Text),
            ("type", Word(&INPUT_TYPES)),
            ("label", Text),
            ("value", Plain),
            ("min", Number),
            ("max", Number),
            ("optional", Flag),
        ],
    ),
    (2, &[("choice", Text), ("options", Each(&Plain)), ("label", Text), ("value", Plain)]),
    (
        2,
        &[
            ("button", Text),
            ("request", Text),
            ("args", Dict),
            ("inputs", Each(&Text)),
            ("disabled", Flag),
            ("confirm", Text),
            ("on_tile", Text),
        ],
    ),
];

/// The body as clients get it, or what is wrong and where. An element or a key that is `None` is left out.
pub fn body(given: Data, world: &Definitions) -> Result<Vec<Value>, String> {
    elements(given, "body", world)
}

fn list(given: Data, at: &str) -> Result<impl Iterator<Item = (Data, String)>, String> {
    let Data::List(entries) = given else { return Err(format!("`{at}` must be a list, not {}", given.describe())) };
    let numbered = entries.into_iter().enumerate().filter(|(_, entry)| *entry != Data::None);
    Ok(numbered.map(move |(index, entry)| (entry, format!("{at}[{index}]"))))
}

fn elements(given: Data, at: &str, world: &Definitions) -> Result<Vec<Value>, String> {
    let element = |(given, at): (Data, String)| match given {
        Data::Text(text) => Ok(text.into()),
        given => shaped(given, &ELEMENTS, &at, world),
    };
    list(given, at)?.map(element).collect()
}

fn shaped(given: Data, shapes: &[Shape], at: &str, world: &Definitions) -> Result<Value, String> {
    let kinds = || shapes.iter().map(|(_, keys)| format!("`{}`", keys[0].0)).collect::<Vec<_>>().join(", ");
    let Data::Dict(pairs) = given else {
        return Err(format!("`{at}` must be a dict with one of {}, not {}", kinds(), given.describe()));
    };
    let has = |wanted: &str| pairs.iter().any(|(key, _)| matches!(key, Data::Text(key) if key == wanted));
    let Some((needed, keys)) = shapes.iter().find(|(_, keys)| has(keys[0].0)) else {
        return Err(format!("`{at}` must have one of the keys {}", kinds()));
    };
    let mut element = Map::new();
    for (key, value) in pairs.into_iter().filter(|(_, value)| *value != Data::None) {
        let key = if let Data::Text(key) = key { key } else { key.describe() };
        let Some((_, form)) = keys.iter().find(|(known, _)| *known == key) else {
            let hint = suggest(&key, keys.iter().map(|(known, _)| known));
            return Err(format!("`{at}` is a `{}`, which has no `{key}`{hint}", keys[0].0));
        };
        match (form, value) {
            (Item, Data::Record(_, fields)) => element.extend(entry(fields, world)?),
            (form, value) => drop(element.insert(key.clone(), read(*form, value, &format!("{at}.{key}"), world)?)),
        }
    }
    match keys[..*needed].iter().find(|(key, _)| !element.contains_key(*key)) {
        Some((key, _)) => Err(format!("`{at}` needs `{key}`")),
        None => Ok(element.into()),
    }
}

/// One of `entity.items()` as a bag's entry, with only its public data.
pub fn entry(fields: Vec<(String, Data)>, world: &Definitions) -> Result<Map, String> {
    let mut data: Map =
        fields.into_iter().map(|(name, it)| Ok((name, it.into_json()?))).collect::<Result<_, String>>()?;
    let mut entry: Map = ["item", "count", "id"].into_iter().filter_map(|key| data.remove_entry(key)).collect();
    entry.retain(|_, value| !value.is_null());
    let item = world.item(entry.get("item").and_then(Value::as_str).unwrap_or_default())?;
    if item.is_unique() {
        data.retain(|name, _| item.properties.get(name.as_str()).is_some_and(|it| it.sync == Audience::Public));
        entry.insert("data".into(), data.into());
    }
    Ok(entry)
}

fn read(form: Form, given: Data, at: &str, world: &Definitions) -> Result<Value, String> {
    match form {
        Elements => return elements(given, at, world).map(Value::from),
        Tabs => return list(given, at)?.map(|(tab, at)| shaped(tab, &[TAB], &at, world)).collect(),
        Each(form) => return list(given, at)?.map(|(entry, at)| read(*form, entry, &at, world)).collect(),
        _ => {}
    }
    let value = given.into_json().map_err(|why| format!("`{at}` {why}"))?;
    let wanted = match (form, &value) {
        (Item, Value::String(item)) => {
            return world.item(item).map(|_| value.clone()).map_err(|why| format!("`{at}`: {why}"));
        }
        (Text | Item, _) if !value.is_string() => "a string".into(),
        (Flag, _) if !value.is_boolean() => "True or False".into(),
        (Number, _) if !value.is_number() => "a number".into(),
        (Size, _) if value.as_u64().is_none_or(|size| size == 0) => "a whole number, 1 or more".into(),
        (Plain, Value::Array(_) | Value::Object(_)) => "a string, a number, True or False".into(),
        (Dict, _) if !value.is_object() => "a dict".into(),
        (Word(words), _) if !words.iter().any(|word| value == *word) => format!("one of {}", words.join(", ")),
        _ => return Ok(value),
    };
    Err(format!("`{at}` must be {wanted}, not {}", describe(&value)))
}
