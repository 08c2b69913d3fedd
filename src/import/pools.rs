//! Gathers MachineSets and Machines into pools, each said in the shortest way that is exact.

use std::collections::{BTreeMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use ipnet::IpNet;
use serde_json::{Map, Value, json};

use super::members::{Form, Member};
use super::text::pruned;
use super::zones::Zone;
use crate::input::objects::{items_at, name_of, text_at};
use crate::model::{AddressRange, InfraId, dns, limits, names};

pub struct Pool<'a> {
    pub name: String,
    /// As in a pool file.
    pub keys: Map<String, Value>,
    pub members: Vec<&'a str>,
}

struct Draft<'a> {
    name: &'a str,
    infra_id: &'a InfraId,
    zones: &'a [Zone],
}

pub fn gather<'a>(members: &[Member<'a>], zones: &[Zone], infra_id: &InfraId) -> Vec<Pool<'a>> {
    let mut groups: IndexMap<(bool, bool, &str, String), Vec<&Member<'a>>> = IndexMap::new();
    for member in members {
        // There is one control plane, however its machines differ.
        let key = match member.is_control_plane {
            true => (true, false, names::MASTER, String::new()),
            false => (
                false,
                matches!(member.form, Form::Set { .. }),
                member.role,
                member.keys.to_string(),
            ),
        };
        groups.entry(key).or_default().push(member);
    }
    let is_static = members.iter().any(|it| matches!(&it.form, Form::Machine(device) if it.is_control_plane && device.get("ipAddrs").is_some()));
    let is_idle = |all: &[&Member<'_>]| all.iter().all(|it| matches!(it.form, Form::StaticSet));
    groups.sort_by_key(|_, all| is_idle(all));

    let mut taken: HashSet<String> =
        ["bootstrap", "control-plane", "masters", "workers", names::MASTER]
            .map(String::from)
            .into();
    let pool = |all: &Vec<&Member<'a>>| {
        let first = all.first()?;
        let name = if first.is_control_plane {
            names::MASTER.to_owned()
        } else {
            free_name(first, infra_id, &mut taken)
        };
        if is_idle(all) && !(is_static && name == names::WORKER) {
            return None;
        }
        let mut counts: IndexMap<&Value, usize> = IndexMap::new();
        all.iter().for_each(|it| *counts.entry(&it.keys).or_default() += 1);
        let mut keys = counts.into_iter().rev().max_by_key(|(_, count)| *count)?.0.clone();

        let draft = Draft { name: &name, infra_id, zones };
        let (own, order) = if matches!(first.form, Form::Set { .. }) {
            draft.sets(all)
        } else {
            draft.machines(all)
        };
        let listed = (!order.iter().copied().eq(0..zones.len()))
            .then(|| Vec::from_iter(order.iter().map(|it| draft.zone(*it))));
        let role = (first.role != name).then_some(first.role);
        for part in [own, json!({"platform": {"vsphere": {"zones": listed}}, "machineRole": role})]
        {
            merge(&mut keys, pruned(part));
        }
        Some(Pool {
            keys: keys.as_object()?.clone(),
            members: all.iter().map(|it| it.name).collect(),
            name,
        })
    };
    groups.values().filter_map(pool).collect()
}

fn merge(into: &mut Value, from: Value) {
    match (into, from) {
        (Value::Object(ours), Value::Object(theirs)) => theirs
            .into_iter()
            .for_each(|(key, it)| merge(ours.entry(key).or_insert(Value::Null), it)),
        (slot, value) => *slot = value,
    }
}

fn free_name(member: &Member<'_>, infra_id: &InfraId, taken: &mut HashSet<String>) -> String {
    let own = names::after_infra_id(member.name, infra_id).unwrap_or(member.name);
    let stem =
        if member.role.is_empty() || !dns::is_label(member.role) { "pool" } else { member.role };
    let by_default = names::pool_of(member.name, infra_id).filter(|it| dns::is_label(it));
    let is_set = !matches!(member.form, Form::Machine(_))
        && by_default.is_none()
        && dns::is_label(own)
        && own.len() < 30;
    let fitting =
        by_default.into_iter().chain([stem]).chain(is_set.then_some(own)).map(str::to_owned);
    let mut all = fitting.chain((2..).map(|number: u64| format!("{stem}{number}")));
    all.find(|it| taken.insert(it.clone())).unwrap_or_default()
}

/// Whether these are a total, dealt out in turn.
fn is_spread(shares: &[u64]) -> bool {
    shares.is_sorted_by(|a, b| a >= b)
        && shares.first().zip(shares.last()).is_none_or(|(most, least)| most - least <= 1)
}

impl Draft<'_> {
    fn zone(&self, index: usize) -> Option<&str> {
        Some(&self.zones.get(index)?.name)
    }

    /// The keys, and the zones to list.
    fn sets(&self, all: &[&Member<'_>]) -> (Value, Vec<usize>) {
        let counts = all.iter().map(|member| match member.form {
            Form::Set { autoscaler: Some(it), .. } => {
                let bound = |at: &str| it.pointer(at).and_then(Value::as_u64);
                (
                    bound("/spec/minReplicas").unwrap_or(0),
                    bound("/spec/maxReplicas"),
                    Some(name_of(it)).filter(|it| *it != member.name),
                )
            }
            Form::Set { replicas, .. } => (replicas, None, None),
            _ => (0, None, None),
        });
        let counts = Vec::from_iter(counts);
        let least = Vec::from_iter(counts.iter().map(|it| it.0));
        let most = Vec::from_iter(counts.iter().filter_map(|it| it.1));
        let count = |least: u64, most: Option<u64>| match most {
            Some(most) => json!({"autoscaling": {"minReplicas": least, "maxReplicas": most}}),
            None => json!({"replicas": least}),
        };

        let order: IndexSet<usize> = all.iter().map(|it| it.zone).collect();
        let is_plain = (0..)
            .zip(all)
            .all(|(index, it)| it.name == names::numbered(self.infra_id, self.name, index))
            && order.len() == all.len()
            && counts.iter().all(|it| it.2.is_none())
            && [0, all.len()].contains(&most.len())
            && is_spread(&least)
            && is_spread(&most);
        let sum = |shares: &[u64]| shares.iter().copied().reduce(u64::saturating_add);
        if is_plain {
            return (count(sum(&least).unwrap_or(0), sum(&most)), order.into_iter().collect());
        }
        let entry = |(member, (least, most, autoscaler)): (
            &&Member<'_>,
            (u64, Option<u64>, Option<&str>),
        )| {
            let mut entry = count(least, most);
            merge(
                &mut entry,
                json!({"name": member.name, "zone": self.zone(member.zone), "autoscaler": autoscaler}),
            );
            entry
        };
        (
            json!({"machineSets": Vec::from_iter(all.iter().zip(counts).map(entry))}),
            (0..self.zones.len()).collect(),
        )
    }

    fn machines(&self, all: &[&Member<'_>]) -> (Value, Vec<usize>) {
        let machines = Vec::from_iter(all.iter().filter_map(|it| match &it.form {
            Form::Machine(device) => Some((*it, device)),
            _ => None,
        }));
        // The machines that a name's last digits number, if those tell them apart.
        let number = |name: &str| {
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            name.get(stem.len()..)?
                .parse::<u64>()
                .ok()
                .filter(|it| *it < limits::MACHINES.min(machines.len() as u64 + 100))
        };
        let mut numbered: BTreeMap<u64, (&Member<'_>, &Value)> =
            machines.iter().filter_map(|it| Some((number(it.0.name)?, *it))).collect();
        let prefix = numbered
            .first_key_value()
            .and_then(|(number, it)| it.0.name.strip_suffix(&number.to_string()));
        let prefix = prefix.filter(|prefix| {
            numbered.len() == machines.len()
                && numbered.iter().all(|(number, it)| it.0.name == format!("{prefix}{number}"))
        });
        let default = format!("{}-{}-", self.infra_id, self.name);
        if prefix.is_none() && (self.name != names::MASTER || numbered.len() < machines.len()) {
            numbered = (0..).zip(machines.iter().copied()).collect();
        }
        let last = numbered.last_key_value().map_or(0, |(number, _)| *number);
        let retired = Vec::from_iter((0..last).filter(|it| !numbered.contains_key(it)));

        let of_sets = all.iter().filter(|it| matches!(it.form, Form::StaticSet)).map(|it| it.zone);
        let seen = numbered.values().map(|it| it.0.zone);
        let orders = [
            IndexSet::from_iter(of_sets),
            IndexSet::from_iter(0..self.zones.len()),
            IndexSet::<usize>::from_iter(seen),
        ];
        let is_in_turn = |order: &IndexSet<usize>, number: u64, zone: usize| {
            order.get_index((number % order.len().max(1) as u64) as usize) == Some(&zone)
        };
        let strays = |order: &&IndexSet<usize>| {
            numbered.iter().filter(|(number, it)| !is_in_turn(order, **number, it.0.zone)).count()
        };
        let order = orders
            .first()
            .filter(|it| !it.is_empty())
            .or(orders.iter().skip(1).min_by_key(strays))
            .cloned()
            .unwrap_or_default();

        let devices = Vec::from_iter(numbered.values().map(|it| it.1));
        // In `master`, the first address of a range would be bootstrap's.
        let ranges =
            (self.name != names::MASTER && retired.is_empty()).then(|| ranges(&devices)).flatten();
        let host = |(number, (member, device)): (&u64, &(&Member<'_>, &Value))| {
            pruned(json!({
                "name": (member.name != format!("{}{number}", prefix.unwrap_or(&default))).then_some(member.name),
                "failureDomain": self.zone(member.zone).filter(|_| !is_in_turn(&order, *number, member.zone)),
                "networkDevice": ranges.is_none().then_some(device),
            }))
        };
        let hosts = Vec::from_iter(numbered.iter().map(host));
        let are_needed = hosts.iter().any(|it| *it != json!({}));
        let or_named = |(host, (member, _)): (Value, &(&Member<'_>, &Value))| {
            if host == json!({}) { json!({"name": member.name}) } else { host }
        };
        let hosts = Vec::from_iter(hosts.into_iter().zip(numbered.values()).map(or_named));
        let keys = json!({
            "replicas": numbered.len(),
            "retired": retired,
            "namePrefix": prefix.filter(|it| *it != default),
            "hosts": are_needed.then_some(hosts),
            "nameservers": ranges.as_ref().and(devices.first()).and_then(|it| it.get("nameservers")),
            "addresses": ranges,
        });
        (keys, order.into_iter().collect())
    }
}

/// The entries of `addresses`, if there are several machines and their addresses follow one another.
fn ranges(devices: &[&Value]) -> Option<Vec<Value>> {
    let [first, .., last] = devices else { return None };
    let net = |device: &Value, index: usize| {
        text_at(device, &format!("/ipAddrs/{index}")).parse::<IpNet>().ok()
    };
    let count = items_at(first, "/ipAddrs").len();
    let is_alike = |it: &&Value| {
        items_at(it, "/ipAddrs").len() == count
            && ["gateway", "nameservers"].iter().all(|key| it.get(key) == first.get(key))
    };
    let entry = |index: usize| {
        let start = net(first, index)?;
        let range = AddressRange { first: start.addr(), last: net(last, index)?.addr() };
        let mut expected = range.addresses().map(|addr| IpNet::new(addr, start.prefix_len()).ok());
        let follows = devices.iter().all(|it| Some(net(it, index)) == expected.next());
        let gateway = first
            .get("gateway")
            .filter(|it| it.as_str().is_some_and(|it| it.contains(':') != start.addr().is_ipv4()));
        follows.then(|| {
            json!({
                "ranges": [range.to_string()],
                "prefix": start.prefix_len(),
                "gateway": gateway,
            })
        })
    };
    let families = HashSet::<_>::from_iter(
        (0..count).map(|index| net(first, index).map(|it| it.addr().is_ipv4())),
    );
    (devices.iter().all(is_alike) && families.len() == count)
        .then(|| (0..count).map(entry).collect())?
}
