//! What a group of clients is told, encoded once. Each client copies what is new when its frame is due.

use std::{
    collections::{BTreeMap, btree_map},
    mem::take,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    task::Waker,
};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::model::{Id, Notice, ServerMessage};

/// Merging reads the whole log, so it waits until one part in this many is new.
const MERGE_AFTER_PART: usize = 8;

/// A log that has been read to its end keeps room for no more entries than this, and bytes in proportion.
const IDLE_ROOM: usize = 256;

/// Appends a message as its format has it.
pub type Encode = fn(&Notice, &mut Vec<u8>);

pub struct Log {
    /// The number of the next entry. It changes only under the lock, and lets a reader with nothing new skip that.
    next: AtomicU64,
    state: Mutex<State>,
}

struct State {
    encode: Encode,
    entries: Vec<Entry>,
    bytes: Vec<u8>,
    /// How many readers will read on from each number.
    readers: BTreeMap<u64, u32>,
    /// Those who have read everything.
    waiting: Vec<Waker>,
    pushed_since_merge: usize,
}

struct Entry {
    number: u64,
    /// Where it is in `bytes`.
    start: usize,
    end: usize,
    notice: Arc<Notice>,
}

/// Entries that follow each other.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    entries: &'a [Entry],
    bytes: &'a [u8],
}

impl<'a> Run<'a> {
    pub fn len(self) -> usize {
        self.entries.len()
    }

    pub fn notices(self) -> impl Iterator<Item = &'a Notice> {
        self.entries.iter().map(|entry| &*entry.notice)
    }

    pub fn bytes(self) -> &'a [u8] {
        self.entries.first().zip(self.entries.last()).map_or(&[], |(first, last)| &self.bytes[first.start..last.end])
    }

    /// Splits off the first entries: as many as fit in `room` bytes, and no fewer than `least`.
    pub fn take(&mut self, room: usize, least: usize) -> Self {
        let limit = self.entries.first().map_or(0, |first| first.start + room);
        let fitting = match self.entries.last() {
            Some(last) if last.end > limit => self.entries.partition_point(|entry| entry.end <= limit).max(least),
            _ => self.entries.len(),
        };
        let (first, rest) = self.entries.split_at(fitting);
        self.entries = rest;
        Self { entries: first, bytes: self.bytes }
    }
}

impl Log {
    pub fn new(encode: Encode) -> Arc<Self> {
        let (entries, bytes, readers, waiting) = Default::default();
        let state = State { encode, entries, bytes, readers, waiting, pushed_since_merge: 0 };
        Arc::new(Self { next: AtomicU64::new(0), state: Mutex::new(state) })
    }

    pub fn push(&self, notice: &Arc<Notice>) {
        let mut state = self.state.lock();
        if state.readers.is_empty() {
            return;
        }
        let number = self.next.fetch_add(1, Ordering::Release);
        state.append(number, notice.clone());
        state.pushed_since_merge += 1;
        let waiting = take(&mut state.waiting);
        // Readers take this lock while they hold their own.
        drop(state);
        waiting.into_iter().for_each(Waker::wake);
    }

    /// A reader of what comes from now on. It is woken once whenever it has read everything and there is more.
    pub fn reader(self: &Arc<Self>, waker: Waker) -> Reader {
        let mut state = self.state.lock();
        let from = self.next.load(Ordering::Acquire);
        state.wait_at(from, &waker);
        Reader { log: self.clone(), from, waker }
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.state.lock().entries.len()
    }
}

pub struct Reader {
    log: Arc<Log>,
    from: u64,
    waker: Waker,
}

impl Reader {
    pub fn is_of(&self, log: &Arc<Log>) -> bool {
        Arc::ptr_eq(&self.log, log)
    }

    pub fn has_news(&self) -> bool {
        self.log.next.load(Ordering::Acquire) != self.from
    }

    /// Has the log's moves merged, and says how many entries it keeps for this reader even so.
    pub fn backlog(&self) -> usize {
        let mut state = self.log.state.lock();
        state.merge_moves();
        state.entries.len() - state.index_of(self.from)
    }

    /// Hands over all that is new. A reader that is `behind` has the log's moves merged first, for everyone.
    pub fn read(&mut self, behind: bool, take: impl FnOnce(Run)) {
        if !self.has_news() {
            return;
        }
        let mut state = self.log.state.lock();
        if behind {
            state.merge_moves();
        }
        take(Run { entries: &state.entries[state.index_of(self.from)..], bytes: &state.bytes });
        let next = self.log.next.load(Ordering::Acquire);
        state.wait_at(next, &self.waker);
        state.leave(std::mem::replace(&mut self.from, next));
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let mut state = self.log.state.lock();
        if let Some(place) = state.waiting.iter().rposition(|waker| waker.will_wake(&self.waker)) {
            state.waiting.swap_remove(place);
        }
        state.leave(self.from);
    }
}

/// What has been kept of an entity's later moves, as the log is read backwards.
#[derive(Clone, Copy)]
enum Later {
    /// The jump at this index, and no step.
    Jump(usize),
    /// A step, which needs the move before it.
    Step,
    /// A step, and at this index the move before it.
    Origin(usize),
}

impl State {
    fn append(&mut self, number: u64, notice: Arc<Notice>) {
        let start = self.bytes.len();
        (self.encode)(&notice, &mut self.bytes);
        self.entries.push(Entry { number, start, end: self.bytes.len(), notice });
    }

    fn index_of(&self, number: u64) -> usize {
        self.entries.partition_point(|entry| entry.number < number)
    }

    fn wait_at(&mut self, number: u64, waker: &Waker) {
        *self.readers.entry(number).or_default() += 1;
        self.waiting.push(waker.clone());
    }

    /// One reader fewer reads on from here. What all have read is dropped, once that is half of the log.
    fn leave(&mut self, number: u64) {
        let btree_map::Entry::Occupied(mut readers) = self.readers.entry(number) else { return };
        *readers.get_mut() -= 1;
        if *readers.get() > 0 {
            return;
        }
        readers.remove();
        let read = self.readers.first_key_value().map_or(self.entries.len(), |(first, _)| self.index_of(*first));
        if read * 2 < self.entries.len() {
            return;
        }
        let cut = self.entries.get(read).map_or(self.bytes.len(), |entry| entry.start);
        self.entries.drain(..read);
        self.bytes.drain(..cut);
        self.entries.iter_mut().for_each(|entry| (entry.start, entry.end) = (entry.start - cut, entry.end - cut));
        if self.entries.is_empty() {
            self.entries.shrink_to(IDLE_ROOM);
            self.bytes.shrink_to(IDLE_ROOM * 64);
        }
    }

    /// Makes each run of one entity's moves a jump, its last step, and any jump after that. Every reader reads to the
    /// end, so it ends with the same picture wherever it had got to.
    fn merge_moves(&mut self) {
        if self.pushed_since_merge * MERGE_AFTER_PART < self.entries.len() {
            return;
        }
        let (mut later, mut is_kept) = (FxHashMap::<Id, Later>::default(), vec![true; self.entries.len()]);
        for index in (0..self.entries.len()).rev() {
            let notice = self.entries[index].notice.clone();
            let ServerMessage::Move { id, .. } = notice.message else {
                // Any other message finds its entity where it was.
                notice.message.about().and_then(|id| later.remove(&id));
                continue;
            };
            match later.get(&id).copied() {
                None | Some(Later::Jump(_)) if notice.is_step() => drop(later.insert(id, Later::Step)),
                None => drop(later.insert(id, Later::Jump(index))),
                Some(Later::Step) => drop(later.insert(id, Later::Origin(index))),
                Some(Later::Jump(heir) | Later::Origin(heir)) => {
                    Arc::make_mut(&mut self.entries[heir].notice).replace_move(&notice);
                    is_kept[index] = false;
                }
            }
        }
        self.pushed_since_merge = 0;
        if is_kept.contains(&false) {
            self.bytes.clear();
            let kept = take(&mut self.entries).into_iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
            kept.for_each(|(entry, _)| self.append(entry.number, entry.notice));
        }
    }
}
