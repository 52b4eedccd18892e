//! A change to one row of a table that every world has.

use super::{Id, Name};

/// One value of a row. JSON is text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Null,
    Int(i64),
    Text(Name),
}

impl From<i64> for Field {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<Name> for Field {
    fn from(text: Name) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Field {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Field {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Id> for Field {
    fn from(id: Id) -> Self {
        id.to_string().into()
    }
}

impl<T: Into<Self>> From<Option<T>> for Field {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// It is absolute, so writing it twice is harmless, and only the last for each key is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub table: &'static str,
    pub key: Vec<Field>,
    /// The columns after the key, or `None` to delete.
    pub rest: Option<Vec<Field>>,
}

impl Row {
    pub fn put(table: &'static str, key: impl Into<Vec<Field>>, rest: impl Into<Vec<Field>>) -> Box<Self> {
        Box::new(Self { table, key: key.into(), rest: Some(rest.into()) })
    }

    /// Deletes every row whose key begins with these fields, of which there is at least one.
    pub fn delete(table: &'static str, key: impl Into<Vec<Field>>) -> Box<Self> {
        Box::new(Self { table, key: key.into(), rest: None })
    }
}
