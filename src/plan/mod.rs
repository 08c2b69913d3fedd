//! Every decision, made once: names, zones, sizes, inventory paths, addresses and kargs.
//!
//! Planning never fails. It leaves out what bad input makes impossible, and `check` then refuses
//! the plan; so every rule gets to see as much as could be worked out.

mod addresses;
mod data;
mod extra;
mod finder;
mod inventory;
pub mod labels;
pub mod networks;
mod nics;
mod patches;
mod pools;
mod sets;
mod setting;
mod size;
mod sources;
pub mod vmx;
mod zones;

pub use data::*;
pub use extra::Extra;
pub use finder::{Lookup, Miss};
pub use inventory::{Contents, Inventory};
pub use networks::{Networks, Subnet, Vip};
pub use nics::Nic;
pub use setting::{Layer, Setting};
pub use size::{DataDisk, Size};
pub use sources::{Demand, Host, PoolSource, PoolSources};

use crate::input::Input;
use crate::model::{
    ApiVersion, ControlPlaneSet, DEFAULT_PORT, Feature, InfraId, Install, Kind, Options,
};

/// A plan that has not been checked, with what `check` needs to know of how it came about.
pub struct Draft<'a> {
    pub plan: Plan,
    pub sources: PoolSources<'a>,
    pub options: &'a Options,
    pub inventory: Option<&'a Inventory>,
    /// The names that the vCenter context could not resolve.
    pub misses: Vec<Miss>,
}

pub fn draft<'a>(
    input: &'a Input,
    inventory: Option<&'a Inventory>,
    options: &'a Options,
) -> Draft<'a> {
    let config = &input.config;
    let vsphere = config.vsphere();
    let name = config.metadata.name.get().map_or("", |name| &name.0);
    let base_domain = config.base_domain.get().map_or("", |domain| &domain.0);
    let derived = || InfraId::derive(name, base_domain);
    let infra_id = options.infra_id.clone().unwrap_or_else(derived);

    let mut resolver = zones::Resolver::new(vsphere, inventory, &infra_id, options.release);
    let sources = PoolSources::of(input, options.install());
    let (bootstrap, control_plane, compute) =
        pools::place(&sources, &mut resolver, &infra_id, options);
    let zones::Resolver { zones, misses, .. } = resolver;

    let enables = |feature: Feature| config.enables(feature, options.release);
    let os_stream =
        config.os_image_stream.get().copied().unwrap_or(options.release.traits().os_stream);
    let vcenters = vsphere.vcenters.iter().map(|vcenter| VCenter {
        server: vcenter.server.get().map(|server| server.0.clone()).unwrap_or_default(),
        place: vcenter.server.given_place(),
        datacenters: vcenter
            .datacenters
            .placed()
            .map(|(name, place)| (name.clone(), place))
            .collect(),
        port_place: vcenter.port.given_place(),
        port: vcenter.port.get().copied().filter(|port| ![0, DEFAULT_PORT].contains(port)),
        login: vcenter.user.get().cloned().zip(vcenter.password.get().cloned()),
    });
    // An installer that knows of the updates turns them off for a config that chooses its own image.
    let chooses_image = !vsphere.cluster_os_image.is_absent()
        || zones.iter().any(|zone| zone.template_place.is_some());
    let has_opted_out = options.release.traits().manages_boot_images && chooses_image;
    let has_managed_boot_images =
        options.running_release().traits().manages_boot_images && !has_opted_out;
    let mut plan = Plan {
        release: options.release,
        running_release: options.running_release(),
        install: options.install(),
        install_is_stated: options.install.is_some(),
        has_user_pools: control_plane.is_made_by_user()
            || compute.iter().any(Pool::is_made_by_user),
        has_managed_boot_images,
        can_change_vcenters: config
            .enables(Feature::VCentersAfterInstall, options.running_release()),
        control_plane_set: control_plane_set(&control_plane, options),
        control_plane_set_place: options.control_plane_set.and_then(|(_, place)| place),
        sets: options.sets.clone(),
        api_version: options.api_version,
        ipam_version: if enables(Feature::IpamV1Beta2) {
            ApiVersion::V1Beta2
        } else {
            options.api_version
        },
        name: name.to_owned(),
        name_place: config.metadata.name.place,
        domain: format!("{name}.{}", base_domain.trim_end_matches('.')),
        api_host: format!("api.{name}.{base_domain}"),
        infra_id,
        infra_id_is_derived: options.infra_id.is_none(),
        fips: config.fips.get() == Some(&true),
        namespace: options.namespace.clone(),
        unmanaged: options.unmanaged.clone(),
        os_stream: enables(Feature::OsStreams).then_some(os_stream),
        disk_provisioning: vsphere
            .disk_type
            .placed()
            .map(|(disk_type, place)| ((*disk_type).into(), place)),
        networks: Networks::of(config),
        unplaced: vsphere.unplaced,
        vcenters: vcenters.collect(),
        zones,
        load_balancer: options.load_balancer.clone(),
        agent_config: options.agent_config.clone(),
        bootstrap,
        control_plane,
        control_plane_is_schedulable: config.workers().and_then(|pool| pool.replicas.get())
            == Some(&0),
        compute,
    };
    if plan.install == Install::Agent {
        plan.control_plane_is_schedulable = plan.agent_workers() == 0;
    }
    Draft { plan, sources, options, inventory, misses }
}

fn control_plane_set(control_plane: &Pool, options: &Options) -> ControlPlaneSet {
    let is_possible = control_plane.machines.len() > 1 && !control_plane.is_made_by_user();
    let is_disowned = options.unmanaged.contains_key(Kind::ControlPlaneMachineSet.name());
    match options.control_plane_set {
        _ if !is_possible || is_disowned => ControlPlaneSet::None,
        Some((stated, _)) => stated,
        None if options.install() == Install::Ipi => ControlPlaneSet::Active,
        None => ControlPlaneSet::None,
    }
}
