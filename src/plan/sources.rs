//! Which parts of the config and of the pool files speak for each pool.

use std::collections::HashSet;

use super::{Layer, Setting};
use crate::input::config::{MachinePlatform, Pool, StaticHost, VSphere};
use crate::input::pool::PoolFile;
use crate::input::{Block, Field, Input, List};
use crate::model::names::{MASTER, WORKER};
use crate::model::{Role, limits};

const DEFAULT_REPLICAS: u64 = 3;

pub struct PoolSource<'a> {
    pub name: &'a str,
    pub role: Role,
    /// Its block in the install-config.
    pub own: Option<&'a Block<Pool>>,
    pub file: Option<&'a PoolFile>,
    vsphere: &'a VSphere,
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
    pub(super) fn of(input: &'a Input) -> Self {
        let config = &input.config;
        let source =
            |name, role, own, file| PoolSource { name, role, own, file, vsphere: config.vsphere() };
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

    /// In the order of the plan's pools.
    pub fn iter(&self) -> impl Iterator<Item = &PoolSource<'a>> {
        [&self.control_plane].into_iter().chain(&self.compute)
    }

    /// Bootstrap aside.
    pub fn demand(&self) -> Demand {
        self.iter().fold(Demand::default(), |sum, source| {
            let machines = source.replicas().value;
            let zones = source.zones().map_or(source.vsphere.failure_domains.len(), |it| it.len());
            let sets = if source.role == Role::Compute { zones as u64 } else { 0 };
            let entries = source.file.map_or(0, |file| file.addresses.len() as u64);
            Demand {
                machines: sum.machines.saturating_add(machines),
                machine_sets: sum.machine_sets.saturating_add(sets),
                ranged_addresses: sum
                    .ranged_addresses
                    .saturating_add(machines.saturating_mul(entries)),
            }
        })
    }

    /// Where the control plane has static addresses, so have workers that are yet to come.
    pub(super) fn is_static_cluster(&self) -> bool {
        !self.control_plane.vsphere.hosts.is_empty()
            || self.control_plane.addressed_file().is_some()
    }

    /// Every listed host, less those of the config that a pool file replaces.
    pub fn hosts_in_use(&self, input: &'a Input) -> Vec<&'a StaticHost> {
        let replaced: Vec<Role> = self.iter().flat_map(PoolSource::replaced_roles).collect();
        let listed = input.config.vsphere().hosts.iter();
        let kept =
            listed.filter(|host| !host.role.get().is_some_and(|role| replaced.contains(role)));
        let from_files = input.pools.iter().flat_map(|pool| pool.hosts.iter());
        kept.map(|host| &host.machine).chain(from_files.map(|host| &host.inner)).collect()
    }
}

impl<'a> PoolSource<'a> {
    fn is_added(&self) -> bool {
        self.name != MASTER && self.name != WORKER
    }

    /// The blocks that may set a size or disks, the strongest first.
    pub fn layers(&self) -> impl Iterator<Item = (Layer, &'a Block<MachinePlatform>)> + use<'a> {
        let file = self.file.map(|pool| (Layer::File, &pool.platform.vsphere));
        let own = self.own.map(|pool| (Layer::Own, &pool.platform.vsphere));
        let shared = (Layer::Shared, &self.vsphere.default_machine_platform);
        file.into_iter().chain(own).chain([shared])
    }

    /// As the install-config alone has it.
    pub fn own_replicas(&self) -> Setting {
        let own = self.own.map(|pool| (Layer::Own, &pool.replicas));
        Setting::first(own, DEFAULT_REPLICAS)
    }

    pub fn replicas(&self) -> Setting {
        match self.file {
            Some(file) if !file.replicas.is_absent() => {
                Setting::first([(Layer::File, &file.replicas)], 0)
            }
            Some(file) if self.is_added() && !file.hosts.is_empty() => {
                let listed = Field::given(file.hosts.place, file.hosts.len() as u64);
                Setting::first([(Layer::File, &listed)], 0)
            }
            Some(file) if self.is_added() && file.is_hive => Setting::first(None, 1),
            _ => self.own_replicas(),
        }
    }

    /// The block that hides `defaultMachinePlatform.zones` just by being there. That of a file
    /// which overrides a pool does not: it changes only what it sets.
    pub fn block_without_zones(&self) -> Option<&'a Block<MachinePlatform>> {
        let deciding = if self.is_added() { Layer::File } else { Layer::Own };
        let (_, block) = self.layers().find(|(layer, _)| *layer == deciding)?;
        (block.is_given() && self.listed_zones().is_none()).then_some(block)
    }

    fn listed_zones(&self) -> Option<&'a List<Field<String>>> {
        let own = self.layers().filter(|(layer, _)| *layer != Layer::Shared);
        own.map(|(_, block)| &block.zones).find(|zones| !zones.is_unset())
    }

    /// `None` stands for every failure domain.
    pub fn zones(&self) -> Option<&'a List<Field<String>>> {
        let shared = &self.vsphere.default_machine_platform.zones;
        let inherits = !shared.is_unset() && self.block_without_zones().is_none();
        self.listed_zones().or(inherits.then_some(shared))
    }

    /// The pool file, if it says where the addresses come from.
    pub fn addressed_file(&self) -> Option<&'a PoolFile> {
        self.file.filter(|file| !file.hosts.is_unset() || !file.addresses.is_unset())
    }

    /// Whether the file's first address or host is bootstrap's.
    pub fn file_leads_with_bootstrap(&self) -> bool {
        self.role == Role::ControlPlane
            && self.addressed_file().is_some_and(|file| {
                file.hosts.is_empty() || file.hosts.len() as u64 > self.replicas().value
            })
    }

    pub fn host_role(&self) -> Option<Role> {
        (!self.is_added()).then_some(self.role)
    }

    fn replaced_roles(&self) -> impl Iterator<Item = Role> + use<> {
        let own = self.addressed_file().and(self.host_role());
        own.into_iter().chain(self.file_leads_with_bootstrap().then_some(Role::Bootstrap))
    }

    /// The host that is listed for bootstrap, when this is the control plane.
    pub fn bootstrap_host(&self) -> Option<&'a StaticHost> {
        match self.file_leads_with_bootstrap() {
            true => Some(&self.file?.hosts.first()?.inner),
            false => self.vsphere.hosts_with(Role::Bootstrap).next(),
        }
    }

    /// The hosts that are listed for its machines, in order.
    pub fn hosts(&self) -> Vec<&'a StaticHost> {
        match (self.addressed_file(), self.host_role()) {
            (Some(file), _) => file
                .hosts
                .iter()
                .skip(usize::from(self.file_leads_with_bootstrap()))
                .map(|host| &host.inner)
                .collect(),
            (None, Some(role)) => self.vsphere.hosts_with(role).collect(),
            (None, None) => Vec::new(),
        }
    }
}
