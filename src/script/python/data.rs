//! The values that pass between Python and the server.

use std::{collections::VecDeque, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::model::{Id, MAX_DURATION, Map, Millis, Name, Tile, Value};

/// An object whose attributes and methods the host serves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Entity(Id),
    /// One behavior of an entity, as in `self.solid`, or one of its tables.
    Part(Id, Name),
    /// A test's `world`.
    World,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    /// A list, tuple or set.
    List(Vec<Data>),
    /// Only given to scripts. One that they give is a [`Data::List`].
    Tuple(Vec<Data>),
    Dict(Vec<(Data, Data)>),
    Entity {
        id: Id,
        template: Name,
    },
    Part(Id, Name),
    /// A table of an entity's. Its rows are the attributes of a [`Target::Part`].
    Table(Id, Name),
    World,
    /// An object of some class, with attributes that cannot be assigned.
    Record(Name, Vec<(String, Data)>),
    /// An object that is false, with this `reason`, and an empty `made`.
    Failed(String),
    /// A method that is read and not yet called, as in `key=self.distance_to`.
    Method(Target, String),
    /// What the server has no form for, described.
    Other(String),
}

/// An exception for the host to raise in Python.
#[derive(Clone, Debug, PartialEq)]
pub enum Raise {
    Type(String),
    Value(String),
    Attribute(String),
    Runtime(String),
    /// Ends the run, whatever `except` is around it.
    Fatal(String),
}

impl From<String> for Raise {
    fn from(message: String) -> Self {
        Self::Value(message)
    }
}

impl From<&Value> for Data {
    fn from(value: &Value) -> Self {
        Self::decode(value, &|_| None)
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Data>> From<Option<T>> for Data {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl Data {
    /// From JSON, where `special` may claim an object.
    pub fn decode(value: &Value, special: &impl Fn(&Map) -> Option<Self>) -> Self {
        match value {
            Value::Null => Self::None,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(n) => n.as_i64().map_or_else(|| Self::Float(n.as_f64().unwrap_or(f64::NAN)), Self::Int),
            Value::String(text) => Self::Text(text.clone()),
            Value::Array(items) => Self::List(items.iter().map(|item| Self::decode(item, special)).collect()),
            Value::Object(map) => special(map).unwrap_or_else(|| {
                Self::Dict(map.iter().map(|(key, item)| (key.as_str().into(), Self::decode(item, special))).collect())
            }),
        }
    }

    /// To JSON, where `entity` gives an entity's form. An error is worded to follow the value's name.
    pub fn encode(self, entity: &impl Fn(Id, &str) -> Result<Value, String>) -> Result<Value, String> {
        Ok(match self {
            Self::None => Value::Null,
            Self::Bool(flag) => flag.into(),
            Self::Int(number) => number.into(),
            Self::Float(number) if number.is_finite() => number.into(),
            Self::Text(text) => text.into(),
            Self::List(items) | Self::Tuple(items) => {
                items.into_iter().map(|item| item.encode(entity)).collect::<Result<_, _>>()?
            }
            Self::Dict(pairs) => {
                let entry = |(key, item): (Self, Self)| match key {
                    Self::Text(key) => Ok((key, item.encode(entity)?)),
                    key => Err(format!("must have strings for keys, not {}", key.describe())),
                };
                pairs.into_iter().map(entry).collect::<Result<Map, _>>()?.into()
            }
            Self::Entity { id, template } => entity(id, &template)?,
            other => return Err(format!("cannot hold {}", other.describe())),
        })
    }

    /// To JSON, with each entity as its id.
    pub fn into_json(self) -> Result<Value, String> {
        self.encode(&|id, _| Ok(id.to_string().into()))
    }

    /// To what a property holds. An entity inside a list would come back as a string, and so is refused.
    pub fn into_stored(self) -> Result<Value, String> {
        match self {
            Self::Entity { .. } => self.into_json(),
            _ => self.encode(&|_, _| Err("cannot hold an entity; keep its `id`".into())),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::None => "None".into(),
            Self::Bool(flag) => if *flag { "True" } else { "False" }.into(),
            Self::Int(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Text(text) if text.len() > 40 => "a long string".into(),
            Self::Text(text) => format!("{text:?}"),
            Self::List(_) | Self::Tuple(_) => "a list".into(),
            Self::Dict(_) => "a dict".into(),
            Self::Entity { template, .. } => format!("an entity (`{template}`)"),
            Self::Part(_, name) => format!("the behavior `{name}`"),
            Self::Table(_, name) => format!("the table `{name}`"),
            Self::World => "the world".into(),
            Self::Record(class, _) => format!("an object (`{class}`)"),
            Self::Failed(reason) => format!("a failure (`{reason}`)"),
            Self::Method(..) => "a function".into(),
            Self::Other(what) => what.clone(),
        }
    }

    /// About the steps that it costs to pass.
    pub(super) fn weight(&self) -> u64 {
        match self {
            Self::Text(text) => 1 + text.len() as u64 / 64,
            Self::List(items) | Self::Tuple(items) => 1 + items.iter().map(Self::weight).sum::<u64>(),
            Self::Dict(pairs) => 1 + pairs.iter().map(|(key, item)| key.weight() + item.weight()).sum::<u64>(),
            Self::Record(_, fields) => 1 + fields.iter().map(|(_, item)| 1 + item.weight()).sum::<u64>(),
            Self::Entity { .. } => 10,
            _ => 1,
        }
    }
}

/// One call's arguments, taken in the order of the function's parameters.
pub struct Arguments {
    pub function: String,
    /// Its file and line, for a call that moves items.
    pub at: Option<crate::model::Name>,
    pub(super) positional: VecDeque<Data>,
    pub(super) named: Vec<(String, Data)>,
}

impl Arguments {
    pub(super) fn none(function: &str) -> Self {
        Self { function: function.into(), at: None, positional: VecDeque::new(), named: Vec::new() }
    }

    /// An argument that was left out is `None`.
    pub fn optional(&mut self, name: &str) -> Data {
        self.take(name).unwrap_or(Data::None)
    }

    pub fn take(&mut self, name: &str) -> Option<Data> {
        let named = |named: &mut Vec<(String, Data)>| Some(named.remove(named.iter().position(|(n, _)| n == name)?).1);
        self.positional.pop_front().or_else(|| named(&mut self.named))
    }

    pub fn required(&mut self, name: &str) -> Result<Data, Raise> {
        self.take(name).ok_or_else(|| Raise::Type(format!("{}() needs the argument `{name}`", self.function)))
    }

    /// `None` for an argument that is left out or is `None`, else what `read` makes of it.
    pub fn maybe<T>(&mut self, name: &str, read: fn(&mut Self, &str) -> Result<T, Raise>) -> Result<Option<T>, Raise> {
        match self.optional(name) {
            Data::None => Ok(None),
            given => {
                self.positional.push_front(given);
                read(self, name).map(Some)
            }
        }
    }

    pub fn wrong(&self, name: &str, wanted: &str, given: &Data) -> Raise {
        Raise::Type(format!("{}(): `{name}` must be {wanted}, not {}", self.function, given.describe()))
    }

    pub fn text(&mut self, name: &str) -> Result<String, Raise> {
        match self.required(name)? {
            Data::Text(text) => Ok(text),
            other => Err(self.wrong(name, "a string", &other)),
        }
    }

    pub fn int(&mut self, name: &str) -> Result<i64, Raise> {
        match self.required(name)? {
            Data::Int(number) => Ok(number),
            other => Err(self.wrong(name, "a whole number", &other)),
        }
    }

    pub fn flag(&mut self, name: &str) -> Result<bool, Raise> {
        match self.required(name)? {
            Data::Bool(flag) => Ok(flag),
            other => Err(self.wrong(name, "True or False", &other)),
        }
    }

    pub fn count(&mut self, name: &str) -> Result<u64, Raise> {
        let number = self.int(name)?;
        let negative = |_| format!("{}(): `{name}` must not be negative, and is {number}", self.function).into();
        u64::try_from(number).map_err(negative)
    }

    /// Takes a float too, since `duration / 2` is one.
    pub fn millis(&mut self, name: &str) -> Result<Millis, Raise> {
        let given = self.required(name)?;
        let ms = match given {
            Data::Int(ms) => ms as f64,
            Data::Float(ms) => ms.round(),
            _ => return Err(self.wrong(name, "a number of milliseconds", &given)),
        };
        if (0.0..=MAX_DURATION as f64).contains(&ms) {
            return Ok(ms as Millis);
        }
        Err(format!("{}(): `{name}` must be from 0 to {MAX_DURATION}, not {}", self.function, given.describe()).into())
    }

    /// The two ends of `random_int`.
    pub fn bounds(&mut self) -> Result<RangeInclusive<i64>, Raise> {
        match (self.int("a")?, self.int("b")?) {
            (low, high) if low <= high => Ok(low..=high),
            (low, high) => Err(format!("{}(): there is no number from {low} to {high}", self.function).into()),
        }
    }

    pub fn coordinate(&mut self, name: &str) -> Result<i32, Raise> {
        Ok(self.int(name)?.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
    }

    pub fn tile(&mut self) -> Result<Tile, Raise> {
        Ok(Tile::new(self.coordinate("x")?, self.coordinate("y")?))
    }

    /// An entity, or its id.
    pub fn id(&mut self, name: &str) -> Result<Id, Raise> {
        let given = self.required(name)?;
        let id = match &given {
            Data::Entity { id, .. } => Some(*id),
            Data::Text(text) => text.parse().ok(),
            _ => None,
        };
        id.ok_or_else(|| self.wrong(name, "an entity or its id", &given))
    }

    /// A dict of values to store, which is empty if left out.
    pub fn values(&mut self, name: &str) -> Result<Map, Raise> {
        let pairs = match self.optional(name) {
            Data::None => Vec::new(),
            Data::Dict(pairs) => pairs,
            other => return Err(self.wrong(name, "a dict", &other)),
        };
        let entry = |(key, value): (Data, Data)| match key {
            Data::Text(key) => match value.into_stored() {
                Ok(value) => Ok((key, value)),
                Err(why) => Err(Raise::Value(format!("{}(): `{key}` {why}", self.function))),
            },
            key => Err(self.wrong(name, "keyed by strings", &key)),
        };
        pairs.into_iter().map(entry).collect()
    }

    /// The `**args`, each through `encode`.
    pub fn rest(&mut self, encode: impl Fn(Data) -> Result<Value, String>) -> Result<Map, Raise> {
        let named = std::mem::take(&mut self.named);
        self.finish()?;
        let entry = |(name, value)| match encode(value) {
            Ok(value) => Ok((name, value)),
            Err(why) => Err(Raise::Value(format!("{}(): `{name}` {why}", self.function))),
        };
        named.into_iter().map(entry).collect()
    }

    /// Refuses whatever was not taken.
    pub fn finish(&self) -> Result<(), Raise> {
        match (self.positional.front(), self.named.first()) {
            (Some(extra), _) => {
                Err(Raise::Type(format!("{}() got one argument too many: {}", self.function, extra.describe())))
            }
            (_, Some((name, _))) => {
                Err(Raise::Type(format!("{}() got the unexpected argument `{name}`", self.function)))
            }
            _ => Ok(()),
        }
    }
}
