//! A review names each of one or two edits of a project, whatever the other is.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::seeded;
use crate::common::*;

/// Each line has a file and a key, the new value, and what the review must then show. A key marked
/// with `!` is edited only in a project that has it. Of two edits with one tag after `#`, the second
/// would undo or outweigh the first, so they are not made together.
const EDITS: &str = "
config/baseDomain | other.example | other.example
config/metadata/name | renamed | renamed
config/fips | true | fips
config/sshKey | ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl | sshKey
config/pullSecret | '{\"auths\": {\"a\": {\"auth\": \"YTpi\"}}}' | pullSecret
config/proxy/httpProxy | http://squid:3128 | squid
config/capabilities/baselineCapabilitySet | v4.16 | v4.16
config/cpuPartitioningMode | AllNodes | AllNodes
config/imageDigestSources | [{source: quay.io/a, mirrors: [mirror.example.com/a]}] | mirror.example.com
config/networking/machineNetwork/0/cidr | 10.0.0.0/17 | 10.0.0.0/17
config/networking/serviceNetwork | [172.31.0.0/16] | 172.31.0.0
config/networking/clusterNetwork | [{cidr: 10.132.0.0/14, hostPrefix: 24}] | 10.132.0.0
config/networking/clusterNetworkMTU | 1311 | 1311
config/controlPlane/hyperthreading | Disabled | hyperthreading
config/controlPlane/platform/vsphere/memoryMB | 20004 | 20004
config/controlPlane/platform/vsphere/cpus | 36 | 36
config/compute/0/platform/vsphere/memoryMB | 20008 | 20008
config/compute/0/platform/vsphere/osDisk/diskSizeGB | 251 | 251
config/compute/0/replicas | 9 | worker-8 or replicas
vsphere/defaultMachinePlatform/osDisk/diskSizeGB | 252 | 252
vsphere/apiVIPs/0 | 10.0.0.77 | 10.0.0.77
vsphere/ingressVIPs/0 | 10.0.0.78 | 10.0.0.78
vsphere/diskType | eagerZeroedThick | eagerZeroedThick
vsphere/loadBalancer/type | UserManaged | UserManaged
vsphere/vcenters/0/password | another-password | password
vsphere/vcenters/0/port | 8443 | 8443
vsphere/vcenters/0/datacenters | [dc, spare-dc] | spare-dc
vsphere/failureDomains/0/region | new-region | new-region
vsphere/failureDomains/0/zone | new-zone | new-zone
vsphere/failureDomains/0/topology/computeCluster | /dc/host/new-cluster | new-cluster # pool
vsphere/failureDomains/0/topology/datastore | new-store | new-store
vsphere/failureDomains/0/topology/networks | [new-net] | new-net
vsphere/failureDomains/0/topology/folder | /dc/vm/new-folder | new-folder
vsphere/failureDomains/0/topology/resourcePool | /dc/host/c0/Resources/new-pool | new-pool # pool
vsphere/failureDomains/0/topology/template | /dc/vm/new-template | new-template
vsphere/failureDomains/0/topology/tagIDs | ['urn:vmomi:InventoryServiceTag:5736bf56-49f5-4667-b38c-b97e09dc9578:GLOBAL'] | 5736bf56
vsphere/failureDomains/3/name | spare-renamed | spare-renamed
vsphere/failureDomains/3/topology/datastore | spare-store | spare-store
master/labels | {memoryMiB: on-masters} | on-masters
master/platform/vsphere/coresPerSocket | 2 | cores per socket or coresPerSocket
master/platform/vsphere/zones | [fd-2, fd-1, fd-0] | fd-2, fd-1, fd-0
master/nameservers! | [10.0.0.53] | 10.0.0.53
worker/platform/vsphere/zones | [fd-1, fd-0] | fd-1, fd-0
worker/taints | [{key: on-workers, effect: NoSchedule}] | on-workers
worker/addresses/0/gateway! | 10.0.0.254 | 10.0.0.254
infra/replicas! | 7 | infra-6 or db-6 or replicas
infra/retired | [40] | 40
infra/namePrefix | db- | db-
infra/autoscaling/minReplicas! | 5 | minimum
infra/autoscaling/maxReplicas! | 33 | maximum
infra/machineSets/0/name! | first-renamed | first-renamed
infra/machineSets/0/zone! | fd-2 | fd-2
infra/machineSets/0/replicas! | 17 | 17
infra/machineSets/1/autoscaling/maxReplicas! | 41 | 41
infra/machineSets/1/autoscaler | scale-second | scale-second
infra/topology/datastore | own-store | own-store
infra/topology/networks | [own-net, second-net] | second-net
infra/topology/folder | own-folder | own-folder
infra/topology/template | own-template | own-template
infra/topology/tagIDs | ['urn:vmomi:InventoryServiceTag:6736bf56-49f5-4667-b38c-b97e09dc9578:GLOBAL'] | 6736bf56
infra/platform/vsphere/cpus | 44 | 44
infra/platform/vsphere/memoryMB | 20012 | 20012
infra/platform/vsphere/dataDisks | [{name: scratch, sizeGiB: 10}] | scratch
infra/hosts/0/name | pet | pet
infra/hosts/1/failureDomain | fd-0 | fd-0 or zones
infra/hosts/0/networkDevice/ipAddrs! | [10.0.3.99/16] | 10.0.3.99
infra/hosts/0/networkDevice/gateway! | 10.0.0.253 | 10.0.0.253
infra/hosts/0/networkDevice/nameservers! | [10.0.0.54] | 10.0.0.54
infra/addresses/0/ranges! | [10.0.3.10-10.0.3.222] | 10.0.3.222
infra/addresses/0/prefix! | 18 | 18
infra/addresses/0/gateway! | 10.0.0.252 | 10.0.0.252
infra/addresses/1/interface! | ens256 | ens256
infra/addresses/1/ranges! | [10.9.0.20-10.9.0.99] | 10.9.0.20
infra/macRanges/0! | 0050.5600.0d00-0050.5600.0dff | 00:50:56:00:0d:00
infra/hosts/0/macAddresses | [0050.5600.0e00, 0050.5600.0e01] | 00:50:56:00:0e:01
infra/addressing | dhcp | dhcp
infra/antiAffinity | true | antiAffinity
infra/nameservers! | [10.0.0.55] | 10.0.0.55
infra/labels | {deviceName: on-nodes} | on-nodes
infra/machineLabels | {resources: on-machines} | on-machines
infra/taints | [{key: reserved, value: for-infra, effect: NoExecute}] | for-infra
infra/machineRole | storage-role | storage-role
infra/userDataSecret | other-ignition | other-ignition
infra/provisionedBy | user | provisionedBy
infra/deletePolicy | Newest | Newest
infra/addressesFromPools | [{group: ipam.example.com, resource: IPPool, name: claimed-from}] | claimed-from
infra/patch | {metadata: {labels: {patched: on-the-object}}} | on-the-object or patch
infra/patch/spec | {template: {spec: {providerSpec: {value: {snapshot: golden}}}}} | golden or patch # infra/patch
infra/machineSets/0/patch | {spec: {template: {spec: {providerSpec: {value: {futureField: 1}}}}}} | futureField or patch
infra/hosts/0/patch | {spec: {providerSpec: {value: {futureField: 1}}}} | futureField
infra/hosts/0/platform | {vsphere: {memoryMB: 20016}} | 20016
infra/hosts/1/topology | {datastore: moved-store} | moved-store
master/patch | {spec: {template: {machines_v1beta1_machine_openshift_io: {spec: {providerSpec: {value: {futureField: 1}}}}}}} | futureField
project/loadBalancer | 10.0.0.4 | 10.0.0.4
project/bootstrapComplete | true | bootstrapComplete
project/upgradedTo | 4.23 | upgradedTo
project/controlPlaneMachineSet | on-delete | on-delete
project/openshift | 4.21 | 4.21
project/infraID | demo-b4n8w | b4n8w
project/include | [all, gitops, credentials] | credentials
project/apiVersion | v1beta2 | v1beta2
project/namespace | elsewhere | elsewhere
project/output | built | built
project/unmanaged | [ControlPlaneMachineSet] | unmanaged
project/install | upi | upi
project/failOn | [risks-quorum] | failOn
project/agentConfig | {minimalISO: true} | agentConfig
project/strict | true | strict
project/allow/- | uneven-memory | uneven-memory
";

/// These keys of a pool or a project decide nothing themselves: they name it, or name other files,
/// or take effect only in the config's own pools.
const WITHOUT_EDIT: &str = "name architecture hyperthreading diskSetup fencing management extends configBase installConfig hostTable machinePools context";

/// The ways in which the pool `infra` can count its machines.
const INFRA_POOLS: [&str; 7] = [
    "{provisionedBy: user, hosts: [{}, {}], topology: {networks: [net, nfs]}, nameservers: [10.0.0.2],
      macRanges: [0050.5600.0a00-0050.5600.0aff, 0050.5600.0b00-0050.5600.0bff],
      addresses: [{ranges: [10.0.3.10-10.0.3.99], prefix: 16, gateway: 10.0.0.1},
                  {network: nfs, interface: ens224, ranges: [10.9.0.10-10.9.0.99], prefix: 24}]}",
    "{replicas: 2}",
    "{autoscaling: {minReplicas: 3, maxReplicas: 9}}",
    "{machineSets: [{name: first, zone: fd-0, replicas: 1}, {name: second, zone: fd-1, autoscaling: {minReplicas: 1, maxReplicas: 3}}]}",
    "{replicas: 2, nameservers: [10.0.0.2], addresses: [{ranges: [10.0.3.10-10.0.3.99], prefix: 16, gateway: 10.0.0.1}]}",
    "{replicas: 0, nameservers: [10.0.0.2], addresses: [{ranges: [10.0.3.10-10.0.3.99], prefix: 16, gateway: 10.0.0.1}]}",
    "{hosts: [{networkDevice: {ipAddrs: [10.0.3.10/16], gateway: 10.0.0.1, nameservers: [10.0.0.2]}},
              {networkDevice: {ipAddrs: [10.0.3.11/16], gateway: 10.0.0.1, nameservers: [10.0.0.2]}}]}",
];

#[derive(Clone, Copy, Debug)]
struct Edit {
    key: &'static str,
    value: &'static str,
    shown: &'static str,
    tag: &'static str,
}

fn edits() -> Vec<Edit> {
    let parse = |line: &'static str| {
        let (line, tag) = line.split_once(" # ").unwrap_or((line, ""));
        let [key, value, shown] = Vec::from_iter(line.split(" | ")).try_into().unwrap();
        Edit { key, value, shown, tag: if tag.is_empty() { key } else { tag } }
    };
    EDITS.trim().lines().map(parse).collect()
}

/// Every file of a project, under the names that the edits use. No pool uses the last zone.
fn project(infra: usize, is_static: bool, workers: u8) -> Value {
    let domain = |index: usize| {
        let topology = json!({"datacenter": "dc", "computeCluster": format!("/dc/host/c{index}"), "datastore": "store", "networks": ["net"]});
        json!({"name": format!("fd-{index}"), "region": "r", "zone": format!("z{index}"), "server": "vc.example.com", "topology": topology})
    };
    let in_zones = json!({"vsphere": {"zones": ["fd-0", "fd-1", "fd-2"]}});
    let mut files = json!({
        "config": {
            "apiVersion": "v1", "baseDomain": "example.com", "metadata": {"name": "demo"},
            "networking": {"machineNetwork": [{"cidr": "10.0.0.0/16"}]},
            "controlPlane": {"name": "master", "platform": in_zones},
            "compute": [{"name": "worker", "replicas": workers, "platform": in_zones}],
        },
        "vsphere": {
            "apiVIPs": ["10.0.0.5"], "ingressVIPs": ["10.0.0.6"],
            "vcenters": [{"server": "vc.example.com", "user": "me@vsphere.local", "password": "first-password", "datacenters": ["dc"]}],
            "failureDomains": Vec::from_iter((0..4).map(domain)),
        },
        "master": {"name": "master"},
        "worker": {"name": "worker"},
        "infra": yaml(INFRA_POOLS[infra]),
        "project": {"openshift": "4.22", "infraID": "demo-x7k2p", "machinePools": ["pools.yaml"], "include": ["all", "gitops"], "allow": ["mixed-addressing", "undone-by-set"]},
    });
    files["infra"]["name"] = "infra".into();
    if files["infra"]["machineSets"].is_null() {
        files["infra"]["platform"] = in_zones;
    }
    for (pool, subnet) in
        [("master", 1), ("worker", 2)].into_iter().take(2 * usize::from(is_static))
    {
        let range = format!("10.0.{subnet}.10-10.0.{subnet}.99");
        files[pool]["addresses"] =
            json!([{"ranges": [range], "prefix": 16, "gateway": "10.0.0.1"}]);
        files[pool]["nameservers"] = json!(["10.0.0.2"]);
    }
    files
}

impl Edit {
    /// Returns `None` if the project has no place for the edit.
    fn make(self, files: &mut Value) -> Option<()> {
        let mut slot = files;
        for step in self.key.trim_end_matches('!').split('/') {
            slot = match step.parse::<usize>() {
                Ok(index) => slot.get_mut(index)?,
                Err(_) if step == "-" => {
                    slot.as_array_mut()?.push(Value::Null);
                    slot.as_array_mut()?.last_mut()?
                }
                Err(_) if self.key.ends_with('!') => slot.get_mut(step)?,
                Err(_) => &mut slot[step],
            };
        }
        *slot = yaml(self.value);
        Some(())
    }
}

fn write(sandbox: &Sandbox, folder: &str, files: &Value) {
    let mut config = files["config"].clone();
    config["platform"] = json!({"vsphere": files["vsphere"]});
    let pools = ["master", "worker", "infra"].map(|pool| files[pool].to_string());
    sandbox.write(&format!("{folder}/install-config.yaml"), config.to_string());
    sandbox.write(&format!("{folder}/pools.yaml"), pools.join("\n---\n"));
    sandbox.write(&format!("{folder}/capvgen.yaml"), files["project"].to_string());
}

/// The effects that touch a VM or are refused, in the objects and the settings of a JSON report.
fn worst_effect(report: &Value) -> Option<&'static str> {
    let entries =
        || ["changes", "settings"].into_iter().flat_map(|list| report[list].as_array().unwrap());
    let ranked = ["deletes-vm", "rolls-control-plane", "new-vm", "refused", "new-machines-only"];
    ranked.into_iter().find(|effect| entries().any(|entry| entry["effect"] == *effect))
}

/// Checks the review of these edits. Returns `None` if they do not give a valid project.
fn review(old: &Value, edits: &[Edit]) -> Option<()> {
    let (sandbox, mut new) = (Sandbox::new(), old.clone());
    edits.iter().try_for_each(|edit| edit.make(&mut new))?;
    write(&sandbox, "old", old);
    write(&sandbox, "new", &new);
    let run = sandbox.run("diff new --against old");
    if run.code == Some(3) {
        return None;
    }
    for edit in edits {
        let is_named = edit.shown.split(" or ").any(|text| run.stdout.contains(text));
        assert!(is_named, "{edit:?} is lost among {edits:?} in {old}:\n{}", run.both());
    }

    let effect_with = |flags: &str| {
        let run = sandbox.run(&format!("diff new --against old --format json {flags}"));
        (run.code != Some(3)).then(|| worst_effect(&run.json()))
    };
    let effect = effect_with("");
    // A project that becomes a management cluster's is another cluster in the sets of Cluster API.
    if new["project"]["apiVersion"].is_null() && new["project"]["namespace"].is_null() {
        for narrowed in ["--include cluster", "--include gitops"].map(effect_with) {
            assert!(
                narrowed.is_none() || narrowed == effect,
                "{narrowed:?}, {effect:?}: {edits:?} in {old}:\n{}",
                run.stdout
            );
        }
    }
    Some(())
}

#[test]
fn every_key_of_a_pool_and_a_project_has_an_edit() {
    let edited: BTreeSet<&str> =
        edits().iter().flat_map(|edit| edit.key.split(['/', '!']).nth(1)).collect();
    let schema = |name: &str| yaml(&read(repository(&format!("schemas/{name}.json"))));
    for keys in
        [&schema("project")["properties"], &schema("machine-pool")["anyOf"][0]["properties"]]
    {
        for key in keys.as_object().unwrap().keys() {
            assert!(
                edited.contains(&**key) || WITHOUT_EDIT.split(' ').any(|idle| idle == key),
                "{key}"
            );
        }
    }
}

#[test]
fn every_edit_is_valid_and_named_in_some_project() {
    let unused = Vec::from_iter(edits().into_iter().filter(|edit| {
        let mut projects = [true, false].into_iter().flat_map(|is_static| {
            (0..INFRA_POOLS.len()).rev().map(move |infra| project(infra, is_static, 3))
        });
        !projects.any(|old| review(&old, &[*edit]).is_some())
    }));
    assert!(unused.is_empty(), "{unused:#?}");
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn a_review_names_each_edit_and_gives_it_one_effect_in_any_sets(
        (infra, is_static, workers) in (0..INFRA_POOLS.len(), any::<bool>(), 0..4u8),
        chosen in prop::sample::subsequence(edits(), 2),
        is_alone in prop::bool::weighted(0.1),
    ) {
        prop_assume!(chosen[0].tag != chosen[1].tag);
        let chosen = &chosen[usize::from(is_alone)..];
        prop_assume!(review(&project(infra, is_static, workers), chosen).is_some());
    }
}
