//! Who is richer for one cause, and where those goods are now.

use std::collections::BTreeMap;

use super::{
    balances::Balances,
    search::{self, Conditions, Filter},
    tables::{self, HISTORY},
};
use crate::{
    model::{Holding, Id, Millis, Name, Share},
    store::{error::Result, goods, sql::Db, staff_tables::IS_DEPOSIT},
};

/// A pile or a parcel has few entries. One with more is not followed.
const MOST_ENTRIES_OF_A_CARRIER: usize = 1000;

/// As from a parcel into a pile, and from there into a bag.
const MOST_CARRIERS: usize = 3;

const DEPOSIT_OF: &str = ", deposit of ";

pub struct Gain {
    pub share: Share,
    /// Where its owner has goods of that kind, each with its holder: their own bag first, and then banks.
    pub held: Vec<(Id, Holding)>,
}

pub struct Gains {
    cause: Name,
    pub gains: Vec<Gain>,
}

impl Gains {
    /// The cause to give what is taken back, by which a later undo knows of it. A bank gives it up for its depositor.
    pub fn cause(&self, owner: Id, holder: Id) -> Name {
        if owner == holder { self.cause.clone() } else { format!("{}{DEPOSIT_OF}{owner}", self.cause).into() }
    }
}

/// What each has gained by a cause beyond what they lost by it, less what was taken back before.
pub fn gains(db: &mut Db, cause: &str, item: Option<String>, mut span: [Millis; 2]) -> Result<Gains> {
    let (mut net, prefix) = (Balances::default(), format!("undo of {cause} from "));
    let undone = Conditions::default().and("cause >", Some(prefix.clone())).and("cause <", Some(format!("{prefix}:")));
    let undone = undone.and("item =", item.clone());
    let mut earlier = BTreeMap::<[Millis; 2], Vec<_>>::new();
    for (_, mut entry) in db.all(&format!("{} WHERE {}", HISTORY.select(), undone.sql()), &undone.1, tables::read)? {
        let rest = entry.cause.strip_prefix(&prefix).unwrap_or_default();
        let (ends, depositor) = rest.split_once(DEPOSIT_OF).unwrap_or((rest, ""));
        entry.from = depositor.parse().ok().or(entry.from);
        let ends = ends.split_once(" to ");
        let ends = ends.and_then(|(since, until)| Some([since.parse().ok()?, until.parse().ok()?]));
        ends.into_iter().for_each(|ends| earlier.entry(ends).or_default().push(entry.clone()));
    }
    // What an undo took cannot be split between the parts of its span, so spans that overlap count as one.
    while let Some(ends) = earlier.keys().copied().find(|[since, until]| *since <= span[1] && span[0] <= *until) {
        span = [span[0].min(ends[0]), span[1].max(ends[1])];
        earlier.remove(&ends).iter().flatten().for_each(|entry| net.enter(entry, 1));
    }
    let filter = Filter { item, since: Some(span[0]), until: Some(span[1]), ..Filter::default() };
    let (caused, mut gained) = (filter.conditions().and("cause =", Some(cause.to_owned())), Balances::default());
    db.each(&format!("{} WHERE {}", HISTORY.select(), caused.sql()), &caused.1, |row| {
        tables::read(row).map(|(_, entry)| gained.enter(&entry, 1))
    })?;
    for ((owner, item, id), count) in gained.0 {
        credit(db, &mut net, (owner, &item, id), count, (None, cause), 0)?;
    }

    let mut gains = Vec::new();
    let mut by_owner = BTreeMap::<Id, Vec<(Id, Holding)>>::new();
    for ((owner, item, id), count) in net.0.into_iter().filter(|(_, count)| *count > 0) {
        if !by_owner.contains_key(&owner) {
            let (mut all, key) = (Vec::new(), [owner.into()]);
            goods::each(db, "owner = $1", &key, |holder, held| all.push((holder, held)))?;
            goods::each(db, &format!("place = $1 AND {IS_DEPOSIT}"), &key, |holder, held| all.push((holder, held)))?;
            by_owner = BTreeMap::from([(owner, all)]);
        }
        let is_like = |held: &Holding| held.item == item && held.unique.as_ref().map(|unique| unique.id) == id;
        let held = by_owner[&owner].iter().filter(|(_, held)| is_like(held)).cloned().collect();
        gains.push(Gain { share: Share { owner, item, count: count.try_into().unwrap_or(u64::MAX), id }, held });
    }
    Ok(Gains { cause: format!("{prefix}{} to {}", span[0], span[1]).into(), gains })
}

/// A pile or a parcel that got nothing but by this cause only carried the
/// goods, so they count for whoever took them out.
fn credit(
    db: &mut Db,
    net: &mut Balances,
    (owner, item, id): (Id, &Name, Option<Id>),
    mut count: i128,
    (giver, cause): (Option<Id>, &str),
    depth: usize,
) -> Result<()> {
    let is_account = db.one("SELECT 1 FROM account WHERE id = $1", &[owner.into()], |_| Ok(()))?.is_some();
    if count > 0 && !is_account && depth < MOST_CARRIERS {
        let filter = Filter { owner: Some(owner), ..Filter::default() };
        let all = search::entries(db, &filter, i64::MAX, MOST_ENTRIES_OF_A_CARRIER)?;
        let mut arrivals = all.iter().filter(|(_, entry)| entry.to == Some(owner));
        let carried = arrivals.all(|(_, entry)| *entry.cause == *cause || giver.is_some() && entry.from == giver);
        let left = all.iter().rev().filter(|(_, it)| (it.from, &it.item, it.id) == (Some(owner), item, id));
        for (_, entry) in left.filter(|_| carried && all.len() < MOST_ENTRIES_OF_A_CARRIER) {
            if let Some(taker) = entry.to.filter(|_| count > 0) {
                let passed = count.min(entry.count.into());
                count -= passed;
                credit(db, net, (taker, item, id), passed, (Some(owner), cause), depth + 1)?;
            }
        }
    }
    net.add(owner, item, id, count);
    Ok(())
}
