//! Which parts of the config and of the pool files speak for each pool.

use std::collections::{HashMap, HashSet};

use super::{Extra, Layer, Setting};
use crate::diagnostic::Place;
use crate::input::config::{MachinePlatform, NetworkDevice, Pool, StaticHost, VSphere};
use crate::input::pool::PoolFile;
use crate::input::{Block, Field, Input, List, pool};
use crate::model::names::{MASTER, WORKER};
use crate::model::{Addressing, Install, Mac, Patch, ProvisionedBy, Role, limits};

const DEFAULT_REPLICAS: u64 = 3;

pub struct PoolSource<'a> {
    pub name: &'a str,
    pub role: Role,
    /// The pool's block in the install-config.
    pub own: Option<&'a Block<Pool>>,
    pub file: Option<&'a PoolFile>,
    /// It is the control plane of an install that needs a bootstrap machine.
    pub has_bootstrap: bool,
    vsphere: &'a VSphere,
}

/// An entry of `hosts`, in the config or in a pool file.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub name: Option<(&'a str, Place)>,
    pub failure_domain: &'a Field<String>,
    pub device: Option<&'a NetworkDevice>,
    pub mac_addresses: Option<&'a List<Field<Mac>>>,
    pub platform: Option<&'a MachinePlatform>,
    pub topology: Option<&'a pool::Topology>,
    pub patch: Option<&'a Patch>,
}

impl<'a> Host<'a> {
    pub fn in_config(host: &'a StaticHost) -> Self {
        Self {
            name: None,
            failure_domain: &host.failure_domain,
            device: Some(&host.network_device),
            mac_addresses: None,
            platform: None,
            topology: None,
            patch: None,
        }
    }

    pub fn in_file(host: &'a Block<pool::Host>) -> Self {
        let device = &host.network_device;
        Self {
            name: host.name.placed_text(),
            failure_domain: &host.failure_domain,
            device: (!device.is_absent()).then_some(device),
            mac_addresses: (!host.mac_addresses.is_unset()).then_some(&host.mac_addresses),
            platform: host.size().map(|size| &size.inner),
            topology: host.topology(),
            patch: host.patch.get(),
        }
    }
}

pub struct PoolSources<'a> {
    pub control_plane: PoolSource<'a>,
    /// `worker`, and then those that pool files add.
    pub compute: Vec<PoolSource<'a>>,
}

/// What the pools ask for, before any of it is made.
#[derive(Default)]
pub struct Demand {
    pub machines: u64,
    pub machine_sets: u64,
    pub ranged_addresses: u64,
}

impl Demand {
    pub fn is_within_limits(&self) -> bool {
        self.machines <= limits::MACHINES
            && self.machine_sets <= limits::MACHINE_SETS
            && self.ranged_addresses <= limits::RANGED_ADDRESSES
    }
}

impl<'a> PoolSources<'a> {
    pub(super) fn of(input: &'a Input, install: Install) -> Self {
        let config = &input.config;
        let source = |name, role, own, file| PoolSource {
            name,
            role,
            own,
            file,
            has_bootstrap: role == Role::ControlPlane && install != Install::Agent,
            vsphere: config.vsphere(),
        };
        let file = |name: &str| input.pools.iter().find(|pool| pool.name() == Some(name));
        let mut compute = vec![source(WORKER, Role::Compute, config.workers(), file(WORKER))];
        let mut taken = HashSet::from([MASTER, WORKER]);
        let named = input.pools.iter().filter_map(|pool| Some((pool.name()?, pool)));
        let added = named.filter(|(name, _)| taken.insert(name));
        compute.extend(added.map(|(name, pool)| source(name, Role::Compute, None, Some(pool))));
        Self {
            control_plane: source(
                MASTER,
                Role::ControlPlane,
                Some(&config.control_plane),
                file(MASTER),
            ),
            compute,
        }
    }

    /// The sources, in the order of the plan's pools.
    pub fn iter(&self) -> impl Iterator<Item = &PoolSource<'a>> {
        [&self.control_plane].into_iter().chain(&self.compute)
    }

    /// Counts what the pools ask for, without bootstrap.
    pub fn demand(&self) -> Demand {
        self.iter().fold(Demand::default(), |sum, source| {
            let machines = source.replicas().value;
            let zones =
                source.zones().map_or(source.vsphere.failure_domains.len(), |zones| zones.len());
            let sets = match source.machine_sets().len() {
                0 if source.role == Role::Compute => zones as u64,
                listed => listed as u64,
            };
            let numbers =
                machines.saturating_add(source.file.map_or(0, |file| file.retired.len() as u64));
            let entries = source.file.map_or(0, |file| most_addresses(file));
            let is_listed = source.is_counted_by_table();
            Demand {
                machines: sum.machines.saturating_add(if is_listed { 0 } else { machines }),
                machine_sets: sum.machine_sets.saturating_add(sets),
                ranged_addresses: sum.ranged_addresses.saturating_add(
                    numbers.max(zones as u64 * u64::from(entries > 2)).saturating_mul(entries),
                ),
            }
        })
    }

    /// Where the control plane has static addresses, so have workers that are yet to come.
    pub(super) fn is_static_cluster(&self) -> bool {
        !self.control_plane.vsphere.hosts.is_empty()
            || self.control_plane.file.is_some_and(|file| file.is_static())
    }

    /// Every listed host, less those of the config that a pool file replaces.
    pub fn hosts_in_use(&self, input: &'a Input) -> Vec<Host<'a>> {
        let replaced: Vec<Role> = self.iter().flat_map(PoolSource::replaced_roles).collect();
        let listed = input.config.vsphere().hosts.iter();
        let kept =
            listed.filter(|host| !host.role.get().is_some_and(|role| replaced.contains(role)));
        let from_files = input.pools.iter().flat_map(|pool| pool.hosts.iter());
        kept.map(|host| Host::in_config(&host.machine))
            .chain(from_files.map(Host::in_file))
            .collect()
    }
}

/// The most entries of `addresses` that serve one machine.
fn most_addresses(file: &pool::Pool) -> u64 {
    let mut by_zone: HashMap<&String, u64> = HashMap::new();
    for zone in file.addresses.iter().flat_map(|entry| entry.zones.values()) {
        *by_zone.entry(zone).or_default() += 1;
    }
    let common = file.addresses.iter().filter(|entry| entry.zones.is_empty()).count() as u64;
    common + by_zone.into_values().max().unwrap_or(0)
}

impl<'a> PoolSource<'a> {
    fn is_added(&self) -> bool {
        self.name != MASTER && self.name != WORKER
    }

    pub(super) fn provisioned_by(&self, install: Install) -> ProvisionedBy {
        let stated = self.file.and_then(|file| file.provisioned_by.get());
        let has_sets = self.names_its_sets() || self.file.is_some_and(|file| file.is_hive());
        match stated {
            Some(stated) => *stated,
            None if install == Install::Ipi || has_sets => ProvisionedBy::MachineApi,
            None => ProvisionedBy::User,
        }
    }

    /// Whether its hosts, and so its replicas, are rows of the host table.
    pub fn is_counted_by_table(&self) -> bool {
        self.file.is_some_and(|file| file.row_count.is_some())
    }

    pub(super) fn addressing(&self) -> Addressing {
        self.file.and_then(|file| file.addressing.get()).copied().unwrap_or_default()
    }

    /// The blocks that may set a size or disks, the strongest first.
    pub fn layers(&self) -> impl Iterator<Item = (Layer, &'a Block<MachinePlatform>)> + use<'a> {
        let file = self.file.map(|pool| (Layer::PoolFile, &pool.platform.vsphere));
        let own = self.own.map(|pool| (Layer::ConfigPool, &pool.platform.vsphere));
        let shared = (Layer::DefaultMachinePlatform, &self.vsphere.default_machine_platform);
        file.into_iter().chain(own).chain([shared])
    }

    /// The replicas that the install-config alone gives, before any pool file.
    pub fn own_replicas(&self) -> Setting {
        let own = self.own.map(|pool| (Layer::ConfigPool, &pool.replicas));
        Setting::first(own, DEFAULT_REPLICAS)
    }

    pub fn replicas(&self) -> Setting {
        match self.file {
            Some(file) if !file.machine_sets.is_empty() => {
                let each = file.machine_sets.iter().map(|set| set.least_replicas());
                let sum = Field::given(file.machine_sets.place, each.fold(0, u64::saturating_add));
                Setting::first([(Layer::PoolFile, &sum)], 0)
            }
            Some(file) if !file.replicas.is_absent() => {
                let stated = Setting::first([(Layer::PoolFile, &file.replicas)], 0);
                let is_in_doubt = file.row_count == Some(pool::RowCount::InDoubt);
                Setting { is_guess: stated.is_guess || is_in_doubt, ..stated }
            }
            Some(file) if !file.autoscaling.min_replicas.is_absent() => {
                Setting::first([(Layer::PoolFile, &file.autoscaling.min_replicas)], 0)
            }
            Some(file) if self.is_added() && !file.hosts.is_empty() => {
                let listed = Field::given(file.hosts.place, file.hosts.len() as u64);
                Setting::first([(Layer::PoolFile, &listed)], 0)
            }
            Some(file) if self.is_added() && file.is_hive() => Setting::first(None, 1),
            _ => self.own_replicas(),
        }
    }

    /// The pool's own bounds, unless something else counts its machines.
    pub fn autoscaling(&self) -> Option<&'a pool::Autoscaling> {
        let file =
            self.file.filter(|file| file.replicas.is_absent() && file.machine_sets.is_empty())?;
        file.autoscaling.is_given().then_some(&file.autoscaling)
    }

    pub fn machine_sets(&self) -> &'a [Block<pool::MachineSet>] {
        self.file.map_or(&[], |file| &file.machine_sets)
    }

    /// Whether the pool asks for MachineSets that make machines, though they may have none yet.
    pub(super) fn names_its_sets(&self) -> bool {
        !self.machine_sets().is_empty()
            || self.file.is_some_and(|file| !file.is_hive() && file.autoscaling.is_given())
    }

    pub fn topology(&self) -> Option<&'a pool::Topology> {
        let topology = &self.file?.topology.inner;
        topology.is_set().then_some(topology)
    }

    pub(super) fn extras(&self) -> Vec<(Extra, Place)> {
        let Some(file) = self.file else { return Vec::new() };
        let list = |place: Place, length: usize| (length > 0).then_some(place);
        let hosts = || file.hosts.iter();
        let named = hosts().find_map(|host| host.name.given_place());
        let pinned = hosts().find_map(|host| host.failure_domain.given_place());
        let mut bounds =
            file.machine_sets.iter().map(|set| &set.autoscaling).chain([&file.autoscaling]);
        let of_hosts = hosts().find_map(|host| host.topology_place());
        let of_sets = file.machine_sets.iter().map(|set| &set.patch);
        let mut patches =
            [&file.patch].into_iter().chain(of_sets).chain(hosts().map(|host| &host.patch));
        let address_pools = &file.addresses_from_pools;
        let listed_macs =
            hosts().find_map(|host| list(host.mac_addresses.place, host.mac_addresses.len()));
        let mut adapters = file.addresses.iter();
        let is_reserved = self.addressing() == Addressing::Dhcp;
        let extras = [
            (
                Extra::MacAddresses,
                list(file.mac_ranges.place, file.mac_ranges.len()).or(listed_macs),
            ),
            (
                Extra::Nics,
                adapters.find_map(|entry| {
                    entry.network.given_place().or(entry.interface.given_place())
                }),
            ),
            (Extra::Reservations, is_reserved.then_some(file.addressing.place)),
            (Extra::AntiAffinity, file.anti_affinity_place()),
            (Extra::Retired, list(file.retired.place, file.retired.len())),
            (Extra::Names, file.name_prefix.given_place().or(named)),
            (Extra::Pins, if file.is_static() { None } else { pinned }),
            (
                Extra::Autoscaling,
                bounds
                    .find(|autoscaling| autoscaling.is_given())
                    .map(|autoscaling| autoscaling.place),
            ),
            (Extra::MachineSets, list(file.machine_sets.place, file.machine_sets.len())),
            (Extra::Topology, file.topology.places().next().or(of_hosts)),
            (Extra::HostSizes, hosts().find_map(|host| host.size_place())),
            (Extra::AddressPools, list(address_pools.place, address_pools.len())),
            (Extra::DeletePolicy, file.delete_policy.given_place()),
            (Extra::Patch, patches.find_map(Field::given_place)),
            (Extra::Role, file.machine_role.given_place().or(file.user_data_secret.given_place())),
        ];
        extras.into_iter().filter_map(|(extra, place)| Some((extra, place?))).collect()
    }

    /// The block that hides `defaultMachinePlatform.zones` just by being there. That of a file
    /// which overrides a pool does not: it changes only what it sets.
    pub fn block_without_zones(&self) -> Option<&'a Block<MachinePlatform>> {
        let deciding = if self.is_added() { Layer::PoolFile } else { Layer::ConfigPool };
        let (_, block) = self.layers().find(|(layer, _)| *layer == deciding)?;
        let has_zones = self.listed_zones().is_some() || !self.machine_sets().is_empty();
        (block.is_given() && !has_zones).then_some(block)
    }

    fn listed_zones(&self) -> Option<&'a List<Field<String>>> {
        let own = self.layers().filter(|(layer, _)| *layer != Layer::DefaultMachinePlatform);
        own.map(|(_, block)| &block.zones).find(|zones| !zones.is_unset())
    }

    /// The zones that the pool lists, or `None` if it takes every failure domain.
    pub fn zones(&self) -> Option<&'a List<Field<String>>> {
        let shared = &self.vsphere.default_machine_platform.zones;
        let inherits = !shared.is_unset() && self.block_without_zones().is_none();
        self.listed_zones().or(inherits.then_some(shared))
    }

    /// The pool file, if it says where the addresses come from.
    pub fn addressed_file(&self) -> Option<&'a PoolFile> {
        self.file.filter(|file| {
            let claims = self.role == Role::Compute && !file.addresses_from_pools.is_unset();
            claims || !file.hosts.is_unset() || file.has_ranges_for_first_adapter()
        })
    }

    /// Whether the file's first host is bootstrap's.
    pub fn hosts_lead_with_bootstrap(&self) -> bool {
        self.has_bootstrap
            && self.file.is_some_and(|file| file.hosts.len() as u64 > self.replicas().value)
    }

    /// Whether the file's first address or host is bootstrap's.
    pub fn file_leads_with_bootstrap(&self) -> bool {
        self.hosts_lead_with_bootstrap()
            || self.has_bootstrap
                && self.file.is_some_and(|file| file.has_ranges_for_first_adapter())
    }

    pub fn host_role(&self) -> Option<Role> {
        (!self.is_added()).then_some(self.role)
    }

    fn replaced_roles(&self) -> impl Iterator<Item = Role> + use<> {
        let own = self.addressed_file().and(self.host_role());
        let needs_none = self.role == Role::ControlPlane && !self.has_bootstrap;
        let replaces_bootstrap = needs_none || self.file_leads_with_bootstrap();
        own.into_iter().chain(replaces_bootstrap.then_some(Role::Bootstrap))
    }

    /// The host that is listed for bootstrap, when this is the control plane.
    pub fn bootstrap_host(&self) -> Option<Host<'a>> {
        if self.hosts_lead_with_bootstrap() {
            self.file?.hosts.first().map(Host::in_file)
        } else if self.file_leads_with_bootstrap() || !self.has_bootstrap {
            None
        } else {
            self.vsphere.hosts_with(Role::Bootstrap).next().map(Host::in_config)
        }
    }

    /// The hosts that are listed for its living machines, in order.
    pub fn hosts(&self) -> Vec<Host<'a>> {
        match (self.addressed_file(), self.host_role()) {
            (Some(file), _) => {
                let own = file.hosts.iter().skip(usize::from(self.hosts_lead_with_bootstrap()));
                own.map(Host::in_file).collect()
            }
            (None, Some(role)) => self.vsphere.hosts_with(role).map(Host::in_config).collect(),
            (None, None) => Vec::new(),
        }
    }
}
