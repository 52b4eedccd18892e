//! The steps of a commit, as data.

use serde::{Deserialize, Serialize};

use crate::model::{Goods, Id, Letter, Lot, Map, Name, Tile, Value};

/// One step of a [`Cx::commit`](crate::Cx::commit). In its goods, a unique item's id may stand for a name.
#[derive(Clone, Debug)]
pub struct Step(pub(crate) Op);

impl Step {
    /// Moves goods from one bag to another. With no giver they are made, and with no taker they are destroyed.
    pub fn transfer(giver: Option<Id>, taker: Option<Id>, goods: Goods) -> Self {
        Op::Transfer { giver, taker, goods: Pick::all(goods), forced: false }.into()
    }

    /// Makes one unique item in a bag, with these values for its properties.
    pub fn new_item(taker: Id, item: &str, data: Map) -> Self {
        Op::Transfer { giver: None, taker: Some(taker), goods: vec![Pick::New(item.into(), data)], forced: false }
            .into()
    }

    /// If an entity or a unique item has the values in `expect`, gives it those in `set` and adds those in `add`.
    /// Each is keyed by a property's name or a setting's path.
    pub fn change(target: Id, expect: Map, set: Map, add: Map) -> Self {
        Op::Change { target, holder: None, expect, set, add }.into()
    }

    /// Makes an entity in this zone, with new goods in its bag.
    pub fn create(template: &str, tile: Tile, set: Map, goods: Goods) -> Self {
        Op::Create { template: template.into(), tile, set, goods: Pick::all(goods), giver: None, is_child: true }.into()
    }

    /// Sends goods to an entity in any zone, or to a character who may be offline. They arrive once, or come back.
    pub fn post(giver: Option<Id>, to: Id, goods: Goods) -> Self {
        Op::Post { giver, to, goods: Pick::all(goods), letter: None }.into()
    }

    /// Changes a cell of one of the map's tile layers, in this zone only. `what` is a tile's class or gid, or 0 for none.
    pub fn paint(layer: &str, tile: Tile, what: impl Into<Value>) -> Self {
        Op::Paint { layer: layer.into(), tile, what: what.into() }.into()
    }

    /// Ends an entity, with all that it holds.
    pub fn remove(entity: Id) -> Self {
        Op::Remove(entity).into()
    }
}

impl From<Op> for Step {
    fn from(op: Op) -> Self {
        Self(op)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Op {
    /// A `forced` one needs no room, and moves bound items too.
    Transfer {
        giver: Option<Id>,
        taker: Option<Id>,
        goods: Vec<Pick>,
        forced: bool,
    },
    /// A unique item is looked for among the commit's entities, and with `holder`.
    Change {
        target: Id,
        holder: Option<Id>,
        expect: Map,
        set: Map,
        add: Map,
    },
    /// Its goods come from the giver, or else are made.
    Create {
        template: Name,
        tile: Tile,
        set: Map,
        goods: Vec<Pick>,
        giver: Option<Id>,
        is_child: bool,
    },
    Remove(Id),
    Paint {
        layer: Name,
        tile: Tile,
        what: Value,
    },
    Post {
        giver: Option<Id>,
        to: Id,
        goods: Vec<Pick>,
        letter: Option<Letter>,
    },
    /// The rest are about the entity that commits.
    Put {
        table: Name,
        key: Name,
        row: Option<Map>,
        expect: Expect,
    },
    Equip(Name),
    Unequip(Name),
}

impl Op {
    /// The entities that it names.
    pub fn parties(&self) -> impl Iterator<Item = Id> + use<> {
        let named = match *self {
            Self::Transfer { giver, taker, .. } => [giver, taker],
            Self::Change { target, holder, .. } => [Some(target), holder],
            Self::Post { giver, .. } => [giver, None],
            Self::Remove(id) => [Some(id), None],
            Self::Create { .. } | Self::Paint { .. } | Self::Put { .. } | Self::Equip(_) | Self::Unequip(_) => {
                [None, None]
            }
        };
        named.into_iter().flatten()
    }
}

/// What a row must be for a step to set it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Expect {
    Anything,
    Absent,
    Row(Map),
}

/// Some of the goods of a step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Pick {
    /// So many of an item, or the unique one with this id, from a place or else from the giver's bag.
    Held { key: Name, count: u64, place: Option<Name> },
    /// A unique item, from the bag or from what is equipped.
    Carried(Id),
    /// A unique item to make.
    New(Name, Map),
}

impl Pick {
    pub fn all(goods: Goods) -> Vec<Self> {
        goods.into_iter().map(|(key, count)| Self::Held { key, count, place: None }).collect()
    }
}

/// What a commit made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Committed {
    pub(crate) made: Vec<Made>,
}

impl Committed {
    /// The ids of the entities and unique items that it made, in order.
    pub fn made(&self) -> impl Iterator<Item = Id> {
        self.made.iter().filter_map(|made| match made {
            Made::Entity(id, _) => Some(*id),
            Made::Item(_, lot) => lot.unique.as_ref().map(|unique| unique.id),
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Made {
    /// With its template.
    Entity(Id, Name),
    /// With who got it.
    Item(Option<Id>, Lot),
}

/// One of an owner's places.
#[derive(Clone, Debug, PartialEq)]
pub struct Pocket {
    pub owner: Id,
    pub place: Name,
}

/// Goods that changed places. They were made if there is no `from`, and destroyed if there is no `to`.
#[derive(Clone, Debug)]
pub struct ItemMove {
    pub from: Option<Pocket>,
    pub to: Option<Pocket>,
    pub lot: Lot,
}
