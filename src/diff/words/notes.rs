//! The words for a comparison's notes and its scope.

use std::collections::BTreeSet;

use crate::diagnostic::words;
use crate::diff::comparison::Comparison;
use crate::diff::note::{Note, Scope};
use crate::model::Set;

pub fn of(comparison: &Comparison) -> impl Iterator<Item = String> {
    comparison.notes.iter().map(note)
}

fn note(note: &Note) -> String {
    match note {
        Note::OnlyRouterGoesDown(name) => format!("{name} is the only node that can run the routers, so the console and every route are down until it is back. To avoid that, add a worker first."),
        Note::UnprovenTemplate(name) => format!("No machine has been made from the template {name} yet. Check that it exists: a VM is deleted before its replacement is cloned from it."),
        Note::SpreadOverNewZones { pools, zones } => format!(
            "A pool without `zones` spreads over every failure domain. To keep the machines of {} where they are, give each pool `platform.vsphere.zones: [{}]`.",
            words::quoted_list(pools, "and"),
            zones.join(", ")
        ),
        Note::SharedZone([domain, other]) => format!("{domain} is on the compute cluster of {other}. A node takes its zone from that cluster's tag, so the nodes of both will be in one zone. For a zone of its own, give it another compute cluster."),
        Note::SharedRegion([domain, other]) => format!("{domain} has another `region` than {other}, and vCenter has one object for the tag of both. So the nodes of both will be in one region."),
        Note::ZonesKept(kept) => format!(
            "The ControlPlaneMachineSet moves a machine only to keep the spread even, so it will have {}. A new install would not.",
            words::list(kept.iter().map(|[name, zone]| format!("{name} in {zone}")), "and")
        ),
        Note::SecretsDiffer(paths) => format!("Secrets are set aside, and these differ: {}.", words::quoted_list(paths, "and")),
        Note::Overridden(paths) => format!(
            "These are new in the config, and change nothing; another block or a pool file wins over them: {}.",
            words::some_of(paths.iter().map(|path| format!("`{path}`")), 5)
        ),
        Note::RecordedId => "The base has no `infraID`, so its ID only stood in for this one. Both sides were compared under it.".to_owned(),
        Note::StaleGitops => "The old side's `gitops` is not what its config gives, and both were compared.".to_owned(),
        Note::NoManifests => "The output folder holds none of these manifests.".to_owned(),
        Note::OnlyForm(count) => format!("Writing the manifests would change only the form or name of {}.", words::count(*count, "file")),
        Note::NotOurs(files) => format!("Not compared, since capvgen did not write them: {}.", words::some_of(files, 3)),
        Note::NotYaml(files) => format!("Not compared, since they could not be read as YAML: {}.", words::some_of(files, 3)),
        Note::SharedOptions => "The other config has no capvgen.yaml, and was read with this one's options and pools.".to_owned(),
        Note::SharedBases => "The other config was read over this one's `configBase`.".to_owned(),
        Note::ConfigLeftOut => "The config beside those manifests has errors, and was left out.".to_owned(),
        Note::BaseHasErrors { count, first, is_compared } => format!(
            "The base has {}, the first at {}: {}. {}.",
            words::count(*count, "error"),
            first.location,
            first.message,
            if *is_compared { "It was compared as far as it could be read" } else { "It could not be compared" }
        ),
        Note::OutsideRepository(file) => format!("{file} is outside the repository, so a change to it is not seen."),
        Note::OfDrift(text) => text.clone(),
    }
}

pub fn scope(scope: &Scope) -> String {
    let in_folder = |sets, folder: &str| {
        let sets = name_sets(sets);
        format!(
            "Compared: {sets} in {folder}. Settings that reach no manifest, such as VIPs, were not."
        )
    };
    match scope {
        Scope::OutputFolder(sets) => in_folder(sets, "the output folder"),
        Scope::OtherFolder(sets) => in_folder(sets, "that folder"),
        Scope::SetsAndSettings(sets) => format!("Compared: {}, and the settings.", name_sets(sets)),
        Scope::Configs => "Compared: the configs. The committed manifests were not; `diff` without a base does that.".to_owned(),
        Scope::OfDrift(text) => text.clone(),
    }
}

fn name_sets(sets: &BTreeSet<Set>) -> String {
    format!("the set{} {}", if sets.len() == 1 { "" } else { "s" }, words::quoted_list(sets, "and"))
}
