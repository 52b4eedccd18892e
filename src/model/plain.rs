//! Serde's complaints, for people who do not know Rust.

/// `invalid type: floating point `1.5`, expected i32 at line 1 column 24` reads "it must be a whole number, not 1.5".
pub fn plain_words(message: &str) -> String {
    let place = message.rsplit_once(" at line ").filter(|(_, place)| place.ends_with(|c: char| c.is_ascii_digit()));
    let complaint = place.map_or(message, |(complaint, _)| complaint);
    let mismatch = complaint.strip_prefix("invalid type: ").or(complaint.strip_prefix("invalid value: "));
    match mismatch.and_then(|mismatch| mismatch.rsplit_once(", expected ")) {
        Some((found, expected)) => {
            format!("it must be {}, not {}", wanted(expected, found.starts_with("integer")), given(found))
        }
        // A syntax error is found by its place. Any other names its field.
        None if ["unknown ", "missing field", "duplicate field"].iter().any(|start| complaint.starts_with(start)) => {
            complaint.replacen("unknown variant", "unknown word", 1)
        }
        None if complaint.starts_with("invalid digit") => "it must be a whole number".into(),
        None => message.into(),
    }
}

fn wanted(expected: &str, out_of_range: bool) -> String {
    let range = |least: i64, most: i64| format!("a whole number from {least} to {most}");
    match (expected, out_of_range) {
        ("i32", true) => range(i32::MIN.into(), i32::MAX.into()),
        ("u8", _) => range(0, u8::MAX.into()),
        ("u16", _) => range(0, u16::MAX.into()),
        ("u32", true) => range(0, u32::MAX.into()),
        ("u32" | "u64" | "usize", _) => "a whole number, 0 or more".into(),
        ("i8" | "i16" | "i32" | "i64", _) => "a whole number".into(),
        ("f32" | "f64", _) => "a number".into(),
        ("a boolean", _) => "true or false".into(),
        ("a string", _) => "text".into(),
        ("a sequence", _) => "a list".into(),
        _ if expected == "a map" || expected.starts_with("struct ") => "a table of names and values".into(),
        _ => expected.into(),
    }
}

fn given(found: &str) -> &str {
    match found {
        "sequence" => "a list",
        "map" => "a table",
        "unit value" => "null",
        _ => {
            let value = ["integer ", "floating point ", "boolean "].iter().find_map(|kind| found.strip_prefix(kind));
            value.map(|value| value.trim_matches('`')).or(found.strip_prefix("string ")).unwrap_or(found)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Patch;

    #[test]
    fn no_complaint_names_a_rust_type() {
        let complaint = |json| plain_words(&serde_json::from_str::<Patch>(json).unwrap_err().to_string());
        assert_eq!(complaint(r#"{"x": 1.5}"#), "it must be a whole number, not 1.5");
        assert_eq!(complaint(r#"{"x": "a, expected b"}"#), r#"it must be a whole number, not "a, expected b""#);
        assert_eq!(
            complaint(r#"{"y": 3000000000}"#),
            "it must be a whole number from -2147483648 to 2147483647, not 3000000000"
        );
        assert_eq!(complaint(r#"{"zone": []}"#), "it must be text, not a list");
        assert_eq!(complaint(r#"{"keep": null}"#), "it must be true or false, not null");
        assert!(complaint(r#"{"z": 1}"#).ends_with('`'));
        assert!(complaint(r#"{"x" 1}"#).ends_with("at line 1 column 6"));
    }
}
