//! Goods on their way between two commits.

use serde::{Deserialize, Serialize};

use super::{Id, Lot, Map, Millis};

/// While it is on its way, it is the owner of its goods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parcel {
    pub id: Id,
    pub to: Id,
    /// Whom it goes back to. One with none is destroyed instead.
    pub giver: Option<Id>,
    pub posted_at: Millis,
    pub letter: Option<Letter>,
    pub goods: Vec<Lot>,
}

/// What a parcel tells its recipient's behaviors. This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    /// `None` for the server itself.
    pub sender: Option<Id>,
    pub name: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub args: Map,
}

impl Parcel {
    /// The same goods on their way back, if there are any and they have somewhere to go.
    pub fn returned(&self) -> Option<Self> {
        let to = self.giver.filter(|_| !self.goods.is_empty())?;
        Some(Self { to, giver: None, letter: None, ..self.clone() })
    }
}
