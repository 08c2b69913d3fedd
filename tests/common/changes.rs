//! A change to review: the projects `before` and `after`.

use super::{Run, Sandbox};

/// The keys of a pool that give it static addresses.
pub const STATIC: &str = "addresses: [{ranges: [192.168.10.40-192.168.10.49], prefix: 24, gateway: 192.168.10.1}], nameservers: [192.168.10.2]";

impl Sandbox {
    /// One of the changes that were run on the real controllers.
    pub fn with_change(name: &str) -> Self {
        let sandbox = Self::new();
        sandbox.copy(&format!("fixtures/effects/cases/{name}"), ".");
        sandbox
    }

    /// A change of the pool file, in a cluster of three zones whose project also has `keys`.
    pub fn with_pools(keys: &str, old: &str, new: &str) -> Self {
        let sandbox = Self::with_change("static-size");
        for (side, pools) in [("before", old), ("after", new)] {
            sandbox.write(&format!("{side}/pools.yaml"), pools);
            sandbox.edit(&format!("{side}/capvgen.yaml"), "infraID:", &format!("{keys}\ninfraID:"));
        }
        sandbox
    }

    pub fn review(&self, flags: &str) -> Run {
        self.run(&format!("diff after --against before {flags}"))
    }

    /// The script must fail without a single call, even to a program that is not installed.
    #[track_caller]
    pub fn assert_script_is_refused(&self, flags: &str) {
        let script = self.review(&format!("--format script {flags}")).stdout;
        let run = Run::of(
            self.command("bash").args(["-c", &format!("PATH=\n{script}"), "-", "--yes"]),
            "",
        );
        assert!(run.stderr.lines().all(|line| line.starts_with("Refused. ")), "{}", run.both());
        run.exits(1).says("Refused. ");
    }
}
