use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Id, Name, Values};

/// Counts of items, by the item's name.
pub type Goods = BTreeMap<Name, u64>;

/// The most of one item that a request, a setting or a stack may name.
pub const MAX_COUNT: u64 = 1_000_000_000_000;

/// The place of the items that an entity carries.
pub const BAG: &str = "bag";

/// The place of the items that an entity has in use.
pub const EQUIPPED: &str = "equipped";

/// What makes an item with properties one of a kind. Both last as long as it does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unique {
    pub id: Id,
    /// A property that is absent has its default.
    pub data: Arc<Values>,
}

/// So many of one item, or one unique item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lot {
    pub item: Name,
    pub count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unique: Option<Unique>,
}

impl Lot {
    pub fn stack(item: Name, count: u64) -> Self {
        Self { item, count, unique: None }
    }

    /// What stands for it in a request or in [`Goods`]: its id, or else its item.
    pub fn key(&self) -> Name {
        self.unique.as_ref().map_or_else(|| self.item.clone(), |unique| unique.id.to_string().into())
    }

    pub fn at(self, place: Name) -> Holding {
        Holding { place, item: self.item, count: self.count, unique: self.unique }
    }
}

/// A lot in one of its owner's places.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Holding {
    /// [`BAG`], [`EQUIPPED`], or in a bank the id of the player whose bag it is.
    pub place: Name,
    pub item: Name,
    pub count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unique: Option<Unique>,
}

impl Holding {
    pub fn lot(&self) -> Lot {
        Lot { item: self.item.clone(), count: self.count, unique: self.unique.clone() }
    }
}
