//! What a ban, a mute and an erasure do to a character that is in the world.

use crate::{
    entity::{PendingExit, Turn},
    items::ItemMove,
    model::{Id, Refusal, Sanction, SanctionKind},
};

impl Turn<'_> {
    pub fn set_sanctions(&mut self, sanctions: Vec<Sanction>) {
        self.dirty.snapshot |= self.entity.extras().mute.take().is_some();
        sanctions.into_iter().for_each(|sanction| self.add_sanction(sanction));
    }

    /// Of two mutes, the longer stands.
    pub fn add_sanction(&mut self, sanction: Sanction) {
        match sanction.kind {
            _ if !self.entity.flags.character => {}
            SanctionKind::Ban => self.dismiss(sanction.refusal(self.now)),
            SanctionKind::Mute => {
                let mute = &mut self.entity.extras().mute;
                if mute.as_ref().is_none_or(|mute| mute.end() <= sanction.end()) {
                    (*mute, self.dirty.snapshot) = (Some(Box::new(sanction)), true);
                }
            }
        }
    }

    pub fn erase(&mut self) {
        self.dismiss(Refusal::new("bad_token", "This account has been erased."));
        self.request_exit(PendingExit::Despawn);
    }

    pub fn destroy_deposits(&mut self, depositor: Id) {
        let (pocket, first) = (self.own_pocket(&depositor.to_string()), self.out.edits.len());
        for lot in self.entity.ledger().lots(&pocket.place).collect::<Vec<_>>() {
            self.move_lot(ItemMove { from: Some(pocket.clone()), to: None, lot });
        }
        self.hear_own_edits(first);
    }
}
