//! Whatever we write, we read back.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{to_quoted_string, to_readable_string, to_string};
use crate::diagnostic::Report;

/// Our own reader, which takes plain text as YAML 1.1 does.
fn read_back(text: &str) -> Value {
    let mut report = Report::default();
    let source = super::decode("", text.as_bytes(), usize::MAX, &mut report).unwrap();
    let documents = super::documents(source, usize::MAX, &|_| None, &mut report);
    documents.unwrap_or_else(|| panic!("{text:?}"))[0].root.to_json()
}

fn any_string() -> impl Strategy<Value = String> {
    prop_oneof![
        any::<Vec<char>>().prop_map(String::from_iter),
        "[-+0-9.:_exob]{0,8}",
        "[ a-c:#'\"\\\\\n\té🚀-]{0,200}",
        "(y|no|On|~|null|TRUE|\\.inf|<<|=|---|\\.\\.\\.|2026-01-01|\\{\\{ x \\}\\})",
    ]
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_string_survives_emit_and_parse(text in any_string()) {
        let value = json!({"spec": {"key": text, "list": [text], "last": text}});
        for written in [to_string(&value), to_quoted_string(&value, |_| None), to_readable_string(&value, &["list"])] {
            prop_assert_eq!(&read_back(&written), &value, "{}", written);
        }
    }
}
