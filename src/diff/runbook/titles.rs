//! The title of each step, and why there may be none.

use crate::diagnostic::words;
use crate::diff::setting::Holder;
use crate::diff::steps::{
    Action, Capacity, Goal, Hardware, Refusal, Remark, Start, Step, Target, Task,
};
use crate::model::ControlPlaneSet;

pub fn step(step: &Step) -> String {
    match step {
        Step::Run { goal, subject, actions } => of_goal(*goal, subject, actions),
        Step::Manual(task) => of_task(task),
        Step::Remark(remark) => of_remark(remark),
    }
}

fn of_goal(goal: Goal, name: &str, actions: &[Action]) -> String {
    let count = actions.iter().find_map(|action| match action {
        Action::Grow { replicas, autoscaler, .. } | Action::Shrink { replicas, autoscaler, .. } => {
            let bound = match (action, autoscaler) {
                (_, None) => "",
                _ if goal == Goal::AddSet => "",
                (Action::Grow { .. }, Some(_)) => "at least ",
                (_, Some(_)) => "at most ",
            };
            Some(format!("{bound}{}", words::count(*replicas as usize, "machine")))
        }
        _ => None,
    });
    let count = count.unwrap_or_default();
    let entry = match actions.first() {
        Some(Action::EditInfrastructure { target: Target::VCenter(_), .. }) => "vCenter",
        _ => "failure domain",
    };
    match goal {
        Goal::AddMachine => format!("Add the machine {name}"),
        Goal::ReplaceMachine => {
            format!("Replace the machine {name}{}", how_replaced(name, actions))
        }
        Goal::RemoveMachine => format!("Delete the machine {name} and its VM"),
        Goal::UpdateMachine => format!("Update the machine {name} in place"),
        Goal::ResizeVm => format!("Drain, shut down, resize and start {name}"),
        Goal::JoinNode => {
            format!("Approve the certificate requests of {name}, and wait for its Node")
        }
        Goal::AddSet => format!("Add the MachineSet {name}, with {count}"),
        Goal::UpdateSet => format!("Update the MachineSet {name}"),
        Goal::UpdateMachinesOfSet => {
            format!("Update the labels and taints of the machines that {name} has")
        }
        Goal::UpdateEmptySet => {
            format!("Update the empty MachineSet {name}, if the cluster has it")
        }
        Goal::GrowSet => format!("Scale the MachineSet {name} up to {count}"),
        Goal::ShrinkSet => format!("Scale the MachineSet {name} down to {count}, one at a time"),
        Goal::ReplaceLagging => {
            format!("Replace the old machines of {name}, one at a time and the new one first")
        }
        Goal::RemoveSet => {
            format!("Delete the machines of {name} one at a time, and then the MachineSet")
        }
        Goal::UpdateControlPlaneSet => {
            "Update the ControlPlaneMachineSet, which rolls no machine".to_owned()
        }
        Goal::StartRoll => "Start the roll of the control plane".to_owned(),
        Goal::AddToInfrastructure => format!("Add the {entry} {name} to the Infrastructure"),
        Goal::ChangeInInfrastructure => format!("Change the {entry} {name} in the Infrastructure"),
        Goal::RemoveFromInfrastructure => {
            format!("Remove the {entry} {name} from the Infrastructure")
        }
    }
}

fn how_replaced(name: &str, actions: &[Action]) -> String {
    let successor = actions.iter().find_map(|action| match action {
        Action::AddMachine { manifest, .. } if manifest.target.name() != name => {
            Some(manifest.target.name())
        }
        _ => None,
    });
    let how = actions.iter().find_map(|action| match action {
        Action::DeleteMachine { .. } => {
            Some(format!(": delete it, and then make {}", successor.unwrap_or("it anew")))
        }
        Action::AddMachine { manifest, .. } => {
            Some(format!(": make {}, and then delete the old one", manifest.target.name()))
        }
        Action::ReplaceInSet { .. } => Some(": its set makes another first".to_owned()),
        Action::AwaitMaster { start, claims, .. } => {
            let how = if *start == Start::Deletion {
                ": delete it, and its set makes another"
            } else {
                ": wait for its set to make another"
            };
            let addresses = words::list(claims.iter().map(|claim| claim.address.addr()), "and");
            Some(if claims.is_empty() {
                how.to_owned()
            } else {
                format!("{how}; give the new one the address {addresses}")
            })
        }
        _ => None,
    });
    how.unwrap_or_default()
}

fn of_task(task: &Task) -> String {
    match task {
        Task::PauseArgoCd => {
            "If Argo CD syncs these objects, pause its sync before merging".to_owned()
        }
        Task::BackUpEtcd => "Back up etcd".to_owned(),
        Task::MakeTemplate { name, server, .. } => {
            format!("Make the template {name} in {server}")
        }
        Task::CreateUserDataSecret(name) => format!("Create the user-data Secret {name}"),
        Task::AddLogin(server) => {
            format!("Give the cluster a login for the vCenter {server}")
        }
        Task::PrepareDomain(domain) => {
            let folder = if domain.folder.is_some() { ", and make its folder" } else { "" };
            format!("Tag the failure domain {} in vCenter{folder}", domain.name)
        }
        Task::EditCloudConfig { .. } => "Edit the cloud provider's config".to_owned(),
        Task::TrimSet { set, replicas } => format!(
            "If an autoscaler has given {set} more than {}, scale it down",
            words::count(*replicas as usize, "machine")
        ),
        Task::Vacate(name) => {
            format!("Replace any old machine that a MachineSet still has in {name}")
        }
        Task::ChangeSettings { paths, holder } => {
            format!("Change {} in {}", words::some_of(paths, 5), of_holder(*holder))
        }
        Task::SetControlPlaneSet(kind) => match kind {
            ControlPlaneSet::Active => {
                "Make the ControlPlaneMachineSet Active, with the strategy RollingUpdate"
            }
            ControlPlaneSet::OnDelete => {
                "Make the ControlPlaneMachineSet Active, with the strategy OnDelete"
            }
            ControlPlaneSet::Inactive | ControlPlaneSet::None => {
                "Delete the active ControlPlaneMachineSet"
            }
        }
        .to_owned(),
        Task::DetachTags { vm, .. } => format!("Detach the old tags from the VM {}", vm.node),
        Task::Publish(name) => format!("Add {name} to DNS and to the load balancer"),
        Task::Reserve(name) => format!("Put the reservation of {name} in the DHCP server"),
        Task::MoveLoadBalancer => "Point DNS at the load balancer's new address".to_owned(),
        Task::SetAntiAffinity { pool, is_wanted } => {
            format!("{} the DRS rules of {pool}", if *is_wanted { "Make" } else { "Remove" })
        }
        Task::Withdraw(name) => format!("Take {name} out of the load balancer and DNS"),
        Task::MakeVm { vm, .. } => format!("Make the VM {}", vm.node),
        Task::DeleteMaster { name, .. } => {
            format!("Delete the control-plane machine {name}, which no file plans any more")
        }
        Task::ChangeMasterByHand(name) => {
            format!("Change the control-plane machine {name} and its etcd member")
        }
    }
}

fn of_holder(holder: Holder) -> &'static str {
    match holder {
        Holder::Infrastructure => "the Infrastructure `cluster`",
        Holder::Network => "the Network `cluster`",
        Holder::MachineConfigs => "the MachineConfigs `99-master-ssh` and `99-worker-ssh`",
        Holder::FeatureGate => "the FeatureGate `cluster`",
        Holder::Proxy => "the Proxy `cluster`",
        Holder::TrustBundle => "the ConfigMap `user-ca-bundle`, which the Proxy `cluster` names",
        Holder::ImageDigestMirrorSet => "an ImageDigestMirrorSet",
        Holder::ClusterVersion => "the ClusterVersion `version`",
    }
}

fn of_remark(remark: &Remark) -> String {
    match remark {
        Remark::ResumeArgoCd => {
            "If you paused Argo CD, merge the change and then resume its sync".to_owned()
        }
        Remark::Unplanned(name) => format!(
            "No file plans {name}, and no step deletes it: plan it, list it as `unmanaged`, or delete it yourself"
        ),
        Remark::Unmanaged(name) => format!("{name} is `unmanaged`, so no step touches it"),
        Remark::Lagging(name) => format!(
            "The machines that {name} has stay as they are; --replace-lagging replaces them"
        ),
        Remark::InstallOnly(path) => format!(
            "No object changes {path} after the install, so the cluster keeps its old value"
        ),
    }
}

pub fn refusal(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Hazard => "No order of steps gets round the hazard above: change the files as it says".to_owned(),
        Refusal::Refused(name) => format!("The cluster refuses the change to the set `{name}`: take that change back"),
        Refusal::UndoneBySet => "The ControlPlaneMachineSet gives all its machines the same tags and nameservers, and would undo this: give all the masters the same".to_owned(),
        Refusal::Doubtful => "The old side has errors, so not all that changes is known: compare with the running cluster instead".to_owned(),
        Refusal::OtherInfraId => "The two sides have different infra IDs, and so are not one cluster: give both the same `infraID`".to_owned(),
        Refusal::StaleGitops => "The old side's `gitops` and its config disagree, and the cluster may have either: run `capvgen generate` there if the config is right, or compare with the saved cluster".to_owned(),
        Refusal::TooLittleKnown => "The old side lacks the Machine API's objects: compare with the old config, or with the saved cluster".to_owned(),
        Refusal::ManagementCluster => "Cluster API makes these machines, and the steps are for the Machine API: apply the manifests to the management cluster, and delete there each Machine that needs a new VM, one at a time".to_owned(),
        Refusal::ChangesHands(pool) => format!("The VMs of the pool `{pool}` change, and so does who makes them: make these two changes one after the other"),
        Refusal::MayHoldSecret(name) => format!("A value of {name} may be a secret, which the steps would print: take it out of the files"),
    }
}

fn hardware(amount @ Hardware { cpus, memory_mib, disk_gib }: Hardware) -> String {
    if amount == Hardware::default() {
        return "no CPUs, memory or disk".to_owned();
    }
    let sign = if memory_mib < 0 { '-' } else { '+' };
    format!(
        "{cpus:+} CPUs, {sign}{} of memory, {disk_gib:+} GiB of disk",
        words::memory(memory_mib.unsigned_abs())
    )
}

pub fn capacity(Capacity { net, peak }: Capacity) -> String {
    format!("Net change: {}. Peak during the steps: {}.", hardware(net), hardware(peak))
}
