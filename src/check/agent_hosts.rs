//! The values of `agent-config.yaml`. The agent installer checks few of them, and its machines would
//! fail on the rest only once they had booted.

use super::Subject;
use crate::diagnostic::{Code, Report};
use crate::model::Role;
use crate::plan::Machine;

pub fn settings_are_usable(subject: &Subject<'_>, report: &mut Report) {
    let (plan, settings) = (subject.plan, &subject.plan.agent_config);
    if !settings.is_empty() && !subject.is_for_the_agent() {
        let message =
            "`agentConfig` is ignored, because the agent installer does not install this cluster";
        let help = "set `install: agent` in `capvgen.yaml`, or remove `agentConfig`";
        report.add(Code::IgnoredField, plan.name_place, message, help);
        return;
    }
    if let Some((url, place)) = &settings.boot_artifacts_url
        && !has_scheme(url.expose())
    {
        let help = "write a whole URL, such as `http://192.168.10.3/boot`";
        let place = place.unwrap_or(plan.name_place);
        report.add(Code::InvalidValue, place, "this URL has no scheme", help);
    }
    if let Some((_, place)) = settings.minimal_iso
        && !plan.release.traits().agent_has_minimal_iso
    {
        let message = format!("the agent installer of OpenShift {} refuses this key", plan.release);
        report.add(Code::Unsupported, place.unwrap_or(plan.name_place), message, "remove it");
    }
}

fn has_scheme(url: &str) -> bool {
    url.split_once("://").is_some_and(|(scheme, rest)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter))
            && !rest.is_empty()
    })
}

pub fn rendezvous_is_on_the_control_plane(subject: &Subject<'_>, report: &mut Report) {
    let plan = subject.plan;
    let Some((address, place)) = plan.agent_config.rendezvous_ip else { return };
    let has_it = |machine: &Machine| machine.ips().any(|own| own == address);
    // DHCP may give the address to a machine that has none of its family.
    let may_get_it =
        |machine: &Machine| !machine.ips().any(|own| own.is_ipv4() == address.is_ipv4());
    let fault = match plan.machines().find(|(_, machine)| has_it(machine)) {
        Some((pool, _)) if pool.role == Role::ControlPlane => return,
        Some((_, machine)) => format!("is that of the compute machine `{}`", machine.name),
        None if plan.networks.vips().any(|vip| vip.addr == address) => "is a VIP".to_owned(),
        None if !plan.networks.machines.iter().any(|subnet| subnet.net.contains(&address)) => {
            "is outside the machine network".to_owned()
        }
        None if !subject.is_whole() || plan.control_plane.machines.iter().any(may_get_it) => return,
        None => "is that of no control-plane machine".to_owned(),
    };
    let message = format!("the rendezvous address {address} {fault}");
    let help = "give a control-plane machine's address; if those are planned, remove this key";
    report.add(Code::InvalidRendezvous, place.unwrap_or(plan.name_place), message, help);
}

/// The assisted service refuses such a host, and the install waits for ever.
pub fn no_host_is_called_localhost(subject: &Subject<'_>, report: &mut Report) {
    for (_, machine) in subject.plan.machines() {
        if let Some(place) = machine.name_place
            && ["localhost", "localhost4", "localhost6"].contains(&machine.name.as_str())
        {
            let message = format!("no node can be called `{}`", machine.name);
            report.add(Code::InvalidName, place, message, "give the machine a name of its own");
        }
    }
}
