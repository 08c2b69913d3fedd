//! What the agent installer refuses in an install-config, and what it takes and then ignores.

use super::Subject;
use crate::diagnostic::{Code, Place, Report, words};
use crate::input::config::Unplaced;
use crate::input::config::options::Hyperthreading;
use crate::model::Install;
use crate::model::names::STAND_IN_VCENTER;
use crate::plan::{Plan, Pool};

/// The assisted service wants 128 addresses for each node's pods.
const LONGEST_IPV4_HOST_PREFIX: u64 = 25;

impl Subject<'_> {
    pub(super) fn is_for_the_agent(&self) -> bool {
        self.plan.install == Install::Agent
    }

    pub(super) fn has_no_platform(&self) -> bool {
        matches!(self.vsphere.unplaced, Some(Unplaced::NoPlatform(_)))
    }

    /// Whether the agent installer will count the node subnets itself.
    pub(super) fn agent_counts_node_subnets(&self) -> bool {
        self.is_for_the_agent() && self.plan.release.traits().agent_counts_node_subnets
    }

    fn arbiter(&self) -> Option<Place> {
        self.config.unread.get("arbiter")?.given_place()
    }
}

/// Reports a plan that has no place in vCenter, to something that needs one.
pub fn require_place_in_vcenter(plan: &Plan, needed_by: &str, report: &mut Report) {
    let (place, lack, help) = match plan.unplaced {
        None => return,
        Some(Unplaced::NoPlatform(place)) => (
            place,
            "the platform is `none`".to_owned(),
            "make the VMs yourself; or use `platform.vsphere`, with `vcenters` and `failureDomains`",
        ),
        Some(Unplaced::NoVCenter(place)) => {
            (place, "the config names no vCenter".to_owned(), "add `vcenters` and `failureDomains`")
        }
        Some(Unplaced::Incomplete(place)) => {
            (place, format!("`{}` is missing", report.sources.path(place)), "add it")
        }
    };
    let message = format!("{needed_by} needs a place in vCenter, and {lack}");
    report.add(Code::NoPlaceInVCenter, place, message, help);
}

/// A cluster that was installed without a vCenter has this one until its owner gives the real one.
pub fn vcenters_are_no_stand_ins(subject: &Subject<'_>, report: &mut Report) {
    if !subject.plan.has_vcenter() {
        return;
    }
    let servers =
        subject.vsphere.vcenters.iter().filter_map(|vcenter| vcenter.server.placed_text());
    for (server, place) in servers.filter(|(server, _)| *server == STAND_IN_VCENTER) {
        let message = format!(
            "`{server}` is not a real vCenter, but the placeholder that an agent or assisted install leaves"
        );
        let help = "give the real vCenter and its places; or remove `vcenters` and `failureDomains`, and set `install: agent`";
        report.add(Code::StandInVCenter, place, message, help);
    }
}

pub fn machine_api_pools_have_a_place(subject: &Subject<'_>, report: &mut Report) {
    let has_objects =
        |pool: &&Pool| !pool.is_made_by_user() && (pool.file.is_some() || pool.most_machines() > 0);
    if let Some(pool) = subject.plan.pools().find(has_objects) {
        let needed_by = format!("the Machine API, which makes `{}`,", pool.name);
        require_place_in_vcenter(subject.plan, &needed_by, report);
    }
}

pub fn vips_are_given(subject: &Subject<'_>, report: &mut Report) {
    let (api, ingress) = (&subject.vsphere.api_vips, &subject.vsphere.ingress_vips);
    let is_required = subject.plan.release.traits().agent_checks_vips && !subject.has_no_platform();
    if is_required && api.is_unset() && ingress.is_unset() {
        let message = "the agent installer needs VIPs on vSphere, even with your own load balancer";
        let help =
            "add `apiVIPs` and `ingressVIPs`, each with a free address of the machine network";
        report.add(Code::MissingField, api.place, message, help).decides_output(false);
    }
}

pub fn failure_domains_have_a_folder(subject: &Subject<'_>, report: &mut Report) {
    for domain in subject.vsphere.failure_domains.iter() {
        let folder = &domain.topology.folder;
        if domain.topology.is_given() && folder.is_absent() {
            let help = "the agent installer has no default: name the VMs' folder, as `/<datacenter>/vm/<folder>`";
            report.missing(folder.place, help).decides_output(false);
        }
    }
}

pub fn control_plane_count_is_supported(subject: &Subject<'_>, report: &mut Report) {
    let plan = subject.plan;
    let (count, most) =
        (plan.control_plane.replicas.value, plan.release.traits().agent_most_control_plane);
    let Some(place) = plan.control_plane.replicas.place() else { return };
    let (why, help) = match count {
        0 => return,
        1 | 2 if !subject.has_no_platform() => {
            ("on vSphere", "use 3; a smaller cluster needs `platform: {none: {}}`".to_owned())
        }
        1 if plan.agent_workers() > 0 => {
            ("with workers", "set the workers' `replicas` to 0, and add them later".to_owned())
        }
        2 if subject.arbiter().is_none() => ("without an `arbiter`", "use 3".to_owned()),
        _ if count > most => ("in this release", format!("use {most} or fewer")),
        _ => return,
    };
    let machines = words::count(count as usize, "machine");
    let message = format!("the agent installer refuses a control plane of {machines} {why}");
    report.add(Code::ControlPlaneCount, place, message, help).is_refused(true);
}

pub fn pod_networks_hold_every_node(subject: &Subject<'_>, report: &mut Report) {
    if !subject.agent_counts_node_subnets() {
        return;
    }
    let plan = subject.plan;
    let nodes = (plan.control_plane.machines.len() + plan.agent_workers()) as u64;
    let written = &subject.config.networking.cluster_network;
    for entry in written.iter().filter(|entry| !entry.host_prefix.is_bad()) {
        let Some(net) = entry.cidr.get().map(|cidr| cidr.0) else { continue };
        let (message, help) = match entry.host_prefix.get().copied().unwrap_or(0) {
            // Under OVN-Kubernetes the general rule reports it.
            0 if !plan.networks.is_ovn => (
                "the agent installer needs a `hostPrefix`, whatever the plug-in".to_owned(),
                "give one, such as 23 for IPv4 or 64 for IPv6".to_owned(),
            ),
            prefix if net.addr().is_ipv4() && prefix > LONGEST_IPV4_HOST_PREFIX => (
                format!("the agent installer refuses a `hostPrefix` of {prefix}"),
                format!("use {LONGEST_IPV4_HOST_PREFIX} or less"),
            ),
            _ => continue,
        };
        report.add(Code::InvalidNetworking, entry.host_prefix.place, message, help);
    }
    for pods in &plan.networks.pods {
        if let Some(subnets) = pods.node_subnets().filter(|subnets| *subnets < nodes) {
            let message = format!(
                "the pod network {} has a subnet for {subnets} nodes, and the agent installer needs {nodes}",
                pods.subnet.net
            );
            let place = pods.subnet.place.unwrap_or(written.place);
            let help = "use a larger `clusterNetwork`, or a longer `hostPrefix`";
            report.add(Code::InvalidNetworking, place, message, help);
        }
    }
}

/// Sizes and `diskType` are not among these, since the VM exports heed them.
pub fn ignored_fields_are_named(subject: &Subject<'_>, report: &mut Report) {
    let vsphere = subject.vsphere;
    let mut ignored = |place: Place, result: &str, help: &str| {
        let path = report.sources.path(place);
        let message = format!("the agent installer ignores `{path}`, {result}");
        report.add(Code::IgnoredField, place, message, help);
    };
    if !vsphere.hosts.is_empty() {
        let help = "give it the addresses with `export agent-config`, and move them to a pool file or a host table";
        ignored(vsphere.hosts.place, "and takes addresses from `agent-config.yaml`", help);
    }
    if vsphere.is_user_managed() {
        let result = "so the cluster's own machines will hold the VIPs";
        let help = "remove it, and give VIPs that your load balancer does not have";
        ignored(vsphere.load_balancer.place, result, help);
    }
    if let Some(place) = vsphere.cluster_os_image.given_place() {
        ignored(place, "and installs from its own image", "remove it");
    }
    if let Some(place) = vsphere.node_networking.given_place() {
        ignored(place, "and does not say so", "set it in the Infrastructure after the install");
    }
    for (value, place) in subject.config.pools().filter_map(|pool| pool.hyperthreading.placed()) {
        if *value == Hyperthreading::Disabled {
            ignored(place, "so it stays on", "add the kernel argument `nosmt` by a MachineConfig");
        }
    }
    if let Some(place) = subject.arbiter()
        && subject.has_no_platform()
    {
        let message = "capvgen plans no arbiter, so no export has that machine";
        report.add(Code::IgnoredField, place, message, "add it to each exported file yourself");
    }
}
