//! Finds ranges that contain an address of another cluster, or overlap one of its ranges.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt::{self, Display};
use std::net::IpAddr;
use std::ops::RangeInclusive;

use indexmap::{IndexMap, IndexSet};

use super::claims::{PortGroup, Resource, claims_of};
use super::clash::{Clash, Owner};
use crate::diagnostic::{Code, Problem};
use crate::model::Mac;
use crate::plan::Plan;

/// IP or MAC addresses that a cluster uses, or has set aside.
struct Reservation<A> {
    range: RangeInclusive<A>,
    owner: Owner,
    /// It is a pool's range, and not the one address of a machine or a VIP.
    is_range: bool,
}

/// IP addresses clash on one port group, and MAC addresses anywhere.
#[derive(Default)]
struct Reservations<'a> {
    by_port_group: IndexMap<PortGroup<'a>, Vec<Reservation<IpAddr>>>,
    macs: Vec<Reservation<Mac>>,
}

pub(super) fn shared_ranges(plans: &[(usize, &Plan)]) -> Vec<Clash> {
    let Reservations { by_port_group, macs } = Reservations::of(plans);
    let mut clashes = overlaps(macs, "");
    for (port_group, reservations) in by_port_group {
        clashes.extend(overlaps(reservations, &format!(", on the network `{}`", port_group.name)));
    }
    let mut reported = HashSet::new();
    clashes.retain(|clash| reported.insert((clash.cluster, clash.place)));
    clashes
}

/// `scope` ends each message, and says where the addresses meet.
fn overlaps<A: Ord + Copy + Display>(mut all: Vec<Reservation<A>>, scope: &str) -> Vec<Clash> {
    all.sort_by_key(|reservation| (*reservation.range.start(), !reservation.is_range));
    let (mut clashes, mut reported) = (Vec::new(), HashSet::new());
    // These reach furthest, and are of two clusters, so one of them is always another's.
    let mut furthest: Vec<&Reservation<A>> = Vec::new();
    for next in &all {
        let overlapping = furthest.iter().find(|other| {
            other.owner.cluster != next.owner.cluster && other.range.end() >= next.range.start()
        });
        if let Some(&other) = overlapping {
            for (ours, theirs) in [(next, other), (other, next)] {
                if ours.is_range && reported.insert(ours.owner) {
                    let message =
                        format!("the range {ours} overlaps {theirs} of another cluster{scope}");
                    let help = "shorten it now, before a new machine takes the same address";
                    let problem = Problem::new(Code::SharedRange, message, help);
                    let clash = Clash::new(ours.owner, theirs.owner, problem);
                    clashes.push(Clash { defers: true, ..clash });
                }
            }
        }
        furthest.push(next);
        furthest.sort_by_key(|reservation| Reverse(*reservation.range.end()));
        furthest.dedup_by_key(|reservation| reservation.owner.cluster);
        furthest.truncate(2);
    }
    clashes
}

impl<'a> Reservations<'a> {
    /// Lists every range, and the single addresses that a range could cover.
    fn of(plans: &[(usize, &'a Plan)]) -> Self {
        let mut all = Self::default();
        for &(cluster, plan) in plans {
            all.add_ranges(cluster, plan);
        }
        if all.by_port_group.is_empty() && all.macs.is_empty() {
            return all;
        }
        let claims = plans.iter().flat_map(|&(cluster, plan)| claims_of(cluster, plan));
        for claim in claims.filter(|claim| !claim.is_bootstrap) {
            match claim.resource {
                Resource::Address { addr, port_group } => {
                    if let Some(reservations) = all.by_port_group.get_mut(&port_group) {
                        reservations.push(Reservation::single(addr, claim.owner));
                    }
                }
                Resource::Mac(mac) => all.macs.push(Reservation::single(mac, claim.owner)),
                _ => {}
            }
        }
        all
    }

    fn add_ranges(&mut self, cluster: usize, plan: &'a Plan) {
        for &(range, place) in plan.pools().flat_map(|pool| &pool.mac_ranges) {
            self.macs.push(Reservation::of_range(range.ends(), Owner { cluster, place }));
        }
        for entry in plan.pools().flat_map(|pool| &pool.ranges) {
            let zones = entry.zones.iter();
            let port_groups: IndexSet<PortGroup<'a>> = zones
                .filter_map(|zone| Some(PortGroup::of(zone, entry.adapter_in(zone)?)))
                .collect();
            for port_group in port_groups {
                let ranges = entry.ranges.iter().map(|&(range, place)| {
                    Reservation::of_range(range.ends(), Owner { cluster, place })
                });
                self.by_port_group.entry(port_group).or_default().extend(ranges);
            }
        }
    }
}

impl<A: Copy> Reservation<A> {
    fn of_range(range: RangeInclusive<A>, owner: Owner) -> Self {
        Self { range, owner, is_range: true }
    }

    fn single(address: A, owner: Owner) -> Self {
        Self { range: address..=address, owner, is_range: false }
    }
}

impl<A: PartialEq + Display> Display for Reservation<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (self.range.start(), self.range.end());
        if first == last { first.fmt(f) } else { write!(f, "{first}-{last}") }
    }
}
