//! Every making, move and end of an item. An entry is in the same commit as its move, so the entries always add up to
//! the holdings.

pub mod balances;
pub mod gains;
pub mod search;
pub mod tables;
