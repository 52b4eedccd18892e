//! Clients that see part of a zone, and how each is told of an entity once and in order.

use std::{cell::LazyCell, mem::take, rc::Rc, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    board::{Board, Chunk},
    seen::Seen,
    sight::ChunkAt,
    tracks::Tracks,
    view_limit::ViewLimit,
    viewer::{Group, Viewer},
    watch::{Observed, Sensed},
};
use crate::model::{Area, Event, Id, Map, Millis, Name, Notice, ServerMessage, Sink, Tile, Track, Value};

/// A chunk with this many players keeps their `appear` messages, since each newcomer is sent them all.
const CROWD: usize = 16;

#[derive(Default)]
pub struct Viewers {
    players: FxHashMap<Id, Viewer>,
    /// By the first of the chunks that each sees.
    groups: FxHashMap<ChunkAt, Rc<Group>>,
    /// They may see a whole zone, so they are not listed in its chunks. Each has the tiles that it asked for.
    spectators: Vec<(Viewer, Area)>,
    /// If there is one, it says who is told of a player, and the groups are told only of other entities.
    limit: Option<ViewLimit>,
    tracks: Tracks,
    /// By entity, then by player: the entries that this player alone sees.
    personal: FxHashMap<Id, FxHashMap<Id, Map>>,
    /// The behaviors that wait for a player to see their entity.
    dozing: FxHashMap<Id, Name>,
    /// The `appear` of players in a crowd, and how each looked when it was made.
    appearances: FxHashMap<Id, (Seen, Notice)>,
}

fn introduction(seen: &Seen, fresh: bool, private: Option<&Map>, track: Option<Track>) -> Notice {
    let mut state = seen.render();
    state.extend(private.into_iter().flatten().map(|(name, value)| (name.clone(), value.clone())));
    let mut notice =
        Notice::from(ServerMessage::introduction(seen.id, seen.template.name.clone(), seen.tile, state, fresh));
    notice.track = track;
    notice
}

/// Players hear of global entities from the world, wherever they are.
fn is_local(seen: &Seen) -> bool {
    !seen.template.global
}

fn is_limited(seen: &Seen) -> bool {
    seen.is_character() && is_local(seen)
}

/// The groups that see a chunk.
fn groups_of(board: &Board, at: ChunkAt) -> &[Rc<Group>] {
    (board.players > 0).then(|| board.chunks.get(&at)).flatten().map_or(&[], |chunk| &chunk.viewers)
}

/// Who there is, and their coming and going.
impl Viewers {
    pub fn new(board: &Board, view_limit: Option<u32>) -> Self {
        let mut viewers = Self::default();
        viewers.set_limit(board, view_limit);
        viewers
    }

    fn set_limit(&mut self, board: &Board, view_limit: Option<u32>) {
        self.limit = view_limit.map(|limit| {
            let mut limit = ViewLimit::new(limit, board.sight);
            let players = board.ids().map(|id| &board.entries[&id]).filter(|entry| is_limited(&entry.seen));
            players.for_each(|entry| limit.add(entry.seen.id, entry.seen.tile, entry.chunk));
            limit
        });
    }

    pub fn count(&self) -> usize {
        self.players.len() + self.spectators.len()
    }

    /// The players who have a client.
    pub fn players(&self) -> Vec<Id> {
        self.players.keys().copied().collect()
    }

    pub fn player(&self, id: Id) -> Option<&Viewer> {
        self.players.get(&id)
    }

    /// In the order that they came.
    pub fn spectators(&self) -> impl DoubleEndedIterator<Item = &Viewer> {
        self.spectators.iter().map(|(viewer, _)| viewer)
    }

    /// Sends a player their own entity, and then all that is in view.
    pub fn attach(
        &mut self,
        board: &mut Board,
        id: Id,
        sink: Arc<dyn Sink>,
        private: &Map,
        now: Millis,
        sensed: &mut Vec<Sensed>,
    ) {
        let entry = &board.entries[&id];
        sink.deliver(&introduction(&entry.seen, true, Some(private), self.tracks.of(id)));
        let viewer = Viewer { id, sink, chunks: board.sight.seen_from(entry.chunk) };
        self.enter(board, viewer, None, now, sensed);
    }

    pub fn detach(&mut self, board: &mut Board, id: Id) {
        self.spectators.retain(|(viewer, _)| viewer.id != id);
        if let Some(viewer) = self.players.remove(&id) {
            self.limit.iter_mut().for_each(|limit| limit.detach(id));
            self.group_of(&viewer).members.borrow_mut().remove(id);
            self.drop_group_if_empty(board, viewer.chunks);
        }
    }

    pub fn forget(&mut self, board: &mut Board, entity: Id) {
        self.detach(board, entity);
        self.limit.iter_mut().for_each(|limit| limit.remove(entity));
        self.personal.remove(&entity);
        self.dozing.remove(&entity);
        self.appearances.remove(&entity);
    }

    pub fn spectate(&mut self, board: &Board, zone: &Notice, id: Id, tiles: Area, sink: Arc<dyn Sink>) {
        let chunks = board.sight.covering(tiles);
        sink.deliver(zone);
        for id in board.chunks_in(chunks).flat_map(Chunk::members) {
            sink.deliver(&introduction(&board.entries[&id].seen, false, None, None));
        }
        self.spectators.push((Viewer { id, sink, chunks }, tiles));
    }

    /// The chunks were thrown away. Spectators are sent all again here, and players by their own entities.
    pub fn start_over(&mut self, board: &Board, view_limit: Option<u32>, zone: &Notice) {
        (self.players, self.groups, self.tracks) = Default::default();
        self.set_limit(board, view_limit);
        for (viewer, tiles) in take(&mut self.spectators) {
            self.spectate(board, zone, viewer.id, tiles, viewer.sink);
        }
    }

    /// Puts a viewer in the group of its chunks, and shows it what is in those that it did not have `before`.
    fn enter(
        &mut self,
        board: &mut Board,
        viewer: Viewer,
        before: Option<Area>,
        now: Millis,
        sensed: &mut Vec<Sensed>,
    ) {
        let Viewer { id: player, chunks, .. } = viewer;
        let group = self.groups.entry(chunks.min).or_insert_with(|| {
            let group = Rc::new(Group { chunks, members: Default::default() });
            chunks.tiles().for_each(|at| board.edit_chunk(at, |chunk| chunk.viewers.push(group.clone())));
            group
        });
        group.members.borrow_mut().add(player, viewer.sink.clone());
        for at in chunks.tiles().filter(|at| before.is_none_or(|known| !known.contains(*at))) {
            let chunk = &board.chunks[&at];
            for seen in self.told_to_groups(board, chunk).filter(|seen| seen.id != player) {
                self.show(&viewer, seen, chunk.players.len() >= CROWD);
            }
            if !self.dozing.is_empty() {
                chunk.members().for_each(|id| self.rouse(board, id, sensed));
            }
        }
        self.limit.iter_mut().for_each(|limit| limit.attach(viewer.clone()));
        self.players.insert(player, viewer);
        self.review(board, player, now);
    }

    /// Those in a chunk that all who see it are told of.
    fn told_to_groups<'a>(&self, board: &'a Board, chunk: &'a Chunk) -> impl Iterator<Item = &'a Seen> + use<'a> {
        let players = if self.limit.is_some() { &[][..] } else { &chunk.players };
        players.iter().chain(&chunk.others).map(|id| &board.entries[id].seen).filter(|seen| is_local(seen))
    }

    fn group_of(&self, viewer: &Viewer) -> &Group {
        &self.groups[&viewer.chunks.min]
    }

    fn drop_group_if_empty(&mut self, board: &mut Board, chunks: Area) {
        if !self.groups[&chunks.min].members.borrow().is_empty() {
            return;
        }
        self.groups.remove(&chunks.min);
        for at in chunks.tiles() {
            board.edit_chunk(at, |chunk| {
                chunk.viewers.retain(|group| group.chunks != chunks);
                if chunk.viewers.is_empty() {
                    chunk.members().for_each(|id| self.tracks.release(id));
                }
            });
        }
    }

    pub fn doze(&mut self, board: &Board, entity: Id, behavior: Name, sensed: &mut Vec<Sensed>) {
        self.dozing.insert(entity, behavior);
        self.rouse(board, entity, sensed);
    }

    fn rouse(&mut self, board: &Board, entity: Id, sensed: &mut Vec<Sensed>) {
        if !self.dozing.is_empty()
            && board.is_observed(entity)
            && let Some(behavior) = self.dozing.remove(&entity)
        {
            sensed.push(Sensed { entity, behavior, event: Event::new(entity, Observed) });
        }
    }
}

/// Telling them.
impl Viewers {
    /// An entity has just been listed.
    pub fn announce(&mut self, board: &Board, id: Id, fresh: bool) {
        let entry = &board.entries[&id];
        match &mut self.limit {
            Some(limit) if is_limited(&entry.seen) => limit.add(id, entry.seen.tile, entry.chunk),
            Some(limit) => limit.remove(id),
            None => {}
        }
        self.introduce(board, id, fresh, |_| true);
    }

    /// Tells all but its own client that an entity has gone.
    pub fn withdraw(&mut self, board: &Board, id: Id, farewell: Notice) {
        let entry = &board.entries[&id];
        self.without_own(id, |viewers| viewers.broadcast(board, &entry.seen, entry.chunk, farewell, |_| true));
        self.tracks.release(id);
        self.limit.iter_mut().for_each(|limit| limit.hide_from_all(id));
    }

    /// Passes on what an entity did from where it `was`. Each notice comes with whether it is only for its own client.
    ///
    /// If it changed chunk, those who do not see the new one get `disappear` in place of the move and what follows, and
    /// [`Self::cross`] must come next.
    pub fn tell(&mut self, board: &Board, id: Id, was: (Tile, ChunkAt), notices: Vec<(Notice, bool)>) {
        let (mut at, was_in) = was;
        let is_observed = !self.groups.is_empty() && !groups_of(board, was_in).is_empty();
        if !is_observed && self.spectators.is_empty() && self.limit.is_none() {
            return;
        }
        let entry = &board.entries[&id];
        let (seen, is_in) = (&entry.seen, entry.chunk);
        let own = self.players.get(&id).filter(|_| is_local(seen)).map(|own| own.sink.clone());
        let tell_each = |viewers: &mut Self| {
            let mut has_left = false;
            for (mut notice, private) in notices {
                has_left |= is_in != was_in && matches!(notice.message, ServerMessage::Move { .. });
                if is_observed && is_local(seen) {
                    viewers.tracks.stamp(&mut notice, &mut at);
                }
                own.iter().filter(|_| private || is_in != was_in).for_each(|own| own.deliver(&notice));
                if !private {
                    viewers.broadcast(board, seen, was_in, notice, |chunks| !has_left || chunks.contains(is_in));
                }
            }
            if is_in != was_in {
                let farewell = ServerMessage::Disappear { id }.into();
                viewers.broadcast(board, seen, was_in, farewell, |chunks| !chunks.contains(is_in));
            }
        };
        // A player who jumps may leave the view of its own group, and stays in its own.
        match is_in == was_in {
            true => tell_each(self),
            false => self.without_own(id, tell_each),
        }
        if let Some(limit) = self.limit.as_mut().filter(|_| is_limited(seen) && seen.tile != was.0) {
            limit.shift(id, seen.tile, is_in);
        }
    }

    /// Shows an entity to those who see only its new chunk, and moves its own client's view along.
    pub fn cross(&mut self, board: &mut Board, id: Id, was_in: ChunkAt, now: Millis, sensed: &mut Vec<Sensed>) {
        self.introduce(board, id, false, |chunks| !chunks.contains(was_in));
        let is_in = board.entries[&id].chunk;
        if let Some(viewer) = self.players.remove(&id) {
            let (before, chunks) = (viewer.chunks, board.sight.seen_from(is_in));
            self.group_of(&viewer).members.borrow_mut().remove(id);
            for chunk in before.tiles().filter(|at| !chunks.contains(*at)).map(|at| &board.chunks[&at]) {
                for Seen { id, .. } in self.told_to_groups(board, chunk) {
                    viewer.sink.deliver(&ServerMessage::Disappear { id: *id }.into());
                }
            }
            self.enter(board, Viewer { chunks, ..viewer }, Some(before), now, sensed);
            self.drop_group_if_empty(board, before);
        } else if groups_of(board, is_in).is_empty() {
            self.tracks.release(id);
        }
        self.rouse(board, id, sensed);
    }

    /// Tells all who see a chunk of something that is about no entity.
    pub fn tell_chunk(&self, board: &Board, at: ChunkAt, notice: Notice) {
        let notice = Arc::new(notice);
        groups_of(board, at).iter().for_each(|group| group.members.borrow_mut().deliver(&notice));
        self.spectators().filter(|it| it.chunks.contains(at)).for_each(|it| it.sink.deliver(&notice));
    }

    /// Gives one player their own version of an entry, or with `None` the public one again.
    pub fn personalize(&mut self, seen: &Seen, chunks: [ChunkAt; 2], player: Id, name: &Name, entry: Option<Value>) {
        let by_player = self.personal.entry(seen.id).or_default();
        let own = by_player.entry(player).or_default();
        let before = match entry.clone() {
            Some(entry) => own.insert(name.to_string(), entry),
            None => own.remove(&**name),
        };
        if own.is_empty() {
            by_player.remove(&player);
        }
        let limit = self.limit.as_ref().filter(|_| is_limited(seen) && player != seen.id);
        let is_shown = is_local(seen) && limit.is_none_or(|limit| limit.shows(player, seen.id));
        let viewer = self.players.get(&player).filter(|it| is_shown && chunks.iter().all(|at| it.chunks.contains(*at)));
        if let (Some(viewer), true, Some(entry)) = (viewer, before != entry, entry.or_else(|| seen.state(name))) {
            let state = Map::from_iter([(name.to_string(), entry)]);
            viewer.sink.deliver(&ServerMessage::Update { id: seen.id, state, removed: Vec::new() }.into());
        }
    }

    /// Keeps an entry for one player, who has not yet been told of the entity.
    pub fn personalize_quietly(&mut self, entity: Id, player: Id, name: &Name, entry: Option<Value>) {
        let own = self.personal.entry(entity).or_default().entry(player).or_default();
        own.extend(entry.map(|entry| (name.to_string(), entry)));
    }

    /// Tells those who are shown an entity under the chunk `at`, if `wanted` says so of their chunks.
    fn broadcast(&self, board: &Board, seen: &Seen, at: ChunkAt, notice: Notice, wanted: impl Fn(Area) -> bool) {
        let notice = Arc::new(notice);
        let tell = |viewer: &Viewer| _ = wanted(viewer.chunks).then(|| viewer.sink.deliver(&notice));
        if let Some(limit) = self.limit.as_ref().filter(|_| is_limited(seen)) {
            limit.viewers_of(seen.id).chain(self.players.get(&seen.id)).for_each(tell);
        } else if is_local(seen) {
            let groups = groups_of(board, at).iter().filter(|group| wanted(group.chunks));
            groups.for_each(|group| group.members.borrow_mut().deliver(&notice));
        }
        self.spectators().filter(|viewer| viewer.chunks.contains(at)).for_each(tell);
    }

    /// Does something while an entity's own client, if it has one, is not among the viewers.
    fn without_own(&mut self, id: Id, work: impl FnOnce(&mut Self)) {
        let Some(own) = self.players.remove(&id) else { return work(self) };
        self.group_of(&own).members.borrow_mut().remove(id);
        work(self);
        self.group_of(&own).members.borrow_mut().add(id, own.sink.clone());
        self.players.insert(id, own);
    }

    /// Sends `spawn` or `appear`, encoded once for all but those with entries of their own.
    fn introduce(&mut self, board: &Board, id: Id, fresh: bool, wanted: impl Fn(Area) -> bool) {
        if self.groups.is_empty() && self.spectators.is_empty() {
            return;
        }
        let entry = &board.entries[&id];
        let (seen, track) = (&entry.seen, self.tracks.of(id));
        let common = LazyCell::new(|| Arc::new(introduction(seen, fresh, None, track)));
        let personal = self.personal.get(&id).filter(|by_player| !by_player.is_empty());
        let mut limit = self.limit.as_mut().filter(|_| is_limited(seen));
        let own_wants_it = self.players.get(&id).is_some_and(|own| wanted(own.chunks));
        let can_wait = !own_wants_it && limit.as_ref().is_some_and(|limit| limit.missing_some() == self.players.len());
        let groups = if is_local(seen) && !can_wait { groups_of(board, entry.chunk) } else { &[] };
        for group in groups.iter().filter(|group| wanted(group.chunks)) {
            if limit.is_none() && personal.is_none() {
                group.members.borrow_mut().deliver(&common);
                continue;
            }
            for (player, sink) in group.members.borrow().members() {
                if player == id || limit.as_mut().is_none_or(|limit| limit.offer(player, id)) {
                    match personal.and_then(|by_player| by_player.get(&player)) {
                        Some(own) => sink.deliver(&introduction(seen, fresh, Some(own), track)),
                        None => sink.deliver(&common),
                    }
                }
            }
        }
        let spectators = self.spectators().filter(|it| it.chunks.contains(entry.chunk) && wanted(it.chunks));
        spectators.for_each(|viewer| viewer.sink.deliver(&common));
    }

    /// Sends one player an `appear`.
    fn show(&mut self, viewer: &Viewer, seen: &Seen, in_a_crowd: bool) {
        let track = self.tracks.of(seen.id);
        let own = self.personal.get(&seen.id).and_then(|by_player| by_player.get(&viewer.id));
        if own.is_some() || !in_a_crowd || !seen.is_character() {
            return viewer.sink.deliver(&introduction(seen, false, own, track));
        }
        let make = || (seen.clone(), introduction(seen, false, None, track));
        let kept = self.appearances.entry(seen.id).or_insert_with(make);
        if !kept.0.looks_like(seen) || kept.1.track != track {
            *kept = make();
        }
        viewer.sink.deliver(&kept.1);
    }
}

/// What a `view_limit` adds.
impl Viewers {
    pub fn are_limited(&self) -> bool {
        self.limit.is_some()
    }

    pub fn needs_review(&self) -> bool {
        self.limit.as_ref().is_some_and(ViewLimit::needs_review)
    }

    pub fn review_some(&mut self, board: &Board, now: Millis) {
        for player in self.limit.as_mut().map(ViewLimit::take_due).unwrap_or_default() {
            self.review(board, player, now);
        }
    }

    /// Shows two players to each other ahead of all others, while each is in the other's chunks.
    pub fn keep_in_view(&mut self, board: &Board, [a, b]: [Id; 2], now: Millis, until: Millis) {
        for (viewer, other) in [(a, b), (b, a)] {
            if a != b && self.limit.as_mut().is_some_and(|limit| limit.pin(viewer, other, until)) {
                self.review(board, viewer, now);
            }
        }
    }

    fn review(&mut self, board: &Board, player: Id, now: Millis) {
        let (Some(limit), Some(viewer)) = (&mut self.limit, self.players.get(&player)) else { return };
        let (changes, viewer) = (limit.review(player, now), viewer.clone());
        changes.hidden.into_iter().for_each(|id| viewer.sink.deliver(&ServerMessage::Disappear { id }.into()));
        changes.shown.into_iter().for_each(|id| self.show(&viewer, &board.entries[&id].seen, true));
    }
}
