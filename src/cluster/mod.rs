//! What a cluster has, or should have, in types.
//!
//! A cluster is made of members: its machines, its sets and its other parts. Each source has one
//! reader, and describes a member as far as it can: `plan` and `settings` for a plan, `machine_api`
//! and `cluster_api` for objects, `node` for Nodes and `govc` for VMs. So one machine may be several
//! members, one for each source. `part` gathers saved output into a `running` cluster, and `expected`
//! says what a plan expects to find there.

mod cluster_api;
mod document;
pub mod expected;
pub mod fact;
mod govc;
pub mod infrastructure;
pub mod listed;
mod machine_api;
mod member;
mod node;
mod object;
mod part;
mod patched;
mod plan;
pub mod running;
mod settings;
mod spec;
pub mod spelling;
pub mod spread;
pub mod status;
mod trouble;
mod unplaced;

use std::collections::BTreeMap;

use crate::model::Kind;

pub use document::is_blank;
pub use govc::KIB_IN_A_GIB;
pub use member::{Class, Key, Member, Object, Source, Subject};
pub use node::Node;
pub use object::path_in;
pub use part::Part;
pub use plan::{PlannedCluster, View};
pub use running::RunningCluster;
pub use settings::{ANTI_AFFINITY, LOAD_BALANCER, ProjectOptions};
pub use spec::*;
pub use trouble::Trouble;

/// The members alone, which is all that a comparison needs and all that manifests tell.
#[derive(Default)]
pub struct Cluster {
    /// They are boxed, because a `BTreeMap` reserves unused slots and a member is large.
    members: BTreeMap<Key, Box<Member>>,
}

impl Cluster {
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.values().map(Box::as_ref)
    }

    /// The members from one source, in the order of their names.
    pub fn members_from(&self, source: Source) -> impl Iterator<Item = &Member> {
        let first = Key { source: source.clone(), name: String::new(), namespace: String::new() };
        self.members
            .range(first..)
            .map(|(_, member)| &**member)
            .take_while(move |member| member.key.source == source)
    }

    /// The members from one source that have this name, in any namespace.
    pub fn namesakes(&self, source: Source, name: &str) -> impl Iterator<Item = &Member> + use<'_> {
        let first = Key { source, name: name.to_owned(), namespace: String::new() };
        let past_last = Key { name: format!("{name}\0"), ..first.clone() };
        self.members.range(first..past_last).map(|(_, member)| &**member)
    }

    pub fn planned(&self, class: Class, name: &str) -> Option<&Member> {
        self.members.get(&Key::planned(class, name)).map(Box::as_ref)
    }

    pub fn objects(&self, kind: Kind) -> impl Iterator<Item = &Member> {
        self.members_from(Source::Object(kind))
    }

    pub fn object(&self, kind: Kind, name: &str) -> Option<&Member> {
        self.namesakes(Source::Object(kind), name).next()
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.objects(kind).next().is_some()
    }

    fn add(&mut self, member: impl Into<Box<Member>>) {
        let member = member.into();
        self.members.insert(member.key.clone(), member);
    }
}

impl FromIterator<Member> for Cluster {
    fn from_iter<T: IntoIterator<Item = Member>>(members: T) -> Self {
        let mut cluster = Self::default();
        members.into_iter().for_each(|member| cluster.add(member));
        cluster
    }
}
