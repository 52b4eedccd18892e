//! The methods of a test's `world`.

use super::Tester;
use crate::{
    model::{Goods, Id, Listed, Millis, Name, NewEntity, Patch, Tile, suggest},
    script::python::{Arguments, Data, Raise},
    sim::simulator::parse_date,
};

pub const METHODS: [&str; 15] = [
    "advance", "all", "crash", "entity", "erase", "find", "give", "join", "notified", "place", "restart", "save",
    "set_date", "spawn", "together",
];

pub fn handle_of(listed: Listed) -> Data {
    Data::Entity { id: listed.id, template: listed.template }
}

impl Tester<'_> {
    pub(super) fn world_method(&mut self, call: &mut Arguments) -> Result<Data, Raise> {
        let (world, content) = (self.sim.world().clone(), self.sim.world().content());
        let definitions = &content.rules.definitions;
        let zone = |call: &mut Arguments| -> Result<Option<Name>, Raise> {
            let zone = call.maybe("zone", Arguments::text)?;
            zone.iter().try_for_each(|zone| definitions.check_place(zone, Tile::default()))?;
            Ok(zone.map(Name::from))
        };
        match call.function.as_str() {
            "advance" => self.sim.pass(call.millis("ms")?),
            "spawn" => {
                let (template, Tile { x, y }) = (Name::from(call.text("template")?), call.tile()?);
                let zone = zone(call)?.unwrap_or_else(|| definitions.start_zone.clone());
                let new = NewEntity { template: template.clone(), zone, x, y, set: call.values("set")?, keep: false };
                return Ok(Data::Entity { id: self.sim.run(world.spawn(vec![new]))?[0], template });
            }
            "join" => {
                let id = self.sim.sign_in(&call.text("name")?)?;
                let (x, y) = (call.maybe("x", Arguments::coordinate)?, call.maybe("y", Arguments::coordinate)?);
                self.patch(id, Patch { x, y, zone: zone(call)?, ..Patch::default() })?;
                return Ok(self.handle(id));
            }
            "place" => {
                let (id, Tile { x, y }) = (call.id("entity")?, call.tile()?);
                self.patch(id, Patch { x: Some(x), y: Some(y), zone: zone(call)?, ..Patch::default() })?;
            }
            "give" => {
                let (id, item) = (call.id("player")?, call.text("item")?);
                let count = call.maybe("count", Arguments::count)?.unwrap_or(1);
                self.sim.run(world.give(id, Goods::from([(item.into(), count)])))?;
            }
            "erase" => self.sim.erase(call.id("player")?)?,
            "notified" => {
                let bodies = world.store().notified(&call.text("hook")?);
                return Ok(Data::List(bodies.iter().map(|body| Data::decode(body, &|_| None)).collect()));
            }
            "entity" => return Ok(self.handle(call.id("id")?)),
            "find" => {
                let (name, wanted) = (call.text("name")?, zone(call)?);
                let mut zones = world.zone_names().into_iter().filter(|zone| wanted.as_ref().is_none_or(|w| w == zone));
                return Ok(zones.find_map(|zone| world.named(&zone, &name)).map(|id| self.handle(id)).into());
            }
            "all" => {
                let template = call.text("template")?;
                return Ok(Data::List(
                    self.sim.all(Some(&template), zone(call)?)?.into_iter().map(handle_of).collect(),
                ));
            }
            "together" => return Ok(Data::World),
            "__enter__" => self.holds.push(self.sim.hold(true)),
            "__exit__" => _ = self.sim.hold(self.holds.pop().unwrap_or(false)),
            "save" => self.sim.save(),
            "crash" => self.sim.try_crash()?,
            "set_date" => self.set_date(parse_date(&call.text("date")?)?)?,
            "restart" => {
                self.sim.run(world.stop())?;
                self.sim.boot(content.clone(), 0)?;
            }
            name => return Err(Raise::Attribute(format!("the world has no `{name}`{}", suggest(name, METHODS)))),
        }
        Ok(Data::None)
    }

    /// No clock can run backwards, so for its first date the test starts again in a world that begins earlier.
    fn set_date(&mut self, date: Millis) -> Result<(), Raise> {
        let (now, elapsed) = (self.sim.now(), self.sim.now().saturating_sub(self.began));
        if !std::mem::replace(&mut self.dated, true) && date != now && (date < now || self.calls == 0) {
            self.begin_again = Some(date.saturating_sub(elapsed));
            return Err(Raise::Fatal("the test begins again at its date".into()));
        }
        Ok(self.sim.set_clock(date)?)
    }

    pub(super) fn patch(&mut self, id: Id, patch: Patch) -> Result<(), Raise> {
        Ok(self.sim.run(self.sim.world().patch(id, patch))?)
    }
}
