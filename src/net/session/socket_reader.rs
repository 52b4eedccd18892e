//! Reads a socket no faster than its session works.

use std::{
    cell::Cell,
    io::ErrorKind::WouldBlock,
    mem::{self, MaybeUninit},
    pin::Pin,
    rc::Rc,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use actix_http::error::PayloadError;
use bytes::Bytes;
use futures_util::Stream;
use tokio::{
    net::TcpStream,
    time::{Instant, Sleep, sleep},
};

use crate::net::outbox::Outbox;

const CHUNK_BYTES: usize = 8 * 1024;

/// Even a refusal takes work, so a socket is read at no more than 20,000 frames or 10 MB a second.
const TIME_PER_FRAME: Duration = Duration::from_micros(50);
const TIME_PER_BYTE: Duration = Duration::from_nanos(100);

/// How far ahead of that pace a burst may run.
const BURST: Duration = Duration::from_millis(250);

/// How long a client that is far behind goes unread before it is looked at again.
const CATCH_UP: Duration = Duration::from_millis(50);

/// What a session and its reader tell each other.
#[derive(Default)]
pub struct ReadActivity {
    /// Frames handled since the reader was last polled.
    pub frames: Cell<u32>,
    /// Bytes came since the last heartbeat.
    pub heard: Cell<bool>,
}

/// The frame decoder empties its source into an unbounded buffer before each frame. So this one pretends to be empty
/// until the decoder has made a pass and found no frame, and a flood backs up in the sender's own socket.
pub struct SocketReader {
    socket: Arc<TcpStream>,
    outbox: Arc<Outbox>,
    early: Bytes,
    activity: Rc<ReadActivity>,
    just_fed: bool,
    paid_until: Instant,
    pause: Option<Pin<Box<Sleep>>>,
}

impl SocketReader {
    pub fn new(socket: Arc<TcpStream>, outbox: Arc<Outbox>, early: Bytes, activity: Rc<ReadActivity>) -> Self {
        Self { socket, outbox, early, activity, just_fed: false, paid_until: Instant::now(), pause: None }
    }

    fn poll_turn(&mut self, cx: &mut Context) -> Poll<()> {
        loop {
            if let Some(pause) = &mut self.pause {
                ready!(pause.as_mut().poll(cx));
                self.pause = None;
            }
            let wait = match self.paid_until.saturating_duration_since(Instant::now() + BURST) {
                Duration::ZERO if self.outbox.is_far_behind() => CATCH_UP,
                Duration::ZERO => return Poll::Ready(()),
                ahead => ahead,
            };
            self.pause = Some(Box::pin(sleep(wait)));
        }
    }

    fn poll_chunk(&mut self, cx: &mut Context) -> Poll<Option<Bytes>> {
        if !self.early.is_empty() {
            return Poll::Ready(Some(mem::take(&mut self.early)));
        }
        ready!(self.poll_turn(cx));
        let mut space = [MaybeUninit::uninit(); CHUNK_BYTES];
        let mut chunk = tokio::io::ReadBuf::uninit(&mut space);
        while ready!(self.socket.poll_read_ready(cx)).is_ok() {
            match self.socket.try_read_buf(&mut chunk) {
                Err(error) if error.kind() == WouldBlock => {}
                Ok(0) | Err(_) => break,
                Ok(length) => {
                    self.paid_until = self.paid_until.max(Instant::now()) + TIME_PER_BYTE * length as u32;
                    self.activity.heard.set(true);
                    return Poll::Ready(Some(Bytes::copy_from_slice(chunk.filled())));
                }
            }
        }
        Poll::Ready(None)
    }
}

impl Stream for SocketReader {
    type Item = Result<Bytes, PayloadError>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Option<Self::Item>> {
        let frames = self.activity.frames.take();
        self.paid_until += TIME_PER_FRAME * frames;
        if mem::take(&mut self.just_fed) || frames > 0 {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        let chunk = ready!(self.poll_chunk(cx));
        self.just_fed = true;
        Poll::Ready(chunk.map(Ok))
    }
}
