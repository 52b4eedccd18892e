//! What the players do.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use super::{
    machine::Process,
    world::{COPIES, ZONES},
};
use crate::{
    model::{Character, ClientMessage, Id, ServerMessage, Value},
    sim::Picture,
    world::Visit,
};

/// The target, unless it is the player's own action; the request's name; and its arguments.
type Request = (Option<Id>, &'static str, Value);

pub struct Operation {
    pub name: &'static str,
    weight: usize,
    /// `None` if the player sees nothing to do it with.
    request: fn(&View) -> Option<Request>,
}

const fn operation(name: &'static str, weight: usize, request: fn(&View) -> Option<Request>) -> Operation {
    Operation { name, weight, request }
}

pub const OPERATIONS: &[Operation] = &[
    operation("walk", 2, |_| own("walk", json!({ "x": fastrand::i32(4..7), "y": fastrand::i32(5..7) }))),
    operation("roam", 1, |_| own("walk", json!({ "x": fastrand::i32(0..24), "y": 5 }))),
    operation("travel", 5, |_| own(pick(["go", "voyage"]), json!({ "zone": pick(ZONES) }))),
    operation("enter a copy", 4, |_| own("go", json!({ "zone": pick(COPIES) }))),
    operation("barn", 16, |view| view.ask("barn", pick(["give", "take"]), stack())),
    operation("say", 4, |_| own("say", json!({ "text": "hello" }))),
    operation("die", 1, |_| own("die", json!({}))),
    operation("drop", 1, |_| own("drop", json!({ "item": "pebble", "count": 1 }))),
    operation("pick up", 10, |view| view.ask("ground_item", "take", json!({}))),
    operation("chest", 4, |view| view.ask("chest", pick(["give", "take"]), stack())),
    operation("bank", 3, |view| view.ask("bank", pick(["give", "take"]), stack())),
    operation("trade", 4, |view| view.ask("hero", "trade", json!({ "give": { "coin": 3 }, "want": { "log": 1 } }))),
    operation("buy", 4, |view| view.ask("shop", "buy", json!({}))),
    operation("commit", 2, |view| view.ask("shop", "saw", json!({}))),
    operation("forge", 3, |_| own("forge", json!({}))),
    operation("equip", 4, |_| own(pick(["equip", "equip", "unequip"]), json!({ "item": "sword" }))),
    operation("drink", 1, |_| own("drink", json!({}))),
    operation("paint", 2, |_| own("build", json!({ "tile": pick([0, 1]) }))),
    operation("hand a sword", 6, |view| {
        view.ask(
            pick(["chest", "bank", "hero"]),
            pick(["give", "give", "take"]),
            json!({ "item": "sword", "count": 1 }),
        )
    }),
    operation("post", 4, |view| {
        own(
            "post",
            json!({ "to": view.ever_seen(pick(["hero", "hero", "barn", "mule"]))?, "goods": { pick(["coin", "sword"]): 1 } }),
        )
    }),
    operation("tax", 3, |_| own("pay", json!({ "message": "tax" }))),
    operation("parcel that returns", 2, |_| own("pay", json!({ "message": pick(["bribe", "loan"]) }))),
    operation("call", 1, |_| own("audit", json!({}))),
    operation("drive", 2, |view| view.ask("mule", "drive", json!({ "zone": pick(ZONES) }))),
    operation("pray", 2, |view| own("pray", json!({ "to": view.any("beacon")? }))),
];

pub fn pick<T, const N: usize>(options: [T; N]) -> T {
    fastrand::choice(options).unwrap()
}

fn own(action: &'static str, args: Value) -> Option<Request> {
    Some((None, action, args))
}

fn stack() -> Value {
    json!({ "item": pick(["coin", "coin", "log"]), "count": pick([1, 1, 7, 60]) })
}

/// What one player sees.
struct View<'a>(Id, &'a Picture);

impl View<'_> {
    fn any(&self, template: &str) -> Option<Id> {
        let found = self.1.entities.iter().filter(|(id, it)| **id != self.0 && *it.template == *template);
        fastrand::choice(found.map(|(id, _)| *id).collect::<Vec<_>>())
    }

    /// It may be anywhere by now, or offline.
    fn ever_seen(&self, wanted: &str) -> Option<Id> {
        let seen = self.1.messages.iter().filter_map(|message| match message {
            ServerMessage::Appear { id, template, .. } if *id != self.0 && **template == *wanted => Some(*id),
            _ => None,
        });
        fastrand::choice(seen.collect::<Vec<_>>())
    }

    fn ask(&self, template: &str, interaction: &'static str, args: Value) -> Option<Request> {
        Some((Some(self.any(template)?), interaction, args))
    }
}

/// One connection of a player's client.
pub struct Socket {
    pub process: Rc<Process>,
    pub picture: Arc<Mutex<Arc<Picture>>>,
    pub visit: RefCell<Option<Visit>>,
    pub is_open: Cell<bool>,
    /// The operation of each request, and whether it was the player's own action.
    pub asked: RefCell<BTreeMap<u64, (&'static str, bool)>>,
    /// The requests that were sent under a sanction, and when that ends.
    forbidden: RefCell<Vec<(u64, Instant)>>,
}

impl Socket {
    pub fn connect(process: Rc<Process>, character: Character) -> Option<Rc<Self>> {
        let (world, (picture, visit, asked, forbidden)) = (process.world.borrow().clone()?, Default::default());
        let socket = Rc::new(Self { process, picture, visit, is_open: true.into(), asked, forbidden });
        let it = socket.clone();
        drop(socket.process.run(async move {
            let visit = world.join(character, it.picture.clone(), None).await.ok().filter(|_| it.is_open.get());
            it.is_open.set(visit.is_some());
            it.visit.replace(visit);
        }));
        Some(socket)
    }

    pub fn has_broken_a_sanction(&self) -> bool {
        let is_accepted = |req| self.picture.lock().answers.get(req).is_some_and(Result::is_ok);
        self.forbidden.borrow().iter().any(|(req, ends)| Instant::now() < *ends && is_accepted(req))
    }

    pub fn is_alive(&self) -> bool {
        self.is_open.get() && self.process.world.borrow().is_some() && self.picture.lock().closed.is_none()
    }

    /// With `bye`, or as a network that fails does.
    pub fn close(self: &Rc<Self>, says_bye: bool) {
        self.is_open.set(false);
        let visit = self.visit.take();
        drop(self.process.run(async move {
            if let Some(visit) = visit.filter(|_| says_bye) {
                visit.leave().await;
            }
        }));
    }

    fn send(self: &Rc<Self>, message: ClientMessage) {
        let socket = self.clone();
        drop(self.process.run(async move { socket.visit.borrow().iter().for_each(|it| it.send(message.clone())) }));
    }

    /// Agrees to most of what it has been asked.
    pub fn answer_questions(self: &Rc<Self>) {
        let mut picture = self.picture.lock();
        if !picture.questions.is_empty() {
            for req in Arc::make_mut(&mut picture).questions.drain(..).map(|question| question.req.into()) {
                let agrees = fastrand::u8(..4) > 0;
                self.send(if agrees {
                    ClientMessage::Accepted { req, value: None }
                } else {
                    ClientMessage::Refused { req, reason: None }
                });
            }
        }
    }

    pub fn play(self: &Rc<Self>, player: Id, forbidden_until: impl Fn(&str) -> Option<Instant>) -> Option<()> {
        self.visit.borrow().as_ref()?;
        let weighted = OPERATIONS.iter().flat_map(|operation| std::iter::repeat_n(operation, operation.weight));
        let operation = fastrand::choice(weighted.collect::<Vec<_>>())?;
        let (target, name, args) = (operation.request)(&View(player, &self.picture.lock()))?;
        let number = self.asked.borrow().len() as u64;
        self.asked.borrow_mut().insert(number, (operation.name, target.is_none()));
        self.forbidden.borrow_mut().extend(forbidden_until(operation.name).map(|ends| (number, ends)));
        log::info!("{player} asks {target:?} for {name} {args}, as request {number}");
        let (req, name, args) = (number.into(), name.to_owned(), args.as_object().cloned());
        self.send(match target.map(|target| target.to_string()) {
            Some(target) => ClientMessage::InteractionRequested { req, target, interaction: name, args },
            None => ClientMessage::ActionRequested { req, action: name, args },
        });
        Some(())
    }
}

pub struct Player {
    pub character: Character,
    /// The last is the one in use.
    pub sockets: Vec<Rc<Socket>>,
}

impl Player {
    pub fn socket(&self) -> Option<&Rc<Socket>> {
        self.sockets.last().filter(|socket| socket.is_alive())
    }

    /// How many requests for an operation it has sent, and how many of them it has seen accepted.
    pub fn tally(&self, operation: &str) -> (i64, i64) {
        let (mut sent, mut accepted) = (0, 0);
        for socket in &self.sockets {
            let answers = &socket.picture.lock().answers;
            for (req, _) in socket.asked.borrow().iter().filter(|(_, (name, _))| *name == operation) {
                (sent, accepted) = (sent + 1, accepted + i64::from(answers.get(req).is_some_and(Result::is_ok)));
            }
        }
        (sent, accepted)
    }
}
