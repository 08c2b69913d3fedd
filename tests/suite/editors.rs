//! The schemas and schema lines that `init` and `import` write for editors.

use crate::common::*;

const INIT: &str = "init new --name demo --base-domain example.com --install agent";
const IMPORT: &str = "import cluster.yaml -o new";

const SCHEMAS: [(&str, &str); 3] = [
    ("install-config.yaml", "install-config"),
    ("capvgen.yaml", "project"),
    ("pools.yaml", "machine-pool"),
];

fn after(command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("fixtures/effects/saved/in-sync/cluster.yaml", "cluster.yaml");
    sandbox.run(command).ok();
    sandbox
}

#[test]
fn every_document_names_a_schema_that_is_beside_it() {
    for sandbox in [after(INIT), after(IMPORT)] {
        for (file, name) in SCHEMAS {
            let text = sandbox.read(&format!("new/{file}"));
            let line = format!("# yaml-language-server: $schema=.schemas/{name}.json\n");
            let is_only_comments = |part: &&str| part.lines().all(|line| line.starts_with('#'));
            let documents = Vec::from_iter(
                text.split(
                    "---
",
                )
                .skip_while(is_only_comments),
            );
            assert!(documents.iter().all(|document| document.starts_with(&line)), "{text}");
            assert_eq!(text.matches(&line).count(), documents.len(), "{text}");
            let published = sandbox.run(&format!("schema {name}")).stdout;
            assert!(sandbox.read(&format!("new/.schemas/{name}.json")) == published, "{name}");
        }
    }
}

#[test]
fn a_schema_that_is_there_already_is_kept_and_stops_nothing() {
    for command in [INIT, IMPORT] {
        let sandbox = after(command);
        for (file, _) in SCHEMAS {
            std::fs::remove_file(sandbox.path(&format!("new/{file}"))).unwrap();
        }
        sandbox.write("new/.schemas/project.json", "mine");
        sandbox.run(command).ok();
        assert_eq!(sandbox.read("new/.schemas/project.json"), "mine");
    }
}

#[cfg(unix)]
#[test]
fn no_schema_is_written_through_a_link() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir new outside && ln -s ../outside new/.schemas").ok();
    sandbox.run(INIT).ok();
    assert!(sandbox.tree("outside").is_empty());
}

#[test]
fn the_schemas_are_taken_for_neither_clusters_nor_manifests() {
    let sandbox = after(IMPORT);
    sandbox.run("generate -r .").ok();
    sandbox.run("diff new --against new").ok().says("No changes");
    sandbox.shell("cp -R new manifests && rm manifests/*.yaml").ok();
    sandbox.run("diff new --against manifests").ok().says("No changes");
}

#[test]
fn a_finding_about_an_imported_draft_has_the_line_of_the_written_file() {
    let sandbox = Sandbox::new();
    let saved = read(repository("fixtures/effects/saved/in-sync/cluster.yaml"));
    sandbox.write("cluster.yaml", saved.replace("/dc-east/host/prod-1", "/dc-east/host/<cluster>"));
    let place = |run: Run| {
        let (_, after_arrow) = run.stderr.split_once("--> ").unwrap();
        after_arrow.lines().next().unwrap().trim_start_matches("new/").to_owned()
    };
    assert_eq!(place(sandbox.run(IMPORT).exits(3)), place(sandbox.run("validate new").exits(3)));
}
