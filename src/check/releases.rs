//! What the chosen release, or the chosen API version, does not allow.

use std::collections::BTreeSet;

use super::Subject;
use crate::diagnostic::{Code, Place, Report, words};
use crate::input::config::Pool;
use crate::input::config::options::{DnsRecords, Management};
use crate::model::{ApiVersion, Feature, Release, Support};

/// A closed gate is only a warning, since a patch release may open it. The gate of a developer
/// preview stays closed, and so is an error.
pub fn features_are_enabled(subject: &Subject<'_>, report: &mut Report) {
    let (plan, config) = (subject.plan, subject.config);
    if config.feature_set.is_bad() || !config.feature_gates.is_sound() {
        return;
    }
    for feature in Feature::every() {
        let release =
            if feature.comes_with_an_upgrade() { plan.running_release } else { plan.release };
        if config.enables(feature, release) {
            continue;
        }
        let Some((what, place)) = first_use(feature, subject) else { continue };
        let (gate, support) = (feature.gate(), release.support(feature));
        if support == Support::Refused {
            let message = format!("OpenShift {release} refuses {what}");
            let help = "do without, or choose a release that has this";
            report
                .add(Code::Unsupported, place, message, help)
                .decides_output(matches!(feature, Feature::SeveralNetworks));
            continue;
        }
        let open_in = Release::all().find(|other| other.support(feature) == Support::Open);
        let upgrade = if feature.comes_with_an_upgrade() {
            ", or upgrade to it and set `upgradedTo`"
        } else {
            ""
        };
        let help = match support {
            Support::Open => format!(
                "`CustomNoUpgrade` starts with every gate off: add `{gate}=true` to `featureGates`"
            ),
            Support::DevPreview => format!(
                "remove it; or set `featureSet: DevPreviewNoUpgrade`, or `CustomNoUpgrade` with \
                 `featureGates: [{gate}=true]`"
            ),
            _ => format!(
                "{}set `featureSet: TechPreviewNoUpgrade`, or `CustomNoUpgrade` with \
                 `featureGates: [{gate}=true]`; either rules out upgrades",
                open_in
                    .map(|other| format!("install {other} or later{upgrade}; or "))
                    .unwrap_or_default(),
            ),
        };
        let message = format!("{what} need the feature gate `{gate}` in OpenShift {release}");
        let code =
            if support == Support::DevPreview { Code::Unsupported } else { Code::FeatureGate };
        report.add(code, place, message, help);
    }
}

fn first_use(feature: Feature, subject: &Subject<'_>) -> Option<(&'static str, Place)> {
    let mut domains = subject.vsphere.failure_domains.iter();
    match feature {
        Feature::StaticAddresses => {
            let hosts = &subject.vsphere.hosts;
            (!hosts.is_empty()).then_some(("static addresses", hosts.place))
        }
        Feature::SeveralVCenters => {
            Some(("several vCenters", subject.vsphere.vcenters.get(1)?.place))
        }
        Feature::SeveralNetworks => {
            let of_pools = subject.topologies_in_files().map(|topology| &topology.networks);
            let mut lists = domains.map(|domain| &domain.topology.networks).chain(of_pools);
            Some(("several networks", lists.find(|networks| networks.len() > 1)?.place))
        }
        Feature::DataDisks => {
            let platform = subject.platforms().find(|platform| !platform.data_disks.is_empty())?;
            Some(("data disks", platform.data_disks.place))
        }
        Feature::HostGroups => {
            let place = domains.find_map(|domain| {
                let types = domain.zone_type.placed().or(domain.region_type.placed());
                types.map(|(_, place)| place).or(domain.topology.host_group.given_place())
            })?;
            Some(("zone types and host groups", place))
        }
        Feature::NodeNetworking => {
            let block = &subject.vsphere.node_networking;
            block.is_given().then_some(("rules for node addresses", block.place))
        }
        Feature::DiskSetup => {
            let pool = subject.config.pools().find(|pool| !pool.disk_setup.is_empty())?;
            Some(("disk setups", pool.disk_setup.place))
        }
        Feature::DnsRecords => {
            let field = &subject.vsphere.dns_records_type;
            (field.get() == Some(&DnsRecords::External))
                .then_some(("external DNS records", field.place))
        }
        Feature::OsStreams => Some(("OS streams", subject.config.os_image_stream.given_place()?)),
        Feature::Pki => {
            subject.config.pki.is_given().then_some(("PKI settings", subject.config.pki.place))
        }
        Feature::ClusterApiControlPlane => cluster_api_management(&subject.config.control_plane),
        Feature::ClusterApiCompute => cluster_api_management(subject.config.workers()?),
        // No field asks for these gates.
        Feature::IpamV1Beta2 | Feature::VCentersAfterInstall => None,
    }
}

fn cluster_api_management(pool: &Pool) -> Option<(&'static str, Place)> {
    let is_used = pool.management.get() == Some(&Management::ClusterAPI);
    is_used.then_some(("pools that Cluster API manages", pool.management.place))
}

pub fn control_plane_count_is_supported(subject: &Subject<'_>, report: &mut Report) {
    if subject.is_for_the_agent() {
        return;
    }
    let (release, planned) = (subject.plan.release, subject.plan.control_plane.replicas);
    // The installer reads the config's own count, whatever a pool file makes of it.
    for replicas in [planned, subject.sources.control_plane.own_replicas()] {
        let (count, Some(place)) = (replicas.value, replicas.place()) else { continue };
        if replicas.is_guess {
            continue;
        }
        let is_planned = replicas.place() == planned.place();
        if (1..release.traits().least_control_plane).contains(&count) {
            let last =
                Release::all().filter(|other| other.traits().least_control_plane <= count).last();
            let has_workers = subject.plan.compute.iter().any(|pool| !pool.machines.is_empty());
            let may_be_taken = has_workers && release.traits().some_builds_take_one_master;
            let code = match count {
                1 if may_be_taken => Code::SingleMaster,
                1 => Code::SingleNode,
                _ => Code::ControlPlaneCount,
            };
            let machines = words::count(count as usize, "machine");
            let message =
                format!("OpenShift {release} refuses a control plane of {machines} on vSphere");
            let help = format!(
                "use 3, or choose OpenShift {} if that is the release that you install",
                last.unwrap_or(release)
            );
            // A count that a pool file overrides matters only to the installer.
            let is_refused = !is_planned && code != Code::SingleMaster;
            report
                .add(code, place, message, help)
                .decides_output(is_planned)
                .is_refused(is_refused);
        } else if is_planned && ![0, 1, 3, 5].contains(&count) && subject.has_active_set() {
            let message =
                format!("the cluster refuses a ControlPlaneMachineSet of {count} replicas");
            report
                .add(Code::ControlPlaneCount, place, message, "use 3 or 5")
                .unless_faulted([place]);
        }
    }
}

pub fn v1beta2_can_express_the_plan(subject: &Subject<'_>, report: &mut Report) {
    if subject.plan.api_version != ApiVersion::V1Beta2 {
        return;
    }
    let written =
        subject.plan.pools().filter(|pool| pool.cluster_api_set(&subject.plan.sets).is_some());
    let counts = written.flat_map(|pool| &pool.machines).map(|machine| machine.size.cpus);
    let places = counts.filter(|cpus| cpus.value < 2).filter_map(|cpus| cpus.place());
    for place in BTreeSet::from_iter(places) {
        let message = "a v1beta2 VSphereMachine cannot have one CPU";
        report.add(Code::NotInV1Beta2, place, message, "use 2 or more, or the API version v1beta1");
    }
}
