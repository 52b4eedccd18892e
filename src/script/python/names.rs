//! The names that one top-level statement binds and uses, and what it uses that is not there.

use std::{
    collections::{BTreeMap, BTreeSet},
    str::FromStr,
};

use monty_types::{BuiltinsFunctions, ExcType};
use ruff_python_ast::{
    Alias, ExceptHandler, Expr, ExprContext, Parameter, Stmt, StmtImportFrom,
    visitor::{self, Visitor},
};
use ruff_text_size::{Ranged, TextSize};

use crate::model::suggest;

const MODULES: [&str; 12] = [
    "__future__",
    "base64",
    "binascii",
    "collections",
    "dataclasses",
    "datetime",
    "functools",
    "itertools",
    "json",
    "math",
    "re",
    "typing",
];

/// The built-in names that the interpreter does not list.
const TYPES: &str = "bool int float str bytes list tuple dict set frozenset range slice iter object \
    Ellipsis NotImplemented __name__";

/// Offered as corrections.
const COMMON_BUILTINS: &str =
    "abs all any enumerate isinstance len max min print range reversed round sorted sum zip True False None";

pub fn is_builtin(name: &str) -> bool {
    name != "open" && BuiltinsFunctions::from_str(name).is_ok()
        || ExcType::from_str(name).is_ok()
        || TYPES.split(' ').any(|known| known == name)
}

/// What one kind of file may use.
pub struct Dialect {
    /// The host's functions.
    pub functions: &'static [&'static str],
    /// Why `global` is a mistake here, if it is.
    pub no_global: Option<&'static str>,
}

/// The NAME of `from lib.NAME import ...`.
pub fn library_import(statement: &Stmt) -> Option<(&StmtImportFrom, &str)> {
    let import = statement.as_import_from_stmt().filter(|import| import.level == 0)?;
    Some((import, import.module.as_ref()?.strip_prefix("lib.")?))
}

/// Scopes inside a statement are not told apart, so a name is missed at worst, and never wrongly reported.
#[derive(Default)]
pub struct Names {
    /// Bound at the top level.
    pub globals: BTreeSet<String>,
    pub locals: BTreeSet<String>,
    /// Each with the place of its first use.
    pub used: BTreeMap<String, TextSize>,
    pub attributes: BTreeSet<String>,
    pub methods: BTreeSet<String>,
    /// By a `def` or a `class`, at any depth.
    pub defined: BTreeSet<String>,
    pub classes: BTreeSet<String>,
    /// Whether it may return more than a literal.
    pub returns: bool,
    global_statements: Vec<TextSize>,
    problems: Vec<(TextSize, String)>,
    depth: usize,
}

impl Names {
    pub fn of(statement: &Stmt) -> Self {
        let mut names = Self::default();
        match library_import(statement) {
            Some((import, _)) => import.names.iter().for_each(|alias| names.visit_alias(alias)),
            None => names.visit_stmt(statement),
        }
        names.returns |= statement.as_function_def_stmt().is_none_or(|function| !function.decorator_list.is_empty());
        names
    }

    pub fn check(&self, globals: &BTreeSet<String>, dialect: &Dialect) -> Vec<(TextSize, String)> {
        let mut problems = self.problems.clone();
        if let Some(why) = dialect.no_global {
            let message = format!("`global` does not work here: {why}");
            problems.extend(self.global_statements.iter().map(|at| (*at, message.clone())));
        }
        for (name, at) in &self.used {
            let bound = globals.contains(name) || self.locals.contains(name);
            if !bound && !is_builtin(name) && !dialect.functions.contains(&name.as_str()) {
                let own = self.locals.iter().chain(globals).map(String::as_str);
                let known = own.chain(dialect.functions.iter().copied()).chain(COMMON_BUILTINS.split(' '));
                problems.push((*at, format!("the name `{name}` is not defined{}", suggest(name, known))));
            }
        }
        problems
    }

    fn bind(&mut self, name: &str) {
        if self.depth == 0 { &mut self.globals } else { &mut self.locals }.insert(name.into());
    }

    fn inside(&mut self, walk: impl FnOnce(&mut Self)) {
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }

    fn import(&mut self, module: &str, at: TextSize) {
        let hint = match module {
            _ if MODULES.contains(&module) => return,
            _ if module.split('.').next() == Some("lib") => {
                " like this; write `from lib.NAME import a, b` at the top of the file".into()
            }
            "random" => "; use `random_int(a, b)`, which follows the world's seed".into(),
            "time" | "asyncio" => "; use `now()` and `sleep(ms)`, which follow the world's clock".into(),
            _ => match suggest(module, MODULES) {
                hint if hint.is_empty() => format!("; there are only {}", MODULES[1..].join(", ")),
                hint => hint,
            },
        };
        self.problems.push((at, format!("the module `{module}` cannot be imported{hint}")));
    }
}

impl<'a> Visitor<'a> for Names {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                if function.is_async {
                    let message = "`async` is not needed: a plain function can wait, as with `sleep(ms)`";
                    self.problems.push((function.name.start(), message.into()));
                }
                self.bind(&function.name);
                self.defined.insert(function.name.to_string());
                return self.inside(|names| visitor::walk_stmt(names, statement));
            }
            Stmt::ClassDef(class) => {
                self.bind(&class.name);
                self.defined.insert(class.name.to_string());
                self.classes.insert(class.name.to_string());
                return self.inside(|names| visitor::walk_stmt(names, statement));
            }
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(&alias.name, alias.start())),
            Stmt::ImportFrom(import) => self.import(import.module.as_ref().map_or(".", |m| m), import.start()),
            Stmt::Return(result) => self.returns |= result.value.as_ref().is_some_and(|value| !value.is_literal_expr()),
            Stmt::Global(global) => self.global_statements.push(global.start()),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx == ExprContext::Store => self.bind(&name.id),
            Expr::Name(name) => _ = self.used.entry(name.id.to_string()).or_insert(name.start()),
            Expr::Attribute(attribute) => _ = self.attributes.insert(attribute.attr.to_string()),
            Expr::Call(call) => {
                self.methods.extend(call.func.as_attribute_expr().map(|method| method.attr.to_string()))
            }
            Expr::Lambda(_) | Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => {
                return self.inside(|names| visitor::walk_expr(names, expression));
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    /// Annotations are never evaluated.
    fn visit_annotation(&mut self, _: &'a Expr) {}

    fn visit_parameter(&mut self, parameter: &'a Parameter) {
        self.bind(&parameter.name);
    }

    fn visit_alias(&mut self, alias: &'a Alias) {
        self.bind(alias.asname.as_ref().unwrap_or(&alias.name));
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name));
        visitor::walk_except_handler(self, handler);
    }
}
