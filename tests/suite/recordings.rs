//! Our bytes against the installer's.

use capvgen::{Release, Set, Severity};

use crate::common::*;

#[test]
fn every_file_of_every_recording_is_matched() {
    let mut compared = 0;
    for case in cases() {
        for (release, recording) in &case.recordings {
            let ours = split(&stream(&case.request().release(*release).include(RECORDED)));
            let theirs = split(recording);
            let context = format!("{} under {release}", case.name);
            assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()), "{context}");
            for (path, contents) in &theirs {
                assert_eq!(&ours[path], contents, "{path} of {context}");
            }
            compared += 1;
        }
    }
    assert_eq!(compared, 513, "a case or a release went missing");
}

#[test]
fn the_default_set_is_the_recorded_10_files() {
    for case in cases() {
        let (release, recording) = case.recordings.last().unwrap();
        let mut theirs = split(recording);
        theirs.retain(|path, _| path.starts_with("cluster-api/machines/10_"));
        assert_eq!(split(&stream(&case.request().release(*release))), theirs, "{}", case.name);
    }
}

#[test]
fn a_release_draws_an_error_or_a_closed_gate_exactly_when_its_installer_refused() {
    for case in cases() {
        for release in Release::all() {
            // The installer accepts a control plane that its own set then replaces.
            let request = case.request().allow("differs-from-set".parse().unwrap());
            let found = request.release(release).include([Set::Machines]).validate();
            let objects =
                found.iter().any(|it| it.code == "feature-gate" || it.severity == Severity::Error);
            let refused = !case.recordings.iter().any(|(recorded, _)| *recorded == release);
            assert_eq!(objects, refused, "{} under {release}: {found:#?}", case.name);
        }
    }
}

#[test]
fn references_draw_no_finding_but_for_what_the_installer_ignores() {
    for case in cases() {
        let (release, _) = case.recordings.last().unwrap();
        let found = case.request().release(*release).validate();
        let expected: &[&str] = match case.name.as_str() {
            "bootstrap-pinned-elsewhere" => &["ignored-field"],
            "default-machine-platform-zones-lost" => &["default-zones-lost"; 2],
            "datacenter-in-folder" => &["machine-api-path"],
            "static-no-gateway-no-dns" => &["no-nameservers"],
            "static-own-nameservers" => &["differs-from-set"],
            "ten-zones-static" => &["same-topology"; 9],
            "unrelated-fields" => &["mirror-without-login"],
            "unused-vcenter-and-zone" => &["same-topology"],
            _ => &[],
        };
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.code)), expected, "{}", case.name);
    }
}
