//! What a handler reads and assigns of entities and their behaviors.

use std::mem::discriminant;

use super::ground::area_tuple;
use crate::{
    model::{Area, EFFECTS, Id, Map, Name, Property, PropertyType, Value, describe, suggest},
    script::{
        python::{Data, Raise, Target},
        scene::{Power, Scene, changes_nothing, handle_of},
    },
    space::Seen,
};

pub const FIXED: [&str; 5] = ["id", "template", "zone", "x", "y"];

fn missing(whose: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Raise {
    Raise::Attribute(format!("{whose} has no `{name}`{}", suggest(name, known)))
}

impl Scene<'_, '_, '_> {
    /// `methods` are offered as corrections.
    pub fn attribute(&mut self, target: &Target, name: &str, methods: &[&str]) -> Result<Data, Raise> {
        match target {
            Target::Entity(id) => match name {
                "x" => Ok(Data::Int(self.place(*id)?.1.x.into())),
                "y" => Ok(Data::Int(self.place(*id)?.1.y.into())),
                "zone" => Ok((&*self.place(*id)?.0).into()),
                EFFECTS if !self.cx.definitions().effects.is_empty() => {
                    let shown = if *id == self.cx.id() { self.cx.shown_effects() } else { self.seen(*id)?.state(name) };
                    Ok((&shown.unwrap_or_else(|| Map::new().into())).into())
                }
                _ => {
                    match if *id == self.cx.id() { self.own(name, methods) } else { self.others(*id, name, methods) } {
                        Err(_) if methods.contains(&name) => Ok(Data::Method(target.clone(), name.into())),
                        Err(_) if name == "area" && self.edition() >= 2 => self.area(*id),
                        Err(_) if name == EFFECTS && self.edition() >= 2 => Ok(Data::Dict(Vec::new())),
                        found => found,
                    }
                }
            },
            Target::Part(id, behavior) => self.part(*id, behavior, name),
            Target::World => Err(missing("the world", name, FIXED)),
        }
    }

    pub fn assign(&mut self, target: &Target, name: &str, value: Data) -> Result<(), Raise> {
        if matches!(self.power, Power::None) {
            return Err(changes_nothing(&format!("set `{name}`")));
        }
        let path = match target {
            _ if !self.is_own(target) => {
                return Err(Raise::Attribute(format!("another entity's `{name}` is read only; `send` it a message")));
            }
            Target::Part(_, behavior) => format!("{behavior}.{name}"),
            _ if FIXED.contains(&name) => return Err(Raise::Attribute(format!("`{name}` is read only"))),
            _ => name.to_owned(),
        };
        let value = value.into_stored().map_err(|why| format!("`{path}` {why}"))?;
        if let Target::Part(_, behavior) = target {
            self.check_own_setting(behavior, name, &value)?;
        }
        self.cx.set(&path, value).map_err(|refusal| Raise::Value(refusal.message.into()))
    }

    pub fn is_table(&self, target: &Target) -> bool {
        matches!(target, Target::Part(id, name) if *id == self.cx.id() && self.cx.tables().contains_key(name))
    }

    pub fn is_own(&self, target: &Target) -> bool {
        matches!(target, Target::Entity(id) | Target::Part(id, _) if *id == self.cx.id())
    }

    /// Its map object's, or else the one tile that it is on.
    fn area(&self, id: Id) -> Result<Data, Raise> {
        let tile = self.place(id)?.1;
        Ok(area_tuple(self.cx.area_of(id).unwrap_or(Area { min: tile, max: tile })))
    }

    /// A `ref` reads as the entity.
    fn property(&self, property: &Property, value: &Value) -> Data {
        match (&property.kind, value.as_str().map(str::parse)) {
            (PropertyType::Ref { .. }, Some(Ok(id))) => handle_of(id, self.cx),
            _ => value.into(),
        }
    }

    fn own(&self, name: &str, methods: &[&str]) -> Result<Data, Raise> {
        if let Some((property, value)) = self.cx.properties().get(name).zip(self.cx.property(name)) {
            return Ok(self.property(property, value));
        }
        if let Some((table, _)) = self.cx.tables().get_key_value(name) {
            return Ok(Data::Table(self.cx.id(), table.clone()));
        }
        let behavior = self.cx.behaviors().find(|behavior| &***behavior == name);
        behavior.map(|behavior| Data::Part(self.cx.id(), behavior.clone())).ok_or_else(|| {
            let names = self
                .cx
                .properties()
                .keys()
                .chain(self.cx.tables().keys())
                .chain(self.cx.behaviors())
                .map(|name| &**name);
            missing(&format!("`{}`", self.cx.template()), name, names.chain(FIXED).chain(methods.iter().copied()))
        })
    }

    /// Public values are as they are now, and the asker's private ones as they were when it asked.
    fn entry(&self, seen: &Seen, name: &str) -> Option<Value> {
        let asker = self.asker(seen.id());
        seen.state(name).or_else(|| asker?.property(name).or_else(|| asker?.state(name)).cloned())
    }

    fn others(&self, id: Id, name: &str, methods: &[&str]) -> Result<Data, Raise> {
        let seen = self.seen(id)?;
        let template = self.cx.definitions().templates.get(seen.template());
        let property = template.and_then(|template| template.properties.get(name));
        match (self.entry(&seen, name), property) {
            (Some(value), Some(property)) => Ok(self.property(property, &value)),
            (Some(Value::Object(_)), None) => Ok(Data::Part(id, name.into())),
            (Some(value), None) => Ok((&value).into()),
            (None, Some(_)) => Err(Raise::Attribute(format!("`{name}` of a `{}` is not public", seen.template()))),
            (None, None) if template.is_some_and(|t| t.behaviors.iter().any(|(written, _)| &**written == name)) => {
                let why = "it is private, or the entity was spawned only now and starts when this handler waits";
                Err(Raise::Attribute(format!("`{name}` of a `{}` shows nothing: {why}", seen.template())))
            }
            (None, None) => {
                let public = seen.render();
                let properties = template.iter().flat_map(|template| template.properties.keys()).map(|name| &**name);
                let names =
                    public.keys().map(String::as_str).chain(properties).chain(FIXED).chain(methods.iter().copied());
                Err(missing(&format!("`{}`", seen.template()), name, names))
            }
        }
    }

    /// A behavior's setting, or else a field of its state.
    fn part(&mut self, id: Id, behavior: &str, name: &str) -> Result<Data, Raise> {
        let own = id == self.cx.id();
        if let Some(setting) = self.cx.raw_settings(behavior).and_then(|settings| settings.get(name)).filter(|_| own) {
            return Ok(setting.into());
        }
        let state = if own { self.cx.state(behavior) } else { self.entry(&self.seen(id)?, behavior) };
        let fields = state.as_ref().and_then(Value::as_object);
        fields.and_then(|fields| fields.get(name)).map(Data::from).ok_or_else(|| {
            let settings = self.cx.raw_settings(behavior).filter(|_| own);
            missing(&format!("`{behavior}`"), name, fields.into_iter().chain(settings).flat_map(|map| map.keys()))
        })
    }

    /// A script's settings have no declared type, so each keeps the type that its template wrote.
    fn check_own_setting(&self, behavior: &Name, name: &str, value: &Value) -> Result<(), Raise> {
        match self.cx.raw_settings(behavior).and_then(|settings| settings.get(name)) {
            Some(old) if *behavior == self.cx.name() && discriminant(old) != discriminant(value) => {
                Err(format!("`{behavior}.{name}` must be like {}, not {}", describe(old), describe(value)).into())
            }
            _ => Ok(()),
        }
    }
}
