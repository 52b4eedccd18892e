//! Rewrites what the interpreter cannot do to the host's objects into calls of glue.py.
//! Each statement keeps its first line and its number of lines.

use ruff_python_ast::{
    CmpOp, Decorator, Expr, ExprAttribute, ExprCall, ExprCompare, ExprContext, ExprSlice, ExprSubscript,
    InterpolatedStringElement, Stmt, StmtAnnAssign, StmtImportFrom, WithItem,
    visitor::{self, Visitor},
};
use ruff_text_size::{Ranged, TextSize};

use super::{
    budget::{MOVING_FUNCTIONS, PLACE_MARK},
    copies::{Callees, gives_number},
    edits::Edits,
    program::Mode,
    source::Source,
    trace,
};
use crate::model::Problem;

/// Checks the budget at a known line.
const TICK: &str = "_dm_tick(end='')";

/// The calls during which other handlers run.
const WAITING_FUNCTIONS: [&str; 7] = ["ask", "call", "character", "commit", "exchange", "sleep", "wait_for"];
const WAITING_METHOD: &str = "walk";

/// What the interpreter's `date` and `datetime` lack.
const DATE_METHODS: [&str; 3] = ["fromtimestamp", "utcfromtimestamp", "utcnow"];

#[derive(Clone, Copy)]
pub struct Style {
    pub mode: Mode,
    /// Whether each statement of a function says that it runs.
    pub traced: bool,
}

impl Style {
    pub const COUNT: usize = 2 * Mode::COUNT;

    pub fn index(self) -> usize {
        2 * self.mode as usize + usize::from(self.traced)
    }
}

/// Where the code that is being rewritten stands.
#[derive(Clone, Copy, Default)]
struct Within {
    function: bool,
    for_loop: bool,
    /// A comprehension or a lambda, which may run many times and has no statement to put a tick before.
    repeated: bool,
}

pub struct Rewriter<'a> {
    source: &'a Source,
    callees: Callees<'a>,
    style: Style,
    edits: Edits<'a>,
    within: Within,
    pub problems: Vec<Problem>,
    pub traced: Vec<trace::Line>,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &'a Source, callees: Callees<'a>, style: Style) -> Self {
        let edits = Edits::new(&source.text);
        Self { source, callees, style, edits, within: Within::default(), problems: Vec::new(), traced: Vec::new() }
    }

    pub fn rewrite(&mut self, statement: &Stmt) -> String {
        self.visit_stmt(statement);
        self.edits.take(statement)
    }

    fn refuse(&mut self, at: TextSize, why: &str) {
        self.problems.push(self.source.problem((at, why.into())));
    }

    fn holding(&self) -> bool {
        self.style.mode.holds()
    }

    fn tables(&self) -> bool {
        self.style.mode == Mode::Tables
    }

    fn setter(&self, is_light: bool) -> &'static str {
        match () {
            () if self.holding() => "_dm_put",
            () if is_light => "_dm_set_light",
            () => "_dm_set",
        }
    }

    /// Has `check`, which gives `None`, run before the expression.
    fn precede(&mut self, expression: &Expr, check: &str) {
        self.edits.wrap(expression, &format!("({check} or ("), "))");
    }

    fn splice(&mut self, items: &Expr, slice: &ExprSlice, middle: &str) -> String {
        if let Some(step) = &slice.step {
            self.refuse(step.start(), "a slice with a step cannot be assigned or deleted");
        }
        let [start, stop] =
            [&slice.lower, &slice.upper].map(|end| end.as_deref().map_or("None".into(), |end| self.edits.take(end)));
        format!("_dm_splice(({}), ({start}), ({stop}), {middle})", self.edits.take(items))
    }

    /// Makes each target a temporary, and adds to `steps` the statement that passes its value on.
    fn redirect(&mut self, target: &Expr, is_light: bool, steps: &mut Vec<String>) {
        let value = format!("_dm_{}", steps.len());
        let step = match target {
            Expr::Tuple(tuple) => return tuple.iter().for_each(|item| self.redirect(item, false, steps)),
            Expr::List(list) => return list.iter().for_each(|item| self.redirect(item, false, steps)),
            Expr::Starred(starred) => return self.redirect(&starred.value, false, steps),
            Expr::Attribute(ExprAttribute { value: owner, attr, .. }) => {
                format!("{}(({}), '{attr}', {value})", self.setter(is_light), self.edits.take(&**owner))
            }
            Expr::Subscript(item) => match &*item.slice {
                Expr::Slice(slice) => self.splice(&item.value, slice, &value),
                key if self.tables() => {
                    format!("_dm_set_entry(({}), ({}), {value})", self.edits.take(&*item.value), self.edits.take(key))
                }
                key => format!("({})[{}] = {value}", self.edits.take(&*item.value), self.edits.take(key)),
            },
            name => format!("{} = {value}", self.edits.take(name)),
        };
        steps.push(step);
        self.edits.replace(target, value);
    }

    fn assign(&mut self, statement: &Stmt, targets: &[Expr], value: &Expr) {
        let is_native = |target: &Expr| match target {
            Expr::Subscript(item) => !item.slice.is_slice_expr() && !self.tables(),
            other => is_names(other),
        };
        if !targets.iter().all(is_native) {
            let (is_light, mut steps) = (self.callees.is_light(value), Vec::new());
            targets.iter().for_each(|target| self.redirect(target, is_light, &mut steps));
            self.finish(statement, "", &steps.join("; "));
        }
    }

    fn augment(&mut self, statement: &Stmt, target: &ExprAttribute, is_light: bool) {
        let (owner, name) = (self.edits.take(&*target.value), &target.attr);
        let hold = if self.holding() { "_dm_hold" } else { "" };
        self.edits.replace(target, "_dm_0".into());
        let before = format!("_dm_1 = ({owner}); _dm_0 = {hold}(_dm_1.{name}); ");
        self.finish(statement, &before, &format!("{}(_dm_1, '{name}', _dm_0)", self.setter(is_light)));
    }

    fn finish(&mut self, statement: &Stmt, before: &str, after: &str) {
        self.edits.wrap(statement, before, &format!("; {after}"));
    }

    fn delete(&mut self, target: &Expr) -> String {
        match target {
            Expr::Subscript(item) => match &*item.slice {
                Expr::Slice(slice) => self.splice(&item.value, slice, "()"),
                key => {
                    let rows = if self.tables() { "_dm_rows" } else { "" };
                    format!("{rows}(({})).pop(({}))", self.edits.take(&*item.value), self.edits.take(key))
                }
            },
            Expr::Tuple(items) if !items.is_empty() => self.delete_all(&items.elts),
            _ => {
                self.refuse(target.start(), "`del` works only on the items of a list or dict");
                self.edits.take(target);
                "pass".into()
            }
        }
    }

    fn delete_all(&mut self, targets: &[Expr]) -> String {
        targets.iter().map(|target| self.delete(target)).collect::<Vec<_>>().join("; ")
    }

    fn call(&mut self, call: &ExprCall) {
        let keyed = call.arguments.find_keyword("key").is_some();
        match &*call.func {
            Expr::Attribute(method) => self.method(method, call, keyed),
            Expr::Name(name) if self.callees.is_builtin(&name.id) => match name.id.as_str() {
                "sorted" if keyed => self.edits.wrap(name, "_dm_", ""),
                "min" | "max" if keyed => self.edits.wrap(name, "_dm_pick(", ")"),
                "map" | "filter" => self.edits.wrap(name, "_dm_", ""),
                "len" if self.tables() => self.edits.wrap(name, "_dm_", ""),
                "next" if call.arguments.args.first().is_some_and(Expr::is_generator_expr) => {
                    self.edits.wrap(name, "_dm_", "")
                }
                "setattr" => self.edits.put(name, self.setter(false).into()),
                _ => {}
            },
            other => self.visit_expr(other),
        }
        let name = call.func.as_name_expr().map(|name| name.id.as_str());
        if name.is_some_and(|name| MOVING_FUNCTIONS.contains(&name) && !self.callees.shadowed.contains(name)) {
            let Problem { file, line, .. } = self.source.problem((call.start(), String::new()));
            let place = serde_json::Value::from(format!("{PLACE_MARK}{file}:{line}"));
            self.precede(&call.func, &format!("_dm_tick(end={place})"));
        }
        self.visit_arguments(&call.arguments);
        if self.callees.copies(call) {
            call.arguments.args.iter().for_each(|argument| self.weigh(argument));
            call.arguments.keywords.iter().for_each(|keyword| self.weigh(&keyword.value));
        }
        if self.holding() && call.func.as_name_expr().is_some_and(|name| name.id == "getattr") {
            self.edits.wrap(call, "_dm_hold(", ")");
        }
        // A value that doubles at each call would outrun the interpreter's own polls.
        let grows = call.func.as_attribute_expr().is_some_and(|method| ["append", "extend"].contains(&&*method.attr));
        if self.within.repeated && grows || self.within.function && self.callees.may_recurse(&call.func) {
            self.edits.wrap(call, &format!("({TICK} or "), ")");
        }
    }

    /// A method is not a value to hold, so its attribute is not visited as a whole.
    fn method(&mut self, method: &ExprAttribute, call: &ExprCall, keyed: bool) {
        self.visit_expr(&method.value);
        let takes_one = matches!(&*call.arguments.args, [items] if !items.is_starred_expr());
        let mut hand_to = |glue: &str, more: &str| {
            let owner = self.edits.take(&*method.value);
            let lost = self.edits.lost_lines(method, &owner);
            self.edits.put(method, format!("{glue}(({owner}){more}{lost})"));
        };
        match method.attr.as_str() {
            "sort" if keyed => hand_to("_dm_sort", ""),
            "join" if takes_one && call.arguments.keywords.is_empty() => hand_to("_dm_join", ""),
            name if DATE_METHODS.contains(&name) => hand_to("_dm_dated", &format!(", '{name}'")),
            "dumps" => self.edits.wrap(method, "_dm_dumps(", ")"),
            "get" | "pop" if self.tables() => self.edits.wrap(&*method.value, "_dm_rows((", "))"),
            WAITING_METHOD if self.holding() => self.edits.wrap(method, "_dm_waiting(", ")"),
            _ => {}
        }
    }

    /// Has a value weighed before it is copied. One that is written out is weighed in its parts, which is quicker.
    fn weigh(&mut self, value: &Expr) {
        match value {
            Expr::List(list) => list.iter().for_each(|item| self.weigh(item)),
            Expr::Tuple(tuple) => tuple.iter().for_each(|item| self.weigh(item)),
            Expr::Dict(dict) => {
                dict.iter().flat_map(|item| item.key.iter().chain([&item.value])).for_each(|part| self.weigh(part));
            }
            Expr::Starred(starred) => self.edits.wrap(&*starred.value, "_dm_weigh([*(", ")])"),
            _ if self.callees.is_light(value) => {}
            _ => self.edits.wrap(value, "_dm_weigh((", "))"),
        }
    }

    fn attribute(&mut self, attribute: &ExprAttribute) {
        match attribute.attr.as_str() {
            "reason" | "made" => self.edits.wrap(&*attribute.value, "_dm_failure((", "))"),
            "dumps" if attribute.value.as_name_expr().is_some_and(|name| name.id.ends_with("json")) => {
                self.edits.wrap(attribute, "_dm_dumps(", ")");
            }
            _ => {}
        }
        if self.holding() {
            self.edits.wrap(attribute, "_dm_hold(", ")");
        }
    }

    fn subscript(&mut self, item: &ExprSubscript) {
        let (before, after) = match self.style.mode {
            _ if matches!(*item.slice, Expr::Slice(_) | Expr::Tuple(_)) => return,
            Mode::Tables => ("_dm_entry(", ")"),
            _ if !item.value.is_attribute_expr() => return,
            Mode::Holding => ("_dm_hold(_dm_item(", "))"),
            _ => ("_dm_item(", ")"),
        };
        let (owner, key) = (self.edits.take(&*item.value), self.edits.take(&*item.slice));
        let lost = self.edits.lost_lines(item, &format!("{owner}{key}"));
        self.edits.put(item, format!("{before}({owner}), ({key}){lost}{after}"));
    }

    fn compare(&mut self, compare: &ExprCompare) {
        let sides = [&*compare.left, &compare.comparators[0]];
        let is_id = |side: &Expr| side.as_attribute_expr().is_some_and(|read| read.attr.as_str() == "id");
        match *compare.ops {
            // A `ref` reads as an entity, so `self.owner == player.id` would otherwise be false without a word.
            [CmpOp::Eq | CmpOp::NotEq] if is_id(sides[0]) != is_id(sides[1]) => {
                sides.into_iter().for_each(|side| self.edits.wrap(side, "_dm_id(", ")"));
            }
            [op @ (CmpOp::In | CmpOp::NotIn)] if self.tables() => {
                let [key, owner] = sides.map(|side| self.edits.take(side));
                let lost = self.edits.lost_lines(compare, &format!("{key}{owner}"));
                let not = if op == CmpOp::NotIn { "not " } else { "" };
                self.edits.put(compare, format!("({not}_dm_has(({key}), ({owner}){lost}))"));
            }
            _ => {}
        }
    }

    fn import(&mut self, import: &StmtImportFrom) {
        for alias in import.names.iter().filter(|alias| alias.name.as_str() == "dumps") {
            let name = alias.asname.as_ref().unwrap_or(&alias.name);
            self.edits.wrap(import, "", &format!("; {name} = _dm_dumps({name})"));
        }
    }

    fn trace(&mut self, statement: &Stmt) {
        let line = self.source.line(statement.start());
        let mark = trace::mark(&self.source.file, line);
        match statement {
            Stmt::If(choice) => self.precede(&choice.test, &mark),
            Stmt::While(repeat) => self.precede(&repeat.test, &mark),
            Stmt::For(repeat) => self.precede(&repeat.iter, &mark),
            Stmt::Expr(expression) if expression.value.is_literal_expr() => return,
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) | Stmt::Try(_) | Stmt::With(_) | Stmt::Match(_) => return,
            _ => self.edits.wrap(statement, &format!("{mark}; "), ""),
        }
        self.traced.push((self.source.file.clone(), line));
    }
}

/// Whether a target is a name, or only names to unpack into.
fn is_names(target: &Expr) -> bool {
    match target {
        Expr::Tuple(tuple) => tuple.iter().all(is_names),
        Expr::List(list) => list.iter().all(is_names),
        Expr::Starred(starred) => is_names(&starred.value),
        other => other.is_name_expr(),
    }
}

impl<'a> Visitor<'a> for Rewriter<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let within = self.within;
        match statement {
            Stmt::For(_) => self.within.for_loop = true,
            Stmt::FunctionDef(_) => self.within.function = true,
            Stmt::ClassDef(_) => self.within = Within::default(),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
        self.within = within;
        match statement {
            Stmt::Assign(assign) => self.assign(statement, &assign.targets, &assign.value),
            Stmt::AnnAssign(StmtAnnAssign { target, value: Some(value), .. }) => {
                self.assign(statement, std::slice::from_ref(target), value);
            }
            Stmt::AugAssign(assign) => assign.target.as_attribute_expr().into_iter().for_each(|target| {
                self.augment(statement, target, gives_number(assign.op, &assign.value));
            }),
            Stmt::Delete(delete) => {
                let steps = self.delete_all(&delete.targets);
                self.edits.put(statement, steps);
            }
            Stmt::While(repeat) => self.precede(&repeat.test, TICK),
            Stmt::For(repeat) if !is_names(&repeat.target) => {
                self.refuse(repeat.target.start(), "a `for` loop can assign only to plain names");
            }
            Stmt::ImportFrom(import) => self.import(import),
            _ => {}
        }
        // A value that doubles each time round would outrun the interpreter's own polls.
        let is_plain = matches!(statement, Stmt::Assign(_) | Stmt::AugAssign(_) | Stmt::Expr(_) | Stmt::Pass(_));
        if within.for_loop && is_plain {
            self.edits.wrap(statement, &format!("{TICK}; "), "");
        }
        if self.style.traced && within.function {
            self.trace(statement);
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let within = self.within;
        match expression {
            Expr::Call(call) => return self.call(call),
            Expr::Lambda(_) => self.within = Within { function: true, repeated: true, ..within },
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => {
                self.within.repeated = true
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
        self.within = within;
        match expression {
            Expr::Attribute(attribute) if attribute.ctx == ExprContext::Load => self.attribute(attribute),
            Expr::Subscript(item) if item.ctx == ExprContext::Load => self.subscript(item),
            Expr::Compare(compare) => self.compare(compare),
            Expr::Named(named) if within.repeated => self.precede(&named.value, TICK),
            // As in `reduce(lambda text, _: text + text, ...)`.
            Expr::Lambda(lambda) if lambda.parameters.as_ref().is_some_and(|parameters| parameters.len() > 1) => {
                self.precede(&lambda.body, TICK);
            }
            Expr::Name(name)
                if self.holding()
                    && name.ctx == ExprContext::Load
                    && WAITING_FUNCTIONS.contains(&name.id.as_str())
                    && !self.callees.shadowed.contains(name.id.as_str()) =>
            {
                self.edits.wrap(name, "_dm_waiting(", ")");
            }
            _ => {}
        }
    }

    /// A decorator of the host's is only a mark on the function.
    fn visit_decorator(&mut self, decorator: &'a Decorator) {
        match decorator.expression.as_name_expr().map(|name| name.id.as_str()) {
            Some(name) if !self.callees.shadowed.contains(name) && !self.callees.is_builtin(name) => {
                self.edits.put(&decorator.expression, "(lambda function: function)".into());
            }
            _ => visitor::walk_decorator(self, decorator),
        }
    }

    fn visit_with_item(&mut self, item: &'a WithItem) {
        visitor::walk_with_item(self, item);
        self.edits.wrap(&item.context_expr, "_dm_context((", "))");
    }

    /// `{self.n=}` shows its own source, which must be what was written and not the rewrite.
    fn visit_interpolated_string_element(&mut self, element: &'a InterpolatedStringElement) {
        visitor::walk_interpolated_string_element(self, element);
        let Some(shown) = element.as_interpolation() else { return };
        let written = &self.source.text[shown.expression.range()];
        let plain = written.chars().all(|letter| letter.is_alphanumeric() || "._".contains(letter));
        if shown.debug_text.is_none() {
            self.weigh(&shown.expression);
        } else if plain && self.source.text[shown.range()] == format!("{{{written}=}}") {
            let value = self.edits.take(&*shown.expression);
            self.edits.put(shown, format!("{written}={{_dm_weigh({value})!r}}"));
        }
    }

    fn visit_annotation(&mut self, _: &'a Expr) {}
}
