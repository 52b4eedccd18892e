//! Gives a zone's entities their turns, and carries out what each turn leaves to do.
//!
//! An entity's actor starts with its first message. Until then it is only its record, and a deadline needs no more.

use std::{
    cell::RefCell,
    collections::{BTreeMap, VecDeque},
    mem::take,
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
    sync::atomic::Ordering::Relaxed,
};

use actix::{Addr, Message, Recipient};
use rustc_hash::FxHashMap;

use super::{
    actor::{Delivery, EntityActor, Runner, start_actor},
    alarms::Alarms,
    load::{Lateness, count_activity},
};
use crate::{
    entity::{
        Aftermath, Answered, Chain, Entity, Finished, Mail, NEVER, Report, Silence, SpawnRecord, Turn, ZoneState,
        start_entity,
    },
    model::Id,
};

/// Tells the registry that it has news to read.
pub struct NewsWaiting;

impl Message for NewsWaiting {
    type Result = ();
}

/// What the registry is to hear, in the order that it happened.
pub enum News {
    Report(Report),
    /// Mail for an entity that is not here, which must stay behind the report of its departure.
    Missed(Box<(Id, Mail, Chain)>),
}

enum Job {
    Start(Box<SpawnRecord>, Option<Chain>),
    Tell(Id, Box<Aftermath>, Chain),
    Send(Id, Mail, Chain),
}

pub struct Scheduler {
    pub state: ZoneState,
    alarms: Alarms,
    pub lateness: Lateness,
    actors: RefCell<FxHashMap<Id, Addr<EntityActor<Self>>>>,
    registry: Recipient<NewsWaiting>,
    news: RefCell<VecDeque<News>>,
    /// Mail that came while it could not be taken. Its entity takes it before any that is newer.
    parked: RefCell<BTreeMap<Id, Vec<(Mail, Chain)>>>,
    /// Those with parked mail that have not been woken for it.
    to_wake: RefCell<Vec<Id>>,
    /// What finished turns have left to do. A queue and not a call, since a first turn may spawn in its turn.
    jobs: RefCell<VecDeque<Job>>,
}

impl Scheduler {
    pub fn new(state: ZoneState, registry: Recipient<NewsWaiting>) -> Self {
        Self {
            alarms: Alarms::new(state.meters.clone()),
            state,
            lateness: Lateness::default(),
            actors: RefCell::default(),
            registry,
            news: RefCell::default(),
            parked: RefCell::default(),
            to_wake: RefCell::default(),
            jobs: RefCell::default(),
        }
    }

    /// With no chain, each entity has a cause of its own, so none can use up another's allowance.
    pub fn queue_spawns(&self, spawns: Vec<SpawnRecord>, chain: Option<&Chain>) {
        self.jobs.borrow_mut().extend(spawns.into_iter().map(|spawn| Job::Start(Box::new(spawn), chain.cloned())));
    }

    pub fn next_news(&self) -> Option<News> {
        self.news.borrow_mut().pop_front().inspect(|_| _ = self.state.meters.queue.fetch_sub(1, Relaxed))
    }

    fn tell_registry(&self, news: News) {
        self.state.meters.queue.fetch_add(1, Relaxed);
        let mut waiting = self.news.borrow_mut();
        if waiting.is_empty() {
            self.registry.do_send(NewsWaiting);
        }
        waiting.push_back(news);
    }

    /// Puts mail in the entity's mailbox. Gives it back if the entity is not here.
    pub fn try_send(self: &Rc<Self>, to: Id, mail: Mail, chain: Chain) -> Option<(Mail, Chain)> {
        let mut actors = self.actors.borrow_mut();
        let address = match actors.get(&to) {
            Some(address) => address,
            None => match self.state.entity(to) {
                Some(entity) => actors.entry(to).or_insert(start_actor(entity, self.clone())),
                None => return Some((mail, chain)),
            },
        };
        self.state.meters.queue.fetch_add(1, Relaxed);
        address.do_send(Delivery(mail, chain));
        None
    }

    pub fn send(self: &Rc<Self>, to: Id, mail: Mail, chain: Chain) {
        if let Some((mail, chain)) = self.try_send(to, mail, chain) {
            self.missed(to, mail, chain);
        }
    }

    /// Holds the chain until the entity has taken the mail, but not for what that sets off, which may wait for the
    /// zone to resume. One with no actor takes it at once and stays without, or a reload would start them all.
    pub fn send_alone(self: &Rc<Self>, to: Id, mail: Mail, chain: &Chain) {
        let is_running = self.actors.borrow().contains_key(&to);
        match self.state.entity(to) {
            Some(entity) if !is_running => self.receive(&entity, mail, None),
            _ => {
                self.try_send(to, mail, Chain::default());
                self.try_send(to, Mail::Mark, chain.clone());
            }
        }
    }

    /// Gives each entity a turn when its deadline comes. A paused zone keeps that for when it resumes.
    pub async fn keep_time(self: Rc<Self>) {
        let wake = |entity: &_, due| {
            self.lateness.note(&self.state, self.state.clock.now().saturating_sub(due));
            self.receive(entity, Mail::Wake, None);
        };
        self.alarms.ring(self.state.clock, wake).await
    }

    /// Its actor ends once it has passed on what is in its mailbox.
    pub fn forget(&self, id: Id) {
        self.actors.borrow_mut().remove(&id);
        self.state.entities.borrow_mut().remove(&id);
    }

    pub fn forget_all(&self) {
        self.actors.take();
        self.alarms.clear_all();
        self.state.entities.take();
    }

    fn receive(self: &Rc<Self>, entity: &Rc<RefCell<Entity>>, mail: Mail, chain: Option<Chain>) {
        count_activity();
        let (id, gone) = (entity.borrow().id, entity.borrow().gone);
        let is_mark = matches!(mail, Mail::Mark);
        if is_mark || gone || !self.state.is_paused() {
            for (earlier, chain) in self.take_parked(id) {
                self.take_or_park(entity, earlier, Some(chain));
            }
        }
        if !is_mark {
            self.take_or_park(entity, mail, chain);
        }
    }

    fn take_or_park(self: &Rc<Self>, entity: &Rc<RefCell<Entity>>, mail: Mail, chain: Option<Chain>) {
        let (id, zone) = (entity.borrow().id, &self.state);
        if entity.borrow().gone {
            self.missed(id, mail, chain.unwrap_or_default());
        } else if zone.is_paused() && !mail.passes_a_pause() {
            self.parked.borrow_mut().entry(id).or_default().push((mail, chain.unwrap_or_default()));
            return self.to_wake.borrow_mut().push(id);
        } else {
            self.run_turn(entity, mail, chain);
        }
        self.after_turn();
    }

    fn run_turn(&self, entity: &Rc<RefCell<Entity>>, mail: Mail, chain: Option<Chain>) {
        let (id, due, zone) = (entity.borrow().id, entity.borrow().due(), &self.state);
        let alarm = if matches!(mail, Mail::Wake) && self.alarms.has_rung(due) { NEVER } else { due };
        zone.meters.wakes.fetch_add(1, Relaxed);
        // Behaviors have guards of their own. This one keeps a fault in the kernel from ending the actor.
        let finished = catch_unwind(AssertUnwindSafe(|| {
            let (content, mut entity) = (zone.content(), entity.borrow_mut());
            let mut turn = Turn::new(&mut entity, zone, &content, chain);
            turn.take(mail);
            turn.finish()
        }));
        self.alarms.reset(entity, alarm);
        match finished {
            Ok(finished) => self.queue(finished),
            Err(_) => {
                zone.meters.faults.fetch_add(1, Relaxed);
                log::error!("{id} in {}: a turn was cut short by a panic", zone.name);
            }
        }
    }

    fn queue(&self, Finished { report, spawns, parties, sends, chain }: Finished) {
        report.into_iter().for_each(|report| self.tell_registry(News::Report(report)));
        if let Some(chain) = chain {
            self.queue_spawns(spawns, Some(&chain));
            self.jobs
                .borrow_mut()
                .extend(parties.into_iter().map(|(id, heard)| Job::Tell(id, Box::new(heard), chain.clone())));
            self.jobs.borrow_mut().extend(sends.into_iter().map(|(to, mail)| Job::Send(to, mail, chain.clone())));
        }
    }

    fn start(self: &Rc<Self>, spawn: SpawnRecord, chain: Option<Chain>) {
        let id = spawn.record.snapshot.id;
        match catch_unwind(AssertUnwindSafe(|| start_entity(&self.state, spawn, chain))) {
            Ok(Some((entity, finished))) => {
                let entity = Rc::new(RefCell::new(entity));
                self.alarms.reset(&entity, NEVER);
                self.state.entities.borrow_mut().insert(id, entity);
                self.queue(finished);
            }
            Ok(None) => {}
            Err(_) => {
                log::error!("{id} in {}: its first turn was cut short by a panic", self.state.name);
                self.state.host.left(id);
            }
        }
    }

    /// A party to a commit has its turn ahead of its mail, so that what it does is in the same write.
    fn tell_party(self: &Rc<Self>, id: Id, aftermath: Box<Aftermath>, chain: Chain) {
        let Some(entity) = self.state.entity(id).filter(|entity| !entity.borrow().gone) else { return };
        self.run_turn(&entity, Mail::Committed(aftermath), Some(chain));
    }

    /// Runs the jobs, and then hands the store all that they and the turn changed, as one write.
    pub fn after_turn(self: &Rc<Self>) {
        loop {
            let Some(job) = self.jobs.borrow_mut().pop_front() else { break };
            match job {
                Job::Start(spawn, chain) => self.start(*spawn, chain),
                Job::Tell(id, aftermath, chain) => self.tell_party(id, aftermath, chain),
                Job::Send(to, mail, chain) => self.send(to, mail, chain),
            }
        }
        let (changes, sequels) = self.state.journal.borrow_mut().take();
        if !changes.is_empty() {
            self.state.host.write(changes);
        }
        sequels.into_iter().for_each(|sequel| sequel());
        if !self.state.is_paused() && !self.to_wake.borrow().is_empty() {
            self.unpark();
        }
    }

    fn take_parked(&self, id: Id) -> Vec<(Mail, Chain)> {
        self.parked.borrow_mut().remove(&id).unwrap_or_default()
    }

    fn unpark(self: &Rc<Self>) {
        for id in self.to_wake.take() {
            let has_gone = self.try_send(id, Mail::Mark, Chain::default()).is_some();
            if has_gone {
                self.take_parked(id).into_iter().for_each(|(mail, chain)| self.missed(id, mail, chain));
            }
        }
    }

    /// Deals with mail for an entity that is not here.
    fn missed(self: &Rc<Self>, to: Id, mail: Mail, chain: Chain) {
        match mail {
            Mail::Relay(mut route, event) => route
                .pop()
                .into_iter()
                .for_each(|next| self.send(next, Mail::relayed(take(&mut route), event.clone()), chain.clone())),
            Mail::Question(question) => {
                self.send(question.from, Answered::mail(to, question.ticket, Err(Silence::Ended)), chain)
            }
            mail if mail.follows() => self.tell_registry(News::Missed(Box::new((to, mail, chain)))),
            _ => {}
        }
    }
}

impl Runner for Scheduler {
    fn read(self: &Rc<Self>, entity: &Rc<RefCell<Entity>>, mail: Mail, chain: Chain) {
        self.state.meters.queue.fetch_sub(1, Relaxed);
        self.receive(entity, mail, Some(chain));
    }
}
