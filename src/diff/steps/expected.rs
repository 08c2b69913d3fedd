//! The values by which a script knows an object as that of the old side or of the new.

use strum::VariantArray;

use super::step::{Aspect, Doom, Expected, Presence, Target};
use crate::cluster::{Field, Nic, Spec, Stated};
use crate::diff::changes::{Change, MemberChange};
use crate::diff::work::MachineWork;
use crate::model::InventoryPath;

impl Aspect {
    pub fn of(field: &Field) -> Option<Self> {
        Some(match field {
            Field::Replicas => Self::Replicas,
            Field::FailureDomain => Self::Zones,
            Field::Cpus => Self::Cpus,
            Field::CoresPerSocket => Self::Cores,
            Field::Memory => Self::Memory,
            Field::Disk => Self::Disk,
            Field::DataDisk => Self::DataDisks,
            Field::Server => Self::Server,
            Field::Datacenter => Self::Datacenter,
            Field::Datastore => Self::Datastore,
            Field::Folder => Self::Folder,
            Field::ResourcePool => Self::Pool,
            Field::Template => Self::Template,
            Field::Network => Self::Networks,
            Field::Address => Self::Addresses,
            Field::Nameserver => Self::Nameservers,
            Field::UserDataSecret => Self::UserData,
            Field::Tag => Self::Tags,
            Field::NodeLabel => Self::Labels,
            Field::Taint => Self::Taints,
            _ => return None,
        })
    }

    pub fn is_placement(self) -> bool {
        use Aspect::*;
        matches!(self, Server | Datacenter | Datastore | Folder | Pool | Template | Networks)
    }

    /// Returns `None` if the spec does not know the value.
    fn value(self, spec: &Spec) -> Option<String> {
        fn scalar<T: ToString>(stated: &Stated<T>) -> Option<String> {
            stated.is_known().then(|| stated.get().map(T::to_string).unwrap_or_default())
        }
        fn list<T>(stated: &Stated<Vec<T>>, word: impl Fn(&T) -> String) -> Option<String> {
            stated.is_known().then(|| Vec::from_iter(stated.items().iter().map(word)).join(" "))
        }
        let path = |stated: &Stated<String>| {
            scalar(&stated.clone().map(|text| InventoryPath::clean(&text)))
        };
        let of_nics = |value: &dyn Fn(&Nic) -> Option<String>| {
            let mut values: Vec<String> =
                spec.nics.as_ref()?.iter().map(value).collect::<Option<_>>()?;
            values.retain(|value| !value.is_empty());
            Some(values.join(" "))
        };
        match self {
            Self::State | Self::Strategy => None,
            Self::Replicas => spec.replicas.get().map(u64::to_string),
            Self::Zones => list(&spec.failure_domains, |zone| zone.name.clone()),
            Self::Cpus => scalar(&spec.cpus),
            Self::Cores => scalar(&spec.cores_per_socket),
            Self::Memory => scalar(&spec.memory_mib),
            Self::Disk => scalar(&spec.disk_gib),
            Self::DataDisks => list(&spec.data_disks, |disk| disk.size_gib.to_string()),
            Self::Server => scalar(&spec.server),
            Self::Datacenter => scalar(&spec.datacenter),
            Self::Datastore => path(&spec.datastore),
            Self::Folder => path(&spec.folder),
            Self::Pool => path(&spec.resource_pool),
            Self::Template => path(&spec.template),
            Self::Networks => of_nics(&|nic| scalar(&nic.network)),
            Self::Addresses => of_nics(&|nic| list(&nic.addresses, |address| address.text.clone())),
            Self::Nameservers => {
                of_nics(&|nic| list(&nic.nameservers, |address| address.text.clone()))
            }
            Self::UserData => scalar(&spec.user_data_secret),
            Self::Tags => list(&spec.tags, String::clone),
            Self::Labels => {
                let labels = spec.node_labels.get().into_iter().flatten();
                let words = Vec::from_iter(labels.map(|(key, value)| format!("{key}={value}")));
                spec.node_labels.is_known().then(|| words.join(" "))
            }
            Self::Taints => list(&spec.taints, |taint| {
                format!("{}={}:{}", taint.key, taint.value, taint.effect)
            }),
        }
    }
}

fn values(spec: &Spec, is_wanted: impl Fn(Aspect) -> bool) -> Vec<(Aspect, String)> {
    let wanted = Aspect::VARIANTS.iter().copied().filter(|aspect| is_wanted(*aspect));
    wanted.filter_map(|aspect| Some((aspect, aspect.value(spec)?))).collect()
}

impl Expected {
    /// Any object of this name will do, and so will none.
    pub fn of(target: Target) -> Self {
        let (old, new) = (Vec::new(), Vec::new());
        Self {
            target,
            old,
            new,
            presence: Presence::Optional,
            successor: None,
            doom: None,
            stranding: Vec::new(),
            claims: Vec::new(),
        }
    }

    /// An object that the steps make. The boot-image controller may rewrite its template.
    pub fn added(target: Target, spec: &Spec) -> Self {
        let new = values(spec, |aspect| aspect != Aspect::Template);
        Self { new, ..Self::of(target) }
    }

    pub fn removed(target: Target, spec: Option<&Spec>) -> Self {
        let old =
            spec.map(|spec| values(spec, |aspect| aspect != Aspect::Template)).unwrap_or_default();
        Self { old, presence: Presence::ToGo, ..Self::of(target) }
    }

    /// An object that both sides have.
    pub fn changed<'c>(
        target: Target,
        [old, new]: [Option<&Spec>; 2],
        changes: impl IntoIterator<Item = &'c Change>,
    ) -> Self {
        let changed =
            Vec::from_iter(changes.into_iter().filter_map(|change| Aspect::of(&change.field)));
        let is_compared = |aspect: Aspect| aspect != Aspect::Template || changed.contains(&aspect);
        Self {
            old: old.map(|spec| values(spec, is_compared)).unwrap_or_default(),
            new: new
                .map(|spec| values(spec, |aspect| changed.contains(&aspect)))
                .unwrap_or_default(),
            presence: Presence::Needed,
            ..Self::of(target)
        }
    }

    pub fn without(mut self, is_left_out: impl Fn(Aspect) -> bool) -> Self {
        self.old.retain(|(aspect, _)| !is_left_out(*aspect));
        self.new.retain(|(aspect, _)| !is_left_out(*aspect));
        self
    }

    /// Whether a Machine that has the new values must differ from the old one in what needs a new VM.
    pub fn tells_the_sides_apart(&self, member: &MemberChange) -> bool {
        let differs = |aspect: Aspect| {
            let [old, new] =
                [&self.old, &self.new].map(|side| side.iter().find(|(own, _)| *own == aspect));
            aspect != Aspect::Addresses && new.is_some() && old != new
        };
        let replacing = member.all_changes().filter(|change| change.effect.replaces_vm());
        replacing.filter_map(|change| Aspect::of(&change.field)).any(differs)
    }
}

/// A value that the machine's Node shows once its VM is replaced, and not before.
pub fn evidence(machine: &MachineWork<'_>) -> Option<Doom> {
    let member = machine.change;
    // A machine that becomes static may have that very address from DHCP already. One that gets a
    // reservation needs no more than that.
    let is_reserved = machine.new.is_some_and(|new| new.spec.has_reservations());
    let replacing = || member.all_changes().filter(|change| change.effect.replaces_vm());
    if replacing().all(|change| change.field == Field::MacAddress) {
        let macs =
            Vec::from_iter(replacing().filter_map(|change| Some(change.texts()[1]?.to_owned())));
        if !macs.is_empty() {
            return Some(Doom::UnlessVmHas(macs));
        }
    }
    // A VM may have been resized by hand, so only what needs a new one can show that it is new.
    member.changes.iter().filter(|change| change.effect.replaces_vm()).find_map(|change| {
        let (aspect, value) = match (&change.field, change.numbers(), change.texts()) {
            (Field::Cpus, [Some(_), Some(new)], _) => (Aspect::Cpus, new.to_string()),
            // A Node shows up to a tenth less memory than its VM has.
            (Field::Memory, [Some(old), Some(new)], _) if old.abs_diff(new) > old.max(new) / 9 => {
                (Aspect::Memory, new.to_string())
            }
            (Field::Address, _, [old, Some(new)]) if old.is_some() || is_reserved => {
                let [old, new] = [old.unwrap_or_default(), new].map(|text| text.split('/').next());
                (Aspect::Addresses, new.filter(|new| Some(*new) != old)?.to_owned())
            }
            _ => return None,
        };
        Some(Doom::UnlessNodeShows(aspect, value))
    })
}
