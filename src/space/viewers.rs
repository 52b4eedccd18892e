//! Clients that see part of a zone, and how each is told of an entity once and in order.

use std::{cell::Cell, rc::Rc, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    board::{Board, Chunk},
    seen::Seen,
    sight::ChunkAt,
    viewer::Viewer,
    watch::{Observed, Sensed},
};
use crate::model::{Area, Event, Id, Map, Name, Notice, ServerMessage, Sink, Value};

/// A chunk with this many players keeps their `appear` messages, since each newcomer is sent them all.
const CROWD: usize = 16;

#[derive(Default)]
pub struct Viewers {
    players: FxHashMap<Id, Rc<Viewer>>,
    /// They may see a whole zone, so they are not listed in its chunks.
    spectators: Vec<Rc<Viewer>>,
    /// By entity, then by player: the entries that this player alone sees.
    personal: FxHashMap<Id, FxHashMap<Id, Map>>,
    /// The behaviors that wait for a player to see their entity.
    dozing: FxHashMap<Id, Name>,
    /// The `appear` of players in a crowd, and how each looked when it was made.
    appearances: FxHashMap<Id, (Seen, Notice)>,
}

pub fn introduction(seen: &Seen, fresh: bool, private: Option<&Map>) -> Notice {
    let mut state = seen.render();
    state.extend(private.into_iter().flatten().map(|(name, value)| (name.clone(), value.clone())));
    ServerMessage::introduction(seen.id, seen.template.name.clone(), seen.tile, state, fresh).into()
}

impl Viewers {
    pub fn count(&self) -> usize {
        self.players.len() + self.spectators.len()
    }

    /// The players who have a client.
    pub fn players(&self) -> Vec<Id> {
        self.players.keys().copied().collect()
    }

    pub fn player(&self, id: Id) -> Option<&Viewer> {
        self.players.get(&id).map(|viewer| &**viewer)
    }

    /// In the order that they came.
    pub fn spectators(&self) -> &[Rc<Viewer>] {
        &self.spectators
    }

    /// Those who are told of an entity filed under this chunk.
    pub fn seeing<'a>(&'a self, board: &'a Board, seen: &'a Seen, at: ChunkAt) -> impl Iterator<Item = &'a Viewer> {
        self.of_chunk(board, at).filter(|viewer| viewer.cares_for(seen))
    }

    pub fn of_chunk<'a>(&'a self, board: &'a Board, at: ChunkAt) -> impl Iterator<Item = &'a Viewer> {
        let chunk = (!self.players.is_empty()).then(|| board.chunks.get(&at)).flatten();
        let spectators = self.spectators.iter().filter(move |viewer| viewer.chunks.get().contains(at));
        let viewers = chunk.into_iter().flat_map(|chunk| &chunk.viewers).chain(spectators);
        viewers.map(|viewer| &**viewer)
    }

    /// Sends `spawn` or `appear`, encoded once for all but those with entries of their own.
    pub fn introduce<'a>(&self, seen: &Seen, fresh: bool, viewers: impl Iterator<Item = &'a Viewer>) {
        let (personal, mut common) = (self.personal.get(&seen.id), None);
        for viewer in viewers {
            match personal.and_then(|by_player| by_player.get(&viewer.id)) {
                Some(own) => viewer.sink.deliver(&introduction(seen, fresh, Some(own))),
                None => viewer.sink.deliver(common.get_or_insert_with(|| introduction(seen, fresh, None))),
            }
        }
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
        let sees_both = |viewer: &&Rc<Viewer>| chunks.iter().all(|at| viewer.chunks.get().contains(*at));
        let viewer = self.players.get(&player).filter(sees_both).filter(|viewer| viewer.cares_for(seen));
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

    pub fn doze(&mut self, board: &Board, entity: Id, behavior: Name, sensed: &mut Vec<Sensed>) {
        self.dozing.insert(entity, behavior);
        self.rouse(board, entity, sensed);
    }

    pub fn rouse(&mut self, board: &Board, entity: Id, sensed: &mut Vec<Sensed>) {
        if !self.dozing.is_empty()
            && board.is_observed(entity)
            && let Some(behavior) = self.dozing.remove(&entity)
        {
            sensed.push(Sensed { entity, behavior, event: Event::new(entity, Observed) });
        }
    }

    pub fn forget(&mut self, board: &mut Board, entity: Id) {
        self.detach(board, entity);
        self.personal.remove(&entity);
        self.dozing.remove(&entity);
        self.appearances.remove(&entity);
    }

    pub fn detach(&mut self, board: &mut Board, id: Id) {
        self.spectators.retain(|viewer| viewer.id != id);
        if let Some(viewer) = self.players.remove(&id) {
            viewer.chunks.get().tiles().for_each(|at| board.edit_chunk(at, |chunk| unsubscribe(chunk, &viewer)));
        }
    }

    /// Sends a player the zone, their own entity, and then all that is in view.
    pub fn greet(
        &mut self,
        board: &mut Board,
        zone: &Notice,
        player: Id,
        sink: Arc<dyn Sink>,
        private: &Map,
        sensed: &mut Vec<Sensed>,
    ) {
        self.detach(board, player);
        sink.deliver(zone);
        let entry = &board.entries[&player];
        sink.deliver(&introduction(&entry.seen, true, Some(private)));
        let chunks = board.sight.seen_from(entry.chunk);
        let viewer = Rc::new(Viewer { id: player, sink, chunks: Cell::new(chunks), spectating: None });
        chunks.tiles().for_each(|at| self.gain(board, &viewer, at, sensed));
        self.players.insert(player, viewer);
    }

    /// Moves a player's view along with the chunk that it is filed under.
    pub fn follow(&mut self, board: &mut Board, player: Id, chunk: ChunkAt, sensed: &mut Vec<Sensed>) {
        let Some(viewer) = self.players.get(&player).cloned() else { return };
        let now = board.sight.seen_from(chunk);
        let before = viewer.chunks.replace(now);
        for at in before.tiles().filter(|at| !now.contains(*at)) {
            let members = board.chunks.get(&at).into_iter().flat_map(Chunk::members);
            for id in members.filter(|id| viewer.cares_for(&board.entries[id].seen)) {
                viewer.sink.deliver(&ServerMessage::Disappear { id }.into());
            }
            board.edit_chunk(at, |chunk| unsubscribe(chunk, &viewer));
        }
        now.tiles().filter(|at| !before.contains(*at)).for_each(|at| self.gain(board, &viewer, at, sensed));
    }

    fn gain(&mut self, board: &mut Board, viewer: &Rc<Viewer>, at: ChunkAt, sensed: &mut Vec<Sensed>) {
        board.edit_chunk(at, |chunk| chunk.viewers.push(viewer.clone()));
        let chunk = &board.chunks[&at];
        for id in chunk.members().filter(|id| *id != viewer.id) {
            let seen = &board.entries[&id].seen;
            let in_a_crowd = chunk.players.len() >= CROWD && seen.is_character() && !self.personal.contains_key(&id);
            match viewer.cares_for(seen) {
                true if in_a_crowd => viewer.sink.deliver(self.appearance(seen)),
                true => self.introduce(seen, false, std::iter::once(&**viewer)),
                false => {}
            }
            self.rouse(board, id, sensed);
        }
    }

    fn appearance(&mut self, seen: &Seen) -> &Notice {
        let make = || (seen.clone(), introduction(seen, false, None));
        let kept = self.appearances.entry(seen.id).or_insert_with(make);
        if !kept.0.looks_like(seen) {
            *kept = make();
        }
        &kept.1
    }

    pub fn spectate(&mut self, board: &Board, zone: &Notice, id: Id, tiles: Area, sink: Arc<dyn Sink>) {
        let chunks = board.sight.covering(tiles);
        sink.deliver(zone);
        for id in board.chunks_in(chunks).flat_map(Chunk::members) {
            sink.deliver(&introduction(&board.entries[&id].seen, false, None));
        }
        self.spectators.push(Rc::new(Viewer { id, sink, chunks: Cell::new(chunks), spectating: Some(tiles) }));
    }

    /// The chunks were thrown away. Spectators are sent all again here, and players by their own entities.
    pub fn start_over(&mut self, board: &Board, zone: &Notice) {
        self.players.clear();
        for viewer in std::mem::take(&mut self.spectators) {
            viewer
                .spectating
                .iter()
                .for_each(|tiles| self.spectate(board, zone, viewer.id, *tiles, viewer.sink.clone()));
        }
    }
}

fn unsubscribe(chunk: &mut Chunk, viewer: &Rc<Viewer>) {
    if let Some(index) = chunk.viewers.iter().position(|other| Rc::ptr_eq(other, viewer)) {
        chunk.viewers.swap_remove(index);
    }
}
