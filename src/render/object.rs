//! What every Kubernetes object has.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::model::{ApiVersion, Group, Kind, Patch, Release};
use crate::plan::Plan;
use crate::plan::labels::Labels;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Object<'a, Spec, Status> {
    api_version: String,
    kind: &'static str,
    pub metadata: Metadata<'a>,
    pub spec: Spec,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata<'a> {
    /// Older Go libraries write `null` for a time that is not set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creation_timestamp: Option<()>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: Labels<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub finalizers: &'static [&'static str],
}

/// This is written as `{}`.
#[derive(Serialize)]
pub struct Empty {}

#[derive(Serialize)]
pub struct Named {
    pub name: String,
}

/// A reference to an object of the vSphere provider.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum ProviderReference<'a> {
    V1Beta1 {
        api_version: String,
        kind: &'static str,
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        namespace: Option<&'a str>,
    },
    V1Beta2 {
        api_group: &'static str,
        kind: &'static str,
        name: String,
    },
}

/// An object as JSON, with these patches applied in order.
pub fn patched<'a>(object: impl Serialize, patches: impl IntoIterator<Item = &'a Patch>) -> Value {
    // Our types have only text for keys, so that cannot fail.
    let mut json = serde_json::to_value(object).unwrap_or_default();
    for patch in patches {
        patch.apply(&mut json);
    }
    json
}

impl<'a> Metadata<'a> {
    pub fn new(plan: &Plan, name: impl Into<String>, namespace: Option<&'a str>) -> Self {
        Self::in_release(plan.release, name, namespace)
    }

    pub fn in_release(
        release: Release,
        name: impl Into<String>,
        namespace: Option<&'a str>,
    ) -> Self {
        Self {
            creation_timestamp: release.traits().null_creation_timestamp.then_some(()),
            name: name.into(),
            namespace,
            ..Self::default()
        }
    }

    pub fn labelled(self, labels: Labels<'a>) -> Self {
        Self { labels, ..self }
    }
}

impl<'a, Spec, Status> Object<'a, Spec, Status> {
    /// Cluster API's v1beta2 refuses the empty status of v1beta1.
    pub fn new(
        plan: &Plan,
        kind: Kind,
        metadata: Metadata<'a>,
        spec: Spec,
        status: Option<Status>,
    ) -> Self {
        let version =
            if kind.group() == Group::Ipam { plan.ipam_version } else { plan.api_version };
        let is_bare = version == ApiVersion::V1Beta2
            && matches!(kind.group(), Group::ClusterApi | Group::Provider);
        Self {
            api_version: kind.api_version(version),
            kind: kind.name(),
            metadata,
            spec,
            status: if is_bare { None } else { status },
        }
    }
}

impl<'a> ProviderReference<'a> {
    pub fn new(plan: &Plan, kind: Kind, name: String, namespace: Option<&'a str>) -> Self {
        match plan.api_version {
            ApiVersion::V1Beta1 => Self::V1Beta1 {
                api_version: kind.api_version(plan.api_version),
                kind: kind.name(),
                name,
                namespace,
            },
            ApiVersion::V1Beta2 => {
                Self::V1Beta2 { api_group: kind.group().name(), kind: kind.name(), name }
            }
        }
    }
}
