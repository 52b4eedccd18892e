//! Who runs a world, what each may do, and what they have done to players.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Change, Field, Goods, Holding, Id, Location, Millis, Row, Sanction, SanctionKind, one_line, sanction::span,
};

const MAX_DETAIL_CHARACTERS: usize = 1000;

/// Its name is a stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Viewer,
    Moderator,
    Designer,
    Owner,
}

/// What an admin route asks of its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Power {
    Read,
    /// To ban and mute players.
    Moderate,
    /// To move players, and send them out of the world.
    Move,
    /// To change any entity, and reload.
    Edit,
    /// To give and take items, erase accounts, reset passwords and manage staff.
    Own,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Viewer, Self::Moderator, Self::Designer, Self::Owner];

    pub fn powers(self) -> &'static [Power] {
        use Power::{Edit, Moderate, Move, Own, Read};
        match self {
            Self::Viewer => &[Read],
            Self::Moderator => &[Read, Moderate, Move],
            Self::Designer => &[Read, Move, Edit],
            Self::Owner => &[Read, Moderate, Move, Edit, Own],
        }
    }

    pub fn may(self, power: Power) -> bool {
        self.powers().contains(&power)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Viewer => "viewer",
            Self::Moderator => "moderator",
            Self::Designer => "designer",
            Self::Owner => "owner",
        }
    }
}

/// One of the staff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StaffMember {
    pub name: String,
    pub role: Role,
    /// Null for the first owner, whose token is in the server's settings.
    pub added: Option<Millis>,
}

impl StaffMember {
    pub fn first_owner() -> Self {
        Self { name: "admin".into(), role: Role::Owner, added: None }
    }
}

/// One change made by staff.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StaffEntry {
    pub at: Millis,
    pub by: String,
    pub action: String,
    /// An account's name, an entity's id, or a member's name. An erased account has only its id.
    pub target: String,
    /// The account or entity that it was done to.
    pub id: Option<Id>,
    pub detail: String,
}

impl StaffEntry {
    pub const TABLE: &str = "dormouse_staff_log";

    /// With no `target`, the log shows the name that the account `id` has when it is read.
    pub fn store(self, serial: Id) -> Change {
        let key = format!("{:015}{:08}{:013}", self.at, serial.boot(), serial.serial());
        let detail: String = one_line(&self.detail).chars().take(MAX_DETAIL_CHARACTERS).collect();
        let target = Some(one_line(&self.target)).filter(|target| !target.is_empty());
        let (at, by, action) = (Field::Int(self.at as i64), self.by.into(), self.action.into());
        Change::Row(Row::put(Self::TABLE, [key.into()], [at, by, action, target.into(), self.id.into(), detail.into()]))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct AccountSummary {
    pub id: Id,
    pub name: String,
    /// It has only its tokens to sign in with.
    pub guest: bool,
    pub online: bool,
    /// Those that hold now.
    pub sanctions: Vec<Sanction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Account {
    #[serde(flatten)]
    pub summary: AccountSummary,
    /// Null if its character has never entered the world.
    pub place: Option<Location>,
    /// All that its character carries or wears.
    pub items: Goods,
    /// The same, by place.
    pub holdings: Vec<Holding>,
    /// What it has in banks. Each `place` is a bank's id.
    pub deposits: Vec<Holding>,
}

impl Sanction {
    pub const TABLE: &str = "dormouse_sanction";
    /// The `source` of the ban that an erasure begins with.
    pub const ERASURE: &str = "erasure";

    /// It replaces the last of its kind from the same `source`.
    pub fn store(&self, account: Id, source: &str) -> Change {
        let (at, until) = (Field::Int(self.at as i64), self.until.map(|until| until as i64).into());
        let key = [account.into(), self.kind.name().into(), source.into()];
        Change::Row(Row::put(Self::TABLE, key, [self.reason.as_str().into(), self.by.as_str().into(), at, until]))
    }

    pub fn lift(account: Id, kind: SanctionKind) -> Change {
        Change::Row(Row::delete(Self::TABLE, [account.into(), kind.name().into()]))
    }

    pub fn entry(&self, account: Id) -> StaffEntry {
        let term = self.until.map(|until| format!(" ({})", span(until - self.at)));
        let (by, action, detail) =
            (self.by.clone(), self.kind.name().into(), self.reason.clone() + &term.unwrap_or_default());
        StaffEntry { at: self.at, by, action, target: String::new(), id: Some(account), detail }
    }
}
