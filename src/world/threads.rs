//! The threads that zones run on. A zone stays on the one that it opened on.

use actix::{Arbiter, ArbiterHandle};
use parking_lot::Mutex;

/// Each is started when it is first chosen.
#[derive(Default)]
pub struct Threads(Mutex<Vec<Arbiter>>);

/// `zones` gives the thread and the load of each zone that is open.
fn least_loaded(threads: usize, zones: impl Iterator<Item = (usize, u64)>) -> Option<usize> {
    let mut loads = vec![0; threads];
    zones.take_while(|_| threads > 0).for_each(|(thread, load)| loads[thread] += load);
    (0..threads).min_by_key(|thread| loads[*thread])
}

impl Threads {
    /// The one for another zone, and its number. `None` if there are to be no threads.
    pub fn choose(&self, most: usize, zones: impl Iterator<Item = (usize, u64)>) -> Option<(usize, ArbiterHandle)> {
        let (chosen, mut started) = (least_loaded(most, zones)?, self.0.lock());
        while started.len() <= chosen {
            started.push(Arbiter::new());
        }
        Some((chosen, started[chosen].handle()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_opens_on_the_thread_with_least_load_however_many_zones_it_has() {
        assert_eq!(least_loaded(2, [(0, 9), (1, 1), (1, 1), (1, 1)].into_iter()), Some(1));
        assert_eq!(least_loaded(3, [(0, 1), (2, 1)].into_iter()), Some(1));
        assert_eq!(least_loaded(0, [(0, 1)].into_iter()), None);
    }
}
