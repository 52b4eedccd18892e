//! One client's unsent messages, encoded straight into the frames that will carry them.

use std::{collections::VecDeque, mem, sync::Arc, task::Waker};

use super::{
    held::Held,
    log::{Encode, Log, Reader, Run},
};
use crate::{
    model::{Id, Notice, ServerMessage},
    net::binary::{Encoder, encode_shared},
};

/// The most in one frame, unless it is a single message. Some clients refuse frames past 1 MiB.
pub const MAX_FRAME_BYTES: usize = 64 * 1024;

/// A client with more than this waiting is behind, whatever its socket says.
const BEHIND_BYTES: usize = 256 * 1024;

/// A client with more than this waiting is not read from, so it cannot fill its own queue with refusals.
const FAR_BEHIND_BYTES: usize = 1 << 20;

/// A client with more than this waiting is dropped.
const MAX_WAITING_BYTES: usize = 32 << 20;

/// The most entries that a log keeps for a client that is behind, and the most answers that wait for it to read them.
const MAX_BACKLOG: usize = 32 * 1024;
const MAX_DEFERRED: usize = 64;

/// The longest WebSocket header. A frame starts this far into its buffer, so that sealing it moves nothing.
const HEADER_ROOM: usize = 10;

/// The most that binary records add to a message's JSON, or that a move's records come to.
const RECORD_ROOM: usize = 192;

pub enum Format {
    /// WebSocket text frames.
    Json,
    /// WebSocket binary frames, in the first subprotocol and in the second.
    Binary1(Encoder),
    Binary2,
    /// A JSON array on each line.
    Lines,
}

impl Format {
    /// How a log holds messages for clients of this format.
    pub fn shared_encoding(&self) -> Encode {
        match self {
            Self::Binary1(_) => |_, _| {},
            Self::Binary2 => encode_shared,
            Self::Json | Self::Lines => encode_json,
        }
    }
}

/// A frame's first comma becomes its bracket when it is sealed.
fn encode_json(notice: &Notice, out: &mut Vec<u8>) {
    out.push(b',');
    out.extend_from_slice(notice.json().as_bytes());
}

/// Bytes ready for the wire.
pub struct Frame {
    bytes: Vec<u8>,
    start: usize,
    pub messages: u32,
}

impl Frame {
    pub fn unsent(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    pub fn advance(&mut self, sent: usize) {
        self.start += sent;
    }
}

pub struct Queue {
    pub format: Format,
    /// The frame being filled. An idle client has no buffer.
    open: Vec<u8>,
    open_messages: u32,
    /// What to allocate for the next frame, which is likely to resemble the last.
    expected_bytes: usize,
    sealed: VecDeque<Frame>,
    sealed_bytes: usize,
    held: Held,
    /// What it has not read comes after all that is here, and before any message that is pushed.
    reader: Option<Reader>,
    /// Answers that wait to go behind what the reader reads next.
    deferred: Vec<Notice>,
    /// The client is not taking what it is offered.
    pub blocked: bool,
    /// The server is not keeping up with its clients.
    pub server_is_behind: bool,
}

impl Queue {
    pub fn new(format: Format) -> Self {
        let (open, sealed, held, reader, deferred) = Default::default();
        let (open_messages, expected_bytes, sealed_bytes, blocked, server_is_behind) = Default::default();
        Self {
            format,
            open,
            open_messages,
            expected_bytes,
            sealed,
            sealed_bytes,
            held,
            reader,
            deferred,
            blocked,
            server_is_behind,
        }
    }

    /// Whether [`Self::pop`] has nothing to give.
    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && self.sealed.is_empty() && self.held.is_empty()
    }

    pub fn messages(&self) -> usize {
        (self.open_messages + self.sealed.iter().map(|frame| frame.messages).sum::<u32>()) as usize
    }

    /// The log must be in this queue's format.
    pub fn follow(&mut self, log: &Arc<Log>, waker: Waker) {
        self.catch_up();
        self.reader = Some(log.reader(waker));
    }

    pub fn unfollow(&mut self, log: &Arc<Log>) {
        if self.reader.as_ref().is_some_and(|reader| reader.is_of(log)) {
            self.catch_up();
            self.reader = None;
        }
    }

    /// Takes in what is new in the log that it follows. If it or the server is behind, that has its moves merged.
    pub fn catch_up(&mut self) {
        if let Some(mut reader) = self.reader.take_if(|reader| reader.has_news()) {
            reader.read(self.server_is_behind || self.blocked, |run| self.add_run(run));
            self.reader = Some(reader);
        }
        if !self.deferred.is_empty() {
            mem::take(&mut self.deferred).iter().for_each(|answer| self.add(answer));
        }
    }

    /// A client that is behind leaves its log unread, where moves are merged once for all. This bounds what that keeps.
    pub fn limit_backlog(&mut self) {
        if self.reader.as_ref().is_some_and(|reader| reader.backlog() > MAX_BACKLOG) {
            self.catch_up();
        }
    }

    /// As [`Self::push`], but if it or the server is behind, the log stays unread for now.
    pub fn push_answer(&mut self, answer: &Notice) {
        match (self.blocked || self.server_is_behind) && self.reader.is_some() && self.deferred.len() < MAX_DEFERRED {
            true => self.deferred.push(answer.clone()),
            false => self.push(answer),
        }
    }

    pub fn is_far_behind(&self) -> bool {
        self.sealed_bytes > FAR_BEHIND_BYTES
    }

    pub fn overflows(&self) -> bool {
        self.sealed_bytes > MAX_WAITING_BYTES
    }

    pub fn push(&mut self, notice: &Notice) {
        self.catch_up();
        self.add(notice);
    }

    fn add(&mut self, notice: &Notice) {
        if (self.blocked || self.sealed_bytes > BEHIND_BYTES) && self.held.hold(notice) {
            return;
        }
        // A message about no entity, such as an answer or a new zone, must follow all that came before it.
        self.release(notice.message.about());
        self.append(notice);
    }

    fn add_run(&mut self, mut run: Run) {
        // Merging for one client costs many times what copying does, so a server that is behind puts it off.
        if self.sealed_bytes > if self.server_is_behind { FAR_BEHIND_BYTES } else { BEHIND_BYTES } {
            return run.notices().for_each(|notice| self.add(notice));
        }
        self.release(None);
        if let Format::Binary1(encoder) = &self.format {
            encoder.prefetch(run.len());
            return run.notices().for_each(|notice| self.append(notice));
        }
        loop {
            let part = run.take((MAX_FRAME_BYTES - 1).saturating_sub(self.open.len()), self.open.is_empty().into());
            self.make_room(part.bytes().len());
            self.open.extend_from_slice(part.bytes());
            self.open_messages += part.len() as u32;
            if run.len() == 0 {
                break;
            }
            self.seal();
        }
    }

    /// Adds bytes that are framed already.
    pub fn push_raw(&mut self, bytes: Vec<u8>) {
        self.seal();
        self.sealed_bytes += bytes.len();
        self.sealed.push_back(Frame { bytes, start: 0, messages: 0 });
    }

    /// Adds framed bytes that no message may follow, held ones included.
    pub fn push_last(&mut self, bytes: Vec<u8>) {
        self.catch_up();
        self.reader = None;
        self.release(None);
        self.push_raw(bytes);
    }

    pub fn pop(&mut self) -> Option<Frame> {
        if self.sealed.is_empty() {
            self.release(None);
        }
        let Some(frame) = self.sealed.pop_front() else { return self.take_open() };
        self.sealed_bytes -= frame.unsent().len();
        if self.sealed.is_empty() {
            self.sealed = VecDeque::new();
        }
        Some(frame)
    }

    /// Takes back a frame that the socket had no room to finish.
    pub fn put_back(&mut self, frame: Frame) {
        self.sealed_bytes += frame.unsent().len();
        self.sealed.push_front(frame);
    }

    /// Frees all but the first frame, which may be half sent.
    pub fn abandon(&mut self) {
        let first = mem::take(&mut self.sealed).pop_front();
        (self.open, self.open_messages, self.held, self.sealed_bytes) = Default::default();
        (self.reader, self.deferred) = Default::default();
        first.into_iter().for_each(|frame| self.put_back(frame));
    }

    fn release(&mut self, about: Option<Id>) {
        if !self.held.is_empty() {
            self.held.release(about).into_iter().for_each(|notice| self.append(&notice));
        }
    }

    fn append(&mut self, notice: &Notice) {
        let json_bytes = match (&self.format, &notice.message) {
            (Format::Binary1(_) | Format::Binary2, ServerMessage::Move { .. }) => 0,
            _ => notice.json().len(),
        };
        if self.open.len() + json_bytes + RECORD_ROOM > MAX_FRAME_BYTES {
            self.seal();
        }
        self.make_room(json_bytes + RECORD_ROOM);
        self.open_messages += 1;
        match &mut self.format {
            Format::Binary1(encoder) => encoder.encode(notice, &mut self.open),
            Format::Binary2 => encode_shared(notice, &mut self.open),
            Format::Json | Format::Lines => encode_json(notice, &mut self.open),
        }
    }

    /// Opens a frame if none is open.
    fn make_room(&mut self, bytes: usize) {
        if self.open.is_empty() && bytes > 0 {
            self.open.reserve(HEADER_ROOM + self.expected_bytes.max(bytes) + b"]\n".len());
            self.open.extend_from_slice(&[0; HEADER_ROOM]);
        }
    }

    fn seal(&mut self) {
        if let Some(frame) = self.take_open() {
            self.sealed_bytes += frame.unsent().len();
            self.sealed.push_back(frame);
        }
    }

    fn take_open(&mut self) -> Option<Frame> {
        if self.open.is_empty() {
            return None;
        }
        let mut bytes = mem::take(&mut self.open);
        self.expected_bytes = (bytes.len() * 5 / 4).min(MAX_FRAME_BYTES);
        let start = match self.format {
            Format::Binary1(_) | Format::Binary2 => write_header(&mut bytes, 0x82),
            Format::Json => {
                bytes[HEADER_ROOM] = b'[';
                bytes.push(b']');
                write_header(&mut bytes, 0x81)
            }
            Format::Lines => {
                bytes[HEADER_ROOM] = b'[';
                bytes.extend_from_slice(b"]\n");
                HEADER_ROOM
            }
        };
        Some(Frame { bytes, start, messages: mem::take(&mut self.open_messages) })
    }
}

/// Fills the end of the header room as RFC 6455 section 5.2 says, and returns where the frame starts.
fn write_header(frame: &mut [u8], final_opcode: u8) -> usize {
    let length = frame.len() - HEADER_ROOM;
    let (marker, extra) = match length {
        0..126 => (length as u8, 0),
        126..65_536 => (126, 2),
        _ => (127, 8),
    };
    let start = HEADER_ROOM - 2 - extra;
    frame[start..start + 2].copy_from_slice(&[final_opcode, marker]);
    frame[start + 2..HEADER_ROOM].copy_from_slice(&(length as u64).to_be_bytes()[8 - extra..]);
    start
}
