//! What a top-level statement names in so many words, for checks against a world. Anything computed is left out.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::{
    Expr, ExprAttribute, ExprCall, Stmt,
    visitor::{self, Visitor},
};
use ruff_text_size::Ranged;

use super::source::Source;
use crate::model::Name;

#[derive(Default)]
pub struct Mentions {
    pub file: Name,
    /// If it is a function: its name, and its parameters.
    pub function: Option<(String, Vec<String>)>,
    pub attributes: Vec<Attribute>,
    pub calls: Vec<Call>,
    /// With repeats.
    pub strings: Vec<String>,
    /// The names that it reads.
    pub names: BTreeSet<String>,
    /// The names that it assigns, and the parameters of functions inside it.
    pub rebound: BTreeSet<String>,
    /// For each comparison such as `a.id != b`, the names that its sides begin with.
    pub comparisons: Vec<BTreeSet<String>>,
}

/// `owner.a.b` is mentioned twice: with the path `a`, and with `a`, `b`.
pub struct Attribute {
    pub line: u32,
    pub owner: String,
    pub path: Vec<String>,
}

/// Of a method, or of a function that the file does not define.
pub struct Call {
    pub name: String,
    /// For a method, the name that it is called on, which is empty for any other expression.
    pub owner: Option<String>,
    positional: Vec<Vec<Literal>>,
    named: BTreeMap<String, Vec<Literal>>,
}

/// A string, and its line.
pub type Literal = (String, u32);

impl Call {
    /// The argument if it is a string, or its keys if it is a dict. A constant of the file stands for its value.
    pub fn literals(&self, position: usize, name: &str) -> &[Literal] {
        self.positional.get(position).or(self.named.get(name)).map_or(&[], Vec::as_slice)
    }
}

impl Mentions {
    /// Of each of the file's statements. `is_bound` knows the program's top-level names.
    pub(super) fn of(source: &Source, body: &[Stmt], is_bound: &dyn Fn(&str) -> bool) -> Vec<Self> {
        let assignments = body.iter().filter_map(Stmt::as_assign_stmt);
        let constants = assignments.filter_map(|assign| Some((&*assign.targets[0].as_name_expr()?.id, &*assign.value)));
        let constants = constants.collect();
        let read = |statement: &Stmt| {
            let found = Self { file: source.file.clone(), ..Self::default() };
            let mut reader = Reader { source, constants: &constants, is_bound, found };
            match statement {
                Stmt::FunctionDef(function) => {
                    let parameters = function.parameters.iter().map(|parameter| parameter.name().to_string());
                    reader.found.function = Some((function.name.to_string(), parameters.collect()));
                    reader.visit_body(&function.body);
                }
                _ => reader.visit_stmt(statement),
            }
            let mut calls = std::mem::take(&mut reader.found.calls);
            calls.retain(|call| call.owner.is_some() || !reader.is_local(&call.name));
            Self { calls, ..reader.found }
        };
        body.iter().map(read).collect()
    }
}

struct Reader<'a> {
    source: &'a Source,
    constants: &'a BTreeMap<&'a str, &'a Expr>,
    is_bound: &'a dyn Fn(&str) -> bool,
    found: Mentions,
}

/// The name that `a.b.c` begins with, and the rest.
fn path(expression: &Expr) -> Option<(String, Vec<String>)> {
    match expression {
        Expr::Name(name) => Some((name.id.to_string(), Vec::new())),
        Expr::Attribute(ExprAttribute { value, attr, .. }) => {
            path(value).map(|(owner, rest)| (owner, [rest, vec![attr.to_string()]].concat()))
        }
        _ => None,
    }
}

impl Reader<'_> {
    fn literals(&self, value: &Expr) -> Vec<Literal> {
        let name = value.as_name_expr().map(|name| name.id.as_str()).filter(|name| !self.is_local(name));
        let text = |value: &Expr| {
            Some((value.as_string_literal_expr()?.value.to_str().to_owned(), self.source.line(value.start())))
        };
        match name.and_then(|name| self.constants.get(name)).copied().unwrap_or(value) {
            Expr::Dict(dict) => dict.iter_keys().flatten().filter_map(text).collect(),
            other => text(other).into_iter().collect(),
        }
    }

    fn is_local(&self, name: &str) -> bool {
        let mut parameters = self.found.function.iter().flat_map(|(_, parameters)| parameters);
        self.found.rebound.contains(name) || parameters.any(|parameter| parameter == name)
    }

    fn call(&mut self, call: &ExprCall) {
        let (name, owner) = match &*call.func {
            Expr::Name(name) if !(self.is_bound)(&name.id) => (name.id.to_string(), None),
            Expr::Attribute(method) => {
                let owner = method.value.as_name_expr().map(|name| name.id.to_string());
                (method.attr.to_string(), Some(owner.unwrap_or_default()))
            }
            _ => return,
        };
        let (given, keywords) = (call.arguments.args.iter(), call.arguments.keywords.iter());
        let positional = given.take_while(|value| !value.is_starred_expr()).map(|value| self.literals(value)).collect();
        let named = keywords.filter_map(|named| Some((named.arg.as_ref()?.to_string(), self.literals(&named.value))));
        self.found.calls.push(Call { name, owner, positional, named: named.collect() });
    }
}

impl<'t> Visitor<'t> for Reader<'_> {
    fn visit_stmt(&mut self, statement: &'t Stmt) {
        self.found.rebound.extend(statement.as_function_def_stmt().map(|function| function.name.to_string()));
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'t Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() => _ = self.found.rebound.insert(name.id.to_string()),
            Expr::Name(name) => _ = self.found.names.insert(name.id.to_string()),
            Expr::StringLiteral(text) => self.found.strings.push(text.value.to_str().into()),
            Expr::Call(call) => self.call(call),
            Expr::Attribute(attribute) => {
                let line = self.source.line(attribute.attr.start());
                self.found.attributes.extend(path(expression).map(|(owner, path)| Attribute { line, owner, path }));
            }
            Expr::Compare(compare) => {
                let sides = compare.comparators.iter().chain([&*compare.left]).filter_map(path);
                let whole = sides.filter(|(_, rest)| rest.iter().all(|name| name == "id"));
                self.found.comparisons.push(whole.map(|(name, _)| name).collect());
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    fn visit_parameter(&mut self, parameter: &'t ruff_python_ast::Parameter) {
        self.found.rebound.insert(parameter.name.to_string());
    }

    fn visit_annotation(&mut self, _: &'t Expr) {}
}
