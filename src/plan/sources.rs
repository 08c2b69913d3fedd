//! Which parts of the config and of the pool files speak for each pool.

use std::collections::HashSet;

use super::{Layer, Role, Setting};
use crate::input::config::{HostRole, MachinePlatform, Pool, StaticHost, VSphere};
use crate::input::pool::PoolFile;
use crate::input::{Block, Field, Input, List};

pub const MASTER: &str = "master";
pub const WORKER: &str = "worker";

const DEFAULT_REPLICAS: u64 = 3;

pub struct PoolSource<'a> {
    pub name: &'a str,
    pub role: Role,
    /// Its block in the install-config.
    pub own: Option<&'a Block<Pool>>,
    pub file: Option<&'a PoolFile>,
    vsphere: &'a VSphere,
}

pub fn collect(input: &Input) -> Vec<PoolSource<'_>> {
    let config = &input.config;
    let source =
        |name, role, own, file| PoolSource { name, role, own, file, vsphere: config.vsphere() };
    let file = |name: &str| input.pools.iter().find(|pool| pool.name() == Some(name));
    let mut sources = vec![
        source(MASTER, Role::ControlPlane, Some(&config.control_plane), file(MASTER)),
        source(WORKER, Role::Compute, config.workers(), file(WORKER)),
    ];
    let mut taken = HashSet::from([MASTER, WORKER]);
    let named = input.pools.iter().filter_map(|pool| Some((pool.name()?, pool)));
    let added = named.filter(|(name, _)| taken.insert(name));
    sources.extend(added.map(|(name, pool)| source(name, Role::Compute, None, Some(pool))));
    sources
}

/// How many machines are asked for, bootstrap aside.
pub fn total_replicas(sources: &[PoolSource<'_>]) -> u64 {
    sources.iter().map(|source| source.replicas().value).fold(0, u64::saturating_add)
}

/// Every listed host, less those of the config that a pool file replaces.
pub fn hosts_in_use<'a>(input: &'a Input, sources: &[PoolSource<'a>]) -> Vec<&'a StaticHost> {
    let replaced: Vec<HostRole> = sources.iter().flat_map(PoolSource::replaced_roles).collect();
    let listed = input.config.vsphere().hosts.iter();
    let kept = listed.filter(|host| !host.role.get().is_some_and(|role| replaced.contains(role)));
    let from_files = input.pools.iter().flat_map(|pool| pool.hosts.iter());
    kept.map(|host| &host.machine).chain(from_files.map(|host| &host.inner)).collect()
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

    pub fn host_role(&self) -> Option<HostRole> {
        match self.role {
            _ if self.is_added() => None,
            Role::ControlPlane => Some(HostRole::ControlPlane),
            _ => Some(HostRole::Compute),
        }
    }

    fn replaced_roles(&self) -> impl Iterator<Item = HostRole> + use<> {
        let own = self.addressed_file().and(self.host_role());
        own.into_iter().chain(self.file_leads_with_bootstrap().then_some(HostRole::Bootstrap))
    }

    /// The host that is listed for bootstrap, when this is the control plane.
    pub fn bootstrap_host(&self) -> Option<&'a StaticHost> {
        match self.file_leads_with_bootstrap() {
            true => Some(&self.file?.hosts.first()?.inner),
            false => self.vsphere.hosts_with(HostRole::Bootstrap).next(),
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
