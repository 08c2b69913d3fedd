//! Several inputs: each planned alone, and then held against the others.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use super::cluster::Cluster;
use super::files;
use super::flags::Inputs;
use crate::check::fleet::{self, Clash};
use crate::diagnostic::{Code, Problem};
use crate::parallel;

/// Fewer clusters than this are done before threads could be started.
const MANY_CLUSTERS: usize = 4;

/// Fewer clusters than this are done before a progress bar could be read.
const LONG_RUN: usize = 50;

/// Maps in order on all cores. A long run shows progress, if standard error is a terminal.
pub fn each<T: Send, U: Send>(
    verb: &'static str,
    items: Vec<T>,
    work: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    let bar = (items.len() >= LONG_RUN).then(|| {
        let style = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} clusters");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        ProgressBar::new(items.len() as u64).with_style(style).with_prefix(verb)
    });
    let results = parallel::map(items, MANY_CLUSTERS, |item| {
        let result = work(item);
        bar.iter().for_each(|bar| bar.inc(1));
        result
    });
    bar.iter().for_each(ProgressBar::finish_and_clear);
    results
}

/// In input order. A cluster counts once, though its folder, config and project file be given.
pub fn load(inputs: &Inputs, load: impl Fn(&Path) -> Cluster + Send + Sync) -> Vec<Cluster> {
    let mut clusters = each("Planning", inputs.paths.iter().map(PathBuf::as_path).collect(), load);
    if clusters.len() > 1 {
        let mut seen = HashSet::new();
        clusters.retain(|it| {
            seen.insert([&it.source, &it.settings.output].map(|path| files::identity(path)))
        });
        let clashes = fleet::clashes(
            clusters.iter().enumerate().filter_map(|(index, it)| Some((index, it.plan()?))),
        );
        record(clashes, &mut clusters);
    }
    clusters
}

/// Each would remove the other's files as stale.
pub fn refuse_shared_outputs(clusters: &mut [Cluster]) {
    if clusters.len() < 2 {
        return;
    }
    let mut firsts = HashMap::new();
    let mut clashes = Vec::new();
    for (index, cluster) in clusters.iter().enumerate() {
        let Some(plan) = cluster.plan() else { continue };
        let this = (index, plan.name_place);
        let first = *firsts.entry(files::identity(&cluster.settings.output)).or_insert(this);
        let pairs = [(this, first), (first, this)].into_iter().filter(|_| first != this);
        clashes.extend(pairs.map(|((index, place), (other, other_place))| Clash {
            cluster: index,
            place,
            other,
            other_place,
            problem: Problem::new(
                Code::SharedOutput,
                "another cluster writes into the same folder",
                "give each cluster a folder of its own, or its own `output` in a capvgen.yaml",
            ),
        }));
    }
    record(clashes, clusters);
}

fn record(clashes: Vec<Clash>, clusters: &mut [Cluster]) {
    for clash in clashes {
        let there =
            clusters.get(clash.other).map(|other| other.report.sources.locate(clash.other_place));
        if let Some((cluster, there)) = clusters.get_mut(clash.cluster).zip(there) {
            cluster
                .report
                .push(clash.place, clash.problem)
                .related_elsewhere(there, "the other cluster");
        }
    }
}
