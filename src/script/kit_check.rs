//! A module's `check.py`: Python that looks for slips which the types of its settings cannot show.

use std::time::Duration;

use super::python::{Arguments, Budget, Dialect, Host, Mode, Module, Outcome, Raise, Reply, Target};
use crate::model::{Problem, Value};

const DIALECT: Dialect = Dialect { functions: &[], no_global: None };

/// It reads a whole world's definitions, once for each load.
const BUDGET: Budget = Budget { steps: 50_000_000, time: Duration::from_secs(30), memory: false };

/// The keys that lead to a setting, and what is wrong with it.
pub type Finding = (Vec<String>, String);

/// Calls the file's `check(settings, world)`.
pub fn run(file: &str, source: &str, settings: &Value, world: &Value) -> Result<Vec<Finding>, Vec<Problem>> {
    let module = Module::compile(file, source, &DIALECT)?;
    let check = module.functions.iter().find(|function| function.name == "check" && function.signature.takes(2));
    let check = check.ok_or_else(|| vec![Problem::new(file, 1, "this needs `def check(settings, world):`")])?;
    let arguments = (vec![settings.into(), world.into()], Vec::new());
    let findings = match module.call(check, arguments, Mode::Plain, BUDGET, &mut Sealed).map_err(|fault| vec![fault])? {
        Outcome::Done(found) => found.into_json().ok().and_then(|found| serde_json::from_value(found).ok()),
        _ => None,
    };
    findings.ok_or_else(|| vec![Problem::new(file, check.line, "`check` must give a list of `(keys, message)`")])
}

struct Sealed;

impl Host for Sealed {
    type Wait = ();

    fn call(&mut self, _: Option<&Target>, arguments: &mut Arguments) -> Result<Reply<()>, Raise> {
        Err(Raise::Runtime(format!("a check cannot call {}()", arguments.function)))
    }
}
