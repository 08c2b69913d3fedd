//! Runs each page of the manual from top to bottom, as a reader would.

use crate::common::*;

/// The programs that need a vCenter or a cluster; and cargo and git.
const STAND_INS: [(&str, &str); 10] = [
    ("clusterctl", "true"),
    ("kubectl", "[ \"$1\" != get ] || capvgen generate demo --stdout"),
    ("git", "true"),
    ("cargo", "while [ \"$1\" != -- ]; do shift; done; shift; exec capvgen \"$@\""),
    ("govc", "case \"$1 $2\" in 'find -l') cat fixtures/saved/find.txt;; 'ls -l') cat fixtures/saved/ls-prod.txt;; 'object.collect -dc') echo 4;; esac"),
    ("oc", "case $1$2 in
         getroute) cat fixtures/saved/route.json;;
         get-A) for file in recorded/openshift/* fixtures/saved/*.json; do echo ---; cat $file; done;;
         get*) cat fixtures/saved/infrastructure.json fixtures/saved/cluster.json;;
         extract-n) echo {};;
         apply-k) test -s \"$3/kustomization.yaml\";;
         esac"),
    ("tofu", "test -s \"${1#-chdir=}/machines.auto.tfvars.json\""),
    ("ansible-playbook", "test -s \"$2\" && test -s \"$3\""),
    ("pwsh", "test -s \"$1\""),
    // It knows one cluster, and leaves what the real one left for it when vCenter was away.
    (
        "openshift-install",
        "case $2 in
           manifests)
             grep -q 192.168.10.25/24 \"$4/install-config.yaml\" && rm \"$4/install-config.yaml\" || exit 3
             cp -R recorded/. \"$4\";;
           ignition-configs) for role in bootstrap master worker; do echo {} > \"$4/$role.ign\"; done;;
         esac",
    ),
];

fn pages() -> Vec<String> {
    let names = entries(repository("docs"))
        .into_iter()
        .map(|it| it.file_name().unwrap().to_str().unwrap().to_owned());
    names
        .map(|name| format!("docs/{name}"))
        .chain(["README.md".into(), "fixtures/README.md".into()])
        .collect()
}

fn workspace() -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in ["fixtures/saved", "fixtures/effects/saved/in-sync", "examples"] {
        sandbox.copy(folder, folder);
    }
    sandbox.copy("fixtures/installer-state/offline.json", "recorded/.openshift_install_state.json");
    let recording = split(&read(repository("fixtures/reference/static-ipv4/4.21-4.22.yaml")));
    for (path, text) in recording.iter().filter(|(path, _)| !path.contains("/10_")) {
        sandbox.write(&format!("recorded/{path}"), text);
    }
    for (name, script) in STAND_INS {
        sandbox.write_program(name, format!("#!/bin/sh\n{script}\n"));
    }
    sandbox
}

#[test]
fn every_command_prints_what_its_page_shows() {
    // `tests/tools` runs those that need real git or conftest.
    let is_run = |command: &str| !command.contains("--base ") && !command.starts_with("conftest");
    let run = |page: &String| follow(page, &workspace(), is_run);
    let commands: usize = pages().iter().map(run).sum();
    assert!(commands > 40, "only {commands} commands were found");
}

#[test]
fn every_example_in_a_help_text_is_accepted() {
    let sandbox = Sandbox::with_case("static-ipv4");
    for (_, help) in help_texts("") {
        for example in help.lines().filter(|line| line.starts_with("  capvgen ")) {
            // The files that it names are not here, which is exit 3 and not exit 2.
            let run = sandbox.shell(example.trim().split("    ").next().unwrap());
            assert!(
                run.code == Some(0)
                    || run.exits(3).codes().iter().all(|it| *it == "unreadable-file"),
                "{example}"
            );
        }
    }
}

#[test]
fn every_link_leads_somewhere() {
    for page in pages() {
        for rest in read(repository(&page)).split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                repository(&page)
            } else {
                repository(&page).with_file_name(file)
            };
            assert!(target.exists(), "{page}: {link}");
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace('.', "")
            };
            assert!(
                anchor.is_empty()
                    || read(target).lines().any(|it| it.starts_with('#') && slug(it) == anchor),
                "{page}: {link}"
            );
        }
    }
}
