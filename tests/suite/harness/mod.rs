//! The fuzzer's harness, run on its seeds, so that it is known to reach each reader.

mod readers;

use crate::common::*;

#[test]
fn each_reader_takes_its_seed_and_refuses_rubbish() {
    let seeds = [
        ("config", "fixtures/explain/install-config.yaml", "VSphereMachine"),
        ("pools", "fixtures/explain/pools.yaml", "infra"),
        ("table", "fixtures/hosts/hosts.csv", "macAddr: "),
        ("agent", "fixtures/agent/base/agent-config.static-ipv4.yaml", "macAddresses"),
        ("context", "fixtures/explain/context.yaml", "not-in-context"),
        ("project", "fixtures/explain/capvgen.yaml", "pools.yaml"),
        ("lock", "fixtures/released/0.1.0/projects/plain/.capvgen.lock", "added"),
        ("state", "fixtures/installer-state/online.json", "ocp-nodes"),
        ("listing", "fixtures/saved/find.txt", "datastores"),
        ("cluster", "fixtures/saved/cluster.json", "operator"),
    ];
    for (reader, seed, expected) in seeds {
        let shown = readers::read(reader, read(repository(seed)).as_bytes());
        assert!(shown.contains(expected), "{reader}: {shown}");
        assert_ne!(readers::read(reader, b"["), shown);
        assert_no_secret(&shown);
    }
}
