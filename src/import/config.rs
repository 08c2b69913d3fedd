//! The install-config of a running cluster.

use std::collections::BTreeMap;
use std::net::IpAddr;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::document::Pool;
use super::recorded::Recorded;
use super::secrets;
use super::text::{comment, entry, section};
use super::zones::Zone;
use crate::cluster::infrastructure::{Infrastructure, Typed};
use crate::input::config::DiskType;
use crate::input::pool::FILE_NAME as POOL_FILE;
use crate::input::{Field, List};
use crate::model::{DEFAULT_PORT, Ip, names};

const USER_MANAGED: &str = "UserManaged";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct VSphere<'a> {
    #[serde(rename = "apiVIPs")]
    api_vips: Vec<IpAddr>,
    #[serde(rename = "ingressVIPs")]
    ingress_vips: Vec<IpAddr>,
    load_balancer: Option<Typed>,
    disk_type: Option<&'a DiskType>,
    vcenters: Vec<VCenter<'a>>,
    failure_domains: &'a [Zone],
}

#[derive(Default, Serialize)]
struct VCenter<'a> {
    server: &'a str,
    port: Option<u64>,
    datacenters: IndexSet<&'a str>,
}

/// Takes from the pool of this name what a config can say of it. Defaults are written out too, so
/// that whoever resizes the pool finds the keys.
fn take_block<'a>(pools: &mut [Pool<'a>], name: &str) -> Option<Pool<'a>> {
    let has_other_compute = pools.iter().any(|pool| !pool.is_known_to_installer());
    let pool = pools.iter_mut().find(|pool| pool.name == name)?;
    let mut block = Pool { name: name.to_owned(), ..Pool::default() };
    // A config without workers says that pods run on the control plane.
    if pool.count.replicas != Some(0) || !has_other_compute {
        block.count.replicas = pool.count.replicas.take();
    }
    // The config is held to the installer's rules, which know of no patch and no upgrade.
    let is_patched = !pool.patch.is_empty() || pool.hosts.iter().any(|host| !host.patch.is_empty());
    if !is_patched && pool.platform.vsphere.data_disks.is_empty() {
        block.platform = std::mem::take(&mut pool.platform);
    }
    // Workers that need the pool file anyway are described there alone.
    if name == names::WORKER && block.count.replicas != Some(0) && !pool.to_yaml().is_empty() {
        pool.count.replicas = pool.count.replicas.or(block.count.replicas);
        if block.platform != Default::default() {
            pool.platform = block.platform;
        }
        return None;
    }
    (block.count.replicas.is_some() || block.platform != Default::default()).then_some(block)
}

/// The API's VIPs and the routers'. The running cluster's win over those of its install.
pub fn vips(infrastructure: &Infrastructure, recorded: &Recorded) -> [Vec<IpAddr>; 2] {
    let either = |running: Vec<IpAddr>, installed: Option<&List<Field<Ip>>>| match installed {
        Some(vips) if running.is_empty() => vips.values().map(|vip| vip.addr).collect(),
        _ => running,
    };
    let installed = recorded.vsphere();
    [
        either(infrastructure.api_vips(), installed.map(|vsphere| &vsphere.api_vips)),
        either(infrastructure.ingress_vips(), installed.map(|vsphere| &vsphere.ingress_vips)),
    ]
}

/// Those that the Infrastructure lists, and any other that a zone is in.
fn vcenters<'a>(infrastructure: &'a Infrastructure, zones: &'a [Zone]) -> Vec<VCenter<'a>> {
    let mut by_server: IndexMap<&str, VCenter<'_>> = IndexMap::new();
    for listed in infrastructure.vcenters() {
        let server = secrets::server_alone(&listed.server);
        let port = listed.port.filter(|port| ![0, DEFAULT_PORT].contains(port));
        let datacenters = listed.datacenters.iter().map(|name| &**name).collect();
        by_server.insert(server, VCenter { server, port, datacenters });
    }
    for Zone { server, topology, .. } in zones {
        let vcenter = by_server.entry(server).or_insert(VCenter { server, ..VCenter::default() });
        vcenter.datacenters.insert(&topology.datacenter);
    }
    by_server.into_values().collect()
}

/// Moves the counts and sizes of `master` and `worker` out of their pools, and into the config,
/// where it can hold them.
pub fn write(
    infrastructure: &Infrastructure,
    recorded: &Recorded,
    zones: &[Zone],
    pools: &mut [Pool<'_>],
) -> String {
    let installed = recorded.vsphere();
    let is_user_managed = match infrastructure.load_balancer() {
        Some(balancer) => balancer.r#type == USER_MANAGED,
        None => installed.is_some_and(|vsphere| vsphere.is_user_managed()),
    };
    let [api_vips, ingress_vips] = vips(infrastructure, recorded);
    let vsphere = VSphere {
        api_vips,
        ingress_vips,
        load_balancer: is_user_managed.then(|| Typed { r#type: USER_MANAGED.to_owned() }),
        disk_type: installed.and_then(|vsphere| vsphere.disk_type.get()),
        vcenters: vcenters(infrastructure, zones),
        failure_domains: zones,
    };
    let domain = infrastructure.domain().unwrap_or_default();
    let (name, base_domain) = domain.split_once('.').unwrap_or((domain, ""));
    [
        comment("Edit this file to change the cluster. It holds no secret: capvgen needs none."),
        entry("", "apiVersion", "v1"),
        entry("", "baseDomain", base_domain),
        entry("", "metadata", BTreeMap::from([("name", name)])),
        entry("", "controlPlane", take_block(pools, names::MASTER)),
        match take_block(pools, names::WORKER) {
            Some(workers) => entry("", "compute", [workers]),
            None => comment(&format!("The compute pools are in {POOL_FILE}.")),
        },
        entry("", "networking", recorded.networking()),
        entry("", "platform", BTreeMap::from([("vsphere", vsphere)])),
        section(
            "From the config of the install, which the cluster never updates.",
            recorded.other_keys(),
        ),
    ]
    .concat()
}
