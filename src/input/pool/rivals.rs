//! The keys of a pool that rule each other out. Across layers, the nearer one wins.

use crate::yaml::{Entry, Node, Value};

/// Something that a pool may say.
#[derive(Clone, Copy)]
enum Setting {
    /// These keys lead to a value, through every item of any list on the way.
    Key(&'static [&'static str]),
    ProvisionedBy(&'static str),
    /// The entries of `addresses` that name no network. Others may stand beside a host's addresses.
    FirstAdapterRanges,
}

const REPLICAS: Setting = Setting::Key(&["replicas"]);
const AUTOSCALING: Setting = Setting::Key(&["autoscaling"]);
const MACHINE_SETS: Setting = Setting::Key(&["machineSets"]);
const ZONES: Setting = Setting::Key(&["platform", "vsphere", "zones"]);
const HOSTS: Setting = Setting::Key(&["hosts"]);
const HOST_ADDRESSES: Setting = Setting::Key(&["hosts", "networkDevice"]);
const HOST_MACS: Setting = Setting::Key(&["hosts", "macAddresses"]);
const ADDRESSES: Setting = Setting::Key(&["addresses"]);
const ADDRESS_POOLS: Setting = Setting::Key(&["addressesFromPools"]);
const MAC_RANGES: Setting = Setting::Key(&["macRanges"]);
const ADDRESSING: Setting = Setting::Key(&["addressing"]);
const ANTI_AFFINITY: Setting = Setting::Key(&["antiAffinity"]);
const NAMESERVERS: Setting = Setting::Key(&["nameservers"]);
const DELETE_POLICY: Setting = Setting::Key(&["deletePolicy"]);
const BY_USER: Setting = Setting::ProvisionedBy("user");
const BY_MACHINE_API: Setting = Setting::ProvisionedBy("machine-api");

/// Whichever of a pair is nearer removes the other.
const RIVALS: [(Setting, Setting); 14] = [
    (REPLICAS, AUTOSCALING),
    (REPLICAS, MACHINE_SETS),
    (AUTOSCALING, MACHINE_SETS),
    (AUTOSCALING, HOSTS),
    (AUTOSCALING, ADDRESSES),
    (AUTOSCALING, BY_USER),
    (MACHINE_SETS, ZONES),
    (MACHINE_SETS, HOSTS),
    (MACHINE_SETS, ADDRESSES),
    (MACHINE_SETS, BY_USER),
    (ADDRESSES, ADDRESS_POOLS),
    (Setting::FirstAdapterRanges, HOST_ADDRESSES),
    (ADDRESS_POOLS, HOST_ADDRESSES),
    (MAC_RANGES, HOST_MACS),
];

/// The first, if it is nearer, removes the others. The reverse stays an error, since a detail must
/// not change in silence who makes a pool's VMs, or whether they have static addresses.
const OVERRULING: [(Setting, &[Setting]); 4] = [
    (
        BY_USER,
        &[
            ADDRESS_POOLS,
            DELETE_POLICY,
            Setting::Key(&["patch"]),
            Setting::Key(&["machineRole"]),
            Setting::Key(&["machineLabels"]),
        ],
    ),
    (BY_MACHINE_API, &[MAC_RANGES, HOST_MACS, ADDRESSING, ANTI_AFFINITY]),
    (ADDRESSES, &[DELETE_POLICY]),
    (HOST_ADDRESSES, &[DELETE_POLICY]),
];

/// A pool of the farther layers, less all that a nearer layer's pool rules out.
pub fn without_rivals(far: &Node, near: &Node) -> Node {
    let rivals = RIVALS.iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    let overruled = OVERRULING
        .iter()
        .flat_map(|(winner, losers)| losers.iter().map(move |loser| (winner, loser)));
    let mut kept = far.clone();
    for (winner, loser) in rivals.chain(overruled) {
        if winner.is_in(near) && loser.is_in(&kept) {
            kept = loser.removed_from(&kept);
        }
    }
    // A key that only serves another goes with it.
    let has_ranges =
        |pool: &Node| Setting::FirstAdapterRanges.is_in(pool) || ADDRESS_POOLS.is_in(pool);
    if has_ranges(far) && !has_ranges(&kept) && !has_ranges(near) {
        kept = NAMESERVERS.removed_from(&kept);
    }
    if BY_USER.is_in(far) && !BY_USER.is_in(&kept) {
        for key in [MAC_RANGES, ADDRESSING, ANTI_AFFINITY] {
            kept = key.removed_from(&kept);
        }
    }
    kept
}

impl Setting {
    fn is_in(self, pool: &Node) -> bool {
        match self {
            Self::Key(keys) => has(pool, keys),
            Self::FirstAdapterRanges => address_entries(pool).iter().any(is_for_first_adapter),
            Self::ProvisionedBy(maker) => {
                pool.get("provisionedBy").and_then(Node::text) == Some(maker)
            }
        }
    }

    fn removed_from(self, pool: &Node) -> Node {
        match self {
            Self::Key(keys) => without(pool, keys),
            Self::FirstAdapterRanges => without_first_adapter_ranges(pool),
            Self::ProvisionedBy(_) => without(pool, &["provisionedBy"]),
        }
    }
}

fn address_entries(pool: &Node) -> &[Node] {
    pool.get("addresses").map_or(&[], Node::items)
}

fn is_for_first_adapter(entry: &Node) -> bool {
    !has(entry, &["network"])
}

fn without_first_adapter_ranges(pool: &Node) -> Node {
    let entries = address_entries(pool);
    let (Value::Map(keys), false) = (&pool.value, entries.iter().all(is_for_first_adapter)) else {
        return without(pool, &["addresses"]);
    };
    let kept = |key: &Entry| {
        if !key.key.eq_ignore_ascii_case("addresses") {
            return key.clone();
        }
        let later = entries.iter().filter(|entry| !is_for_first_adapter(entry)).cloned();
        Entry {
            value: Node { span: key.value.span, value: Value::List(later.collect()) },
            ..key.clone()
        }
    };
    Node { span: pool.span, value: Value::Map(keys.iter().map(kept).collect()) }
}

fn has(node: &Node, keys: &[&str]) -> bool {
    match (keys.split_first(), &node.value) {
        (_, Value::Null) => false,
        (_, Value::List(items)) => items.iter().any(|item| has(item, keys)),
        (Some((key, rest)), _) => node.get(key).is_some_and(|inner| has(inner, rest)),
        (None, Value::Scalar(text, _)) => !text.is_empty(),
        (None, Value::Map(entries)) => entries.iter().any(|entry| has(&entry.value, &[])),
    }
}

/// The node without the value that these keys lead to.
pub(super) fn without(node: &Node, keys: &[&str]) -> Node {
    let value = match (keys.split_first(), &node.value) {
        (Some(_), Value::List(items)) => {
            Value::List(items.iter().map(|item| without(item, keys)).collect())
        }
        (Some((key, rest)), Value::Map(entries)) => {
            let kept = |entry: &Entry| match rest {
                _ if !entry.key.eq_ignore_ascii_case(key) => Some(entry.clone()),
                [] => None,
                _ => Some(Entry { value: without(&entry.value, rest), ..entry.clone() }),
            };
            Value::Map(entries.iter().filter_map(kept).collect())
        }
        _ => node.value.clone(),
    };
    Node { span: node.span, value }
}
