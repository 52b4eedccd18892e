use std::collections::BTreeMap;

use crate::model::Id;

/// How many different faults of one property a problem quotes.
const EXAMPLES: usize = 3;

/// The saved values that one property's type refuses.
#[derive(Default)]
pub struct Misfits {
    pub count: u64,
    examples: BTreeMap<String, Id>,
}

impl Misfits {
    pub fn note(&mut self, fault: String, id: Id) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.entry(fault).or_insert(id);
        }
    }

    /// `what` says whose they are, and `function` and `file` name the migration to write.
    pub fn describe(&self, migrated: bool, what: &str, function: &str, property: &str, file: &str) -> String {
        let examples: Vec<_> = self.examples.iter().map(|(fault, id)| format!("in {id} it {fault}")).collect();
        format!(
            "{}the property `{property}` no longer fits {what}: {}. To map the old values, add the \
             migration {file} with `def migrate_{function}(row):`, and set `row[\"{property}\"]` there",
            if migrated { "after the migrations, " } else { "" },
            examples.join("; ")
        )
    }
}
