//! What a review tells of each change that was run on the real controllers, and each hazard.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::*;

/// Each case of `fixtures/effects`, with its worst effect and its hazards. They are model-labelled,
/// from what `effects.yaml` says was observed.
const OBSERVED: &str = "
autoscaled-pool-added-min-0 new-vm resets-replicas
autoscaled-pool-added-min-3 new-vm resets-replicas
autoscaling-added deletes-vm resets-replicas
autoscaling-added-from-zero new-vm resets-replicas
autoscaling-bounds in-place
autoscaling-removed new-vm
cp-datastore rolls-control-plane
cp-inactive-set rolls-control-plane
cp-label-taint new-machines-only no-routers
cp-machine-deleted none
cp-machine-labels new-machines-only
cp-machines-applied-after-a-roll rolls-control-plane
cp-replicas new-vm
cp-retired deletes-vm
cp-size rolls-control-plane
cp-size-machines-applied-too rolls-control-plane
cp-size-static rolls-control-plane address-in-use stalls
cp-static-machine-deleted new-vm stalls
cp-static-nameserver-of-one-host rolls-control-plane address-in-use stalls
cp-static-readdressed new-vm stalls
cp-tag-in-all-zones rolls-control-plane
cp-tag-in-one-zone rolls-control-plane
cp-topology error
cp-zone-added rolls-control-plane
cp-zone-removed rolls-control-plane
cp-zones-reordered new-machines-only
dhcp-to-static deletes-vm
failure-domain-added new-vm not-in-cluster
install-tag-in-one-zone none
installed-set-autoscaled deletes-vm resets-replicas
installed-static-worker-added new-vm
installed-static-worker-readdressed new-vm
second-vcenter new-vm impossible not-in-cluster
set-label-taint-added new-machines-only
set-label-taint-removed new-machines-only
set-machine-labels-role-tag new-machines-only
set-pool-added new-vm
set-pool-removed deletes-vm
set-pool-renamed deletes-vm
set-pool-renamed-sets-kept new-machines-only
set-scale-down deletes-vm
set-scale-up new-vm
set-size new-machines-only
set-user-data new-machines-only not-in-cluster
set-user-data-missing new-vm not-in-cluster
set-zone-added deletes-vm
set-zone-removed deletes-vm
set-zones-reordered new-machines-only
static-data-disk-removed new-vm delete-first
static-host-added new-vm
static-host-retired deletes-vm
static-label-taint-removed new-machines-only
static-label-taint-tag-added new-machines-only
static-machine-labels new-machines-only
static-middle-host-dropped deletes-vm address-in-use
static-name-prefix deletes-vm address-in-use
static-other-cluster new-vm
static-other-datacenter new-vm delete-first
static-readdressed new-vm
static-size new-vm
static-tag-replaced new-machines-only
static-taint-value new-machines-only
static-to-dhcp deletes-vm
static-user-data-and-nameserver new-vm not-in-cluster";

const WORST_FIRST: &str = "deletes-vm rolls-control-plane new-vm restarts-vm refused new-machines-only in-place install-only";

fn worst_effect(report: &Value) -> &'static str {
    let entries =
        ["changes", "settings"].into_iter().flat_map(|list| report[list].as_array().unwrap());
    let effects = BTreeSet::from_iter(entries.map(|entry| entry["effect"].as_str().unwrap()));
    WORST_FIRST.split(' ').find(|effect| effects.contains(effect)).unwrap_or("none")
}

fn codes(report: &Value) -> BTreeSet<&str> {
    report["hazards"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hazard| hazard["code"].as_str().unwrap())
        .collect()
}

/// The worst effect and the hazards of a change.
fn told(change: &Sandbox) -> String {
    let run = change.review("--format json");
    if run.code == Some(3) {
        return "error".to_owned();
    }
    let report = run.json();
    Vec::from_iter([worst_effect(&report)].into_iter().chain(codes(&report))).join(" ")
}

#[test]
fn each_recorded_change_is_told_as_it_was_observed_in_every_form() {
    let rows = Vec::from_iter(OBSERVED.trim().lines().map(|row| row.split_once(' ').unwrap()));
    assert_eq!(rows.len(), entries(repository("fixtures/effects/cases")).len());
    for (name, expected) in rows {
        let change = Sandbox::with_change(name);
        assert_eq!(told(&change), expected, "{name}");
        let hazards = Vec::from_iter(expected.split(' ').skip(1));
        for form in ["human", "markdown"].into_iter().take(hazards.len() * 2) {
            let report = change.review(&format!("--format {form}")).stdout;
            for hazard in &hazards {
                let beside_its_change =
                    *hazard == "impossible" || report.contains(&format!("; {hazard}!"));
                assert!(report.contains(hazard) && beside_its_change, "{name}: {report}");
            }
        }
    }
}

#[test]
fn a_master_keeps_its_zone_while_the_spread_is_even() {
    let report = Sandbox::with_change("cp-zone-removed").review("").exits(1).stdout;
    assert!(report.contains("zone east-2 to east-1 on 1 machine: rolls the control plane\n    master: demo-x7k2p-master-1\n"), "{report}");
    assert_eq!(report.matches("~ zone ").count(), 1, "{report}");

    let reordered = Sandbox::with_change("cp-zones-reordered");
    reordered.shell("capvgen generate before && cp -R before/openshift before/gitops before/.capvgen.lock after").ok();
    reordered.run("diff after").exits(1).says("Changes that touch no VM.");
}

#[test]
fn each_hazard_is_raised_when_it_holds_and_not_otherwise() {
    let fixed = |keys: &str| format!("{{name: app, replicas: 2, {STATIC}, {keys}}}");
    let evicting = "taints: [{key: a, effect: NoExecute}]";
    let big_masters = "{name: master, platform: {vsphere: {cpus: 8}}}";
    let rows = [
        ("", fixed(""), fixed(evicting), "new-machines-only evicts-pods"),
        ("", fixed(evicting), fixed(""), "new-machines-only"),
        ("", "name: app".into(), format!("{{name: app, {evicting}}}"), "new-machines-only"),
        (
            "install: upi",
            "name: app".into(),
            format!("{{name: app, {evicting}}}"),
            "in-place evicts-pods",
        ),
        ("install: upi", "name: master".into(), big_masters.into(), "restarts-vm risks-quorum"),
        (
            "controlPlaneMachineSet: none",
            "name: master".into(),
            big_masters.into(),
            "new-vm risks-quorum",
        ),
        (
            "controlPlaneMachineSet: on-delete",
            "name: master".into(),
            big_masters.into(),
            "new-vm risks-quorum",
        ),
        ("", "name: master".into(), big_masters.into(), "rolls-control-plane"),
        (
            "",
            fixed(""),
            fixed("platform: {vsphere: {dataDisks: [{name: a, sizeGiB: 9}]}}"),
            "new-vm",
        ),
        ("", fixed(""), fixed("topology: {template: other}"), "new-machines-only not-in-cluster"),
        (
            "",
            "name: app".into(),
            "{name: app, autoscaling: {minReplicas: 3, maxReplicas: 9}}".into(),
            "in-place",
        ),
    ];
    for (project, old, new, expected) in rows {
        assert_eq!(
            told(&Sandbox::with_pools(project, &old, &new)),
            expected,
            "{project}: {old} to {new}"
        );
    }
}

#[test]
fn the_last_node_that_can_run_the_routers_is_guarded() {
    let change = |new: &str| {
        let change = Sandbox::with_pools("", "name: master", new);
        for side in ["before", "after"] {
            change.edit(&format!("{side}/install-config.yaml"), "replicas: 0", "replicas: 3");
        }
        told(&change)
    };
    let gone = "{name: worker, replicas: 0}\n---\n";
    let taint = "taints: [{key: a, effect: NoSchedule}]";
    assert_eq!(change("{name: worker, replicas: 1}"), "deletes-vm");
    assert_eq!(change("{name: worker, replicas: 0}"), "deletes-vm no-routers");
    assert_eq!(change(&format!("{gone}{{name: app, {taint}}}")), "deletes-vm no-routers");
    assert_eq!(
        change(&format!(
            "{gone}{{name: app, {taint}, labels: {{node-role.kubernetes.io/infra: ''}}}}"
        )),
        "deletes-vm"
    );
}

#[test]
fn the_hosts_that_a_reshuffle_prints_keep_every_machine_in_its_zone() {
    let listed = String::from_iter((40..44).map(|last| {
        format!("\n- networkDevice: {{ipAddrs: [192.168.10.{last}/24], gateway: 192.168.10.1}}")
    }));
    let ranged = STATIC.replace(", nameservers", "\nnameservers");
    for (addresses, own_hosts) in [(ranged.as_str(), ""), ("", &*format!("hosts:{listed}"))] {
        let pool = |zones: &str| {
            format!(
                "name: app\nreplicas: 4\n{addresses}\nplatform: {{vsphere: {{zones: [{zones}]}}}}\n"
            )
        };
        let (old, new) = (pool("east-1, east-2"), pool("east-1, east-2, east-3"));
        let change = Sandbox::with_pools("", &(old + own_hosts), &(new.clone() + own_hosts));
        let report = change.review("--format json").json();
        assert_eq!(codes(&report), BTreeSet::from(["reshuffles"]));
        let (_, hosts) =
            report["hazards"][0]["message"].as_str().unwrap().split_once('\n').unwrap();
        change.write("after/pools.yaml", new + hosts);
        change.review("").exits(1).says("Changes that touch no VM.");
    }
}

#[test]
fn what_no_running_cluster_can_do_is_impossible_and_its_script_calls_nothing() {
    let edits = [
        ("baseDomain: example.com", "baseDomain: example.org"),
        ("{name: demo}", "{name: demo2}"),
        ("apiVersion: v1", "apiVersion: v1\nfips: true"),
        ("[192.168.10.5]", "[192.168.10.7]"),
    ];
    for (from, to) in edits {
        let change = Sandbox::with_pools("", "name: app", "{name: app, replicas: 6}");
        change.edit("after/install-config.yaml", from, to);
        assert!(told(&change).contains("impossible"), "{to}: {}", change.review("").both());
        change.assert_script_is_refused("");
    }

    let change = Sandbox::with_change("second-vcenter");
    for side in ["before", "after"] {
        change.edit(
            &format!("{side}/capvgen.yaml"),
            "openshift: 4.22",
            "openshift: 4.22\nupgradedTo: 4.23",
        );
        change.edit(
            &format!("{side}/install-config.yaml"),
            "apiVersion: v1",
            "apiVersion: v1\nfeatureSet: TechPreviewNoUpgrade",
        );
    }
    assert_eq!(told(&change), "new-vm not-in-cluster");
}

#[test]
fn changing_who_looks_after_the_machines_touches_no_vm_and_hides_no_other_change() {
    let pools = format!("{{name: app, replicas: 2, {STATIC}}}\n---\nname: web\n---\n");
    for key in ["install: upi", "controlPlaneMachineSet: none", "unmanaged: [app, web, master]"] {
        for side in ["before", "after"] {
            let change = Sandbox::with_pools(
                "",
                &format!("{pools}name: master"),
                &format!("{pools}name: master"),
            );
            change.edit(
                &format!("{side}/capvgen.yaml"),
                "openshift:",
                &format!("{key}\nopenshift:"),
            );
            assert_eq!(told(&change), "in-place", "{key} in {side}");
            change.write(
                "after/pools.yaml",
                format!("{pools}{{name: master, platform: {{vsphere: {{cpus: 8}}}}}}"),
            );
            assert!(told(&change).starts_with("rolls-control-plane"), "{key} in {side}");
        }
    }
}

#[test]
fn the_last_router_node_is_lost_with_its_infra_label() {
    let pools = |labels: &str| {
        let taint = "taints: [{key: infra, effect: NoSchedule}]";
        format!("{{name: worker, replicas: 2, {taint}, labels: {{{labels}}}}}")
    };
    let change = Sandbox::with_pools("", &pools("node-role.kubernetes.io/infra: ''"), &pools(""));
    // With no workers at the install, the control plane would take the routers.
    for side in ["before", "after"] {
        change.edit(&format!("{side}/install-config.yaml"), "replicas: 0", "replicas: 2");
    }
    change.review("--fail-on no-routers").exits(5);
}
