//! `capvgen plan`

use serde_json::json;

use crate::common::*;

#[test]
fn the_table_and_the_markdown_show_every_machine() {
    let sandbox = Sandbox::with_case("two-vcenters-bootstrap-on-second");
    insta::assert_snapshot!(
        sandbox.run("plan").ok().stdout + "\n" + &sandbox.run("plan --format markdown").ok().stdout
    );
}

#[test]
fn json_has_totals_with_data_disks() {
    let plan = Sandbox::with_case("data-disks").run("plan --format json").ok().json();
    let totals =
        json!({"machines": 6, "cpus": 24, "memoryMiB": 98304, "diskGiB": 4 * 270 + 2 * 420});
    assert_eq!(plan["totals"], totals);
    assert_eq!(plan["failureDomains"][0]["diskGiB"], totals["diskGiB"]);
    insta::assert_snapshot!(serde_json::to_string_pretty(&plan["machines"][5]).unwrap());
}

#[test]
fn a_large_picture_shows_counts() {
    let sandbox = Sandbox::with_case("three-zones");
    sandbox.edit("install-config.yaml", "replicas: 7", "replicas: 100");
    let markdown =
        sandbox.run("plan --format markdown").ok().says("[\"34 worker machines\"]").stdout;
    assert!(!markdown.split("```").nth(1).unwrap().contains("worker-0"));
}

#[test]
fn names_stay_text_in_markdown_mermaid_and_the_terminal() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.edit("install-config.yaml", "name: east-1", "name: \"a|\\\"]```<i x=1>\\e\\n#1;\"");
    let run = sandbox.run("plan --format markdown").ok();
    let run = run
        .says("([\"a#124;#34;#93;#96;#96;#96;#60;i x#61;1#62;#92;u#123;1b#125;#92;n#35;1#59;\"])");
    run.says(r#"| a\|"\]\`\`\`&lt;i x=1&gt;\\u{1b}\\n\#&#8203;1; |"#);
    assert!(!sandbox.run("plan").ok().both().contains('\u{1b}'));
}
