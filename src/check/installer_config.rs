//! Compares a config with the one in the installer's state.
//!
//! The installer has written its other manifests from that one, such as the Infrastructure with its
//! failure domains. Only the pools' counts, sizes and places may differ, since every file that those
//! reach is ours to write.

use std::collections::BTreeSet;

use crate::diagnostic::{Code, FieldPath, Place, Report, Step};
use crate::input::config::{Exposure, Leaf};
use crate::model::{DomainType, Set, is_stand_in, last_segment};
use crate::plan::{Network, Plan, Subnet, Vip, Zone};

/// A config, as its plan and as its values.
pub struct Config<'a> {
    pub plan: &'a Plan,
    pub leaves: &'a [Leaf],
}

/// The values under these keys are compared as they are written. The installer fills in, renames or
/// expands the others, which are therefore compared by their plans.
const AS_WRITTEN: [&[&str]; 24] = [
    &["additionalTrustBundle"],
    &["additionalTrustBundlePolicy"],
    &["capabilities"],
    &["cpuPartitioningMode"],
    &["featureGates"],
    &["featureSet"],
    &["fips"],
    &["imageContentSources"],
    &["imageDigestSources"],
    &["pki"],
    &["proxy"],
    &["sshKey"],
    &["controlPlane", "diskSetup"],
    &["controlPlane", "hyperthreading"],
    &["compute", "diskSetup"],
    &["compute", "hyperthreading"],
    &["bootstrapInPlace"],
    &["networking", "clusterNetworkMTU"],
    &["networking", "ovnKubernetesConfig"],
    &["platform", "vsphere", "clusterOSImage"],
    &["platform", "vsphere", "diskType"],
    &["platform", "vsphere", "dnsRecordsType"],
    &["platform", "vsphere", "loadBalancer"],
    &["platform", "vsphere", "nodeNetworking"],
];

pub fn differs_only_in_pools(
    ours: &Config<'_>,
    installed: &Config<'_>,
    state: Place,
    report: &mut Report,
) {
    let mut fields = planned_differences(ours.plan, installed.plan);
    fields.extend(written_differences(ours.leaves, installed.leaves));
    for field in fields {
        let message = format!(
            "`{field}` differs from the config that the installer made this folder from, and its other manifests keep the old value"
        );
        let help = "undo the change; or run `openshift-install create manifests` with this config in a fresh folder";
        let place = report.sources.field(ours.plan.name_place, &field);
        report
            .add(Code::InstallerConflict, place, message, help)
            .related(state, "the installer's state");
    }
}

fn path_of(keys: &[&'static str]) -> FieldPath {
    keys.iter().map(|key| Step::Key((*key).into())).collect()
}

fn planned_differences(ours: &Plan, theirs: &Plan) -> Vec<FieldPath> {
    fn subnets(list: &[Subnet]) -> Vec<ipnet::IpNet> {
        list.iter().map(|subnet| subnet.net).collect()
    }
    fn vips(list: &[Vip]) -> Vec<std::net::IpAddr> {
        list.iter().map(|vip| vip.addr).collect()
    }
    fn pods(plan: &Plan) -> Vec<(ipnet::IpNet, Option<u64>)> {
        plan.networks.pods.iter().map(|pods| (pods.subnet.net, pods.host_prefix)).collect()
    }
    fn servers(plan: &Plan) -> Vec<(&str, Option<u64>, BTreeSet<&str>)> {
        let vcenters = plan.vcenters.iter().map(|vcenter| {
            let datacenters = vcenter.datacenters.iter().map(|(name, _)| last_segment(name));
            (vcenter.server.as_str(), vcenter.port, datacenters.collect())
        });
        vcenters.collect()
    }
    fn logins(plan: &Plan) -> Vec<[&str; 2]> {
        let logins = plan.vcenters.iter().filter_map(|vcenter| vcenter.login.as_ref());
        logins.map(|(user, password)| [user.expose(), password.expose()]).collect()
    }
    let (new, old) = (&ours.networks, &theirs.networks);
    let networking = |key| path_of(&["networking", key]);
    let vsphere = |key| path_of(&["platform", "vsphere", key]);
    // A config in git often has a stand-in for the login, which matters only if it is written out.
    let writes_other_login =
        ours.sets.contains(&Set::Credentials) && logins(ours) != logins(theirs);
    let compared = [
        (networking("machineNetwork"), subnets(&new.machines) != subnets(&old.machines)),
        (networking("serviceNetwork"), subnets(&new.services) != subnets(&old.services)),
        (networking("clusterNetwork"), pods(ours) != pods(theirs)),
        (networking("networkType"), new.is_ovn != old.is_ovn),
        (vsphere("apiVIPs"), vips(&new.api_vips) != vips(&old.api_vips)),
        (vsphere("ingressVIPs"), vips(&new.ingress_vips) != vips(&old.ingress_vips)),
        (vsphere("vcenters"), servers(ours) != servers(theirs) || writes_other_login),
        (vsphere("failureDomains"), ours.zones.len() != theirs.zones.len()),
        (path_of(&["osImageStream"]), ours.os_stream != theirs.os_stream),
    ];
    let mut fields: Vec<FieldPath> =
        compared.into_iter().filter(|(_, differs)| *differs).map(|(field, _)| field).collect();
    if ours.zones.len() == theirs.zones.len() {
        for (index, (new, old)) in ours.zones.iter().zip(&theirs.zones).enumerate() {
            let domain = vsphere("failureDomains").with(Step::Index(index));
            for keys in zone_differences(new, old) {
                fields.push(keys.iter().fold(domain.clone(), |path, key| path.with_key(*key)));
            }
        }
    }
    fields
}

fn zone_differences(new: &Zone, old: &Zone) -> Vec<&'static [&'static str]> {
    fn networks(zone: &Zone) -> Vec<&str> {
        zone.networks.iter().map(Network::bare_name).collect()
    }
    fn host_group(zone: &Zone) -> Option<(&str, DomainType)> {
        zone.host_group.as_ref().map(|group| (group.name.as_str(), group.region_type))
    }
    // A default template follows from the zone's name, which is compared already.
    let names_a_template = new.template_place.is_some() || old.template_place.is_some();
    let compared: [(&[&str], bool); 13] = [
        (&["name"], new.name != old.name),
        (&["region"], new.region != old.region),
        (&["zone"], new.zone != old.zone),
        (&["server"], new.server != old.server),
        (&["topology", "datacenter"], new.datacenter.path != old.datacenter.path),
        (&["topology", "computeCluster"], new.cluster != old.cluster),
        (&["topology", "datastore"], new.datastore != old.datastore),
        (&["topology", "folder"], new.folder.path != old.folder.path),
        (&["topology", "resourcePool"], new.resource_pool != old.resource_pool),
        (&["topology", "template"], names_a_template && new.template != old.template),
        (&["topology", "networks"], networks(new) != networks(old)),
        (&["topology", "tagIDs"], new.tag_ids != old.tag_ids),
        (&["topology", "hostGroup"], host_group(new) != host_group(old)),
    ];
    compared.into_iter().filter(|(_, differs)| *differs).map(|(keys, _)| keys).collect()
}

/// Returns the first value that differs under each of the keys.
fn written_differences(ours: &[Leaf], theirs: &[Leaf]) -> Vec<FieldPath> {
    let first_difference = |keys: &&[&'static str]| {
        let is_compared = |leaf: &&Leaf| {
            leaf.path.keys().take(keys.len()).eq(keys.iter().copied())
                && leaf.exposure != Exposure::Secret
                && !leaf.is_default()
        };
        let [ours, theirs] =
            [ours, theirs].map(|leaves| Vec::from_iter(leaves.iter().filter(is_compared)));
        let lacks = |leaves: &[&Leaf], leaf: &Leaf| {
            !leaves.iter().any(|other| other.path == leaf.path && other.value == leaf.value)
        };
        let stands_in = |leaf: &Leaf| {
            leaf.exposure == Exposure::Hidden && leaf.value.as_str().is_some_and(is_stand_in)
        };
        let changed = ours.iter().find(|leaf| lacks(&theirs, leaf) && !stands_in(leaf));
        // A key or a certificate may be left out of a config that is kept in git.
        let removed =
            theirs.iter().find(|leaf| leaf.exposure == Exposure::Public && lacks(&ours, leaf));
        let is_unfilled = ours.iter().any(|leaf| stands_in(leaf));
        Some(changed.or(if is_unfilled { None } else { removed })?.path.clone())
    };
    AS_WRITTEN.iter().filter_map(first_difference).collect()
}
