//! Reads a map object's custom properties as the values of an instance.

use std::collections::BTreeMap;

use super::document::parse_value;
use crate::{
    entity::Rules,
    model::{Id, MAX_VALUE_DEPTH, Map, Name, Property, PropertyType, Tile, Value},
};

/// The values by path as the template takes them, and what is wrong with them.
pub fn values(rules: &Rules, template: &str, given: Vec<(&str, Value)>) -> (Map, Vec<String>) {
    let properties = &rules.definitions.templates[template].properties;
    let (mut set, mut faults) = (Map::new(), Vec::new());
    for (path, value) in given {
        let (head, inner) = path.split_once('.').map_or((path, None), |(head, inner)| (head, Some(inner)));
        match (properties.get(head), inner) {
            (Some(Property { kind: PropertyType::Map, default, .. }), Some(inner)) => {
                let whole = set.entry(head).or_insert_with(|| default.clone());
                faults.extend(
                    put(whole, inner, value).is_none().then(|| format!("`{path}` is inside what is not a map")),
                );
            }
            (Some(_), Some(_)) => faults.push(format!("`{path}` names a part of `{head}`, which is not a map")),
            (Some(Property { kind: PropertyType::String | PropertyType::Enum { .. }, .. }), None) => {
                set.insert(path.into(), value);
            }
            (Some(_), None) => drop(set.insert(path.into(), spelt(&value).unwrap_or(value))),
            (None, _) => drop(set.insert(path.into(), setting(rules, template, path, value))),
        }
    }
    if check(rules, template, &set).is_err() {
        faults.extend(all_faults(rules, template, &set));
    }
    (set, faults)
}

/// Tiled leaves out the members of a class that were not changed, so a part is laid over the default.
fn put(whole: &mut Value, path: &str, value: Value) -> Option<()> {
    let mut slot = whole;
    for key in path.splitn(MAX_VALUE_DEPTH + 2, '.') {
        if slot.is_null() {
            *slot = Map::new().into();
        }
        slot = slot.as_object_mut()?.entry(key).or_insert(Value::Null);
    }
    *slot = value;
    Some(())
}

/// A setting's type is told by the value that it has in the template, or failing that by trying.
fn setting(rules: &Rules, template: &str, path: &str, value: Value) -> Value {
    let Some((spelt, (behavior, key))) = spelt(&value).zip(path.split_once('.')) else { return value };
    let settings = rules.settings(template);
    let current = settings.iter().find(|(name, _)| &**name == behavior).and_then(|(_, settings)| settings.get(key));
    match current {
        Some(Value::String(_)) => value,
        None | Some(Value::Null) if rules.check_set(template, path, &value).is_ok() => value,
        _ => spelt,
    }
}

/// What a value spells. Tiled gives a list or a map as a string, and so it does any value whose type was not chosen.
fn spelt(value: &Value) -> Option<Value> {
    let spelt = match value {
        Value::String(text) => match text.trim() {
            word if word.eq_ignore_ascii_case("true") => true.into(),
            word if word.eq_ignore_ascii_case("false") => false.into(),
            text => serde_json::from_str(text).ok().or_else(|| parse_value(text))?,
        },
        // Tiled's `int` has 32 bits, so a larger whole number can only be a `float`.
        Value::Number(number) if number.is_f64() => {
            (number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 2f64.powi(53))? as i64).into()
        }
        _ => return None,
    };
    Some(spelt).filter(|spelt: &Value| !spelt.is_null() && !spelt.is_string())
}

fn check(rules: &Rules, template: &str, set: &Map) -> Result<(), String> {
    let id: Id = "0-0".parse()?;
    rules.instance(id, template, Name::default(), Tile::default(), set).map(drop)
}

/// One behavior's settings are judged together, since a portal's `x` only makes sense with its `zone`.
fn all_faults(rules: &Rules, template: &str, set: &Map) -> Vec<String> {
    let mut groups = BTreeMap::<&str, Map>::new();
    for (path, value) in set {
        groups.entry(path.split('.').next().unwrap_or(path)).or_default().insert(path.clone(), value.clone());
    }
    let mut faults = Vec::new();
    for mut group in groups.into_values() {
        while let Err(fault) = check(rules, template, &group) {
            let blamed = group.keys().find(|path| fault.starts_with(&format!("`{path}`"))).cloned();
            faults.push(fault);
            if blamed.and_then(|path| group.remove(&path)).is_none() || faults.len() >= MAX_FAULTS_TOLD {
                break;
            }
        }
    }
    faults
}

/// For one object. Each costs another check of all its settings.
const MAX_FAULTS_TOLD: usize = 32;
