//! What a turn can reach of its zone, and what a zone needs from the world around it.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
    sync::{Arc, atomic::AtomicU64},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{Chain, Entity, Errands, Mail, Rules, SpawnRecord};
use crate::{
    items::Journal,
    model::{
        Area, Change, DenseMap, Id, Map, Millis, Name, Notice, PaintedTile, Refusal, ServerMessage, Tile, one_line,
    },
    space::Board,
    terrain::ZoneTerrain,
};

/// How many faults a zone logs in a second. The rest are only counted, and kept in each entity's `recent`.
const FAULTS_LOGGED_A_SECOND: u32 = 20;

/// The world, as a zone needs it.
pub trait Host: Send + Sync + 'static {
    fn next_id(&self) -> Id;
    fn linger_ms(&self) -> Millis;
    fn answer_ms(&self) -> Millis;

    /// Whether the store wants every change, or only the players who leave.
    fn keeps_everything(&self) -> bool;
    fn can_save(&self) -> bool;
    /// Whether the history has room for more moves.
    fn can_record(&self) -> bool;
    fn write(&self, changes: Vec<Change>);

    fn arrived(&self, id: Id, zone: &Name, template: &Name);
    fn left(&self, id: Id);
    fn template_of(&self, id: Id) -> Option<Name>;
    /// The zone of an entity that is in the world.
    fn zone_of(&self, id: Id) -> Option<Name>;
    fn errands(&self) -> &Errands;
    /// Takes mail to an entity in any zone, or drops it.
    fn deliver(&self, to: Id, mail: Mail, chain: Chain);
    /// Takes an entity to the zone that its record names.
    fn travel(&self, seed: SpawnRecord, chain: Chain);

    /// Refuses a copy that is closed and cannot be opened just now.
    fn check_entry(&self, zone: &str) -> Result<(), Refusal>;
    /// How many players are in a zone, on whichever node.
    fn population(&self, zone: &str) -> usize;

    fn global(&self, news: GlobalNews);
    /// A client has been sent its zone and its view.
    fn greeted(&self, _visit: Id) {}
    /// A behavior or script has failed.
    fn fault(&self, _message: &str) {}
}

/// What clients in every zone are to know of a global entity.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GlobalNews {
    pub id: Id,
    /// Its template, place and public state after the notices, unless it has gone.
    pub now: Option<(Name, Tile, Map)>,
    pub notices: Vec<Notice>,
    /// It has just been made, and not loaded or brought from another zone.
    pub fresh: bool,
}

/// What a zone's content says. A reload swaps it whole.
#[derive(Clone)]
pub struct ZoneContent {
    pub rules: Arc<Rules>,
    /// As the map has it, with nothing painted.
    pub terrain: Arc<ZoneTerrain>,
    pub map_url: String,
    /// The entities of the map's named objects.
    pub names: BTreeMap<String, Id>,
    /// Of the entities whose objects span several tiles.
    pub areas: BTreeMap<Id, Area>,
}

#[derive(Debug, Default)]
pub struct Meters {
    pub wakes: AtomicU64,
    pub steps: AtomicU64,
    pub faults: AtomicU64,
    pub entities: AtomicU64,
    pub players: AtomicU64,
    /// Is told when `players` changes.
    pub players_changed: tokio::sync::Notify,
    pub subscriptions: AtomicU64,
    /// Messages that wait for the registry or an entity, and timers that are due.
    pub queue: AtomicU64,
    /// Messages from outside the zone, and timers, that waited for more than 100 ms.
    pub late: AtomicU64,
}

/// Time since the Unix epoch that never runs backwards, on tokio's clock, which a test can make virtual.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    started: Instant,
    started_at: Millis,
}

impl Clock {
    pub fn starting_at(now: Millis) -> Self {
        Self { started: Instant::now(), started_at: now }
    }

    pub fn now(&self) -> Millis {
        self.started_at + self.started.elapsed().as_millis() as Millis
    }

    pub fn alarm_for(&self, deadline: Millis) -> Instant {
        let after = deadline.saturating_sub(self.started_at).min(2 * crate::model::MAX_DURATION);
        self.started + Duration::from_millis(after)
    }
}

impl ZoneContent {
    pub fn zone_notice(&self, name: &Name) -> Notice {
        let (width, height) = (self.terrain.width(), self.terrain.height());
        ServerMessage::Zone { name: name.clone(), width, height, map: self.map_url.clone(), socket_url: None }.into()
    }
}

/// What the entities of one zone share on their thread.
pub struct ZoneState {
    pub name: Name,
    pub host: Arc<dyn Host>,
    pub keeps_everything: bool,
    pub clock: Clock,
    pub chance: RefCell<fastrand::Rng>,
    pub meters: Arc<Meters>,
    pub entities: RefCell<DenseMap<Id, Rc<RefCell<Entity>>>>,
    pub board: RefCell<Board>,
    pub terrain: RefCell<ZoneTerrain>,
    pub journal: RefCell<Journal>,
    /// How many of its entities have a parent.
    pub spawned: Cell<usize>,
    pub deleted: RefCell<super::RecentlyDeleted>,
    content: RefCell<Rc<ZoneContent>>,
    paused: Cell<bool>,
    faults_logged: Cell<(Millis, u32)>,
}

impl ZoneState {
    /// A zone begins paused.
    pub fn new(
        name: Name,
        content: ZoneContent,
        host: Arc<dyn Host>,
        (clock, seed): (Clock, u64),
        meters: Arc<Meters>,
    ) -> Self {
        Self {
            name,
            keeps_everything: host.keeps_everything(),
            host,
            clock,
            chance: fastrand::Rng::with_seed(seed).into(),
            meters,
            entities: RefCell::default(),
            board: Board::new(content.rules.definitions.view_radius).into(),
            terrain: (*content.terrain).clone().into(),
            journal: RefCell::default(),
            spawned: Cell::new(0),
            deleted: RefCell::default(),
            content: Rc::new(content).into(),
            paused: Cell::new(true),
            faults_logged: Cell::default(),
        }
    }

    pub fn content(&self) -> Rc<ZoneContent> {
        self.content.borrow().clone()
    }

    pub fn set_content(&self, content: ZoneContent) {
        self.content.replace(Rc::new(content));
    }

    /// Lays these tiles over a map, in place of the zone's ground. Gives whether clients must be told them anew.
    pub fn set_ground(&self, map: &ZoneTerrain, painted: Vec<PaintedTile>) -> bool {
        let everywhere = Area::around(Tile::default(), u32::MAX);
        let before = self.terrain.replace(map.clone().with_painted(painted));
        before.updates_in(everywhere) != self.terrain.borrow().updates_in(everywhere)
    }

    pub fn entity(&self, id: Id) -> Option<Rc<RefCell<Entity>>> {
        self.entities.borrow().get(&id).cloned()
    }

    pub fn is_paused(&self) -> bool {
        self.paused.get()
    }

    pub fn set_paused(&self, paused: bool) {
        self.paused.set(paused);
    }

    pub fn log_fault(&self, entity: &str, message: &str, now: Millis) {
        let (second, count) =
            Some(self.faults_logged.get()).filter(|(s, _)| *s == now / 1000).unwrap_or((now / 1000, 0));
        self.faults_logged.set((second, count + 1));
        let plain = one_line(message);
        self.host.fault(&plain);
        if count < FAULTS_LOGGED_A_SECOND {
            log::error!("{entity}: {plain}");
        }
    }
}
