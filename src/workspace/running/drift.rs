//! Compares one cluster, or each of a fleet, with its saved output.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::cluster::RunningCluster;
use crate::diagnostic::{Code, Diagnostic, Policy, Problem, Report};
use crate::diff::{IdChange, drift};
use crate::input::saved::SAVE_COMMAND;
use crate::model::{InfraId, Kind};
use crate::workspace::review::compared::{Compared, Failure, other_invalid};
use crate::workspace::review::sides::is_data;
use crate::workspace::{LoadedCluster, Workspace, parallel};

/// The outcome of comparing a fleet with a folder of saved output.
#[derive(Default)]
pub struct FleetDrift {
    /// The outcomes of each cluster, by its label: one for each file or folder that is of it.
    outcomes: Mutex<HashMap<String, Vec<(String, Compared)>>>,
    /// The files and folders that are of none of the clusters.
    pub unmatched: Vec<String>,
    /// The errors of those that could not be read, and so may be of any.
    pub unreadable: Vec<Diagnostic>,
}

/// Finds the cluster that saved output is of, as an index into the fleet.
#[derive(Default)]
struct Owners {
    by_infra_id: HashMap<InfraId, Vec<usize>>,
    /// The clusters that do not state their infra ID, by their domains.
    by_domain: HashMap<String, Vec<usize>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The infra IDs in the names of Cluster API's clusters, of which a management cluster has many.
fn cluster_api_ids(running: &RunningCluster) -> impl Iterator<Item = InfraId> {
    running.objects(Kind::ClusterApiMachine).filter_map(|machine| machine.state().infra_id.clone())
}

impl Owners {
    fn new(clusters: &[LoadedCluster]) -> Self {
        let mut owners = Self::default();
        for (index, cluster) in clusters.iter().enumerate() {
            match cluster.draft() {
                Some(plan) if plan.infra_id_is_derived => {
                    owners.by_domain.entry(plan.domain.clone()).or_default().push(index);
                }
                Some(plan) => {
                    owners.by_infra_id.entry(plan.infra_id.clone()).or_default().push(index);
                }
                None => {}
            }
        }
        owners
    }

    fn of(&self, running: &RunningCluster) -> Vec<usize> {
        let ids = running.infra_id().into_iter().chain(cluster_api_ids(running));
        let by_id = ids.filter_map(|id| self.by_infra_id.get(&id));
        let domain = running.infrastructure.as_ref().and_then(|found| found.domain());
        let by_domain = domain.and_then(|domain| self.by_domain.get(domain));
        let mut owners = Vec::from_iter(by_id.chain(by_domain).flatten().copied());
        owners.sort_unstable();
        owners.dedup();
        owners
    }
}

impl FleetDrift {
    /// The outcome of one cluster. It has failed unless exactly one file or folder is of it.
    pub fn take(&self, cluster: &mut LoadedCluster) -> Compared {
        let mut outcomes = lock(&self.outcomes).remove(&cluster.label).unwrap_or_default();
        let plan = cluster.plan().ok_or(Failure::Invalid)?;
        let known_as = if plan.infra_id_is_derived { &plan.domain } else { plan.infra_id.as_str() };
        outcomes.sort_by(|(one, _), (other, _)| other.cmp(one));
        let problem = match (outcomes.pop(), outcomes.pop()) {
            (Some((_, outcome)), None) => return outcome,
            (Some((one, _)), Some((other, _))) => Problem::new(
                Code::ConflictingOutput,
                format!("both `{one}` and `{other}` are saved output of `{known_as}`"),
                "remove the older; or, if each holds a part, move both into one folder",
            ),
            (None, _) => Problem::new(
                Code::MissingClusterData,
                format!("no saved output is of `{known_as}`"),
                format!(
                    "log in to that cluster, and in the folder of saved output run `{SAVE_COMMAND}`, with a file name of its own"
                ),
            ),
        };
        let place = plan.name_place;
        cluster.report.push(place, problem);
        Err(Failure::Invalid)
    }
}

impl Workspace<'_> {
    /// Findings about the saved files go into the cluster's own report.
    pub(crate) fn drift(&self, cluster: &mut LoadedCluster, saved: &[PathBuf]) -> Compared {
        let running = self.read_saved(saved, &mut cluster.report).ok_or(Failure::Invalid)?;
        self.drift_from(cluster, &running, saved)
    }

    /// Each saved cluster is compared as soon as it is read, so that few are held at a time.
    pub(crate) fn fleet_drift(
        &self,
        clusters: &mut [LoadedCluster],
        saved: &[PathBuf],
    ) -> FleetDrift {
        let (owners, mut fleet) = (Owners::new(clusters), FleetDrift::default());
        let clusters = Vec::from_iter(clusters.iter_mut().map(Mutex::new));
        let (entries, others): (Vec<PathBuf>, Vec<PathBuf>) = saved
            .iter()
            .flat_map(|path| self.saved_clusters_in(path))
            .partition(|path| saved.contains(path) || is_data(path) || self.files.is_folder(path));

        let compare = |path: PathBuf| {
            let (name, paths, mut report) = (self.files.name(&path), [path], Report::default());
            let Some(running) = self.read_saved(&paths, &mut report) else {
                return Err(report.diagnostics(&Policy::default()));
            };
            let owners = owners.of(&running);
            for cluster in owners.iter().filter_map(|index| clusters.get(*index)) {
                let mut cluster = lock(cluster);
                let outcome = (name.clone(), self.drift_from(&mut cluster, &running, &paths));
                lock(&fleet.outcomes).entry(cluster.label.clone()).or_default().push(outcome);
            }
            Ok(owners.is_empty().then_some(name))
        };
        for outcome in parallel::clusters(entries, &|| {}, compare) {
            match outcome {
                Ok(unmatched) => fleet.unmatched.extend(unmatched),
                Err(findings) => fleet.unreadable.extend(findings),
            }
        }
        fleet.unmatched.extend(others.iter().map(|path| self.files.name(path)));
        fleet
    }

    /// A file or a must-gather is one cluster's. Any other folder holds one for each entry.
    fn saved_clusters_in(&self, path: &Path) -> Vec<PathBuf> {
        if !self.files.is_folder(path) || self.is_must_gather(path) {
            return vec![path.to_owned()];
        }
        self.files.walk(path, 1).into_iter().map(|(entry, _)| entry).collect()
    }

    fn drift_from(
        &self,
        cluster: &mut LoadedCluster,
        running: &RunningCluster,
        saved: &[PathBuf],
    ) -> Compared {
        let plan = cluster.plan().ok_or(Failure::Invalid)?;

        // A derived ID was never meant to be the cluster's, so it is set aside.
        let mut id_change = None;
        if plan.infra_id_is_derived
            && let Some(theirs) = running
                .infra_id()
                .or_else(|| cluster_api_ids(running).find(|id| id.suits(&plan.name)))
            && let Some(change) = IdChange::between(&theirs, &plan.infra_id)
        {
            id_change = Some(change);
            cluster.replan(&theirs, cluster.options.beside_installer);
        }

        let plan = cluster.plan().ok_or(Failure::Invalid)?;
        let mut comparison =
            drift::compare(plan, running, &cluster.report.sources, self.choices.review).map_err(
                |problem| {
                    let mut report = Report::default();
                    self.report_saved(problem, saved, &mut report);
                    other_invalid(&report)
                },
            )?;
        (comparison.input, comparison.infra_id) = (cluster.label.clone(), id_change);
        Ok(comparison)
    }
}
