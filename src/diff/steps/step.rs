//! The steps as typed values. The report, the JSON and the script are three renderings of them.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::Serialize;
use serde_json::Value;

use super::capacity::{Capacity, Hardware};
use crate::cluster::{Spec, Taint};
use crate::diff::setting::Holder;
use crate::model::{ControlPlaneSet, InventoryPath, names};
use crate::plan::Plan;

/// The way from what a cluster is to what its files say.
#[derive(Clone, Debug, Default)]
pub struct Procedure {
    pub infra_id: String,
    pub domain: String,
    /// The `apiVersion` of an IPAddress in this cluster.
    pub ipam_api_version: String,
    /// The objects that the steps touch, each as both sides have it.
    pub expected: Vec<Expected>,
    pub steps: Vec<Step>,
    pub capacity: Capacity,
    /// Why there are no steps. It is empty unless the change is refused.
    pub refusals: Vec<Refusal>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The change has a hazard that no order of steps gets round.
    Hazard,
    /// The cluster refuses a change to this object.
    Refused(String),
    /// The masters are to differ in something that their set gives to all alike.
    UndoneBySet,
    /// The old side has errors.
    Doubtful,
    OtherInfraId,
    /// The old side's `gitops` and its config disagree.
    StaleGitops,
    /// The old side is a folder without the Machine API's objects.
    TooLittleKnown,
    ManagementCluster,
    /// The VMs of this pool change, and so does who makes them.
    ChangesHands(String),
    /// A value of this object may be a secret, which steps would print.
    MayHoldSecret(String),
}

#[derive(Clone, Debug)]
pub enum Step {
    /// The script takes this step. `subject` is the name of what it is about.
    Run { goal: Goal, subject: String, actions: Vec<Action> },
    /// A person takes this step, and the script stops until it is done.
    Manual(Task),
    /// Nothing is done, and the reader is told why.
    Remark(Remark),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    AddMachine,
    ReplaceMachine,
    RemoveMachine,
    UpdateMachine,
    ResizeVm,
    JoinNode,
    AddSet,
    UpdateSet,
    UpdateEmptySet,
    UpdateMachinesOfSet,
    GrowSet,
    ShrinkSet,
    ReplaceLagging,
    RemoveSet,
    UpdateControlPlaneSet,
    StartRoll,
    AddToInfrastructure,
    ChangeInInfrastructure,
    RemoveFromInfrastructure,
}

#[derive(Clone, Debug)]
pub enum Task {
    PauseArgoCd,
    BackUpEtcd,
    /// `home` is given if a failure domain tells where the template belongs.
    MakeTemplate {
        name: String,
        server: String,
        home: Option<Box<TemplateHome>>,
    },
    CreateUserDataSecret(String),
    /// The cluster needs a login for this vCenter.
    AddLogin(String),
    /// vCenter needs the tags and the folder of a new failure domain.
    PrepareDomain(Box<NewDomain>),
    /// The cloud provider's config must list these datacenters, each with its vCenter, or name the zone tags.
    EditCloudConfig {
        datacenters: Vec<(String, String)>,
        needs_labels: bool,
    },
    /// An autoscaler may have taken the set beyond this count. The review tells of no deletion, so no script makes one.
    TrimSet {
        set: String,
        replicas: u64,
    },
    /// Machines of a set may still be in this failure domain or vCenter.
    Vacate(String),
    ChangeSettings {
        paths: Vec<String>,
        holder: Holder,
    },
    SetControlPlaneSet(ControlPlaneSet),
    DetachTags {
        vm: Vm,
        tags: Vec<String>,
    },
    /// DNS and the load balancer must gain or lose a machine that the user makes.
    Publish(String),
    Withdraw(String),
    /// The DHCP server must have this machine's reservation as it is now planned.
    Reserve(String),
    MoveLoadBalancer,
    /// The DRS rules of this pool must be made, or removed.
    SetAntiAffinity {
        pool: String,
        is_wanted: bool,
    },
    MakeVm {
        vm: Vm,
        addresses: Vec<IpAddr>,
        is_of_agent: bool,
    },
    /// A control-plane Machine that no file plans, now that another has come.
    DeleteMaster {
        name: String,
        infra_id: String,
    },
    /// A control-plane machine that no script can replace, add or remove.
    ChangeMasterByHand(String),
}

#[derive(Clone, Debug)]
pub enum Remark {
    ResumeArgoCd,
    /// The cluster has this object, and the plan does not.
    Unplanned(String),
    Unmanaged(String),
    /// The machines that this set has already stay as they are.
    Lagging(String),
    /// No object changes this setting after the install.
    InstallOnly(String),
}

#[derive(Clone, Debug)]
pub struct NewDomain {
    pub name: String,
    pub server: GovcUrl,
    pub region: String,
    pub region_holder: TagHolder,
    pub zone: String,
    pub zone_holder: TagHolder,
    /// It is absent if the cluster has its VMs there already.
    pub folder: Option<String>,
}

/// What gets the tag of a region or a zone.
#[derive(Clone, Debug)]
pub enum TagHolder {
    /// The datacenter or compute cluster with this path.
    Object(String),
    /// Each host of this group.
    HostsOf(String),
    /// Nothing: that object has the tag of another failure domain, and takes only one.
    Taken { path: String, domain: String },
}

#[derive(Clone, Debug)]
pub struct TemplateHome {
    pub server: GovcUrl,
    pub datacenter: String,
    pub folder: String,
    pub datastore: String,
    pub resource_pool: String,
}

/// What an action is done to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Machine(String),
    /// The control-plane Machine with this index, whatever a roll has named it.
    Master(u64),
    MachineSet(String),
    Autoscaler(String),
    ControlPlaneSet,
    /// The Node of a machine that the user makes.
    Node(String),
    FailureDomain(String),
    VCenter(String),
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Waits until every Node but that of this machine is Ready; for a master, until etcd is well too.
    AwaitHealth {
        except: Option<Target>,
        of_etcd: bool,
    },
    Apply(Manifest),
    /// Makes an object without a record of its fields, so that no later apply takes one away.
    Create(Manifest),
    /// `patch` is a JSON merge patch. An optional object may be absent.
    Patch {
        target: Target,
        patch: Value,
        is_optional: bool,
    },
    /// Records this form of a set as the last one applied, so that applying it keeps its replicas.
    ForgetReplicas(Manifest),
    Delete(Target),
    /// Makes a Machine once no Node has its addresses, binds its claims, and waits for its Node.
    AddMachine {
        manifest: Manifest,
        addresses: Vec<IpAddr>,
        claims: Vec<Binding>,
    },
    /// `is_for_good` if no Machine of that name follows. `successor` has the same index, and must stay.
    DeleteMachine {
        target: Target,
        successor: Option<String>,
        is_for_good: bool,
        is_static: bool,
    },
    /// Patches a Machine, or those of a set, and then does to their Nodes what no controller will.
    EditMachines {
        target: Target,
        patch: Option<Value>,
        edits: Vec<NodeEdit>,
    },
    /// Gives a set at least this many machines.
    Grow {
        set: String,
        replicas: u64,
        autoscaler: Option<String>,
    },
    /// Takes machines from a set, one at a time, until it has at most this many.
    Shrink {
        set: String,
        replicas: u64,
        autoscaler: Option<String>,
    },
    /// Notes the machines that a set has before its update. Those that it makes later are to stay.
    RecordMachines(String),
    /// Replaces machines of a set one at a time, the new one first.
    ReplaceInSet {
        set: String,
        machines: Lagging,
        autoscaler: Option<String>,
    },
    /// Asks for consent to an edit after which the operator deletes these machines' VMs.
    ConfirmRoll(Vec<Target>),
    /// Sees a control-plane machine replaced by its set.
    AwaitMaster {
        index: u64,
        start: Start,
        claims: Vec<Binding>,
    },
    /// `index` is where the old side has the entry.
    EditInfrastructure {
        target: Target,
        index: usize,
        edit: ListEdit,
    },
    /// `old` is the size that the VM should have now, if that is known.
    ResizeVm {
        vm: Vm,
        old: Option<Hardware>,
        new: Hardware,
        cores_per_socket: Option<u64>,
    },
    DestroyVm {
        vm: Vm,
        is_for_good: bool,
        doom: Doom,
    },
    RetagVm {
        vm: Vm,
        detached: Vec<String>,
        attached: Vec<String>,
    },
    /// Approves the certificate requests of this Node alone, and waits until it is Ready.
    JoinNode(String),
}

/// Which machines of a set are to be replaced.
#[derive(Clone, Debug)]
pub enum Lagging {
    One(String),
    /// Those that an earlier step recorded.
    Recorded,
    All,
}

/// What starts the replacement of a control-plane machine under its set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Operator,
    /// The operator sees nothing to do if someone has given the old Machine the new values.
    OperatorUnlessEdited,
    Deletion,
}

#[derive(Clone, Debug)]
pub struct Manifest {
    pub target: Target,
    /// It is kept as JSON text, which takes a tenth of the memory.
    pub json: String,
}

/// The address that a claim is to be bound to.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub address: IpNet,
    pub gateway: Option<IpAddr>,
}

#[derive(Clone, Debug, Serialize)]
pub enum NodeEdit {
    SetLabel { key: String, value: String },
    RemoveLabel(String),
    SetTaint(Taint),
    RemoveTaint(Taint),
}

/// What is done to one entry of a list in the Infrastructure.
#[derive(Clone, Debug, Serialize)]
pub enum ListEdit {
    Add(Value),
    /// Each field by its JSON pointer within the entry, with its new value. An empty pointer is the whole entry.
    Set(Vec<(&'static str, Value)>),
    Remove,
}

/// A VM, as govc finds it.
#[derive(Clone, Debug)]
pub struct Vm {
    /// The name of the VM, and of its Node.
    pub node: String,
    pub path: String,
    pub datacenter: String,
    pub server: GovcUrl,
}

/// A vCenter as govc takes it: with a port unless that is 443, and in brackets if it is an IPv6 address.
#[derive(Clone, Debug)]
pub struct GovcUrl(String);

/// An object that the steps touch, as far as a script can hold it to the two sides.
#[derive(Clone, Debug)]
pub struct Expected {
    pub target: Target,
    /// Its values on the old side. It is empty for an object that is new.
    pub old: Vec<(Aspect, String)>,
    /// The values that are otherwise on the new side.
    pub new: Vec<(Aspect, String)>,
    pub presence: Presence,
    /// It is given if the object's VM, or those of its machines, are to be deleted.
    pub doom: Option<Doom>,
    /// The Machine that the steps make beside it, and that must not be taken for it.
    pub successor: Option<String>,
    /// Deleting the Machine once it has these new values would strand its VM.
    pub stranding: Vec<Aspect>,
    /// The addresses for the claims of the Machine that is made under this name or index.
    pub claims: Vec<Binding>,
}

#[derive(Clone, Copy, Debug)]
pub enum Presence {
    Needed,
    /// The steps make it, or the cluster need not have it.
    Optional,
    ToGo,
}

/// How a script's first run tells whether a VM is still the old one.
#[derive(Clone, Debug)]
pub enum Doom {
    Always,
    /// A Machine with the new values was made with them.
    UnlessMachineIsNew,
    /// The Machine has the new values, and its Node shows this one.
    UnlessNodeShows(Aspect, String),
    /// The files may only have recorded the MAC addresses that the VM has.
    UnlessVmHas(Vec<String>),
}

/// A value of an object that a script can read back. `Display` gives the script's word for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Aspect {
    Replicas,
    State,
    Strategy,
    Zones,
    Cpus,
    Cores,
    Memory,
    Disk,
    DataDisks,
    Server,
    Datacenter,
    Datastore,
    Folder,
    Pool,
    Template,
    Networks,
    Addresses,
    Nameservers,
    UserData,
    Tags,
    Labels,
    Taints,
}

impl Target {
    pub fn name(&self) -> &str {
        match self {
            Self::Machine(name) | Self::MachineSet(name) | Self::Autoscaler(name) => name,
            Self::Node(name) | Self::FailureDomain(name) | Self::VCenter(name) => name,
            Self::Master(_) => names::MASTER,
            Self::ControlPlaneSet => names::CONTROL_PLANE_SET,
        }
    }
}

impl GovcUrl {
    pub fn new(plan: &Plan, server: &str) -> Self {
        let vcenter = plan.vcenters.iter().find(|vcenter| vcenter.server == server);
        let host = if server.contains(':') { format!("[{server}]") } else { server.to_owned() };
        match vcenter.and_then(|vcenter| vcenter.port) {
            Some(port) => Self(format!("{host}:{port}")),
            None => Self(host),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Vm {
    pub fn new(plan: &Plan, name: &str, spec: &Spec) -> Self {
        // A Node may have a domain, which its VM has not.
        let host_name = name.split('.').next().unwrap_or(name);
        Self {
            node: name.to_owned(),
            path: InventoryPath::new(spec.folder.text()).join(host_name).to_string(),
            datacenter: spec.datacenter.text().to_owned(),
            server: GovcUrl::new(plan, spec.server.text()),
        }
    }
}

impl Step {
    pub fn is_manual(&self) -> bool {
        matches!(self, Self::Manual(_))
    }

    pub fn actions(&self) -> &[Action] {
        if let Self::Run { actions, .. } = self { actions } else { &[] }
    }
}

impl Procedure {
    pub fn refused(refusals: Vec<Refusal>) -> Self {
        Self { refusals, ..Self::default() }
    }

    /// The objects that the steps touch, and that Argo CD may own.
    pub fn objects(&self) -> impl Iterator<Item = &Target> {
        let targets = self.expected.iter().map(|expected| &expected.target);
        targets.filter(|target| !matches!(target, Target::FailureDomain(_)))
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.steps.iter().flat_map(Step::actions)
    }
}
