//! Configs retyped from public sources.

use crate::common::*;
use crate::shared;

#[test]
#[ignore = "needs ../shared/wild"]
fn each_is_accepted_with_the_installers_bytes_or_refused_with_its_cause() {
    let expectations = yaml(&read(shared("wild/expected.yaml")));
    assert!(expectations.as_object().unwrap().len() >= 24);
    for (name, expected) in expectations.as_object().unwrap() {
        let sandbox = Sandbox::new();
        sandbox.write("wild.yaml", read(shared(&format!("wild/{name}.yaml"))));
        sandbox.write("install-config.yaml", config("single-zone-dhcp"));
        let input = if expected["pool"] == true { "--machine-pool wild.yaml" } else { "wild.yaml" };
        let arguments =
            format!("{input} --openshift {}", expected["openshift"].as_str().unwrap_or("4.22"));
        let run = sandbox.run(&format!("validate {arguments} --format json"));
        assert_no_secret(&run.both());
        let found = run.exits(expected["exit"].as_i64().unwrap() as i32).json();
        let is_the_cause = |it: &serde_json::Value| match expected["field"].as_str() {
            Some(field) => it["path"].as_str().unwrap().eq_ignore_ascii_case(field),
            None => expected["lines"].as_array().unwrap().contains(&it["line"]),
        };
        let mut errors =
            found["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        assert!(expected["exit"] == 0 || errors.any(is_the_cause), "{name}: {found:#}");
        if let Some(id) = expected["infraID"].as_str() {
            let ours =
                sandbox.run(&format!("generate {arguments} --stdout --infra-id {id}")).ok().stdout;
            assert_eq!(ours, read(shared(&format!("wild/recordings/{name}.yaml"))), "{name}");
        }
    }
}
