//! The zone's board: where each entity is and what all can see of it. The registry writes it, and entities read it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
    rc::Rc,
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    portals::Portals,
    seen::{EntityFlags, Seen},
    sight::{ChunkAt, Sight},
    viewer::Group,
    watch::{Of, Watcher},
};
use crate::model::{Area, DenseMap, Id, ListQuery, Listed, Name, Page, Tile, Value};

pub struct Entry {
    pub seen: Seen,
    pub chunk: ChunkAt,
    /// Its place in the chunk's list, once the registry has filed it.
    filed: Option<u32>,
    /// The first of its own watches, each of which leads to the next.
    pub watcher: Option<Rc<Watcher>>,
}

#[derive(Default)]
pub struct Chunk {
    pub players: Vec<Id>,
    pub others: Vec<Id>,
    pub viewers: Vec<Rc<Group>>,
    pub watching_players: Vec<Rc<Watcher>>,
    pub watching_any: Vec<Rc<Watcher>>,
}

impl Chunk {
    pub fn members(&self) -> impl Iterator<Item = Id> {
        self.players.iter().chain(&self.others).copied()
    }

    /// The list that a watch of this kind belongs in.
    pub fn watchers_for(&mut self, of: &Of) -> &mut Vec<Rc<Watcher>> {
        if *of == Of::Players { &mut self.watching_players } else { &mut self.watching_any }
    }

    fn list_for(&mut self, character: bool) -> &mut Vec<Id> {
        if character { &mut self.players } else { &mut self.others }
    }

    fn is_empty(&self) -> bool {
        self.members().next().is_none()
            && self.viewers.is_empty()
            && self.watching_players.is_empty()
            && self.watching_any.is_empty()
    }
}

pub struct Board {
    pub sight: Sight,
    /// Boxed, since up to half of a map is empty.
    pub entries: DenseMap<Id, Box<Entry>>,
    /// Only those with something in them.
    pub chunks: FxHashMap<ChunkAt, Chunk>,
    /// Those that have entered, and are not listed yet.
    entering: FxHashSet<Id>,
    solids: DenseMap<Tile, u32>,
    /// Each portal keeps its own entry.
    pub portals: Portals,
    /// In id order, for the admin list.
    by_template: BTreeMap<Name, BTreeSet<Id>>,
    pub players: usize,
    /// How many watches are for more than players. With none, nobody need look up who hears of a creature's step.
    pub watching_any: usize,
}

impl Board {
    pub fn new(view_radius: u32) -> Self {
        Self {
            sight: Sight::new(view_radius),
            entries: DenseMap::default(),
            chunks: FxHashMap::default(),
            entering: FxHashSet::default(),
            solids: DenseMap::default(),
            portals: Portals::default(),
            by_template: BTreeMap::new(),
            players: 0,
            watching_any: 0,
        }
    }

    /// Nobody sees the entity until it is listed.
    pub fn enter(&mut self, seen: Seen) {
        let chunk = self.sight.chunk_of(seen.tile);
        self.entering.insert(seen.id);
        self.entries.insert(seen.id, Box::new(Entry { seen, chunk, filed: None, watcher: None }));
    }

    /// Moves an entity and gives it its new flags. Gives the chunk that it is filed under now.
    pub fn update(&mut self, id: Id, tile: Tile, flags: EntityFlags) -> ChunkAt {
        let entry = self.entries.get_mut(&id).expect("only an entity on the board is updated");
        let (was_in, was_at, was_solid) = (entry.chunk, entry.seen.tile, entry.seen.flags.solid);
        let is_in = self.sight.refile(was_in, tile);
        (entry.seen.tile, entry.seen.flags) = (tile, flags);
        if was_solid || flags.solid {
            self.shift_solid(was_solid.then_some(was_at), flags.solid.then_some(tile));
        }
        if is_in != was_in {
            self.unfile(id);
            self.entries.entry(id).and_modify(|entry| entry.chunk = is_in);
            self.file(id);
        }
        is_in
    }

    /// Throws the chunks away, with their viewers and watchers, and files every entity anew.
    pub fn rechunk(&mut self, sight: Sight) {
        self.sight = sight;
        self.chunks.clear();
        for id in self.ids().collect::<Vec<_>>() {
            self.entries.entry(id).and_modify(|entry| entry.chunk = sight.chunk_of(entry.seen.tile));
            self.file(id);
        }
    }

    pub fn seen(&self, id: Id) -> Option<Seen> {
        self.entries.get(&id).map(|entry| entry.seen.clone())
    }

    pub fn is_solid(&self, tile: Tile) -> bool {
        self.solids.contains_key(&tile)
    }

    pub fn is_observed(&self, id: Id) -> bool {
        let entry = (self.players > 0).then(|| self.entries.get(&id)).flatten();
        let chunk = entry.and_then(|entry| self.chunks.get(&entry.chunk));
        chunk.is_some_and(|chunk| !chunk.viewers.is_empty())
    }

    /// The chunks in an area, at a cost no greater than the smaller of the area and the board.
    pub fn chunks_in(&self, area: Area) -> impl Iterator<Item = &Chunk> {
        let size = (u64::from(area.max.x.abs_diff(area.min.x)) + 1) * (u64::from(area.max.y.abs_diff(area.min.y)) + 1);
        let small = size <= self.chunks.len() as u64;
        let looked_up = small.then(|| area.tiles().filter_map(|at| self.chunks.get(&at)));
        let sifted = (!small).then(|| self.chunks.iter().filter(move |(at, _)| area.contains(**at)).map(|(_, c)| c));
        looked_up.into_iter().flatten().chain(sifted.into_iter().flatten())
    }

    pub fn around(&self, centre: Tile, range: u32) -> Vec<Seen> {
        let members = self.chunks_in(self.sight.covering(Area::around(centre, range))).flat_map(Chunk::members);
        members.map(|id| &self.entries[&id].seen).filter(|seen| seen.tile.distance(centre) <= range).cloned().collect()
    }

    /// The instances of a template on a tile, even those that nobody sees yet, oldest first.
    pub fn on_tile(&self, tile: Tile, template: &str) -> Vec<Id> {
        let filed = self.chunks_in(self.sight.covering(Area::around(tile, 0))).flat_map(Chunk::members);
        let is_it = |id: &Id| {
            self.entries.get(id).is_some_and(|it| it.seen.tile == tile && &*it.seen.template.name == template)
        };
        let mut found: Vec<_> = filed.chain(self.entering.iter().copied()).filter(is_it).collect();
        found.sort_unstable();
        found
    }

    /// Changes a chunk, which exists only while it holds something.
    pub fn edit_chunk(&mut self, at: ChunkAt, edit: impl FnOnce(&mut Chunk)) {
        let chunk = self.chunks.entry(at).or_default();
        edit(chunk);
        if chunk.is_empty() {
            self.chunks.remove(&at);
        }
    }

    fn file(&mut self, id: Id) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        let list = self.chunks.entry(entry.chunk).or_default().list_for(entry.seen.flags.character);
        entry.filed = Some(list.len() as u32);
        list.push(id);
    }

    fn unfile(&mut self, id: Id) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        let (Some(index), at, character) = (entry.filed.take(), entry.chunk, entry.seen.flags.character) else {
            return;
        };
        let mut moved_up = None;
        self.edit_chunk(at, |chunk| {
            let list = chunk.list_for(character);
            list.swap_remove(index as usize);
            moved_up = list.get(index as usize).copied();
        });
        if let Some(entry) = moved_up.and_then(|id| self.entries.get_mut(&id)) {
            entry.filed = Some(index);
        }
    }

    pub fn is_filed(&self, id: Id) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.filed.is_some())
    }

    /// Files an entity, and counts it among the solids and in the admin list.
    pub fn list(&mut self, id: Id) {
        self.entering.remove(&id);
        self.file(id);
        let seen = self.entries[&id].seen.clone();
        self.shift_solid(None, seen.flags.solid.then_some(seen.tile));
        self.by_template.entry(seen.template.name.clone()).or_default().insert(id);
        self.players += usize::from(seen.flags.character);
    }

    pub fn unlist(&mut self, id: Id) {
        self.unfile(id);
        let seen = self.entries[&id].seen.clone();
        self.shift_solid(seen.flags.solid.then_some(seen.tile), None);
        self.by_template.get_mut(&seen.template.name).map(|ids| ids.remove(&id));
        self.players -= usize::from(seen.flags.character);
    }

    fn shift_solid(&mut self, from: Option<Tile>, to: Option<Tile>) {
        if let Some(to) = to {
            *self.solids.entry(to).or_default() += 1;
        }
        if let Some((from, count)) = from.and_then(|from| Some((from, self.solids.get_mut(&from)?))) {
            *count -= 1;
            if *count == 0 {
                self.solids.remove(&from);
            }
        }
    }

    pub fn solid_tiles(&self) -> FxHashSet<Tile> {
        self.solids.keys().copied().collect()
    }

    /// Every listed entity, in id order within each template.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.by_template.values().flatten().copied()
    }

    /// Up to `limit` entities after the cursor, in id order. `named` are those whose map name matches the search.
    pub fn page(&self, zone: &Name, query: &ListQuery, limit: usize, named: &[Id]) -> Page {
        let search = query.search.as_ref().map(|text| text.to_lowercase()).filter(|text| !text.is_empty());
        let matches = |id: &&Id| {
            search.as_ref().is_none_or(|search| {
                let seen = &self.entries[id].seen;
                let text = format!("{id} {} {}", seen.template.name, Value::from(seen.render()));
                named.contains(id) || text.to_lowercase().contains(search)
            })
        };
        let wanted = |(name, _): &(&Name, _)| query.template.as_ref().is_none_or(|template| template == *name);
        let after = (query.cursor.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded);
        let (mut total, mut ids) = (0, Vec::new());
        for (_, all) in self.by_template.iter().filter(wanted) {
            total += if search.is_some() { all.iter().filter(matches).count() } else { all.len() };
            ids.extend(all.range(after).filter(matches).take(limit).copied());
        }
        ids.sort_unstable();
        let listed = |id: Id| {
            let seen = &self.entries[&id].seen;
            let (template, Tile { x, y }) = (seen.template.name.clone(), seen.tile);
            Listed { id, template, zone: zone.clone(), x, y, state: seen.render() }
        };
        Page { entities: ids.into_iter().take(limit).map(listed).collect(), total, next: None }
    }
}
