//! One bot's connection: it asks on a timer, and counts what comes back.

use std::{
    borrow::Cow,
    rc::Rc,
    time::{Duration, Instant},
};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{json, value::RawValue};
use tokio::time::{MissedTickBehavior, interval_at, sleep, timeout};
use tokio_tungstenite::tungstenite::Message;

use super::{
    Phase, Swarm,
    link::{PATIENCE, Socket},
    mind::{Mind, Move},
};
use crate::{
    model::{PROTOCOL, Tile, Value},
    net::binary::{Decoded, Decoder},
};

/// One bot in this many times the steps of the others. If all did, the timing would cost more than the play.
const OBSERVER_EVERY: u32 = 16;

/// The fields that bots use of any message. Nothing is copied, and `state` is not even parsed.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Heard<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    id: &'a str,
    x: Option<i32>,
    y: Option<i32>,
    req: Option<u64>,
    #[serde(borrow)]
    reason: Cow<'a, str>,
    #[serde(borrow)]
    state: Option<&'a RawValue>,
    #[serde(borrow)]
    value: Option<&'a RawValue>,
}

struct Bot {
    swarm: Rc<Swarm>,
    mind: Mind,
    observer: bool,
    requests: u64,
    unanswered: Vec<(u64, Instant)>,
    /// The server's questions, not yet answered.
    questions: Vec<u64>,
    /// The reason in the server's `error`.
    error: Option<String>,
}

/// Fails only if the first join does. Later, a lost socket is counted and opened again.
pub async fn live(swarm: Rc<Swarm>, number: u32) -> Result<(), String> {
    let mut token = None;
    let mut connection = join(&swarm, number, &mut token).await?;
    loop {
        let (mut bot, mut socket, mut decoder) = connection;
        if bot.play(&mut socket, &mut decoder).await.is_none() {
            let reason = bot.error.unwrap_or_else(|| "closed".into());
            *swarm.tally.borrow_mut().dropped.entry(reason).or_default() += 1;
        }
        drop(socket);
        connection = loop {
            if *swarm.phase.borrow() == Phase::Over {
                return Ok(());
            }
            sleep(Duration::from_millis(fastrand::u64(100..1000))).await;
            match join(&swarm, number, &mut token).await {
                Ok(connection) => break connection,
                Err(_) => swarm.tally.borrow_mut().failed_joins += 1,
            }
        };
    }
}

async fn join(swarm: &Rc<Swarm>, number: u32, token: &mut Option<String>) -> Result<(Bot, Socket, Decoder), String> {
    let _turn = swarm.door.acquire().await;
    let first_time = token.is_none();
    let token = match token {
        Some(token) => token,
        None => token.insert(swarm.server.sign_in(format!("bot{number}-{:08x}", swarm.tag)).await?),
    };
    let enter = async {
        let (mut socket, mut decoder) = (swarm.server.connect(swarm.args.binary).await?, Decoder::default());
        let (mind, observer) = (Mind::new(&swarm.args.play), number.is_multiple_of(OBSERVER_EVERY));
        let (requests, unanswered, questions, error) = Default::default();
        let mut bot = Bot { swarm: swarm.clone(), mind, observer, requests, unanswered, questions, error };
        let mut open = send(&mut socket, json!({"type": "hello", "protocol": PROTOCOL, "token": token})).await;
        while open.is_some() && bot.mind.tile.is_none() {
            open = socket.next().await.and_then(|frame| bot.read(frame.ok()?, &mut decoder));
        }
        match open {
            Some(()) => Ok((bot, socket, decoder)),
            None => {
                Err(format!("the server closed a new socket: {}", bot.error.as_deref().unwrap_or("no reason given")))
            }
        }
    };
    let connection = timeout(PATIENCE, enter).await.map_err(|_| "the server did not answer `hello`")??;
    let mut tally = swarm.tally.borrow_mut();
    *(if first_time { &mut tally.joins } else { &mut tally.rejoins }) += 1;
    Ok(connection)
}

async fn send(socket: &mut Socket, message: Value) -> Option<()> {
    socket.send(Message::text(message.to_string())).await.ok()
}

impl Bot {
    /// `None` if the server ended it.
    async fn play(&mut self, socket: &mut Socket, decoder: &mut Decoder) -> Option<()> {
        let period = Duration::from_secs_f64(1.0 / self.swarm.args.rate);
        let mut turns = interval_at(tokio::time::Instant::now() + period.mul_f64(fastrand::f64()), period);
        // Keeps the bots spread over the period after a hiccup, where the other choices would bunch them.
        turns.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let (swarm, mut phase) = (self.swarm.clone(), self.swarm.phase.subscribe());
        let mut over = std::pin::pin!(async { drop(phase.wait_for(|phase| *phase == Phase::Over).await) });
        loop {
            tokio::select! {
                frame = socket.next() => self.read(frame?.ok()?, decoder)?,
                () = &mut over => break,
                _ = turns.tick() => if *swarm.phase.borrow() == Phase::Playing {
                    match self.mind.decide() {
                        Move::Wait => {}
                        Move::Ask(request) => {
                            swarm.steps.borrow_mut().remove(&self.mind.id);
                            send(socket, self.number(request)).await?;
                        }
                        Move::Step(request, to) => {
                            swarm.steps.borrow_mut().insert(self.mind.id.clone(), (to, Instant::now()));
                            send(socket, self.number(request)).await?;
                        }
                        Move::Leave => break,
                        Move::Vanish => return Some(()),
                    }
                },
            }
            while let Some(req) = self.questions.pop() {
                send(socket, json!({"type": if fastrand::u8(..4) > 0 { "accepted" } else { "refused" }, "req": req}))
                    .await?;
            }
        }
        send(socket, json!({"type": "bye"})).await?;
        let _ = timeout(PATIENCE, async { while let Some(Ok(_)) = socket.next().await {} }).await;
        Some(())
    }

    fn number(&mut self, mut request: Value) -> Value {
        self.requests += 1;
        request["req"] = self.requests.into();
        self.unanswered.push((self.requests, Instant::now()));
        self.swarm.tally.borrow_mut().requests += 1;
        request
    }

    /// `None` if the frame ends the socket, or makes no sense.
    fn read(&mut self, frame: Message, decoder: &mut Decoder) -> Option<()> {
        self.swarm.tally.borrow_mut().bytes += frame.len() as u64;
        match frame {
            Message::Text(text) => {
                serde_json::from_str::<Vec<Heard>>(&text).ok()?.into_iter().for_each(|one| self.hear(one))
            }
            Message::Binary(bytes) => decoder.decode(&bytes, |decoded| match decoded {
                Decoded::Move { id, to, .. } => {
                    self.hear(Heard { kind: "move", id, x: Some(to.x), y: Some(to.y), ..Heard::default() })
                }
                Decoded::Json(json) => self.hear(serde_json::from_str(json).unwrap_or_default()),
            })?,
            Message::Close(_) => return None,
            _ => {}
        }
        Some(())
    }

    fn hear(&mut self, heard: Heard) {
        let (tally, tile) = (&mut *self.swarm.tally.borrow_mut(), heard.x.zip(heard.y).map(Tile::from));
        tally.messages += 1;
        match heard.kind {
            "move" => {
                tally.moves += 1;
                if self.observer
                    && heard.id != &*self.mind.id
                    && let Some((_, asked)) =
                        self.swarm.steps.borrow().get(heard.id).filter(|step| Some(step.0) == tile)
                {
                    tally.seen.record(asked.elapsed());
                }
                self.mind.notice(heard.id, tile, None);
            }
            "spawn" | "appear" | "update" => self.mind.notice(heard.id, tile, heard.state),
            "disappear" | "despawn" => self.mind.forget(Some(heard.id)),
            "zone" => self.mind.forget(None),
            "welcome" => self.mind.id = heard.id.into(),
            "action_requested" => self.questions.extend(heard.req),
            "error" => self.error = Some(heard.reason.escape_debug().to_string()),
            "accepted" | "refused" => {
                if let Some(place) = self.unanswered.iter().position(|(req, _)| Some(*req) == heard.req) {
                    tally.answers.record(self.unanswered.remove(place).1.elapsed());
                }
                heard.value.inspect(|value| self.mind.kit.read_answer(value));
                match heard.kind {
                    "accepted" => tally.accepted += 1,
                    _ => *tally.refused.entry(heard.reason.escape_debug().to_string()).or_default() += 1,
                }
            }
            _ => {}
        }
    }
}
