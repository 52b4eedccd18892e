//! Converts between [`Data`] and the interpreter's objects.
//!
//! An entity crosses as a host *class*, the one host object that hashes and compares by identity alone. A record
//! crosses as a named tuple, under a name that no script could give one. With no fields, that is false.

use monty_types::{ExcType, MontyClassType, MontyException, MontyObject, MontyType, MontyUuid};
use serde::{Deserialize, Serialize};

use super::data::{Data, Raise, Target};
use crate::model::{Id, Name};

const ENTITY: u64 = 0;
const WORLD: u64 = 1;
const FIRST_PART: u64 = 2;

/// These begin the names of classes, which the glue reads too.
const TABLE: &str = "<table ";
const FAILED: &str = "<failed: ";

/// Remembers the names of the behaviors that one run has met, since only a number fits beside an id.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bridge {
    parts: Vec<Name>,
}

impl Bridge {
    fn key(&mut self, target: &Target) -> u128 {
        let (kind, id) = match target {
            Target::Entity(id) => (ENTITY, id.to_bits()),
            Target::World => (WORLD, 0),
            Target::Part(id, name) => {
                let at = self.parts.iter().position(|part| part == name).unwrap_or_else(|| {
                    self.parts.push(name.clone());
                    self.parts.len() - 1
                });
                (FIRST_PART + at as u64, id.to_bits())
            }
        };
        u128::from(kind) << 64 | u128::from(id)
    }

    fn target_of(&self, key: u128) -> Option<Target> {
        let id = Id::from_bits(key as u64);
        match (key >> 64) as u64 {
            ENTITY => Some(Target::Entity(id)),
            WORLD => Some(Target::World),
            part => Some(Target::Part(id, self.parts.get(usize::try_from(part - FIRST_PART).ok()?)?.clone())),
        }
    }

    pub fn target(&self, uuid: MontyUuid) -> Option<Target> {
        self.target_of(u128::from_be_bytes(*uuid.as_bytes()))
    }

    /// The receiver and name of a [`Data::Method`] that is now called.
    pub fn method<'a>(&self, function: &'a str) -> Option<(Target, &'a str)> {
        let (name, key) = function.split_once('@')?;
        Some((self.target_of(key.parse().ok()?)?, name))
    }

    fn handle(&mut self, target: &Target, label: String, attrs: Vec<(MontyObject, MontyObject)>) -> MontyObject {
        let id = MontyUuid::from_bytes(self.key(target).to_be_bytes());
        let class = MontyClassType { name: label, id, host_defined: true, is_dataclass: false, attrs: attrs.into() };
        MontyObject::Type(MontyType::Instance(Box::new(class)))
    }

    pub fn object(&mut self, data: Data) -> MontyObject {
        let text = |text: &str| MontyObject::String(text.into());
        match data {
            Data::None => MontyObject::None,
            Data::Bool(flag) => MontyObject::Bool(flag),
            Data::Int(number) => MontyObject::Int(number),
            Data::Float(number) => MontyObject::Float(number),
            Data::Text(text) | Data::Other(text) => MontyObject::String(text),
            Data::List(items) => MontyObject::List(items.into_iter().map(|item| self.object(item)).collect()),
            Data::Tuple(items) => MontyObject::Tuple(items.into_iter().map(|item| self.object(item)).collect()),
            Data::Dict(pairs) => {
                MontyObject::Dict(pairs.into_iter().map(|(key, item)| (self.object(key), self.object(item))).collect())
            }
            Data::Entity { id, template } => {
                // These two never change, so they can be read even after the entity has gone.
                let attrs = vec![(text("template"), text(&template)), (text("id"), text(&id.to_string()))];
                self.handle(&Target::Entity(id), format!("<{template} {id}>"), attrs)
            }
            Data::Part(id, name) => self.handle(&Target::Part(id, name.clone()), format!("<{name} of {id}>"), vec![]),
            Data::Table(id, name) => self.handle(&Target::Part(id, name.clone()), format!("{TABLE}{name}>"), vec![]),
            Data::Record(class, fields) => {
                let (field_names, values) = fields.into_iter().map(|(name, item)| (name, self.object(item))).unzip();
                MontyObject::NamedTuple { type_name: format!("<{class}>"), field_names, values }
            }
            Data::Failed(reason) => {
                MontyObject::NamedTuple { type_name: format!("{FAILED}{reason}>"), field_names: vec![], values: vec![] }
            }
            Data::World => self.handle(&Target::World, "<world>".into(), vec![]),
            Data::Method(target, name) => {
                MontyObject::Function { name: format!("{name}@{}", self.key(&target)), docstring: None }
            }
        }
    }

    pub fn data(&self, object: MontyObject) -> Data {
        match object {
            MontyObject::None => Data::None,
            MontyObject::Bool(flag) => Data::Bool(flag),
            MontyObject::Int(number) => Data::Int(number),
            MontyObject::BigInt(_) => Data::Other("a number of more than 64 bits".into()),
            MontyObject::Float(number) => Data::Float(number),
            MontyObject::String(text) => Data::Text(text),
            MontyObject::NamedTuple { type_name, field_names, values } if type_name.starts_with('<') => {
                let name = type_name.strip_suffix('>').unwrap_or(&type_name);
                let fields = field_names.into_iter().zip(values.into_iter().map(|item| self.data(item)));
                match name.strip_prefix(FAILED) {
                    Some(reason) => Data::Failed(reason.into()),
                    None => Data::Record(name[1..].into(), fields.collect()),
                }
            }
            MontyObject::List(items)
            | MontyObject::Tuple(items)
            | MontyObject::Set(items)
            | MontyObject::FrozenSet(items)
            | MontyObject::NamedTuple { values: items, .. } => {
                Data::List(items.into_iter().map(|item| self.data(item)).collect())
            }
            MontyObject::Dict(pairs) => {
                Data::Dict(pairs.into_iter().map(|(key, item)| (self.data(key), self.data(item))).collect())
            }
            MontyObject::Type(MontyType::Instance(class)) if class.host_defined => {
                match (self.target(class.id), class.attrs.into_iter().next()) {
                    (Some(Target::Entity(id)), Some((_, MontyObject::String(template)))) => {
                        Data::Entity { id, template: template.into() }
                    }
                    (Some(Target::Part(id, name)), _) if class.name.starts_with(TABLE) => Data::Table(id, name),
                    (Some(Target::Part(id, name)), _) => Data::Part(id, name),
                    _ => Data::World,
                }
            }
            MontyObject::Cycle(..) => Data::Other("a value that holds itself".into()),
            MontyObject::Repr(text) => Data::Other(text.chars().take(60).collect()),
            other => Data::Other(format!("a value of the type `{}`", other.type_name())),
        }
    }
}

/// The interpreter shows an entity as `<class '<oak 1-5>'>`; people are shown `<oak 1-5>`.
pub fn tidy(text: &str) -> String {
    if text.contains("<class '<") { text.replace("<class '<", "<").replace(">'>", ">") } else { text.into() }
}

impl From<Raise> for MontyException {
    fn from(raise: Raise) -> Self {
        let (kind, message) = match raise {
            Raise::Type(message) => (ExcType::TypeError, message),
            Raise::Value(message) => (ExcType::ValueError, message),
            Raise::Attribute(message) => (ExcType::AttributeError, message),
            Raise::Runtime(message) | Raise::Fatal(message) => (ExcType::RuntimeError, message),
        };
        Self::new(kind, Some(message))
    }
}
