//! What a player may say, and how often.

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};
use serde::{Deserialize, Serialize};

use super::checks;
use crate::model::{Millis, Refusal};

const MAX_CHARACTERS: usize = 280;

/// A player may say this many things at once, and then one each [`EVERY`].
const BURST: Millis = 5;
const EVERY: Millis = 1000;

/// When a player's allowance of chat is whole again.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Allowance(Millis);

impl Allowance {
    pub fn is_unused(&self) -> bool {
        self.0 == 0
    }

    /// Pays for one line, and gives it as others are to see it.
    pub fn spend(&mut self, text: &str, now: Millis) -> Result<String, Refusal> {
        let line = text.chars().nth(MAX_CHARACTERS).is_none().then(|| visible_line(text));
        let line = line.filter(|line| !line.is_empty()).ok_or_else(|| {
            Refusal::bad_request(format!("`text` must have 1 to {MAX_CHARACTERS} characters that can be seen"))
        })?;
        let whole_at = self.0.max(now) + EVERY;
        checks::refuse_unless(whole_at <= now + BURST * EVERY, "rate_limited")?;
        self.0 = whole_at;
        Ok(line)
    }
}

/// Controls and blanks become single spaces, and what is invisible goes unless it shapes the letter before it.
pub fn visible_line(text: &str) -> String {
    const BRAILLE_BLANK: char = '\u{2800}';
    // Joiners, variation selectors, and the tags that spell a flag.
    let shapes =
        |letter| matches!(letter, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0020}'..='\u{e007f}');
    let is_invisible = |letter| CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(letter);
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control() || letter == BRAILLE_BLANK);
    let words = words.map(|word| word.trim_start_matches(is_invisible)).filter(|word| !word.is_empty());
    let words = words.map(|word| word.replace(|letter| is_invisible(letter) && !shapes(letter), ""));
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_one_line_that_can_be_seen() {
        for (typed, shown) in [
            ("hi\r\nbob:\u{2028}give", "hi bob: give"),
            ("a\0b\x1b[2J\u{85}", "a b [2J"),
            ("\u{202e}ev\u{200b}il\u{2066}", "evil"),
            ("\u{200b}\u{200d} \u{3164}\u{2800}", ""),
        ] {
            assert_eq!(visible_line(typed), shown);
        }
        for kept in ["👩\u{200d}🌾 ❤\u{fe0f}", "می\u{200c}روم", "<b>é</b>"] {
            assert_eq!(visible_line(kept), kept);
        }
    }
}
