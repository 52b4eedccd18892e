//! What a change of content did to anyone's goods, found by looking before and after. The history and the live
//! ledgers both follow this, so neither can drift from the rows.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    model::{GoodsChange, Holding, Id, Name},
    store::{error::Result, goods, history::balances::Balances, sql::Db},
};

/// The holdings that the operations may change.
#[derive(Default)]
pub struct GoodsScope {
    pub items: BTreeSet<Name>,
    pub everything: bool,
}

type Holdings = BTreeMap<(Id, Name, Name, Option<Id>), Holding>;

impl GoodsScope {
    fn read(&self, db: &mut Db) -> Result<Holdings> {
        let mut all = Holdings::new();
        if self.everything || !self.items.is_empty() {
            goods::each(db, "TRUE", &[], |owner, held| {
                if self.everything || self.items.contains(&held.item) {
                    let id = held.unique.as_ref().map(|unique| unique.id);
                    all.insert((owner, held.place.clone(), held.item.clone(), id), held);
                }
            })?;
        }
        Ok(all)
    }

    /// Does the work, and writes its history.
    pub fn watch(&self, db: &mut Db, work: impl FnOnce(&mut Db) -> Result<()>) -> Result<BTreeMap<Id, GoodsChange>> {
        let mut before = self.read(db)?;
        work(db)?;
        let mut after = self.read(db)?;
        after.retain(|key, held| before.get(key) != Some(held) || before.remove(key).is_none());
        let (mut changes, mut balances) = (BTreeMap::<Id, GoodsChange>::new(), Balances::default());
        for ((owner, ..), held) in before {
            balances.hold(owner, &held, -1);
            changes.entry(owner).or_default().taken.push(held);
        }
        for ((owner, ..), held) in after {
            balances.hold(owner, &held, 1);
            changes.entry(owner).or_default().given.push(held);
        }
        balances.record(db, "migration").map(|()| changes)
    }
}
