//! The end of a turn: what changed is worked out, saved, and told to the registry in one message.

use std::{collections::BTreeMap, mem::take, sync::Arc};

use crate::{
    entity::{Aftermath, Chain, Client, Mail, Shown, SpawnRecord, Start, Turn},
    model::{Change, Event, Facing, Id, Map, Name, Notice, Priority, ServerMessage, Tile, TileUpdate, Value},
    space::{EntityFlags, Seen, TemplateInfo, View, ViewEntry, Watch},
};

pub enum Note {
    /// For all who see the entity.
    Public(Box<Notice>),
    /// The same, for a message on which clients change the entity's state themselves.
    Change(Box<(FieldChange, Notice)>),
    /// A step of `ms`, or a jump.
    Move {
        to: Tile,
        ms: u64,
    },
    /// For the entity's own client.
    Own(Box<Notice>),
    /// An entry of `state` as one player alone sees it.
    Personal(Box<(Id, Name, Option<Value>)>),
    Publish(Event),
    /// For all who see these tiles.
    Tiles(Box<[TileUpdate]>),
    Watch(Name, Option<Box<Watch>>),
    /// The behavior waits for a player to see the entity.
    Doze(Name),
    /// The player has asked something of another entity.
    Approach(Id),
    /// The entity's client has gone, or will be greeted anew.
    Detach,
}

pub struct FieldChange {
    pub entry: Name,
    pub field: &'static str,
    pub value: Value,
}

/// What a turn leaves for its zone to do, in this order.
pub struct Finished {
    pub report: Option<Report>,
    pub spawns: Vec<SpawnRecord>,
    /// The other parties to its commits, which hear of them before anything else happens.
    pub parties: Vec<(Id, Aftermath)>,
    pub sends: Vec<(Id, Mail)>,
    /// There is one if there are spawns, parties or sends, or if the turn had one and made no report.
    pub chain: Option<Chain>,
}

pub struct Report {
    pub id: Id,
    pub notes: Vec<Note>,
    pub flags: EntityFlags,
    pub view: Option<Arc<View>>,
    pub rare: Option<Box<Rare>>,
    pub chain: Option<Chain>,
}

#[derive(Default)]
pub struct Rare {
    /// It has just come to be here.
    pub listing: Option<Start>,
    /// Reloaded content gave it this template.
    pub recast: Option<Arc<TemplateInfo>>,
    /// Its client is to be sent the zone, and these private entries with its own `spawn`.
    pub greeting: Option<(Client, Map)>,
    pub exit: Option<Exit>,
}

pub enum Exit {
    Gone,
    Travelling(Box<SpawnRecord>),
}

/// The entries that changed, by whether they are private and by their priority.
#[derive(Default)]
pub struct Updates(BTreeMap<(bool, std::cmp::Reverse<Priority>), (Map, Vec<Name>)>);

impl Updates {
    pub fn add(&mut self, private: bool, priority: Priority, name: &Name, value: Option<Value>) {
        let (state, removed) = self.0.entry((private, std::cmp::Reverse(priority))).or_default();
        match value {
            Some(value) => drop(state.insert(name.to_string(), value)),
            None => removed.push(name.clone()),
        }
    }
}

impl Turn<'_> {
    pub fn finish(mut self) -> Finished {
        self.drain();
        if self.dirty.inbox {
            self.open_parcels();
        }
        let exit = self.prepare_exit();
        let before = self.entity.view.clone();
        self.show_changes();
        let mut rare = Rare::default();
        if exit.is_none() {
            rare.greeting = self.greeting();
        }
        let parties = self.save_changes();
        rare.exit = exit.map(|exit| self.depart(exit));
        if self.dirty.everything {
            rare.recast = Some(self.entity.blueprint.info.clone());
        }
        if let Some(why) = self.arrival.take() {
            rare.listing = Some(why);
            self.zone.board.borrow_mut().enter(Seen { tile: self.began.0, ..self.entity.seen() });
        }
        let is_rare = rare.listing.is_some() || rare.recast.is_some() || rare.greeting.is_some() || rare.exit.is_some();
        let view = (!Arc::ptr_eq(&before, &self.entity.view)).then(|| self.entity.view.clone());

        if !self.out.changes.is_empty() {
            self.zone.journal.borrow_mut().extend(take(&mut self.out.changes));
        }
        for errand in take(&mut self.out.errands) {
            let (chain, host) = (self.chain().clone(), &self.zone.host);
            host.errands().run(errand, true, host.clone(), chain);
        }
        let (spawns, sends) = (take(&mut self.out.spawns), take(&mut self.out.sends));
        let chain = (!spawns.is_empty() || !parties.is_empty() || !sends.is_empty()).then(|| self.chain().clone());
        let has_news = is_rare || view.is_some() || !self.out.notes.is_empty() || self.began.1 != self.entity.flags;
        let report = has_news.then(|| {
            let (id, flags, notes) = (self.entity.id, self.entity.flags, take(&mut self.out.notes));
            Report { id, notes, flags, view, rare: is_rare.then(|| Box::new(rare)), chain: self.take_chain() }
        });
        Finished { report, spawns, parties, sends, chain: chain.or_else(|| self.take_chain()) }
    }

    /// Brings the views up to date, and tells clients whatever the turn's own messages did not.
    fn show_changes(&mut self) {
        let (mut facing, mut at) = (self.began.1.facing, self.began.0);
        let (view, arriving) = (&mut self.entity.view, self.arrival.is_some());
        self.out.notes.retain(|note| match note {
            Note::Change(change) => View::set_field(view, &change.0.entry, change.0.field, &change.0.value),
            Note::Move { to, ms } => {
                facing = Facing::towards(at, *to).filter(|_| *ms > 0).unwrap_or(facing);
                at = *to;
                true
            }
            _ => true,
        });
        let turned = facing != self.entity.flags.facing;
        if self.dirty.slots == 0
            && !self.dirty.stats
            && self.dirty.properties.is_empty()
            && !self.dirty.everything
            && !arriving
            && !turned
        {
            return;
        }
        let mut updates = Updates::default();
        let everything = self.dirty.everything || arriving;
        for slot in 0..self.entity.slots.len() {
            let changed = self.dirty.slots & 1 << slot != 0;
            let follows = self.dirty.slots != 0 && self.entity.slots[slot].spec.prepared.follows_siblings;
            if changed || follows || everything {
                self.show_slot(slot, changed, &mut updates);
            }
        }
        self.show_properties(everything, &mut updates);
        self.show_influences(&mut updates);
        if everything {
            self.hide_strays(&mut updates);
        }
        if turned && let Some(name) = self.entity.view.facing_entry() {
            updates.add(false, Priority::Normal, name, Some(ViewEntry::Facing.render(self.entity.flags.facing)));
        }
        self.entity.share_view();
        if !arriving {
            self.tell_updates(updates);
        }
    }

    pub fn tell_updates(&mut self, updates: Updates) {
        for ((private, priority), (state, removed)) in updates.0 {
            let notice =
                Box::new(Notice::new(ServerMessage::Update { id: self.entity.id, state, removed }, priority.0));
            self.out.notes.push(if private { Note::Own(notice) } else { Note::Public(notice) });
        }
    }

    fn show_slot(&mut self, slot: usize, changed: bool, updates: &mut Updates) {
        let look = |turn: &mut Self| turn.call(slot, |b, at| (b.view(at), changed.then(|| b.save()))).ok();
        // After a panic the behavior has been built anew, and may do better.
        let (shown, saved) = look(self).or_else(|| look(self)).flatten().unwrap_or((Shown::Nothing, None));
        let (name, saves) = (self.entity.slots[slot].spec.name.clone(), &mut self.entity.saves);
        if let Some(saved) = saved.filter(|saved| saved.as_ref() != saves.get(&name).map(|old| &**old)) {
            saves.set(&name, saved.map(Arc::new));
            self.dirty.snapshot = true;
        }
        self.show(&name, shown, Priority::Normal, updates);
    }

    /// Puts an entry in the view where it belongs, and out of the other.
    pub fn show(&mut self, name: &Name, shown: Shown, priority: Priority, updates: &mut Updates) {
        let (public, private) = match shown {
            Shown::Nothing => (None, None),
            Shown::Facing => (Some(ViewEntry::Facing), None),
            Shown::Public(value) => (Some(value.into()), None),
            Shown::Owner(value) => (None, Some(ViewEntry::from(value))),
        };
        let (telling, now_public, facing) = (self.arrival.is_none(), public.is_some(), self.entity.flags.facing);
        if self.entity.view.entry(name) != public.as_ref() {
            if telling {
                updates.add(false, priority, name, public.as_ref().map(|entry| entry.render(facing)));
            }
            Arc::make_mut(&mut self.entity.view).set(name, public);
        }
        if self.entity.extras.as_ref().and_then(|extras| extras.private.entry(name)) != private.as_ref() {
            if telling && !now_public {
                updates.add(true, priority, name, private.as_ref().map(|entry| entry.render(facing)));
            }
            self.entity.extras().private.set(name, private);
        }
    }

    /// Takes away the entries of behaviors and properties that are no more.
    fn hide_strays(&mut self, updates: &mut Updates) {
        let entity = &*self.entity;
        let private = entity.extras.iter().flat_map(|extras| extras.private.names());
        let stray = |name: &&Name| {
            entity.slot(name).is_none()
                && !entity.is_influenced_entry(name)
                && !entity.blueprint.template.properties.contains_key(*name)
        };
        for name in entity.view.names().chain(private).filter(stray).cloned().collect::<Vec<_>>() {
            self.show(&name, Shown::Nothing, Priority::Normal, updates);
        }
    }

    /// Gives what the other parties to this turn's commits are to hear.
    fn save_changes(&mut self) -> Vec<(Id, Aftermath)> {
        let entity = &*self.entity;
        let changed = self.dirty.snapshot || self.began.0 != entity.tile || self.began.1.facing != entity.flags.facing;
        let snapshot =
            (changed && entity.saved && self.zone.keeps_everything).then(|| entity.snapshot(&self.zone.name));
        let (edits, parties) = if self.out.edits.is_empty() { Default::default() } else { self.close_edits() };
        // What the turn loaded comes first, and any wait for durability that it asked for comes last.
        let loaded = self.out.changes.iter().take_while(|change| matches!(change, Change::Hold(..))).count();
        if snapshot.is_some() || !edits.is_empty() {
            self.out.changes.splice(loaded..loaded, snapshot.map(Change::Save).into_iter().chain(edits));
        }
        parties
    }

    pub fn post(&mut self, to: Id, mail: Mail) {
        self.out.sends.push((to, mail));
    }
}
