//! Valid configs, damaged at random.

use std::sync::LazyLock;

use capvgen::Severity;
use proptest::prelude::*;
use proptest::sample::Index;

use super::seeded;
use crate::common::*;

static CONFIGS: LazyLock<Vec<String>> =
    LazyLock::new(|| cases().into_iter().map(|case| case.config).collect());

const VALUES: [&str; 14] =
    ["", "[]", "{}", "-1", "0", "1e99", "no", "[a]", "{a: b}", "'", "|", "*x", "é", "../x"];

fn mutate(text: &str, (how, at, amount): (u8, Index, Index)) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    if lines.is_empty() {
        return String::new();
    }
    let index = at.index(lines.len());
    let line = lines[index].clone();
    match how {
        0 => _ = lines.remove(index),
        1 => lines.insert(amount.index(lines.len()), line),
        2 => lines[index] = format!("{}{}", " ".repeat(amount.index(12)), line.trim_start()),
        3 => lines[index] = format!("{}: {}", line.split(':').next().unwrap(), amount.get(&VALUES)),
        4 => {
            lines[index] = line
                .chars()
                .enumerate()
                .filter(|(n, _)| *n != amount.index(line.len() + 1))
                .map(|it| it.1)
                .collect()
        }
        _ => return text.chars().take(at.index(text.len())).collect(),
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn damage_is_reported_within_the_file_and_whatever_validates_generates(
        config in any::<Index>(),
        release in prop::sample::select(Vec::from_iter(capvgen::Release::all())),
        mutations in prop::collection::vec((0..6u8, any::<Index>(), any::<Index>()), 1..4),
    ) {
        let text = mutations.into_iter().fold(config.get(&CONFIGS).clone(), |text, it| mutate(&text, it));
        let request = request(&text).release(release).include(ALL);
        let found = request.validate();
        for diagnostic in &found {
            assert_no_secret(&format!("{diagnostic} {diagnostic:?}"));
            prop_assert!(!diagnostic.help.is_empty());
            for place in diagnostic.related.iter().map(|it| &it.location).chain([&diagnostic.location]) {
                let line = text.lines().nth(place.line as usize - 1).or(text.is_empty().then_some(""));
                let is_inside = line.is_some_and(|line| (1..=line.chars().count() + 1).contains(&(place.column as usize)));
                prop_assert!(is_inside, "{}\n{}", diagnostic, text);
            }
        }
        let is_valid = found.iter().all(|it| it.severity == Severity::Warning);
        let generates = request.generate().is_ok_and(|it| it.manifests.len() >= 4);
        let is_firm = |it: &capvgen::Diagnostic| it.code.parse::<capvgen::WarningCode>().is_err();
        prop_assert!(generates && !found.iter().any(is_firm) || !generates && !is_valid);
        if is_valid {
            assert_no_secret(&stream(&request));
        }
    }
}
