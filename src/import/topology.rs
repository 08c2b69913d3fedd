//! Where a VM is in vCenter, as a failure domain, a pool or a host says it.

use serde::Serialize;

use super::secrets;
use crate::cluster::{Field, Spec, spelling};
use crate::model::{InventoryPath, split_at_root_pool};

/// Each name is as its source spells it. What the source does not say is empty.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Topology {
    #[serde(skip)]
    pub server: String,
    pub datacenter: String,
    pub compute_cluster: String,
    pub datastore: String,
    pub networks: Vec<String>,
    pub resource_pool: String,
    pub folder: String,
    pub template: String,
    #[serde(rename = "tagIDs")]
    pub tag_ids: Vec<String>,
    pub host_group: Option<String>,
    #[serde(skip)]
    pub vm_group: String,
    /// A pool's or a host's names are to be written as they are typed, and not as full paths.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub verbatim: bool,
}

/// How closely the files must follow an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    /// `gitops` will be applied over it, so every name keeps its spelling.
    Spelling,
    /// It is only ever compared, so a bare name is as good as its path.
    Meaning,
}

impl Topology {
    pub fn of_machine(spec: &Spec) -> Self {
        let mut topology = Self {
            server: secrets::server_alone(spec.server.text()).to_owned(),
            datacenter: spec.datacenter.text().trim_start_matches('/').to_owned(),
            datastore: spec.datastore.text().to_owned(),
            networks: spec.nics().iter().map(|nic| nic.network.text().to_owned()).collect(),
            resource_pool: spec.resource_pool.text().to_owned(),
            folder: spec.folder.text().to_owned(),
            template: spec.template.text().to_owned(),
            tag_ids: spec.tags.items().to_vec(),
            vm_group: spec.vm_group.text().to_owned(),
            ..Self::default()
        };
        let pool = topology.full_path("host", &topology.resource_pool);
        if let Some((cluster, _)) = split_at_root_pool(&pool)
            && InventoryPath::new(cluster).name() != "host"
        {
            cluster.clone_into(&mut topology.compute_cluster);
        }
        topology
    }

    /// The path that the installer takes a name for, which is wrong for an object in a folder.
    pub fn full_path(&self, branch: &str, name: &str) -> String {
        match name {
            "" => String::new(),
            _ if name.starts_with('/') => InventoryPath::new(name).to_string(),
            _ => InventoryPath::new(&self.datacenter).join(branch).join(name).to_string(),
        }
    }

    /// The folder as a Machine is given it: a full path stays as it is typed.
    pub fn full_folder(&self, name: &str) -> String {
        if name.starts_with('/') { name.to_owned() } else { self.full_path("vm", name) }
    }

    /// The folder of a Machine that names none.
    pub fn root_folder(&self) -> String {
        self.full_path("vm", ".") + "/"
    }

    pub fn root_pool(&self) -> String {
        format!("{}/Resources", self.full_path("host", &self.compute_cluster))
    }

    /// The parts in which a machine differs from what its zone would give it. They make the
    /// `topology` of its pool or its host. A part that the machine lacks is left to a patch.
    pub fn beyond(&self, given: &Self, fidelity: Fidelity) -> Self {
        let is_same = |field: Field, ours: &str, theirs: &str| match fidelity {
            Fidelity::Spelling => ours == theirs,
            Fidelity::Meaning => spelling::is_same(&field, Some(ours), Some(theirs)),
        };
        let own = |field: Field, ours: &str, theirs: &str| {
            if is_same(field, ours, theirs) { String::new() } else { ours.to_owned() }
        };
        let mut pairs = self.networks.iter().zip(&given.networks);
        let has_same_networks = self.networks.len() == given.networks.len()
            && pairs.all(|(ours, theirs)| is_same(Field::Network, ours, theirs));
        let mut own = Self {
            datastore: own(Field::Datastore, &self.datastore, &given.datastore),
            resource_pool: own(Field::ResourcePool, &self.resource_pool, &given.resource_pool),
            folder: own(Field::Folder, &self.folder, &given.folder),
            template: own(Field::Template, &self.template, &given.template),
            networks: if has_same_networks { Vec::new() } else { self.networks.clone() },
            tag_ids: if self.tag_ids == given.tag_ids { Vec::new() } else { self.tag_ids.clone() },
            ..Self::default()
        };
        own.verbatim = own.would_be_respelt();
        own
    }

    fn would_be_respelt(&self) -> bool {
        let is_clean = |name: &str| name.is_empty() || InventoryPath::clean(name) == name;
        let is_full = |name: &str| name.is_empty() || name.starts_with('/');
        ![&self.datastore, &self.resource_pool, &self.folder].iter().all(|name| is_full(name))
            || ![&self.datastore, &self.resource_pool, &self.template]
                .iter()
                .all(|name| is_clean(name))
    }

    /// Takes out of the hosts' own topologies the parts that they all have, and returns those.
    pub fn take_shared(hosts: &mut [Self]) -> Self {
        fn shared<T: Default + PartialEq>(
            hosts: &mut [Topology],
            part: fn(&mut Topology) -> &mut T,
        ) -> T {
            let Some((first, others)) = hosts.split_first_mut() else { return T::default() };
            if !others.iter_mut().all(|host| part(host) == part(first)) {
                return T::default();
            }
            others.iter_mut().for_each(|host| *part(host) = T::default());
            std::mem::take(part(first))
        }
        let mut pool = Self {
            datastore: shared(hosts, |host| &mut host.datastore),
            networks: shared(hosts, |host| &mut host.networks),
            resource_pool: shared(hosts, |host| &mut host.resource_pool),
            folder: shared(hosts, |host| &mut host.folder),
            template: shared(hosts, |host| &mut host.template),
            tag_ids: shared(hosts, |host| &mut host.tag_ids),
            ..Self::default()
        };
        for topology in hosts.iter_mut().chain([&mut pool]) {
            topology.verbatim = topology.would_be_respelt();
        }
        pool
    }
}
