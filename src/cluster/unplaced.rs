//! A config for the agent installer need not say where its VMs are. To say so later moves none.

use super::{Class, PlannedCluster, Spec};

impl PlannedCluster {
    /// Gives this cluster, whose plan has only stand-ins for a vCenter, the places of another.
    pub fn take_places_from(&mut self, placed: &Self) {
        let first_zone =
            placed.members().find(|member| member.subject.class == Class::FailureDomain);
        for member in self.cluster.members.values_mut() {
            match (member.subject.class, placed.planned(Class::Machine, member.name()), first_zone)
            {
                (Class::Machine, Some(other), _) => take_place(&mut member.spec, &other.spec),
                (Class::FailureDomain, _, Some(zone)) => {
                    (member.spec, member.settings) = (zone.spec.clone(), zone.settings.clone());
                }
                _ => {}
            }
        }
    }
}

fn take_place(spec: &mut Spec, placed: &Spec) {
    let mut nics = spec.nics.take().unwrap_or_default();
    // Without MAC addresses, a plan with no networks cannot know of the later adapters.
    nics.extend(placed.nics().iter().skip(nics.len()).cloned());
    for (nic, other) in nics.iter_mut().zip(placed.nics()) {
        nic.network = other.network.clone();
    }
    let placed = placed.clone();
    *spec = Spec {
        zone: placed.zone,
        deployment_zone: placed.deployment_zone,
        cluster_name: placed.cluster_name,
        server: placed.server,
        datacenter: placed.datacenter,
        datastore: placed.datastore,
        folder: placed.folder,
        resource_pool: placed.resource_pool,
        vm_group: placed.vm_group,
        template: placed.template,
        tags: placed.tags,
        nics: Some(nics),
        ..std::mem::take(spec)
    };
}
