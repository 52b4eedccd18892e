use serde::{Deserialize, Serialize};

use super::{Id, Name, Value, suggest};

/// Property values by name. One that is absent has its template's default.
pub type Values = std::collections::BTreeMap<Name, Value>;

/// The most that one property's value may weigh, about its bytes as JSON.
pub const MAX_VALUE_BYTES: usize = 65_536;

/// How deep lists and maps may nest in one value.
pub const MAX_VALUE_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum PropertyType {
    Int,
    Float,
    Bool,
    String,
    Enum {
        values: Vec<String>,
    },
    /// Holds null, or the id of an instance of `of` or of a template that extends it.
    Ref {
        of: Name,
    },
    List,
    Map,
}

/// Who is told a property's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    #[default]
    Public,
    Owner,
    Server,
    /// Sent once in the definitions, and never held per entity.
    Client,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Authority {
    #[default]
    Server,
    Client,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    Low,
    #[default]
    Normal,
    High,
}

/// A property of a spawnable template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Property {
    #[serde(flatten)]
    pub kind: PropertyType,
    pub default: Value,
    /// Bounds a number's value, or the length of a string, list or map.
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Given when an instance is made, and never changed after.
    #[serde(rename = "const")]
    pub constant: bool,
    pub sync: Audience,
    pub authority: Authority,
    pub every_ms: u64,
    pub priority: Priority,
    pub save: bool,
    pub was: Option<Name>,
}

impl Property {
    /// A public, unsaved property with no bounds.
    pub fn new(kind: PropertyType, default: Value) -> Self {
        Self {
            kind,
            default,
            min: None,
            max: None,
            constant: false,
            sync: Audience::default(),
            authority: Authority::default(),
            every_ms: 0,
            priority: Priority::default(),
            save: false,
            was: None,
        }
    }

    /// The value as this property holds it, or what is wrong, worded to follow the property's name.
    pub fn admit(&self, value: Value) -> Result<Value, String> {
        check_size(&value)?;
        let wrong = |wanted: &str| Err(format!("must be {wanted}, not {}", describe(&value)));
        let measure = match (&self.kind, &value) {
            (PropertyType::Int, Value::Number(n)) if n.is_i64() => n.as_f64(),
            (PropertyType::Int, _) => return wrong("a whole number"),
            (PropertyType::Float, Value::Number(n)) => n.as_f64(),
            (PropertyType::Float, _) => return wrong("a number"),
            (PropertyType::Bool, Value::Bool(_)) => None,
            (PropertyType::Bool, _) => return wrong("true or false"),
            (PropertyType::String, Value::String(text)) => Some(text.chars().count() as f64),
            (PropertyType::String, _) => return wrong("a string"),
            (PropertyType::Enum { values }, Value::String(text)) if values.contains(text) => None,
            (PropertyType::Enum { values }, other) => {
                let hint = suggest(other.as_str().unwrap_or_default(), values);
                return Err(format!("must be one of {}, not {}{hint}", values.join(", "), describe(other)));
            }
            (PropertyType::Ref { .. }, Value::Null) => None,
            (PropertyType::Ref { .. }, Value::String(id)) if id.parse::<Id>().is_ok() => None,
            (PropertyType::Ref { of }, _) => return wrong(&format!("null or the id of a `{of}`")),
            (PropertyType::List, Value::Array(list)) => Some(list.len() as f64),
            (PropertyType::List, _) => return wrong("a list"),
            (PropertyType::Map, Value::Object(map)) => Some(map.len() as f64),
            (PropertyType::Map, _) => return wrong("a map"),
        };
        let Some(measure) = measure else { return Ok(value) };
        let must = if value.is_number() { "must be" } else { "must have a length of" };
        match (self.min, self.max) {
            (Some(min), _) if measure < min => Err(format!("{must} at least {min}, not {measure}")),
            (_, Some(max)) if measure > max => Err(format!("{must} at most {max}, not {measure}")),
            _ if self.kind == PropertyType::Float => Ok(measure.into()),
            _ => Ok(value),
        }
    }
}

/// Refuses a value that is too big or too deep to keep, or that PostgreSQL could not store.
pub fn check_size(value: &Value) -> Result<(), String> {
    fn weigh(value: &Value, depth: usize, total: &mut usize) -> Result<(), String> {
        let text = |text: &str, total: &mut usize| {
            *total += text.len();
            if text.contains('\0') { Err("must not hold a NUL character".to_owned()) } else { Ok(()) }
        };
        *total += 2;
        match value {
            _ if depth > MAX_VALUE_DEPTH => return Err(format!("must not nest deeper than {MAX_VALUE_DEPTH}")),
            Value::String(string) => text(string, total)?,
            Value::Array(list) => list.iter().try_for_each(|item| weigh(item, depth + 1, total))?,
            Value::Object(map) => map.iter().try_for_each(|(key, item)| {
                text(key, total)?;
                weigh(item, depth + 1, total)
            })?,
            _ => *total += 2,
        }
        if *total > MAX_VALUE_BYTES { Err(format!("must not be larger than {MAX_VALUE_BYTES} bytes")) } else { Ok(()) }
    }
    weigh(value, 0, &mut 0)
}

/// A value, short enough for a message.
pub fn describe(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "a map".into(),
        Value::String(text) if text.len() > 40 => "a long string".into(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_held_to_its_type_and_bounds() {
        let level = Property { min: Some(1.0), max: Some(9.0), ..Property::new(PropertyType::Int, json!(1)) };
        assert_eq!(level.admit(json!(9)), Ok(json!(9)));
        assert_eq!(level.admit(json!(10)).unwrap_err(), "must be at most 9, not 10");
        assert_eq!(level.admit(json!(1.5)).unwrap_err(), "must be a whole number, not 1.5");
        assert_eq!(level.admit(json!(true)).unwrap_err(), "must be a whole number, not true");
        assert_eq!(Property::new(PropertyType::Float, json!(0.0)).admit(json!(2)), Ok(json!(2.0)));
    }

    #[test]
    fn a_value_is_bounded_in_size_and_depth() {
        let deep = (0..40).fold(json!(1), |inner, _| json!([inner]));
        assert!(check_size(&deep).unwrap_err().contains("nest"));
        assert!(check_size(&json!("x".repeat(70_000))).unwrap_err().contains("larger"));
        assert!(check_size(&json!(vec![0; 1000])).is_ok());
    }
}
