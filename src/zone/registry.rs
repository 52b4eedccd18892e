//! The chunk registry: one actor for each zone, and the zone's only door to other threads.

use std::{
    mem::replace,
    rc::Rc,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use actix::{Actor, ActorContext, Addr, ArbiterHandle, AsyncContext, Context, Handler, Message, fut::wrap_future};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use tokio::{sync::oneshot::Sender, time::Instant};

use super::{
    load::{OVERLOADED_MS, count_activity, overloaded},
    publish::Publisher,
    scheduler::{News, NewsWaiting, Scheduler},
    tiles::show_painted,
};
use crate::{
    entity::{Chain, Clock, Host, Mail, Meters, PackedEvent, ReloadChanges, SpawnRecord, ZoneContent, ZoneState},
    model::{
        Area, Change, Deleted, Event, Id, ListQuery, Map, Millis, Name, NewEntity, Page, PaintedTile, Record, Refusal,
        Sink, Tile, ZoneInfo,
    },
    space::{Board, Sight},
};

/// How soon after players have moved the views that a `view_limit` cuts short are chosen again.
const REVIEW_AFTER: Duration = Duration::from_millis(100);

/// What the world asks of a zone. A [`Chain`] in it is held until the zone has done all that follows.
pub enum Call {
    Deliver(Id, Mail, Chain),
    /// Starts entities, and writes the changes together with their first turns.
    Begin(Vec<SpawnRecord>, Vec<Change>, Chain),
    /// Checks entities to make, and gives their records. A refusal comes with the index of the one at fault.
    Prepare(Vec<NewEntity>, Sender<Result<Vec<SpawnRecord>, (usize, Refusal)>>),
    /// Checks a deleted entity, whose map object gives it these values, for its return.
    PrepareUndelete(Box<Deleted>, Map, Sender<Result<(SpawnRecord, Vec<Event>), Refusal>>),
    List(ListQuery, usize, Sender<Page>),
    Info(Sender<ZoneInfo>),
    /// Every player's entity hears the event.
    Broadcast(PackedEvent, Chain),
    Solids(Sender<FxHashSet<Tile>>),
    Painted(Sender<Vec<PaintedTile>>),
    /// Gives a paused zone its saved tiles, in place of any that it has.
    SetPainted(Vec<PaintedTile>),
    Spectate(Id, Area, Arc<dyn Sink>),
    EndSpectating(Id),
    /// Ends once the store has been handed all that came before.
    Barrier(Chain),
    /// A barrier, after which no turn is taken but those of a reload.
    Pause(Chain),
    Resume,
    /// Has each entity add its record.
    Gather(Arc<Mutex<Vec<Record>>>, Chain),
    Rebuild(Box<ZoneContent>, Arc<ReloadChanges>, Chain),
    Stop,
}

/// A call, and when it was made.
struct Posted(Call, Instant);

impl Message for Posted {
    type Result = ();
}

pub struct Registry {
    zone: Rc<Scheduler>,
    publisher: Publisher,
    review_planned: bool,
}

impl Actor for Registry {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.spawn(wrap_future(self.zone.clone().keep_time()));
    }
}

impl Registry {
    /// Starts a zone, paused and empty, on an arbiter's thread or else on this one.
    pub fn open(
        arbiter: Option<&ArbiterHandle>,
        name: Name,
        content: ZoneContent,
        host: Arc<dyn Host>,
        (clock, seed): (Clock, u64),
        meters: Arc<Meters>,
    ) -> Addr<Self> {
        let build = move |context: &mut Context<Self>| {
            let state = ZoneState::new(name, content, host, (clock, seed), meters);
            let publisher = Publisher::new(&state.board.borrow(), state.content().rules.definitions.view_limit);
            let zone = Rc::new(Scheduler::new(state, context.address().recipient()));
            Self { zone, publisher, review_planned: false }
        };
        match arbiter {
            Some(arbiter) => Self::start_in_arbiter(arbiter, build),
            None => Self::create(build),
        }
    }

    pub fn post(registry: &Addr<Self>, meters: &Meters, call: Call) {
        meters.queue.fetch_add(1, Relaxed);
        registry.do_send(Posted(call, Instant::now()));
    }

    fn deliver(&self, to: Id, mail: Mail, chain: Chain) {
        let missed = self.zone.try_send(to, mail, chain);
        if let Some((mail, chain)) = missed {
            let host = self.zone.state.host.clone();
            // The entity's own departure may be waiting in the journal, and its mail must not overtake it.
            self.zone.state.journal.borrow_mut().then(move || host.deliver(to, mail, chain));
        }
    }

    /// Holds the chain until the registry has read all that it has been sent so far.
    fn after_reports(&self, chain: Chain, context: &mut Context<Self>) {
        Self::post(&context.address(), &self.zone.state.meters, Call::Barrier(chain));
    }

    fn prepare(&self, wanted: Vec<NewEntity>) -> Result<Vec<SpawnRecord>, (usize, Refusal)> {
        let prepare = |new: &NewEntity| {
            let mut spawn = self.zone.state.prepare_spawn(&new.template, Tile::new(new.x, new.y), &new.set)?;
            if new.keep {
                self.zone.state.content().rules.keep(&mut spawn.record.snapshot, &new.set);
            }
            self.zone.state.check_refs(&new.template, &new.set, |_| None).map(|()| spawn)
        };
        wanted.iter().enumerate().map(|(index, new)| prepare(new).map_err(|refusal| (index, refusal))).collect()
    }

    fn list(&self, query: &ListQuery, limit: usize) -> Page {
        let (content, search) = (self.zone.state.content(), query.search.as_ref().map(|text| text.to_lowercase()));
        let named = search.iter().flat_map(|search| {
            content.names.iter().filter(move |(name, _)| name.to_lowercase().contains(search)).map(|(_, id)| *id)
        });
        self.zone.state.board.borrow().page(&self.zone.state.name, query, limit, &named.collect::<Vec<_>>())
    }

    fn info(&self) -> ZoneInfo {
        let (content, board) = (self.zone.state.content(), self.zone.state.board.borrow());
        ZoneInfo {
            name: self.zone.state.name.clone(),
            width: content.terrain.width(),
            height: content.terrain.height(),
            entities: board.entries.len(),
            players: board.players,
            node: String::new(),
            chunk: board.sight.side as u32,
            subscriptions: self.publisher.subscriptions(),
        }
    }

    fn tell_all(&mut self, chain: &Chain, mail: impl Fn() -> Mail) {
        let mut ids: Vec<Id> = self.zone.state.entities.borrow().keys().copied().collect();
        ids.sort_unstable();
        for id in ids {
            self.zone.send_alone(id, mail(), chain);
            self.read_news();
        }
    }

    fn read_news(&mut self) {
        while let Some(news) = self.zone.next_news() {
            match news {
                News::Report(report) => self.publisher.publish(&self.zone, report),
                News::Missed(missed) => self.deliver(missed.0, missed.1, missed.2),
            }
        }
    }

    fn plan_review(&mut self, context: &mut Context<Self>) {
        if self.publisher.viewers.needs_review() && !replace(&mut self.review_planned, true) {
            context.run_later(REVIEW_AFTER, |registry, context| {
                count_activity();
                let zone = &registry.zone.state;
                registry.publisher.viewers.review_some(&zone.board.borrow(), zone.clock.now());
                registry.review_planned = false;
                registry.plan_review(context);
            });
        }
    }

    fn apply_reload(&mut self, content: ZoneContent, changes: &Arc<ReloadChanges>, chain: &Chain) {
        let sight = Sight::new(content.rules.definitions.view_radius);
        let view_limit = content.rules.definitions.view_limit;
        let painted = self.zone.state.terrain.borrow().painted();
        let resend_zone = self.zone.state.set_ground(&content.terrain, painted)
            || content.map_url != self.zone.state.content().map_url
            || view_limit != self.zone.state.content().rules.definitions.view_limit
            || sight != self.zone.state.board.borrow().sight;
        if resend_zone {
            let mut board = self.zone.state.board.borrow_mut();
            board.rechunk(sight);
            self.publisher.watchers.resubscribe(&mut board);
            self.publisher.viewers.start_over(&board, view_limit, &content.zone_notice(&self.zone.state.name));
            for viewer in self.publisher.viewers.spectators() {
                show_painted(viewer, None, sight, &self.zone.state.terrain.borrow());
            }
        }
        self.zone.state.set_content(content);
        self.tell_all(chain, || Mail::Reload { changes: changes.clone(), resend_zone });
    }
}

impl Handler<Posted> for Registry {
    type Result = ();

    fn handle(&mut self, Posted(call, at): Posted, context: &mut Context<Self>) {
        count_activity();
        let scheduler = self.zone.clone();
        let zone = &scheduler.state;
        zone.meters.queue.fetch_sub(1, Relaxed);
        let late = at.elapsed().as_millis() as Millis;
        scheduler.lateness.note(zone, late);
        self.read_news();
        // Whoever asked may have stopped waiting, so answers are sent without looking back.
        match call {
            Call::Deliver(_, Mail::FromClient(_, _, Some(reply)), _) if late > OVERLOADED_MS && !zone.is_paused() => {
                reply.send(Err(overloaded()))
            }
            Call::Deliver(to, mail, chain) => self.deliver(to, mail, chain),
            Call::Begin(spawns, changes, chain) => {
                let is_one_cause = spawns.len() == 1 && !zone.is_paused();
                scheduler.queue_spawns(spawns, is_one_cause.then_some(&chain));
                zone.journal.borrow_mut().extend(changes);
                scheduler.after_turn();
                self.after_reports(chain, context);
            }
            Call::Prepare(wanted, answer) => drop(answer.send(self.prepare(wanted))),
            Call::PrepareUndelete(deleted, values, answer) => {
                drop(answer.send(zone.prepare_undelete(*deleted, &values)))
            }
            Call::List(query, limit, answer) => drop(answer.send(self.list(&query, limit))),
            Call::Broadcast(event, chain) => {
                let Some(event) = zone.content().rules.unpack(event) else { return };
                let players = self.publisher.viewers.players();
                players.into_iter().for_each(|id| scheduler.send(id, Mail::Event(event.clone()), chain.clone()));
            }
            Call::Info(answer) => drop(answer.send(self.info())),
            Call::Solids(answer) => drop(answer.send(zone.board.borrow().solid_tiles())),
            Call::Painted(answer) => drop(answer.send(zone.terrain.borrow().painted())),
            Call::SetPainted(painted) => _ = zone.set_ground(&zone.content().terrain, painted),
            Call::Spectate(id, tiles, sink) => {
                self.publisher.viewers.spectate(
                    &zone.board.borrow(),
                    &zone.content().zone_notice(&zone.name),
                    id,
                    tiles,
                    sink,
                );
                if let Some(viewer) = self.publisher.viewers.spectators().last() {
                    show_painted(viewer, None, zone.board.borrow().sight, &zone.terrain.borrow());
                }
                self.publisher.measure(&zone.board.borrow(), &zone.meters);
            }
            Call::EndSpectating(id) => {
                self.publisher.viewers.detach(&mut zone.board.borrow_mut(), id);
                self.publisher.measure(&zone.board.borrow(), &zone.meters);
            }
            Call::Barrier(chain) => zone.journal.borrow_mut().then(move || drop(chain)),
            Call::Pause(chain) => {
                zone.set_paused(true);
                let (registry, meters) = (context.address(), zone.meters.clone());
                zone.journal.borrow_mut().then(move || Self::post(&registry, &meters, Call::Barrier(chain)));
            }
            Call::Resume => zone.set_paused(false),
            Call::Gather(records, chain) => self.tell_all(&chain, || Mail::Gather(records.clone())),
            Call::Rebuild(content, changes, chain) => self.apply_reload(*content, &changes, &chain),
            Call::Stop => {
                zone.set_paused(true);
                scheduler.forget_all();
                zone.board.replace(Board::new(1));
                self.publisher = Publisher::default();
                context.stop();
            }
        }
        scheduler.after_turn();
        self.plan_review(context);
    }
}

impl Handler<NewsWaiting> for Registry {
    type Result = ();

    fn handle(&mut self, _: NewsWaiting, context: &mut Context<Self>) {
        count_activity();
        self.read_news();
        self.zone.after_turn();
        self.plan_review(context);
    }
}
