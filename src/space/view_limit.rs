//! Which players each client is shown, in a world with a `view_limit`. It tells no one: it returns what changed.
//!
//! A client is shown those that it deals with, and then the nearest. Whoever comes into view is shown at once if there is
//! room. All else waits for a *review*, which is due only where a client misses someone and a player has moved.

use std::{collections::BTreeSet, mem::take};

use rustc_hash::FxHashMap;

use super::{
    sight::{ChunkAt, Sight},
    viewer::Viewer,
};
use crate::model::{Area, Id, Millis, Tile};

/// One who is shown gives way only to one who is nearer by more than this. So if both and the viewer pace, nothing changes.
const MARGIN: i64 = 2;

/// Stands for the distance of a player that the viewer deals with.
const PINNED: i64 = -2 * MARGIN;

/// The most reviews in one go, so that they hold nothing up for long.
const REVIEWS_AT_ONCE: usize = 250;

/// A player's place in the lists of [`ViewLimit`].
type Index = u32;

struct Player {
    id: Id,
    chunk: ChunkAt,
    /// Its place in its chunk's list.
    filed: usize,
    shown: Vec<Index>,
    shown_to: Vec<Index>,
    /// Those that it deals with, and until when. The latest is last.
    pins: Vec<(Id, Millis)>,
    /// Someone in its chunks may not be shown to it.
    misses_some: bool,
}

/// What a review found that a client must be told, in this order.
#[derive(Default)]
pub struct Changes {
    pub hidden: Vec<Id>,
    pub shown: Vec<Id>,
}

pub struct ViewLimit {
    limit: usize,
    sight: Sight,
    indices: FxHashMap<Id, Index>,
    players: Vec<Player>,
    /// These three are apart from `players`, since a step or a review reads hundreds of them.
    places: Vec<(Tile, ChunkAt)>,
    viewers: Vec<Option<Viewer>>,
    /// All false between reviews.
    is_chosen: Vec<bool>,
    free: Vec<Index>,
    by_chunk: FxHashMap<ChunkAt, Vec<(Tile, Index)>>,
    /// How many players have `misses_some`.
    missing_some: usize,
    /// Where players have moved, come or gone since the reviews in `due` were listed.
    changed: BTreeSet<ChunkAt>,
    due: Vec<Id>,
}

impl ViewLimit {
    pub fn new(limit: u32, sight: Sight) -> Self {
        let (indices, players, places, viewers, is_chosen, free, by_chunk, changed, due) = Default::default();
        let (limit, missing_some) = (limit as usize, 0);
        Self { limit, sight, indices, players, places, viewers, is_chosen, free, by_chunk, missing_some, changed, due }
    }

    /// Nobody is shown the player until it is offered to them.
    pub fn add(&mut self, id: Id, tile: Tile, chunk: ChunkAt) {
        if self.indices.contains_key(&id) {
            return;
        }
        let (shown, shown_to, pins) = Default::default();
        let player = Player { id, chunk, filed: 0, shown, shown_to, pins, misses_some: false };
        let index = self.free.pop().unwrap_or(self.players.len() as Index);
        match self.players.get_mut(index as usize) {
            Some(vacant) => *vacant = player,
            None => {
                self.players.push(player);
                self.places.push((tile, chunk));
                self.viewers.push(None);
                self.is_chosen.push(false);
            }
        }
        self.indices.insert(id, index);
        self.file(index, tile, chunk);
    }

    /// Its viewers must have been told.
    pub fn hide_from_all(&mut self, id: Id) {
        let Some(&index) = self.indices.get(&id) else { return };
        take(&mut self.players[index as usize].shown_to).into_iter().for_each(|viewer| self.unlink(viewer, index));
    }

    pub fn remove(&mut self, id: Id) {
        self.hide_from_all(id);
        self.detach(id);
        let Some(index) = self.indices.remove(&id) else { return };
        self.unfile(index);
        self.free.push(index);
    }

    /// Gives a player its client, or that client its new chunks. A review must follow.
    pub fn attach(&mut self, viewer: Viewer) {
        if let Some(index) = self.indices.get(&viewer.id) {
            self.viewers[*index as usize] = Some(viewer);
        }
    }

    pub fn detach(&mut self, id: Id) {
        let Some(&index) = self.indices.get(&id) else { return };
        self.viewers[index as usize] = None;
        self.set_misses_some(index, false);
        take(&mut self.players[index as usize].shown).into_iter().for_each(|other| self.unlink(index, other));
    }

    /// Those who do not see its new chunk must have been told that it has gone.
    pub fn shift(&mut self, id: Id, tile: Tile, chunk: ChunkAt) {
        let Some(&index) = self.indices.get(&id) else { return };
        let crosses = chunk != self.players[index as usize].chunk;
        self.unfile(index);
        self.file(index, tile, chunk);
        if crosses {
            let sees =
                |viewer: &Index| self.viewers[*viewer as usize].as_ref().is_some_and(|it| it.chunks.contains(chunk));
            let losing: Vec<_> = self.players[index as usize].shown_to.iter().copied().filter(|it| !sees(it)).collect();
            losing.into_iter().for_each(|viewer| self.unlink(viewer, index));
        }
    }

    /// The clients that are shown this player, other than its own.
    pub fn viewers_of(&self, id: Id) -> impl Iterator<Item = &Viewer> {
        let shown_to = self.indices.get(&id).map_or(&[][..], |index| &self.players[*index as usize].shown_to);
        shown_to.iter().filter_map(|viewer| self.viewers[*viewer as usize].as_ref())
    }

    pub fn shows(&self, viewer: Id, player: Id) -> bool {
        let pair = self.indices.get(&viewer).zip(self.indices.get(&player));
        pair.is_some_and(|(viewer, player)| self.players[*viewer as usize].shown.contains(player))
    }

    /// A player has come into a viewer's chunks. True if there is room, and so it is shown.
    pub fn offer(&mut self, viewer: Id, player: Id) -> bool {
        let Some(&viewer) = self.indices.get(&viewer) else { return false };
        let has_room = self.players[viewer as usize].shown.len() < self.limit;
        match has_room {
            true => self.link(viewer, self.indices[&player]),
            false => self.set_misses_some(viewer, true),
        }
        has_room
    }

    /// Puts `other` first for the viewer. True if that calls for a review at once.
    pub fn pin(&mut self, viewer: Id, other: Id, until: Millis) -> bool {
        let (Some(&index), true) = (self.indices.get(&viewer), self.indices.contains_key(&other)) else { return false };
        let pins = &mut self.players[index as usize].pins;
        let before = pins.iter().position(|(id, _)| *id == other).map(|place| pins.remove(place).1);
        if pins.len() == self.limit {
            pins.remove(0);
        }
        pins.push((other, until.max(before.unwrap_or(0))));
        !self.shows(viewer, other)
    }

    /// How many viewers miss someone. Those need no offers, since any change near them brings a review.
    pub fn missing_some(&self) -> usize {
        self.missing_some
    }

    pub fn needs_review(&self) -> bool {
        self.missing_some > 0 && !(self.changed.is_empty() && self.due.is_empty())
    }

    /// The next few viewers to review.
    pub fn take_due(&mut self) -> Vec<Id> {
        if self.due.is_empty() {
            let near: BTreeSet<_> =
                take(&mut self.changed).into_iter().flat_map(|at| self.sight.seen_from(at).tiles()).collect();
            let players = near.iter().filter_map(|at| self.by_chunk.get(at)).flatten();
            let players = players.map(|(_, index)| &self.players[*index as usize]);
            self.due = players.filter(|player| player.misses_some).map(|player| player.id).collect();
        }
        self.due.split_off(self.due.len().saturating_sub(REVIEWS_AT_ONCE))
    }

    /// Chooses again whom one client is shown.
    pub fn review(&mut self, id: Id, now: Millis) -> Changes {
        let Some(&me) = self.indices.get(&id) else { return Changes::default() };
        let Some(chunks) = self.viewers[me as usize].as_ref().map(|viewer| viewer.chunks) else {
            return Changes::default();
        };
        self.players[me as usize].pins.retain(|(_, until)| *until > now);
        let (hide, show) = self.choose(me, chunks);
        hide.iter().for_each(|other| self.unlink(me, *other));
        show.iter().for_each(|other| self.link(me, *other));
        let in_view: usize = chunks.tiles().filter_map(|at| self.by_chunk.get(&at)).map(Vec::len).sum();
        self.set_misses_some(me, in_view > self.players[me as usize].shown.len() + 1);
        let ids = |list: Vec<Index>| list.into_iter().map(|index| self.players[index as usize].id).collect();
        Changes { hidden: ids(hide), shown: ids(show) }
    }

    /// Whom to hide, and whom to show.
    fn choose(&mut self, me: Index, chunks: Area) -> (Vec<Index>, Vec<Index>) {
        let Self { players, places, is_chosen, indices, .. } = self;
        let (player, centre) = (&players[me as usize], places[me as usize].0);
        let in_view = |other: &Index| chunks.contains(places[*other as usize].1);
        let pinned: Vec<_> =
            player.pins.iter().filter_map(|(id, _)| indices.get(id).copied()).filter(in_view).collect();
        let mut hide: Vec<_> = player.shown.iter().copied().filter(|other| !in_view(other)).collect();
        let room = self.limit + hide.len() - player.shown.len();

        // The pinned are marked first, so that they are neither among those who may go nor found twice.
        pinned.iter().chain([&me]).for_each(|other| is_chosen[*other as usize] = true);
        let may_go = player.shown.iter().filter(|other| in_view(other) && !is_chosen[**other as usize]);
        let mut may_go: Vec<_> = may_go.map(|&it| (i64::from(centre.distance(places[it as usize].0)), it)).collect();
        player.shown.iter().for_each(|other| is_chosen[*other as usize] = true);
        let reach = may_go.iter().map(|(distance, _)| distance - MARGIN - 1).max().unwrap_or(-1);
        let mut waiting = self.unchosen_near(me, chunks, if room > 0 { i64::from(u32::MAX) } else { reach });
        let shown = &self.players[me as usize].shown;
        shown.iter().chain(&pinned).chain([&me]).for_each(|other| self.is_chosen[*other as usize] = false);
        waiting.extend(pinned.iter().filter(|other| !shown.contains(other)).map(|other| (PINNED, 0, *other)));

        if waiting.len() > self.limit {
            waiting.select_nth_unstable(self.limit);
            waiting.truncate(self.limit);
        }
        waiting.sort_unstable();
        if let Some((nearest, ..)) = waiting.get(room) {
            may_go.retain(|(distance, _)| *distance > nearest + MARGIN);
            may_go.sort_unstable_by(|a, b| b.cmp(a));
        }
        let pairs = waiting.iter().skip(room).zip(&may_go);
        let swaps = pairs.take_while(|((near, ..), (far, _))| *far > near + MARGIN).count();
        hide.extend(may_go[..swaps].iter().map(|(_, other)| other));
        (hide, waiting.iter().take(room + swaps).map(|(.., other)| *other).collect())
    }

    /// Each with its distance, and then how far from the viewer it is in order of arrival. That settles ties, so that
    /// those on one tile are not all shown the same few.
    fn unchosen_near(&self, me: Index, chunks: Area, reach: i64) -> Vec<(i64, u32, Index)> {
        let Ok(reach) = u32::try_from(reach) else { return Vec::new() };
        let centre = self.places[me as usize].0;
        let near = self.sight.covering(Area::around(centre, reach.min(1 << 20)));
        let mut found = Vec::new();
        for list in chunks.tiles().filter(|at| near.contains(*at)).filter_map(|at| self.by_chunk.get(&at)) {
            for &(tile, other) in list {
                if centre.distance(tile) <= reach && !self.is_chosen[other as usize] {
                    found.push((centre.distance(tile).into(), other.abs_diff(me), other));
                }
            }
        }
        found
    }

    fn link(&mut self, viewer: Index, player: Index) {
        self.players[viewer as usize].shown.push(player);
        self.players[player as usize].shown_to.push(viewer);
    }

    fn unlink(&mut self, viewer: Index, player: Index) {
        let strike =
            |list: &mut Vec<Index>, index| list.iter().position(|it| *it == index).map(|at| list.swap_remove(at));
        strike(&mut self.players[viewer as usize].shown, player);
        strike(&mut self.players[player as usize].shown_to, viewer);
    }

    fn set_misses_some(&mut self, index: Index, misses_some: bool) {
        let missed_some = std::mem::replace(&mut self.players[index as usize].misses_some, misses_some);
        self.missing_some = self.missing_some + usize::from(misses_some) - usize::from(missed_some);
    }

    fn file(&mut self, index: Index, tile: Tile, chunk: ChunkAt) {
        let (list, player) = (self.by_chunk.entry(chunk).or_default(), &mut self.players[index as usize]);
        (player.chunk, player.filed, self.places[index as usize]) = (chunk, list.len(), (tile, chunk));
        list.push((tile, index));
        self.changed.insert(chunk);
    }

    fn unfile(&mut self, index: Index) {
        let Player { chunk, filed, .. } = self.players[index as usize];
        let list = self.by_chunk.get_mut(&chunk).expect("every player is filed");
        list.swap_remove(filed);
        match list.get(filed) {
            Some((_, moved_up)) => self.players[*moved_up as usize].filed = filed,
            None if list.is_empty() => drop(self.by_chunk.remove(&chunk)),
            None => {}
        }
        self.changed.insert(chunk);
    }
}
