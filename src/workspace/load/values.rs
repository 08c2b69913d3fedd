//! Every value that takes effect in a cluster, with the line that gave it.

use std::path::PathBuf;

use serde_json::Value;

use super::settings::Choices;
use crate::diagnostic::FieldPath;
use crate::input::values::{self, EffectiveValue};
use crate::model::Include;
use crate::workspace::{LoadedCluster, Workspace, name_of};

impl Workspace<'_> {
    /// The options, then the config, then the pools. It is `None` if the cluster has an error,
    /// since a secret may then be where none is expected.
    pub fn effective_values(&self, mut cluster: LoadedCluster) -> Option<Vec<EffectiveValue>> {
        cluster.plan()?;
        let LoadedCluster { settings, texts, options, report, .. } = &mut cluster;
        let projects = settings.parents.iter().chain(&settings.project);
        let projects = Vec::from_iter(
            projects.filter_map(|path| self.layer_files.read(self.files, path, None, report)),
        );
        let mut chosen = chosen_options(&self.choices);
        let replaced = Vec::from_iter(chosen.iter().map(|(key, _)| *key));
        if !self.choices.policy.allow.is_empty() {
            chosen.push((
                "allow",
                self.choices.policy.allow.iter().map(|code| code.name()).collect(),
            ));
        }

        let mut all = values::of_options(&projects, &replaced, report);
        all.extend(chosen.into_iter().map(|(key, value)| {
            let path = FieldPath::default().with_key(values::OPTIONS).with_key(key);
            EffectiveValue::new(&path, value, None, &report.sources)
        }));
        all.extend(values::of_texts(texts, options, report));
        Some(all)
    }
}

/// The caller's choices, each under the key of a project file that it takes the place of.
fn chosen_options(choices: &Choices) -> Vec<(&'static str, Value)> {
    fn text(choice: Option<&impl ToString>) -> Option<Value> {
        Some(choice?.to_string().into())
    }
    let name = |path: &PathBuf| Value::from(name_of(path));
    let word = |include: &Include| match include {
        Include::All => "all".to_owned(),
        Include::One(set) => set.to_string(),
    };
    let options = [
        ("openshift", text(choices.release.as_ref())),
        ("upgradedTo", text(choices.upgraded_to.as_ref())),
        ("install", text(choices.install.as_ref())),
        ("infraID", text(choices.infra_id.as_ref())),
        (
            "machinePools",
            (!choices.pools.is_empty()).then(|| choices.pools.iter().map(name).collect()),
        ),
        ("hostTable", choices.host_table.as_ref().map(name)),
        ("context", choices.context.as_ref().map(name)),
        ("include", choices.include.as_ref().map(|words| words.iter().map(word).collect())),
        ("apiVersion", text(choices.api_version.as_ref())),
        ("namespace", text(choices.namespace.as_ref().map(|namespace| &namespace.0))),
        ("strict", choices.policy.strict.then_some(Value::Bool(true))),
    ];
    options.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}
