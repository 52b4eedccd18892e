use std::{collections::BTreeSet, ops::RangeInclusive};

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

use crate::model::Refusal;

const NAME_LENGTH: RangeInclusive<usize> = 2..=32;

/// Invisible, but Persian, Indic scripts and emoji are drawn wrongly without them.
const JOINERS: [char; 3] = ['\u{200c}', '\u{200d}', '\u{fe0f}'];

/// Unicode counts it as a symbol, but it is drawn as a space.
const BRAILLE_BLANK: char = '\u{2800}';

pub struct AccountName {
    /// What other players see.
    pub shown: String,
    /// The same for all names that differ only by case, compatibility form, spacing or invisible characters.
    /// This is a stored format.
    pub key: String,
}

impl AccountName {
    pub fn parse(typed: &str) -> Result<Self, Refusal> {
        let (shortest, longest) = NAME_LENGTH.into_inner();
        let wrong_length = || Refusal::bad_request(format!("A name must have {shortest} to {longest} characters."));
        // Composing letters with their marks shrinks a name by less than this.
        if typed.chars().nth(longest * 8).is_some() {
            return Err(wrong_length());
        }
        if typed.contains(char::is_control) {
            return Err(Refusal::bad_request("A name must not have control characters."));
        }
        let shown = tidy(typed.chars().filter(|letter| !is_invisible(*letter) || JOINERS.contains(letter)).nfc());
        let visible = tidy(shown.chars().filter(|letter| !is_invisible(*letter)));
        if visible.chars().count() < shortest || shown.chars().count() > longest {
            return Err(wrong_length());
        }
        Ok(Self { key: fold(&visible), shown })
    }
}

/// Two names look alike if they share one of these, which are Unicode's skeletons (UTS 39) without letter case.
/// There may be two, since a letter's cases can resemble different letters: `I` is like `l`, and `i` is not.
/// This is a stored format.
pub fn likenesses(shown: &str, key: &str) -> BTreeSet<String> {
    let visible: String = shown.nfkd().filter(|letter| !is_invisible(*letter)).collect();
    let once = |name: &str| fold(&skeleton(name).collect::<String>());
    [&visible, key].map(|name| once(&once(name))).into()
}

/// The round trip brings together letters with more than one small form, such as ß and ss, or σ and ς.
fn fold(name: &str) -> String {
    tidy(name.nfkd().flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfkc())
}

fn is_invisible(letter: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(letter)
}

/// One plain space between words, and none around them.
fn tidy(letters: impl Iterator<Item = char>) -> String {
    let text: String = letters.collect();
    let words = text.split(|letter: char| letter.is_whitespace() || letter == BRAILLE_BLANK);
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(name: &str) -> String {
        AccountName::parse(name).unwrap().key
    }

    #[test]
    fn names_that_differ_in_nothing_that_matters_are_one() {
        let groups: [&[&str]; 5] = [
            &[
                "ann",
                "ANN",
                " Ann ",
                "a\u{200b}nn",
                "ann\u{200d}",
                "ａｎｎ",
                "\u{202e}ann",
                "ann\u{3164}",
                "𝐀nn",
                "ann\u{2800}",
            ],
            &["Åsa", "A\u{30a}sa", "\u{212b}SA", "a\u{200d}\u{30a}sa"],
            &["straße", "STRASSE", "STRAẞE"],
            &["ΟΔΟΣ", "οδος", "οδοσ"],
            &["a b", "a  b", "a\u{a0}b", "a \u{200c} b"],
        ];
        for (index, group) in groups.iter().enumerate() {
            group.iter().for_each(|name| assert_eq!(key(name), key(group[0]), "{name:?}"));
            groups[..index].iter().for_each(|other| assert_ne!(key(other[0]), key(group[0])));
        }
        assert_ne!(key("asa"), key("åsa"));
    }

    #[test]
    fn names_that_could_be_mistaken_for_each_other_share_a_likeness() {
        let looks = |name| AccountName::parse(name).map(|name| likenesses(&name.shown, &name.key)).unwrap();
        let alike = [
            ("ann", "\u{430}nn"),
            ("ANN", "\u{430}nn"),
            ("bob", "\u{412}\u{41e}\u{412}"),
            ("Tom", "\u{3a4}\u{39f}\u{39c}"),
            ("Ian", "\u{456}an"),
            ("Ian", "lan"),
            ("paul", "pauI"),
            ("paul", "pau1"),
            ("Otto", "0tto"),
            ("admin", "adrnin"),
        ];
        for (one, other) in alike {
            assert!(!looks(one).is_disjoint(&looks(other)), "{one} {other}");
        }
        for (one, other) in
            [("ann", "anna"), ("asa", "åsa"), ("ali", "all"), ("p1", "p7"), ("анна", "anna"), ("李明", "李朋")]
        {
            assert!(looks(one).is_disjoint(&looks(other)), "{one} {other}");
        }
    }

    #[test]
    fn a_name_is_shown_as_typed_less_what_could_disturb_its_neighbours() {
        assert_eq!(AccountName::parse(" \u{202e}<b>Åsa</b> ").unwrap().shown, "<b>Åsa</b>");
    }

    #[test]
    fn a_name_is_short_visible_and_printable() {
        for name in
            ["", "a", "a\u{200d}", "\u{200b}\u{200b}", "   ", "a\nb", "a\0b", &"é".repeat(33), &"x".repeat(9999)]
        {
            assert_eq!(AccountName::parse(name).err().unwrap().reason, "bad_request", "{name:?}");
        }
        for name in ["李明", &"é".repeat(32), &"e\u{301}".repeat(32)] {
            assert!(AccountName::parse(name).is_ok(), "{name:?}");
        }
    }
}
