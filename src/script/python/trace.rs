//! Records which lines of script run on this thread. Only programs that start during a recording are slowed.

use std::cell::RefCell;

use crate::model::Name;

/// Begins the text that a traced statement prints.
const MARK: char = '\0';

/// A statement's file, and its first line.
pub type Line = (Name, u32);

thread_local! {
    /// In the order that they first ran.
    static LINES: RefCell<Option<Vec<Line>>> = const { RefCell::new(None) };
}

/// Does `work`, and gives each line that ran meanwhile, once.
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Vec<Line>) {
    struct Recording;
    impl Drop for Recording {
        fn drop(&mut self) {
            LINES.take();
        }
    }
    LINES.set(Some(Vec::new()));
    let _recording = Recording;
    (work(), LINES.take().unwrap_or_default())
}

pub(super) fn is_on() -> bool {
    LINES.with_borrow(Option::is_some)
}

/// An expression that is `None`, and says that the line runs.
pub(super) fn mark(file: &str, line: u32) -> String {
    format!("_dm_tick(end={})", serde_json::Value::from(format!("{MARK}{line}{MARK}{file}")))
}

/// Takes printed text, if it is a mark.
pub(super) fn hear(text: &str) -> bool {
    let Some((line, file)) = text.strip_prefix(MARK).and_then(|text| text.split_once(MARK)) else { return false };
    let Ok(line) = line.parse() else { return false };
    LINES.with_borrow_mut(|lines| {
        if let Some(lines) = lines.as_mut().filter(|lines| !lines.iter().any(|old| (&*old.0, old.1) == (file, line))) {
            lines.push((file.into(), line));
        }
    });
    true
}
