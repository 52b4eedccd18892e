//! One Python file with all that it imports: checked, rewritten, and split into its top-level statements.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::OnceLock,
    thread,
};

use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_text_size::Ranged;
use sha2::{Digest, Sha256};

use super::{
    budget::Budget,
    copies::Callees,
    data::{Arguments, Data, Raise, Target},
    host::{Host, Reply},
    link::{Library, Linked, link},
    mentions::Mentions,
    names::{Dialect, Names},
    program::{Entry, Mode, Piece, Program},
    rewrite::{Rewriter, Style},
    run::{self, Outcome},
    signature::Signature,
    source::{MAX_SCRIPT_BYTES, Source},
    trace,
};
use crate::model::{Name, Problem};

/// `1+1+1+...` parses into a tree as deep as it is long, and a tree is dropped by recursion.
fn stack_to_compile(bytes: usize) -> usize {
    (8 << 20) + 512 * bytes.min(MAX_SCRIPT_BYTES)
}

pub struct Module {
    pub file: Name,
    /// The top-level functions: those that it imports, and then its own in the order written.
    pub functions: Vec<Function>,
    /// The other names bound at the top level, each with its line.
    pub values: Vec<(String, u32)>,
    /// The functions that a later one of the same name replaces, each with its line.
    pub shadowed: Vec<(String, u32)>,
    /// Of its text, and that of all that it imports.
    pub digest: [u8; 32],
    /// The file itself is last.
    sources: Vec<Source>,
    statements: Vec<Statement>,
    /// The statements that bind each top-level name.
    binders: BTreeMap<String, Vec<usize>>,
    /// Every statement's text, in each [`Style`].
    texts: [OnceLock<Result<Vec<String>, Vec<Problem>>>; Style::COUNT],
}

type Compiled = OnceLock<Result<Box<Program>, Problem>>;

pub struct Function {
    pub name: String,
    pub line: u32,
    pub signature: Signature,
    /// Its name in the linked program.
    linked: String,
    /// Those of its decorators that are the host's.
    marks: Vec<String>,
    reach: OnceLock<Reach>,
    /// For each mode, plain and traced.
    programs: [[Compiled; 2]; Mode::COUNT],
}

impl Function {
    /// Whether it has a decorator of the host's, such as `@public`.
    pub fn is_marked(&self, mark: &str) -> bool {
        self.marks.iter().any(|known| known == mark)
    }
}

/// What a function needs of its file.
struct Reach {
    statements: BTreeSet<usize>,
    /// `None` if it reads attributes by computed names.
    attributes: Option<BTreeSet<String>>,
}

struct Statement {
    source: usize,
    line: u32,
    names: Names,
    /// Whether it does more than bind names, so that every program needs it.
    acts: bool,
}

impl Module {
    /// A file that can import no library.
    pub fn compile(file: &str, source: &str, dialect: &Dialect) -> Result<Self, Vec<Problem>> {
        Self::link(file, source, dialect, &Library::default())
    }

    pub fn link(file: &str, source: &str, dialect: &Dialect, library: &Library) -> Result<Self, Vec<Problem>> {
        let whole_file = |message: String| vec![Problem::new(file, 1, message)];
        let main = Source::new(file.into(), source.into());
        thread::scope(|scope| {
            let compiler = thread::Builder::new().stack_size(stack_to_compile(source.len().max(library.longest())));
            let build = || Self::build(link(&main, dialect, library).map_err(|problem| vec![problem])?);
            match compiler.spawn_scoped(scope, build).map(|thread| thread.join()) {
                Ok(Ok(result)) => result,
                Ok(Err(_)) => Err(whole_file("the Python compiler failed on this file".into())),
                Err(error) => Err(whole_file(format!("the Python compiler could not start: {error}"))),
            }
        })
    }

    fn build(Linked { sources, renamed, imported, mut problems }: Linked) -> Result<Self, Vec<Problem>> {
        let bodies = sources.iter().map(Source::reparse).collect::<Result<Vec<_>, _>>().map_err(|one| vec![one])?;
        let main = sources.len() - 1;
        let mut module = Self {
            file: sources[main].file.clone(),
            functions: vec![],
            values: vec![],
            shadowed: vec![],
            digest: sources
                .iter()
                .fold(Sha256::new(), |hash, source| hash.chain_update(&source.text))
                .finalize()
                .into(),
            sources,
            statements: vec![],
            binders: BTreeMap::new(),
            texts: Default::default(),
        };
        for (source, body) in bodies.iter().enumerate() {
            for statement in body {
                let (line, names) = (module.sources[source].line(statement.start()), Names::of(statement));
                for name in &names.globals {
                    module.binders.entry(name.clone()).or_default().push(module.statements.len());
                }
                module.statements.push(Statement { source, line, names, acts: acts(statement) });
            }
        }

        let definitions = bodies.iter().flatten().filter_map(Stmt::as_function_def_stmt);
        for (name, linked, line) in imported.iter().cloned() {
            match definitions.clone().rfind(|function| function.name.as_str() == linked) {
                Some(function) => module.define(name, line, function),
                None => module.values.push((name, line)),
            }
        }
        let written = |linked: &str| renamed.get(linked).map_or(linked, String::as_str).to_owned();
        for (at, statement) in (module.statements.len() - bodies[main].len()..).zip(&bodies[main]) {
            if let Stmt::FunctionDef(function) = statement {
                module.define(written(&function.name), module.sources[main].line(function.name.start()), function);
            } else {
                let Statement { names, line, .. } = &module.statements[at];
                let own = names.globals.iter().map(|name| written(name));
                let own = own.filter(|name| !imported.iter().any(|(alias, ..)| alias == name));
                module.values.extend(own.map(|name| (name, *line)));
            }
        }

        problems.extend(module.try_out(problems.is_empty()).err().unwrap_or_default());
        problems.sort();
        problems.dedup_by(|one, other| (&one.file, one.line) == (&other.file, other.line));
        if problems.is_empty() { Ok(module) } else { Err(problems) }
    }

    fn define(&mut self, name: String, line: u32, definition: &StmtFunctionDef) {
        let earlier = self.functions.extract_if(.., |earlier| earlier.name == name);
        self.shadowed.extend(earlier.map(|earlier| (earlier.name, earlier.line)));
        let decorators = definition.decorator_list.iter().filter_map(|decorator| decorator.expression.as_name_expr());
        self.functions.push(Function {
            name,
            line,
            signature: Signature::of(&definition.parameters),
            linked: definition.name.to_string(),
            marks: decorators.map(|name| name.id.to_string()).filter(|name| !self.binders.contains_key(name)).collect(),
            reach: OnceLock::new(),
            programs: Default::default(),
        });
    }

    /// Finds what the interpreter does not support, and what fails at the top level.
    fn try_out(&self, run: bool) -> Result<(), Vec<Problem>> {
        let kept = self.used();
        let plain = self.program(&kept, None, Mode::Plain, false)?;
        self.program(&kept, None, Mode::Holding, false)?;
        if run {
            run::start(&plain, vec![], vec![], Budget::HANDLER, &mut TopLevel).map_err(|problem| vec![problem])?;
        }
        Ok(())
    }

    /// Shows every statement to a rewriter of its own.
    fn rewrite(&self, style: Style, mut visit: impl FnMut(Rewriter, &Stmt)) -> Result<(), Problem> {
        let defined = self.statements.iter().flat_map(|statement| statement.names.defined.iter().cloned()).collect();
        let mut statements = self.statements.iter();
        for source in &self.sources {
            for (statement, Statement { names, .. }) in source.reparse()?.iter().zip(&mut statements) {
                let is_bound = |name: &&String| self.binders.contains_key(*name) || names.locals.contains(*name);
                let shadowed = names.used.keys().filter(is_bound).cloned().collect();
                visit(Rewriter::new(source, Callees { shadowed: &shadowed, defined: &defined }, style), statement);
            }
        }
        Ok(())
    }

    fn texts(&self, style: Style) -> Result<&[String], Vec<Problem>> {
        let texts = self.texts[style.index()].get_or_init(|| {
            let (mut texts, mut problems) = (Vec::new(), Vec::new());
            let rewritten = self.rewrite(style, |mut rewriter, statement| {
                texts.push(rewriter.rewrite(statement));
                problems.append(&mut rewriter.problems);
            });
            problems.extend(rewritten.err());
            if problems.is_empty() { Ok(texts) } else { Err(problems) }
        });
        texts.as_deref().map_err(Clone::clone)
    }

    /// Every line that [`trace::record`] could give for it.
    pub fn lines(&self) -> Vec<trace::Line> {
        let mut lines = Vec::new();
        let rewritten = self.rewrite(Style { mode: Mode::Plain, traced: true }, |mut rewriter, statement| {
            rewriter.rewrite(statement);
            lines.append(&mut rewriter.traced);
        });
        rewritten.map_or(Vec::new(), |()| lines)
    }

    /// Each file, and its text with the lines where they were written.
    pub fn sources(&self) -> impl Iterator<Item = (&Name, &str)> {
        self.sources.iter().map(|source| (&source.file, source.text.as_str()))
    }

    /// For each statement of its own, and each that it uses of the library.
    pub fn mentions(&self) -> Vec<Mentions> {
        let of_source = |source| {
            let body = Source::reparse(source).unwrap_or_default();
            Mentions::of(source, &body, &|name| self.binders.contains_key(name))
        };
        let (all, used) = (self.sources.iter().flat_map(of_source).enumerate(), self.used());
        all.filter(|(at, _)| used.contains(at)).map(|(_, mentions)| mentions).collect()
    }

    /// The file's own statements, and what it needs of the library.
    fn used(&self) -> BTreeSet<usize> {
        let own = (0..self.statements.len()).filter(|at| self.statements[*at].source == self.sources.len() - 1);
        self.closure(own.chain(self.functions.iter().flat_map(|function| self.binders_of(&function.linked))))
    }

    fn program(
        &self,
        kept: &BTreeSet<usize>,
        entry: Option<&Function>,
        mode: Mode,
        traced: bool,
    ) -> Result<Program, Vec<Problem>> {
        let texts = self.texts(Style { mode, traced })?;
        let piece = |at: &usize| {
            let Statement { source, line, names, .. } = &self.statements[*at];
            Piece { file: &self.sources[*source].file, line: *line, text: &texts[*at], names }
        };
        let entry = entry.map(|function| {
            let binders = || self.binders_of(&function.linked).map(|at| &self.statements[at].names);
            Entry { name: &function.linked, line: function.line, returns: binders().any(|names| names.returns) }
        });
        Program::new(&self.file, &kept.iter().map(piece).collect::<Vec<_>>(), entry, mode).map_err(|one| vec![one])
    }

    fn binders_of(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.binders.get(name).into_iter().flatten().copied()
    }

    /// These statements, those that act, and all that they need.
    fn closure(&self, first: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        let acting = (0..self.statements.len()).filter(|at| self.statements[*at].acts);
        let (mut pending, mut statements) = (first.chain(acting).collect::<Vec<_>>(), BTreeSet::new());
        while let Some(at) = pending.pop() {
            if statements.insert(at) {
                let names = &self.statements[at].names;
                pending.extend(names.used.keys().chain(&names.globals).flat_map(|name| self.binders_of(name)));
            }
        }
        statements
    }

    fn reach<'a>(&self, function: &'a Function) -> &'a Reach {
        function.reach.get_or_init(|| {
            let statements = self.closure(self.binders_of(&function.linked));
            let names = statements.iter().map(|at| &self.statements[*at].names);
            let computed = names.clone().any(|names| names.used.contains_key("getattr"));
            let attributes = (!computed).then(|| names.flat_map(|names| names.attributes.iter().cloned()).collect());
            Reach { statements, attributes }
        })
    }

    /// Whether the function could read an attribute of this name.
    pub fn may_read(&self, function: &Function, attribute: &str) -> bool {
        self.reach(function).attributes.as_ref().is_none_or(|attributes| attributes.contains(attribute))
    }

    /// Whether the file, or what it uses of the library, anywhere calls a method of this name.
    pub fn calls(&self, method: &str) -> bool {
        let calls = |at: &usize| self.statements[*at].names.methods.contains(method);
        (0..self.statements.len()).any(|at| calls(&at))
            && self.functions.iter().any(|function| self.reach(function).statements.iter().any(calls))
    }

    /// Runs the function until it ends or waits.
    pub fn call<H: Host>(
        &self,
        function: &Function,
        (positional, named): (Vec<Data>, Vec<(String, Data)>),
        mode: Mode,
        budget: Budget,
        host: &mut H,
    ) -> Result<Outcome<H::Wait>, Problem> {
        let traced = trace::is_on();
        let program = function.programs[mode as usize][usize::from(traced)].get_or_init(|| {
            let program = self.program(&self.reach(function).statements, Some(function), mode, traced);
            program.map(Box::new).map_err(|mut problems| problems.swap_remove(0))
        });
        run::start(program.as_ref().map_err(Problem::clone)?, positional, named, budget, host)
    }
}

fn acts(statement: &Stmt) -> bool {
    match statement {
        Stmt::FunctionDef(_) | Stmt::ClassDef(_) | Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Pass(_) => false,
        Stmt::Assign(assign) => !assign.targets.iter().all(|target| target.is_name_expr()),
        Stmt::AnnAssign(assign) => !assign.target.is_name_expr(),
        Stmt::Expr(expression) => !expression.value.is_literal_expr(),
        _ => true,
    }
}

/// The host of a file's top level, which runs again for each call and so may do nothing to the world.
struct TopLevel;

impl Host for TopLevel {
    type Wait = ();

    fn call(&mut self, _: Option<&Target>, arguments: &mut Arguments) -> Result<Reply<()>, Raise> {
        Err(Raise::Fatal(format!("{}() can be called only inside a function", arguments.function)))
    }
}
