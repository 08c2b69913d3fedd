//! How a person takes each manual step. A line that starts with `#` is advice, and any other a command.

use super::checks::{await_health, check_cluster};
use super::shell::{MACHINE, OC, WAIT, comment, quote, quote_all};
use crate::diff::setting::Holder;
use crate::diff::steps::{GovcUrl, NewDomain, Remark, TagHolder, Target, Task, TemplateHome, Vm};
use crate::model::ControlPlaneSet;

/// The start of a govc command for a VM.
pub fn govc(verb: &str, vm: &Vm) -> String {
    govc_in(verb, &vm.server, &vm.datacenter)
}

fn govc_in(verb: &str, server: &GovcUrl, datacenter: &str) -> String {
    format!("govc {verb} -u {} -dc {}", quote(server.as_str()), quote(datacenter))
}

pub fn instructions(task: &Task) -> Vec<String> {
    let advice = |text: &str| vec![comment(text)];
    match task {
        Task::PauseArgoCd => advice("Argo CD applies every file at once, and undoes what the steps do in between. Turn off the Application's automated sync."),
        Task::BackUpEtcd => vec![
            r#"oc debug --as-root "$(oc get nodes -l node-role.kubernetes.io/master -o name | head -n 1)" -- chroot /host /usr/local/bin/cluster-backup.sh /home/core/assets/backup"#.to_owned(),
            comment("Copy the backup off that node, which may be replaced."),
        ],
        Task::MakeTemplate { home: None, .. } => advice("Import the release's RHCOS OVA under that name, or clone a template that the cluster has, and mark it as a template. A Machine that is made without it fails for good."),
        Task::MakeTemplate { name, home: Some(home), .. } => make_template(name, home),
        Task::CreateUserDataSecret(name) => vec![
            comment("user-data.ign holds the Ignition that these machines boot with."),
            format!("{OC} create secret generic {} --from-file=userData=user-data.ign --from-literal=disableTemplating=true", quote(name)),
        ],
        Task::AddLogin(server) => {
            let from_file = |key: &str| quote(&format!("--from-file={server}.{key}={key}.txt"));
            vec![
                comment("The two files hold the login, without a line end. The cluster copies it to vsphere-cloud-credentials."),
                format!("oc -n kube-system set data secret/vsphere-creds {} {}", from_file("username"), from_file("password")),
            ]
        }
        Task::PrepareDomain(domain) => prepare_domain(domain),
        Task::EditCloudConfig { datacenters, needs_labels } => {
            let listed = datacenters.iter().map(|(server, name)| comment(&format!("List the datacenter {name} under the vCenter {server}.")));
            let labels = needs_labels.then(|| comment("Set the labels: zone to openshift-zone, and region to openshift-region."));
            let rest = [
                "oc -n openshift-config edit configmap cloud-provider-config".to_owned(),
                comment("For a new vCenter, then restart the pods of the cloud controller, the Machine API and the CSI driver."),
            ];
            listed.chain(labels).chain(rest).collect()
        }
        Task::TrimSet { set, replicas } => vec![
            comment("This deletes VMs. Go one machine at a time, if the pods need that."),
            format!("{OC} scale {} --replicas={replicas}", quote(&format!("machineset.machine.openshift.io/{set}"))),
        ],
        Task::Vacate(_) => advice("Delete such Machines one at a time, and their sets make new ones. Volumes there do not move."),
        Task::ChangeSettings { holder, .. } => change_settings(*holder),
        Task::SetControlPlaneSet(ControlPlaneSet::Inactive | ControlPlaneSet::None) => vec![
            comment("Its Machines stay, and the operator makes an inactive set in its place."),
            format!("{OC} delete controlplanemachineset.machine.openshift.io cluster"),
        ],
        Task::SetControlPlaneSet(kind) => {
            let strategy = kind.strategy().unwrap_or("RollingUpdate");
            vec![
                comment("An active set replaces each machine that differs from it. If the cluster is to stay as it is, correct `controlPlaneMachineSet` instead."),
                format!(r#"{OC} patch controlplanemachineset.machine.openshift.io cluster --type=merge -p '{{"spec":{{"state":"Active","strategy":{{"type":"{strategy}"}}}}}}'"#),
            ]
        }
        Task::DetachTags { vm, tags } => tags.iter().map(|tag| format!("{} {}", govc("tags.detach", vm), quote_all([tag, &vm.path]))).collect(),
        Task::Publish(_) | Task::Withdraw(_) | Task::MoveLoadBalancer => advice("`capvgen export dns` and `capvgen export haproxy` print the new records and servers."),
        Task::Reserve(_) => advice("`capvgen export dhcp` prints the reservations. A running machine takes new options with its next lease."),
        Task::SetAntiAffinity { pool, is_wanted: true } => advice(&format!("Use the tool that made the VMs. The script of `capvgen export govc --pool {pool}` makes the rules, and only the VMs that are missing.")),
        Task::SetAntiAffinity { is_wanted: false, .. } => advice("Terraform removes them at its next apply. Otherwise use govc cluster.rule.ls and cluster.rule.remove."),
        Task::MakeVm { vm, is_of_agent: false, .. } => advice(&format!(
            "Use the tool that made the others. `capvgen export govc --machine {}` prints a script for this VM alone.", vm.node
        )),
        Task::MakeVm { vm, is_of_agent: true, .. } => advice(&format!(
            "`capvgen export nodes-config --machine {0}` prints the file for `oc adm node-image create`, and `capvgen export govc --machine {0} --iso IMAGE` a script for a VM that boots its image.", vm.node
        )),
        Task::DeleteMaster { name, infra_id } => {
            let why = comment("The control plane has a machine too many until then. With --cluster, no script deletes what no file plans.");
            let deletion = format!("{OC} delete {} {WAIT}", quote(&format!("{MACHINE}/{name}")));
            let health = await_health(Some(&Target::Machine(name.clone())), true).join(" &&\n");
            vec![why, format!("{} &&\n{health} &&\n{deletion}", check_cluster(infra_id))]
        }
        Task::ChangeMasterByHand(_) => advice("Follow OpenShift's procedure for replacing an etcd member, for this one machine. Go on only once the etcd operator is Available, and not Degraded."),
    }
}

pub fn advice_on(remark: &Remark) -> Vec<String> {
    let text = match remark {
        Remark::ResumeArgoCd => {
            "First run `capvgen generate`, and commit what it writes: Argo CD applies those files."
        }
        Remark::Lagging(_) => {
            "Once this change is merged, only a review with --cluster still sees them."
        }
        Remark::Unplanned(_) | Remark::Unmanaged(_) | Remark::InstallOnly(_) => return Vec::new(),
    };
    vec![comment(text)]
}

fn make_template(name: &str, home: &TemplateHome) -> Vec<String> {
    let TemplateHome { server, datacenter, folder, datastore, resource_pool } = home;
    let govc = |verb: &str| govc_in(verb, server, datacenter);
    let options = ["-folder", folder, "-ds", datastore, "-pool", resource_pool, "-name", name];
    vec![
        comment(
            "Leave this out if the datacenter has it already, in any folder. A Machine that is made without it fails for good.",
        ),
        comment(
            "rhcos.ova is the release's, from `openshift-install coreos print-stream-json`. govc reads GOVC_USERNAME and GOVC_PASSWORD.",
        ),
        format!("{} {} rhcos.ova", govc("import.ova"), quote_all(options)),
        format!("{} {}", govc("vm.markastemplate"), quote(&format!("{folder}/{name}"))),
    ]
}

fn prepare_domain(domain: &NewDomain) -> Vec<String> {
    let govc = |verb: &str| format!("govc {verb} -u {}", quote(domain.server.as_str()));
    let tag = |category: &str, tag: &str, holder: &TagHolder| {
        let attach = match holder {
            TagHolder::Object(path) => {
                format!("{} -c {category} {}", govc("tags.attach"), quote_all([tag, path]))
            }
            TagHolder::HostsOf(group) => comment(&format!(
                "Attach that tag to each host of the group {group}, and give the zone its VM group and its rule."
            )),
            TagHolder::Taken { path, domain } => {
                return vec![comment(&format!(
                    "Leave the {category} tag of {path} as {domain} has it. Another would relabel the nodes that run there."
                ))];
            }
        };
        let create_category = format!("{} {category}", govc("tags.category.create"));
        vec![
            create_category,
            format!("{} -c {category} {}", govc("tags.create"), quote(tag)),
            attach,
        ]
    };
    let mut lines = vec![comment(
        "Leave out what vCenter has already. govc reads GOVC_USERNAME and GOVC_PASSWORD. The VIPs must stay on one layer 2 network.",
    )];
    lines.extend(tag("openshift-region", &domain.region, &domain.region_holder));
    lines.extend(tag("openshift-zone", &domain.zone, &domain.zone_holder));
    lines.extend(
        domain.folder.iter().map(|folder| format!("{} {}", govc("folder.create"), quote(folder))),
    );
    lines
}

fn change_settings(holder: Holder) -> Vec<String> {
    let (command, limit) = match holder {
        Holder::Infrastructure => (
            "oc edit infrastructure cluster",
            "Machine networks can only be added, and VIPs only of a second address family.",
        ),
        Holder::Network => (
            "oc edit network.config.openshift.io cluster",
            "It takes a second address family, or a wider pod network with the same base address, and nothing else.",
        ),
        Holder::MachineConfigs => (
            "oc edit machineconfig 99-master-ssh 99-worker-ssh",
            "Each node takes the new key in turn.",
        ),
        Holder::FeatureGate => {
            ("oc edit featuregate cluster", "A NoUpgrade set cannot be undone, and bars upgrades.")
        }
        Holder::Proxy => ("oc edit proxy cluster", "Each node restarts in turn."),
        Holder::TrustBundle => (
            "oc -n openshift-config edit configmap user-ca-bundle",
            "The Proxy must name it as its trustedCA.",
        ),
        Holder::ImageDigestMirrorSet => {
            ("oc edit imagedigestmirrorset", "Each node may be drained in turn.")
        }
        Holder::ClusterVersion => {
            ("oc edit clusterversion version", "A capability can be added, and never taken away.")
        }
    };
    vec![comment(limit), command.to_owned()]
}
