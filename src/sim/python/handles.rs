//! An entity in a test, which reads as a script's `self` does.

use super::{Tester, player, tile_of, world};
use crate::{
    model::{
        BAG, EFFECTS, EQUIPPED, Holding, Id, Inspection, Map, Patch, PropertyType, RowsQuery, STATS, Value, suggest,
    },
    script::{
        item_record,
        python::{Arguments, Data, Raise, Target},
    },
};

const METHODS: [&str; 8] = ["count", "distance_to", "equipped", "items", "level", "nearby", "stat", "xp"];

fn missing(whose: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Raise {
    Raise::Attribute(format!("`{whose}` has no `{name}`{}", suggest(name, known)))
}

impl Tester<'_> {
    pub(super) fn read(&mut self, target: &Target, name: &str) -> Result<Data, Raise> {
        let method = || Data::Method(target.clone(), name.into());
        match target {
            Target::World if world::METHODS.contains(&name) => Ok(method()),
            Target::World => Err(missing("world", name, world::METHODS)),
            Target::Part(id, behavior) => {
                let Inspection { entity, settings, .. } = self.inspect(*id)?;
                let tables = [&settings, &entity.state].map(|all| all.get(&**behavior).and_then(Value::as_object));
                let found = tables.iter().flatten().find_map(|table| table.get(name));
                found
                    .map(Data::from)
                    .ok_or_else(|| missing(behavior, name, tables.into_iter().flatten().flat_map(Map::keys)))
            }
            Target::Entity(id) => {
                let found = self.inspect(*id);
                let content = self.sim.world().content();
                let template =
                    found.as_ref().ok().and_then(|it| content.rules.definitions.templates.get(&it.entity.template));
                if template.is_some_and(|template| template.tables.contains_key(name)) {
                    return self.table(*id, name);
                }
                let own = found.as_ref().ok().and_then(|found| self.attribute(found, name));
                if let Some(value) = own.or_else(|| self.client_attribute(*id, name)) {
                    return Ok(value);
                }
                let methods = || METHODS.into_iter().chain(player::METHODS);
                if methods().any(|known| known == name) {
                    return Ok(method());
                }
                let entity = found?.entity;
                let names = entity.state.keys().map(String::as_str).chain(methods().map(|name| name as &str));
                Err(missing(&entity.template, name, names.chain(["asked", "heard", "value"])))
            }
        }
    }

    fn attribute(&self, Inspection { entity, behaviors, .. }: &Inspection, name: &str) -> Option<Data> {
        let content = self.sim.world().content();
        let template = content.rules.definitions.templates.get(&entity.template)?;
        Some(match (name, template.properties.get(name)) {
            ("x", _) => Data::Int(entity.x.into()),
            ("y", _) => Data::Int(entity.y.into()),
            ("zone", _) => (&*entity.zone).into(),
            (_, Some(property)) => {
                let value = entity.state.get(name).unwrap_or(&property.default);
                match (&property.kind, value.as_str().map(str::parse)) {
                    (PropertyType::Ref { .. }, Some(Ok(id))) => self.handle(id),
                    _ => value.into(),
                }
            }
            (EFFECTS, _) if !content.rules.definitions.effects.is_empty() => {
                entity.state.get(name).map_or(Data::Dict(Vec::new()), Data::from)
            }
            _ => Data::Part(entity.id, behaviors.iter().find(|behavior| &***behavior == name)?.clone()),
        })
    }

    /// A copy of all its rows, as a dict.
    fn table(&self, id: Id, name: &str) -> Result<Data, Raise> {
        let (mut rows, mut cursor) = (Vec::new(), None);
        loop {
            let query = RowsQuery { prefix: None, limit: Some(1000), cursor };
            let page = self.sim.run(self.sim.world().rows(id, name, query))?;
            rows.extend(page.rows.iter().map(|it| ((&*it.key).into(), (&Value::from(Map::clone(&it.row))).into())));
            cursor = page.next;
            if cursor.is_none() {
                return Ok(Data::Dict(rows));
            }
        }
    }

    fn stat(&mut self, id: Id, path: &str) -> Result<Data, Raise> {
        let Inspection { entity, settings, .. } = self.inspect(id)?;
        let mut keys = path.split('.');
        let first = keys.next().and_then(|key| settings.get(key).or(entity.state.get(key)));
        let base = first.and_then(|first| keys.try_fold(first, |table, key| table.get(key)));
        let found = entity.state.get(STATS).and_then(|stats| stats.get(path)).or(base).filter(|it| it.is_number());
        let missing = || format!("stat(): a `{}` has no numeric setting or property `{path}`", entity.template);
        Ok(found.ok_or_else(missing)?.into())
    }

    pub(super) fn write(&mut self, target: &Target, name: &str, value: Data) -> Result<(), Raise> {
        let (id, path) = match target {
            Target::Entity(_) if ["x", "y", "zone"].contains(&name) => {
                return Err(Raise::Attribute(format!("`{name}` is read only; use `world.place`")));
            }
            Target::Entity(id) => (*id, name.to_owned()),
            Target::Part(id, behavior) => (*id, format!("{behavior}.{name}")),
            Target::World => return Err(Raise::Attribute(format!("`world.{name}` cannot be assigned"))),
        };
        let value = value.into_stored().map_err(|why| format!("`{path}` {why}"))?;
        self.patch(id, Patch { set: Map::from_iter([(path, value)]), ..Patch::default() })
    }

    pub(super) fn entity_method(&mut self, id: Id, call: &mut Arguments) -> Result<Data, Raise> {
        if player::METHODS.contains(&call.function.as_str()) {
            return self.player_method(id, call);
        }
        let (entity, content) = (self.inspect(id)?.entity, self.sim.world().content());
        let (here, definitions) = (tile_of(&entity), &content.rules.definitions);
        let field = |behavior: &str, key: &str| entity.state.get(behavior).map_or(&Value::Null, |entry| &entry[key]);
        Ok(match call.function.as_str() {
            "count" => {
                let item = call.text("item")?;
                definitions.item(&item)?;
                Data::Int(self.sim.count(id, &item) as i64)
            }
            "equipped" => {
                let held = field("inventories", "equipped").as_array().into_iter().flatten().filter_map(Value::as_str);
                Data::Bool(crate::script::holds(held, &call.text("item")?, definitions)?)
            }
            "level" => Data::Int(field("skills", &call.text("skill")?)["level"].as_i64().unwrap_or(1)),
            "xp" => Data::Int(field("skills", &call.text("skill")?)["xp"].as_i64().unwrap_or(0)),
            "items" => {
                let wanted = call.maybe("name", Arguments::text)?;
                wanted.iter().try_for_each(|key| definitions.check_key(key, 0))?;
                let is_wanted = |held: &Holding| {
                    let is_named = |key: &str| &*held.item == key || &*held.lot().key() == key;
                    [BAG, EQUIPPED].contains(&&*held.place) && wanted.as_deref().is_none_or(is_named)
                };
                let record = |held: Holding| item_record(&held.lot(), Some(id), &*held.place == EQUIPPED, definitions);
                Data::List(self.inspect(id)?.items.into_iter().filter(is_wanted).map(record).collect())
            }
            "stat" => self.stat(id, &call.text("path")?)?,
            "distance_to" => match self.inspect(call.id("other")?) {
                Ok(other) if other.entity.zone == entity.zone => {
                    Data::Int(here.distance(tile_of(&other.entity)).into())
                }
                _ => Data::Float(f64::INFINITY),
            },
            "nearby" => {
                let (range, kind) = (call.count("range")?, call.maybe("template", Arguments::text)?);
                Data::List(self.sim.nearby(id, range, kind.as_deref())?.into_iter().map(world::handle_of).collect())
            }
            name => {
                let value = self.read(&Target::Entity(id), name)?;
                return Err(Raise::Type(format!("`{name}` is {}, which cannot be called", value.describe())));
            }
        })
    }
}
