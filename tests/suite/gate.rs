//! `--fail-on`, `failOn` and `--permit`.

use crate::common::*;

fn guard(change: &Sandbox, side: &str, names: &str) {
    change.edit(
        &format!("{side}/capvgen.yaml"),
        "openshift:",
        &format!("failOn: [{names}]\nopenshift:"),
    );
}

#[test]
fn the_gate_fails_on_just_what_it_names_and_the_whole_report_is_printed() {
    let rows = [
        ("static-host-retired", "deletes-vm", 5),
        ("static-host-retired", "new-vm,replaces-vm,stalls", 1),
        ("static-host-added", "new-vm", 5),
        ("static-host-added", "replaces-vm", 1),
        ("set-scale-up", "replaces-vm", 1),
        ("set-size", "replaces-vm,new-vm", 1),
        ("set-size", "replaces-vm --replace-lagging", 5),
        ("static-size", "replaces-vm", 5),
        ("static-name-prefix", "replaces-vm", 5),
        ("cp-size", "replaces-vm", 5),
        ("cp-size", "rolls-control-plane --permit rolls-control-plane", 1),
        ("static-other-datacenter", "delete-first", 5),
        ("cp-machine-deleted", "install-only,in-place", 0),
    ];
    for (name, flags, code) in rows {
        let change = Sandbox::with_change(name);
        let report = change.review(&format!("--fail-on {flags}")).exits(code).stdout;
        let ungated =
            change.review(if flags.contains("lagging") { "--replace-lagging" } else { "" }).stdout;
        let without_verdict =
            report.lines().filter(|line| !line.starts_with("after fails the gate"));
        assert!(without_verdict.eq(ungated.lines()), "{name}: {report}");
        assert_eq!(report.contains("fails the gate"), code == 5, "{name}");
    }
    Sandbox::with_change("cp-size").review("--fail-on rolls").exits(2).says("rolls-control-plane");
}

#[test]
fn a_change_cannot_lift_its_own_guard() {
    for side in ["before", "after"] {
        let change = Sandbox::with_change("static-host-retired");
        guard(&change, side, "deletes-vm");
        let report = change.review("--format json").exits(5).json();
        assert_eq!(report["gate"][0]["failsOn"][0], "deletes-vm");
        change.assert_script_is_refused("");
        change.review("--permit deletes-vm").exits(1);
    }
}

#[test]
fn a_guarded_cluster_that_cannot_be_compared_fails_the_gate() {
    for (guarded, broken) in [("before", "after"), ("after", "after"), ("before", "before")] {
        let change = Sandbox::with_change("static-size");
        change.write(&format!("{broken}/install-config.yaml"), "[");
        change.review("").exits(3);
        guard(&change, guarded, "deletes-vm");
        change.review("").exits(5).says("could not be compared");
        change.assert_script_is_refused("");
    }
}

#[test]
fn a_name_that_the_gate_does_not_know_is_an_error_at_its_line() {
    let change = Sandbox::with_change("static-size");
    guard(&change, "after", "deletes-vms");
    change.run("validate after").exits(3).says("after/capvgen.yaml:1:10").says("deletes-vm");
}
