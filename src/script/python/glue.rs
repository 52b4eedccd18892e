//! Picks the parts of glue.py that a program needs.

use std::{collections::BTreeSet, sync::LazyLock};

use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;

static PARTS: LazyLock<Vec<Part>> = LazyLock::new(|| parts(include_str!("glue.py")));

#[derive(Debug, PartialEq)]
struct Part {
    name: String,
    text: String,
}

/// Each function and class, whichever line ends the file was checked out with.
fn parts(file: &str) -> Vec<Part> {
    let part = |statement: &Stmt| {
        let name = match statement {
            Stmt::FunctionDef(function) => &function.name,
            Stmt::ClassDef(class) => &class.name,
            _ => return None,
        };
        let code = file[statement.range()].lines().filter(|line| !line.trim_start().starts_with('#'));
        Some(Part { name: name.to_string(), text: code.flat_map(|line| [line, "\n"]).collect() })
    };
    let parsed = ruff_python_parser::parse_module(file).expect("the glue is sound Python");
    parsed.suite().iter().filter_map(part).collect()
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| word.starts_with("_dm_"))
}

/// The parts that `body` names, and those that they name.
pub fn needed_by(body: &str) -> String {
    let (mut wanted, mut glue) = (names_in(body).collect::<BTreeSet<_>>(), String::new());
    // A part names only those above it.
    for part in PARTS.iter().rev() {
        if wanted.contains(&*part.name) {
            wanted.extend(names_in(&part.text));
            glue.insert_str(0, &part.text);
        }
    }
    glue
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkout_with_either_line_end_gives_the_same_glue() {
        let unix = include_str!("glue.py").replace("\r\n", "\n");
        assert_eq!(parts(&unix.replace('\n', "\r\n")), parts(&unix));
        assert!(needed_by("_dm_sort(x)").starts_with("def _dm_sorted("));
        assert_eq!(needed_by("_dm_0 = 1"), "");
    }

    #[test]
    fn a_part_names_only_those_above_it() {
        for (at, part) in PARTS.iter().enumerate() {
            let below = |name: &&str| PARTS[at + 1..].iter().any(|later| later.name == *name);
            assert_eq!(names_in(&part.text).find(below), None, "in {}", part.name);
        }
    }
}
