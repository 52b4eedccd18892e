//! Bans and mutes, as behaviors meet them.

use tokio::sync::oneshot;

use crate::{
    entity::{Chain, Command, Cx, Mail},
    model::{Change, Id, Refusal, Sanction},
};

impl<S> Cx<'_, '_, S> {
    /// Refuses with `muted` while this character may not chat.
    pub(crate) fn check_unmuted(&self) -> Result<(), Refusal> {
        let mute = self.turn.entity.extras.as_ref().and_then(|extras| extras.mute.as_ref());
        mute.filter(|mute| mute.holds_at(self.now())).map_or(Ok(()), |mute| Err(mute.refusal(self.now())))
    }

    /// Bans or mutes a character, anywhere or offline, and logs that.
    pub(crate) fn sanction(&mut self, character: Id, sanction: Sanction, source: &str) -> Result<(), Refusal> {
        self.turn.spend(1)?;
        let host = self.turn.zone.host.clone();
        let stored = [sanction.store(character, source), sanction.entry(character).store(host.next_id())];
        let mail = move || Mail::Command(Box::new(Command::AddSanction(sanction.clone())), oneshot::channel().0);
        self.turn.post(character, mail());
        // Again once it is stored, for one who was joining meanwhile.
        let again = Change::Then(Box::new(move || host.deliver(character, mail(), Chain::default())));
        self.turn.out.changes.extend(stored.into_iter().chain([again]));
        Ok(())
    }
}
