//! Takes back what one cause gave, from those who still have it.

use std::{collections::BTreeMap, sync::Arc};

use sha2::{Digest, Sha256};

use super::{
    handle::World,
    staff::{Nobody, unless_absent},
    zone::stopped,
};
use crate::{
    entity::{Command, Outcome},
    model::{Holding, Id, Refusal, Share, Undo, UndoReport},
    store::{Gain, Gains, LockStep},
};

impl UndoReport {
    fn add(&mut self, share: &Share, taken: u64) {
        let part = |count| (count > 0).then(|| Share { count, ..share.clone() });
        self.take.extend(part(taken));
        self.spent.extend(part(share.count - taken));
    }
}

impl World {
    /// One at a time, so that the second of two clicks finds what the first has taken.
    pub async fn undo(&self, undo: Undo) -> Result<UndoReport, Refusal> {
        let world = self.clone();
        // A task of its own, so that a caller who hangs up cannot leave the lock held.
        let task = actix::spawn(async move {
            let _alone = world.node.undoing.lock().await;
            world.router.undo_lock(LockStep::Take).await?;
            let report = world.undo_alone(undo).await;
            // A failure ends the connection, and the lock with it.
            let _ = world.router.undo_lock(LockStep::Free).await;
            report
        });
        task.await.map_err(|_| stopped())?
    }

    async fn undo_alone(
        &self,
        Undo { cause, since, until, item, dry_run, expect }: Undo,
    ) -> Result<UndoReport, Refusal> {
        let span = [since.unwrap_or(0), until.unwrap_or(u64::MAX).min(self.now())];
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(Refusal::bad_request("`since` must not be after `until`"));
        }
        if !self.store().is_recording() {
            return Err(Refusal::new("not_allowed", "This server keeps no history, so it cannot undo a cause."));
        }
        self.save().await?;
        let mut found = self.store().gains(cause, item, span).await?;
        let mut owners: Vec<Id> = found.gains.iter().map(|gain| gain.share.owner).collect();
        owners.dedup();
        let characters = self.store().account_names(owners).await?;
        let characters: BTreeMap<Id, _> = characters.into_iter().map(|character| (character.id, character)).collect();

        let mut plan = UndoReport::default();
        for Gain { share, held } in &mut found.gains {
            // A parcel, or a chest in a closed copy of a zone, is out of reach for now.
            held.retain(|(holder, _)| characters.contains_key(holder) || self.template_of(*holder).is_some());
            plan.add(share, held.iter().fold(0u64, |sum, (_, held)| sum.saturating_add(held.count)).min(share.count));
        }
        let digest = Sha256::digest(serde_json::json!([plan.take, plan.spent]).to_string());
        plan.fingerprint = format!("{digest:.32x}");
        if expect.is_some_and(|expected| expected != plan.fingerprint) {
            return Err(Refusal::new("changed", "What would be taken has changed since that plan; read it again."));
        }
        if dry_run {
            return Ok(plan);
        }

        let mut report = UndoReport { fingerprint: plan.fingerprint, ..UndoReport::default() };
        for gains in found.gains.chunk_by(|one, other| one.share.owner == other.share.owner) {
            // Only its zone may change a character's bag, so one that is away comes in for a moment.
            let carries = gains.iter().any(|gain| gain.held.iter().any(|(holder, _)| *holder == gain.share.owner));
            let away = characters.get(&gains[0].share.owner).filter(|it| carries && self.template_of(it.id).is_none());
            let visit = match away {
                Some(character) => Some(self.enter(character.clone(), Arc::new(Nobody), None).await?),
                None => None,
            };
            self.router.undo_lock(LockStep::Check).await?;
            for gain in gains {
                report.add(&gain.share, self.take_back(gain, &found).await?);
            }
            if let Some(visit) = visit {
                visit.leave().await;
            }
        }
        self.save().await?;
        self.router.undo_lock(LockStep::Check).await.map(|()| report)
    }

    async fn take_back(&self, Gain { share, held }: &Gain, all: &Gains) -> Result<u64, Refusal> {
        let mut owed = share.count;
        for (holder, held) in held {
            if owed > 0 {
                let command =
                    Command::TakeBack(Holding { count: owed, ..held.clone() }, all.cause(share.owner, *holder));
                if let Some(Outcome::Taken(count)) = unless_absent(self.command(*holder, command).await)? {
                    owed -= count;
                }
            }
        }
        Ok(share.count - owed)
    }
}
