//! Gives some of a file's top-level names others, so that several files can share one namespace.
//!
//! A local of the same name is renamed too, which changes nothing. Parameters and a class's members are not, since
//! other code knows them by name.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::{
    Alias, ExceptHandler, Expr, ExprContext, Parameters, Stmt,
    visitor::{self, Visitor},
};
use ruff_text_size::Ranged;

use super::edits::Edits;

/// Begins each new name, so that a fault's message can show the old one.
pub const RENAMED: &str = "_dm_as_";

pub fn new_name(file: usize, name: &str) -> String {
    format!("{RENAMED}{file:02}{name}")
}

/// Puts the old names back in a message.
pub fn restore(message: &str) -> String {
    let mut parts = message.split(RENAMED);
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.get(2..).unwrap_or(part))).collect()
}

pub fn rename(statement: &Stmt, names: &BTreeMap<String, String>, edits: &mut Edits) {
    Renamer { names, edits, parameters: Vec::new(), members: None }.visit_stmt(statement);
}

struct Renamer<'a, 'e> {
    names: &'a BTreeMap<String, String>,
    edits: &'a mut Edits<'e>,
    parameters: Vec<String>,
    /// Directly in a class's body, what it has bound so far.
    members: Option<BTreeSet<String>>,
}

impl<'a> Renamer<'a, '_> {
    fn renamed(&self, name: &str) -> Option<&'a String> {
        let is_member = self.members.as_ref().is_some_and(|members| members.contains(name));
        self.names.get(name).filter(|_| !is_member && !self.parameters.iter().any(|parameter| parameter == name))
    }

    fn mention(&mut self, name: &str, at: impl Ranged) {
        if let Some(new) = self.renamed(name) {
            self.edits.put(at, new.clone());
        }
    }

    fn bind(&mut self, name: &str, at: impl Ranged) {
        match &mut self.members {
            Some(members) => _ = members.insert(name.into()),
            None => self.mention(name, at),
        }
    }

    fn in_function(&mut self, parameters: Option<&Parameters>, body: impl FnOnce(&mut Self)) {
        parameters.into_iter().for_each(|parameters| self.visit_parameters(parameters));
        let (outer, members) = (self.parameters.len(), self.members.take());
        self.parameters.extend(parameters.into_iter().flatten().map(|parameter| parameter.name().to_string()));
        body(self);
        self.parameters.truncate(outer);
        self.members = members;
    }
}

impl<'t> Visitor<'t> for Renamer<'_, '_> {
    fn visit_stmt(&mut self, statement: &'t Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                self.in_function(Some(&function.parameters), |renamer| renamer.visit_body(&function.body));
                self.bind(&function.name, &function.name);
            }
            Stmt::ClassDef(class) => {
                class.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                let outer = self.members.replace(BTreeSet::new());
                self.visit_body(&class.body);
                self.members = outer;
                self.bind(&class.name, &class.name);
            }
            Stmt::Global(global) => global.names.iter().for_each(|name| self.mention(name, name)),
            Stmt::Nonlocal(nonlocal) => nonlocal.names.iter().for_each(|name| self.mention(name, name)),
            Stmt::ImportFrom(import) if import.module.as_ref().is_some_and(|module| module == "__future__") => {}
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'t Expr) {
        match expression {
            Expr::Name(name) if name.ctx == ExprContext::Store => self.bind(&name.id, name),
            Expr::Name(name) => self.mention(&name.id, name),
            Expr::Lambda(lambda) => {
                self.in_function(lambda.parameters.as_deref(), |renamer| renamer.visit_expr(&lambda.body));
            }
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_alias(&mut self, alias: &'t Alias) {
        match (&alias.asname, self.renamed(&alias.name)) {
            (Some(name), _) => self.mention(name, name),
            (None, Some(new)) => self.edits.wrap(alias, "", &format!(" as {new}")),
            (None, None) => {}
        }
    }

    fn visit_except_handler(&mut self, handler: &'t ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.mention(name, name));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_annotation(&mut self, _: &'t Expr) {}
}
