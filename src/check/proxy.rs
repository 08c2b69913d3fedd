//! The cluster-wide proxy.

use std::net::IpAddr;

use super::Subject;
use crate::diagnostic::{Code, Report};
use crate::model::{Coverage, ProxyUrl};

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
        let address = ProxyUrl::parse(url.expose(), schemes).map(|url| url?.address);
        let Ok(Some(address)) = address.map_err(|problem| _ = report.push(place, problem)) else {
            continue;
        };
        let inner = subject.plan.networks.virtual_subnets().map(|it| (it.net, it.noun));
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

/// vCenter is reached over TLS. The cluster adds its machine networks to `noProxy` by itself.
pub fn vcenters_are_reached_directly(subject: &Subject<'_>, report: &mut Report) {
    let proxy = &subject.config.proxy;
    if !proxy.https_proxy.is_given() || proxy.no_proxy.is_bad() {
        return;
    }
    let machines = Coverage::of(subject.plan.networks.machines.iter().map(|it| it.net));
    let is_direct = |server: &str| {
        proxy.no_proxy.get().is_some_and(|it| it.covers(server))
            || server.parse().is_ok_and(|it| machines.contains(it))
    };
    let mut servers = subject.vsphere.vcenters.iter().filter_map(|it| it.server.placed_text());
    if let Some((server, place)) = servers.find(|(server, _)| !is_direct(server)) {
        let message = format!("the cluster will reach the vCenter `{server}` through the proxy");
        let help = format!("add `{server}` to `noProxy`, unless the proxy is the way to it");
        report
            .add(Code::ProxiedTraffic, proxy.no_proxy.place, message, help)
            .related(place, "the vCenter");
    }
}

pub fn nodes_are_reached_directly(subject: &Subject<'_>, report: &mut Report) {
    let (proxy, networks) = (&subject.config.proxy, &subject.plan.networks);
    let has_proxy = proxy.http_proxy.is_given() || proxy.https_proxy.is_given();
    let is_listed =
        proxy.no_proxy.is_bad() || proxy.no_proxy.get().is_some_and(|it| it.has_a_network());
    let hosts = subject.host_addresses().map(|(net, _)| net.addr());
    let mut known = hosts.chain(networks.vips().map(|vip| vip.addr)).peekable();
    let is_inside = |addr: IpAddr| networks.machines.iter().any(|it| it.net.contains(&addr));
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
