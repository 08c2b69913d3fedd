//! The values of a machine that show on its Node.

use std::collections::HashSet;
use std::net::IpAddr;

use crate::cluster::running::Claims;
use crate::cluster::{Address, Labels, Member, Nic, Node, Spec, Stated, Taint};

/// What one Node should have.
pub(super) struct Wanted {
    cpus: Stated<u64>,
    memory_mib: Stated<u64>,
    labels: Stated<Labels>,
    taints: Stated<Vec<Taint>>,
    addresses: Vec<Address>,
}

impl Wanted {
    pub fn of(spec: &Spec) -> Self {
        // A Node need not list the addresses of later adapters.
        let addresses = spec.nics().iter().take(1).flat_map(|nic| nic.addresses.items());
        Self {
            cpus: spec.cpus.clone(),
            memory_mib: spec.memory_mib.clone(),
            labels: spec.node_labels.clone(),
            taints: spec.taints.clone(),
            addresses: addresses.cloned().collect(),
        }
    }

    /// Leaves out what the Machine does not have either.
    pub fn agreed_with(mut self, machine: &Member, claims: &Claims<'_>) -> Self {
        let spec = &machine.spec;
        for (ours, theirs) in
            [(&mut self.cpus, &spec.cpus), (&mut self.memory_mib, &spec.memory_mib)]
        {
            if ours.get() != theirs.get() {
                *ours = Stated::Unknown;
            }
        }
        if let Stated::Given(labels, _) = &mut self.labels {
            let theirs = spec.node_labels.get();
            labels.retain(|key, value| theirs.and_then(|labels| labels.get(key)) == Some(&*value));
        }
        if let Stated::Given(taints, _) = &mut self.taints {
            taints.retain(|taint| spec.taints.items().contains(taint));
        }
        // If its IPAddresses were not saved, only the Node can tell.
        if let Ok(claimed) = claims.of(machine) {
            let specs = claimed.iter().map(|address| &address.spec).chain([spec]);
            let theirs: HashSet<&str> = specs.flat_map(Spec::addresses).collect();
            if !self.addresses.iter().all(|address| theirs.contains(&*address.text)) {
                self.addresses.clear();
            }
        }
        self
    }

    /// Gives each value the line of the planned one, where the two are the same.
    pub fn with_lines_of(self, planned: &Spec) -> Self {
        fn placed<T: PartialEq + Clone>(own: Stated<T>, planned: &Stated<T>) -> Stated<T> {
            if own.get().is_some() && own.get() == planned.get() { planned.clone() } else { own }
        }
        Self {
            cpus: placed(self.cpus, &planned.cpus),
            memory_mib: placed(self.memory_mib, &planned.memory_mib),
            labels: placed(self.labels, &planned.node_labels),
            taints: placed(self.taints, &planned.taints),
            addresses: self.addresses,
        }
    }

    /// What a Node has, and what is wanted of it, as two specs to compare. Its other labels, taints
    /// and addresses are the cluster's own, and are in neither.
    pub fn beside(self, node: &Node) -> [Spec; 2] {
        let Wanted { cpus, mut memory_mib, labels, taints, addresses } = self;
        if memory_mib.get().is_none_or(|planned| node.has_just_memory_of(*planned)) {
            memory_mib = Stated::Unknown;
        }
        let is_wanted = |key: &String| labels.get().is_some_and(|labels| labels.contains_key(key));
        let own_labels = node.spec.node_labels.get().into_iter().flatten();
        let own_labels = own_labels.filter(|(key, _)| is_wanted(key));
        let own_labels = own_labels.map(|(key, value)| (key.clone(), value.clone())).collect();
        let own_taints = node.spec.taints.items().iter().filter(|own| {
            taints.items().iter().any(|taint| taint.key == own.key && taint.effect == own.effect)
        });
        let [own_addresses, addresses] = wrong_addresses(node, &addresses)
            .map(|list| Some(vec![Nic { addresses: Stated::list(list, None), ..Nic::default() }]));

        let found = Spec {
            cpus: node.spec.cpus.clone(),
            memory_mib: node.spec.memory_mib.clone(),
            node_labels: Stated::Given(own_labels, None),
            taints: Stated::list(own_taints.cloned(), None),
            nics: own_addresses,
            ..Spec::default()
        };
        let cpus = if cpus.get().is_some_and(|cpus| *cpus > 0) { cpus } else { Stated::Unknown };
        let expected = Spec {
            cpus,
            memory_mib,
            node_labels: labels,
            taints,
            nics: addresses,
            ..Spec::default()
        };
        [found, expected]
    }
}

/// For each family in which a Node has none of the wanted addresses: its own, and the first wanted.
/// A Node reports only one address of a family, and only the families that the cluster uses.
fn wrong_addresses(node: &Node, wanted: &[Address]) -> [Vec<Address>; 2] {
    let wanted = Vec::from_iter(wanted.iter().filter_map(|one| Some((one.ip()?, one.place))));
    let is_on_node = |address: &IpAddr| node.addresses.contains(address);
    let has_any = wanted.iter().any(|(address, _)| is_on_node(address));
    let [mut found, mut expected] = [Vec::new(), Vec::new()];
    for is_ipv4 in [true, false] {
        let of_family = || wanted.iter().filter(|(address, _)| address.is_ipv4() == is_ipv4);
        let own = node.addresses.iter().find(|address| address.is_ipv4() == is_ipv4);
        let is_told = own.is_some() || !has_any && !node.addresses.is_empty();
        if let Some((address, place)) = of_family().next()
            && is_told
            && !of_family().any(|(address, _)| is_on_node(address))
        {
            found.extend(own.map(|own| Address::new(own, None)));
            expected.push(Address::new(address, *place));
        }
    }
    [found, expected]
}
