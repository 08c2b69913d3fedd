//! Times the release binary as a whole process, beside `cp -r` of the same output.
//!
//! It works in the system's temporary folder, and needs git, and GNU `time` for peak memory. The
//! variable `CAPVGEN_BINARY` names another binary to time, such as the archive's. Arguments
//! name the tables to print, as in `cargo bench -- copies fleets`.

use std::ffi::OsStr;
use std::fmt::Write;
use std::fs;
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

static BINARY: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
    std::env::var("CAPVGEN_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_capvgen").to_owned())
});

fn config(name: &str, workers: u32, is_static: bool) -> String {
    let mut text = format!(
        "apiVersion: v1\nbaseDomain: example.com\nmetadata:\n  name: {name}\n\
         compute:\n- name: worker\n  replicas: {workers}\nplatform:\n  vsphere:\n    vcenters:\n    \
         - server: vcenter.example.com\n      datacenters: [dc]\n    failureDomains:\n"
    );
    for zone in 0..3 {
        let _ = write!(
            text,
            "    - name: zone-{zone}\n      region: east\n      zone: east-{zone}\n      server: vcenter.example.com\n      \
             topology:\n        datacenter: dc\n        computeCluster: /dc/host/cluster-{zone}\n        \
             datastore: /dc/datastore/ssd-{zone}\n        networks: [nodes]\n"
        );
    }
    if is_static {
        text += "    hosts:\n";
        for index in 0..workers + 4 {
            let role = match index {
                0 => "bootstrap",
                1..4 => "control-plane",
                _ => "compute",
            };
            let address = Ipv4Addr::from_bits(0x0a00_0010 + index);
            let _ = write!(
                text,
                "    - role: {role}\n      networkDevice:\n        ipAddrs: [{address}/16]\n        \
                 gateway: 10.0.0.1\n        nameservers: [10.0.0.2]\n"
            );
        }
    }
    text
}

fn command(folder: &Path, program: &str, arguments: &[impl AsRef<OsStr>]) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).args(arguments).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn milliseconds(mut command: Command) -> f64 {
    let start = Instant::now();
    assert!(command.status().unwrap().success(), "{command:?}");
    start.elapsed().as_secs_f64() * 1000.0
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn with_quartiles(mut ratios: Vec<f64>) -> String {
    ratios.sort_by(f64::total_cmp);
    let [low, middle, high] = [1, 2, 3].map(|quarter| ratios[(ratios.len() - 1) * quarter / 4]);
    format!("{middle:.2} ({low:.2} to {high:.2})")
}

fn peak_mib(folder: &Path, arguments: &[String]) -> f64 {
    let output = command(folder, "time", &["-f", "%M", &BINARY])
        .args(arguments)
        .stderr(Stdio::piped())
        .output();
    let output = output.expect("GNU time is needed");
    String::from_utf8(output.stderr).unwrap().lines().last().unwrap().parse::<f64>().unwrap()
        / 1024.0
}

fn count_files(folder: &Path) -> usize {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.map(|path| if path.is_dir() { count_files(&path) } else { 1 }).sum()
}

/// Writes the inputs into a new folder, and returns the arguments that generate into its `out`.
fn prepare(folder: &Path, clusters: usize, workers: u32, is_static: bool) -> Vec<String> {
    let mut arguments = ["generate", "--include", "all"].map(String::from).to_vec();
    for name in (0..clusters).map(|index| format!("c{index}")) {
        fs::create_dir_all(folder.join(&name)).unwrap();
        fs::write(
            folder.join(&name).join("install-config.yaml"),
            config(&name, workers, is_static),
        )
        .unwrap();
        fs::write(folder.join(&name).join("capvgen.yaml"), format!("output: ../out/{name}\n"))
            .unwrap();
        arguments.push(name);
    }
    arguments
}

/// The two take turns, so that a change in the machine's load falls on both. Nothing is deleted
/// until the end, because ext4 is slow to reuse what was just freed.
fn against_copy(root: &Path, label: &str, clusters: usize, workers: u32, runs: usize) {
    let [(ours, copy, ratio), (_, _, ratio_unsynced)] = [true, false].map(|syncs| {
        let time = |command: Command| {
            assert!(!syncs || Command::new("sync").status().unwrap().success());
            milliseconds(command)
        };
        let pair = |run| {
            let folder = root.join(format!("{clusters}-{workers}-{syncs}-{run}"));
            let arguments = prepare(&folder, clusters, workers, false);
            let ours = time(command(&folder, &BINARY, &arguments));
            (ours, time(command(&folder, "cp", &["-r", "out", "copy"])))
        };
        let (ours, copies): (Vec<f64>, Vec<f64>) = (0..runs).map(pair).unzip();
        let ratio =
            with_quartiles(ours.iter().zip(&copies).map(|(ours, copy)| ours / copy).collect());
        (median(ours), median(copies), ratio)
    });
    let folder = root.join(format!("{clusters}-{workers}-memory"));
    let peak = peak_mib(&folder, &prepare(&folder, clusters, workers, false));
    println!(
        "| {label} | {} | {ours:.1} ms | {copy:.1} ms | {ratio} | {ratio_unsynced} | {peak:.1} MiB |",
        count_files(&folder.join("out")),
    );
}

fn growth(root: &Path) {
    let folders = [500, 5000].map(|machines| {
        let folder = root.join(format!("static-{machines}"));
        milliseconds(command(&folder, &BINARY, &prepare(&folder, 1, machines - 3, true)));
        folder
    });
    println!(
        "\n| With static addresses | 500 machines | 5,000 machines | Ratio |\n|---|---|---|---|"
    );
    let rows = [
        ("`validate`", "validate"),
        ("`generate`, nothing changes", "generate"),
        ("`diff`, nothing changes", "diff"),
        ("`diff`, every file changes", "diff --openshift 4.20"),
    ];
    for (label, arguments) in rows {
        let arguments: Vec<&str> = arguments.split(' ').chain(["c0", "--include", "all"]).collect();
        let [small, large] = folders.each_ref().map(|folder| {
            let time = |_| {
                let start = Instant::now();
                let status = command(folder, &BINARY, &arguments).status().unwrap();
                assert!(matches!(status.code(), Some(0 | 1)));
                start.elapsed().as_secs_f64() * 1000.0
            };
            median((0..7).map(time).collect())
        });
        println!("| {label} | {small:.0} ms | {large:.0} ms | {:.1} |", large / small);
    }
}

/// Writes the files of a case whose two lists both grow with `scale`, and returns what to validate.
type Product = fn(&Path, u32) -> String;

fn lines(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn with_domains(count: u32, suffix: &str) -> String {
    config("c", 3, false)
        + &lines(count, |n| {
            format!(
                "    - {{name: fd-{n}, region: r, zone: z{n}, server: vcenter.example.com, topology: \
                 {{datacenter: dc, computeCluster: c{n}, datastore: ssd-{n}{suffix}, networks: [nodes]}}}}"
            )
        })
}

fn write_context(folder: &Path, entries: u32) {
    let listed = lines(entries, |n| format!("  - /dc/datastore/ssd-{n}"));
    let text = format!("vcenters:\n- server: vcenter.example.com\n  datastores:\n{listed}");
    fs::write(folder.join("context.yaml"), text).unwrap();
}

const PRODUCTS: [(&str, Product); 5] = [
    ("1,000 hosts, each with its own size, place and patch", |folder, scale| {
        fs::write(folder.join("install-config.yaml"), config("c", 3, false)).unwrap();
        let host = |n: u32| {
            format!(
                "- {{platform: {{vsphere: {{cpus: 8}}}}, topology: {{datastore: ssd-{n}}}, \
                 patch: {{metadata: {{labels: {{rack: r{n}}}}}}}}}"
            )
        };
        let pool = "name: db\npatch: {metadata: {annotations: {team: db}}}\nnameservers: [10.0.0.2]\n\
            addresses: [{ranges: [10.0.1.1-10.0.99.1], prefix: 16}]\nhosts:\n";
        fs::write(folder.join("pools.yaml"), pool.to_owned() + &lines(1000 * scale, host)).unwrap();
        "--machine-pool pools.yaml --include machine-api".to_owned()
    }),
    ("200 clusters, one context of 10,000 entries", |folder, scale| {
        write_context(folder, 10_000 * scale);
        prepare(folder, 200 * scale as usize, 3, false)[3..].join(" ") + " --context context.yaml"
    }),
    ("300 misses in a context of 10,000 entries", |folder, scale| {
        write_context(folder, 10_000 * scale);
        fs::write(folder.join("install-config.yaml"), with_domains(300 * scale, "x")).unwrap();
        "--context context.yaml".to_owned()
    }),
    ("100 pools, 100 failure domains", |folder, scale| {
        fs::write(folder.join("install-config.yaml"), with_domains(100 * scale, "")).unwrap();
        fs::write(folder.join("pools.yaml"), lines(100 * scale, |n| format!("---\nname: p{n}")))
            .unwrap();
        "--machine-pool pools.yaml".to_owned()
    }),
    ("1,000 hosts, 1,000 machine networks", |folder, scale| {
        let network = |n: u32| format!("  - cidr: {}/32", Ipv4Addr::from_bits(0x0a00_0010 + 2 * n));
        let networks = format!("networking:\n  machineNetwork:\n{}", lines(1000 * scale, network));
        fs::write(folder.join("install-config.yaml"), config("c", 1000 * scale, true) + &networks)
            .unwrap();
        String::new()
    }),
];

/// Processor time in milliseconds, of the binary and of any program that it starts, and peak MiB.
fn cost(folder: &Path, arguments: &str) -> (f64, f64) {
    let once = |_| {
        let mut timed = command(
            folder,
            "bash",
            &["-c", "TIMEFORMAT='%3U %3S'; time env time -f %M \"$@\"", "-", &BINARY],
        );
        let text = String::from_utf8(
            timed
                .args(arguments.split_whitespace())
                .stderr(Stdio::piped())
                .output()
                .unwrap()
                .stderr,
        )
        .unwrap();
        let numbers: Vec<f64> =
            text.split_whitespace().rev().take(3).map(|it| it.parse().unwrap()).collect();
        ((numbers[0] + numbers[1]) * 1000.0, numbers[2] / 1024.0)
    };
    let (times, peaks) = (0..5).map(once).unzip();
    (median(times), median(peaks))
}

fn products(root: &Path) {
    println!(
        "\n| `validate` | Processor time | Peak memory | Ten times both | Peak memory |\n|---|---|---|---|---|"
    );
    for (index, (label, write)) in PRODUCTS.iter().enumerate() {
        let [(small, small_peak), (large, large_peak)] = [1, 10].map(|scale| {
            let folder = root.join(format!("product-{index}-{scale}"));
            fs::create_dir(&folder).unwrap();
            cost(&folder, &format!("validate --format json {}", write(&folder, scale)))
        });
        println!(
            "| {label} | {small:.0} ms | {small_peak:.0} MiB | {large:.0} ms | {large_peak:.0} MiB |"
        );
    }
}

const COMMIT: &str = "git init -q && git add -A && git -c gc.auto=0 -c user.name=a -c user.email=a@example.com commit -qm base && git gc -q";

fn reviews(root: &Path) {
    let (fleet, large) = (root.join("review-fleet"), root.join("review-large"));
    prepare(&fleet, 1000, 3, false);
    prepare(&large, 1, 5000, false);
    let resize = "sed -i 's/^  replicas: .*/&\\n  platform: {vsphere: {cpus: 8}}/' $(ls c*/install-config.yaml | head)";
    for folder in [&fleet, &large] {
        milliseconds(command(folder, "sh", &["-ec", &format!("{COMMIT} && {resize}")]));
    }
    println!(
        "\n| `diff --base` | Processor time | Beside | Its time | Ratio |\n|---|---|---|---|---|"
    );
    let rows = [
        ("1,000 clusters, ten of them changed", &fleet, "validate -r"),
        ("5,000 workers, all changed", &large, "generate -r --include all --stdout"),
    ];
    for (label, folder, beside) in rows {
        let ((ours, _), (theirs, _)) = (cost(folder, "diff -r --base HEAD"), cost(folder, beside));
        println!("| {label} | {ours:.0} ms | `{beside}` | {theirs:.0} ms | {:.2} |", ours / theirs);
    }
}

/// Changes every one of 5,000 static machines.
fn steps(root: &Path) {
    let folder = root.join("steps");
    prepare(&folder, 1, 5000, true);
    let pool = |keys: &str| {
        format!(
            "name: worker\n{keys}\nnameservers: [10.0.0.2]\naddresses: [{{ranges: [10.0.100.1-10.0.199.1], prefix: 16}}]\n"
        )
    };
    let sides =
        [("old", ""), ("resized", "platform: {vsphere: {cpus: 8}}"), ("renamed", "namePrefix: w-")];
    for (side, keys) in sides {
        let project = "installConfig: ../c0/install-config.yaml\nmachinePools: [pools.yaml]\ninclude: [all, gitops]\ninfraID: c0-x7k2p\n";
        fs::create_dir(folder.join(side)).unwrap();
        fs::write(folder.join(side).join("capvgen.yaml"), project).unwrap();
        fs::write(folder.join(side).join("pools.yaml"), pool(keys)).unwrap();
    }
    println!(
        "\n| 5,000 static machines | Review | Peak memory | With `--steps` | As a script |\n|---|---|---|---|---|"
    );
    for side in ["resized", "renamed"] {
        let [(review, peak), (steps, _), (script, _)] = ["", "--steps", "--format script"]
            .map(|flags| cost(&folder, &format!("diff {side} --against old {flags}")));
        println!(
            "| All {side} | {review:.0} ms | {peak:.0} MiB | {:.2} times | {:.2} times |",
            steps / review,
            script / review
        );
    }
}

/// The pool of every cluster of a fleet.
const INFRA_POOL: &str =
    "name: infra\nreplicas: 3\nplatform:\n  vsphere:\n    cpus: 8\n    memoryMB: 32768\n";

/// Writes a fleet in ten sites, with a static pool in each cluster: in three layers into
/// `layered`, and flat into `flat`.
fn write_twin_fleets(folder: &Path, clusters: u32) {
    let write = |path: &str, text: &str| {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    };
    let whole = config("c", 3, false).replace("metadata:\n  name: c\n", "");
    let (company, site) = whole.split_at(whole.find("platform:").unwrap());
    write(
        "layered/company.yaml",
        "openshift: 4.22\nconfigBase: config.yaml\nmachinePools: pools.yaml\n",
    );
    write("layered/config.yaml", company);
    write("layered/pools.yaml", INFRA_POOL);
    for index in 0..clusters {
        let (folder, site) =
            (format!("sites/s{}", index % 10), site.replace("ssd", &format!("s{}", index % 10)));
        write(
            &format!("layered/{folder}/site.yaml"),
            "extends: ../../company.yaml\nconfigBase: config.yaml\n",
        );
        write(&format!("layered/{folder}/config.yaml"), &site);

        let [first, last] =
            [0, 3].map(|offset| Ipv4Addr::from_bits(0x0a00_0010 + 4 * index + offset));
        let pool = format!(
            "name: db\nreplicas: 2\nnameservers: [10.0.0.2]\n\
             addresses: [{{ranges: [{first}-{last}], prefix: 16, gateway: 10.0.0.1}}]\n"
        );
        let own = format!("metadata:\n  name: c{index}\n");
        let project = format!("infraID: c{index}-x7k2p\nmachinePools: [pools.yaml]\n");
        let files = [
            (
                "capvgen.yaml",
                format!("extends: ../../{folder}/site.yaml\n{project}"),
                format!("openshift: 4.22\n{project}"),
            ),
            ("install-config.yaml", own.clone(), [company, &own, &site].concat()),
            ("pools.yaml", pool.clone(), format!("{INFRA_POOL}---\n{pool}")),
        ];
        for (name, layered, flat) in files {
            write(&format!("layered/clusters/c{index}/{name}"), &layered);
            write(&format!("flat/clusters/c{index}/{name}"), &flat);
        }
    }
}

fn fleets(root: &Path) {
    println!(
        "\n| Clusters | `validate -r`, flat | In three layers | Ratio | `diff -r --base`, ten changed | Ratio to `validate` |\n|---|---|---|---|---|---|"
    );
    let [small, large] = [1000, 10_000].map(|clusters| {
        let folder = root.join(format!("fleet-{clusters}"));
        write_twin_fleets(&folder, clusters);
        let [flat, layered] = ["flat", "layered"].map(|twin| {
            milliseconds(command(&folder.join(twin), &BINARY, &["validate", "-r"]));
            cost(&folder.join(twin), "validate -r").0
        });
        let resize = "sed -i 's/^replicas: 2/replicas: 3/' clusters/c?/pools.yaml";
        milliseconds(command(
            &folder.join("layered"),
            "sh",
            &["-ec", &format!("{COMMIT} && {resize}")],
        ));
        let (review, _) = cost(&folder.join("layered"), "diff -r --base HEAD");
        println!(
            "| {clusters} | {flat:.0} ms | {layered:.0} ms | {:.2} | {review:.0} ms | {:.2} |",
            layered / flat,
            review / layered
        );
        [flat, layered, review]
    });
    let [flat, layered, review] = [0, 1, 2].map(|column| large[column] / small[column]);
    println!("| Growth | {flat:.1} | {layered:.1} | | {review:.1} | |");
}

/// A must-gather with a file for each Machine and its address, and a gigabyte of logs.
fn running(root: &Path) {
    let folder = root.join("running");
    prepare(&folder, 1, 4997, true);
    let binary = &*BINARY;
    let gather = format!(
        "{binary} generate c0 --include machine-api --infra-id demo-x7k2p
         cd out; mkdir -p gather/namespaces/a/b gather/namespaces/a/pods
         mv c0/openshift gather/namespaces/a/b/machines; truncate -s 1G gather/namespaces/a/pods/current.log
         sed s/api.demo/api.c0/ {0}/infrastructure.json {0}/cluster.json | sed s/192.168.10.0.24/10.0.0.0\\\\/16/ > gather/rest.json
         for file in gather/namespaces/a/b/machines/*; do echo ---; cat $file; done > all.yaml
         {binary} import gather -o adopted",
        concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/saved")
    );
    milliseconds(command(&folder, "sh", &["-ec", &gather]));
    println!(
        "\n| 5,000 static machines, beside 1 GB of logs | Processor time | Peak memory |\n|---|---|---|"
    );
    let rows = [
        ("`diff --cluster` of a must-gather", "diff adopted --cluster gather"),
        ("The same objects in one file", "diff adopted --cluster all.yaml gather/rest.json"),
        ("`import` of the must-gather", "import gather -o adopted"),
    ];
    for (label, arguments) in rows {
        let (time, peak) = cost(&folder.join("out"), arguments);
        println!("| {label} | {time:.0} ms | {peak:.0} MiB |");
    }
}

/// A Ready Node of the default size, with the labels that a real one has.
fn ready_node(name: &str, address: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Node\nmetadata:\n  name: {name}\n  labels:\n    \
         beta.kubernetes.io/arch: amd64\n    beta.kubernetes.io/os: linux\n    \
         beta.kubernetes.io/instance-type: vsphere-vm.cpu-4.mem-16gb.os-unknown\n    \
         kubernetes.io/arch: amd64\n    kubernetes.io/hostname: {name}\n    kubernetes.io/os: linux\n    \
         node-role.kubernetes.io/worker: ''\n    node.openshift.io/os_id: rhcos\n    \
         topology.kubernetes.io/region: east\n    topology.kubernetes.io/zone: east-0\n\
         status:\n  addresses:\n  - {{type: InternalIP, address: '{address}'}}\n  \
         capacity: {{cpu: '4', memory: 16357785Ki}}\n  conditions:\n  - {{type: Ready, status: 'True'}}\n"
    )
}

/// Writes a project, and as `saved.yaml` the one List that its cluster would give: its Machine API
/// objects, and a Node for each machine.
fn write_running(folder: &Path, config: &str, pools: &str) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("install-config.yaml"), config).unwrap();
    fs::write(folder.join("pools.yaml"), pools).unwrap();
    let project = "infraID: c-x7k2p\nmachinePools: [pools.yaml]\nallow: [several-addresses]\n";
    fs::write(folder.join("capvgen.yaml"), project).unwrap();
    let printed = |arguments: &str| {
        let output = Command::new(&*BINARY).current_dir(folder).args(arguments.split(' ')).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let documents = |text: String| Vec::from_iter(text.split("---\n").skip(1).map(str::to_owned));
    let mut objects = documents(printed("generate --stdout --include machine-api"));
    if pools.contains("autoscaling") {
        let gitops = documents(printed("generate --stdout --include gitops")).into_iter();
        objects.extend(gitops.filter(|object| object.contains("kind: MachineAutoscaler")));
    }
    let plan: serde_json::Value = serde_json::from_str(&printed("plan --format json")).unwrap();
    for machine in plan["machines"].as_array().unwrap() {
        let (name, pool) = (machine["name"].as_str().unwrap(), machine["pool"].as_str().unwrap());
        match machine["addresses"][0].as_str().and_then(|cidr| cidr.split('/').next()) {
            _ if pool == "bootstrap" => {}
            Some(address) => objects.push(ready_node(name, address)),
            None if pool == "master" => objects.push(ready_node(name, "")),
            // Each of these sets has one machine, whose name starts with its own.
            None => objects.push(ready_node(&format!("{name}-zzzzz"), "")),
        }
    }
    let item = |object: &String| {
        let lines = Vec::from_iter(object.lines().filter(|line| !line.starts_with('#')));
        format!("- {}\n", lines.join("\n  "))
    };
    let items = String::from_iter(objects.iter().map(item));
    fs::write(folder.join("saved.yaml"), format!("apiVersion: v1\nitems:\n{items}kind: List\n"))
        .unwrap();
    printed("diff --cluster saved.yaml");
}

/// Gives the config and the pools of a cluster that has this many of something.
type Growing = fn(u32) -> (String, String);

fn pools_of_one_set(count: u32, size: &str) -> (String, String) {
    let pool =
        |n| format!("---\n{{name: p{n}x, {size}, platform: {{vsphere: {{zones: [zone-0]}}}}}}");
    (config("c", 0, false), lines(count, pool))
}

const GROWING: [(&str, Growing); 4] = [
    ("MachineSets", |count| pools_of_one_set(count, "replicas: 1")),
    ("Autoscalers", |count| {
        pools_of_one_set(count, "autoscaling: {minReplicas: 1, maxReplicas: 2}")
    }),
    ("Static machines", |count| (config("c", count - 3, true), "name: worker".to_owned())),
    ("Addresses of one machine", |count| {
        let address = |n| format!("{}/16", Ipv4Addr::from_bits(0x0a00_0100 + n));
        let addresses = Vec::from_iter((0..count).map(address)).join(", ");
        (config("c", 1, true).replace("10.0.0.20/16", &addresses), "name: worker".to_owned())
    }),
];

fn drift(root: &Path) {
    println!(
        "\n| `diff --cluster` of one List, with Nodes | 500 | 5,000 | Ratio | Peak memory |\n|---|---|---|---|---|"
    );
    for (index, (label, inputs)) in GROWING.iter().enumerate() {
        let [(small, _), (large, peak)] = [500, 5000].map(|count| {
            let (folder, (config, pools)) =
                (root.join(format!("drift-{index}-{count}")), inputs(count));
            write_running(&folder, &config, &pools);
            cost(&folder, "diff --cluster saved.yaml")
        });
        println!(
            "| {label} | {small:.0} ms | {large:.0} ms | {:.1} | {peak:.0} MiB |",
            large / small
        );
    }
}

/// A MachineSet with a size and an annotation of its own, and so a pool and a patch of its own.
fn machine_set(model: &str, index: u32) -> String {
    let annotation = format!("\nmetadata:\n  annotations: {{example.com/rack: r{index}}}\n");
    let set =
        model.replace("worker-0", &format!("set-{index}x")).replace("\nmetadata:\n", &annotation);
    format!(
        "---\n{}",
        set.replace("memoryMiB: 16384", &format!("memoryMiB: {}", 16384 + 4 * index))
    )
}

fn autoscaler(index: u32) -> String {
    format!(
        "---\n{{apiVersion: autoscaling.openshift.io/v1beta1, kind: MachineAutoscaler, metadata: {{name: a{index}}}, \
         spec: {{minReplicas: 1, maxReplicas: 4, scaleTargetRef: {{name: c0-x7k2p-set-{index}x}}}}}}"
    )
}

fn node(index: u32) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: Node, metadata: {{name: node-{index}}}, status: {{addresses: [{{address: {}}}], \
         capacity: {{cpu: 4, memory: 16374000Ki}}}}}}",
        Ipv4Addr::from_bits(0x0a00_0010 + 2 * index)
    )
}

/// What a case adds to a small cluster, given one of its MachineSets and a count; and whether that
/// many static Machines are wanted instead.
type Saved = (&'static str, fn(&str, u32) -> String, bool);

const SAVED: [Saved; 4] = [
    (
        "MachineSets, each in a pool of its own",
        |model, count| lines(count, |index| machine_set(model, index)),
        false,
    ),
    (
        "The same, each with an autoscaler",
        |model, count| lines(count, |index| machine_set(model, index) + &autoscaler(index)),
        false,
    ),
    ("Static Machines, with their claims and addresses", |_, _| String::new(), true),
    ("Nodes without a Machine", |_, count| lines(count, node), false),
];

fn imports(root: &Path) {
    println!(
        "\n| `import`, processor time | 500 | 5,000 | Ratio | Peak memory |\n|---|---|---|---|---|"
    );
    for (case, (label, more, is_static)) in SAVED.into_iter().enumerate() {
        let [(small, _), (large, peak)] = [500, 5000].map(|count| {
            let folder = root.join(format!("import-{case}-{count}"));
            fs::create_dir_all(folder.join("out")).unwrap();
            let workers = if is_static { count } else { 3 };
            fs::write(folder.join("install-config.yaml"), config("c0", workers, is_static)).unwrap();
            let generate = ["generate", "--infra-id", "c0-x7k2p", "--include", "machine-api", "--stdout"];
            let output = command(&folder, &BINARY, &generate).stdout(Stdio::piped()).output();
            let objects = String::from_utf8(output.unwrap().stdout).unwrap();
            let model = objects.split("---\n").find(|object| object.contains("\nkind: MachineSet\n"));
            let cluster = "---\n{apiVersion: config.openshift.io/v1, kind: Infrastructure, metadata: {name: cluster}, \
                 status: {infrastructureName: c0-x7k2p, apiServerURL: 'https://api.c0.example.com:6443'}}\n\
                 ---\n{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, \
                 status: {history: [{version: 4.22.1}]}}\n";
            let saved = [&objects, cluster, &more(model.unwrap(), count)].concat();
            fs::write(folder.join("saved.yaml"), saved).unwrap();
            // The timed runs do all the work again, and then find that the files exist.
            milliseconds(command(&folder, &BINARY, &["import", "saved.yaml", "-o", "out"]));
            cost(&folder, "import saved.yaml -o out")
        });
        println!(
            "| {label} | {small:.0} ms | {large:.0} ms | {:.1} | {peak:.0} MiB |",
            large / small
        );
    }
}

/// A UPI project whose workers are the rows of a host table, or the same hosts in a pool file.
fn write_hosts(folder: &Path, count: u32, is_table: bool) {
    let hosts = lines(count, |index| {
        let address = Ipv4Addr::from_bits(0x0a00_0010 + index);
        let mac = format!("00:50:56:00:{:02x}:{:02x}", index / 256, index % 256);
        if is_table {
            return format!("node-{index},worker,{address}/16,10.0.0.1,10.0.0.2,{mac}");
        }
        format!(
            "- name: node-{index}\n  macAddresses: ['{mac}']\n  networkDevice:\n    \
             ipAddrs: [{address}/16]\n    gateway: 10.0.0.1\n    nameservers: [10.0.0.2]"
        )
    });
    let (key, heading) = if is_table {
        ("hostTable", "name,pool,addresses,gateways,nameservers,macAddresses".to_owned())
    } else {
        ("machinePools", format!("name: worker\nreplicas: {count}\nhosts:"))
    };
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("install-config.yaml"), config("demo", 3, false)).unwrap();
    fs::write(folder.join("capvgen.yaml"), format!("install: upi\n{key}: hosts\n")).unwrap();
    fs::write(folder.join("hosts"), format!("{heading}\n{hosts}")).unwrap();
}

fn tables(root: &Path) {
    println!(
        "\n| A host table | 5,000 hosts in YAML | 5,000 rows | Ratio | 50,000 rows | Ratio to 5,000 |\n|---|---|---|---|---|---|"
    );
    let folders = [(5000, false), (5000, true), (50_000, true)].map(|(count, is_table)| {
        let folder = root.join(format!("hosts-{count}-{is_table}"));
        write_hosts(&folder, count, is_table);
        folder
    });
    for arguments in ["validate", "plan --format csv", "export dhcp --server kea"] {
        let words = Vec::from_iter(arguments.split(' '));
        let [yaml, small, large] = folders.each_ref().map(|folder| {
            median((0..7).map(|_| milliseconds(command(folder, &BINARY, &words))).collect())
        });
        println!(
            "| `{arguments}` | {yaml:.0} ms | {small:.0} ms | {:.2} | {large:.0} ms | {:.1} |",
            small / yaml,
            large / small
        );
    }
}

fn copies(root: &Path) {
    println!(
        "| `generate --include all` | Files | capvgen | `cp -r` | Ratio | With no `sync` | Peak memory |\n|---|---|---|---|---|---|---|"
    );
    against_copy(root, "3 masters, 3 workers, 3 zones", 1, 3, 101);
    against_copy(root, "500 workers", 1, 500, 21);
    against_copy(root, "5,000 workers", 1, 5000, 7);
    against_copy(root, "1,000 clusters like the first", 1000, 3, 5);
}

type Table = fn(&Path);

fn main() {
    let tables: [(&str, Table); 10] = [
        ("copies", copies),
        ("growth", growth),
        ("products", products),
        ("reviews", reviews),
        ("steps", steps),
        ("fleets", fleets),
        ("running", running),
        ("imports", imports),
        ("drift", drift),
        ("tables", tables),
    ];
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let root = tempfile::tempdir().unwrap();
    for (name, print) in tables {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            print(root.path());
        }
    }
}
