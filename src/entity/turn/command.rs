//! What the world and its admins tell one entity to do.

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::{
    entity::{Cause, NEVER, PendingExit, Turn, Writer},
    items::Step,
    model::{Audience, Goods, Id, Inspection, Listed, Map, Name, Patch, Refusal, Tile, Waiting},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    Inspect,
    Patch(Patch),
    /// Its map object was edited.
    Follow {
        patch: Patch,
        unset: Vec<String>,
    },
    Delete,
    /// Leaves the zone and comes back to the same tile, on whichever node runs it then.
    Reenter,
    PutBehavior(Name, Map),
    RemoveBehavior(Name),
    /// Makes goods in its bag, for a test.
    Give(Goods),
    Detach {
        visit: Id,
        linger: bool,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Outcome {
    Done,
    Inspection(Box<Inspection>),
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
            Command::Detach { visit, linger } => self.detach(visit, linger),
            Command::Patch(patch) => {
                self.check_refs(&self.entity.blueprint.name, &patch.set)?;
                self.patch(patch, &[], Writer::Editor)?;
            }
            Command::Follow { patch, unset } => self.patch(patch, &unset, Writer::Maker)?,
            Command::Delete if self.entity.flags.character => self.dismiss(),
            Command::Delete => self.entity.check_removable().map(|()| self.request_exit(PendingExit::Despawn))?,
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
        if !patch.set.is_empty() || !unset.is_empty() {
            let mut draft = self.draft();
            unset.iter().for_each(|path| rules.unset(&mut draft, path));
            rules.apply(&mut draft, &patch.set, writer).map_err(Refusal::bad_request)?;
            self.adopt(draft, Cause::Edit)?;
        }
        if moves {
            self.entity.home = tile;
            self.dirty.snapshot = true;
            self.place(&zone, tile)?;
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
            waiting,
            recent: entity.extras.iter().flat_map(|extras| extras.recent.iter().cloned()).collect(),
            now: self.now,
        }
    }
}
