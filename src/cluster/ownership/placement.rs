//! Which node should run a zone. It is only advice: the locks decide, so nodes need not agree on it.

use std::collections::BTreeMap;

use crate::cluster::transport::NodeId;

/// The load of each node that is willing to run zones. A quiet zone is 1.
pub struct Loads(pub BTreeMap<NodeId, u64>);

impl Loads {
    /// Gives a free zone to the node with the least load.
    pub fn assign(&mut self) -> Option<NodeId> {
        let (node, load) = self.0.iter_mut().min_by_key(|(_, load)| **load)?;
        *load += 1;
        Some(*node)
    }

    /// Only the busiest node gives a zone up, and only if that evens things by more than `noise`.
    pub fn should_shed(&self, me: NodeId, zone: u64, noise: u64) -> bool {
        let (least, busiest) = (self.0.values().min(), self.0.iter().max_by_key(|(_, load)| **load));
        least.zip(busiest).is_some_and(|(least, (node, most))| *node == me && most - least > zone + noise)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_that_each_follow_the_advice_come_to_rest_about_even() {
        for seed in 0..500 {
            let mut chance = fastrand::Rng::with_seed(seed);
            let (nodes, busiest) = (chance.u32(1..6), if seed % 2 == 0 { 1 } else { 9 });
            let mut zones: Vec<_> = (0..20).map(|_| (chance.u64(1..=busiest), chance.u32(..nodes))).collect();
            let loads = |zones: &[(u64, NodeId)]| {
                let load = |node| zones.iter().filter(|zone| zone.1 == node).map(|zone| zone.0).sum();
                Loads((0..nodes).map(|node| (node, load(node))).collect())
            };
            let mut moves = 0;
            while let Some(at) = zones.iter().position(|(load, node)| loads(&zones).should_shed(*node, *load, 0)) {
                let (load, giver) = zones.remove(at);
                let taker = loads(&zones).assign().unwrap();
                zones.push((load, taker));
                moves += 1;
                assert!(giver != taker && moves < 60, "seed {seed}");
            }
            let Loads(loads) = loads(&zones);
            assert!(loads.values().max().unwrap() - loads.values().min().unwrap() <= busiest, "seed {seed}");
        }
    }

    #[test]
    fn one_busy_zone_outweighs_several_quiet_ones() {
        let mut loads = Loads([(1, 9), (2, 3)].into());
        assert_eq!([(); 3].map(|()| loads.assign()), [Some(2); 3]);
    }
}
