//! Names with a required spelling.

use std::net::IpAddr;

use super::{Parse, dns};
use crate::diagnostic::{Code, Problem};

macro_rules! names {
    ($($name:ident: $check:expr;)*) => {$(
        #[derive(Clone, PartialEq, Eq)]
        pub struct $name(pub String);

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl Parse for $name {
            fn parse(text: &str) -> Result<Self, Problem> {
                $check(text).map_or_else(|| Ok(Self(text.to_owned())), Err)
            }
        }
    )*};
}

/// The port of a vCenter that names none. The installer and the Machine API use no other.
pub const DEFAULT_PORT: u64 = 443;

names! {
    ClusterName: |text| label(text, "cluster name", dns::CLUSTER_NAME_LENGTH);
    PoolName: |text| label(text, "pool name", dns::LABEL_LENGTH);
    MachineName: |text| label(text, "machine name", dns::LABEL_LENGTH);
    NamePrefix: name_prefix;
    SetName: set_name;
    BaseDomain: base_domain;
    Server: server;
    ServerReference: login;
    DiskName: disk_name;
    InterfaceName: interface_name;
    NtpSource: ntp_source;
    TagId: tag_id;
    LabelValue: label_value;
}

fn invalid(text: &str, what: &str, help: impl Into<String>) -> Problem {
    Problem::new(Code::InvalidName, format!("`{text}` is not a valid {what}"), help)
}

/// Offers the lower-case spelling if that is all that is wrong.
fn in_lower_case(
    text: &str,
    is_valid: impl Fn(&str) -> bool,
    problem: impl Fn(String) -> Problem,
    otherwise: impl Into<String>,
) -> Option<Problem> {
    let lower = text.to_ascii_lowercase();
    match (is_valid(text), is_valid(&lower)) {
        (true, _) => None,
        (_, true) => {
            Some(problem(format!("write it in lower case: `{lower}`")).fixed_by(Some(lower)))
        }
        _ => Some(problem(otherwise.into())),
    }
}

fn label(text: &str, what: &str, longest: usize) -> Option<Problem> {
    let is_valid = |text: &str| text.len() <= longest && dns::is_label(text);
    let help =
        format!("use up to {longest} lower-case letters, digits and inner hyphens, and no dot");
    in_lower_case(text, is_valid, |help| invalid(text, what, help), help)
}

fn name_prefix(text: &str) -> Option<Problem> {
    let is_valid = |text: &str| dns::is_label(&format!("{text}0"));
    let help = "use up to 62 lower-case letters, digits and hyphens, as in `ams-w-`";
    in_lower_case(text, is_valid, |help| invalid(text, "start of a machine name", help), help)
}

/// A set's name is also the value of a label, and so has a label's length.
fn set_name(text: &str) -> Option<Problem> {
    let is_valid = |text: &str| text.len() <= dns::LABEL_LENGTH && dns::is_subdomain(text);
    let help = "use up to 63 lower-case letters, digits, and inner hyphens and dots";
    in_lower_case(text, is_valid, |help| invalid(text, "name of an object", help), help)
}

/// Linux takes 15 bytes. Other characters would end the name in the kernel arguments, and a dot
/// there makes it a VLAN.
fn interface_name(text: &str) -> Option<Problem> {
    let is_valid = text.len() <= 15
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    let help = "use up to 15 letters, digits, hyphens and underscores, as in `ens224`";
    (!is_valid).then(|| invalid(text, "name of a network interface", help))
}

fn ntp_source(text: &str) -> Option<Problem> {
    let is_valid = |text: &str| {
        text.parse::<IpAddr>().is_ok() || dns::is_subdomain(text.strip_suffix('.').unwrap_or(text))
    };
    let help = "give one address or lower-case DNS name in each entry, without a port";
    in_lower_case(text, is_valid, |help| invalid(text, "time server", help), help)
}

fn base_domain(text: &str) -> Option<Problem> {
    let is_valid = |text: &str| dns::is_subdomain(text.strip_suffix('.').unwrap_or(text));
    let help = "use a lower-case DNS name, such as `example.com`";
    in_lower_case(text, is_valid, |help| invalid(text, "domain", help), help)
}

/// Returns the host in what may be a URL.
pub fn host_in(text: &str) -> &str {
    let after_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
    after_scheme.split(['/', ':']).next().unwrap_or_default()
}

/// Returns the host in a vCenter's URL, if all else in the URL goes without saying.
pub fn vcenter_in(url: &str) -> Option<&str> {
    let host = host_in(url);
    let rest = url.strip_prefix("https://").unwrap_or(url).strip_prefix(host)?;
    let path = rest.strip_prefix(":443").unwrap_or(rest).trim_end_matches('/');
    ["", "/sdk", "/ui"].contains(&path).then_some(host)
}

/// Any other mistake in a reference to a vCenter shows when no such one is found.
fn login(server: &str) -> Option<Problem> {
    let help = "write the host alone: the login goes in `user` and `password`";
    server
        .contains('@')
        .then(|| Problem::new(Code::StraySecret, "this server has a login in it", help))
}

fn server(text: &str) -> Option<Problem> {
    if let Some(problem) = login(text) {
        return Some(problem);
    }
    let is_valid = |text: &str| dns::is_subdomain(text) || text.parse::<IpAddr>().is_ok();
    let problem = |help| {
        Problem::new(Code::InvalidServer, format!("`{text}` is not a host name or address"), help)
    };
    match host_in(text) {
        host if is_valid(host) && !is_valid(&text.to_ascii_lowercase()) => {
            // A mistyped IPv6 address has no host in it.
            let is_url = text.contains("://") || host.contains('.');
            let meant = if is_url { vcenter_in(text) } else { None };
            let mut help = format!("write `{host}`, without a scheme, port or path");
            if meant.is_none() {
                help += "; a vCenter's port goes in its key `port`";
            }
            Some(problem(help).fixed_by(meant))
        }
        _ => in_lower_case(
            text,
            is_valid,
            problem,
            "use a name such as `vcenter.example.com`, or an address",
        ),
    }
}

/// A word has letters, digits and the characters of `inner`, with a letter or digit at each end.
fn is_word(text: &str, inner: &str, longest: usize) -> bool {
    let is_plain = |character: char| character.is_ascii_alphanumeric();
    text.len() <= longest
        && text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|character| is_plain(character) || inner.contains(character))
}

fn disk_name(text: &str) -> Option<Problem> {
    let help = "use up to 80 letters, digits, `-` and `_`, with a letter or digit at each end";
    (!is_word(text, "-_", 80)).then(|| invalid(text, "disk name", help))
}

fn label_value(text: &str) -> Option<Problem> {
    let help = "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";
    (!is_word(text, "-_.", dns::LABEL_LENGTH)).then(|| invalid(text, "label value", help))
}

/// Checks the key of a Kubernetes label or taint.
pub fn label_key(text: &str) -> Option<Problem> {
    let (prefix, name) = text.split_once('/').unwrap_or(("prefix", text));
    let is_valid = dns::is_subdomain(prefix) && is_word(name, "-_.", dns::LABEL_LENGTH);
    let help = "use a name after an optional DNS prefix, as in `node-role.kubernetes.io/infra`";
    (!is_valid).then(|| invalid(text, "label or taint key", help))
}

fn tag_id(text: &str) -> Option<Problem> {
    let parts =
        text.strip_prefix("urn:vmomi:InventoryServiceTag:").and_then(|rest| rest.split_once(':'));
    // The scope is `GLOBAL`, or the ID of one vCenter.
    let is_valid = parts.is_some_and(|(uuid, scope)| {
        !scope.is_empty()
            && !scope.contains(':')
            && uuid.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && uuid.chars().all(|character| character == '-' || character.is_ascii_hexdigit())
    });
    (!is_valid).then(|| {
        Problem::new(
            Code::InvalidTag,
            format!("`{text}` is not the ID of a tag"),
            "write `urn:vmomi:InventoryServiceTag:<uuid>:GLOBAL`, as `govc tags.info NAME` prints it",
        )
    })
}
