//! Values that are small to make and huge to copy. Unchecked, each of these would end the process.

use super::*;

const HUGE: [&str; 8] = [
    "x = [1]\nfor n in range(40): x = [x, x]",
    "x = {}\nfor n in range(40): x = {'a': x, 'b': (x,)}",
    "x = ['x' * 10**6] * 10**4",
    "x = [[0] * 10**5] * 10**5",
    "x = [1 << 10**6] * 10**4",
    "import collections\nx = collections.deque([dict.fromkeys(range(10**4), 'x' * 10**6).values()])",
    "import collections\nP = collections.namedtuple('P', 'a b')\nx = 0\nfor n in range(40): x = P(x, x)",
    "import dataclasses\n@dataclasses.dataclass\nclass P:\n    a: list\nx = P([P(['x' * 10**6] * 1000)] * 1000)",
];

#[test]
fn a_value_is_weighed_before_any_copy() {
    let copies = [
        "return x",
        "self.n = x",
        "setattr(self, 'n', x)",
        "echo({'a': [1, x]})",
        "echo(*iter([x]))",
        "echo(**{'value': x})",
        "self.distance_to(other=x)",
        "alias = echo; alias(x)",
        "list(map(echo, [x]))",
        "sorted([x], key=repr)",
        "str(x)",
        "print(1, x)",
        "f'{x}'",
        "f'{x=}'",
        "'{}'.format(x)",
        "import json; json.dumps(x)",
        "from json import dumps as d; d(x)",
    ];
    let cases = HUGE.iter().map(|huge| (*huge, copies[3])).chain(copies.map(|copy| (HUGE[2], copy)));
    for (huge, copy) in cases {
        let body = format!("{huge}\n{copy}");
        let fault = Fake::default().run(&body, Mode::Plain, |_| {}).expect_err(&body);
        let line = if copy == "return x" { 1 } else { body.lines().count() as u32 + 1 };
        // A call to what the script has imported is weighed too.
        let is_early = huge.starts_with("import") && fault.line == line - 1;
        assert!(fault.message.contains("memory") && (fault.line == line || is_early), "{body}: {fault}");
    }
    for then in ["", "\nsleep(1)"] {
        let body = format!("{}\nself.items.append(x){then}", HUGE[2]);
        let fault = Fake::with(json!({"items": []})).run(&body, Mode::Holding, |_| {}).unwrap_err();
        assert!(fault.message.contains("too large to copy"), "{fault}");
    }
}

#[test]
fn what_multiplies_inside_one_call_is_stopped() {
    for body in [
        "import json\njson.dumps([1], indent=10**12)",
        "import json\njson.dumps(1, indent=10**12)",
        "import json\nwrite = json.dumps\nwrite([0] * 10**5, indent=' ' * 10**6)",
        "import json\njson.dumps([0] * 10**5, separators=(',' * 10**6, ':'))",
        "def grow(s):\n    return grow(s + s)\ngrow('x')",
        "s = 'x'\n[s := s + s for n in range(99)]",
        "l = [1]\n[l.extend(l) for n in range(99)]",
        "import functools\nfunctools.reduce(lambda s, n: s + s, range(99), 'x')",
    ] {
        assert!(fault(body).contains("memory"), "{body}");
    }
}

#[test]
fn weighing_leaves_ordinary_values_alone() {
    let body = "import json\nclass Node:\n    pass\na, b = Node(), Node()\na.next, a.last, b.next = b, b, a\nstr([a] * 99)\n\
        loop = []\nloop.append(loop)\ngrid = [[0] * 2000] * 2000\ndef corner(cells):\n    return cells[0][0]\n\
        return [str(loop)[:2], corner(grid), len(echo(list(range(30000)))), json.dumps({'a': [1]}, indent=1), f'{1, 2}']";
    let result = Fake::default().run(body, Mode::Holding, |_| {});
    assert_eq!(result, Ok(json!(["[[", 0, 30000, "{\n \"a\": [\n  1\n ]\n}", "(1, 2)"])));
}

#[test]
fn a_file_may_take_the_name_of_a_built_in_that_the_glue_uses() {
    let source =
        "type = 'oak'\ndef sum(a, len):\n    return a + len\ndef f(self):\n    self.n = [sum(1, len=2)] * 70 + [type]";
    let mut fake = Fake::default();
    fake.start(source, Mode::Holding).map(drop).unwrap();
    assert_eq!((&fake.values["n"][0], &fake.values["n"][70]), (&json!(3), &json!("oak")));
}

#[test]
fn one_oversized_list_keeps_the_others_as_they_were() {
    let before = json!({"a": [], "big": [], "z": []});
    for then in ["", "\nsleep(1)"] {
        let mut fake = Fake::with(before.clone());
        let body = format!("self.a.append(1)\nself.big.append('x' * 70000)\nself.z.append(1){then}");
        fake.run(&body, Mode::Holding, |_| {}).unwrap_err();
        assert_eq!(json!(fake.values), before);
    }
}
