//! Runs the rules for an output folder that is the installer's.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use crate::check::installer_config::{self, Config};
use crate::check::{installer, output};
use crate::diagnostic::{Origin, Report};
use crate::input::config::{self, Leaf};
use crate::input::{self, ConfigSource, Texts};
use crate::model::{Options, Set, layout, lock};
use crate::plan::{self, Plan};
use crate::render::{self, Manifest, Pending};
use crate::workspace::{LoadedCluster, Purpose, Workspace};

/// The sets in which the installer writes files that a pool can change.
const INSTALLERS_SETS: [Set; 2] = [Set::Machines, Set::MachineApi];

/// What the installer itself planned, from the config in its state.
struct Installed {
    plan: Plan,
    leaves: Vec<Leaf>,
}

impl Workspace<'_> {
    pub(crate) fn check_installers_folder(&self, cluster: &mut LoadedCluster, purpose: Purpose) {
        let Some(state) = cluster.output_state else { return };
        if purpose == Purpose::Writing {
            let is_drawn = cluster.options.beside_installer;
            installer::infra_id_is_drawn(state, is_drawn, &mut cluster.report);
        }
        let (installed, leaves) = (installed(cluster), cluster.leaves());
        let unlisted = self.unlisted_files(cluster);
        // A plan with a mistake of its own would differ from the installer's for that reason alone.
        let is_sound = cluster.plan().is_some() && cluster.options.beside_installer;
        let Some(plan) = cluster.examined.as_ref().map(|examined| examined.draft()) else { return };
        let report = &mut cluster.report;
        installer::pools_suit_its_folder(plan, state, report);
        if !is_sound || report.has_errors(&cluster.options.policy) {
            return;
        }
        let mut dropped = HashSet::new();
        if let Some(installed) = &installed {
            let theirs = Config { plan: &installed.plan, leaves: &installed.leaves };
            installer_config::differs_only_in_pools(
                &Config { plan, leaves: &leaves },
                &theirs,
                state,
                report,
            );
            let stale =
                self.outdated_files(&cluster.settings.output, &installed.plan, plan, &unlisted);
            let stale = Vec::from_iter(stale.iter().map(|file| (file.path.as_str(), file.set)));
            output::other_sets_are_current(&stale, state, true, report);
            dropped = &machine_paths(&installed.plan) - &machine_paths(plan);
        }
        output::no_machine_is_left_behind(&unlisted, &dropped, &plan.infra_id, state, report);
    }

    /// The installer's files that a pool has changed, in a set that the run leaves alone.
    fn outdated_files(
        &self,
        folder: &Path,
        installed: &Plan,
        plan: &Plan,
        unlisted: &[String],
    ) -> Vec<Manifest> {
        let left = &BTreeSet::from(INSTALLERS_SETS) - &plan.sets;
        let rendered = |plan| render::to_compare(plan, &left).into_iter().map(Pending::render);
        let theirs: HashMap<String, String> =
            rendered(installed).map(|file| (file.path, file.contents)).collect();
        let unlisted: HashSet<&String> = unlisted.iter().collect();
        let is_outdated = |file: &Manifest| {
            unlisted.contains(&file.path)
                && theirs.get(&file.path) != Some(&file.contents)
                && self
                    .output_file(&folder.join(&file.path))
                    .is_ok_and(|on_disk| on_disk != file.contents.as_bytes())
        };
        rendered(plan).filter(is_outdated).collect()
    }

    /// The files of machines in the output folder that its lock does not list.
    fn unlisted_files(&self, cluster: &LoadedCluster) -> Vec<String> {
        let folder = &cluster.settings.output;
        // The store reports a lock that cannot be read.
        let bytes = self.output_file(&folder.join(lock::FILE_NAME)).unwrap_or_default();
        let listed = input::project::lock::read(&bytes).unwrap_or_default().files;
        let folders = [layout::MACHINES_FOLDER, layout::OPENSHIFT_FOLDER];
        let present = folders.into_iter().flat_map(|inner| self.names_in(folder, inner));
        present.filter(|path| !listed.contains_key(path)).collect()
    }
}

/// The installer has accepted that config, so any findings about it are set aside.
fn installed(cluster: &LoadedCluster) -> Option<Installed> {
    let (ConfigSource::State(source) | ConfigSource::File(source)) = cluster.installed_config?;
    let mut scratch = Report::default();
    let text = cluster.report.sources.text(source);
    let config = ConfigSource::State(scratch.sources.add("", text, Origin::File));
    let texts = Texts { config: Some(config), ..Texts::default() };
    let input = input::read(&texts, &cluster.options, &mut scratch)?;
    // It writes every Machine API object, whoever is to make the VMs.
    let unmanaged = Default::default();
    let options =
        Options { install: None, control_plane_set: None, unmanaged, ..cluster.options.clone() };
    let plan = plan::draft(&input, cluster.inventory.as_deref(), &options).plan;
    Some(Installed { plan, leaves: config::leaves(config, &[], &mut scratch) })
}

fn machine_paths(plan: &Plan) -> HashSet<String> {
    let sets = BTreeSet::from(INSTALLERS_SETS);
    render::to_compare(plan, &sets).into_iter().map(|pending| pending.path).collect()
}
