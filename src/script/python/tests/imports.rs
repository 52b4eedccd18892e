use super::*;

fn link(source: &str, files: &[(&str, &str)]) -> Result<Module, String> {
    let files = files.iter().map(|(name, text)| ((*name).into(), format!("scripts/lib/{name}.py"), (*text).into()));
    Module::link("a.py", source, &DIALECT, &Library::of(files)).map_err(|problems| problems[0].to_string())
}

fn run(source: &str, files: &[(&str, &str)]) -> Result<Value, String> {
    let module = link(source, files)?;
    let function = module.functions.iter().find(|function| function.name == "f").unwrap();
    match module.call(function, (vec![entity(0)], vec![]), Mode::Holding, Budget::HANDLER, &mut Fake::default()) {
        Ok(Outcome::Done(value)) => Ok(value.into_json().unwrap()),
        Ok(Outcome::Waiting(..)) => panic!("it should not wait"),
        Err(fault) => Err(fault.to_string()),
    }
}

#[test]
fn each_file_keeps_its_own_names() {
    let rates = "import math\nRATE = 2\ndef other(n):\n    return math.floor(n * RATE)\nTEXT = '''a\n b'''";
    let prices = "from lib.rates import other as scale, TEXT\nimport math\nRATE = 10\n\
        class Offer:\n    RATE = RATE + 1\n    def price(self, RATE=RATE):\n        return RATE\n\
        def price(n):\n    return [scale(n) + RATE, other(3).x, Offer.RATE, Offer().price(), Offer().price(RATE=1)]";
    let script = "from lib.prices import (\n    price,\n    TEXT,\n)\nfrom lib.rates import RATE as BASE\nRATE = 100\n\
        def other(n):\n    return -n\ndef f(self):\n    return [price(1), RATE, BASE, other(1), TEXT]";
    let result = run(script, &[("rates", rates), ("prices", prices)]);
    assert_eq!(result, Ok(json!([[12, 3, 11, 11, 1], 100, 2, -1, "a\n b"])));
}

#[test]
fn an_imported_function_can_be_called_by_the_host() {
    let shop = [("shop", "@public\ndef buy(self):\n    return 1\ndef stroll(self):\n    self.walk(1, 1)")];
    assert_eq!(run("from lib.shop import buy as f", &shop), Ok(json!(1)));
    let module = link("from lib.shop import buy", &shop).unwrap();
    assert!(module.functions[0].is_marked("public") && module.values.is_empty() && !module.calls("walk"));
    assert!(link("from lib.shop import stroll", &shop).unwrap().calls("walk"));
    assert_ne!(module.digest, link("from lib.shop import buy", &[("shop", "def buy(): pass")]).unwrap().digest);
}

#[test]
fn a_fault_names_the_librarys_file_and_line() {
    let files = [("sums", "def len(a, b):\n    pass\n\ndef share(n):\n    return 1 // n or len()")];
    let script = |n: i32| format!("from lib.sums import (\nshare)\n\ndef f(self):\n    share({n})");
    let fault = run(&script(0), &files).unwrap_err();
    assert!(fault.starts_with("scripts/lib/sums.py:5: ZeroDivisionError") && fault.ends_with("(called from a.py:5)"));
    assert!(run(&script(2), &files).unwrap_err().contains("TypeError: len() missing"));
}

#[test]
fn a_wrong_import_is_named() {
    let files = [
        ("prices", "LOG = 1"),
        ("broken", "\nx = ("),
        ("hen", "from lib.egg import b\na = 1"),
        ("egg", "b = 1\nfrom lib.hen import a"),
    ];
    for (source, said) in [
        ("\nfrom lib.prizes import LOG", "a.py:2: there is no `scripts/lib/prizes.py`; did you mean `prices`?"),
        ("from lib.prices import LOGS", "a.py:1: `scripts/lib/prices.py` has no `LOGS`; did you mean `LOG`?"),
        ("from lib.prices import *", "a.py:1: name each thing"),
        ("from lib.prices import LOG\nLOG = 2", "a.py:1: this file has another `LOG`"),
        ("import lib.prices", "a.py:1: the module `lib.prices` cannot be imported like this"),
        ("def f():\n    from lib.prices import LOG", "a.py:2: the module `lib.prices` cannot be imported like this"),
        ("from lib.broken import x", "scripts/lib/broken.py:2: SyntaxError"),
        ("from lib.hen import a", "scripts/lib/egg.py:2: imports cannot go round in a circle"),
    ] {
        let problem = link(source, &files).err().expect(source);
        assert!(problem.starts_with(said), "{problem}");
    }
    let problems = Module::compile("a.py", "from lib.prices import LOG", &DIALECT).err().unwrap();
    assert!(problems[0].message.contains("edition = 2"));
}
