//! The way from the zones to one client's socket.
//!
//! Zones append under a lock. The socket's own thread does all the writing: the [`Flusher`] while the client keeps up,
//! and [`Outbox::drain`] while it does not. Neither goes through the session's actor, so a client that stops reading
//! can still be noticed and dropped.

mod flusher;
mod held;
mod queue;
mod requests;
#[cfg(test)]
mod tests;

use std::{
    io::{self, ErrorKind::WouldBlock},
    mem,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use actix_http::ws::{CloseCode, Parser};
use bytes::BytesMut;
use parking_lot::Mutex;
use socket2::SockRef;
use tokio::{net::TcpStream, sync::Notify, time::timeout};

pub use self::{
    flusher::Flusher,
    queue::{Format, Queue},
};
use self::{
    flusher::{Due, Flush},
    requests::Requests,
};
use super::meters::Meters;
use crate::model::{Notice, Priority, Refusal, ServerMessage, Sink, Value};

/// The unsent bytes that the kernel may hold. Left alone it takes megabytes, which could be neither merged nor timed.
pub const KERNEL_UNSENT_BYTES: u32 = 32 * 1024;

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
    due: Due,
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
    pub fn new(socket: &Arc<TcpStream>, format: Format, flusher: Arc<Flusher>, meters: Arc<Meters>) -> Arc<Self> {
        let (queue, requests) = (Queue::new(format), Requests::default());
        Arc::new_cyclic(|me| Self {
            state: Mutex::new(State { queue, due: Due::Never, phase: Phase::Open, caught_up_some: false, requests }),
            me: me.clone(),
            socket: Arc::downgrade(socket),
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
        let mut progress = Instant::now();
        loop {
            if !self.state.lock().queue.blocked {
                self.needs_draining.notified().await;
                progress = Instant::now();
                continue;
            }
            if self.state.lock().phase == Phase::Abandoned {
                limit_kernel_buffer(socket, 1 << 20);
                let _ = self.write(socket);
                return self.state.lock().queue.abandon();
            }
            match self.write(socket) {
                Ok(Written::All) => {
                    let mut state = self.state.lock();
                    match state.phase {
                        _ if !state.queue.is_empty() => progress = Instant::now(),
                        Phase::Open => state.queue.blocked = false,
                        _ => return,
                    }
                    state.caught_up_some = true;
                }
                Ok(Written::Part) => (progress, self.state.lock().caught_up_some) = (Instant::now(), true),
                Ok(Written::Nothing) if progress.elapsed() < stall => {}
                Ok(Written::Nothing) => self.drop_as_too_slow(&mut self.state.lock()),
                Err(_) => self.abandon(),
            }
            tokio::select! {
                _ = timeout(stall / 4, socket.writable()) => {}
                () = self.needs_draining.notified() => {}
            }
        }
    }

    fn add(&self, wanted: Due, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        if state.phase != Phase::Open {
            return;
        }
        change(&mut state);
        if state.queue.overflows() {
            self.drop_as_too_slow(&mut state);
        }
        if wanted > state.due
            && !state.queue.blocked
            && let Some(me) = self.me.upgrade()
        {
            state.due = self.flusher.list(me, wanted);
            if state.due == Due::Now {
                // Unlocked first, or the woken thread would find the lock taken.
                drop(state);
                self.flusher.ring();
            }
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
            state.due = Due::Never;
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
    match socket.try_write(bytes) {
        Err(error) if error.kind() == WouldBlock => SockRef::from(socket).send(bytes),
        outcome => outcome,
    }
}

impl Flush for Outbox {
    fn flush(&self) {
        let Some(socket) = self.socket.upgrade() else { return };
        let draining = self.state.lock().queue.blocked;
        if !draining && !matches!(self.write(&socket), Ok(Written::All)) {
            self.state.lock().queue.blocked = true;
            self.needs_draining.notify_one();
        }
    }
}

impl Sink for Outbox {
    fn deliver(&self, notice: &Notice) {
        match &notice.message {
            ServerMessage::Accepted { req, .. } | ServerMessage::Refused { req, .. } => self.add(Due::Now, |state| {
                state.queue.push(notice);
                if state.requests.is_full() {
                    self.has_room.notify_one();
                }
                state.requests.finish(req).into_iter().for_each(|time| self.meters.request_time.record(time));
            }),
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

    fn deliver_steps(&self, steps: &[Notice]) {
        self.add(Due::NextRound, |state| steps.iter().for_each(|step| state.queue.push(step)));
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
