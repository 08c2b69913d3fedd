//! What a reader must know beside the changes, and what was compared. `words/notes.rs` words both.

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, FieldPath};
use crate::model::Set;

/// Its names are masked.
#[derive(Clone, Debug)]
pub enum Note {
    /// This machine is down for a while, and no other can run the routers.
    OnlyRouterGoesDown(String),
    /// A VM is deleted before its replacement is cloned from this template, which no machine has tried.
    UnprovenTemplate(String),
    /// These pools name no zones, so a new failure domain moves their machines. They had these `zones`.
    SpreadOverNewZones {
        pools: Vec<String>,
        zones: Vec<String>,
    },
    /// The first failure domain is new, and its compute cluster has the zone tag of the second.
    SharedZone([String; 2]),
    /// The same for the object that has the region's tag.
    SharedRegion([String; 2]),
    /// Each master that its set keeps in another zone than a new install would give it, with that zone.
    ZonesKept(Vec<[String; 2]>),
    /// The paths of the secrets that differ.
    SecretsDiffer(BTreeSet<String>),
    /// These edits of the config decide no planned value.
    Overridden(Vec<FieldPath>),
    /// The infra ID takes the place of a derived one, which no cluster ever had.
    RecordedId,

    StaleGitops,
    NoManifests,
    /// So many manifests differ in form or name alone.
    OnlyForm(usize),
    /// These files were not compared, since no lock lists them.
    NotOurs(Vec<String>),
    /// These files were not compared, since they are not YAML.
    NotYaml(Vec<String>),
    /// The other config was read with the input's options and pools.
    SharedOptions,
    /// The other config was read over the input's `configBase`.
    SharedBases,
    /// The config beside the other side's manifests has errors.
    ConfigLeftOut,
    BaseHasErrors {
        count: usize,
        first: Box<Diagnostic>,
        is_compared: bool,
    },
    /// This input has no old side.
    OutsideRepository(String),

    /// A fact of a running cluster. It is worded at once, while the secrets to mask are at hand.
    OfDrift(String),
}

/// What was compared, where that was not everything.
#[derive(Clone, Debug)]
pub enum Scope {
    OutputFolder(BTreeSet<Set>),
    OtherFolder(BTreeSet<Set>),
    SetsAndSettings(BTreeSet<Set>),
    /// The configs, and not the manifests that are committed beside them.
    Configs,
    /// It is worded with the notes of drift.
    OfDrift(String),
}
