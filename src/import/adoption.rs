//! The three files of a project, for a cluster as it is now.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;

use super::candidate::Candidate;
use super::control_plane::{self, ControlPlane, Masters};
use super::document::{Count, Pool};
use super::keys::Size;
use super::nodes::{self, Subnets};
use super::pools::{self, Surroundings};
use super::project::{POOL_FILE, Project, Releases};
use super::proof::{self, Blame, Draft, Progress};
use super::recorded::{self, Recorded};
use super::survey::{MOST_NAMED, Survey};
use super::text::{NewFile, comment};
use super::unmanaged::Reason;
use super::zones::{Origin, Zone, Zones};
use super::{config, original, patch, secrets};
use crate::cluster::Cluster;
use crate::cluster::infrastructure::Infrastructure;
use crate::cluster::running::{self, CONFIG_MAP, MACHINE_RESOURCES};
use crate::diagnostic::{Code, Problem, Shown, Step, words};
use crate::input::config::FILE_NAME as CONFIG;
use crate::input::project;
use crate::model::{ControlPlaneSet, InfraId, Install, Kind, ProvisionedBy, Role, names};
use crate::plan::Plan;
use crate::render::machine_api;

const NO_WORKERS: &str =
    "Every config has this pool. Without `provisionedBy: user`, it would get MachineSets.";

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
fn infrastructure_of(running: &Cluster) -> Result<(&Infrastructure, InfraId), Problem> {
    let infrastructure = running.infrastructure.as_ref().filter(|found| found.domain().is_some());
    let (infrastructure, infra_id) =
        infrastructure.zip(running.infra_id()).ok_or_else(running::missing_infrastructure)?;
    if infrastructure.is_of_another_platform() {
        let message = "this cluster's platform is not vSphere";
        return Err(Problem::new(Code::NotVSphere, message, "capvgen makes vSphere machines only"));
    }
    let has_made_nodes = running.nodes().any(|node| node.names_a_machine);
    if !running.has(Kind::Machine) && !running.has(Kind::MachineSet) && running.nodes.is_empty() {
        let resources = format!("nodes,{MACHINE_RESOURCES}");
        return Err(running::missing(["Node", "Machine", "MachineSet"], &resources));
    } else if !running.has(Kind::Machine) && has_made_nodes {
        return Err(running::missing([Kind::Machine.name()], MACHINE_RESOURCES));
    } else if !running.has(Kind::MachineSet) && running.has_machines_of_sets() {
        return Err(running::missing([Kind::MachineSet.name()], MACHINE_RESOURCES));
    }
    Ok((infrastructure, infra_id))
}

impl<'a> Adoption<'a> {
    pub fn new(running: &'a Cluster) -> Result<Self, Problem> {
        let (infrastructure, infra_id) = infrastructure_of(running)?;
        let mut notes = Vec::new();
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
            size: Size::installers(),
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

    /// Learns from the last files: first the patches, then what their errors ask for, and last what
    /// they do not give back.
    pub fn revise(&mut self, draft: &Draft<'_>) -> Progress {
        let mut failures = HashMap::new();
        if !self.is_proven {
            let outcome = proof::compare(&mut self.survey.candidates, draft);
            let is_set_patched = draft.plan.is_some_and(|plan| self.patch_control_plane_set(plan));
            if is_set_patched || outcome.has_new_patches {
                return Progress::Changed;
            }
            failures = outcome.failures;
        }
        if self.correct(draft) {
            return Progress::Changed;
        } else if self.is_proven {
            return Progress::Settled;
        } else if !failures.is_empty() {
            self.survey.leave_out(failures);
            return Progress::Changed;
        }
        self.is_proven = true;
        let has_unplanned = draft.plan.is_some_and(|plan| self.leave_unplanned_idle_sets(plan));
        if has_unplanned || !self.survey.held_back.is_empty() {
            Progress::Changed
        } else {
            Progress::Settled
        }
    }

    /// Returns whether the set has been given a patch.
    fn patch_control_plane_set(&mut self, plan: &Plan) -> bool {
        let set = &mut self.control_plane;
        let (Some(original), None) = (&set.original, &set.patch) else { return false };
        let mut ours = original::essence(machine_api::control_plane_set_json(plan, &[]));
        control_plane::reduce(&mut ours, Kind::ControlPlaneMachineSet);
        let Some((ours, original)) = ours.as_object().zip(original.as_object()) else {
            return false;
        };
        !set.patch.insert(patch::between(ours, original)).is_empty()
    }

    /// A static pool plans the installer's empty sets too. Returns whether there is any other.
    fn leave_unplanned_idle_sets(&mut self, plan: &Plan) -> bool {
        let planned =
            plan.compute.iter().flat_map(|pool| &pool.machine_sets).map(|set| set.name.as_str());
        // `unmanaged` would also take a Machine that has the set's name.
        let spoken_for: HashSet<&str> =
            planned.chain(self.survey.candidates.iter().map(|found| found.name)).collect();
        let names = self.survey.idle_sets.iter().map(|set| set.name);
        let (planned, others): (Vec<&str>, Vec<&str>) =
            names.partition(|name| spoken_for.contains(name));
        if !planned.is_empty() {
            self.survey.notes.push(format!(
                "The installer's empty MachineSets stay out of `gitops`, since nothing would give their machines an address: {}.",
                words::some_of(planned, MOST_NAMED)
            ));
        }
        self.survey.unmanaged.extend(others.iter().map(|name| (*name, Reason::Idle)));
        !others.is_empty()
    }

    /// Allows each error, or leaves out what it is about. Returns whether that changed anything.
    fn correct(&mut self, draft: &Draft<'_>) -> bool {
        let (pools, mut refused) = (std::mem::take(&mut self.pools), HashMap::new());
        let (blame, mut is_changed) = (Blame::new(draft, &pools), false);
        let mixed = draft.warnings.iter().filter(|warning| warning.code == Code::MixedAddressing);
        for error in draft.errors.iter().chain(mixed) {
            let (field, message) = (draft.sources.path(error.place), &error.diagnostic.message);
            let is_in_config = error.diagnostic.location.file == CONFIG;
            if is_in_config && recorded::is_carried(&field) {
                if let Some(key) = self.recorded.leave_out(&field) {
                    self.survey.notes.push(format!("`{key}` is left out: {message}."));
                    is_changed = true;
                }
                continue;
            } else if error.can_be_allowed {
                is_changed |= self.allow(error, field.keys().last());
                continue;
            }
            let in_config = match field.steps() {
                [Step::Key(key), ..] if key == "compute" => pools
                    .iter()
                    .find(|pool| pool.name == names::WORKER)
                    .map(|pool| pool.members.clone()),
                [_, _, Step::Key(key), Step::Index(index), ..] if key == "failureDomains" => {
                    Some(self.only_reasons_for_zone(*index))
                }
                _ => None,
            };
            let members = match blame.of(error) {
                _ if is_in_config => in_config.unwrap_or_default(),
                Some((pool, _)) if pool.name == names::MASTER => {
                    is_changed |= field.keys().any(|key| key == "patch")
                        && self.unpatch_control_plane(message);
                    continue;
                }
                found => found.map(|(_, members)| members.to_vec()).unwrap_or_default(),
            };
            for index in members {
                // A Node is in the files to be corrected by hand, since nothing else would tell of it.
                if self.survey.candidates.get(index).is_some_and(|found| found.kind().is_some()) {
                    refused.entry(index).or_insert_with(|| Reason::Refused(message.clone()));
                }
            }
        }
        is_changed |= !refused.is_empty();
        self.survey.leave_out(refused);
        is_changed
    }

    /// The candidates in a zone that was made up for compute machines alone.
    fn only_reasons_for_zone(&self, index: usize) -> Vec<usize> {
        let Some(zone) = self.zones.get(index).filter(|zone| zone.origin == Origin::Machines)
        else {
            return Vec::new();
        };
        let inside = || {
            self.survey.candidates.iter().enumerate().filter(|(_, found)| found.zone == zone.name)
        };
        if inside().any(|(_, found)| found.role == Role::ControlPlane) {
            return Vec::new();
        }
        inside().map(|(index, _)| index).collect()
    }

    /// Returns whether the control plane had a patch.
    fn unpatch_control_plane(&mut self, message: &str) -> bool {
        let masters =
            self.survey.candidates.iter_mut().filter(|found| found.role == Role::ControlPlane);
        let patches =
            masters.map(|master| &mut master.patch).chain([&mut self.control_plane.patch]);
        let dropped = patches.filter_map(|patch| patch.replace(patch::Patch::new()));
        let had_one = dropped.filter(|patch| !patch.is_empty()).count() > 0;
        if had_one {
            self.survey.notes.push(format!(
                "The pool `master` has only what its keys can say, since {message}."
            ));
        }
        had_one
    }

    /// `key` is that of the field at fault. Returns whether the code was not allowed yet.
    fn allow(&mut self, error: &Shown, key: Option<&str>) -> bool {
        let reason = match (error.code, key) {
            (Code::InvalidInfrastructure, Some("template")) => {
                "the Machines name their template without its path, which only a new install needs"
            }
            (Code::SimilarPoolName, Some("unmanaged")) => {
                "an unmanaged object is named much like a pool"
            }
            _ => &error.diagnostic.message,
        };
        let is_new = !self.allowed.contains_key(error.code.name());
        self.allowed.entry(error.code.name()).or_insert_with(|| reason.to_owned());
        is_new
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
        self.survey.notes.iter().cloned().chain(by_hand).chain(allowed).chain(unmanaged).collect()
    }
}

fn pool_file(pools: &mut [Pool<'_>]) -> String {
    let mut documents = String::new();
    for pool in pools {
        // A new pool counts its hosts. The config has the count of `master` and `worker`.
        if !pool.hosts.is_empty() {
            pool.count.replicas = None;
        }
        documents += &pool.to_yaml();
    }
    let heading = comment(
        "What the install-config cannot say of the pools. A pool of another name adds one.",
    );
    heading + if documents.is_empty() { "name: worker\n" } else { &documents }
}
