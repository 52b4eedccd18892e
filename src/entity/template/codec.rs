//! The events that can reach an entity on another node. An event is a Rust type, so each must say how it is written.

use std::{
    any::{Any, TypeId},
    sync::Arc,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    entity::{Catalog, Rules},
    model::{Event, Facing, Id, Map, Name, Tile, Value},
    space::{EntityFlags, Seen, View},
};

type Write = dyn Fn(&Event) -> Option<Value> + Send + Sync;
type Read = dyn Fn(Id, Value, &Rules) -> Option<Event> + Send + Sync;

pub struct Codec {
    name: &'static str,
    kind: TypeId,
    write: Box<Write>,
    read: Box<Read>,
}

/// An event as plain data.
#[derive(Clone, Serialize, Deserialize)]
pub struct PackedEvent {
    name: String,
    sender: Id,
    body: Value,
}

#[derive(Serialize, Deserialize)]
struct PackedSeen {
    id: Id,
    template: Name,
    tile: Tile,
    state: Map,
    flags: (Facing, bool, bool, bool),
}

impl Catalog {
    /// Lets [`Cx::send`](crate::Cx::send) take a type of event to an entity on another node of a cluster.
    /// `name` is what nodes call it, so it must stay the same from one version of your program to the next.
    #[must_use]
    pub fn with_event<E: Serialize + DeserializeOwned + Any + Send + Sync>(self, name: &'static str) -> Self {
        self.with_codec(Codec {
            name,
            kind: TypeId::of::<E>(),
            write: Box::new(|event| serde_json::to_value(event.get::<E>()?).ok()),
            read: Box::new(|sender, body, _| Some(Event::new(sender, E::deserialize(body).ok()?))),
        })
    }

    /// The same, for an event that holds only how an entity looked.
    pub(crate) fn with_sighting<E: Any + Send + Sync>(
        self,
        name: &'static str,
        seen: fn(&E) -> &Seen,
        event: fn(Seen) -> E,
    ) -> Self {
        let write = move |event: &Event| {
            let seen = seen(event.get()?);
            let EntityFlags { facing, solid, alive, character } = seen.flags;
            let (id, template, tile, state) = (seen.id, seen.template().clone(), seen.tile, seen.render());
            let flags = (facing, solid, alive, character);
            serde_json::to_value(PackedSeen { id, template, tile, state, flags }).ok()
        };
        let read = move |sender, body: Value, rules: &Rules| {
            let PackedSeen { id, template, tile, state, flags } = Deserialize::deserialize(body).ok()?;
            let ((facing, solid, alive, character), mut view) = (flags, View::default());
            state.into_iter().for_each(|(name, value)| view.set(&name.into(), Some(value.into())));
            let (blueprint, flags) =
                (rules.blueprint(&template).ok()?, EntityFlags { facing, solid, alive, character });
            Some(Event::new(sender, event(Seen::new(id, blueprint.info.clone(), tile, flags, view.into()))))
        };
        self.with_codec(Codec { name, kind: TypeId::of::<E>(), write: Box::new(write), read: Box::new(read) })
    }

    fn with_codec(mut self, codec: Codec) -> Self {
        self.events.retain(|other| other.name != codec.name);
        self.events.push(Arc::new(codec));
        self
    }
}

impl Rules {
    /// `None` if its type was not registered.
    pub fn pack(&self, event: &Event) -> Option<PackedEvent> {
        let codec = self.catalog.events.iter().find(|codec| codec.kind == event.kind())?;
        Some(PackedEvent { name: codec.name.into(), sender: event.sender(), body: (codec.write)(event)? })
    }

    pub fn unpack(&self, PackedEvent { name, sender, body }: PackedEvent) -> Option<Event> {
        (self.catalog.events.iter().find(|codec| codec.name == name)?.read)(sender, body, self)
    }
}
