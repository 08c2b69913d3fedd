//! Saved objects, by kind and name.

use indexmap::IndexMap;
use serde_json::Value;

use crate::diagnostic::{Code, Problem, words};
use crate::input::objects::{items_at, text_at};

/// Each kind that a check needs, with what `oc get` calls it.
const ALWAYS: [(&str, &str); 3] = [
    ("ClusterVersion", "clusterversion"),
    ("ClusterOperator", "clusteroperators"),
    ("Node", "nodes"),
];
const FOR_FIPS: [(&str, &str); 2] =
    [("MachineConfigPool", "machineconfigpools"), ("MachineConfig", "machineconfigs")];

/// By kind, namespace and name, so that an object saved twice counts once.
pub struct Cluster<'a>(IndexMap<[&'a str; 3], &'a Value>);

impl<'a> Cluster<'a> {
    pub fn new(objects: &'a [Value], fips: bool) -> Result<Self, Problem> {
        let key = |it: &'a Value| {
            ["/kind", "/metadata/namespace", "/metadata/name"].map(|at| text_at(it, at))
        };
        let cluster = Self(objects.iter().map(|object| (key(object), object)).collect());
        let needed = ALWAYS.iter().chain(FOR_FIPS.iter().filter(|_| fips));
        let (kinds, resources): (Vec<&str>, Vec<&str>) =
            needed.filter(|(kind, _)| cluster.all(kind).next().is_none()).copied().unzip();
        if kinds.is_empty() {
            return Ok(cluster);
        }
        Err(Problem::new(
            Code::MissingClusterData,
            format!("the saved output has no {}", words::list(kinds, "or")),
            format!(
                "run `oc get {} -o json > more.json`, and give that file too",
                resources.join(",")
            ),
        ))
    }

    /// Each object of a kind, with its name.
    pub fn all(&self, kind: &str) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.0
            .iter()
            .filter(move |([it, ..], _)| *it == kind)
            .map(|([.., name], object)| (*name, *object))
    }

    pub fn get(&self, kind: &str, name: &str) -> Option<&'a Value> {
        Some(self.all(kind).find(|(it, _)| *it == name)?.1)
    }
}

pub struct Condition<'a> {
    /// `None` if it is `Unknown`.
    pub holds: Option<bool>,
    pub since: &'a str,
}

/// `pointer` leads to a list of conditions.
pub fn condition<'a>(object: &'a Value, pointer: &str, kind: &str) -> Option<Condition<'a>> {
    let found = items_at(object, pointer).iter().find(|it| text_at(it, "/type") == kind)?;
    let holds = match found.get("status")? {
        Value::String(status) if status == "True" => Some(true),
        Value::String(status) if status == "False" => Some(false),
        // YAML that has lost its quotes.
        status => status.as_bool(),
    };
    Some(Condition { holds, since: text_at(found, "/lastTransitionTime") })
}
