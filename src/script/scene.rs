//! What a running handler can read and assign.

use std::mem::discriminant;

use super::{
    behavior::Scripted,
    python::{Arguments, Data, Host, Raise, Reply, Target},
    task::{Cx, Known, Wait},
};
use crate::{
    entity::Asker,
    model::{Id, Name, Property, PropertyType, Tile, Value, describe, suggest},
    space::Seen,
};

const METHODS: [&str; 10] =
    ["after", "count", "despawn", "distance_to", "equipped", "interrupt", "level", "nearby", "say", "walk"];

const FIXED: [&str; 5] = ["id", "template", "zone", "x", "y"];

/// What a handler may do beyond looking.
pub enum Power<'a> {
    /// A `validate_`.
    None,
    /// An `on_stop`, which may act but not wait.
    Last(&'a mut Scripted),
    Full(&'a mut Scripted),
}

/// A handler's entity and its surroundings, until it ends or waits.
pub struct Scene<'s, 'a, 'e> {
    pub cx: &'s mut Cx<'a, 'e>,
    pub power: Power<'s>,
    pub known: Option<&'s Known>,
}

pub fn handle(seen: &Seen) -> Data {
    Data::Entity { id: seen.id(), template: seen.template().clone() }
}

/// An entity in any zone, or `None` if it is not in the world.
pub fn handle_of(id: Id, cx: &Cx) -> Data {
    let template = cx.look(id).map(|seen| seen.template().clone()).or_else(|| cx.template_of(id));
    template.map(|template| Data::Entity { id, template }).into()
}

pub fn changes_nothing(what: &str) -> Raise {
    Raise::Fatal(format!("a `validate_` function may change nothing, so it cannot {what}"))
}

fn missing(whose: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Raise {
    Raise::Attribute(format!("{whose} has no `{name}`{}", suggest(name, known)))
}

impl Host for Scene<'_, '_, '_> {
    type Wait = Wait;

    fn call(&mut self, target: Option<&Target>, arguments: &mut Arguments) -> Result<Reply<Wait>, Raise> {
        match target {
            None => self.function(arguments),
            Some(Target::Entity(id)) => self.method(*id, arguments),
            Some(_) => Err(Raise::Attribute(format!("a behavior has no method `{}`", arguments.function))),
        }
    }

    fn get(&mut self, target: &Target, name: &str) -> Result<Data, Raise> {
        match target {
            Target::Entity(id) => match name {
                "x" => Ok(Data::Int(self.place(*id)?.1.x.into())),
                "y" => Ok(Data::Int(self.place(*id)?.1.y.into())),
                "zone" => Ok((&*self.place(*id)?.0).into()),
                _ => match if *id == self.cx.id() { self.own(name) } else { self.others(*id, name) } {
                    Err(_) if METHODS.contains(&name) => Ok(Data::Method(target.clone(), name.into())),
                    found => found,
                },
            },
            Target::Part(id, behavior) => self.part(*id, behavior, name),
            Target::World => Err(missing("the world", name, FIXED)),
        }
    }

    fn set(&mut self, target: &Target, name: &str, value: Data) -> Result<(), Raise> {
        if matches!(self.power, Power::None) {
            return Err(changes_nothing(&format!("set `{name}`")));
        }
        let path = match target {
            _ if !self.owns(target) => {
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

    fn owns(&self, target: &Target) -> bool {
        matches!(target, Target::Entity(id) | Target::Part(id, _) if *id == self.cx.id())
    }

    fn print(&mut self, line: &str) {
        let plain = crate::model::one_line(line);
        log::info!("{} ({} {}): {plain}", self.cx.settings().module.file, self.cx.template(), self.cx.id());
    }
}

impl Scene<'_, '_, '_> {
    pub fn me(&self) -> Data {
        Data::Entity { id: self.cx.id(), template: self.cx.template().clone() }
    }

    pub fn asker(&self, id: Id) -> Option<&Asker> {
        match self.known {
            Some(Known::Asker(asker)) if asker.id() == id => Some(asker),
            _ => None,
        }
    }

    /// As it is now, or else as the handler last saw it.
    fn seen(&self, id: Id) -> Result<Seen, Raise> {
        let remembered = || match self.known {
            Some(Known::Last(seen)) if seen.id() == id => Some(seen.clone()),
            _ => self.asker(id).map(|asker| asker.seen().clone()),
        };
        let gone = || Raise::Runtime(format!("the entity {id} is not in this zone; check `entity(id)` after a wait"));
        self.cx.look(id).or_else(remembered).ok_or_else(gone)
    }

    pub fn place(&self, id: Id) -> Result<(Name, Tile), Raise> {
        match (self.seen(id), self.known) {
            (Err(_), Some(Known::Elsewhere(other, at))) if *other == id => Ok((at.zone.clone(), at.tile)),
            (seen, _) => Ok((self.cx.zone().clone(), seen?.tile())),
        }
    }

    /// A `ref` reads as the entity.
    fn property(&self, property: &Property, value: &Value) -> Data {
        match (&property.kind, value.as_str().map(str::parse)) {
            (PropertyType::Ref { .. }, Some(Ok(id))) => handle_of(id, self.cx),
            _ => value.into(),
        }
    }

    fn own(&self, name: &str) -> Result<Data, Raise> {
        if let Some((property, value)) = self.cx.properties().get(name).zip(self.cx.property(name)) {
            return Ok(self.property(property, value));
        }
        let behavior = self.cx.behaviors().find(|behavior| &***behavior == name);
        behavior.map(|behavior| Data::Part(self.cx.id(), behavior.clone())).ok_or_else(|| {
            let names = self.cx.properties().keys().chain(self.cx.behaviors()).map(|name| &**name);
            missing(&format!("`{}`", self.cx.template()), name, names.chain(FIXED).chain(METHODS))
        })
    }

    /// Public values are as they are now, and the asker's private ones as they were when it asked.
    fn entry(&self, seen: &Seen, name: &str) -> Option<Value> {
        let asker = self.asker(seen.id());
        seen.state(name).or_else(|| asker?.property(name).or_else(|| asker?.state(name)).cloned())
    }

    fn others(&self, id: Id, name: &str) -> Result<Data, Raise> {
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
                let names = public.keys().map(String::as_str).chain(properties).chain(FIXED).chain(METHODS);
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
