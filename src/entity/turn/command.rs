//! What the world and its admins tell one entity to do.

use std::mem::take;

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::{
    entity::{Cause, NEVER, PendingExit, Turn, Writer},
    items::Step,
    model::{
        Audience, EFFECTS, Expected, Goods, Id, Inspection, KeyedRow, Listed, Location, Map, Name, Patch, Refusal,
        Rows, RowsQuery, STATS, Sanction, Tile, Value, Waiting, page_size, split_page,
    },
};

const MAX_QUOTED_CHARACTERS: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    Inspect,
    /// A page of one of its tables.
    Rows(Name, RowsQuery),
    Patch(Patch),
    /// Its map object was edited.
    Follow {
        patch: Patch,
        unset: Vec<String>,
    },
    Delete,
    /// With how many migrations the world has.
    DeleteUndoably(usize),
    /// Leaves the zone and comes back to the same tile, on whichever node runs it then.
    Reenter,
    PutBehavior(Name, Map),
    RemoveBehavior(Name),
    /// Makes goods in its bag, for a test.
    Give(Goods),
    SetSanctions(Vec<Sanction>),
    AddSanction(Sanction),
    /// Ends a character for good.
    Erase,
    /// Those that this player has made with it.
    DestroyDeposits(Id),
    /// Destroys as much of it as is there, with this cause.
    TakeBack(crate::model::Holding, Name),
    Detach {
        visit: Id,
        linger: bool,
    },
}

impl Command {
    pub fn is_sanction(&self) -> bool {
        matches!(self, Self::SetSanctions(_) | Self::AddSanction(_))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Outcome {
    Done,
    Taken(u64),
    Inspection(Box<Inspection>),
    Rows(Rows),
}

/// Dropped unused, it means that there is no such entity.
pub type Responder = oneshot::Sender<Result<Outcome, Refusal>>;

impl Turn<'_> {
    pub fn respond(&mut self, responder: Responder, outcome: Result<Outcome, Refusal>) {
        // The caller may have stopped waiting.
        self.chain().finally(move || drop(responder.send(outcome)));
    }

    pub fn run_command(&mut self, command: Command) -> Result<Outcome, Refusal> {
        match command {
            Command::Inspect => return Ok(Outcome::Inspection(Box::new(self.inspect()))),
            Command::Rows(table, query) => return self.page_of(&table, query).map(Outcome::Rows),
            Command::TakeBack(held, cause) => return Ok(Outcome::Taken(self.take_back(&held, cause))),
            Command::Detach { visit, linger } => self.detach(visit, linger),
            Command::Patch(patch) => {
                self.check_expected(&patch.expect)?;
                self.check_refs(&self.entity.blueprint.name, &patch.set)?;
                self.patch(patch, &[], Writer::Editor)?;
            }
            Command::Follow { patch, unset } => self.patch(patch, &unset, Writer::Maker)?,
            Command::Delete | Command::DeleteUndoably(_) if self.entity.flags.character => {
                self.dismiss(Refusal::new("removed", "An admin removed you from the world."));
            }
            Command::DeleteUndoably(migrations) => {
                self.entity.check_removable().map(|()| self.delete_undoably(migrations))?
            }
            Command::Delete => self.entity.check_removable().map(|()| self.request_exit(PendingExit::Despawn))?,
            Command::SetSanctions(sanctions) => self.set_sanctions(sanctions),
            Command::AddSanction(sanction) => self.add_sanction(sanction),
            Command::Erase => self.erase(),
            Command::DestroyDeposits(depositor) => self.destroy_deposits(depositor),
            Command::Reenter if self.entity.is_leaving() => {}
            Command::Reenter => self.request_exit(PendingExit::Travel(self.zone.name.clone(), self.entity.tile)),
            Command::PutBehavior(name, settings) => self.put_behavior(name, settings)?,
            Command::RemoveBehavior(name) => self.remove_behavior(name)?,
            Command::Give(goods) => _ = self.commit([Step::transfer(None, Some(self.entity.id), goods)])?,
        }
        self.hurry();
        Ok(Outcome::Done)
    }

    fn patch(&mut self, patch: Patch, unset: &[String], writer: Writer) -> Result<(), Refusal> {
        let (rules, here) = (&self.content.rules, self.entity.tile);
        let zone = patch.zone.unwrap_or_else(|| self.zone.name.clone());
        let tile = Tile::new(patch.x.unwrap_or(here.x), patch.y.unwrap_or(here.y));
        let moves = zone != self.zone.name || patch.x.is_some() || patch.y.is_some();
        if moves {
            rules.definitions.check_place(&zone, tile).map_err(Refusal::bad_request)?;
        }
        if !patch.set.is_empty() || !unset.is_empty() || !patch.forget.is_empty() {
            let mut draft = self.draft();
            unset.iter().for_each(|path| rules.unset(&mut draft, path));
            rules.apply(&mut draft, &patch.set, writer).map_err(Refusal::bad_request)?;
            // An edit to its map object is the later word.
            let overruled = |name: &str| writer == Writer::Maker && patch.set.contains_key(name);
            draft.inner.kept.retain(|name, _| !overruled(name) && !patch.forget.contains(name));
            if patch.keep {
                rules.keep(&mut draft, &patch.set);
            }
            let kept = take(&mut draft.inner.kept);
            self.adopt(draft, Cause::Edit)?;
            if self.entity.extras.is_some() || !kept.is_empty() {
                self.entity.extras().kept = kept;
            }
        }
        if moves {
            self.entity.home = tile;
            self.dirty.snapshot = true;
            self.place(&zone, tile)?;
        }
        Ok(())
    }

    fn page_of(&self, table: &str, RowsQuery { prefix, limit, cursor }: RowsQuery) -> Result<Rows, Refusal> {
        if !self.entity.blueprint.template.tables.contains_key(table) {
            return Err(Refusal::new("no_such_target", format!("It has no table `{table}`.")));
        }
        let (prefix, size) = (prefix.unwrap_or_default(), page_size(limit)?);
        let first = cursor.as_deref().unwrap_or_default().max(&prefix);
        let found = self.entity.table(table).into_iter().flat_map(|table| table.starting_at(first));
        let found =
            found.filter(|(key, _)| cursor.as_deref() != Some(key)).take_while(|(key, _)| key.starts_with(&prefix));
        let found = found.map(|(key, row)| (KeyedRow { key: key.clone(), row: row.clone() }, key.to_string()));
        let (rows, next) = split_page(found.take(size + 1).collect(), size);
        Ok(Rows { rows, next })
    }

    fn home(&self) -> Location {
        Location { zone: self.zone.name.clone(), x: self.entity.home.x, y: self.entity.home.y }
    }

    fn check_expected(&self, Expected { home, set }: &Expected) -> Result<(), Refusal> {
        if home.as_ref().is_some_and(|home| *home != self.home()) {
            return Err(Refusal::new("changed", "It has been moved since."));
        }
        for (path, expected) in set {
            let setting = |(behavior, keys)| self.entity.setting(behavior, keys);
            let found = path.split_once('.').map_or_else(|| self.property(path), setting);
            let found = found.unwrap_or(&Value::Null);
            if !is_alike(found, expected) {
                let shown: String = found.to_string().chars().take(MAX_QUOTED_CHARACTERS).collect();
                return Err(Refusal::new("changed", format!("`{path}` has been changed since, to {shown}.")));
            }
        }
        Ok(())
    }

    fn inspect(&mut self) -> Inspection {
        // What a behavior works out when asked is now told to clients too, so that both agree.
        self.dirty.slots = u64::MAX;
        let (mut state, mut settings, mut set) = (Map::new(), Map::new(), Map::new());
        let (mut behaviors, mut waiting) = (Vec::new(), Vec::new());
        for slot in 0..self.entity.slots.len() {
            let (spec, due) = (self.entity.slots[slot].spec.clone(), self.entity.slots[slot].due);
            let Ok(Some(mut waits)) = self.call(slot, |behavior, at| behavior.waiting(at.spec)) else { continue };
            if waits.is_empty() && due != NEVER {
                waits.push(("its timer".into(), Some(due)));
            }
            let name = &spec.name;
            waiting.extend(waits.into_iter().map(|(what, until)| Waiting { behavior: name.clone(), what, until }));
            state.extend(self.current_entry(slot).map(|entry| (name.to_string(), entry)));
            settings.insert(name.to_string(), spec.prepared.settings.clone().into());
            let overrides = spec.overrides.iter().flat_map(|overrides| overrides.iter());
            set.extend(overrides.map(|(key, value)| (format!("{name}.{key}"), value.clone())));
            behaviors.push(name.clone());
        }
        let entity = &*self.entity;
        state.extend(entity.shown_effects().map(|effects| (EFFECTS.into(), effects)));
        state.extend(entity.shown_stats(|_| true).map(|stats| (STATS.into(), stats)));
        for (name, _) in entity.blueprint.template.properties.iter().filter(|(_, p)| p.sync != Audience::Client) {
            state.extend(self.property(name).map(|value| (name.to_string(), value.clone())));
        }
        let values = entity.properties.iter().flat_map(|values| values.iter());
        set.extend(values.map(|(name, value)| (name.to_string(), value.clone())));
        let on_client = entity.extras.iter().flat_map(|extras| extras.attachment.waiting());
        waiting.extend(on_client.map(|(what, until)| Waiting { behavior: "client".into(), what, until: Some(until) }));
        let (template, zone) = (entity.blueprint.name.clone(), self.zone.name.clone());
        Inspection {
            entity: Listed { id: entity.id, template, zone, x: entity.tile.x, y: entity.tile.y, state },
            behaviors,
            settings,
            set,
            kept: entity.extras.iter().flat_map(|extras| extras.kept.clone()).collect(),
            character: entity.flags.character,
            home: self.home(),
            items: entity.ledger().holdings(),
            waiting,
            recent: entity.extras.iter().flat_map(|extras| extras.recent.iter().cloned()).collect(),
            now: self.now,
        }
    }
}

/// Equal, but for the difference between 2 and 2.0, which JavaScript cannot send.
fn is_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_alike(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_alike(a, b)))
        }
        _ => a == b,
    }
}
