//! The world, as Python sees it.

use super::data::{Arguments, Data, Raise, Target};

pub trait Host {
    /// What a run can wait for.
    type Wait;

    /// A function, or with a target its method. `len` of a table is its method `__len__`, and a `with` calls
    /// `__enter__` and `__exit__`.
    fn call(&mut self, target: Option<&Target>, arguments: &mut Arguments) -> Result<Reply<Self::Wait>, Raise>;

    /// An attribute, or a table's row. [`Raise::Attribute`] says that there is none.
    fn get(&mut self, _target: &Target, name: &str) -> Result<Data, Raise> {
        Err(Raise::Attribute(format!("there is no `{name}`")))
    }

    /// Assigns an attribute, or a table's row, which `None` deletes.
    fn set(&mut self, _target: &Target, name: &str, _value: Data) -> Result<(), Raise> {
        Err(Raise::Attribute(format!("`{name}` cannot be assigned")))
    }

    /// Whether a change inside one of the target's lists or maps should reach [`Self::set`].
    fn owns(&self, _target: &Target) -> bool {
        false
    }

    /// Whether the wait will be over soon.
    fn is_brief(&self, _wait: &Self::Wait) -> bool {
        false
    }

    fn print(&mut self, _line: &str) {}
}

pub enum Reply<W> {
    Now(Data),
    Wait(W),
}
