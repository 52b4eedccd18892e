//! What the registry does with one entity's report: the board, then the clients, then the watchers.

use std::{
    mem::take,
    rc::Rc,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use super::{
    scheduler::Scheduler,
    tiles::{announce_painted, show_painted},
};
use crate::{
    entity::{Chain, Client, Errand, Exit, GlobalNews, Mail, Meters, Note, Rare, Report, Start},
    model::{Area, Event, Id, Map, Millis, Name, Notice, ServerMessage, Tile, Value},
    space::{
        Board, ChunkAt, EntityFlags, Movement, Seen, Sensed, TemplateInfo, View, Viewers, Watchers, notify_watchers,
    },
};

/// For how long after their last dealing two players are shown to each other, whatever the `view_limit`.
const DEALING_MS: Millis = 30_000;

/// A report's notes, sorted by who they are for.
#[derive(Default)]
struct Sorted {
    /// Each with whether it is only for the entity's own client.
    notices: Vec<(Notice, bool)>,
    /// The last tile moved to, and whether by a step.
    moved: Option<(Tile, bool)>,
    published: Vec<Event>,
    personal: Vec<(Id, Name, Option<Value>)>,
    approached: Option<Id>,
    watch_changed: bool,
    doze: Option<Name>,
}

/// What a report did to its entity's place on the board.
struct Filed {
    was_in: ChunkAt,
    is_in: ChunkAt,
    tile: Tile,
    life_changed: bool,
}

/// Keeps the board true, and tells clients and watchers of each change to it.
#[derive(Default)]
pub struct Publisher {
    pub viewers: Viewers,
    pub watchers: Watchers,
    /// What the report in hand has led watches to sense.
    sensed: Vec<Sensed>,
}

/// One report on its way through the [`Publisher`].
struct Publishing<'a> {
    zone: &'a Rc<Scheduler>,
    board: &'a mut Board,
    publisher: &'a mut Publisher,
    id: Id,
    chain: Option<Chain>,
}

impl Publisher {
    pub fn new(board: &Board, view_limit: Option<u32>) -> Self {
        Self { viewers: Viewers::new(board, view_limit), ..Self::default() }
    }

    pub fn publish(&mut self, zone: &Rc<Scheduler>, Report { id, notes, flags, view, rare, chain }: Report) {
        let board = &mut *zone.state.board.borrow_mut();
        if !board.entries.contains_key(&id) {
            return;
        }
        let is_rare = rare.is_some();
        let Rare { listing, recast, greeting, exit } = rare.map_or_else(Rare::default, |rare| *rare);
        let mut report = Publishing { zone, board, publisher: self, id, chain };
        let mut sorted = report.sort(notes);
        listing.into_iter().for_each(|why| report.admit(why, &mut sorted));
        if report.publisher.viewers.are_limited() {
            report.note_dealings(&sorted);
        }
        let filed = report.show(flags, view, &mut sorted);
        recast.into_iter().for_each(|template| report.change_template(template));
        greeting.into_iter().for_each(|(client, private)| report.greet(client, &private));
        if let Some(behavior) = sorted.doze.take() {
            report.publisher.viewers.doze(report.board, id, behavior, &mut report.publisher.sensed);
        }
        report.tell_watchers(&filed, &sorted, is_rare, exit.is_some());
        report.send_sensed();
        exit.into_iter().for_each(|exit| report.remove(exit));
        if is_rare || sorted.watch_changed || flags.character {
            self.measure(board, &zone.state.meters);
        }
    }

    pub fn subscriptions(&self) -> usize {
        self.viewers.count() + self.watchers.count
    }

    pub fn measure(&self, board: &Board, meters: &Meters) {
        meters.entities.store(board.entries.len() as u64, Relaxed);
        if meters.players.swap(board.players as u64, Relaxed) != board.players as u64 {
            meters.players_changed.notify_one();
        }
        meters.subscriptions.store(self.subscriptions() as u64, Relaxed);
    }
}

impl Publishing<'_> {
    /// Lists an entity that has just come to be here.
    fn admit(&mut self, why: Start, sorted: &mut Sorted) {
        for (player, name, entry) in sorted.personal.drain(..) {
            self.publisher.viewers.personalize_quietly(self.id, player, &name, entry);
        }
        self.board.list(self.id);
        self.announce(why == Start::Fresh, why != Start::Travelled);
    }

    /// Updates the board, and tells those who see the entity.
    fn show(&mut self, flags: EntityFlags, view: Option<Arc<View>>, sorted: &mut Sorted) -> Filed {
        let id = self.id;
        let entry = self.board.entries.get_mut(&id).expect("a report is published only for one on the board");
        let (was_in, was_at, was_alive) = (entry.chunk, entry.seen.tile, entry.seen.flags.alive);
        let (tile, is_global) = (sorted.moved.map_or(was_at, |(tile, _)| tile), entry.seen.template.global);
        if let Some(view) = view {
            entry.seen.view = view;
        }
        let is_in = self.board.update(id, tile, flags);
        let public = is_global.then(|| sorted.notices.iter().filter(|(_, private)| !private));
        let everywhere: Vec<_> = public.into_iter().flatten().map(|(notice, _)| notice.clone()).collect();
        let viewers = &mut self.publisher.viewers;
        viewers.tell(self.board, id, (was_at, was_in), take(&mut sorted.notices));
        for (player, name, entry) in sorted.personal.drain(..) {
            viewers.personalize(&self.board.entries[&id].seen, [was_in, is_in], player, &name, entry);
        }
        if is_in != was_in {
            viewers.cross(self.board, id, was_in, self.zone.state.clock.now(), &mut self.publisher.sensed);
            self.show_painted(Some(self.board.sight.seen_from(was_in)));
        }
        if !everywhere.is_empty() {
            self.tell_everywhere(&self.board.entries[&id].seen, everywhere, false);
        }
        Filed { was_in, is_in, tile, life_changed: was_alive != flags.alive }
    }

    /// To clients, an entity with another name or reach is another entity.
    fn change_template(&mut self, template: Arc<TemplateInfo>) {
        let (id, old) = (self.id, &self.board.entries[&self.id].seen.template);
        let is_another = old.name != template.name || old.global != template.global;
        if is_another {
            self.withdraw(ServerMessage::Disappear { id }, false);
            self.board.unlist(id);
            self.zone.state.host.arrived(id, &self.zone.state.name, &template.name);
        }
        self.board.entries.entry(id).and_modify(|entry| entry.seen.template = template);
        if is_another {
            self.board.list(id);
            self.announce(false, false);
        }
    }

    fn greet(&mut self, client: Client, private: &Map) {
        let zone = self.zone.state.content().zone_notice(&self.zone.state.name);
        let Publisher { viewers, sensed, .. } = self.publisher;
        viewers.detach(self.board, self.id);
        client.sink.deliver(&zone);
        viewers.attach(self.board, self.id, client.sink, private, self.zone.state.clock.now(), sensed);
        self.show_painted(None);
        self.zone.state.host.greeted(client.visit);
    }

    /// Tells the entity's client, if it has one, of the painted tiles in view and outside the chunks that it had `before`.
    fn show_painted(&self, before: Option<Area>) {
        if let Some(viewer) = self.publisher.viewers.player(self.id) {
            show_painted(viewer, before, self.board.sight, &self.zone.state.terrain.borrow());
        }
    }

    fn tell_watchers(&mut self, filed: &Filed, sorted: &Sorted, is_rare: bool, gone: bool) {
        let Publisher { watchers, sensed, .. } = self.publisher;
        let (moved, walked) = (sorted.moved.is_some(), sorted.moved.is_some_and(|(_, walked)| walked));
        if moved || is_rare || filed.life_changed || !sorted.published.is_empty() {
            let change = Movement { was_in: filed.was_in, moved, walked, gone, published: &sorted.published };
            notify_watchers(self.board, &self.board.entries[&self.id].seen, filed.is_in, &change, sensed);
        }
        if !gone && (moved || sorted.watch_changed) {
            watchers.look_around(self.board, self.id, filed.tile, sensed);
        }
    }

    fn send_sensed(&mut self) {
        for Sensed { entity, behavior, event } in self.publisher.sensed.drain(..) {
            self.zone.try_send(entity, Mail::Sensed(behavior, event), self.chain.get_or_insert_default().clone());
        }
    }

    fn sort(&mut self, notes: Vec<Note>) -> Sorted {
        let (board, id) = (&mut *self.board, self.id);
        let mut sorted = Sorted::default();
        for note in notes {
            match note {
                Note::Public(notice) => sorted.notices.push((*notice, false)),
                Note::Change(change) => sorted.notices.push((change.1, false)),
                Note::Own(mut notice) => {
                    // A speaker may have gone since the player's turn, and a client hears nothing of the gone.
                    if let Some(speaker) = notice.message.speaker_mut() {
                        match board.entries.get(&*speaker) {
                            Some(entry) => notice.has_global_speaker = entry.seen.template.global,
                            None => *speaker = id,
                        }
                    }
                    sorted.notices.push((*notice, true));
                }
                Note::Move { to, ms } => {
                    sorted.moved = Some((to, ms > 0));
                    sorted.notices.push((ServerMessage::Move { id, x: to.x, y: to.y, ms }.into(), false));
                }
                Note::Personal(personal) => sorted.personal.push(*personal),
                Note::Tiles(tiles) => announce_painted(tiles.into(), board, &self.publisher.viewers),
                Note::Publish(event) => sorted.published.push(event),
                Note::Watch(behavior, watch) => {
                    self.publisher.watchers.set(board, id, behavior, watch.map(|watch| *watch));
                    sorted.watch_changed = true;
                }
                Note::Doze(behavior) => sorted.doze = Some(behavior),
                Note::Approach(other) => sorted.approached = Some(other),
                Note::Detach => self.publisher.viewers.detach(board, id),
            }
        }
        sorted
    }

    /// Shows the players that a report names to each other, before either is told what happened.
    fn note_dealings(&mut self, sorted: &Sorted) {
        let named = sorted.notices.iter().filter_map(|(Notice { message, .. }, _)| {
            let other = message.other_party().or(message.about()).filter(|other| *other != self.id)?;
            Some((other, if let ServerMessage::ActionRequested { ms, .. } = message { *ms } else { 0 }))
        });
        let now = self.zone.state.clock.now();
        for (other, lasts) in named.chain(sorted.approached.map(|other| (other, 0))) {
            let until = now.saturating_add(lasts).saturating_add(DEALING_MS);
            self.publisher.viewers.keep_in_view(self.board, [self.id, other], now, until);
        }
    }

    fn tell_everywhere(&self, seen: &Seen, notices: Vec<Notice>, fresh: bool) {
        let now = Some((seen.template.name.clone(), seen.tile, seen.render()));
        self.zone.state.host.global(GlobalNews { id: seen.id, now, notices, fresh });
    }

    /// A player who signs in has come to be, as others see it, whether or not the character is new.
    fn announce(&mut self, made: bool, from_nowhere: bool) {
        let (board, id) = (&*self.board, self.id);
        let entry = &board.entries[&id];
        let fresh = made || (from_nowhere && entry.seen.flags.character);
        self.publisher.viewers.announce(board, id, fresh);
        if entry.seen.template.global {
            self.tell_everywhere(&entry.seen, Vec::new(), fresh);
        }
    }

    /// A global entity that travels stays in every player's view.
    fn withdraw(&mut self, farewell: ServerMessage, travelling: bool) {
        let (board, id) = (&*self.board, self.id);
        let (entry, farewell) = (&board.entries[&id], Notice::from(farewell));
        self.publisher.viewers.withdraw(board, id, farewell.clone());
        if entry.seen.template.global && !travelling {
            self.zone.state.host.global(GlobalNews { id, now: None, notices: vec![farewell], fresh: false });
        }
    }

    fn remove(&mut self, exit: Exit) {
        let (id, travelling) = (self.id, matches!(exit, Exit::Travelling(_)));
        let farewell = if travelling { ServerMessage::Disappear { id } } else { ServerMessage::Despawn { id } };
        self.withdraw(farewell, travelling);
        self.publisher.viewers.forget(self.board, id);
        self.publisher.watchers.remove(self.board, id);
        self.board.unlist(id);
        let is_character = self.board.entries.remove(&id).is_some_and(|entry| entry.seen.is_character());
        self.board.portals.remove(id);
        self.zone.forget(id);
        let (host, chain) = (self.zone.state.host.clone(), self.chain.clone());
        // Nothing may write this entity from elsewhere until its last changes here are in the store's queue.
        self.zone.state.journal.borrow_mut().then(move || match exit {
            Exit::Gone => {
                host.left(id);
                if !is_character && host.errands().waiting_for(id) > 0 {
                    host.errands().run(Errand::Announce(id), false, host.clone(), Chain::default());
                }
                drop(chain);
            }
            Exit::Travelling(spawn) => host.travel(*spawn, chain.unwrap_or_default()),
        });
    }
}
