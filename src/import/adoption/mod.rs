//! The three files of a project, for a cluster as it is now.

mod revise;

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::candidate::Candidate;
use super::control_plane::{self, ControlPlane, Masters};
use super::document::{Count, Pool};
use super::keys::Size;
use super::nodes::{self, Subnets};
use super::pools::{self, Surroundings};
use super::project::{Project, Releases};
use super::recorded::Recorded;
use super::survey::{MOST_NAMED, Survey};
use super::text::{NewFile, comment};
use super::unmanaged::Reason;
use super::zones::{Origin, Zone, Zones};
use super::{config, secrets};
use crate::cluster::RunningCluster;
use crate::cluster::infrastructure::Infrastructure;
use crate::cluster::running::{self, CONFIG_MAP, MACHINE_RESOURCES};
use crate::diagnostic::{Code, Problem, words};
use crate::input::config::FILE_NAME as CONFIG;
use crate::input::pool::FILE_NAME as POOL_FILE;
use crate::input::project;
use crate::model::{ControlPlaneSet, InfraId, Install, Kind, ProvisionedBy, Role, names};

const NO_WORKERS: &str =
    "Every config has this pool. Without `provisionedBy: user`, it would get MachineSets.";

const BARE_NAMES: &str = "Its `topology` keeps names as the cluster spells them. It wins over the config's, so edit it here.";

/// The files are written, checked and written again, until they give back the cluster's objects.
pub struct Adoption<'a> {
    infrastructure: &'a Infrastructure,
    infra_id: InfraId,
    releases: Releases,
    install: Install,
    recorded: Recorded,
    survey: Survey<'a>,
    control_plane: ControlPlane,
    allowed: BTreeMap<&'static str, String>,
    /// The pools and the zones of the last files.
    pools: Vec<Pool<'a>>,
    zones: Vec<Zone>,
    /// The pools are proven. Only now is an object that is held back left out of `gitops`.
    is_proven: bool,
}

/// Fails, naming the command that saves it, if the saved output lacks what every import needs.
fn infrastructure_of(running: &RunningCluster) -> Result<(&Infrastructure, InfraId), Problem> {
    let infrastructure = running.infrastructure.as_ref().filter(|found| found.domain().is_some());
    let (infrastructure, infra_id) =
        infrastructure.zip(running.infra_id()).ok_or_else(running::missing_infrastructure)?;
    if infrastructure.is_of_another_platform() {
        let message = "this cluster's platform is not vSphere";
        return Err(Problem::new(Code::NotVSphere, message, "capvgen makes vSphere machines only"));
    }
    if !running.has(Kind::Machine) && !running.has(Kind::MachineSet) && running.nodes.is_empty() {
        let resources = format!("nodes,{MACHINE_RESOURCES}");
        return Err(running::missing(["Node", "Machine", "MachineSet"], &resources));
    } else if !running.has(Kind::MachineSet) && running.has_machines_of_sets() {
        return Err(running::missing([Kind::MachineSet.name()], MACHINE_RESOURCES));
    }
    Ok((infrastructure, infra_id))
}

impl<'a> Adoption<'a> {
    /// A must-gather has every kind that the cluster has, whereas other output may have left one out.
    pub fn new(running: &'a RunningCluster, is_must_gather: bool) -> Result<Self, Problem> {
        let (infrastructure, infra_id) = infrastructure_of(running)?;
        let mut notes = Vec::new();
        if !running.has(Kind::Machine) && running.nodes().any(|node| node.names_a_machine) {
            if !is_must_gather {
                return Err(running::missing([Kind::Machine.name()], MACHINE_RESOURCES));
            }
            notes.push(format!(
                "Some Nodes name a Machine, and the must-gather has none, so all are taken for machines that you make. If the cluster has Machines, import again with the output of `oc get {MACHINE_RESOURCES} -o yaml` too."
            ));
        }
        let releases = Releases::of(running, &mut notes)?;
        let mut recorded = Recorded::of(running, releases.installed, &mut notes);
        recorded.update_machine_networks(infrastructure);

        let mut zones =
            Vec::from_iter(infrastructure.failure_domains().iter().map(Zone::of_infrastructure));
        if let (Some(installed), []) = (recorded.vsphere(), &zones[..]) {
            zones.extend(installed.failure_domains.iter().map(|domain| Zone::of_install(domain)));
        }
        let mut survey = Survey::new(Zones::new(zones, &infra_id, releases.installed));
        survey.notes = notes;

        let links = running.links();
        let (masters, by_hand) =
            (Masters::of(running, &links), nodes::made_by_hand(running, &links));
        let has_masters_by_hand = by_hand.iter().any(|node| node.role == Role::ControlPlane);
        if masters.working.is_empty() && !has_masters_by_hand {
            survey.unmanaged.insert(names::MASTER, Reason::NotSaved);
        }
        let install = match &masters.working[..] {
            [] if !has_masters_by_hand => Install::Ipi,
            [] if running.status.was_installed_by_agent => Install::Agent,
            [] => Install::Upi,
            _ => Install::Ipi,
        };
        let control_plane = control_plane::add(&mut survey, &masters, running, &links)?;
        survey.add_compute(running, &infra_id, install)?;
        control_plane.place_machines(&mut survey);
        if survey.zones.iter().next().is_none() {
            let resources = format!("configmap {CONFIG_MAP} -n kube-system");
            return Err(running::missing(["Machine", "failure domain", CONFIG_MAP], &resources));
        }
        let vips = config::vips(infrastructure, &recorded).concat();
        let subnets = Subnets { machine_networks: &recorded.machine_networks, vips: &vips };
        nodes::add(&mut survey, &by_hand, &subnets);
        if survey.zones.iter().any(Zone::has_unknown_parts) {
            survey.notes.push("The cluster does not record all of its VMs' place in vCenter, so the config has placeholders: look those up there.".to_owned());
        }
        if running.nodes.is_empty() {
            survey.notes.push("No Node was saved, so any machine that was made by hand is missing from the pools.".to_owned());
        }

        Ok(Self {
            infrastructure,
            infra_id,
            releases,
            install,
            recorded,
            survey,
            control_plane,
            allowed: BTreeMap::new(),
            pools: Vec::new(),
            zones: Vec::new(),
            is_proven: false,
        })
    }

    pub fn files(&mut self) -> [NewFile; 3] {
        let (survey, occupied) = (&self.survey, self.survey.occupied_zones());
        let is_kept =
            |zone: &&Zone| zone.origin != Origin::Machines || occupied.contains(&*zone.name);
        let mut zones = Vec::from_iter(
            survey.zones.iter().filter(is_kept).map(|zone| survey.zones.without_defaults(zone)),
        );
        zones.iter_mut().for_each(Zone::mark_unknown_parts);
        // `unmanaged` would take a whole pool that had the name of one of its objects.
        let left_alone = survey.unmanaged.keys().chain(survey.held_back.keys());
        let taken = Vec::from_iter(left_alone.map(|name| (*name).to_owned()));
        let around = Surroundings {
            infra_id: &self.infra_id,
            install: self.install,
            zones: Some(zones.iter().map(|zone| zone.name.as_str()).collect()),
            // Every size is written out, so that it can be edited in place.
            size: Size::default(),
            control_plane: &self.control_plane,
            idle_sets: &survey.idle_sets,
            taken: &taken,
        };
        let mut pools = pools::gather(&survey.candidates, &around);
        if !pools.iter().any(|pool| pool.name == names::WORKER) {
            pools.push(Pool {
                name: names::WORKER.to_owned(),
                provisioned_by: (self.install == Install::Ipi)
                    .then(|| ProvisionedBy::User.to_string()),
                count: Count::new(0, None),
                remark: if self.install == Install::Ipi { NO_WORKERS } else { "" },
                ..Pool::default()
            });
        }
        pools.sort_by_key(|pool| (pool.name != names::MASTER, pool.name != names::WORKER));

        let config = config::write(self.infrastructure, &self.recorded, &zones, &mut pools);
        let pool_file = pool_file(&mut pools);
        (self.pools, self.zones) = (pools, zones);
        [(CONFIG, config), (POOL_FILE, pool_file), (project::FILE_NAME, self.project())]
    }

    /// Every name that is left to the cluster, with its reason.
    fn unmanaged(&self) -> BTreeMap<&str, &Reason> {
        let held_back = self.survey.held_back.iter().filter(|_| self.is_proven);
        let objects = self.survey.unmanaged.iter().chain(held_back);
        let mut all: BTreeMap<&str, &Reason> =
            objects.map(|(name, reason)| (*name, reason)).collect();
        // Drift holds the config to an Infrastructure that lists failure domains.
        if !self.infrastructure.failure_domains().is_empty() {
            let listed = self.infrastructure.vcenters().iter();
            let listed: HashSet<&str> =
                listed.map(|vcenter| secrets::server_alone(&vcenter.server)).collect();
            for zone in self.zones.iter().filter(|zone| zone.origin == Origin::Machines) {
                all.insert(&zone.name, &Reason::NotInInfrastructure);
                if !listed.is_empty() && !listed.contains(&*zone.server) {
                    all.insert(&zone.server, &Reason::NotInInfrastructure);
                }
            }
        }
        all
    }

    fn project(&self) -> String {
        let is_master = |found: &&Candidate<'_>| found.role == Role::ControlPlane;
        let masters = self.survey.candidates.iter().filter(is_master).count();
        // Anywhere else the default is `none`, which is all that such a cluster can have.
        let may_have_a_set = self.install == Install::Ipi && masters > 1;
        let state = self.control_plane.state;
        Project {
            releases: self.releases,
            infra_id: &self.infra_id,
            install: self.install,
            control_plane_set: (may_have_a_set && state != ControlPlaneSet::Active)
                .then_some(state),
            unmanaged: self
                .unmanaged()
                .into_iter()
                .map(|(name, reason)| (secrets::masked(name), reason.to_string()))
                .collect(),
            allowed: &self.allowed,
        }
        .to_yaml()
    }

    pub fn into_notes(self) -> Vec<String> {
        let mut by_reason: IndexMap<&Reason, Vec<&str>> = IndexMap::new();
        for (name, reason) in self.unmanaged() {
            by_reason.entry(reason).or_default().push(secrets::masked(name));
        }
        let unmanaged = by_reason.into_iter().map(|(reason, names)| {
            let each = if names.len() > 1 { "Each of " } else { "" };
            format!("{each}{} is unmanaged: {reason}.", words::some_of(names, MOST_NAMED))
        });
        let allowed =
            self.allowed.iter().map(|(code, reason)| format!("`{code}` is allowed: {reason}."));
        let by_hand = self.survey.candidates.iter().filter(|found| found.kind().is_none()).count();
        let by_hand = (by_hand > 0).then(|| {
            format!(
                "The `user` pools have {} without a Machine. A Node does not tell its nameservers or its VM's place, and may not tell its gateway.",
                words::count(by_hand, "Node")
            )
        });
        self.survey.all_notes().chain(by_hand).chain(allowed).chain(unmanaged).collect()
    }
}

fn pool_file(pools: &mut [Pool<'_>]) -> String {
    let mut documents = String::new();
    for pool in pools {
        // A new pool counts its hosts, whereas `worker` would take the config's count.
        if !pool.hosts.is_empty() && pool.name != names::WORKER {
            pool.count.replicas = None;
        }
        if pool.topology.verbatim && pool.remark.is_empty() {
            pool.remark = BARE_NAMES;
        }
        documents += &pool.to_yaml();
    }
    let heading = comment(
        "What the install-config cannot say of the pools. A pool of another name adds one.",
    );
    heading + if documents.is_empty() { "name: worker\n" } else { &documents }
}
