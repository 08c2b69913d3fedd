//! A comparison for programs.

use serde::Serialize;
use serde_json::Value;

use super::changes::{Change, MemberChange, SourceLine};
use super::comparison::{Breach, Comparison, Diff, IdChange, SettingChange, WholeCluster};
use super::effect::Verb;
use super::runbook::{self, WordedStep};
use super::steps::Capacity;
use super::words::{hazards, headline, notes};
use crate::cluster::{Datum, Field, KIB_IN_A_GIB};
use crate::model::{Effect, Hazard, Kind};

#[derive(Serialize)]
struct Report<'a> {
    changes: Vec<OfInput<'a, Object<'a>>>,
    settings: Vec<OfInput<'a, &'a SettingChange>>,
    clusters: Clusters<'a>,
    hazards: Vec<OfInput<'a, Warning>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<OfInput<'a, WordedStep>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    capacity: Vec<OfInput<'a, Capacity>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    gate: &'a [Breach],
    #[serde(rename = "infraID", skip_serializing_if = "Option::is_none")]
    infra_id: Option<&'a IdChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<OfInput<'a, Note>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    failed: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unmatched: &'a [String],
}

#[derive(Serialize)]
struct OfInput<'a, T> {
    input: &'a str,
    #[serde(flatten)]
    item: T,
}

#[derive(Serialize)]
struct Object<'a> {
    kind: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    namespace: &'a str,
    name: &'a str,
    change: Verb,
    effect: Effect,
    fields: Vec<ObjectField<'a>>,
}

/// A side on which the field is absent is `null`.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct ObjectField<'a> {
    path: String,
    old: Value,
    new: Value,
    effect: Effect,
    needs_replacement: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    rolls_control_plane: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a SourceLine>,
}

#[derive(Serialize)]
struct Warning {
    code: Hazard,
    message: String,
}

#[derive(Serialize)]
struct Note {
    message: String,
}

#[derive(Serialize)]
struct Clusters<'a> {
    added: Vec<&'a str>,
    removed: Vec<&'a str>,
}

impl Serialize for Diff {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (moved_from, moved_to) = self.moves().unzip();
        let report = Report {
            changes: of_each_input(self, |cluster| cluster.objects.iter().map(object)),
            settings: of_each_input(self, |cluster| {
                cluster.settings.iter().chain(&cluster.unwritten)
            }),
            // A cluster that has moved is in both lists.
            clusters: Clusters {
                added: inputs(&self.added, moved_to),
                removed: inputs(&self.removed, moved_from),
            },
            hazards: of_each_input(self, |cluster| {
                hazards::worded(cluster)
                    .into_iter()
                    .map(|hazard| Warning { code: hazard.code, message: hazard.whole() })
            }),
            steps: self
                .has_steps
                .then(|| of_each_input(self, |cluster| runbook::worded(cluster).into_iter())),
            capacity: of_each_input(self, |cluster| {
                let with_steps =
                    cluster.procedure.iter().filter(|procedure| !procedure.steps.is_empty());
                with_steps.map(|procedure| procedure.capacity)
            }),
            gate: &self.breaches,
            // An ID is set aside only when a single input is compared with another.
            infra_id: self.comparisons.iter().find_map(|cluster| cluster.infra_id.as_ref()),
            notes: of_each_input(self, |cluster| {
                let unseen = headline::unseen(std::slice::from_ref(cluster));
                notes::of(cluster).chain(unseen).map(|message| Note { message })
            }),
            failed: &self.failed,
            unmatched: &self.unmatched,
        };
        report.serialize(serializer)
    }
}

fn of_each_input<'a, T: Iterator>(
    diff: &'a Diff,
    items: impl Fn(&'a Comparison) -> T,
) -> Vec<OfInput<'a, T::Item>> {
    let with_input = |cluster: &'a Comparison| {
        items(cluster).map(|item| OfInput { input: &cluster.input, item })
    };
    diff.comparisons.iter().flat_map(with_input).collect()
}

fn inputs<'a>(clusters: &'a [WholeCluster], moved: Vec<&'a str>) -> Vec<&'a str> {
    clusters.iter().map(|cluster| cluster.input.as_str()).chain(moved).collect()
}

fn object(member @ MemberChange { key, .. }: &MemberChange) -> Object<'_> {
    let changes = if member.verb == Verb::Changed { &member.changes[..] } else { &[] };
    let mut fields = Vec::from_iter(changes.iter().flat_map(|change| fields(key.kind(), change)));
    fields.sort_by(|a, b| a.path.cmp(&b.path));
    let (namespace, name) = (&key.namespace, &key.name);
    Object {
        kind: key.kind_name(),
        namespace,
        name,
        change: member.verb,
        effect: member.effect,
        fields,
    }
}

/// A change as the object itself has it, which may be in another unit or in two fields.
fn fields(kind: Option<Kind>, change: &Change) -> Vec<ObjectField<'_>> {
    let field = |path: String, value: &dyn Fn(&Datum) -> Value| ObjectField {
        path,
        old: change.old.as_ref().map(value).unwrap_or_default(),
        new: change.new.as_ref().map(value).unwrap_or_default(),
        effect: change.effect,
        needs_replacement: change.effect == Effect::NewVm && kind != Some(Kind::MachineSet),
        rolls_control_plane: change.effect == Effect::RollsControlPlane,
        source: change.source.as_ref(),
    };
    let path = change.path.as_ref().map(|path| path.quoted()).unwrap_or_default();
    match (kind, &change.field) {
        (Some(Kind::VirtualMachine), Field::Disk | Field::DataDisk) => {
            let in_kib = |datum: &Datum| match datum {
                Datum::DataDisk(disk) => disk.size_gib.saturating_mul(KIB_IN_A_GIB).into(),
                size => size.as_number().map(|gib| gib.saturating_mul(KIB_IN_A_GIB)).into(),
            };
            vec![field(path, &in_kib)]
        }
        (Some(Kind::IpAddress), Field::Address) => {
            let address =
                |cidr: &Datum| cidr.as_text().and_then(|text| text.split('/').next()).into();
            let prefix = |cidr: &Datum| {
                cidr.as_text().and_then(|text| text.rsplit_once('/')?.1.parse::<u8>().ok()).into()
            };
            let both = [field(path, &address), field("spec.prefix".to_owned(), &prefix)];
            both.into_iter().filter(|field| field.old != field.new).collect()
        }
        _ => vec![field(path, &Datum::to_json)],
    }
}
