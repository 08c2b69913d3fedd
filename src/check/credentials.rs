//! Secrets, keys and certificates. A stand-in draws no finding, and no finding quotes its text.

use super::Subject;
use crate::diagnostic::{Code, Report};
use crate::model::keys;

pub fn pull_secret_is_usable(subject: &Subject<'_>, report: &mut Report) {
    if let Some((secret, place)) = subject.config.pull_secret.placed() {
        keys::pull_secret(secret.expose())
            .into_iter()
            .for_each(|problem| _ = report.push(place, problem));
    }
}

pub fn keys_and_certificates_parse(subject: &Subject<'_>, report: &mut Report) {
    let config = subject.config;
    let (key, bundle) = (&config.ssh_key, &config.additional_trust_bundle);
    let problems = [
        (key.place, key.get().and_then(|it| keys::ssh_keys(it.expose(), subject.plan.fips))),
        (bundle.place, bundle.get().and_then(|it| keys::trust_bundle(it.expose()))),
    ];
    for (place, problem) in problems {
        problem.into_iter().for_each(|problem| _ = report.push(place, problem));
    }
}

pub fn users_have_a_domain(subject: &Subject<'_>, report: &mut Report) {
    let users = subject.vsphere.vcenters.iter().filter_map(|vcenter| vcenter.user.placed());
    for (_, place) in
        users.filter(|(user, _)| user.real().is_some_and(|it| !it.contains(['@', '\\'])))
    {
        let message = "this user has no domain, and the cluster's storage driver needs one";
        report.add(
            Code::UserWithoutDomain,
            place,
            message,
            "write `user@domain`, as in `name@vsphere.local`, or `DOMAIN\\user`",
        );
    }
}
