use std::collections::BTreeMap;

use serde_json::json;

use super::*;
use crate::model::{Id, Problem, Value};

mod imports;
mod objects;
mod oversized;

const DIALECT: Dialect = Dialect {
    functions: &["sleep", "other", "echo", "failure", "table", "public"],
    no_global: Some("it is forgotten"),
};

/// One entity with any attributes. Other entities have only `x`, which is their number.
#[derive(Default)]
struct Fake {
    values: BTreeMap<String, Value>,
    printed: Vec<String>,
}

fn entity(number: u64) -> Data {
    Data::Entity { id: Id::from_bits(number), template: "oak".into() }
}

impl Host for Fake {
    type Wait = ();

    fn call(&mut self, target: Option<&Target>, arguments: &mut Arguments) -> Result<Reply<()>, Raise> {
        Ok(match (target, arguments.function.as_str()) {
            (None, "other") => Reply::Now(entity(arguments.count("number")?)),
            (None, "now") => Reply::Now(Data::Int(1_798_912_740_500)),
            (None, "echo") => Reply::Now(arguments.required("value")?),
            (None, "failure") => Reply::Now(Data::Failed(arguments.text("reason")?)),
            (None, "table") => Reply::Now(Data::Table(Id::from_bits(0), "best".into())),
            (Some(Target::Part(..)), "__len__") => Reply::Now(Data::Int(self.values.len() as i64)),
            (Some(_), name @ ("__enter__" | "__exit__")) => {
                self.printed.push(name.into());
                Reply::Now(Data::None)
            }
            (Some(_), "distance_to") => Reply::Now(Data::Int(arguments.id("other")?.to_bits() as i64)),
            _ => Reply::Wait(()),
        })
    }

    fn get(&mut self, target: &Target, name: &str) -> Result<Data, Raise> {
        match (target, name) {
            (Target::Entity(id), "x") => Ok(Data::Int(id.to_bits() as i64)),
            (_, "distance_to" | "walk") => Ok(Data::Method(target.clone(), name.into())),
            _ => self.values.get(name).map(Data::from).ok_or_else(|| Raise::Attribute(format!("no `{name}` here"))),
        }
    }

    fn set(&mut self, _: &Target, name: &str, value: Data) -> Result<(), Raise> {
        let value = value.into_stored()?;
        crate::model::check_size(&value)?;
        self.values.insert(name.into(), value);
        self.values.retain(|_, value| !value.is_null());
        Ok(())
    }

    fn owns(&self, _: &Target) -> bool {
        true
    }

    fn print(&mut self, line: &str) {
        self.printed.push(line.into());
    }

    fn is_brief(&self, _: &()) -> bool {
        self.values.contains_key("brief")
    }
}

impl Fake {
    fn with(values: Value) -> Self {
        Self { values: serde_json::from_value(values).unwrap(), printed: vec![] }
    }

    fn start(&mut self, source: &str, mode: Mode) -> Result<Outcome<()>, Problem> {
        let module = Module::compile("a.py", source, &DIALECT).map_err(|mut problems| problems.remove(0))?;
        let function = module.functions.iter().find(|function| function.name == "f").unwrap();
        module.call(function, (vec![entity(0)], vec![]), mode, Budget::HANDLER, self)
    }

    /// Runs `body` as a function to its end, with `meanwhile` at each wait.
    fn run(&mut self, body: &str, mode: Mode, mut meanwhile: impl FnMut(&mut Self)) -> Result<Value, Problem> {
        let mut outcome = self.start(&format!("def f(self):\n    {}\n", body.replace('\n', "\n    ")), mode)?;
        loop {
            match outcome {
                Outcome::Done(value) => return Ok(value.into_json().unwrap()),
                Outcome::Waiting((), paused) => {
                    meanwhile(self);
                    outcome = paused.resume(Ok(Data::None), Budget::HANDLER, self)?;
                }
            }
        }
    }
}

fn fault(body: &str) -> String {
    let [plain, holding] = [Mode::Plain, Mode::Holding]
        .map(|mode| Fake::with(json!({"n": 1, "items": [1]})).run(body, mode, |_| {}).expect_err(body).to_string());
    assert_eq!(plain, holding);
    plain
}

#[test]
fn every_form_of_assignment_reaches_the_host() {
    for (body, wanted) in [
        ("self.a = 5", json!({"a": 5, "b": 2})),
        ("self.a += 5; self.b *= self.a", json!({"a": 6, "b": 12})),
        ("self.a, self.b = self.b, self.a", json!({"a": 2, "b": 1})),
        ("self.a = self.b = n = 7", json!({"a": 7, "b": 7})),
        ("[self.a, (n, *self.b)] = 0, (1, 2, 3)", json!({"a": 0, "b": [2, 3]})),
        ("self.a: int = 9", json!({"a": 9, "b": 2})),
        ("if self.a: self.b = 'é;#'  # note", json!({"a": 1, "b": "é;#"})),
        ("me = self\n(me\n  ).a = (\n  3)", json!({"a": 3, "b": 2})),
        ("(self.a) -= 1", json!({"a": 0, "b": 2})),
        ("setattr(self, 'a', 4)", json!({"a": 4, "b": 2})),
        ("for n in range(3): self.a += n", json!({"a": 4, "b": 2})),
        ("while(self.a < 3): self.a += 1", json!({"a": 3, "b": 2})),
        ("d = {}\nd['k'], self.a = 1, 8\nself.b = d", json!({"a": 8, "b": {"k": 1}})),
        (
            "class P:\n    def __init__(self):\n        self.a = 3\np = P()\np.a += 1\nself.b = p.a",
            json!({"a": 1, "b": 4}),
        ),
    ] {
        for mode in [Mode::Plain, Mode::Holding] {
            let mut fake = Fake::with(json!({"a": 1, "b": 2}));
            fake.run(body, mode, |_| {}).expect(body);
            assert_eq!(json!(fake.values), wanted, "{body}");
        }
    }
}

#[test]
fn a_change_inside_a_list_or_map_counts() {
    for (body, wanted) in [
        ("self.v['l'].append(4)", json!({"l": [1, 2, 3, 4]})),
        ("l = self.v['l']\nsleep(1)\nl[0] += 8\nself.walk(1, 1)\nl.pop()", json!({"l": [9, 2]})),
        ("del self.v['l'][0], self.v['l'][-1]", json!({"l": [2]})),
        ("del (self.v[\n'l'\n],\n)", json!({})),
        ("del self.v['l'][:2]", json!({"l": [3]})),
        ("self.v['l'][1:-1] = 'ab'", json!({"l": [1, "a", "b", 3]})),
        ("self.v['l'].sort(key=lambda n: -n * other(1).x)", json!({"l": [3, 2, 1]})),
        ("new = []\nself.v = new\nnew.append(1)\nself.v += [2]", json!([1, 2])),
        ("old = self.v\nself.v = (5,)\nold.clear()\nself.v.append(6)", json!([5, 6])),
        ("assert hasattr(self, 'v')\ngetattr(self, 'v')['k'] = 0", json!({"l": [1, 2, 3], "k": 0})),
    ] {
        let mut fake = Fake::with(json!({"v": {"l": [1, 2, 3]}}));
        fake.run(body, Mode::Holding, |_| {}).expect(body);
        assert_eq!(fake.values["v"], wanted, "{body}");
    }
}

#[test]
fn names_bound_before_a_wait_see_what_changed_during_it() {
    let mut fake = Fake::with(json!({"jobs": [{"n": 1}, {"n": 2}]}));
    let body = "jobs = self.jobs\nmine = jobs[1]\nmine['n'] = 3\nsleep(1)\nmine['done'] = True\njobs.append(0)";
    let meanwhile = |fake: &mut Fake| {
        assert_eq!(fake.values["jobs"], json!([{"n": 1}, {"n": 3}]));
        fake.values.insert("jobs".into(), json!([{"n": 3}]));
    };
    fake.run(body, Mode::Holding, meanwhile).unwrap();
    assert_eq!(fake.values["jobs"], json!([{"n": 3, "done": true}, 0]));
}

#[test]
fn entities_compare_hash_and_sort() {
    let body = "all = [other(3), other(1), other(2), other(1)]\nsleep(1)\nprint('I am', self)\n\
        return [len(set(all)), {other(1): 'a'}[all[1]], other(2) in all, self == other(0), self != all[0],\n\
        [e.x for e in sorted(all, key=self.distance_to, reverse=True)], min(all, key=lambda e: e.x).id,\n\
        max([], key=len, default=7), list(map(lambda e: e.x, filter(lambda e: e.x > 1, all))), hasattr(self, 'q')]";
    let mut fake = Fake::default();
    let result = fake.run(body, Mode::Plain, |_| {}).unwrap();
    assert_eq!(result, json!([3, "a", true, true, true, [3, 2, 1, 1], "0-1", 7, [3, 2], false]));
    assert_eq!(fake.printed, ["I am <oak 0-0>"]);
}

#[test]
fn reading_is_unchanged_by_the_rewrite() {
    let body = "return [next((n for n in self.v if n > 1), 0), next((n for n in [] ), 0), self.v[\n-1\n], f'{self.v=}',\n\
                self.v[:1], self.m['k'][0], f'{self.m[\"k\"]}']";
    for mode in [Mode::Plain, Mode::Holding] {
        let result = Fake::with(json!({"v": [1, 2, 3], "m": {"k": [7]}})).run(body, mode, |_| {});
        assert_eq!(result, Ok(json!([2, 0, 3, "self.v=[1, 2, 3]", [1], 7, "[7]"])));
    }
}

#[test]
fn a_fault_names_its_line() {
    for (body, wanted) in [
        ("self.n = (\n1)\ndel (self.items[0],\n)\nsleep(1)\n1 / 0", "a.py:7: ZeroDivisionError: division by zero"),
        ("self.items[\n0\n].real if 0 else 1\nself.items[5]", "a.py:5: IndexError: list index out of range"),
        ("(', '\n).join(['a', 1])", "a.py:2: TypeError: sequence item 1: expected str instance, int found"),
        ("pass\nself.nope", "a.py:3: AttributeError: no `nope` here"),
        ("pass\nself.n = [self]", "a.py:3: ValueError: cannot hold an entity; keep its `id`"),
        ("pass\nsorted([1, 2], key=lambda n: n.x)", "a.py:3: AttributeError: 'int' object has no attribute 'x'"),
        ("assert self.n + 1 == 3", "a.py:2: AssertionError: assert 2 == 3"),
    ] {
        assert_eq!(fault(body), wanted);
    }
}

#[test]
fn a_run_is_held_to_its_budget() {
    for (body, line, wanted) in [
        ("pass\nwhile True:\n    pass", 3, "steps"),
        ("while True:\n    try:\n        while True: pass\n    except BaseException:\n        pass", 2, "steps"),
        ("for n in range(10**12):\n    self.n", 3, "steps"),
        ("[0 for a in range(10**4) for b in range(10**4) if a < 0]", 1, "steps"),
        ("f(self)", 2, "RecursionError"),
        ("'x' * 10**10", 2, "memory"),
        ("[0] * 10**10", 2, "memory"),
        ("9 ** 9 ** 9", 2, "memory"),
        ("list(range(10**10))", 2, "memory"),
        ("f'{1:{10**12}}'", 2, "memory"),
        ("''.join(['x' * 10**6] * 100)", 2, "memory"),
        ("('x' * 10**6).join(['a'] * 100)", 2, "memory"),
        ("s = 'x'\nfor n in range(99):\n    s += s", 4, "memory"),
        ("l = [1]\nwhile True:\n    l.extend(l)", 3, "memory"),
        ("l = ['x' * 90000 + str(n) for n in range(10**5)]", 1, "memory"),
        ("s = 'x' * 2_000_000\nsleep(1)", 3, "while waiting"),
    ] {
        let fault = Fake::with(json!({"n": 1})).run(body, Mode::Plain, |_| {}).expect_err(body);
        assert!(fault.message.contains(wanted) && fault.line == line, "{body}: {fault}");
    }
}

#[test]
fn each_wait_renews_the_budget() {
    let body = "for lap in range(4):\n    n = len([0 for n in range(60000) if n < 0])\n    sleep(1)\nreturn lap";
    assert_eq!(Fake::default().run(body, Mode::Plain, |_| {}), Ok(json!(3)));
}

#[test]
fn mistakes_are_found_before_anything_runs() {
    let deep = format!("x = 1{}", "+1".repeat(100_000));
    for (source, wanted) in [
        ("def f(self):\n    self.a += (\n", "a.py:2: SyntaxError"),
        ("def f(self):\n    slep(1)", "a.py:2: the name `slep` is not defined; did you mean `sleep`?"),
        ("\nimport random", "a.py:2: the module `random` cannot be imported; use `random_int"),
        ("def f(self):\n    open('x')", "a.py:2: the name `open` is not defined"),
        ("def f(self):\n    self.a = 1\n    yield 1", "a.py:3: this Python does not have yield"),
        ("n = 0\ndef f(self):\n    global n", "a.py:3: `global` does not work here"),
        ("def f(self):\n    del self.a", "a.py:2: `del` works only"),
        ("async def f(self):\n    pass", "a.py:1: `async` is not needed"),
        ("A = 1\nB = A / 0", "a.py:2: ZeroDivisionError"),
        ("sleep(1)", "a.py:1: RuntimeError: sleep() can be called only inside a function"),
        (&deep, "a.py:1: code may nest"),
        (&"#".repeat(300_000), "a.py:1: a Python file may be at most"),
    ] {
        let problem = Module::compile("a.py", source, &DIALECT).err().expect(wanted)[0].to_string();
        assert!(problem.starts_with(wanted), "{problem}");
    }
}

#[test]
fn a_waiting_run_keeps_little_however_long_its_file() {
    let kept = |source: &str| {
        let module = Module::compile("a.py", source, &DIALECT).unwrap();
        let start = || {
            let (function, arguments) = (module.functions.last().unwrap(), (vec![entity(0)], vec![]));
            module.call(function, arguments, Mode::Plain, Budget::HANDLER, &mut Fake::default()).unwrap()
        };
        let again = |outcome| match outcome {
            Outcome::Waiting((), paused) => paused.resume(Ok(Data::None), Budget::HANDLER, &mut Fake::default()),
            Outcome::Done(_) => panic!("it should wait"),
        };
        drop(again(start()));
        let before = meter::live_bytes();
        let _waiting = again(start()).unwrap();
        meter::live_bytes() - before
    };
    let short = "A = 1; B = 2\ndef f(self):\n    while A < B:\n        self.n = 'text'\n        sleep(1)\n";
    let long: String = (0..300).map(|n| format!("def g{n}(self):\n    return {n}\n")).collect();
    assert!(kept(short) < 1000, "{}", kept(short));
    assert_eq!(kept(&(long + short)), kept(short));
}

/// Whatever is done to a good file, the result is a module or a problem on one of its lines.
#[test]
fn scrambled_files_never_break_the_rewrite() {
    let good = "def f(self):\n    self.a, (b, self.c) = 1, (2,\n 3)\n    del self.d[0], self.e[1:]\n    \
                for n in map(len, []): self.a += f'{self.b.c!r:>{n}}é'\n    while (n := 0): self.l.sort(key=abs)\n";
    let letters: Vec<char> = good.chars().collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let mut text = letters.clone();
        for _ in 0..rng.usize(1..3) {
            let at = rng.usize(..text.len() - 4);
            text.splice(at..at + rng.usize(..4), rng.choice(&letters).copied());
        }
        let source: String = text.into_iter().collect();
        let parses = ruff_python_parser::parse_module(&source).is_ok();
        for problem in Module::compile("a.py", &source, &DIALECT).err().unwrap_or_default() {
            assert!(problem.line as usize <= source.lines().count(), "{source}\n{problem}");
            let broken = problem.message.contains("compiler failed") || problem.message.contains("Expected");
            assert!(!(parses && broken), "{source}\n{problem}");
        }
    }
}

#[test]
fn brief_waits_cannot_be_used_to_keep_more_than_the_limit() {
    let hoard = "kept = []\nfor n in range(99):\n    kept.append('x' * 50000 + str(n))\n    sleep(1)";
    let fault = Fake::with(json!({"brief": true})).run(hoard, Mode::Plain, |_| {}).unwrap_err();
    assert!(fault.message.contains("while waiting"), "{fault}");
}
