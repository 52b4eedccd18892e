//! The WebSocket's own rules: fragments, pings, closing. This is the only file that uses actix-web-actors.

use std::{io::ErrorKind, net::Shutdown, pin::pin, rc::Rc, sync::Arc, time::Duration};

use actix::{Actor, ActorContext, ActorFutureExt, AsyncContext, StreamHandler, fut::wrap_future};
use actix_http::ws::{Codec, Item};
use actix_web_actors::ws::{CloseCode, Message, ProtocolError, WebsocketContext};
use bytes::Bytes;
use futures_util::{StreamExt, future::LocalBoxFuture};
use socket2::SockRef;
use tokio::{net::TcpStream, time::timeout};

use super::socket_reader::{ReadActivity, SocketReader};
use crate::{
    model::{Refusal, ServerMessage, Sink},
    net::{meters::Meters, outbox::Outbox, settings::Limits},
};

/// Pings that a client may leave unanswered. They are counted, not timed, so a pause of the server's own kills no one.
const MAX_MISSED_PINGS: u8 = 2;

/// How long a closed socket waits for the client's half of the goodbye.
const HANG_UP_WAIT: Duration = Duration::from_secs(2);

/// A whole message.
pub enum Heard<'a> {
    Text(&'a str),
    Binary(&'a [u8]),
}

/// What a socket is for. It answers through its outbox.
pub trait Conversation: Unpin + 'static {
    type Outcome;

    /// If this gives a future, the next message waits until [`Self::resume`] has had its outcome.
    fn hear(&mut self, heard: Heard) -> Option<LocalBoxFuture<'static, Self::Outcome>>;
    fn resume(&mut self, outcome: Self::Outcome);
    fn may_ping(&mut self) -> bool;
    /// Called once, `hello_ms` after the start.
    fn hello_is_due(&mut self);
}

/// Returns when either side has ended the conversation, and all that can be sent has been.
pub async fn converse(
    conversation: impl Conversation,
    socket: &Arc<TcpStream>,
    early: Bytes,
    outbox: &Arc<Outbox>,
    limits: Limits,
    meters: &Arc<Meters>,
) {
    let activity = Rc::<ReadActivity>::default();
    let reader = SocketReader::new(socket.clone(), outbox.clone(), early, activity.clone());
    let (sink, meters) = (outbox.clone(), meters.clone());
    let session = Session { conversation, outbox: sink, meters, limits, activity, partial: None, missed_pings: 0 };
    let mut frames = Box::pin(WebsocketContext::with_codec(session, reader, Codec::new().max_size(limits.frame_bytes)));
    // The actor is dropped as soon as the outbox closes, so a player does not wait in the world for a backlog to clear.
    let listen = async move {
        let mut closed = pin!(outbox.closed());
        while let Some(Ok(frame)) = tokio::select! { biased; () = &mut closed => None, frame = frames.next() => frame }
        {
            outbox.send_frame(frame.into());
        }
        outbox.close(Some(CloseCode::Away));
    };
    tokio::join!(listen, outbox.drain(socket, Duration::from_millis(limits.stall_ms)));
}

/// Closing with bytes unread would reset the connection, and the client could lose the error that explains it.
pub async fn hang_up(socket: &TcpStream) {
    let _ = SockRef::from(socket).shutdown(Shutdown::Write);
    let discard = async {
        while socket.readable().await.is_ok() {
            // Its own statement: a buffer that lived across an await would be part of every session's task.
            let read = socket.try_read(&mut [0; 16 * 1024]);
            match read {
                Ok(1..) => tokio::task::yield_now().await,
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Ok(0) | Err(_) => break,
            }
        }
    };
    let _ = timeout(HANG_UP_WAIT, discard).await;
}

struct Session<C> {
    conversation: C,
    outbox: Arc<Outbox>,
    meters: Arc<Meters>,
    limits: Limits,
    activity: Rc<ReadActivity>,
    partial: Option<Partial>,
    missed_pings: u8,
}

/// The fragments of a message so far.
struct Partial {
    bytes: Vec<u8>,
    /// For text, how much of it is known to be UTF-8.
    checked: Option<usize>,
}

impl<C: Conversation> Actor for Session<C> {
    type Context = WebsocketContext<Self>;

    fn started(&mut self, cx: &mut Self::Context) {
        cx.run_later(Duration::from_millis(self.limits.hello_ms), |session, _| session.conversation.hello_is_due());
        cx.run_interval(Duration::from_millis(self.limits.heartbeat_ms), Self::beat);
    }
}

impl<C: Conversation> StreamHandler<Result<Message, ProtocolError>> for Session<C> {
    fn handle(&mut self, frame: Result<Message, ProtocolError>, cx: &mut Self::Context) {
        self.activity.frames.update(|frames| frames + 1);
        if !self.outbox.is_open() {
            return cx.stop();
        }
        match frame {
            Ok(Message::Text(text)) => self.hear(Heard::Text(&text), cx),
            Ok(Message::Binary(bytes)) => self.hear(Heard::Binary(&bytes), cx),
            Ok(Message::Continuation(fragment)) => self.join(fragment, cx),
            Ok(Message::Ping(bytes)) if self.conversation.may_ping() => self.pong(&bytes),
            Ok(Message::Ping(_) | Message::Pong(_) | Message::Nop) => {}
            Ok(Message::Close(reason)) => self.outbox.close(reason.map(|reason| reason.code)),
            Err(ProtocolError::Overflow) => self.refuse_size(),
            // The library has no variant for text that is not UTF-8, and uses this kind for nothing else.
            Err(ProtocolError::Io(error)) if error.kind() == ErrorKind::Other => {
                self.outbox.close(Some(CloseCode::Invalid))
            }
            Err(_) => self.outbox.close(Some(CloseCode::Protocol)),
        }
    }
}

impl<C: Conversation> Session<C> {
    fn hear(&mut self, heard: Heard, cx: &mut WebsocketContext<Self>) {
        if let Some(wait) = self.conversation.hear(heard) {
            cx.wait(wrap_future(wait).map(|outcome, session: &mut Self, _| session.conversation.resume(outcome)));
        }
    }

    /// The decoder has checked that fragments come in a legal order.
    fn join(&mut self, fragment: Item, cx: &mut WebsocketContext<Self>) {
        let (Item::FirstText(bytes) | Item::FirstBinary(bytes) | Item::Continue(bytes) | Item::Last(bytes)) = &fragment;
        let checked = matches!(fragment, Item::FirstText(_)).then_some(0);
        let mut partial = self.partial.take().unwrap_or(Partial { bytes: Vec::new(), checked });
        if partial.bytes.len() + bytes.len() > self.limits.frame_bytes {
            return self.refuse_size();
        }
        partial.bytes.extend_from_slice(bytes);
        match (&fragment, &mut partial.checked) {
            (Item::Last(_), None) => return self.hear(Heard::Binary(&partial.bytes), cx),
            (Item::Last(_), Some(_)) => match str::from_utf8(&partial.bytes) {
                Ok(text) => return self.hear(Heard::Text(text), cx),
                Err(_) => return self.outbox.close(Some(CloseCode::Invalid)),
            },
            (_, Some(checked)) => match str::from_utf8(&partial.bytes[*checked..]) {
                Ok(text) => *checked += text.len(),
                Err(cut_short) if cut_short.error_len().is_none() => *checked += cut_short.valid_up_to(),
                Err(_) => return self.outbox.close(Some(CloseCode::Invalid)),
            },
            (_, None) => {}
        }
        self.partial = Some(partial);
    }

    /// Not through the context, whose frames would come out after a close that the same read asked for.
    fn pong(&self, payload: &[u8]) {
        self.outbox.send_frame([&[0x8A, payload.len() as u8], payload].concat());
    }

    fn refuse_size(&self) {
        let refusal =
            Refusal::new("too_large", format!("A message may have at most {} bytes.", self.limits.frame_bytes));
        self.outbox.deliver(&ServerMessage::Error { refusal, update_url: None }.into());
    }

    fn beat(&mut self, cx: &mut WebsocketContext<Self>) {
        if self.activity.heard.take() | self.outbox.take_progress() {
            self.missed_pings = 0;
        } else if self.missed_pings < MAX_MISSED_PINGS {
            self.missed_pings += 1;
            cx.ping(b"");
        } else {
            self.meters.dead.add(1);
            self.outbox.abandon();
        }
    }
}
