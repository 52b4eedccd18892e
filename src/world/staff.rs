//! What staff ask about accounts, and do to them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::handle::{Visit, World};
use crate::{
    entity::{Command, Host},
    model::{
        Account, AccountSummary, Change, Character, Goods, Id, Location, Name, Notice, Patch, Refusal, Sanction,
        SanctionKind, Sink, StaffEntry,
    },
};

/// The client of a character that is brought into the world only for staff to change it.
pub struct Nobody;

impl Sink for Nobody {
    fn deliver(&self, _: &Notice) {}
}

/// For a command that has nothing to do if its entity is not in the world.
pub fn unless_absent<T>(outcome: Result<T, Refusal>) -> Result<Option<T>, Refusal> {
    match outcome {
        Err(refusal) if refusal.reason == "no_such_target" => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl World {
    pub fn template_of(&self, id: Id) -> Option<Name> {
        self.router.host().template_of(id)
    }

    /// A player who lingers counts.
    pub fn is_online(&self, character: Id) -> bool {
        self.template_of(character).is_some()
    }

    /// An account's name, or else a live entity's template.
    pub async fn names(&self, ids: Vec<Id>) -> Result<BTreeMap<Id, String>, Refusal> {
        let live = ids.iter().filter_map(|id| Some((*id, self.template_of(*id)?.to_string())));
        let mut names: BTreeMap<_, _> = live.collect();
        names.extend(self.store().account_names(ids).await?.into_iter().map(|Character { id, name }| (id, name)));
        Ok(names)
    }

    pub async fn account(&self, mut summary: AccountSummary) -> Result<Account, Refusal> {
        self.save().await?;
        let live = unless_absent(self.inspect(summary.id).await)?;
        summary.online = live.is_some();
        let character = match live {
            Some(live) => Some((Location { zone: live.entity.zone, x: live.entity.x, y: live.entity.y }, live.items)),
            None => self.store().load_character(summary.id).await?.map(|record| {
                let (zone, tile) = (record.snapshot.zone, record.snapshot.tile);
                (Location { zone, x: tile.x, y: tile.y }, record.items)
            }),
        };
        let (place, holdings) = character.unzip();
        let (holdings, mut items) = (holdings.unwrap_or_default(), Goods::new());
        holdings.iter().for_each(|holding| *items.entry(holding.item.clone()).or_default() += holding.count);
        Ok(Account { deposits: self.store().deposits(summary.id).await?, summary, place, items, holdings })
    }

    /// Replaces any sanction of its kind.
    pub async fn sanction(&self, account: Id, sanction: &Sanction) -> Result<(), Refusal> {
        self.change_sanctions(account, vec![Sanction::lift(account, sanction.kind), sanction.store(account, "staff")])
            .await
    }

    pub async fn lift(&self, account: Id, kind: SanctionKind) -> Result<(), Refusal> {
        self.change_sanctions(account, vec![Sanction::lift(account, kind)]).await
    }

    /// A player who joins is in the world before their sanctions are read, and here they are stored before the player
    /// is looked for, so nobody slips between.
    async fn change_sanctions(&self, account: Id, changes: Vec<Change>) -> Result<(), Refusal> {
        self.store().require_health()?;
        self.store().write(changes);
        self.store().flush().await?;
        let sanctions = self.store().sanctions(account, self.now()).await?;
        unless_absent(self.command(account, Command::SetSanctions(sanctions)).await).map(drop)
    }

    /// Brings a player into the world, under their sanctions. While the database fails, the last mute that was saved stands.
    pub async fn join(
        &self,
        character: Character,
        sink: Arc<dyn Sink>,
        cached: Option<&str>,
    ) -> Result<Visit, Refusal> {
        let id = character.id;
        let visit = self.enter(character, sink, cached).await?;
        // A lone node whose database fails can load nobody, so whoever came in was here already and is not banned.
        let was_here = self.router.is_alone() && !self.store().healthy();
        if !was_here && let Some(command) = self.node.sanctions_due(id).await? {
            unless_absent(self.command(id, command).await)?;
        }
        Ok(visit)
    }

    /// The character ends as any entity does, so its items leave the books in the usual way. The account is banned
    /// first and deleted last, so an erasure that is cut short can be asked for again.
    pub async fn erase(&self, character: Character, by: &str) -> Result<(), Refusal> {
        let id = character.id;
        let ban = Sanction::new(SanctionKind::Ban, "This account is being erased.", by, self.now(), None)?;
        self.change_sanctions(id, vec![Sanction::lift(id, ban.kind), ban.store(id, Sanction::ERASURE)]).await?;
        let visit = self.enter(character, Arc::new(Nobody), None).await?;
        // A visit opens each kept copy that is theirs, which is then deleted when it closes.
        for (map, _) in self.content().rules.definitions.copies.iter().filter(|(_, copies)| copies.keep) {
            let zone = Some(format!("{map}:{id}").into());
            self.patch(id, Patch { zone, x: Some(0), y: Some(0), ..Patch::default() }).await?;
        }
        self.command(id, Command::Erase).await?;
        drop(visit);
        self.save().await?;
        let deposits = self.store().deposits(id).await?;
        for bank in deposits.iter().filter_map(|deposit| deposit.place.parse().ok()).collect::<BTreeSet<Id>>() {
            unless_absent(self.command(bank, Command::DestroyDeposits(id)).await)?;
        }
        self.save().await?;
        self.store().erase_account(id).await?;
        self.announce_erasure(id).await
    }

    pub fn log_staff(&self, entry: StaffEntry) {
        self.node.write(vec![entry.store(self.node.next_id()), Change::Hurry]);
    }
}
