//! Names with a required spelling.

use std::net::IpAddr;

use super::Parse;
use crate::diagnostic::{Code, Problem};
use crate::dns;

macro_rules! names {
    ($($name:ident: $check:expr;)*) => {$(
        #[derive(Clone, PartialEq, Eq)]
        pub struct $name(pub String);

        impl Parse for $name {
            fn parse(text: &str) -> Result<Self, Problem> {
                $check(text).map_or_else(|| Ok(Self(text.to_owned())), Err)
            }
        }
    )*};
}

names! {
    ClusterName: |text| label(text, "cluster name", 54);
    PoolName: |text| label(text, "pool name", dns::LABEL_LENGTH);
    BaseDomain: base_domain;
    Server: server;
    DiskName: disk_name;
    TagId: tag_id;
    LabelValue: label_value;
}

fn invalid(text: &str, what: &str, help: impl Into<String>) -> Problem {
    Problem::new(Code::InvalidName, format!("`{text}` is not a valid {what}"), help)
}

/// Offers the lower-case spelling if that is all that is wrong.
fn lower_case(text: &str, is_valid: impl Fn(&str) -> bool) -> Option<String> {
    let lower = text.to_ascii_lowercase();
    is_valid(&lower).then(|| format!("write it in lower case: `{lower}`"))
}

fn label(text: &str, what: &str, longest: usize) -> Option<Problem> {
    let is_valid = |text: &str| text.len() <= longest && dns::is_label(text);
    (!is_valid(text)).then(|| {
        let help = lower_case(text, is_valid).unwrap_or_else(|| {
            format!("use up to {longest} lower-case letters, digits and inner hyphens, and no dot")
        });
        invalid(text, what, help)
    })
}

fn base_domain(text: &str) -> Option<Problem> {
    let is_valid = |text: &str| dns::is_subdomain(text.strip_suffix('.').unwrap_or(text));
    (!is_valid(text)).then(|| {
        let help = lower_case(text, is_valid);
        let help =
            help.unwrap_or_else(|| "use a lower-case DNS name, such as `example.com`".into());
        invalid(text, "domain", help)
    })
}

fn server(text: &str) -> Option<Problem> {
    let is_valid = |text: &str| dns::is_subdomain(text) || text.parse::<IpAddr>().is_ok();
    (!is_valid(text)).then(|| {
        let after_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
        let host = after_scheme.split(['/', ':']).next().unwrap_or_default();
        let help = lower_case(text, is_valid).unwrap_or_else(|| match is_valid(host) {
            true => format!("write `{host}`, without a scheme, port or path"),
            false => "use a name such as `vcenter.example.com`, or an address".to_owned(),
        });
        Problem::new(Code::InvalidServer, format!("`{text}` is not a host name or address"), help)
    })
}

/// Letters, digits and `inner`, with a letter or digit at each end.
fn is_word(text: &str, inner: &str, longest: usize) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.len() <= longest
        && text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || inner.contains(c))
}

fn disk_name(text: &str) -> Option<Problem> {
    let help = "use up to 80 letters, digits, `-` and `_`, with a letter or digit at each end";
    (!is_word(text, "-_", 80)).then(|| invalid(text, "disk name", help))
}

fn label_value(text: &str) -> Option<Problem> {
    let help = "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";
    (!is_word(text, "-_.", dns::LABEL_LENGTH)).then(|| invalid(text, "label value", help))
}

/// The key of a Kubernetes label or taint.
pub fn label_key(text: &str) -> Option<Problem> {
    let (prefix, name) = text.split_once('/').unwrap_or(("prefix", text));
    let is_valid = dns::is_subdomain(prefix) && is_word(name, "-_.", dns::LABEL_LENGTH);
    let help = "use a name after an optional DNS prefix, as in `node-role.kubernetes.io/infra`";
    (!is_valid).then(|| invalid(text, "label or taint key", help))
}

fn tag_id(text: &str) -> Option<Problem> {
    let uuid = text
        .strip_prefix("urn:vmomi:InventoryServiceTag:")
        .and_then(|rest| rest.strip_suffix(":GLOBAL"));
    let is_valid = uuid.is_some_and(|uuid| {
        uuid.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && uuid.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
    });
    (!is_valid).then(|| {
        Problem::new(
            Code::InvalidTag,
            format!("`{text}` is not the ID of a tag"),
            "write `urn:vmomi:InventoryServiceTag:<uuid>:GLOBAL`, as `govc tags.info NAME` prints it",
        )
    })
}
