//! The rules, one function each, in any order. Each skips a value that is marked bad, and names
//! the fields that a finding rests on, so that one mistake gives one finding.

mod addresses;
mod agent;
mod agent_hosts;
mod boot_images;
mod capabilities;
pub mod context;
mod control_plane_set;
mod controllers;
mod credentials;
mod disk_setup;
mod domains;
mod duplicates;
pub mod fleet;
mod gitops;
mod hosts;
mod identity;
mod infrastructure;
mod install_options;
pub mod installer;
pub mod installer_config;
pub mod load_balancer;
pub mod machine_sets;
mod macs;
pub mod management;
mod mirrors;
mod names;
mod networks;
mod nics;
pub mod output;
mod overlay;
mod patches;
mod paths;
mod pool_files;
mod pools;
mod provisioning;
mod proxy;
mod ranges;
mod releases;
mod scaling;
mod sizes;
#[cfg(test)]
mod tests;
mod vcenters;
mod vips;

pub use agent::require_place_in_vcenter;

use std::ops::Deref;

use self::duplicates::{Repeat, overlaps, repeats};
use crate::diagnostic::{Code, Place, Policy, Report};
use crate::input::config::options::Capability;
use crate::input::config::{Config, VSphere};
use crate::input::{Field, Input};
use crate::model::names::OS_LABEL;
use crate::model::{Install, Options, Set};
use crate::plan::{Draft, Inventory, Miss, Plan, Pool, PoolSource, PoolSources};

/// A plan that has passed every rule. Nothing can be rendered or exported from any other.
pub struct Checked(Plan);

impl Deref for Checked {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.0
    }
}

/// A plan that the rules have seen, whatever they found.
pub struct Examined {
    plan: Checked,
    /// The plan has every zone and machine that was asked for.
    pub is_whole: bool,
}

impl Examined {
    /// Returns `None` once the report has an error, even one that was found later.
    pub fn passed(&self, report: &Report, policy: &Policy) -> Option<&Checked> {
        (!report.has_errors(policy)).then_some(&self.plan)
    }

    /// Returns the plan as far as it was worked out, for rules that compare it with other things.
    pub fn draft(&self) -> &Plan {
        &self.plan
    }
}

/// All that a rule may look at.
struct Subject<'a> {
    input: &'a Input,
    config: &'a Config,
    vsphere: &'a VSphere,
    options: &'a Options,
    plan: &'a Plan,
    sources: &'a PoolSources<'a>,
    inventory: Option<&'a Inventory>,
    misses: &'a [Miss],
}

type Rule = fn(&Subject<'_>, &mut Report);

const FOR_ANY_CONFIG: &[Rule] = &[
    identity::platform_is_vsphere,
    networks::networks_are_disjoint,
    pools::pools_are_named,
    pools::control_plane_has_machines,
    pools::pools_are_within_the_limits,
    pools::data_disks_are_distinct,
    pool_files::pools_are_named_once,
    pool_files::added_pools_are_meant,
    pool_files::installer_keys_are_in_the_config,
    pool_files::labels_and_taints_are_valid,
    pool_files::machine_labels_are_not_reserved,
    provisioning::upgrades_go_forward,
    sizes::cpus_fill_sockets,
    sizes::memory_is_in_steps_of_four,
    identity::domain_fits,
    overlay::plug_in_is_supported,
    overlay::networks_avoid_reserved_addresses,
    overlay::host_prefixes_fit,
    overlay::service_networks_fit,
    overlay::dual_stack_is_whole,
    overlay::join_subnet_fits,
    overlay::every_node_has_a_subnet,
    credentials::pull_secret_is_usable,
    credentials::keys_and_certificates_parse,
    proxy::addresses_are_valid,
    mirrors::sources_agree,
    mirrors::mirrors_have_a_login,
    proxy::mirrors_are_reached_directly,
    capabilities::capabilities_are_known,
    capabilities::capabilities_are_enough,
    install_options::feature_set_is_known,
    install_options::architectures_agree,
];

const FOR_VSPHERE: &[Rule] = &[
    vcenters::vcenters_are_listed_once,
    vcenters::port_is_the_default,
    agent::vcenters_are_no_stand_ins,
    agent_hosts::settings_are_usable,
    vcenters::credentials_are_real,
    domains::domains_are_complete,
    domains::domains_are_distinct,
    domains::domains_are_in_a_listed_vcenter,
    domains::zone_types_agree,
    domains::one_image_is_chosen,
    paths::paths_are_in_their_datacenter,
    paths::resource_pools_are_in_their_cluster,
    paths::networks_are_names_or_full_paths,
    context::names_are_in_the_context,
    context::context_is_used,
    context::templates_and_resource_pools_exist,
    management::day_two_settings_are_named,
    pools::zones_are_declared,
    pools::zones_are_well_named,
    pools::default_zones_take_effect,
    hosts::pinned_zones_are_declared,
    hosts::hosts_match_replicas,
    hosts::retired_machines_have_no_host,
    hosts::addresses_of_the_config_are_kept,
    hosts::bootstrap_zone_takes_effect,
    pool_files::nameservers_have_addresses,
    pool_files::hosts_match_replicas,
    pool_files::static_clusters_stay_static,
    vips::vips_come_in_pairs,
    addresses::addresses_are_usable,
    addresses::managed_vips_are_usable,
    addresses::addresses_have_one_owner,
    addresses::gateways_are_reachable,
    ranges::ranges_fit_their_subnet,
    ranges::ranges_have_one_owner,
    ranges::ranges_are_large_enough,
    addresses::addresses_are_in_the_machine_network,
    ranges::each_zone_has_one_range_of_a_family,
    ranges::retiring_a_host_moves_no_address,
    nics::entries_have_an_adapter,
    nics::first_adapter_has_one_source,
    nics::each_adapter_has_one_name,
    nics::addresses_are_bound,
    nics::one_adapter_has_the_gateway,
    nics::listed_addresses_are_for_one_adapter,
    macs::each_adapter_has_one,
    macs::ranges_are_large_enough,
    macs::each_has_one_owner,
    macs::none_is_reserved_by_vmware,
    macs::reservations_have_a_mac,
    load_balancer::project_gives_it_an_address_of_its_own,
    scaling::numbers_are_retired_once,
    scaling::a_replacement_keeps_the_control_plane_spread,
    scaling::autoscaling_is_possible,
    scaling::machine_sets_stand_alone,
    scaling::sets_choose_their_own_machines,
    controllers::pool_topologies_take_effect,
    provisioning::control_plane_set_is_possible,
    provisioning::user_pools_have_no_machine_api_keys,
    provisioning::machine_api_pools_have_no_user_keys,
    provisioning::keys_of_sets_have_a_set,
    provisioning::address_pools_have_an_adapter,
    provisioning::hosts_can_have_their_own_keys,
    control_plane_set::hosts_are_alike,
    control_plane_set::machines_match_the_set,
    patches::patches_fit_their_objects,
    patches::patches_leave_the_keys_alone,
    gitops::infra_id_is_the_clusters,
    gitops::machines_have_one_gateway,
    gitops::unmanaged_pools_are_well_spelt,
    names::names_are_used_once,
    names::names_fit,
    releases::features_are_enabled,
    releases::control_plane_count_is_supported,
    credentials::users_have_a_domain,
    domains::topologies_differ,
    controllers::machine_api_can_use_the_paths,
    networks::outside_servers_are_reachable,
    proxy::vcenters_are_reached_directly,
    proxy::nodes_are_reached_directly,
    install_options::options_are_for_vsphere,
    releases::v1beta2_can_express_the_plan,
    sizes::machines_meet_the_minimum,
    install_options::architecture_has_an_image,
    install_options::load_balancer_has_a_type,
    disk_setup::entries_are_usable,
    networks::node_networks_are_in_a_topology,
    vips::vips_have_a_machine_on_their_subnet,
    addresses::static_machines_have_nameservers,
    paths::paths_are_spelt_for_the_installer,
    names::windows_names_fit,
    infrastructure::vcenters_fit,
    infrastructure::failure_domains_fit,
    infrastructure::networks_fit,
    boot_images::machine_sets_can_be_updated,
];

const FOR_THE_AGENT_INSTALLER: &[Rule] = &[
    agent::vips_are_given,
    agent::failure_domains_have_a_folder,
    agent::machine_api_pools_have_a_place,
    agent::control_plane_count_is_supported,
    agent::pod_networks_hold_every_node,
    agent::ignored_fields_are_named,
    agent_hosts::rendezvous_is_on_the_control_plane,
    agent_hosts::no_host_is_called_localhost,
];

pub fn run(input: &Input, draft: Draft<'_>, report: &mut Report) -> Examined {
    let is_whole = apply(&rules_for(input, draft.options), input, &draft, report);
    Examined { plan: Checked(draft.plan), is_whole }
}

fn rules_for(input: &Input, options: &Options) -> Vec<Rule> {
    let vsphere = input.config.vsphere();
    let mut rules = FOR_ANY_CONFIG.to_vec();
    if vsphere.is_given() || vsphere.unplaced.is_some() {
        rules.extend(FOR_VSPHERE);
        if options.install() == Install::Agent {
            rules.extend(FOR_THE_AGENT_INSTALLER);
        }
    }
    rules
}

/// Says whether the plan is whole.
fn apply(rules: &[Rule], input: &Input, draft: &Draft<'_>, report: &mut Report) -> bool {
    let vsphere = input.config.vsphere();
    let subject = Subject {
        input,
        config: &input.config,
        vsphere,
        options: draft.options,
        plan: &draft.plan,
        sources: &draft.sources,
        inventory: draft.inventory,
        misses: &draft.misses,
    };
    for rule in rules {
        rule(&subject, report);
    }
    debug_assert!(
        subject.is_whole() || report.has_errors(&Policy::default()),
        "the plan left something out, and no rule said why"
    );
    subject.is_whole()
}

impl<'a> Subject<'a> {
    /// Returns each pool but bootstrap, with where it came from.
    fn pools(&self) -> impl Iterator<Item = (&'a PoolSource<'a>, &'a Pool)> + use<'a> {
        self.sources.iter().zip(self.plan.pools())
    }

    fn writes_machine_api(&self) -> bool {
        self.plan.sets.iter().any(|set| set.is_of_the_machine_api())
    }

    /// The installer makes Machine API objects whether or not we write them.
    fn uses_machine_api(&self) -> bool {
        let is_installed = self.config.capabilities.has(Capability::MachineAPI) != Some(false);
        let runs = is_installed && !self.plan.is_for_a_management_cluster();
        (self.writes_machine_api() || runs) && !self.plan.pools().all(Pool::is_made_by_user)
    }

    /// Tells whether a ControlPlaneMachineSet will keep the control plane in its failure domains.
    fn has_active_set(&self) -> bool {
        let is_written = self.plan.sets.contains(&Set::MachineApi);
        let is_installed = self.uses_machine_api() && self.plan.has_control_plane_set();
        self.plan.control_plane_set.is_active() && (is_written || is_installed)
    }

    fn is_whole(&self) -> bool {
        !self.plan.control_plane.machines.is_empty()
            && self.plan.zones.len() == self.vsphere.failure_domains.len()
            && self.plan.pools().all(|pool| pool.machines.len() as u64 == pool.replicas.value)
    }
}

fn is_windows(pool: &Pool) -> bool {
    pool.node.machine_labels.get(OS_LABEL).is_some_and(|system| system == "Windows")
}

fn require<T>(field: &Field<T>, help: &str, report: &mut Report) {
    if field.is_absent() {
        report.missing(field.place, help);
    }
}

fn require_distinct<'a>(
    names: impl IntoIterator<Item = (&'a str, Place)>,
    noun: &str,
    help: &str,
    report: &mut Report,
) {
    for Repeat { key: name, place, first } in repeats(names) {
        let message = format!("the {noun} `{name}` is listed twice");
        report.add(Code::DuplicateName, place, message, help).related(first, "first here");
    }
}
