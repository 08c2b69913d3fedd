//! What the chosen release, or the chosen API version, does not allow.

use super::Subject;
use crate::diagnostic::{Code, Place, Report};
use crate::model::{ApiVersion, Feature, Release, Support};

/// Only a warning, because gates open within a release.
pub fn gates_are_open(subject: &Subject<'_>, report: &mut Report) {
    let release = subject.plan.release;
    let config = subject.config;
    if config.feature_set.is_bad() || !config.feature_gates.is_sound() {
        return;
    }
    let closed = Feature::every().filter(|it| release.support(*it) == Support::Gated);
    for feature in closed.filter(|feature| !config.opens(*feature)) {
        if let Some((what, place)) = first_use(feature, subject) {
            let gate = feature.gate();
            let message = format!("{what} need the feature gate `{gate}` in OpenShift {release}");
            let help = format!(
                "set `featureSet: TechPreviewNoUpgrade`, or `CustomNoUpgrade` with \
                 `featureGates: [{gate}=true]`; either rules out upgrades"
            );
            report.add(Code::FeatureGate, place, message, help);
        }
    }
}

fn first_use(feature: Feature, subject: &Subject<'_>) -> Option<(&'static str, Place)> {
    let mut domains = subject.vsphere.failure_domains.iter();
    match feature {
        Feature::SeveralVCenters => {
            Some(("several vCenters", subject.vsphere.vcenters.get(1)?.place))
        }
        Feature::SeveralNetworks => {
            let domain = domains.find(|domain| domain.topology.networks.len() > 1)?;
            Some(("several networks", domain.topology.networks.place))
        }
        Feature::DataDisks => {
            let platform = subject.platforms().find(|platform| !platform.data_disks.is_empty())?;
            Some(("data disks", platform.data_disks.place))
        }
        Feature::HostGroups => {
            let place = domains.find_map(|domain| {
                let types = domain.zone_type.placed().or(domain.region_type.placed());
                types.map(|it| it.1).or(domain.topology.host_group.placed().map(|it| it.1))
            })?;
            Some(("zone types and host groups", place))
        }
        // It changes the output, and no field asks for it.
        Feature::IpamV1Beta2 => None,
    }
}

pub fn single_node_is_supported(subject: &Subject<'_>, report: &mut Report) {
    let release = subject.plan.release;
    let replicas = subject.plan.control_plane.replicas;
    let place = replicas.place().filter(|_| replicas.value == 1);
    if let Some(place) = place.filter(|_| !release.traits().single_node) {
        let last = Release::all().filter(|it| it.traits().single_node).last().unwrap_or(release);
        let message =
            format!("OpenShift {release} refuses a control plane of one machine on vSphere");
        let help =
            format!("use 3, or choose OpenShift {last} if that is the release that you install");
        report.add(Code::SingleNode, place, message, help);
    }
}

pub fn v1beta2_can_express_the_plan(subject: &Subject<'_>, report: &mut Report) {
    if subject.plan.api_version != ApiVersion::V1Beta2 {
        return;
    }
    let written = subject
        .plan
        .pools()
        .filter(|it| it.cluster_api_set(&subject.plan.sets).is_some() && !it.machines.is_empty());
    for place in
        written.map(|pool| pool.size.cpus).filter(|it| it.value < 2).filter_map(|it| it.place())
    {
        let message = "a v1beta2 VSphereMachine cannot have one CPU";
        report.add(Code::NotInV1Beta2, place, message, "use 2 or more, or the API version v1beta1");
    }
}
