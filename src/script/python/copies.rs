//! Which calls may copy a value out whole, as text or for the host.
//!
//! A value that holds another many times is small until then, and the interpreter copies without counting. So such
//! arguments are weighed first. A call is taken to copy unless it is known not to.

use std::collections::BTreeSet;

use ruff_python_ast::{Expr, ExprCall, Operator};

use super::names::is_builtin;

const WRITERS: [&str; 3] = ["print", "repr", "str"];

/// These pass items to a function that they are given.
const APPLIERS: [&str; 6] = ["filter", "map", "max", "min", "sort", "sorted"];

/// Methods that only keep or look at what they are given, and `dumps`, which has a check of its own.
const KEEPERS: [&str; 20] = [
    "add",
    "append",
    "appendleft",
    "difference",
    "discard",
    "dumps",
    "endswith",
    "extend",
    "get",
    "insert",
    "intersection",
    "join",
    "pop",
    "replace",
    "setdefault",
    "sort",
    "split",
    "startswith",
    "union",
    "update",
];

pub struct Callees<'a> {
    /// What the statement takes from a `def`, a `class` or an assignment, and so not from the built-ins.
    pub shadowed: &'a BTreeSet<String>,
    /// The names of every `def` and `class`, at any depth.
    pub defined: &'a BTreeSet<String>,
}

/// Whether an operation with this on its right gives a number, if it gives anything.
pub fn gives_number(operator: Operator, right: &Expr) -> bool {
    match operator {
        Operator::Add | Operator::Sub => right.is_number_literal_expr(),
        other => matches!(other, Operator::Div | Operator::FloorDiv),
    }
}

impl Callees<'_> {
    pub fn is_builtin(&self, name: &str) -> bool {
        !self.shadowed.contains(name) && is_builtin(name)
    }

    fn is_own(&self, name: &str) -> bool {
        self.shadowed.contains(name) && self.defined.contains(name)
    }

    /// Whether it may run the file's own code, which may call itself.
    pub fn may_recurse(&self, callee: &Expr) -> bool {
        match callee {
            Expr::Name(name) => self.shadowed.contains(name.id.as_str()),
            Expr::Attribute(method) => self.defined.contains(method.attr.as_str()),
            _ => true,
        }
    }

    pub fn copies(&self, call: &ExprCall) -> bool {
        let applies = |name: &str| {
            let first = call.arguments.args.first().filter(|_| ["filter", "map"].contains(&name));
            let applied = first.or(call.arguments.find_keyword("key").map(|key| &key.value));
            APPLIERS.contains(&name) && applied.is_some_and(|applied| self.callee_copies(applied))
        };
        self.callee_copies(&call.func) || call.func.as_name_expr().is_some_and(|name| applies(&name.id))
    }

    fn callee_copies(&self, callee: &Expr) -> bool {
        match callee {
            Expr::Name(name) if self.is_builtin(&name.id) => WRITERS.contains(&name.id.as_str()),
            Expr::Name(name) => !self.is_own(&name.id),
            Expr::Attribute(method) => !KEEPERS.contains(&method.attr.as_str()),
            Expr::Lambda(_) | Expr::NoneLiteral(_) => false,
            _ => true,
        }
    }

    /// Whether a value is surely small, or has been weighed in its parts.
    pub fn is_light(&self, value: &Expr) -> bool {
        match value {
            Expr::FString(_) | Expr::Compare(_) | Expr::UnaryOp(_) | Expr::Lambda(_) => true,
            Expr::BinOp(operation) => gives_number(operation.op, &operation.right),
            Expr::Call(call) => call.func.as_name_expr().is_some_and(|name| {
                let name = name.id.as_str();
                !self.shadowed.contains(name) && (!is_builtin(name) || ["int", "len", "round", "str"].contains(&name))
            }),
            other => other.is_literal_expr(),
        }
    }
}
