use serde_json::json;

use super::to_string;

#[test]
fn emoji_are_escaped_and_other_letters_are_not() {
    let text = to_string(&json!({"a": "é🚀🚀", "b": "é"}));
    assert_eq!(text, "a: \"é\\U0001F680\\U0001F680\"\nb: é\n");
}

#[test]
fn a_line_folds_once_more_than_80_characters_precede_a_space() {
    let line = |length: usize| to_string(&json!({"k": format!("{} end", "é".repeat(length - 3))}));
    assert_eq!(line(80).lines().count(), 1);
    assert!(line(81).ends_with("é\n  end\n"));
}
