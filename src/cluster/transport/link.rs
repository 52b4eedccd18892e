//! A stream between two nodes that is either whole and in order, or known by both to be broken.
//!
//! NATS drops messages without a word. So frames are numbered within a *session*, and an empty one goes out every
//! tick, which shows up a lost last frame too. Whoever misses one begins a new session, and the other follows.

use std::{mem::take, time::Duration};

use bytes::{Buf, BufMut, Bytes};

/// A node's boot number, which is also the first part of every id that it makes.
pub type NodeId = u32;

/// How often a node speaks to PostgreSQL and to each other node, if only to show that it is alive.
pub const TICK: Duration = Duration::from_millis(250);

/// A node that is not heard for this many ticks is out of reach.
const SILENT_TICKS: u32 = 12;
pub const MEET_WAIT: Duration = TICK.saturating_mul(SILENT_TICKS);

const HEADER_BYTES: usize = 22;

pub struct Frame {
    pub from: NodeId,
    session: u64,
    number: u64,
    /// The batch goes on in the next frame.
    more: bool,
    /// The sender hears the receiver.
    up: bool,
    body: Bytes,
}

impl Frame {
    pub fn read(mut bytes: Bytes) -> Option<Self> {
        (bytes.len() >= HEADER_BYTES).then(|| {
            let (from, session, number) = (bytes.get_u32(), bytes.get_u64(), bytes.get_u64());
            Self { from, session, number, more: bytes.get_u8() != 0, up: bytes.get_u8() != 0, body: bytes }
        })
    }
}

#[derive(Default)]
pub struct PeerLink {
    session: u64,
    sent: u64,
    heard: u64,
    up: bool,
    silent_ticks: u32,
    unfinished: Vec<u8>,
}

#[derive(Default)]
pub struct Heard {
    /// A new session has begun. This comes before the batch.
    pub broke: bool,
    pub batch: Vec<u8>,
}

impl PeerLink {
    pub fn is_up(&self) -> bool {
        self.up
    }

    fn begin(&mut self, session: u64, up: bool) {
        *self = Self { session, up, ..Self::default() };
    }

    /// A batch as frames of at most `max_bytes`. An empty one is a heartbeat.
    pub fn frames(&mut self, me: NodeId, mut batch: &[u8], max_bytes: usize) -> Vec<Bytes> {
        let mut frames = Vec::new();
        while !batch.is_empty() || frames.is_empty() {
            let (body, rest) = batch.split_at(batch.len().min(max_bytes.saturating_sub(HEADER_BYTES).max(1)));
            let mut frame = Vec::with_capacity(HEADER_BYTES + body.len());
            frame.put_u32(me);
            frame.put_u64(self.session);
            frame.put_u64(self.sent);
            frame.put_slice(&[u8::from(!rest.is_empty()), u8::from(self.up)]);
            frame.put_slice(body);
            frames.push(frame.into());
            (batch, self.sent) = (rest, self.sent + 1);
        }
        frames
    }

    /// Leaves a gap, for a batch that will not be sent.
    pub fn skip(&mut self) {
        self.sent += 1;
    }

    pub fn hear(&mut self, frame: Frame) -> Heard {
        if frame.session < self.session {
            return Heard::default();
        }
        let follows = frame.session > self.session && frame.number == 0;
        if follows {
            self.begin(frame.session, true);
        } else if frame.session > self.session || frame.number != self.heard || !self.up {
            self.begin(frame.session + 1, true);
            return Heard { broke: true, batch: Vec::new() };
        }
        self.heard += 1;
        if frame.up {
            self.silent_ticks = 0;
        }
        self.unfinished.extend_from_slice(&frame.body);
        Heard { broke: follows, batch: if frame.more { Vec::new() } else { take(&mut self.unfinished) } }
    }

    /// True if the link has just gone down.
    pub fn tick(&mut self) -> bool {
        self.silent_ticks += u32::from(self.up);
        let silent = self.silent_ticks >= SILENT_TICKS;
        if silent {
            self.begin(self.session + 1, false);
        }
        silent
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// Sends batches that count up from zero in each session, and checks that the other's come whole and in order.
    #[derive(Default)]
    struct End {
        link: PeerLink,
        sent: u8,
        heard: u8,
        breaks: usize,
        in_flight: VecDeque<Bytes>,
    }

    impl End {
        fn broke(&mut self) {
            (self.sent, self.heard, self.breaks) = (0, 0, self.breaks + 1);
        }

        fn send(&mut self, length: usize) {
            let batch = if self.link.is_up() { vec![self.sent; length] } else { Vec::new() };
            self.sent = self.sent.wrapping_add(u8::from(!batch.is_empty()));
            let frames = self.link.frames(1, &batch, HEADER_BYTES + 4);
            assert!(frames.iter().all(|frame| frame.len() <= HEADER_BYTES + 4));
            self.in_flight.extend(frames);
        }

        fn tick(&mut self) {
            if self.link.tick() {
                self.broke();
            }
            self.send(0);
        }

        fn hear(&mut self, frame: Bytes) {
            let Heard { broke, batch } = self.link.hear(Frame::read(frame).unwrap());
            if broke {
                self.broke();
            }
            if !batch.is_empty() {
                assert_eq!(batch, [self.heard; 10]);
                self.heard = self.heard.wrapping_add(1);
            }
        }
    }

    fn calm(ends: &mut [End; 2]) {
        for side in [0, 1].repeat(4) {
            ends[side].tick();
            take(&mut ends[side].in_flight).into_iter().for_each(|frame| ends[1 - side].hear(frame));
        }
    }

    #[test]
    fn whatever_is_lost_or_repeated_both_ends_come_to_agree() {
        for seed in 0..500 {
            let (mut chance, mut ends) = (fastrand::Rng::with_seed(seed), <[End; 2]>::default());
            for _ in 0..300 {
                let side = chance.usize(0..2);
                match chance.u8(0..20) {
                    0 => drop(ends[side].in_flight.pop_front()),
                    1 => ends[side].in_flight.front().cloned().into_iter().for_each(|f| ends[1 - side].hear(f)),
                    2 => (0..SILENT_TICKS).for_each(|_| ends[side].tick()),
                    3 => ends[side].link.skip(),
                    4..7 => ends[side].send(10),
                    _ => ends[side].in_flight.pop_front().into_iter().for_each(|frame| ends[1 - side].hear(frame)),
                }
            }
            calm(&mut ends);
            let breaks = ends.each_ref().map(|end| end.breaks);
            ends.iter_mut().for_each(|end| end.send(10));
            calm(&mut ends);
            assert!(ends.iter().all(|end| end.link.is_up() && end.sent > 0), "seed {seed}");
            assert_eq!((ends[0].sent, ends[1].sent), (ends[1].heard, ends[0].heard), "seed {seed}");
            assert_eq!(ends.each_ref().map(|end| end.breaks), breaks, "seed {seed}");
        }
    }

    #[test]
    fn a_lost_last_frame_is_noticed_at_both_ends() {
        let mut ends = <[End; 2]>::default();
        calm(&mut ends);
        let before = ends.each_ref().map(|end| end.breaks + 1);
        ends[0].send(10);
        ends[0].in_flight.pop_back();
        calm(&mut ends);
        assert_eq!(ends.each_ref().map(|end| end.breaks), before);
    }

    #[test]
    fn hearing_a_node_that_does_not_hear_back_is_silence() {
        let mut ends = <[End; 2]>::default();
        calm(&mut ends);
        let went_down = (0..3 * SILENT_TICKS).any(|_| {
            ends[1].tick();
            take(&mut ends[1].in_flight).into_iter().for_each(|frame| ends[0].hear(frame));
            ends[0].link.tick()
        });
        assert!(went_down);
    }
}
