//! Fails each operation of a run in turn: once, as a full disk does, and for good, as a kill does.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::render::Manifest;

struct FailingDisk {
    fail_at: usize,
    stays_down: bool,
    count: AtomicUsize,
}

impl FailingDisk {
    fn step(&self) -> io::Result<()> {
        let step = self.count.fetch_add(1, Ordering::SeqCst);
        match step == self.fail_at || self.stays_down && step > self.fail_at {
            true => Err(io::ErrorKind::StorageFull.into()),
            false => Ok(()),
        }
    }
}

impl Disk for FailingDisk {
    fn lock(&self, folder: &Path) -> io::Result<File> {
        self.step().and_then(|()| RealDisk.lock(folder))
    }

    fn inspect(&self, path: &Path) -> io::Result<Occupant> {
        self.step().and_then(|()| RealDisk.inspect(path))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.create_folder(path))
    }

    /// Two steps, so that it can also fail with half of the contents written.
    fn create_file(&self, path: &Path, contents: &[u8], private: bool) -> io::Result<()> {
        self.step()?;
        let outcome = self.step();
        let length = if outcome.is_ok() { contents.len() } else { contents.len() / 2 };
        RealDisk.create_file(path, &contents[..length], private).and(outcome)
    }

    /// A kill leaves half of the temporary file behind.
    fn replace(
        &self,
        path: &Path,
        temporary: &Path,
        contents: &[u8],
        private: bool,
    ) -> io::Result<()> {
        self.step()?;
        let outcome = self.step().and_then(|()| self.step());
        if outcome.is_err() && self.stays_down {
            RealDisk.create_file(temporary, &contents[..contents.len() / 2], private)?;
        }
        outcome.and_then(|()| RealDisk.replace(path, temporary, contents, private))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.rename(from, to))
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.remove_file(path))
    }

    fn remove_tree(&self, path: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.remove_tree(path))
    }

    fn remove_folder_if_empty(&self, path: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.remove_folder_if_empty(path))
    }
}

/// Version *n* shares some paths with the others, and one file's contents.
fn version(n: usize) -> Vec<Manifest> {
    let file = |set, path: String, contents: String| Manifest { path, set, contents };
    let machine = |name: &str| format!("cluster-api/machines/10_machine_{name}.yaml");
    let mut files = vec![
        file(
            Set::Credentials,
            "cluster-api/01_vsphere-creds-0.yaml".into(),
            format!("password: {n}\n"),
        ),
        file(Set::Machines, machine("changes"), format!("version: {n}\n")),
        file(Set::Machines, machine(&format!("only-{n}")), "only: here\n".into()),
        file(Set::Machines, machine("stays"), "always: the same\n".into()),
    ];
    if n == 1 {
        files.push(file(
            Set::MachineApi,
            "openshift/99_openshift-machine-api_a.yaml".into(),
            "a: b\n".into(),
        ));
    }
    files
}

fn run(folder: &Path, manifests: &[Manifest], disk: &impl Disk) -> Result<Tally, StoreError> {
    let job = Job {
        folder: folder.to_owned(),
        manifests: manifests.to_vec(),
        sets: Set::every(),
        claimant: None,
        known_credentials: (0..3).flat_map(version).collect(),
        control_plane: None,
        beside_installer: false,
    };
    write(&job, false, disk)
}

/// Folders are listed too, so that one left empty shows.
fn tree(root: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for folder in [""].iter().chain(&FOLDERS) {
        for entry in fs::read_dir(root.join(folder)).into_iter().flatten() {
            let path = entry.unwrap().path();
            let name = path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
            found.insert(name, fs::read_to_string(&path).unwrap_or_default());
        }
    }
    found
}

fn folder_with(manifests: &[Manifest]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("cluster-api/machines")).unwrap();
    fs::write(folder.path().join("cluster-api/machines/mine.yaml"), "the user's").unwrap();
    run(folder.path(), manifests, &RealDisk).unwrap();
    folder
}

#[test]
fn after_any_failure_files_are_whole_and_the_next_run_converges() {
    let clean = Vec::new();
    let mut failures = 0;
    for (before, during) in [
        (&clean, &version(1)),
        (&version(0), &version(1)),
        (&version(1), &version(0)),
        (&version(1), &clean),
    ] {
        for (after, stays_down) in
            [during, &version(2), &clean].into_iter().flat_map(|next| [(next, false), (next, true)])
        {
            let expected = tree(folder_with(after).path());
            for fail_at in 0.. {
                let folder = folder_with(before);
                let disk = FailingDisk { fail_at, stays_down, count: 0.into() };
                if run(folder.path(), during, &disk).is_ok() {
                    assert!(disk.count.into_inner() <= fail_at, "a failure went unnoticed");
                    break;
                }
                failures += 1;
                let left = tree(folder.path());
                for (path, contents) in left.iter().filter(|(path, _)| path.ends_with(".yaml")) {
                    let is_whole = before
                        .iter()
                        .chain(during)
                        .any(|manifest| manifest.path == *path && manifest.contents == *contents);
                    assert!(is_whole || contents == "the user's", "{path} after step {fail_at}");
                }
                assert!(stays_down || !left.keys().any(|path| path.ends_with(".tmp")));
                run(folder.path(), after, &RealDisk).unwrap();
                assert_eq!(tree(folder.path()), expected, "after step {fail_at}");
            }
        }
    }
    assert!(failures > 500, "only {failures} failures were injected");
}

#[test]
fn two_interrupted_runs_in_a_row_still_need_no_force() {
    let expected = tree(folder_with(&version(3)).path());
    for (first, second) in
        (24..48).step_by(2).flat_map(|a| (24..54).step_by(3).map(move |b| (a, b)))
    {
        let folder = folder_with(&version(0));
        for (n, fail_at) in [(1, first), (2, second)] {
            let outcome = run(
                folder.path(),
                &version(n),
                &FailingDisk { fail_at, stays_down: true, count: 0.into() },
            );
            assert!(matches!(outcome, Ok(_) | Err(StoreError::Io { .. })), "{:?}", outcome.err());
        }
        run(folder.path(), &version(3), &RealDisk).unwrap();
        assert_eq!(tree(folder.path()), expected, "after steps {first} and {second}");
    }
}

#[test]
fn a_run_that_changes_nothing_writes_nothing() {
    let folder = folder_with(&version(1));
    let lock = folder.path().join(FILE_NAME);
    let stamp = std::time::UNIX_EPOCH;
    File::options().write(true).open(&lock).unwrap().set_modified(stamp).unwrap();
    let tally = run(folder.path(), &version(1), &RealDisk).unwrap();
    assert_eq!((tally.written, tally.unchanged, tally.removed), (0, 5, 0));
    assert_eq!(fs::metadata(lock).unwrap().modified().unwrap(), stamp);
}
