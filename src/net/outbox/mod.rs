//! The way from the zones to one client's socket.
//!
//! Zones append under a lock, or in a crowd to a [`Log`] that many outboxes read. The socket's own thread does all the writing: the [`Flusher`] while the client keeps up,
//! and [`Outbox::drain`] while it does not. Neither goes through the session's actor, so a client that stops reading
//! can still be noticed and dropped.

mod flusher;
mod held;
mod log;
mod queue;
mod requests;
#[cfg(test)]
mod tests;

use std::{
    any::Any,
    io::{self, ErrorKind::WouldBlock},
    mem::{self, Discriminant},
    sync::{Arc, Weak},
    task::Wake,
    time::{Duration, Instant},
};

use actix_http::ws::{CloseCode, Parser};
use bytes::BytesMut;
use parking_lot::{Mutex, MutexGuard};
use socket2::SockRef;
use tokio::{net::TcpStream, sync::Notify, time::timeout};

pub use self::{
    flusher::Flusher,
    queue::{Format, Queue},
};
use self::{
    flusher::{Due, Flush},
    log::Log,
    requests::Requests,
};
use super::meters::Meters;
use crate::model::{Feed, Notice, Priority, Refusal, ServerMessage, Sink, Value};

/// The unsent bytes that the kernel may hold. Left alone it takes megabytes, which could be neither merged nor timed.
pub const KERNEL_UNSENT_BYTES: u32 = 32 * 1024;

/// How often the log of a client that is behind is kept in bounds.
const CHECK_BACKLOG_EVERY: Duration = Duration::from_secs(1);

pub fn limit_kernel_buffer(socket: &TcpStream, bytes: u32) {
    #[cfg(target_os = "linux")]
    let _ = SockRef::from(socket).set_tcp_notsent_lowat(bytes);
    #[cfg(not(target_os = "linux"))]
    let _ = (socket, bytes);
}

pub struct Outbox {
    state: Mutex<State>,
    me: Weak<Self>,
    /// The world may keep a sink after its client has gone, and that must not keep the socket open.
    socket: Weak<TcpStream>,
    flusher: Arc<Flusher>,
    meters: Arc<Meters>,
    needs_draining: Notify,
    has_closed: Notify,
    has_room: Notify,
}

struct State {
    queue: Queue,
    /// Which of the flusher's lists it is on.
    due_now: bool,
    due_next_round: bool,
    phase: Phase,
    /// The client took bytes that it had kept waiting, so it is alive even if it has not reached a ping yet.
    caught_up_some: bool,
    requests: Requests,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Open,
    /// Takes no more, and sends what it has.
    Closing,
    /// Gets one more try at sending, and no wait.
    Abandoned,
}

enum Written {
    All,
    Part,
    Nothing,
}

impl Outbox {
    pub fn new(socket: Weak<TcpStream>, format: Format, flusher: Arc<Flusher>, meters: Arc<Meters>) -> Arc<Self> {
        let (queue, requests) = (Queue::new(format), Requests::default());
        Arc::new_cyclic(|me| Self {
            state: Mutex::new(State {
                queue,
                due_now: false,
                due_next_round: false,
                phase: Phase::Open,
                caught_up_some: false,
                requests,
            }),
            me: me.clone(),
            socket,
            flusher,
            meters,
            needs_draining: Notify::new(),
            has_closed: Notify::new(),
            has_room: Notify::new(),
        })
    }

    /// Sends a frame that is encoded already, such as a pong.
    pub fn send_frame(&self, frame: Vec<u8>) {
        self.add(Due::Now, |state| state.queue.push_raw(frame));
    }

    /// Sends what waits, then a close frame.
    pub fn close(&self, code: Option<CloseCode>) {
        self.add(Due::Never, |state| self.end(state, Phase::Closing, code));
    }

    /// Drops a client that is gone, with whatever waits for it.
    pub fn abandon(&self) {
        let mut state = self.state.lock();
        state.queue.abandon();
        self.end(&mut state, Phase::Abandoned, Some(CloseCode::Away));
    }

    pub async fn closed(&self) {
        self.has_closed.notified().await;
    }

    pub fn is_open(&self) -> bool {
        self.state.lock().phase == Phase::Open
    }

    pub fn is_far_behind(&self) -> bool {
        self.state.lock().queue.is_far_behind()
    }

    /// Counts a request as in flight until its answer passes through here. False if too many are.
    pub fn expect_answer(&self, req: &Value) -> bool {
        self.state.lock().requests.begin(req)
    }

    /// Returns when another request may be in flight, or when that is no longer worth waiting for.
    pub async fn wait_for_room(&self) {
        loop {
            let Some(wait) = self.state.lock().requests.time_to_wait() else { return };
            let _ = timeout(wait, self.has_room.notified()).await;
        }
    }

    /// Answers a message that never reached the world, so it ends no request in flight that has the same `req`.
    pub fn refuse(&self, req: Value, refusal: Refusal) {
        self.add(Due::Now, |state| state.queue.push(&ServerMessage::Refused { req, refusal }.into()));
    }

    /// Whether the server has asked the client something that this could be the answer to.
    pub fn take_question(&self) -> bool {
        self.state.lock().requests.take_question()
    }

    /// Whether the client has worked at a backlog since this was last asked.
    pub fn take_progress(&self) -> bool {
        mem::take(&mut self.state.lock().caught_up_some)
    }

    /// Writes whenever the client is behind, and returns when the outbox has closed and nothing more can be sent.
    pub async fn drain(&self, socket: &TcpStream, stall: Duration) {
        let (mut progress, mut checked) = (Instant::now(), Instant::now());
        loop {
            if !self.state.lock().queue.blocked {
                self.needs_draining.notified().await;
                (progress, checked) = (Instant::now(), Instant::now());
                continue;
            }
            if checked.elapsed() >= CHECK_BACKLOG_EVERY {
                checked = Instant::now();
                self.add(Due::Never, |state| state.queue.limit_backlog());
            }
            if self.state.lock().phase == Phase::Abandoned {
                limit_kernel_buffer(socket, 1 << 20);
                let _ = self.write(socket);
                return self.state.lock().queue.abandon();
            }
            match self.write(socket) {
                Ok(Written::All) => {
                    let mut state = self.state.lock();
                    state.caught_up_some = true;
                    match state.phase {
                        _ if !state.queue.is_empty() => progress = Instant::now(),
                        Phase::Open => self.unblock(state),
                        _ => return,
                    }
                }
                Ok(Written::Part) => (progress, self.state.lock().caught_up_some) = (Instant::now(), true),
                Ok(Written::Nothing) if progress.elapsed() < stall => {}
                Ok(Written::Nothing) => self.drop_as_too_slow(&mut self.state.lock()),
                Err(_) => self.abandon(),
            }
            tokio::select! {
                _ = timeout(CHECK_BACKLOG_EVERY.min(stall / 4), socket.writable()) => {}
                () = self.needs_draining.notified() => {}
            }
        }
    }

    /// The client has taken its backlog. What its log has gathered meanwhile goes with the next round.
    fn unblock(&self, mut state: MutexGuard<State>) {
        state.queue.catch_up();
        state.queue.blocked = false;
        let wanted = if state.queue.is_empty() { Due::Never } else { Due::NextRound };
        self.schedule(state, wanted);
    }

    fn answer(&self, req: &Value, answer: &Notice) {
        self.add(if self.flusher.is_behind() { Due::NextRound } else { Due::Now }, |state| {
            state.queue.push_answer(answer);
            if state.requests.is_full() {
                self.has_room.notify_one();
            }
            state.requests.finish(req).into_iter().for_each(|time| self.meters.request_time.record(time));
        });
    }

    fn add(&self, wanted: Due, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        if state.phase != Phase::Open {
            return;
        }
        state.queue.server_is_behind = self.flusher.is_behind();
        change(&mut state);
        if state.queue.overflows() {
            self.drop_as_too_slow(&mut state);
        }
        self.schedule(state, wanted);
    }

    fn schedule(&self, mut state: MutexGuard<State>, wanted: Due) {
        let is_listed = state.due_now || (wanted == Due::NextRound && state.due_next_round);
        if wanted == Due::Never || is_listed || state.queue.blocked {
            return;
        }
        let Some(me) = self.me.upgrade() else { return };
        if self.flusher.list(me, wanted) == Due::NextRound {
            state.due_next_round = true;
        } else {
            state.due_now = true;
            // Unlocked first, or the woken thread would find the lock taken.
            drop(state);
            self.flusher.ring();
        }
    }

    fn drop_as_too_slow(&self, state: &mut State) {
        self.meters.too_slow.add(1);
        state.queue.abandon();
        state.queue.push(&ServerMessage::error("too_slow", "The client stopped taking what it was sent.").into());
        self.end(state, Phase::Abandoned, Some(CloseCode::Policy));
    }

    fn end(&self, state: &mut State, phase: Phase, code: Option<CloseCode>) {
        let mut frame = BytesMut::new();
        Parser::write_close(&mut frame, code.map(Into::into), false);
        state.queue.push_last(frame.into());
        (state.phase, state.queue.blocked) = (phase, true);
        self.needs_draining.notify_one();
        self.has_closed.notify_one();
    }

    /// The lock is not held across a write, so a zone never waits for the kernel.
    fn write(&self, socket: &TcpStream) -> io::Result<Written> {
        let mut written = Written::Nothing;
        loop {
            let mut state = self.state.lock();
            let Some(mut frame) = state.queue.pop() else { return Ok(Written::All) };
            let last = state.queue.is_empty();
            drop(state);

            while !frame.unsent().is_empty() {
                match send(socket, frame.unsent()) {
                    Ok(sent) => {
                        self.meters.bytes_sent.add(sent as u64);
                        frame.advance(sent);
                        written = Written::Part;
                    }
                    Err(error) => {
                        self.state.lock().queue.put_back(frame);
                        return if error.kind() == WouldBlock { Ok(written) } else { Err(error) };
                    }
                }
            }
            self.meters.frames_sent.add(1);
            self.meters.messages_sent.add(frame.messages.into());
            if last {
                return Ok(Written::All);
            }
        }
    }
}

/// The kernel calls a socket writable only when it has much room. A slow client that makes a little is not stalled.
fn send(socket: &TcpStream, bytes: &[u8]) -> io::Result<usize> {
    match SockRef::from(socket).send(bytes) {
        // This tells the runtime, so that a wait for the socket does not end at once.
        Err(error) if error.kind() == WouldBlock => socket.try_write(bytes),
        outcome => outcome,
    }
}

impl Flush for Outbox {
    fn flush(&self, listed: Due) -> usize {
        let mut state = self.state.lock();
        *(if listed == Due::Now { &mut state.due_now } else { &mut state.due_next_round }) = false;
        if state.queue.blocked {
            return 0;
        }
        state.queue.server_is_behind = self.flusher.is_behind();
        state.queue.catch_up();
        let messages = state.queue.messages();
        drop(state);
        if self.socket.upgrade().is_some_and(|socket| !matches!(self.write(&socket), Ok(Written::All))) {
            self.state.lock().queue.blocked = true;
            self.needs_draining.notify_one();
        }
        messages
    }
}

impl Sink for Outbox {
    fn deliver(&self, notice: &Notice) {
        match &notice.message {
            ServerMessage::Accepted { req, .. } | ServerMessage::Refused { req, .. } => self.answer(req, notice),
            ServerMessage::ActionRequested { .. } => self.add(Due::Now, |state| {
                state.queue.push(notice);
                state.requests.add_question();
            }),
            ServerMessage::Error { refusal, .. } => self.add(Due::Never, |state| {
                state.queue.push(notice);
                self.end(state, Phase::Closing, Some(close_code(&refusal.reason)));
            }),
            _ if notice.priority == Priority::High => self.add(Due::Now, |state| state.queue.push(notice)),
            _ => self.add(Due::NextRound, |state| state.queue.push(notice)),
        }
    }

    fn new_feed(&self) -> Option<Box<dyn Feed>> {
        let format = &self.state.lock().queue.format;
        Some(Box::new(OutboxFeed { log: Log::new(format.shared_encoding()), format: mem::discriminant(format) }))
    }
}

/// Its log has news.
impl Wake for Outbox {
    fn wake(self: Arc<Self>) {
        self.add(Due::NextRound, |_| {});
    }
}

/// A log for outboxes of one format.
struct OutboxFeed {
    log: Arc<Log>,
    format: Discriminant<Format>,
}

impl Feed for OutboxFeed {
    fn add(&mut self, sink: &dyn Sink) -> bool {
        let Some(outbox) = (sink as &dyn Any).downcast_ref::<Outbox>() else { return false };
        let fits = mem::discriminant(&outbox.state.lock().queue.format) == self.format;
        if let Some(me) = outbox.me.upgrade().filter(|_| fits) {
            outbox.add(Due::Never, |state| state.queue.follow(&self.log, me.into()));
        }
        fits
    }

    fn remove(&mut self, sink: &dyn Sink) {
        if let Some(outbox) = (sink as &dyn Any).downcast_ref::<Outbox>() {
            // If there was anything to read, the outbox has been woken for it.
            outbox.add(Due::Never, |state| state.queue.unfollow(&self.log));
        }
    }

    fn push(&mut self, notice: &Arc<Notice>) {
        self.log.push(notice);
    }
}

fn close_code(reason: &str) -> CloseCode {
    match reason {
        "shutting_down" => CloseCode::Away,
        "too_large" => CloseCode::Size,
        "unavailable" => CloseCode::Again,
        _ => CloseCode::Policy,
    }
}
