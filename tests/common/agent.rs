//! The agent installer's recorded verdicts, and projects that describe the hosts which it accepted.

use serde_json::{Map, Value, json};

use super::{Sandbox, read, repository, yaml};

/// The accepted pairs that list their hosts.
pub const CASES: [&str; 5] = ["static-ipv4", "static-ipv6", "dual-stack", "dhcp", "two-nics"];

pub fn fixture(path: &str) -> Value {
    yaml(&read(repository("fixtures/agent").join(path)))
}

pub fn verdicts() -> Map<String, Value> {
    fixture("verdicts.yaml").as_object().unwrap().clone()
}

/// Sets values at dotted paths of a fixture. A null is left out.
pub fn edited(path: &str, edits: &Value) -> Value {
    fn remove_nulls(value: &mut Value) {
        if let Value::Object(map) = value {
            map.retain(|_, inner| !inner.is_null());
            map.values_mut().for_each(remove_nulls);
        }
        value.as_array_mut().into_iter().flatten().for_each(remove_nulls);
    }
    let mut root = fixture(path);
    for (path, value) in edits.as_object().into_iter().flatten() {
        *path.split('.').fold(&mut root, |parent, step| match step.parse::<usize>() {
            Ok(index) => &mut parent[index],
            Err(_) => &mut parent[step],
        }) = value.clone();
    }
    remove_nulls(&mut root);
    root
}

/// The config of an accepted case; and for one of `CASES`, its five hosts as a pool file.
pub fn project(case: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(
        &format!("fixtures/agent/accepted/{case}/install-config.yaml"),
        "install-config.yaml",
    );
    sandbox.write("capvgen.yaml", "install: agent\nmachinePools: [pools.yaml]\n");
    let pools = match CASES.contains(&case) {
        true => format!("{}---\n{}", pool(case, "master", 21..24), pool(case, "worker", 24..26)),
        false => "name: master\n".to_owned(),
    };
    sandbox.write("pools.yaml", pools);
    sandbox
}

fn pool(case: &str, name: &str, numbers: std::ops::Range<u8>) -> String {
    let hosts = numbers.clone().enumerate().map(|(index, number)| {
        let mut host = json!({"name": format!("{name}-{index}")});
        let nics = 0..if case == "two-nics" { 2 } else { 1 };
        host["macAddresses"] = nics.map(|nic| format!("00:50:56:0a:0{nic}:{number}")).collect();
        let (address, gateway, nameserver) = match case {
            "dual-stack" => return host,
            "static-ipv6" => (format!("fd00:10::{number}/64"), "fd00:10::1", "fd00:10::2"),
            _ => (format!("192.168.10.{number}/24"), "192.168.10.1", "192.168.10.2"),
        };
        host["networkDevice"] =
            json!({"ipAddrs": [address], "gateway": gateway, "nameservers": [nameserver]});
        host
    });
    let mut pool = json!({"name": name, "hosts": Vec::from_iter(hosts)});
    let (first, last) = (numbers.start, numbers.end - 1);
    match case {
        "dhcp" => pool["addressing"] = json!("dhcp"),
        "two-nics" => pool["topology"] = json!({"networks": ["ocp-nodes", "ocp-storage"]}),
        "dual-stack" => {
            pool["nameservers"] = json!(["192.168.10.2", "fd00:10::2"]);
            pool["addresses"] = json!([
                {"ranges": [format!("192.168.10.{first}-192.168.10.{last}")], "prefix": 24, "gateway": "192.168.10.1"},
                {"ranges": [format!("fd00:10::{first}-fd00:10::{last}")], "prefix": 64, "gateway": "fd00:10::1"},
            ]);
        }
        _ => {}
    }
    serde_yaml::to_string(&pool).unwrap()
}
