//! A world in virtual time, and the players who are signed in to it.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use chrono::{DateTime, NaiveDate, NaiveDateTime};
use parking_lot::Mutex;

use super::{
    picture::{Picture, Question},
    stage::Stage,
};
use crate::{
    content::{self, Content},
    entity::Catalog,
    model::{
        BAG, Character, ClientMessage, Folder, Id, Inspection, ListQuery, Listed, Millis, Name, NewEntity, Patch,
        Refusal, ServerMessage, Tile, Value,
    },
    store::Scratch,
    world::{Visit, World},
};

/// When every simulation begins: the first midnight of 2030, in UTC.
pub(super) const EPOCH: Millis = 1_893_456_000_000;

/// The first midnight of 2200.
const LAST_DATE: Millis = 7_258_118_400_000;

/// A world in virtual time, for tests. After each call, all that it set off has happened, and no time has passed.
///
/// Its methods panic, as a test should, if asked for something that is not there. So does dropping it, if a client
/// was told anything out of order, or if a behavior had a fault that [`Sim::faults`] did not take.
pub struct Sim {
    pub(super) seats: BTreeMap<Id, Seat>,
    pub(super) characters: BTreeMap<String, Character>,
    pub(super) stage: Stage,
    pub(super) database: Scratch,
    seed: u64,
    requests: u64,
}

pub(super) struct Seat {
    pub visit: Option<Visit>,
    pub picture: Arc<Mutex<Arc<Picture>>>,
}

impl Sim {
    /// Loads the world in a folder. The error lists every problem in it.
    pub fn open(folder: impl AsRef<Path>, behaviors: &Catalog, seed: u64) -> Result<Self, Refusal> {
        let content = content::load(Folder::Disk(folder.as_ref().into()), behaviors).map_err(|problems| {
            Refusal::bad_request(problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
        })?;
        Self::start(Arc::new(content), seed, true)
    }

    /// Without `saves` it runs faster, and a restart keeps only the players who have left.
    pub(crate) fn start(content: Arc<Content>, seed: u64, saves: bool) -> Result<Self, Refusal> {
        Self::start_at(content, seed, saves, EPOCH)
    }

    pub(super) fn start_at(content: Arc<Content>, seed: u64, saves: bool, now: Millis) -> Result<Self, Refusal> {
        let database = Scratch::new();
        let store = database.open(&content, saves).map_err(|error| Refusal::bad_request(error.to_string()))?;
        let stage = Stage::start(content, store, seed, now)?;
        Ok(Self { seats: BTreeMap::new(), characters: BTreeMap::new(), stage, database, seed, requests: 0 })
    }

    /// Makes an entity in the zone where players start.
    #[track_caller]
    pub fn spawn(&mut self, template: &str, at: impl Into<Tile>) -> Id {
        self.spawn_with(template, at, Value::Null)
    }

    /// As [`Sim::spawn`], with an object of values by path.
    #[track_caller]
    pub fn spawn_with(&mut self, template: &str, at: impl Into<Tile>, set: Value) -> Id {
        let (zone, Tile { x, y }) = (self.world().content().rules.definitions.start_zone.clone(), at.into());
        let new = NewEntity {
            template: template.into(),
            zone,
            x,
            y,
            set: set.as_object().cloned().unwrap_or_default(),
            keep: false,
        };
        self.run(self.world().spawn(vec![new])).expect("the entity can be made")[0]
    }

    /// Signs a player in, and puts them on a tile of their zone. A name always gives the same character.
    #[track_caller]
    pub fn join(&mut self, name: &str, at: impl Into<Tile>) -> Id {
        let player = self.sign_in(name).expect("the player can join");
        self.put(player, at);
        player
    }

    /// Signs a player in where they last were, or at the start.
    pub(crate) fn sign_in(&mut self, name: &str) -> Result<Id, Refusal> {
        let store = self.world().store().clone();
        let character = match self.characters.get(name) {
            Some(character) => character.clone(),
            None => self.run(async { store.character(&store.guest(name).await?).await })?,
        };
        self.characters.insert(name.to_owned(), character.clone());
        let (id, picture) = (character.id, Arc::<Mutex<Arc<Picture>>>::default());
        let visit = self.run(self.world().join(character, picture.clone(), None))?;
        if let Some(old) = self.seats.insert(id, Seat { visit: Some(visit), picture }) {
            old.check();
            self.run(async { drop(old) });
        }
        Ok(id)
    }

    /// Makes an entity jump to a tile of its zone.
    #[track_caller]
    pub fn put(&mut self, id: Id, at: impl Into<Tile>) {
        let Tile { x, y } = at.into();
        self.run(self.world().patch(id, Patch { x: Some(x), y: Some(y), ..Patch::default() }))
            .expect("it can go there");
    }

    /// The player says `bye`.
    pub fn leave(&mut self, player: Id) {
        if let Some(visit) = self.seats.get_mut(&player).and_then(|seat| seat.visit.take()) {
            self.run(visit.leave());
        }
    }

    /// Erases a player's account, which frees their name.
    pub(crate) fn erase(&mut self, player: Id) -> Result<(), Refusal> {
        let known = self.characters.extract_if(.., |_, character| character.id == player).next();
        let (_, character) = known.ok_or_else(|| Refusal::bad_request(format!("{player} is not a player")))?;
        self.run(self.world().erase(character, "test"))
    }

    /// Asks the player's own entity for an action. `args` is an object, or null.
    #[track_caller]
    pub fn act(&mut self, player: Id, action: &str, args: Value) -> Result<(), Refusal> {
        let req = self.begin_action(player, action, args);
        self.answer_to(player, req).expect("the request is answered at once")
    }

    /// Has the player ask another entity for an interaction. `args` is an object, or null.
    #[track_caller]
    pub fn interact(&mut self, player: Id, target: Id, interaction: &str, args: Value) -> Result<(), Refusal> {
        let req = self.begin_interaction(player, target, interaction, args);
        self.answer_to(player, req).expect("the request is answered at once")
    }

    /// Lets virtual time pass.
    pub fn pass(&mut self, ms: Millis) {
        self.stage.pass(ms);
    }

    /// Sets the clock to a date such as `2027-01-02T17:59Z`. It begins at the start of 2030.
    ///
    /// A later date is a leap: what fell due in between happens then, once. An earlier one restarts the server
    /// at that date, with the same players in it. What was saved keeps its deadlines.
    #[track_caller]
    pub fn set_date(&mut self, date: &str) {
        self.set_clock(parse_date(date).expect("the date can be read")).expect("the world starts again");
    }

    pub(super) fn set_clock(&mut self, to: Millis) -> Result<(), Refusal> {
        if let Some(ms) = to.checked_sub(self.now()) {
            self.stage.leap(ms);
            return Ok(());
        }
        let joined = self.characters.iter().filter(|(_, character)| self.is_joined(character.id));
        let joined: Vec<String> = joined.map(|(name, _)| name.clone()).collect();
        self.run(self.world().stop())?;
        self.boot_at(self.world().content(), to)?;
        joined.iter().try_for_each(|name| self.sign_in(name).map(drop))
    }

    /// Delivers every request that `requests` makes before any commit returns, as when they reach a server at once.
    /// Make them with [`Sim::begin_action`] and [`Sim::begin_interaction`], since some will not be answered yet.
    pub fn together<T>(&mut self, requests: impl FnOnce(&mut Self) -> T) -> T {
        let held = self.hold(true);
        let result = requests(self);
        self.hold(held);
        result
    }

    /// Keeps commits from returning, or lets them. Gives whether they were held before.
    pub(crate) fn hold(&mut self, held: bool) -> bool {
        self.stage.hold(held)
    }

    /// Makes all that has happened durable. Inside [`Sim::together`], that lets the waiting commits return.
    pub fn save(&mut self) {
        self.stage.commit();
    }

    /// Kills the server, and starts it again with only what was durable: each commit that returned, and what the
    /// server would have saved by itself, which is all but the last second. Players have to join again.
    #[track_caller]
    pub fn crash(&mut self) {
        self.try_crash().expect("the world starts again");
    }

    pub(crate) fn try_crash(&mut self) -> Result<(), Refusal> {
        self.stage.commit_overdue();
        self.boot(self.world().content(), 0)
    }

    /// The world's clock.
    pub fn now(&self) -> Millis {
        self.stage.now()
    }

    /// All of an entity's `state` on the server, or null if there is no such entity.
    pub fn state(&self, id: Id) -> Value {
        self.inspect(id).map_or(Value::Null, |inspection| inspection.entity.state.into())
    }

    /// Where an entity is.
    #[track_caller]
    pub fn tile(&self, id: Id) -> Tile {
        let entity = self.inspect(id).expect("the entity is in the world").entity;
        Tile::new(entity.x, entity.y)
    }

    /// How many of an item an entity's bag holds.
    pub fn count(&self, id: Id, item: &str) -> u64 {
        let held = self.inspect(id).into_iter().flat_map(|found| found.items);
        held.filter(|held| &*held.place == BAG && &*held.item == item).map(|held| held.count).sum()
    }

    /// What a player's client has been told since it joined.
    #[track_caller]
    pub fn seen_by(&self, player: Id) -> Arc<Picture> {
        self.seats.get(&player).expect("the player has joined").picture.lock().clone()
    }

    /// Takes the faults that behaviors and scripts have had so far.
    pub fn faults(&mut self) -> Vec<String> {
        std::mem::take(&mut self.stage.bystander.faults.lock())
    }

    /// Stops the server cleanly, and starts it again `down_ms` later. Players have to join again.
    #[track_caller]
    pub fn restart(&mut self, down_ms: Millis) {
        self.run(self.world().stop()).expect("the world can be saved");
        self.boot(self.world().content(), down_ms).expect("the world starts again");
    }

    /// Starts on the database as it stands. After anything but a stop, that is a crash.
    pub(crate) fn boot(&mut self, content: Arc<Content>, down_ms: Millis) -> Result<(), Refusal> {
        self.boot_at(content, self.now() + down_ms)
    }

    fn boot_at(&mut self, content: Arc<Content>, now: Millis) -> Result<(), Refusal> {
        let store = self.database.open(&content, self.world().store().keeps_everything());
        let store = store.map_err(|error| Refusal::bad_request(error.to_string()))?;
        self.seed = self.seed.wrapping_add(1);
        let stage = Stage::start(content, store, self.seed, now)?;
        stage.bystander.faults.lock().splice(0..0, self.faults());
        std::mem::take(&mut self.seats).values().for_each(Seat::check);
        self.stage = stage;
        Ok(())
    }

    pub(crate) fn world(&self) -> &World {
        &self.stage.world
    }

    /// Runs a call on the world, and then all that it sets off.
    pub(crate) fn run<T>(&self, work: impl Future<Output = T>) -> T {
        self.stage.run(work)
    }

    pub(crate) fn inspect(&self, id: Id) -> Result<Inspection, Refusal> {
        self.run(self.world().inspect(id))
    }

    /// The entities that are or extend `kind`, in id order.
    pub(crate) fn all(&self, kind: Option<&str>, zone: Option<Name>) -> Result<Vec<Listed>, Refusal> {
        let content = self.world().content();
        let definitions = &content.rules.definitions;
        kind.iter().try_for_each(|kind| definitions.check_kind(kind)).map_err(Refusal::bad_request)?;
        let templates = match kind {
            Some(kind) => {
                definitions.templates.keys().filter(|name| definitions.is_a(name, kind)).cloned().map(Some).collect()
            }
            None => vec![None],
        };
        let mut found = Vec::new();
        for template in templates {
            let mut query = ListQuery { zone: zone.clone(), template, limit: Some(1000), ..ListQuery::default() };
            loop {
                let page = self.run(self.world().list(query.clone()))?;
                found.extend(page.entities);
                query.cursor = page.next;
                if page.next.is_none() {
                    break;
                }
            }
        }
        found.sort_by_key(|listed| listed.id);
        Ok(found)
    }

    /// The others in range of an entity, nearest first.
    pub(crate) fn nearby(&self, id: Id, range: u64, kind: Option<&str>) -> Result<Vec<Listed>, Refusal> {
        let Listed { zone, x, y, .. } = self.inspect(id)?.entity;
        let distance = |other: &Listed| Tile::new(x, y).distance(Tile::new(other.x, other.y));
        let mut found = self.all(kind, Some(zone))?;
        found.retain(|other| other.id != id && u64::from(distance(other)) <= range);
        found.sort_by_key(distance);
        Ok(found)
    }

    pub(crate) fn is_joined(&self, player: Id) -> bool {
        self.seats.get(&player).is_some_and(|seat| seat.visit.is_some() && seat.picture.lock().closed.is_none())
    }

    /// Takes what a client has been sent and answered, so that a long run does not keep it all.
    pub(crate) fn take_messages(&mut self, player: Id) -> Vec<ServerMessage> {
        let Some(seat) = self.seats.get(&player) else { return Vec::new() };
        let mut picture = seat.picture.lock();
        let picture = Arc::make_mut(&mut picture);
        picture.answers.clear();
        std::mem::take(&mut picture.messages)
    }

    /// Forgets the faults and breaches that would make dropping it panic.
    pub(crate) fn excuse(&mut self) {
        self.faults();
        self.seats.values().for_each(|seat| Arc::make_mut(&mut seat.picture.lock()).breaches.clear());
    }

    /// Sends a request with the next number, and gives that number.
    pub(crate) fn request(&mut self, player: Id, message: impl FnOnce(Value) -> ClientMessage) -> u64 {
        let req = self.enqueue(player, message);
        self.run(async {});
        req
    }

    /// As [`Sim::request`], but nothing happens until the next call, so that requests can race.
    pub(crate) fn enqueue(&mut self, player: Id, message: impl FnOnce(Value) -> ClientMessage) -> u64 {
        self.requests += 1;
        self.send(player, message(self.requests.into()));
        self.requests
    }

    fn send(&self, player: Id, message: ClientMessage) {
        if let Some(visit) = self.seats.get(&player).and_then(|seat| seat.visit.as_ref()) {
            let _virtual_time = self.stage.virtual_time();
            visit.send(message);
        }
    }

    /// As [`Sim::act`], for an answer that may take time. Gives the request's number.
    pub fn begin_action(&mut self, player: Id, action: &str, args: Value) -> u64 {
        let (action, args) = (action.to_owned(), args.as_object().cloned());
        self.request(player, |req| ClientMessage::ActionRequested { req, action, args })
    }

    /// As [`Sim::interact`], for an answer that may take time. Gives the request's number.
    pub fn begin_interaction(&mut self, player: Id, target: Id, interaction: &str, args: Value) -> u64 {
        let (target, interaction, args) = (target.to_string(), interaction.to_owned(), args.as_object().cloned());
        self.request(player, |req| ClientMessage::InteractionRequested { req, target, interaction, args })
    }

    /// How the request of this number was answered, if it has been.
    pub fn answer_to(&self, player: Id, req: u64) -> Option<Result<(), Refusal>> {
        self.seats.get(&player)?.picture.lock().answers.get(&req).cloned()
    }

    /// Answers the oldest of the server's open questions with a value, or with `None` declines it.
    pub(crate) fn respond(&mut self, player: Id, value: Option<Value>) -> Option<Question> {
        let mut picture = self.seats.get(&player)?.picture.lock();
        let question = (!picture.questions.is_empty()).then(|| Arc::make_mut(&mut picture).questions.remove(0))?;
        drop(picture);
        let req = question.req.into();
        self.send(
            player,
            match value {
                Some(_) => ClientMessage::Accepted { req, value },
                None => ClientMessage::Refused { req, reason: None },
            },
        );
        self.run(async {});
        Some(question)
    }
}

/// An ISO 8601 date, with or without a time, its seconds and its offset from UTC.
pub(super) fn parse_date(text: &str) -> Result<Millis, String> {
    let spaced = text.replacen('T', " ", 1);
    let timed = |form: &str| {
        let zoned = DateTime::parse_from_str(&spaced, &format!("{form}%#z")).map(|time| time.naive_utc());
        zoned.or_else(|_| NaiveDateTime::parse_from_str(&spaced, form))
    };
    let time = timed("%F %R").or_else(|_| timed("%F %T%.f")).or_else(|_| text.parse::<NaiveDate>().map(Into::into));
    let ms = time.ok().and_then(|time| Millis::try_from(time.and_utc().timestamp_millis()).ok());
    ms.filter(|ms| (1..LAST_DATE).contains(ms))
        .ok_or_else(|| format!("`{text}` is not a date from 1970 to 2199, such as `2027-01-02T17:59Z`"))
}

impl Seat {
    fn check(&self) {
        assert_eq!(self.picture.lock().breaches, [""; 0], "a client was told something out of order");
    }
}

impl Drop for Sim {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.seats.values().for_each(Seat::check);
            assert_eq!(self.faults(), [""; 0], "a behavior or a script had a fault");
        }
    }
}
