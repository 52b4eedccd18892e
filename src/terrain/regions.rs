//! Numbers the parts of a map that walls and cliffs keep apart, so that no search starts between two of them.

use rustc_hash::FxHashMap;

use super::{runs::Runs, steps::Steps};
use crate::model::Tile;

/// One pass: each walkable stretch of a row gets a number, and stretches that a step joins are merged.
/// `steps_from` is asked only about tiles on the map, and gives `None` for one that is blocked.
pub fn label(width: u32, height: u32, steps_from: impl Fn(Tile) -> Option<Steps>) -> Runs<u32> {
    let mut regions = Runs::default();
    let mut parents = vec![0];
    let mut above = vec![0; width as usize];
    let mut row = above.clone();
    for y in 0..height as i32 {
        for x in 0..width as i32 {
            let tile = Tile::new(x, y);
            if let Some(steps) = steps_from(tile) {
                if !steps.has(-1, 0) {
                    parents.push(parents.len() as u32);
                }
                let stretch = parents.len() as u32 - 1;
                for dx in -1..=1 {
                    // Beside a slope, a diagonal may be legal one way only.
                    let other = tile.offset(dx, -1);
                    let is_on_map = y > 0 && (other.x as u32) < width;
                    if steps.has(dx, -1) || (is_on_map && steps_from(other).is_some_and(|back| back.has(-dx, 1))) {
                        let (a, b) = (root(&mut parents, stretch), root(&mut parents, above[other.x as usize]));
                        parents[a.max(b) as usize] = a.min(b);
                    }
                }
            }
            row[x as usize] = parents.len() as u32 - 1;
            regions.push(x, row[x as usize]);
        }
        std::mem::swap(&mut above, &mut row);
    }
    for region in &mut regions.values {
        *region = root(&mut parents, *region);
    }
    regions.shrink_to_fit();
    regions
}

fn root(parents: &mut [u32], mut stretch: u32) -> u32 {
    while parents[stretch as usize] != stretch {
        let grandparent = parents[parents[stretch as usize] as usize];
        parents[stretch as usize] = grandparent;
        stretch = grandparent;
    }
    stretch
}

/// The regions that changes to the ground have joined since they were numbered.
#[derive(Clone, Default, PartialEq)]
pub struct Merges {
    parents: FxHashMap<u32, u32>,
    /// Of each root with others under it. The lower tree goes under the higher, so every way up is short.
    heights: FxHashMap<u32, u8>,
}

impl Merges {
    pub fn root(&self, mut region: u32) -> u32 {
        while let Some(parent) = self.parents.get(&region) {
            region = *parent;
        }
        region
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        if a == b {
            return;
        }
        let mut trees = [a, b].map(|root| (self.heights.remove(&root).unwrap_or(0), root));
        trees.sort_unstable();
        let [(low, child), (high, parent)] = trees;
        self.parents.insert(child, parent);
        self.heights.insert(parent, high.max(low + 1));
    }
}
