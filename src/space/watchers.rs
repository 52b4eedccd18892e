//! Entities that listen to those around them. The registry keeps each one's set, so only a change wakes it.

use std::{any::TypeId, cell::Cell, collections::BTreeSet, rc::Rc};

use super::{
    board::{Board, Chunk},
    seen::Seen,
    sight::ChunkAt,
    watch::{Lost, Of, Sensed, Shifted, Sighted, Watch, Watcher},
};
use crate::model::{Area, Event, Id, Name, Tile};

/// An area that holds no chunk.
const NOWHERE: Area = Area { min: Tile::new(0, 0), max: Tile::new(-1, -1) };

/// What a report did to an entity, as watchers care.
pub struct Movement<'a> {
    pub was_in: ChunkAt,
    pub moved: bool,
    pub walked: bool,
    pub gone: bool,
    pub published: &'a [Event],
}

#[derive(Default)]
pub struct Watchers {
    pub count: usize,
}

impl Watchers {
    /// Sets or ends one behavior's watch. A new one starts from the old one's set, so only the difference is told.
    pub fn set(&mut self, board: &mut Board, entity: Id, behavior: Name, watch: Option<Watch>) {
        let mut own: Vec<_> = watchers_of(board, entity).collect();
        let old = own.iter().position(|watcher| watcher.behavior == behavior).map(|index| own.remove(index));
        let near = old.map(|old| {
            self.retire(&old, board);
            old.near.take()
        });
        if let Some(watch) = watch {
            let (tile, chunks, near) = (Cell::default(), Cell::new(NOWHERE), near.unwrap_or_default().into());
            board.watching_any += usize::from(watch.of != Of::Players);
            own.push(Rc::new(Watcher { entity, behavior, watch, tile, chunks, near, next: None.into() }));
            self.count += 1;
        }
        let first = own.into_iter().rfold(None, |next, watcher| {
            watcher.next.replace(next);
            Some(watcher)
        });
        board.entries.entry(entity).and_modify(|entry| entry.watcher = first);
    }

    /// The entity is about to be taken off the board.
    pub fn remove(&mut self, board: &mut Board, entity: Id) {
        watchers_of(board, entity).for_each(|watcher| self.retire(&watcher, board));
    }

    fn retire(&mut self, watcher: &Rc<Watcher>, board: &mut Board) {
        subscribe(watcher, board, NOWHERE);
        board.watching_any -= usize::from(watcher.watch.of != Of::Players);
        self.count -= 1;
    }

    /// The chunks were thrown away, so each watcher subscribes anew.
    pub fn resubscribe(&self, board: &mut Board) {
        for watcher in board.ids().flat_map(|id| watchers_of(board, id)).collect::<Vec<_>>() {
            watcher.chunks.set(NOWHERE);
            subscribe(&watcher, board, board.sight.covering(Area::around(watcher.tile.get(), watcher.watch.range)));
        }
    }

    /// The entity has moved or changed a watch, so each of its watches looks around.
    pub fn look_around(&self, board: &mut Board, entity: Id, tile: Tile, sensed: &mut Vec<Sensed>) {
        for watcher in watchers_of(board, entity) {
            watcher.tile.set(tile);
            let chunks = board.sight.covering(Area::around(tile, watcher.watch.range));
            // A chunk too many does no harm, and keeping it spares one who paces on a border from subscribing anew.
            if !(watcher.chunks.get().contains(chunks.min) && watcher.chunks.get().contains(chunks.max)) {
                subscribe(&watcher, board, chunks);
            }
            let wanted = |id: &Id| board.entries.get(id).is_some_and(|entry| watcher.wants(&entry.seen));
            let now: BTreeSet<Id> = match watcher.watch.of {
                Of::One(id) => Some(id).filter(|id| board.is_filed(*id) && wanted(id)).into_iter().collect(),
                Of::Players if board.players == 0 => BTreeSet::new(),
                Of::Players => board.chunks_in(chunks).flat_map(|c| c.players.iter().copied()).filter(wanted).collect(),
                Of::Templates(_) => board.chunks_in(chunks).flat_map(Chunk::members).filter(wanted).collect(),
            };
            let mut near = watcher.near.borrow_mut();
            if now.is_empty() && near.is_empty() {
                continue;
            }
            for &id in near.difference(&now) {
                sensed.push(watcher.sense(Event::new(id, Lost { last: board.seen(id) })));
            }
            for &id in now.difference(&near) {
                sensed.push(
                    watcher.sense(Event::new(id, Sighted { seen: board.entries[&id].seen.clone(), walked: false })),
                );
            }
            *near = now;
        }
    }
}

fn watchers_of(board: &Board, entity: Id) -> impl Iterator<Item = Rc<Watcher>> + use<> {
    let first = board.entries.get(&entity).and_then(|entry| entry.watcher.clone());
    std::iter::successors(first, |watcher| watcher.next.borrow().clone())
}

fn subscribe(watcher: &Rc<Watcher>, board: &mut Board, chunks: Area) {
    let before = watcher.chunks.replace(chunks);
    if before == chunks {
        return;
    }
    for at in chunks.tiles().filter(|at| !before.contains(*at)) {
        board.edit_chunk(at, |chunk| chunk.watchers_for(&watcher.watch.of).push(watcher.clone()));
    }
    for at in before.tiles().filter(|at| !chunks.contains(*at)) {
        board.edit_chunk(at, |chunk| chunk.watchers_for(&watcher.watch.of).retain(|other| !Rc::ptr_eq(other, watcher)));
    }
}

/// Tells the watchers of the chunks that an entity was and is in, each once.
pub fn notify_watchers(board: &Board, seen: &Seen, is_in: ChunkAt, change: &Movement, sensed: &mut Vec<Sensed>) {
    if !seen.flags.character && board.watching_any == 0 {
        return;
    }
    let watchers = |at: ChunkAt| {
        board.chunks.get(&at).into_iter().flat_map(|chunk| {
            chunk.watching_any.iter().chain(if seen.flags.character { &chunk.watching_players[..] } else { &[] })
        })
    };
    let newcomers =
        (is_in != change.was_in).then(|| watchers(is_in).filter(|w| !w.chunks.get().contains(change.was_in)));
    for watcher in watchers(change.was_in).chain(newcomers.into_iter().flatten()) {
        let (is_near, was_near) = (!change.gone && watcher.wants(seen), watcher.near.borrow().contains(&seen.id));
        if is_near && !was_near {
            watcher.near.borrow_mut().insert(seen.id);
            sensed.push(watcher.sense(Event::new(seen.id, Sighted { seen: seen.clone(), walked: change.walked })));
        }
        if is_near || was_near {
            let heard = change.published.iter().filter(|event| watcher.watch.hears.contains(&event.kind()));
            heard.for_each(|event| sensed.push(watcher.sense(event.clone())));
        }
        if was_near && !is_near {
            watcher.near.borrow_mut().remove(&seen.id);
            sensed.push(watcher.sense(Event::new(seen.id, Lost { last: Some(seen.clone()) })));
        } else if was_near && change.moved && watcher.watch.hears.contains(&TypeId::of::<Shifted>()) {
            sensed.push(watcher.sense(Event::new(seen.id, Shifted)));
        }
    }
}
