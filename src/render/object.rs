//! What every Kubernetes object has.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::options::ApiVersion;
use crate::plan::Plan;

pub const CLUSTER_API_NAMESPACE: &str = "openshift-cluster-api-guests";
pub const MACHINE_API_NAMESPACE: &str = "openshift-machine-api";
pub const CLUSTER_API_GROUP: &str = "cluster.x-k8s.io";
pub const PROVIDER_GROUP: &str = "infrastructure.cluster.x-k8s.io";
pub const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";

pub type Labels<'a> = BTreeMap<&'a str, &'a str>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Object<'a, Spec, Status> {
    pub api_version: String,
    pub kind: &'static str,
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
    pub namespace: Option<&'static str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: Labels<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub finalizers: &'static [&'static str],
}

/// `{}`
#[derive(Serialize)]
pub struct Empty {}

#[derive(Serialize)]
pub struct Named {
    pub name: String,
}

/// A reference to an object of the vSphere provider.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum ProviderReference {
    V1Beta1 {
        api_version: String,
        kind: &'static str,
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        namespace: Option<&'static str>,
    },
    V1Beta2 {
        api_group: &'static str,
        kind: &'static str,
        name: String,
    },
}

impl<'a> Metadata<'a> {
    pub fn new(plan: &Plan, name: impl Into<String>, namespace: Option<&'static str>) -> Self {
        Self {
            creation_timestamp: plan.release.traits().null_creation_timestamp.then_some(()),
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
    /// An object of Cluster API or its provider. v1beta2 refuses the empty status of v1beta1.
    pub fn versioned(
        plan: &Plan,
        (group, kind): (&str, &'static str),
        metadata: Metadata<'a>,
        spec: Spec,
        status: Option<Status>,
    ) -> Self {
        Self {
            api_version: format!("{group}/{}", plan.api_version),
            kind,
            metadata,
            spec,
            status: status.filter(|_| plan.api_version == ApiVersion::V1Beta1),
        }
    }
}

impl ProviderReference {
    pub fn new(
        plan: &Plan,
        kind: &'static str,
        name: String,
        namespace: Option<&'static str>,
    ) -> Self {
        match plan.api_version {
            ApiVersion::V1Beta1 => Self::V1Beta1 {
                api_version: format!("{PROVIDER_GROUP}/{}", plan.api_version),
                kind,
                name,
                namespace,
            },
            ApiVersion::V1Beta2 => Self::V1Beta2 { api_group: PROVIDER_GROUP, kind, name },
        }
    }
}
