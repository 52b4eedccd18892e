//! Every client of this node, and the global entities that they all see.
//!
//! A client hears of a global entity from here and never from a zone, so travel cannot make it miss or repeat a word.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;

use crate::{
    entity::GlobalNews,
    model::{Id, Map, Name, Notice, ServerMessage, Sink, Tile},
};

type Picture = (Name, Tile, Map);

#[derive(Default)]
pub struct Audience(Mutex<Members>);

#[derive(Default)]
struct Members {
    /// By visit.
    sinks: BTreeMap<Id, Arc<dyn Sink>>,
    /// Those that are signing in, and must be shown their own entity first.
    expected: BTreeMap<Id, Arc<dyn Sink>>,
    globals: BTreeMap<Id, Picture>,
}

fn introduction(id: Id, (template, tile, state): Picture, fresh: bool) -> Notice {
    ServerMessage::introduction(id, template, tile, state, fresh).into()
}

/// What takes a client from one picture of an entity to another.
fn difference(id: Id, (_, was_at, before): Picture, (_, tile, state): &Picture) -> Vec<Notice> {
    let jump = (was_at != *tile).then_some(ServerMessage::Move { id, x: tile.x, y: tile.y, ms: 0 });
    let removed = before.keys().filter(|name| !state.contains_key(*name)).map(|name| Name::from(&**name)).collect();
    let update = (before != *state).then(|| ServerMessage::Update { id, state: state.clone(), removed });
    jump.into_iter().chain(update).map(Notice::from).collect()
}

impl Audience {
    pub fn expect(&self, visit: Id, sink: Arc<dyn Sink>) {
        self.0.lock().expected.insert(visit, sink);
    }

    /// Does nothing unless the visit is expected.
    pub fn admit(&self, visit: Id) {
        let mut members = self.0.lock();
        let Some(sink) = members.expected.remove(&visit) else { return };
        members.globals.iter().for_each(|(id, picture)| sink.deliver(&introduction(*id, picture.clone(), false)));
        members.sinks.insert(visit, sink);
    }

    pub fn remove(&self, visit: Id) {
        let mut members = self.0.lock();
        members.expected.remove(&visit);
        members.sinks.remove(&visit);
    }

    /// Passes on a global entity's chat or sound for one player. It came through the player's zone, so it may be ahead of
    /// that entity's introduction or behind its farewell.
    pub fn tell_one(&self, visit: Id, player: Id, notice: &Notice) {
        self.admit(visit);
        let (members, mut message) = (self.0.lock(), notice.message.clone());
        if let Some(speaker) = message.speaker_mut().filter(|speaker| !members.globals.contains_key(speaker)) {
            *speaker = player;
        }
        if let Some(sink) = members.sinks.get(&visit) {
            sink.deliver(&Notice::new(message, notice.priority));
        }
    }

    pub fn globals(&self) -> BTreeMap<Id, Picture> {
        self.0.lock().globals.clone()
    }

    pub fn tell_all(&self, message: ServerMessage) {
        let notice = message.into();
        self.0.lock().sinks.values().for_each(|sink| sink.deliver(&notice));
    }

    /// Does nothing unless it is a global entity.
    pub fn despawn(&self, id: Id) {
        self.spread(GlobalNews { id, now: None, notices: vec![ServerMessage::Despawn { id }.into()], fresh: false });
    }

    pub fn spread(&self, GlobalNews { id, now, notices, fresh }: GlobalNews) {
        let mut members = self.0.lock();
        let notices = match (members.globals.remove(&id), &now) {
            (None, None) => Vec::new(),
            (None, Some(now)) => vec![introduction(id, now.clone(), fresh)],
            // It has come to another zone.
            (Some(before), Some(now)) if notices.is_empty() => difference(id, before, now),
            (Some(_), _) => notices,
        };
        members.globals.extend(now.map(|now| (id, now)));
        for sink in members.sinks.values() {
            notices.iter().for_each(|notice| sink.deliver(notice));
        }
    }
}
