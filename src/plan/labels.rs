//! The labels of Machine API objects, before any patch.

use std::collections::BTreeMap;

use super::{MachineSet, Plan, Pool};
use crate::model::names::{CLUSTER_LABEL, OS_STREAM_LABEL, ROLE_LABEL, SET_LABEL, TYPE_LABEL};

pub type Labels<'a> = BTreeMap<&'a str, &'a str>;

pub fn borrowed(labels: &BTreeMap<String, String>) -> Labels<'_> {
    labels.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

/// Adds the OS stream label, which belongs on each object that is a machine or makes machines, and
/// never in a selector.
pub fn with_os_stream<'a>(plan: &Plan, mut labels: Labels<'a>) -> Labels<'a> {
    labels.extend(plan.os_stream.map(|stream| (OS_STREAM_LABEL, stream.into())));
    labels
}

pub fn cluster_labels(plan: &Plan) -> Labels<'_> {
    Labels::from([(CLUSTER_LABEL, plan.infra_id.as_str())])
}

pub fn role_labels<'a>(plan: &'a Plan, pool: &'a Pool) -> Labels<'a> {
    let mut labels = cluster_labels(plan);
    labels.insert(ROLE_LABEL, &pool.role_label);
    labels.insert(TYPE_LABEL, &pool.role_label);
    labels
}

/// A pool's own labels cannot displace those that selectors rely on.
pub fn machine_labels<'a>(plan: &'a Plan, pool: &'a Pool) -> Labels<'a> {
    let mut labels = borrowed(&pool.node.machine_labels);
    labels.extend(role_labels(plan, pool));
    with_os_stream(plan, labels)
}

/// Adds the label by which a MachineSet selects its Machines.
pub fn in_set<'a>(set: &'a MachineSet, mut labels: Labels<'a>) -> Labels<'a> {
    labels.insert(SET_LABEL, &set.name);
    labels
}
