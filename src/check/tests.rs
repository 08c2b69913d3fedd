use super::*;
use crate::diagnostic::Diagnostic;
use crate::input::{self, ConfigSource, Texts};
use crate::model::Options;
use crate::{plan, yaml};

fn findings(config: &str, reorder: impl Fn(&mut [Rule])) -> Vec<Diagnostic> {
    let (mut report, options) = (Report::default(), Options::default());
    let source = yaml::decode("config", config.as_bytes(), usize::MAX, &mut report);
    let texts = Texts { config: source.map(ConfigSource::File), ..Texts::default() };
    if let Some(input) = input::read(&texts, &options, &mut report) {
        let mut rules = rules_for(&input, &options);
        reorder(&mut rules);
        apply(&rules, &input, &plan::draft(&input, None, &options), &mut report);
    }
    report.diagnostics(&Policy::default())
}

#[test]
fn the_findings_do_not_depend_on_the_order_of_the_rules() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/mistakes");
    for entry in std::fs::read_dir(folder).unwrap() {
        let one = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let several =
            one.replacen("dc-east", "dc-other", 2).replace("192.168.10.2", "192.168.11.25");
        for config in [one, several] {
            let expected = findings(&config, |_| {});
            assert!(!expected.is_empty());
            assert_eq!(findings(&config, <[Rule]>::reverse), expected);
            assert_eq!(findings(&config, |rules| rules.rotate_left(rules.len() / 2)), expected);
        }
    }
}
