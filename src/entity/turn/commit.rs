//! A commit: steps over several entities of a zone, done in order, all or none.

use crate::{
    entity::{Edit, Entity, PendingExit, SpawnRecord, Turn},
    items::{Committed, Made, Op, Pick, Pocket, Step},
    model::{BAG, Definitions, Id, Refusal, Snapshot},
};

/// The most steps in one commit.
pub const MAX_COMMIT_STEPS: usize = 1000;

pub struct Commit<'t, 'e> {
    pub turn: &'t mut Turn<'e>,
    pub made: Vec<Made>,
    /// The entities that its steps name, this one first.
    pub parties: Vec<Id>,
    /// Each bag that it has touched, with the slots that it took up before, and whether anything went in.
    pub bags: Vec<(Pocket, u64, bool)>,
}

pub fn gone() -> Refusal {
    Refusal::word("gone")
}

impl Turn<'_> {
    pub fn commit(&mut self, steps: impl IntoIterator<Item = Step>) -> Result<Committed, Refusal> {
        let steps: Vec<Op> = steps.into_iter().map(|step| step.0).collect();
        if steps.len() > MAX_COMMIT_STEPS {
            return Err(Refusal::bad_request(format!("a commit may have at most {MAX_COMMIT_STEPS} steps")));
        }
        self.spend(1)?;
        let moves_items = |step: &Op| matches!(step, Op::Transfer { .. } | Op::Post { .. });
        if steps.iter().any(moves_items) && !self.zone.host.can_record() {
            return Err(crate::entity::cannot_save());
        }
        let parties = [self.entity.id].into_iter().chain(steps.iter().flat_map(Op::parties)).collect();
        self.transact(parties, |commit| steps.into_iter().try_for_each(|step| commit.apply(step)))
    }

    /// Keeps all that `work` does, or none of it.
    pub fn transact(
        &mut self,
        parties: Vec<Id>,
        work: impl FnOnce(&mut Commit) -> Result<(), Refusal>,
    ) -> Result<Committed, Refusal> {
        let (edits, spawns) = (self.out.edits.len(), self.out.spawns.len());
        let mut commit = Commit { turn: self, made: Vec::new(), parties, bags: Vec::new() };
        let outcome = work(&mut commit).and_then(|()| commit.check_room());
        let made = commit.made;
        match outcome {
            Ok(()) => self.hear_own_edits(edits),
            Err(_) => {
                self.undo_edits(edits);
                self.out.spawns.truncate(spawns);
            }
        }
        outcome.map(|()| Committed { made })
    }
}

impl<'e> Commit<'_, 'e> {
    pub fn world(&self) -> &'e Definitions {
        &self.turn.content.rules.definitions
    }

    /// Works on a party. Of those that are to despawn, only the entity that commits still counts, so that it can pay out.
    pub fn party<R>(&mut self, id: Id, work: impl FnOnce(&mut Entity) -> Result<R, Refusal>) -> Result<R, Refusal> {
        let is_own = id == self.turn.entity.id;
        let outcome = self.turn.with_entity(id, |entity| (is_own || !entity.is_despawning()).then(|| work(entity)));
        outcome.flatten().unwrap_or_else(|| Err(gone()))
    }

    fn apply(&mut self, step: Op) -> Result<(), Refusal> {
        match step {
            Op::Transfer { giver, taker, goods, forced } => self.transfer(giver, taker, goods, forced),
            Op::Change { target, holder: _, expect, set, add } => self.change(target, &expect, set, add),
            Op::Create { template, tile, set, goods, giver, is_child: true } => {
                let spawn = self.turn.prepare_child(&template, tile, &set)?;
                self.create(spawn, giver, goods)
            }
            Op::Create { template, tile, set, goods, giver, is_child: false } => {
                self.create(self.turn.prepare_spawn(&template, tile, &set)?, giver, goods)
            }
            Op::Remove(id) => self.remove(id),
            Op::Post { giver, to, goods, letter } => self.post(giver, to, goods, letter),
            Op::Put { table, key, row, expect } => self.turn.put_row(&table, &key, row, &expect),
            Op::Paint { layer, tile, what } => self.paint(&layer, tile, &what),
            Op::Equip(key) => self.equip(&key),
            Op::Unequip(key) => self.unequip(&key),
        }
    }

    fn create(&mut self, mut spawn: SpawnRecord, giver: Option<Id>, goods: Vec<Pick>) -> Result<(), Refusal> {
        let Snapshot { id, template, .. } = &spawn.record.snapshot;
        self.made.push(Made::Entity(*id, template.clone()));
        let bag = Pocket { owner: *id, place: BAG.into() };
        // What the dead leave is no longer theirs to keep.
        let forced = !self.turn.entity.flags.alive;
        let lots = self.hand_over(giver, Some(bag), goods, forced)?;
        spawn.record.items = lots.into_iter().map(|lot| lot.at(BAG.into())).collect();
        self.turn.out.spawns.push(spawn);
        Ok(())
    }

    fn remove(&mut self, owner: Id) -> Result<(), Refusal> {
        let before = self.party(owner, |entity| match entity.check_removable() {
            _ if entity.is_despawning() => Err(gone()),
            removable => removable.map(|()| entity.extras().exit.replace(PendingExit::Despawn)),
        })?;
        self.turn.out.edits.push(Edit::Removed { owner, before });
        Ok(())
    }
}
