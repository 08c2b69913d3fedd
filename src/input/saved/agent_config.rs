//! Reads an `agent-config.yaml`: what a pool can say of its hosts, and the place of everything else.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::diagnostic::{Code, Place, Report, SourceId, Span};
use crate::input::config::MOST_NAMESERVERS;
use crate::model::{HostAddress, Ip, Mac, NtpSource, Parse, Role};
use crate::yaml::{self, Node, Parsed, Value, limits};

const TOP_KEYS: &str = "apiVersion kind metadata hosts rendezvousIP additionalNTPSources \
    bootArtifactsBaseURL minimalISO";
const HOST_KEYS: &str = "hostname role interfaces networkConfig";
const INTERFACE_KEYS: &str = "name type state identifier mac-address ipv4 ipv6";
const STACK_KEYS: &str = "enabled dhcp autoconf address auto-dns auto-gateway auto-routes";
const ROUTE_KEYS: &str = "destination next-hop-address next-hop-interface table-id";

/// A message may show these keys. Any other might be a pasted secret.
const OTHER_KEYS: &str = "rootDeviceHints bmc mtu search options metric route-rules ovs-db \
    description ethernet ethtool lldp auto-route-metric dhcp-client-id";
const INTERFACE_TYPES: &str = "bond vlan linux-bridge ovs-bridge ovs-interface team vxlan dummy";

#[derive(Default)]
pub struct AgentConfig {
    pub rendezvous_ip: Option<IpAddr>,
    pub ntp_sources: Vec<String>,
    /// The URL itself is not read, since it may hold a login.
    pub has_boot_artifacts_url: bool,
    pub minimal_iso: Option<bool>,
    pub hosts: Vec<Host>,
    pub losses: Vec<Loss>,
}

pub struct Host {
    pub name: Option<String>,
    pub role: Option<Role>,
    pub nics: Vec<Nic>,
    pub nameservers: Vec<IpAddr>,
    pub place: Place,
}

pub struct Nic {
    pub name: Option<String>,
    pub mac: Mac,
    pub addresses: Vec<IpNet>,
    pub gateways: Vec<IpAddr>,
}

/// Something that no key of a pool can say.
pub struct Loss {
    /// A sentence would call it this.
    pub what: String,
    pub place: Place,
}

struct Reader<'a> {
    source: SourceId,
    report: &'a mut Report,
    losses: Vec<Loss>,
}

/// Whether the text is meant as this file. The installer does not look at its `kind`.
pub fn is_agent_config(source: SourceId, report: &mut Report) -> bool {
    let text = report.sources.text(source);
    let has_a_key = ["AgentConfig", "rendezvous", "hosts"].iter().any(|word| text.contains(word));
    let Some(parsed) = has_a_key.then(|| Parsed::of(&text, limits::CONFIG_BYTES)).flatten() else {
        return false;
    };
    parsed.documents(source, report).iter().any(|document| {
        let root = &document.root;
        root.kind() == Some("AgentConfig")
            || root.get("rendezvousIP").or(root.get("hosts")).is_some()
    })
}

/// The result is of no use if the report gains an error.
pub fn read(source: SourceId, report: &mut Report) -> Option<AgentConfig> {
    let documents = yaml::documents(source, limits::CONFIG_BYTES, &|_| None, report)?;
    let mut reader = Reader { source, report, losses: Vec::new() };
    if let Some(second) = documents.get(1) {
        reader.refuse(
            second.marker,
            "a second document starts here",
            "give `agent-config.yaml` alone",
        );
    }
    let root = &documents.first()?.root;
    reader.lose_other_keys(root, TOP_KEYS);
    let ntp_sources = reader.values::<NtpSource>(root, "additionalNTPSources");
    Some(AgentConfig {
        rendezvous_ip: reader.value::<Ip>(root.get("rendezvousIP")).map(|ip| ip.addr),
        ntp_sources: ntp_sources.into_iter().map(|source| source.0).collect(),
        has_boot_artifacts_url: text(root, "bootArtifactsBaseURL").is_some(),
        minimal_iso: flag(root, "minimalISO"),
        hosts: reader.list(root, "hosts").iter().filter_map(|host| reader.host(host)).collect(),
        losses: reader.losses,
    })
}

fn text<'a>(parent: &'a Node, key: &str) -> Option<&'a str> {
    parent.get(key)?.text().filter(|text| !text.is_empty())
}

fn flag(parent: &Node, key: &str) -> Option<bool> {
    parent.get(key)?.to_json().as_bool()
}

fn is_ethernet(interface: &Node) -> bool {
    matches!(text(interface, "type"), None | Some("ethernet"))
}

fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

impl Reader<'_> {
    fn place(&mut self, span: Span) -> Place {
        self.report.sources.at(self.source, span)
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>, help: &str) {
        let place = self.place(span);
        self.report.add(Code::CannotImport, place, message, help);
    }

    fn lose(&mut self, span: Span, what: impl Into<String>) {
        let place = self.place(span);
        self.losses.push(Loss { what: what.into(), place });
    }

    /// Names each key of a mapping that is not among the carried ones.
    fn lose_other_keys(&mut self, mapping: &Node, carried: &str) {
        if !matches!(mapping.value, Value::Map(_) | Value::Null) {
            self.refuse(mapping.head(), "this is not a mapping", "write it as keys and values");
        }
        let mut seen = Vec::new();
        for entry in mapping.entries() {
            let is_carried = is_listed(&entry.key, carried);
            if is_carried || is_listed(&entry.key, OTHER_KEYS) {
                self.report.sources.show(self.source, entry.key_span);
            }
            if is_carried && seen.contains(&entry.key.to_ascii_lowercase()) {
                self.refuse(entry.key_span, "this key is given twice", "keep one");
            } else if is_carried {
                seen.push(entry.key.to_ascii_lowercase());
            } else if is_listed(&entry.key, OTHER_KEYS) {
                self.lose(entry.key_span, format!("`{}`", entry.key));
            } else {
                self.lose(entry.key_span, "a key that capvgen does not know");
            }
        }
    }

    fn list<'n>(&mut self, parent: &'n Node, key: &str) -> &'n [Node] {
        let Some(node) = parent.get(key) else { return &[] };
        if !matches!(node.value, Value::List(_) | Value::Null) {
            self.refuse(node.head(), format!("`{key}` is not a list"), "start each item with `- `");
        }
        node.items()
    }

    fn value<T: Parse>(&mut self, node: Option<&Node>) -> Option<T> {
        let node = node.filter(|node| !matches!(node.value, Value::Null))?;
        self.parse(node.text().unwrap_or_default(), node.head())
    }

    fn values<T: Parse>(&mut self, parent: &Node, key: &str) -> Vec<T> {
        self.list(parent, key).iter().filter_map(|item| self.value(Some(item))).collect()
    }

    fn parse<T: Parse>(&mut self, text: &str, span: Span) -> Option<T> {
        let parsed = T::parse(text).map_err(|problem| {
            self.report.sources.show(self.source, span);
            let place = self.place(span);
            self.report.push(place, problem);
        });
        parsed.ok()
    }

    fn host(&mut self, node: &Node) -> Option<Host> {
        self.lose_other_keys(node, HOST_KEYS);
        let span_of = |key: &str| node.get(key).unwrap_or(node).head();
        let role = match text(node, "role") {
            None => None,
            Some("master") => Some(Role::ControlPlane),
            Some("worker") => Some(Role::Compute),
            Some("arbiter") => {
                self.lose(span_of("role"), "an arbiter host");
                return None;
            }
            Some(_) => {
                self.refuse(span_of("role"), "this is no role", "use `master` or `worker`");
                return None;
            }
        };
        let name = text(node, "hostname").map(|name| match name.split_once('.') {
            Some((label, _)) => {
                self.lose(span_of("hostname"), "the domain of a host name");
                label.to_owned()
            }
            None => name.to_owned(),
        });
        let nics = self.list(node, "interfaces").iter().filter_map(|nic| self.nic(nic)).collect();
        let place = self.place(node.head());
        let mut host = Host { name, role, nics, nameservers: Vec::new(), place };
        if node.get("interfaces").is_none_or(|listed| listed.items().is_empty()) {
            self.refuse(
                node.head(),
                "this host has no `interfaces`",
                "list each, with its `macAddress`",
            );
        } else if let Some(network) = node.get("networkConfig") {
            self.network(network, &mut host);
        }
        Some(host)
    }

    fn nic(&mut self, node: &Node) -> Option<Nic> {
        self.lose_other_keys(node, "name macAddress");
        if node.get("macAddress").is_none_or(|mac| matches!(mac.value, Value::Null)) {
            self.refuse(node.head(), "this interface has no `macAddress`", "add it");
        }
        let (name, mac) =
            (text(node, "name").map(str::to_owned), self.value(node.get("macAddress"))?);
        Some(Nic { name, mac, addresses: Vec::new(), gateways: Vec::new() })
    }

    fn network(&mut self, node: &Node, host: &mut Host) {
        self.lose_other_keys(node, "interfaces dns-resolver routes");
        let interfaces = self.list(node, "interfaces");
        let mut owners = Vec::new();
        for interface in interfaces {
            let Some(index) = self.nic_below(interface, interfaces, host) else { continue };
            let addresses = self.addresses(interface);
            if let Some(nic) = host.nics.get_mut(index) {
                nic.addresses.extend(addresses);
            }
            owners.push((text(interface, "name"), index));
        }
        if let Some(routes) = node.get("routes") {
            self.lose_other_keys(routes, "config");
            for route in self.list(routes, "config") {
                let through = text(route, "next-hop-interface");
                let owner = owners.iter().find(|(name, _)| *name == through);
                self.route(route, owner.and_then(|(_, index)| host.nics.get_mut(*index)));
            }
        }
        let Some(resolver) = node.get("dns-resolver") else { return };
        self.lose_other_keys(resolver, "config");
        let Some(config) = resolver.get("config") else { return };
        self.lose_other_keys(config, "server");
        host.nameservers = self.values::<Ip>(config, "server").iter().map(|ip| ip.addr).collect();
        if host.nameservers.len() > MOST_NAMESERVERS {
            self.lose(config.head(), "a fourth nameserver");
            host.nameservers.truncate(MOST_NAMESERVERS);
        }
    }

    /// The index of the adapter that gets an interface's addresses. For a bond or a VLAN, that is the
    /// first adapter that it lies on.
    fn nic_below(&mut self, interface: &Node, all: &[Node], host: &Host) -> Option<usize> {
        let by_name =
            |name: &str| host.nics.iter().position(|nic| nic.name.as_deref() == Some(name));
        if let Some(kind) = interface.get("type")
            && !is_ethernet(interface)
        {
            match kind.text().filter(|kind| is_listed(kind, INTERFACE_TYPES)) {
                Some(name) => {
                    self.report.sources.show(self.source, kind.span);
                    self.lose(kind.span, format!("an interface of the type `{name}`"));
                }
                None => self.lose(kind.head(), "an interface that is not Ethernet"),
            }
            let below = |node: &Node| lower_interface(node).map(str::to_owned);
            let named = |name: &String| all.iter().find(|other| text(other, "name") == Some(name));
            let chain = std::iter::successors(below(interface), |name| below(named(name)?));
            return chain.take(all.len()).find_map(|name| by_name(&name)).or(Some(0));
        }
        self.lose_other_keys(interface, INTERFACE_KEYS);
        let mac = self.value::<Mac>(interface.get("mac-address"));
        let by_mac = host.nics.iter().position(|nic| Some(nic.mac) == mac);
        let index = text(interface, "name").and_then(by_name).or(by_mac);
        let is_renamed =
            index.and_then(|index| host.nics.get(index)?.name.as_deref()).is_some_and(|name| {
                text(interface, "name") != Some(name)
                    && text(interface, "identifier") != Some("mac-address")
            });
        if index.is_none() || is_renamed || mac.is_some() && index != by_mac {
            let message = "this interface's name or MAC address differs from those in `interfaces`";
            self.refuse(
                interface.head(),
                message,
                "give each adapter the same name and MAC address in both",
            );
        } else if !matches!(text(interface, "state"), None | Some("up")) {
            self.lose(interface.head(), "an interface that is not up");
            return None;
        }
        index
    }

    fn addresses(&mut self, interface: &Node) -> Vec<IpNet> {
        let mut addresses = Vec::new();
        let stacks = ["ipv4", "ipv6"].into_iter().filter_map(|family| interface.get(family));
        let enabled = Vec::from_iter(stacks.filter(|stack| flag(stack, "enabled") == Some(true)));
        if enabled.is_empty() && is_ethernet(interface) {
            self.lose(interface.head(), "an adapter with no address, not even from DHCP");
        }
        let is_static = enabled
            .iter()
            .any(|stack| stack.get("address").is_some_and(|list| !list.items().is_empty()));
        for stack in enabled {
            self.lose_other_keys(stack, STACK_KEYS);
            let listed = self.list(stack, "address");
            let is_on = |key| is_static && flag(stack, key) == Some(true);
            if is_on("dhcp") {
                self.lose(stack.head(), "DHCP beside a static address");
            } else if is_on("autoconf") && listed.is_empty() {
                self.lose(stack.head(), "SLAAC beside a static address");
            }
            for entry in listed {
                self.lose_other_keys(entry, "ip prefix-length");
                let [ip, length] =
                    ["ip", "prefix-length"].map(|key| text(entry, key).unwrap_or_default());
                let span = entry.get("ip").unwrap_or(entry).head();
                let address = self.parse::<HostAddress>(&format!("{ip}/{length}"), span);
                addresses.extend(address.map(|address| address.net));
            }
        }
        addresses
    }

    fn route(&mut self, route: &Node, nic: Option<&mut Nic>) {
        let is_default = matches!(text(route, "destination"), Some("0.0.0.0/0" | "::/0"))
            && matches!(text(route, "table-id"), None | Some("0" | "254"));
        match (nic, self.value::<Ip>(route.get("next-hop-address"))) {
            (Some(nic), Some(gateway))
                if is_default
                    && nic
                        .addresses
                        .iter()
                        .any(|net| net.addr().is_ipv4() == gateway.addr.is_ipv4())
                    && nic
                        .gateways
                        .iter()
                        .all(|other| other.is_ipv4() != gateway.addr.is_ipv4()) =>
            {
                self.lose_other_keys(route, ROUTE_KEYS);
                nic.gateways.push(gateway.addr);
            }
            _ => self.lose(route.head(), "a route other than an adapter's default one"),
        }
    }
}

/// The name of the interface that a VLAN lies on, or of a bond's first port.
fn lower_interface(interface: &Node) -> Option<&str> {
    if let Some(vlan) = interface.get("vlan") {
        return text(vlan, "base-iface");
    }
    let bond = interface.get("link-aggregation")?;
    bond.get("port").or(bond.get("slaves"))?.items().first()?.text()
}
