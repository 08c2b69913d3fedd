//! The cluster-wide proxy.

use std::collections::HashSet;
use std::net::IpAddr;

use super::Subject;
use crate::diagnostic::{Code, Report};
use crate::model::{Coverage, NoProxy, ProxyUrl};

pub fn addresses_are_valid(subject: &Subject<'_>, report: &mut Report) {
    let proxy = &subject.config.proxy;
    if proxy.is_given() && proxy.http_proxy.is_absent() && proxy.https_proxy.is_absent() {
        let help = "give `httpProxy` or `httpsProxy`, or remove the block";
        report.add(Code::InvalidProxy, proxy.place, "this proxy has no address", help);
    }
    for (field, schemes) in
        [(&proxy.http_proxy, &["http"][..]), (&proxy.https_proxy, &["http", "https"])]
    {
        let Some((url, place)) = field.placed() else { continue };
        let address = match ProxyUrl::parse(url.expose(), schemes) {
            Ok(Some(ProxyUrl { address: Some(address) })) => address,
            Ok(_) => continue,
            Err(problem) => {
                report.push(place, problem);
                continue;
            }
        };
        let inner = subject.plan.networks.virtual_subnets().map(|subnet| (subnet.net, subnet.noun));
        let mut inner = inner.chain(subject.join_subnet().map(|(net, _)| (net, "join subnet")));
        if let Some((net, noun)) = inner.find(|(net, _)| net.contains(&address)) {
            let message = format!("this proxy is in the {noun} {net}, where no node can reach it");
            report.add(
                Code::InvalidProxy,
                place,
                message,
                format!("correct its address, or move the {noun}"),
            );
        }
    }
}

/// Tells which hosts the cluster reaches over TLS through its proxy.
struct Routing<'a> {
    no_proxy: Option<&'a NoProxy>,
    /// The cluster adds its machine networks to `noProxy` by itself.
    machine_networks: Coverage,
}

impl<'a> Routing<'a> {
    /// Returns `None` if there is no proxy for TLS, or if `noProxy` has a mistake.
    fn of(subject: &Subject<'a>) -> Option<Self> {
        let proxy = &subject.config.proxy;
        if !proxy.https_proxy.is_given() || proxy.no_proxy.is_bad() {
            return None;
        }
        let machine_networks = subject.plan.networks.machines.iter().map(|subnet| subnet.net);
        Some(Self {
            no_proxy: proxy.no_proxy.get(),
            machine_networks: Coverage::of(machine_networks),
        })
    }

    fn is_proxied(&self, host: &str) -> bool {
        !self.no_proxy.is_some_and(|no_proxy| no_proxy.covers(host))
            && !host.parse().is_ok_and(|address| self.machine_networks.contains(address))
    }
}

pub fn vcenters_are_reached_directly(subject: &Subject<'_>, report: &mut Report) {
    let Some(routing) = Routing::of(subject) else { return };
    let mut servers =
        subject.vsphere.vcenters.iter().filter_map(|vcenter| vcenter.server.placed_text());
    if let Some((server, place)) = servers.find(|(server, _)| routing.is_proxied(server))
        && subject.plan.has_vcenter()
    {
        let message = format!("the cluster will reach the vCenter `{server}` through the proxy");
        let help = format!("add `{server}` to `noProxy`, unless the proxy is the way to it");
        report
            .add(Code::ProxiedTraffic, subject.config.proxy.no_proxy.place, message, help)
            .related(place, "the vCenter");
    }
}

pub fn mirrors_are_reached_directly(subject: &Subject<'_>, report: &mut Report) {
    let Some(routing) = Routing::of(subject) else { return };
    let mut seen = HashSet::new();
    for (mirror, place) in subject.mirrors() {
        let host = mirror.host().to_ascii_lowercase();
        if seen.insert(host.clone()) && host != "localhost" && routing.is_proxied(&host) {
            let message =
                format!("the cluster will pull from the mirror `{host}` through the proxy");
            let help = format!("add `{host}` to `noProxy`, unless the proxy is the way to it");
            report.add(Code::ProxiedMirror, place, message, help);
        }
    }
}

pub fn nodes_are_reached_directly(subject: &Subject<'_>, report: &mut Report) {
    let (proxy, networks) = (&subject.config.proxy, &subject.plan.networks);
    let has_proxy = proxy.http_proxy.is_given() || proxy.https_proxy.is_given();
    let is_listed = proxy.no_proxy.is_bad()
        || proxy.no_proxy.get().is_some_and(|no_proxy| no_proxy.has_a_network());
    let hosts = subject.host_addresses().map(|(net, _)| net.addr());
    let mut known = hosts.chain(networks.vips().map(|vip| vip.addr)).peekable();
    let is_inside =
        |addr: IpAddr| networks.machines.iter().any(|subnet| subnet.net.contains(&addr));
    let list = &subject.config.networking.machine_network;
    if has_proxy
        && !is_listed
        && list.is_unset()
        && !(known.peek().is_some() && known.all(is_inside))
    {
        let message = "traffic between nodes will go through the proxy, unless they are in the default machine network 10.0.0.0/16";
        let help = "give the nodes' subnet as `networking.machineNetwork`, which the cluster then reaches directly";
        report.add(Code::ProxiedTraffic, proxy.place, message, help);
    }
}
