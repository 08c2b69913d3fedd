//! Feature sets, architectures, and other options that reach no machine file.

use super::Subject;
use crate::diagnostic::{Code, Problem, Report, words};
use crate::input::Field;
use crate::input::config::options::{Architecture, DnsRecords, Publish};
use crate::input::config::{CUSTOM, DEV_PREVIEW, TECH_PREVIEW, Unread, gate_setting};

pub fn feature_set_is_known(subject: &Subject<'_>, report: &mut Report) {
    let (set, gates) = (&subject.config.feature_set, &subject.config.feature_gates);
    // Only OKD's own builds know `OKD`, and we cannot tell which build will read this.
    let known = [TECH_PREVIEW, DEV_PREVIEW, CUSTOM, "OKD"];
    match set.text() {
        Some(name) if !known.contains(&name) => {
            let help = words::choose(name, [TECH_PREVIEW, DEV_PREVIEW, CUSTOM], "remove it");
            let problem =
                Problem::new(Code::InvalidOption, format!("`{name}` is not a feature set"), help);
            report
                .push(
                    set.place,
                    problem
                        .fixed_by(known.into_iter().find(|known| known.eq_ignore_ascii_case(name))),
                )
                .decides_output(true);
        }
        name if name != Some(CUSTOM) && !set.is_bad() && !gates.is_empty() => {
            let help = "remove them, or set that feature set, which rules out upgrades";
            report
                .add(
                    Code::InvalidOption,
                    gates.place,
                    format!("`featureGates` need `featureSet: {CUSTOM}`"),
                    help,
                )
                .decides_output(true);
        }
        _ => {}
    }
    for (entry, place) in gates.placed().filter(|(entry, _)| gate_setting(entry).is_none()) {
        let message = format!("`{entry}` is not of the form `<gate>=<boolean>`");
        report
            .add(Code::InvalidOption, place, message, "end it in `=true` or `=false`")
            .decides_output(true);
    }
}

pub fn architectures_agree(subject: &Subject<'_>, report: &mut Report) {
    let control_plane = &subject.config.control_plane.architecture;
    let workers = subject.config.workers().map(|pool| &pool.architecture);
    let [ours, theirs] = [Some(control_plane), workers]
        .map(|field| field.and_then(Field::get).copied().unwrap_or_default());
    if ours != theirs && !control_plane.is_bad() && !workers.is_some_and(|field| field.is_bad()) {
        let message = format!(
            "the control plane is `{}` and the workers are `{}`",
            <&str>::from(ours),
            <&str>::from(theirs)
        );
        let place = workers.filter(|field| field.is_given()).unwrap_or(control_plane).place;
        report.add(Code::InvalidOption, place, message, "give every pool the same `architecture`");
    }
}

/// RHCOS has an OVA for amd64 alone.
pub fn architecture_has_an_image(subject: &Subject<'_>, report: &mut Report) {
    let control_plane = &subject.config.control_plane.architecture;
    let workers = subject.config.workers().and_then(|pool| pool.architecture.get());
    // Where the pools differ, `architectures_agree` reports that.
    if let Some((architecture, place)) = control_plane.placed()
        && *architecture != Architecture::Amd64
        && workers == Some(architecture)
        && !subject.has_no_platform()
        && !(subject.is_for_the_agent() && *architecture == Architecture::Arm64)
        && (subject.is_for_the_agent() || subject.vsphere.cluster_os_image.is_absent())
    {
        let message =
            format!("the installer has no vSphere image for `{}`", <&str>::from(architecture));
        report.add(Code::Unsupported, place, message, "use `amd64` in every pool");
    }
}

pub fn load_balancer_has_a_type(subject: &Subject<'_>, report: &mut Report) {
    let load_balancer = &subject.vsphere.load_balancer;
    if load_balancer.is_given() && load_balancer.kind.is_absent() {
        let help = "give `UserManaged` or `OpenShiftManagedDefault`, or remove `loadBalancer`";
        report.missing(load_balancer.kind.place, help).decides_output(false);
    }
}

pub fn options_are_for_vsphere(subject: &Subject<'_>, report: &mut Report) {
    let (config, vsphere) = (subject.config, subject.vsphere);
    let is_taken = |key: &str| key == "kind" || key == "arbiter" && subject.has_no_platform();
    let written = |unread: &'_ Unread| {
        let given = unread.iter().filter(|(key, field)| field.is_given() && !is_taken(key));
        given.map(|(key, field)| (format!("`{key}`"), field.place)).collect::<Vec<_>>()
    };
    let of_pools =
        config.pools().flat_map(|pool| [written(&pool.unread), written(&pool.platform.others)]);
    let publish = config.publish.placed().filter(|(publish, _)| **publish != Publish::External);
    let mtu = config.networking.mtu.placed().filter(|(mtu, _)| **mtu > 0);
    let all = written(&config.unread)
        .into_iter()
        .chain(of_pools.flatten())
        .chain(publish.map(|(_, place)| ("a `publish` other than `External`".to_owned(), place)))
        .chain(mtu.map(|(_, place)| ("`clusterNetworkMTU`".to_owned(), place)));
    for (what, place) in all {
        report.add(
            Code::Unsupported,
            place,
            format!("the installer refuses {what} on vSphere"),
            "remove it",
        );
    }
    if vsphere.dns_records_type.get() == Some(&DnsRecords::External)
        && !vsphere.is_user_managed()
        && !vsphere.load_balancer.kind.is_bad()
    {
        let message = "external DNS records need a load balancer of your own";
        report.add(
            Code::InvalidOption,
            vsphere.dns_records_type.place,
            message,
            "set `loadBalancer.type: UserManaged`, or remove this",
        );
    }
}
