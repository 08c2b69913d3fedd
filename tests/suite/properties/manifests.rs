//! What holds for the manifests of any valid cluster.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use serde_json::Value;

use super::clusters::{Addressing, POOLS, clusters};
use super::seeded;
use crate::common::*;

const KARGS: &str = "guestinfo.afterburn.initrd.network-kargs";

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// By kind and name. A Machine of the Machine API is called `Twin` here.
fn index(objects: &[Value]) -> BTreeMap<(&str, &str), &Value> {
    let kind = |it: &'_ Value| {
        (it["kind"] == "Machine" && it["spec"]["providerSpec"].is_object()).then_some("Twin")
    };
    objects
        .iter()
        .map(|it| ((kind(it).unwrap_or(text(&it["kind"])), text(&it["metadata"]["name"])), it))
        .collect()
}

fn of_kind<'a>(
    index: &BTreeMap<(&'a str, &'a str), &'a Value>,
    kind: &str,
) -> Vec<(&'a str, &'a Value)> {
    index
        .iter()
        .filter(|((it, _), _)| *it == kind)
        .map(|((_, name), object)| (*name, &object["spec"]))
        .collect()
}

/// Addresses with their prefix lengths, gateways and nameservers, as dracut's syntax has them.
fn parse_kargs(spec: &Value) -> [Vec<String>; 3] {
    let mut parsed: [Vec<String>; 3] = Default::default();
    for argument in text(&spec["customVMXKeys"][KARGS]).split_whitespace() {
        let (key, value) = argument.split_once('=').unwrap();
        let mut in_brackets = false;
        let is_separator = |c: char| {
            in_brackets = c == '[' || in_brackets && c != ']';
            c == ':' && !in_brackets
        };
        match (
            key,
            &value.split(is_separator).map(|it| it.trim_matches(['[', ']'])).collect::<Vec<_>>()[..],
        ) {
            ("ip", [address, "", gateway, mask, "", "", "none"]) => {
                let ones = |mask: std::net::Ipv4Addr| mask.to_bits().leading_ones().to_string();
                parsed[0]
                    .push(format!("{address}/{}", mask.parse().map_or(mask.to_string(), ones)));
                parsed[1].extend(Some(gateway.to_string()).filter(|it| !it.is_empty()));
            }
            ("nameserver", [server]) => parsed[2].push(server.to_string()),
            _ => panic!("{argument}"),
        }
    }
    parsed
}

fn shuffled(value: &Value, seed: &mut usize) -> String {
    match value {
        Value::Object(map) => {
            let mut entries = Vec::from_iter(
                map.iter().map(|(key, it)| format!("{key}: {}", shuffled(it, seed))),
            );
            for at in 0..entries.len() {
                *seed = (*seed * 1103 + 12345) % 65521;
                entries.swap(at, *seed % (at + 1));
            }
            format!("{{{}}}", entries.join(", "))
        }
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|it| shuffled(it, seed))).join(", "))
        }
        other => other.to_string(),
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn two_runs_and_any_order_of_keys_give_the_same_bytes(cluster in clusters(), mut seed in 0..65521usize) {
        let first = stream(&cluster.request());
        prop_assert_eq!(&stream(&cluster.request()), &first);
        prop_assert_eq!(stream(&cluster.request_from(shuffled(&cluster.config(), &mut seed))), first);
    }

    #[test]
    fn names_are_unique_and_valid_and_replicas_add_up(cluster in clusters()) {
        let objects = objects(&cluster.request());
        let index = index(&objects);
        prop_assert_eq!(index.len(), objects.len());
        prop_assert_eq!(split(&stream(&cluster.request())).len(), objects.len());
        for (_, name) in index.keys() {
            let is_label = name.len() <= 63 && name.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-');
            prop_assert!(is_label && name.trim_matches('-') == *name && !name.is_empty());
        }
        for (pool, replicas) in POOLS.into_iter().zip(cluster.replicas) {
            let within = |kind| Vec::from_iter(of_kind(&index, kind).into_iter().filter(|(name, _)| name.contains(pool)));
            let in_sets: u64 = within("MachineSet").iter().map(|(_, spec)| spec["replicas"].as_u64().unwrap()).sum();
            prop_assert_eq!([within("VSphereMachine").len(), within("Machine").len(), within("Twin").len() + in_sets as usize], [replicas; 3]);
        }
    }

    #[test]
    fn every_reference_resolves(cluster in clusters()) {
        let objects = objects(&cluster.request());
        let index = index(&objects);
        let references = [
            ("Machine", "/spec/clusterName", "Cluster"),
            ("Machine", "/spec/infrastructureRef/name", "VSphereMachine"),
            ("Machine", "/spec/failureDomain", "VSphereDeploymentZone"),
            ("Machine", "/metadata/namespace", "Namespace"),
            ("VSphereMachine", "/spec/failureDomain", "VSphereDeploymentZone"),
            ("Cluster", "/spec/infrastructureRef/name", "VSphereCluster"),
            ("VSphereCluster", "/spec/identityRef/name", "Secret"),
            ("VSphereDeploymentZone", "/spec/failureDomain", "VSphereFailureDomain"),
            ("IPAddress", "/spec/claimRef/name", "IPAddressClaim"),
            ("IPAddressClaim", "/status/addressRef/name", "IPAddress"),
        ];
        let mut followed = 0;
        for (((kind, name), object), (_, pointer, target)) in index.iter().flat_map(|it| references.iter().filter(move |r| r.0 == it.0.0).map(move |r| (it, r))) {
            if let Some(wanted) = object.pointer(pointer) {
                prop_assert!(index.contains_key(&(target, text(wanted))), "{} of {} {}", pointer, kind, name);
                followed += 1;
            }
        }
        prop_assert!(followed >= 13);
        for (name, spec) in of_kind(&index, "Machine") {
            let server = &index[&("VSphereCluster", text(&spec["clusterName"]))]["spec"]["server"];
            prop_assert_eq!(text(server), format!("https://{}", text(&index[&("VSphereMachine", name)]["spec"]["server"])));
        }
    }

    #[test]
    fn a_machine_is_the_same_in_every_set(cluster in clusters()) {
        let objects = objects(&cluster.request());
        let index = index(&objects);
        let facts = |size: &Value, place: &Value| format!("{:?}", [&size["numCPUs"], &size["memoryMiB"], &size["template"], &place["datastore"], &place["resourcePool"], &place["server"]]);
        let mut from_machine_api = Vec::new();
        for (name, spec) in of_kind(&index, "Twin") {
            let (twin, ours) = (&spec["providerSpec"]["value"], &index[&("VSphereMachine", name)]["spec"]);
            prop_assert_eq!(facts(twin, &twin["workspace"]), facts(ours, ours));
            let claimed = of_kind(&index, "IPAddress").into_iter().filter(|(claim, _)| claim.starts_with(&format!("{name}-claim-")));
            prop_assert_eq!(&Vec::from_iter(claimed.map(|(_, it)| format!("{}/{}", text(&it["address"]), it["prefix"]))), &parse_kargs(ours)[0]);
            from_machine_api.push(facts(ours, ours));
        }
        for (_, spec) in of_kind(&index, "MachineSet") {
            let template = &spec["template"]["spec"]["providerSpec"]["value"];
            from_machine_api.extend(vec![facts(template, &template["workspace"]); spec["replicas"].as_u64().unwrap() as usize]);
        }
        let lasting = of_kind(&index, "VSphereMachine").into_iter().filter(|(name, _)| !name.ends_with("bootstrap"));
        let mut from_cluster_api = Vec::from_iter(lasting.map(|(_, spec)| facts(spec, spec)));
        from_cluster_api.sort();
        from_machine_api.sort();
        prop_assert_eq!(from_machine_api, from_cluster_api);
    }

    #[test]
    fn kargs_parse_back_and_no_address_is_given_twice(cluster in clusters().prop_filter("static", |it| it.addressing != Addressing::Dhcp)) {
        let objects = objects(&cluster.request());
        let mut seen = BTreeSet::new();
        for (name, spec) in of_kind(&index(&objects), "VSphereMachine") {
            let (pool, slot) = match name.strip_prefix("demo-x7k2p-").unwrap().split_once('-') {
                Some((pool, n)) => (POOLS.iter().position(|it| *it == pool).unwrap(), n.parse::<usize>().unwrap() + usize::from(pool == "master")),
                None => (0, 0),
            };
            let [addresses, gateways, nameservers] = parse_kargs(spec);
            prop_assert_eq!(&addresses, &cluster.addresses(pool, slot));
            prop_assert_eq!(gateways, [cluster.gateway()]);
            prop_assert_eq!(nameservers, ["10.0.0.2", "fd00::2"]);
            prop_assert!(addresses.into_iter().all(|address| seen.insert(address)));
        }
    }

    #[test]
    fn scaling_a_pool_moves_no_machine(mut cluster in clusters(), pool in 0..3usize, more in 1..9usize) {
        cluster.addressing = Addressing::Ranges;
        let before = split(&stream(&cluster.request()));
        cluster.replicas[pool] += more;
        let after = split(&stream(&cluster.request()));
        for (path, contents) in before.iter().filter(|(path, _)| path.contains("/10_") || path.contains("_address-")) {
            prop_assert_eq!(&after[path], contents);
        }
    }
}
