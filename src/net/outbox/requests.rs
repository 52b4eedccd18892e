//! The requests that are open between one client and the server, in both directions.

use std::{
    collections::VecDeque,
    hash::BuildHasher,
    time::{Duration, Instant},
};

use rustc_hash::FxBuildHasher;

use crate::model::Value;

/// How many of a client's requests may await their answers.
const MAX_IN_FLIGHT: usize = 256;

/// A further one waits this long for an answer to make room, so a burst is slowed and not refused. Waiting without end
/// would also hold back the `cancel` or the reply that the others are waiting for.
const WAIT_FOR_ROOM: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Requests {
    /// The client's, by a hash of `req`, oldest first.
    in_flight: VecDeque<(u64, Instant)>,
    /// How many of the server's the client has yet to answer.
    questions: u32,
}

impl Requests {
    pub fn is_full(&self) -> bool {
        self.in_flight.len() >= MAX_IN_FLIGHT
    }

    /// False if there is no room.
    pub fn begin(&mut self, req: &Value) -> bool {
        let has_room = !self.is_full();
        self.in_flight.extend(has_room.then(|| (FxBuildHasher.hash_one(req), Instant::now())));
        has_room
    }

    /// `None` if there is room, or none has come in time.
    pub fn time_to_wait(&self) -> Option<Duration> {
        let (_, full_since) = self.in_flight.back().filter(|_| self.is_full())?;
        WAIT_FOR_ROOM.checked_sub(full_since.elapsed())
    }

    /// How long the request took.
    pub fn finish(&mut self, req: &Value) -> Option<Duration> {
        let hash = FxBuildHasher.hash_one(req);
        let place = self.in_flight.iter().position(|(open, _)| *open == hash)?;
        Some(self.in_flight.remove(place)?.1.elapsed())
    }

    pub fn add_question(&mut self) {
        self.questions = self.questions.saturating_add(1);
    }

    pub fn take_question(&mut self) -> bool {
        self.questions.checked_sub(1).map(|left| self.questions = left).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_answer_to_a_request_in_flight_makes_room() {
        let (mut requests, same) = (Requests::default(), Value::from(7));
        assert_eq!((0..1000).filter(|_| requests.begin(&same)).count(), MAX_IN_FLIGHT);
        assert!(requests.finish(&Value::from("7")).is_none() && requests.is_full());
        requests.in_flight.iter_mut().for_each(|(_, began)| *began -= WAIT_FOR_ROOM * 2);
        assert_eq!(requests.time_to_wait(), None, "a client whose requests are stuck is refused at once");
        assert!(requests.finish(&same).is_some());
        assert_eq!([requests.begin(&same), requests.begin(&same)], [true, false]);
    }
}
