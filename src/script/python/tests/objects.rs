//! The host's objects that are not entities, and the calendar.

use super::*;

#[test]
fn a_record_reads_by_name_and_comes_back_whole() {
    let sword = Data::Record("item".into(), vec![("count".into(), Data::Int(1)), ("by".into(), entity(4))]);
    let source = "def f(item):\n    return [item.count, item.by.x, bool(item), item]\ndef g(item):\n    item.count = 2";
    let module = Module::compile("a.py", source, &DIALECT).unwrap();
    let call = |at: usize| {
        let given = (vec![sword.clone()], vec![]);
        module.call(&module.functions[at], given, Mode::Holding, Budget::HANDLER, &mut Fake::default())
    };
    let Ok(Outcome::Done(result)) = call(0) else { panic!("it should end") };
    assert_eq!(result, Data::List(vec![Data::Int(1), Data::Int(4), Data::Bool(true), sword.clone()]));
    assert!(call(1).is_err_and(|fault| fault.message.starts_with("AttributeError")));
}

#[test]
fn a_failure_is_false_and_has_a_reason() {
    let body = "done = echo(failure('gone'))\nsleep(1)\nreturn [not done, done.reason, done.made, self.reason]";
    for mode in [Mode::Plain, Mode::Holding] {
        assert_eq!(Fake::with(json!({"reason": 5})).run(body, mode, |_| {}), Ok(json!([true, "gone", [], 5])));
    }
}

#[test]
fn a_table_works_as_a_dict_does() {
    let body = "t = table()\nt['_new'] = {'n': 1}\nt['ann']['n'] += 1\nrow = t.get('_new')\nrow['n'] = 7\n\
        seen = [len(t), 'ann' in t, 'cy' not in t, t.get('cy', 0), t.pop('bob'), t.pop('bob', None), 'bob' in t]\n\
        t['cy']['n'] if 'cy' in t else None\ngone = t['dee']\nsleep(1)\nassert 'dee' not in t\nsleep(1)\n\
        plain = {'k': [1]}\nplain['k'][0] = len(plain)\nseen += [t['dee'], plain.pop('k')]\ndel t['dee']\nreturn seen";
    let mut fake = Fake::with(json!({"ann": {"n": 1}, "bob": {"n": 5}, "dee": {"n": 0}}));
    let meanwhile = |fake: &mut Fake| {
        if fake.values.remove("dee").is_none() {
            fake.values.insert("dee".into(), json!({"n": 9}));
        }
    };
    let result = fake.run(body, Mode::Tables, meanwhile);
    assert_eq!(result, Ok(json!([4, true, true, 0, {"n": 5}, null, false, {"n": 9}, [1]])));
    assert_eq!(json!(fake.values), json!({"ann": {"n": 2}, "_new": {"n": 7}}));
    for (body, said) in [
        ("table()['cy']", "KeyError"),
        ("del table()['cy']", "KeyError"),
        ("table()[self]", "keys are strings"),
        ("table()['a'] = 1", "rows are dicts"),
    ] {
        assert!(fake.run(body, Mode::Tables, |_| {}).unwrap_err().message.contains(said), "{body}");
    }
}

#[test]
fn a_with_reaches_the_host_however_it_ends() {
    let mut fake = Fake::default();
    fake.run("with self:\n    print('in')\n    1 / 0", Mode::Plain, |_| {}).unwrap_err();
    assert_eq!(fake.printed, ["__enter__", "in", "__exit__"]);
}

#[test]
fn a_decorator_of_the_hosts_is_a_mark() {
    let module = Module::compile("a.py", "@public\ndef f(self):\n    pass\ndef g(self):\n    pass", &DIALECT).unwrap();
    let marks: Vec<_> = module.functions.iter().map(|f| (f.line, f.is_marked("public"))).collect();
    assert_eq!(marks, [(2, true), (4, false)]);
    let own = Module::compile("a.py", "def public(f):\n    return f\n@public\ndef f():\n    pass", &DIALECT).unwrap();
    assert!(!own.functions[1].is_marked("public"));
}

#[test]
fn dates_follow_the_hosts_clock() {
    let body = "from datetime import date, datetime, timedelta, timezone\neast = timezone(timedelta(hours=9))\n\
        times = [datetime.now(), datetime.now(east), date.today(), datetime.utcnow(), date.fromtimestamp(86400),\n\
        datetime.fromtimestamp(1.5, tz=timezone.utc), datetime.utcfromtimestamp(-1)]\n\
        return [time.isoformat() for time in times]";
    let wanted = json!([
        "2027-01-02T17:59:00.500000",
        "2027-01-03T02:59:00.500000+09:00",
        "2027-01-02",
        "2027-01-02T17:59:00.500000",
        "1970-01-02",
        "1970-01-01T00:00:01.500000+00:00",
        "1969-12-31T23:59:59",
    ]);
    assert_eq!(Fake::default().run(body, Mode::Plain, |_| {}), Ok(wanted));
    assert!(fault("import datetime\ndatetime.datetime.fromtimestamp(1798912740500)").contains("divide it by 1000"));
}

#[test]
fn a_trace_gives_the_lines_that_ran() {
    let source = "def f(self):\n    'Text.'\n    for n in 1, 2:\n        if n > 5:\n            return\n    self.a = n";
    let ((), ran) = trace::record(|| Fake::default().start(source, Mode::Plain).map(drop).unwrap());
    let numbers = |lines: Vec<trace::Line>| lines.into_iter().map(|(_, line)| line).collect::<Vec<_>>();
    assert_eq!(numbers(ran), [3, 4, 6]);
    assert_eq!(numbers(Module::compile("a.py", source, &DIALECT).unwrap().lines()), [5, 4, 3, 6]);
}
