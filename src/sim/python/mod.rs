//! Runs a world's own tests, the `test_*` functions under `tests/`.

mod handles;
mod player;
#[cfg(test)]
mod tests;
mod world;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use super::simulator::{EPOCH, Sim};
use crate::{
    content::Content,
    model::{Folder, Id, Inspection, Listed, Millis, Problem, Tile},
    script::python::{
        Arguments, Budget, Data, Dialect, Function, Host, Library, MAX_SCRIPT_BYTES, Mode, Module, Raise, Reply, Target,
    },
};

/// For the test's own Python. The world's scripts keep their usual budgets.
const MAX_TEST_STEPS: u64 = 50_000_000;
const BUDGET: Budget = Budget { steps: MAX_TEST_STEPS, time: Duration::from_secs(60), memory: false };

const DIALECT: Dialect = Dialect { functions: &["now", "random_int"], no_global: None };

/// How one test went.
pub struct Finished {
    /// As `tests/door.py::test_it_opens`.
    pub name: String,
    pub printed: Vec<String>,
    /// Where the test stopped, and then the faults of scripts that stopped it. Empty if it passed.
    pub problems: Vec<Problem>,
}

/// Runs each test whose name holds `filter` in a fresh world. Runs none if any file has a problem.
pub fn run_tests(
    content: &Arc<Content>,
    seed: u64,
    filter: &str,
    mut report: impl FnMut(Finished),
) -> Result<(), Vec<Problem>> {
    for module in &read_tests(&content.folder, &content.scripts.library)? {
        for test in tests_of(module) {
            let name = format!("{}::{}", module.file, test.name);
            if name.contains(filter) {
                let mut printed = Vec::new();
                let run = AssertUnwindSafe(|| run_test(module, test, content, (seed, None), &mut printed));
                let crashed = |_| vec![Problem::new(&*module.file, test.line, "the simulator itself failed")];
                let problems = catch_unwind(run).unwrap_or_else(crashed);
                report(Finished { name, printed, problems });
            }
        }
    }
    Ok(())
}

/// Runs the tests in one file's text, and gives all their problems.
pub fn run_test_text(content: &Arc<Content>, text: &str, seed: u64) -> Vec<Problem> {
    let module = match Module::link("tests/test.py", text, &DIALECT, &content.scripts.library) {
        Ok(module) => module,
        Err(problems) => return problems,
    };
    tests_of(&module).flat_map(|test| run_test(&module, test, content, (seed, None), &mut Vec::new())).collect()
}

/// What is wrong with the files under `tests/`, found without running them.
pub fn check_tests(folder: &Folder, library: &Library) -> Vec<Problem> {
    read_tests(folder, library).err().unwrap_or_default()
}

fn read_tests(folder: &Folder, library: &Library) -> Result<Vec<Module>, Vec<Problem>> {
    let unreadable = |path: &str, error| vec![Problem::new(path, 1, format!("it cannot be read: {error}"))];
    let (mut modules, mut problems) = (Vec::new(), Vec::new());
    for path in folder.list("tests", "py").map_err(|error| unreadable("tests", error))? {
        let source = folder.read_text(&path, MAX_SCRIPT_BYTES).map_err(|error| unreadable(&path, error));
        match source.and_then(|source| Module::link(&path, &source, &DIALECT, library)) {
            Ok(module) => {
                problems.extend(check(&module));
                modules.push(module);
            }
            Err(found) => problems.extend(found),
        }
    }
    if problems.is_empty() { Ok(modules) } else { Err(problems) }
}

fn tests_of(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().filter(|function| function.name.starts_with("test_"))
}

/// A test that would never run must not look as if it passed.
fn check(module: &Module) -> impl Iterator<Item = Problem> {
    let misshapen = tests_of(module).filter(|test| !test.signature.takes(1) && !test.signature.takes(0));
    let misshapen = misshapen.map(|test| (test.line, format!("this must be written `def {}(world):`", test.name)));
    let hidden = module.shadowed.iter().filter(|(name, _)| name.starts_with("test_"));
    let hidden = hidden.map(|(name, line)| (*line, format!("a later `{name}` hides this one")));
    misshapen.chain(hidden).map(|(line, message)| Problem::new(&*module.file, line, message))
}

/// `date` is when the world begins, if the test has asked for another time than the usual.
fn run_test(
    module: &Module,
    test: &Function,
    content: &Arc<Content>,
    (seed, date): (u64, Option<Millis>),
    printed: &mut Vec<String>,
) -> Vec<Problem> {
    let at_test = |message: &str| Problem::new(&*module.file, test.line, message);
    let sim = match Sim::start_at(content.clone(), seed, true, date.unwrap_or(EPOCH)) {
        Ok(sim) => sim,
        Err(refusal) => return vec![at_test(&format!("the world does not start: {refusal}"))],
    };
    let expects_faults = expects_faults(module, test, &content.folder);
    let mut tester = Tester {
        began: sim.now(),
        sim,
        chance: fastrand::Rng::with_seed(seed),
        faults: Vec::new(),
        expects_faults,
        printed,
        holds: Vec::new(),
        calls: 0,
        dated: date.is_some(),
        begin_again: None,
    };
    let arguments = Vec::from_iter(test.signature.takes(1).then_some(Data::World));
    let stopped = module.call(test, (arguments, vec![]), Mode::Plain, BUDGET, &mut tester).err();
    if let Some(date) = tester.begin_again {
        drop(tester);
        printed.clear();
        return run_test(module, test, content, (seed, Some(date)), printed);
    }
    let stopped = tester.watch(Ok(())).err().map(|_| at_test(FAULTED)).filter(|_| stopped.is_none()).or(stopped);
    let faults = tester.faults.iter().map(|fault| place_fault(fault).unwrap_or_else(|| at_test(fault)));
    stopped.into_iter().chain(faults).collect()
}

/// A fault that names a script's file and line, as a problem there.
pub fn place_fault(fault: &str) -> Option<Problem> {
    let (file, rest) = fault.split_once(':').filter(|(file, _)| file.to_lowercase().ends_with(".py"))?;
    let (line, message) = rest.split_once(": ")?;
    Some(Problem::new(file, line.parse().ok()?, message))
}

/// Whether the test's own text holds the string `"script_error"`.
fn expects_faults(module: &Module, test: &Function, folder: &Folder) -> bool {
    let end = module.functions.iter().map(|function| function.line).filter(|line| *line > test.line).min();
    let source = folder.read_text(&module.file, MAX_SCRIPT_BYTES).unwrap_or_default();
    let lines = source.lines().take(end.map_or(usize::MAX, |end| end as usize - 1));
    lines.skip(test.line as usize).any(|line| line.contains("\"script_error\"") || line.contains("'script_error'"))
}

const FAULTED: &str = "a script or behavior had a fault during this";

/// One broken loop can fault every millisecond.
const MAX_FAULTS_SHOWN: usize = 5;

/// The simulator, as a test's Python sees it.
struct Tester<'a> {
    sim: Sim,
    chance: fastrand::Rng,
    faults: Vec<String>,
    /// Whether a request that is refused with `script_error` is the test's to judge.
    expects_faults: bool,
    printed: &'a mut Vec<String>,
    /// For each open `with world.together():`, whether commits were held before it.
    holds: Vec<bool>,
    /// How many calls it has made.
    calls: u64,
    began: Millis,
    /// Whether it has set the date.
    dated: bool,
    begin_again: Option<Millis>,
}

fn tile_of(entity: &Listed) -> Tile {
    Tile::new(entity.x, entity.y)
}

impl Tester<'_> {
    /// Ends the test if anything in the world has had a fault.
    fn watch<T>(&mut self, result: Result<T, Raise>) -> Result<T, Raise> {
        for fault in self.sim.faults() {
            if self.faults.len() < MAX_FAULTS_SHOWN && !self.faults.contains(&fault) {
                self.faults.push(fault);
            }
        }
        if self.faults.is_empty() { result } else { Err(Raise::Fatal(FAULTED.into())) }
    }

    fn inspect(&self, id: Id) -> Result<Inspection, Raise> {
        self.sim.inspect(id).map_err(|_| Raise::Runtime(format!("the entity {id} is not in the world")))
    }

    /// `None` if it is not in the world.
    fn handle(&self, id: Id) -> Data {
        self.sim.inspect(id).ok().map(|found| Data::Entity { id, template: found.entity.template }).into()
    }

    fn function(&mut self, call: &mut Arguments) -> Result<Data, Raise> {
        let number = match call.function.as_str() {
            "now" => self.sim.now() as i64,
            "random_int" => self.chance.i64(call.bounds()?),
            name => return Err(Raise::Runtime(format!("{name}() is for scripts, and a test cannot call it"))),
        };
        Ok(Data::Int(number))
    }
}

impl Host for Tester<'_> {
    /// Time passes inside the call, so a test never waits.
    type Wait = ();

    fn call(&mut self, target: Option<&Target>, call: &mut Arguments) -> Result<Reply<()>, Raise> {
        let result = match target {
            None => self.function(call),
            Some(Target::World) => self.world_method(call),
            Some(Target::Entity(id)) => self.entity_method(*id, call),
            Some(Target::Part(..)) => Err(Raise::Attribute(format!("a behavior has no method `{}`", call.function))),
        };
        self.calls += 1;
        self.watch(result.and_then(|value| call.finish().map(|()| Reply::Now(value))))
    }

    fn get(&mut self, target: &Target, name: &str) -> Result<Data, Raise> {
        let value = self.read(target, name);
        self.watch(value)
    }

    fn set(&mut self, target: &Target, name: &str, value: Data) -> Result<(), Raise> {
        let written = self.write(target, name, value);
        self.watch(written)
    }

    fn print(&mut self, line: &str) {
        self.printed.push(line.into());
    }
}
