//! Results, printed a row at a time since each takes seconds to measure: as Markdown tables, or as lines of JSON.

use std::cell::RefCell;

use serde_json::{Map, Value, json};

#[derive(Default)]
struct Table {
    as_json: bool,
    case: String,
    columns: Vec<String>,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

pub fn begin(case: &str, as_json: bool) {
    TABLE.set(Table { as_json, case: case.into(), columns: Vec::new() });
    if !as_json {
        println!("\n## {case}");
    }
}

pub fn head(columns: &[&str]) {
    TABLE.with_borrow_mut(|table| {
        table.columns = columns.iter().map(|column| column.to_string()).collect();
        if !table.as_json {
            println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
        }
    });
}

pub fn row(label: impl std::fmt::Display, figures: &[f64]) {
    TABLE.with_borrow(|Table { as_json, case, columns }| {
        assert_eq!(figures.len() + 1, columns.len(), "a row of `{case}` does not fit its head");
        if *as_json {
            let figures: Map<_, _> =
                columns[1..].iter().cloned().zip(figures.iter().copied().map(Value::from)).collect();
            println!("{}", json!({ "case": case, "table": columns[0], "row": label.to_string(), "figures": figures }));
        } else {
            println!("| {label} | {} |", figures.iter().map(|number| figure(*number)).collect::<Vec<_>>().join(" | "));
        }
    });
}

/// Three significant figures, or all of a whole part that has more. What does not apply is NaN, and shows as a dash.
pub fn figure(number: f64) -> String {
    if number.is_nan() {
        return "-".into();
    }
    if number < 1000.0 {
        let decimals = if number.fract() == 0.0 { 0.0 } else { 2.0 - number.abs().log10().floor() };
        return format!("{number:.*}", decimals.max(0.0) as usize);
    }
    let mut digits = format!("{number:.0}");
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    digits
}

pub fn count(number: usize) -> String {
    figure(number as f64)
}

/// The value below which this share of the samples lie.
pub fn percentile(samples: &mut [f64], share: f64) -> f64 {
    samples.sort_unstable_by(f64::total_cmp);
    samples.get((samples.len() as f64 * share) as usize).copied().unwrap_or(f64::NAN)
}
