//! The typed values of a machine or a set, and the name of each.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::diagnostic::{FieldPath, Place};
use crate::model::Addressing;

/// What a source says of one value.
#[derive(Clone, Debug, Default)]
pub enum Stated<T> {
    /// The source has no way to say, so the value is not compared.
    #[default]
    Unknown,
    Absent,
    /// A planned value comes with the line that gave it, unless it is a default.
    Given(T, Option<Place>),
}

pub type Labels = BTreeMap<String, String>;

/// Declares each field once. A row has its name and type in [`Spec`] or [`Nic`], its variant of
/// [`Field`], what a report calls it, and its key in a pool or a failure domain.
macro_rules! fields {
    (
        Spec { $($name:ident: $type:ty => $field:ident, $noun:literal, $key:literal;)* }
        Nic { $($nic_name:ident: $nic_type:ty => $nic_field:ident, $nic_noun:literal, $nic_key:literal;)* }
        NotInSpec { $($(#[$doc:meta])* $other:ident, $word:literal;)* }
    ) => {
        /// What a machine is made of. For a set it is what its new machines get, and their number.
        #[derive(Clone, Default)]
        pub struct Spec {
            $(pub $name: Stated<$type>,)*
            /// The network adapters in order, or `None` if the source has no way to say.
            pub nics: Option<Vec<Nic>>,
        }

        #[derive(Clone, Default)]
        pub struct Nic {
            $(pub $nic_name: Stated<$nic_type>,)*
        }

        /// Names a value of a member. Each variant has a row in the table of effects.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Field {
            $($field,)*
            $($nic_field,)*
            $($(#[$doc])* $other,)*
            /// A key of the config, a pool or the project that no machine shows, with its path.
            Setting(Reach, String),
            /// A field of an object that no type names.
            Other(FieldPath),
        }

        impl Field {
            /// What a report calls the field, and its key in a pool or a failure domain.
            pub fn noun_and_key(&self) -> (&'static str, &str) {
                match self {
                    $(Self::$field => ($noun, $key),)*
                    $(Self::$nic_field => ($nic_noun, $nic_key),)*
                    $(Self::$other => ($word, $word),)*
                    Self::Setting(_, path) => ("", path),
                    Self::Other(_) => ("", ""),
                }
            }
        }

        impl Spec {
            /// Asks the reader for every field but the NICs.
            pub(super) fn read(reader: &mut impl FieldReader) -> Self {
                Self { $($name: reader.take(Field::$field, 0),)* nics: None }
            }

            /// Takes over each field in which the second of two other specs differs from the first.
            pub(super) fn overlay(&mut self, [old, new]: [Self; 2], overlay: &impl FieldOverlay) {
                $(overlay.field(Field::$field, 0, &mut self.$name, [old.$name, new.$name]);)*
                let (Some(nics), Some(old_nics), Some(new_nics)) = (&mut self.nics, old.nics, new.nics) else { return };
                nics.resize_with(new_nics.len(), Nic::absent);
                let old_nics = old_nics.into_iter().chain(std::iter::repeat_with(Nic::absent));
                for (index, (nic, (old, new))) in nics.iter_mut().zip(old_nics.zip(new_nics)).enumerate() {
                    $(overlay.field(Field::$nic_field, index, &mut nic.$nic_name, [old.$nic_name, new.$nic_name]);)*
                }
            }

            /// Shows the visitor every field of this spec, beside the same field of a newer one.
            pub fn visit_fields(&self, new: &Self, visitor: &mut impl FieldVisitor) {
                $(visitor.visit(Field::$field, 0, &self.$name, &new.$name);)*
                let (Some(old_nics), Some(new_nics)) = (&self.nics, &new.nics) else { return };
                let absent = Nic::absent();
                for index in 0..old_nics.len().max(new_nics.len()) {
                    let [old, new] = [old_nics, new_nics].map(|nics| nics.get(index).unwrap_or(&absent));
                    $(visitor.visit(Field::$nic_field, index, &old.$nic_name, &new.$nic_name);)*
                }
            }
        }

        impl Nic {
            /// Stands for a NIC that a machine does not have.
            pub fn absent() -> Self {
                Self { $($nic_name: Stated::Absent,)* }
            }
        }
    };
}

fields! {
    Spec {
        cpus: u64 => Cpus, "CPUs", "platform.vsphere.cpus";
        cores_per_socket: u64 => CoresPerSocket, "cores per socket", "platform.vsphere.coresPerSocket";
        memory_mib: u64 => Memory, "memory", "platform.vsphere.memoryMB";
        disk_gib: u64 => Disk, "disk", "platform.vsphere.osDisk.diskSizeGB";
        data_disks: Vec<DataDisk> => DataDisk, "data disk", "platform.vsphere.dataDisks";

        zone: String => Zone, "zone", "failureDomain";
        server: String => Server, "vCenter", "server";
        datacenter: String => Datacenter, "datacenter", "topology.datacenter";
        datastore: String => Datastore, "datastore", "topology.datastore";
        folder: String => Folder, "folder", "topology.folder";
        resource_pool: String => ResourcePool, "resource pool", "topology.resourcePool";
        vm_group: String => VmGroup, "VM group", "vmGroup";
        template: String => Template, "template", "topology.template";
        snapshot: String => Snapshot, "snapshot", "snapshot";
        clone_mode: String => CloneMode, "clone mode", "cloneMode";
        tags: Vec<String> => Tag, "tag", "topology.tagIDs";

        node_labels: Labels => NodeLabel, "node label", "labels";
        machine_labels: Labels => MachineLabel, "label", "machineLabels";
        taints: Vec<Taint> => Taint, "taint", "taints";
        user_data_secret: String => UserDataSecret, "userDataSecret", "userDataSecret";
        credentials_secret: String => CredentialsSecret, "credentialsSecret", "credentialsSecret";

        host_name: String => HostName, "host name", "hostName";
        domain: String => Domain, "cluster domain", "domain";
        addressing: String => Addressing, "addressing", "addressing";
        steal_clock: String => StealClock, "steal clock", "stealClock";
        cluster_name: String => ClusterName, "clusterName", "clusterName";
        bootstrap_secret: String => BootstrapSecret, "dataSecretName", "dataSecretName";
        deployment_zone: String => DeploymentZone, "deployment zone", "deploymentZone";

        replicas: u64 => Replicas, "replicas", "replicas";
        min_replicas: u64 => MinReplicas, "autoscaling minimum", "autoscaling.minReplicas";
        max_replicas: u64 => MaxReplicas, "autoscaling maximum", "autoscaling.maxReplicas";
        autoscaler_name: String => AutoscalerName, "autoscaler", "autoscaler";
        delete_policy: String => DeletePolicy, "delete policy", "deletePolicy";
        set_labels: Labels => SetLabel, "set label", "metadata.labels";
        selector: Selector => Selector, "selector", "selector";
        state: String => State, "state", "state";
        failure_domains: Vec<Named> => FailureDomain, "failure domain", "failureDomains";
    }
    Nic {
        network: String => Network, "network", "topology.networks";
        mac_address: String => MacAddress, "MAC address", "macAddresses";
        interface: String => Interface, "interface name", "addresses.interface";
        addresses: Vec<Address> => Address, "address", "networkDevice.ipAddrs";
        gateways: Vec<Address> => Gateway, "gateway", "networkDevice.gateway";
        nameservers: Vec<Address> => Nameserver, "nameserver", "nameservers";
        address_pools: Vec<AddressPool> => AddressPool, "address pool", "addressesFromPools";
    }
    NotInSpec {
        Name, "name";
        /// Whether `gitops` or the cluster itself manages the member.
        Owner, "owner";
        /// A whole object that is only a part of its machine or set, such as a claim.
        Accessory, "object";
        Retired, "retired";
    }
}

/// An address or a CIDR. Those of one list may come from different lines, so each has its own place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Address {
    pub text: String,
    #[serde(skip)]
    pub place: Option<Place>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct DataDisk {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(rename = "sizeGiB")]
    pub size_gib: u64,
    #[serde(rename = "provisioningMode", skip_serializing_if = "String::is_empty")]
    pub provisioning: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Taint {
    pub key: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
    pub effect: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct AddressPool {
    pub group: String,
    pub resource: String,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    pub match_labels: Labels,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub match_expressions: Vec<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: String,
}

/// What a setting decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// It is part of what every machine is known by.
    Identity,
    NewMachines,
    /// It says what looks after the machines, and changes none of them.
    Management,
    /// Only the installer, or capvgen itself, reads it.
    Install,
    /// It is a login, which a review sets aside.
    Login,
}

/// Tells the items of one field apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    Whole,
    Index(usize),
    Key(String),
    /// The order of a list whose items have stayed the same.
    Order,
}

/// One value of any field.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Datum {
    Number(u64),
    Text(String),
    DataDisk(DataDisk),
    Taint(Taint),
    AddressPool(AddressPool),
    Named(Named),
    Selector(Selector),
    Json(Value),
    /// A value that may be said to differ, and is never shown.
    #[serde(skip)]
    Hidden(Value),
}

/// A datum, and where it stands.
#[derive(Clone, Debug)]
pub struct Item {
    pub field: Field,
    pub position: Position,
    pub datum: Datum,
    pub place: Option<Place>,
}

/// Takes each field of two specs in turn. `nic` is the index of the NIC, for the fields of one.
pub trait FieldVisitor {
    fn visit<T: Items>(&mut self, field: Field, nic: usize, old: &Stated<T>, new: &Stated<T>);
}

/// Decides a field of a spec from an older and a newer value of it.
pub(super) trait FieldOverlay {
    fn field<T: PartialEq>(
        &self,
        field: Field,
        nic: usize,
        own: &mut Stated<T>,
        values: [Stated<T>; 2],
    );
}

/// Gives the value of each field that it is asked for.
pub(super) trait FieldReader {
    fn take<T: DeserializeOwned + Serialize>(&mut self, field: Field, nic: usize) -> Stated<T>;
}

impl Spec {
    pub fn nics(&self) -> &[Nic] {
        self.nics.as_deref().unwrap_or_default()
    }

    /// Whether a DHCP server gives the machine its planned addresses.
    pub fn has_reservations(&self) -> bool {
        self.addressing.get().is_some_and(|addressing| *addressing == Addressing::Dhcp.to_string())
    }

    /// The static addresses of every NIC.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.nics().iter().flat_map(|nic| nic.addresses.items()).map(|address| &*address.text)
    }
}

impl Field {
    pub fn noun(&self) -> &'static str {
        self.noun_and_key().0
    }

    pub fn is_label(&self) -> bool {
        matches!(self, Self::NodeLabel | Self::MachineLabel | Self::SetLabel)
    }

    /// Whether a machine's failure domain decides the field.
    pub fn is_placement(&self) -> bool {
        use Field::*;
        let of_vm = matches!(self, Server | Datacenter | Datastore | Folder | ResourcePool);
        of_vm || matches!(self, VmGroup | Template | Network | DeploymentZone)
    }

    /// Whether the field's items are added and removed one by one, wherever they stand in the list.
    pub fn is_unordered(&self) -> bool {
        matches!(self, Self::Tag | Self::Taint | Self::FailureDomain)
    }

    /// Whether the field usually differs from one machine or set of a pool to the next.
    pub fn is_individual(&self) -> bool {
        use Field::*;
        matches!(
            self,
            Name | Address
                | MacAddress
                | Zone
                | HostName
                | Replicas
                | MinReplicas
                | MaxReplicas
                | AutoscalerName
        )
    }
}

impl<T> Stated<T> {
    pub fn new(value: Option<T>, place: Option<Place>) -> Self {
        value.map_or(Self::Absent, |value| Self::Given(value, place))
    }

    pub fn get(&self) -> Option<&T> {
        match self {
            Self::Given(value, _) => Some(value),
            Self::Unknown | Self::Absent => None,
        }
    }

    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Given(_, place) => *place,
            Self::Unknown | Self::Absent => None,
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Stated<U> {
        match self {
            Self::Given(value, place) => Stated::Given(convert(value), place),
            Self::Absent => Stated::Absent,
            Self::Unknown => Stated::Unknown,
        }
    }
}

impl Stated<String> {
    /// The text, or an empty one if none is given.
    pub fn text(&self) -> &str {
        self.get().map_or("", String::as_str)
    }
}

impl<T> Stated<Vec<T>> {
    /// An empty list is absent.
    pub fn list(items: impl IntoIterator<Item = T>, place: Option<Place>) -> Self {
        let items = Vec::from_iter(items);
        if items.is_empty() { Self::Absent } else { Self::Given(items, place) }
    }

    pub fn items(&self) -> &[T] {
        self.get().map_or(&[], Vec::as_slice)
    }
}

impl Taint {
    /// Whether it drives out the pods that do not tolerate it.
    pub fn evicts(&self) -> bool {
        self.effect == "NoExecute"
    }

    /// A Node has one taint of each key and effect.
    pub fn has_the_slot_of(&self, other: &Self) -> bool {
        self.key == other.key && self.effect == other.effect
    }
}

impl Address {
    pub fn new(text: impl ToString, place: Option<Place>) -> Self {
        Self { text: text.to_string(), place }
    }

    /// The address without any prefix length. Saved output may hold text that is none.
    pub fn ip(&self) -> Option<IpAddr> {
        self.text.parse::<IpNet>().map(|net| net.addr()).or(self.text.parse()).ok()
    }
}

/// A type that a field can have: one datum, or a list or mapping of them.
pub trait Items: PartialEq {
    /// `place` is that of the value as a whole.
    fn to_items(&self, field: &Field, place: Option<Place>) -> Vec<Item>;
}

macro_rules! single_item {
    ($($type:ty => $variant:ident,)*) => {$(
        impl Items for $type {
            fn to_items(&self, field: &Field, place: Option<Place>) -> Vec<Item> {
                let datum = Datum::$variant(self.clone());
                vec![Item { field: field.clone(), position: Position::Whole, datum, place }]
            }
        }
    )*};
}

single_item! {
    u64 => Number,
    String => Text,
    DataDisk => DataDisk,
    Taint => Taint,
    AddressPool => AddressPool,
    Named => Named,
    Selector => Selector,
}

impl Items for Address {
    fn to_items(&self, field: &Field, place: Option<Place>) -> Vec<Item> {
        self.text.to_items(field, self.place.or(place))
    }
}

impl<T: Items> Items for Vec<T> {
    fn to_items(&self, field: &Field, place: Option<Place>) -> Vec<Item> {
        let items = self.iter().flat_map(|value| value.to_items(field, place)).enumerate();
        items.map(|(index, item)| Item { position: Position::Index(index), ..item }).collect()
    }
}

impl Items for Labels {
    fn to_items(&self, field: &Field, place: Option<Place>) -> Vec<Item> {
        let item = |(key, value): (&String, &String)| Item {
            field: field.clone(),
            position: Position::Key(key.clone()),
            datum: Datum::Text(value.clone()),
            place,
        };
        self.iter().map(item).collect()
    }
}

impl Datum {
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<u64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn to_json(&self) -> Value {
        // Only a hidden value fails to serialize, and becomes null.
        serde_json::to_value(self).unwrap_or_default()
    }
}
