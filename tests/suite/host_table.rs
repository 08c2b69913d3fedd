//! The host table: as spreadsheets save it, with each mistake at its cell, and as `plan` writes it.

use serde_json::{Value, json};

use crate::common::*;

fn clean() -> String {
    read(repository("fixtures/hosts/hosts.csv"))
}

/// The planned machines, less the lines that gave them.
fn machines(sandbox: &Sandbox) -> Value {
    let mut machines = sandbox.run("plan --format json").ok().json()["machines"].take();
    machines
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|machine| machine["sources"] = Value::Null);
    machines
}

/// The clean table, with the cells of each row rewritten.
fn with_rows(rewrite: impl Fn(Vec<&str>) -> String) -> String {
    clean().lines().map(|line| rewrite(line.split(',').collect()) + "\n").collect()
}

#[test]
fn rows_are_the_same_as_hosts_in_a_pool_file() {
    let sandbox = Sandbox::with_hosts();
    let from_table = sandbox.run("generate --stdout --include all").ok().stdout;
    let text = clean();
    let hosts = |pools: &[&str]| {
        let rows = text.lines().map(|line| Vec::from_iter(line.split(',')));
        Vec::from_iter(rows.filter(|row| pools.contains(&row[1])).map(|row| {
            let device = json!({"ipAddrs": [row[2]], "gateway": row[3], "nameservers": [row[4]]});
            json!({"name": row[0], "networkDevice": device, "macAddresses": [row[5]]})
        }))
    };
    let master = json!({"name": "master", "hosts": hosts(&["bootstrap", "master"])});
    let worker = json!({"name": "worker", "replicas": 2, "hosts": hosts(&["worker"])});
    sandbox.write("hosts.yaml", format!("{master}\n---\n{worker}"));
    sandbox.edit(
        "capvgen.yaml",
        "hostTable: hosts.csv\nmachinePools: [",
        "machinePools: [hosts.yaml, ",
    );
    assert_eq!(sandbox.run("generate --stdout --include all").ok().stdout, from_table);
}

#[test]
fn a_table_as_a_spreadsheet_saves_it_gives_the_same_plan() {
    let sandbox = Sandbox::with_hosts();
    let expected = machines(&sandbox);
    let with_tabs = clean().replace(',', "\t").replace('\n', "\r\n");
    let utf_16 = format!("\u{feff}{with_tabs}");
    let noted = with_rows(|row| format!("{},Büro", row.join(",")));
    let (header, rows) = clean()
        .split_once('\n')
        .map(|(header, rows)| (header.to_owned(), rows.to_owned()))
        .unwrap();
    let forms: Vec<Vec<u8>> = vec![
        format!("\u{feff}{}", clean().replace(',', ";").replace('\n', "\r\n")).into(),
        utf_16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        // Windows-1252, whose own letters stand only in a column that is not read.
        noted.chars().map(|letter| letter as u8).collect(),
        clean().replace('\n', "\r").trim_end().into(),
        with_rows(|row| format!("\"{}\"", row.join("\",\""))).into(),
        with_rows(|row| format!("\" {}\u{a0}\" ,,", row.join(" \" ,\" "))).into(),
        with_rows(|row| format!(",{}  \n,,,,,,\n", row.join("  ,  "))).into(),
        with_rows(|row| Vec::from_iter(row.into_iter().rev()).join(";")).into(),
        format!("sep=;\n\"Hosts, by \"\"name\"\"\nand pool\";;\n;;\n{}", clean().replace(',', ";"))
            .into(),
        format!("\"New\" hosts\n{}\n{rows}", header.to_uppercase()).into(),
        format!("Name,Pool,Address,Gateway,Name Servers,MAC Address\n{rows}").into(),
        clean()
            .replace("00:50:56:00:0a:1f", "00-50-56-00-0A-1F")
            .replace("00:50:56:00:0a:20", "0050.5600.0a20")
            .into(),
    ];
    for form in forms {
        sandbox.write("hosts.csv", &form);
        assert_eq!(machines(&sandbox), expected, "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn each_mistake_has_one_finding_at_its_cell() {
    let mistakes = [
        ("10.22/24", "10.22", "invalid-address 4:13"),
        ("10.22/24", "10.21/24", "duplicate-address 4:13"),
        ("10.22/24", "10.22/24 fd00::zz/64", "invalid-address 4:30"),
        ("192.168.10.22/24,", "\"192.168.10.22/24\n fd00::zz/64\",", "invalid-address 5:2"),
        ("10.22/24,192.168.10.1", "10.22/24,192.168.11.1", "unreachable-gateway 4:30"),
        ("10.22/24,192.168.10.1", "10.22/24,192.168.10.1 192.168.10.3", "several-addresses 4:43"),
        ("192.168.10.22/24", "", "missing-field 4:13"),
        ("00:50:56:00:0a:16", "5.056E+11", "invalid-mac 4:56"),
        ("00:50:56:00:0a:16", "00-50-56-00-0A-15", "duplicate-address 4:56"),
        ("0a:16", "0a:16 00:50:56:00:0d:16", "mac-count 4:56"),
        ("0a:16", "0a:16,00:50:56:00:0d:16", "invalid-table 4:74"),
        ("app-1", "app-0", "duplicate-name 7:1"),
        ("app-1", "App-1", "invalid-name 7:1"),
        ("app-1", "", "missing-field 7:1"),
        ("app-1", "\"app-1", "invalid-table 7:1"),
        ("app-1,worker", "app-1,", "missing-field 7:7"),
        ("app-1,worker", "app-1,workers", "similar-pool-name 7:7"),
        ("app-1,worker", "app-1,bootstrap", "host-count 7:1"),
        ("macAddresses", "MAC", "unknown-key 1:42"),
        ("macAddresses", "Address", "duplicate-key 1:42"),
        ("name,pool", "host,pool", "invalid-table 1:1"),
    ];
    let sandbox = Sandbox::with_hosts();
    for (from, to, expected) in mistakes {
        sandbox.write("hosts.csv", edit(&clean(), from, to));
        let run = sandbox.run("validate --fix").exits(3);
        let (code, position) = expected.split_once(' ').unwrap();
        assert_eq!(run.codes(), [code], "{to}\n{}", run.stderr);
        assert!(
            run.stderr.contains(&format!("--> hosts.csv:{position}\n")) || position == "1:1",
            "{to}\n{}",
            run.stderr
        );
        assert_eq!(sandbox.read("hosts.csv"), edit(&clean(), from, to));
    }
}

#[test]
fn other_columns_are_named_once_and_their_cells_never_shown() {
    let sandbox = Sandbox::with_hosts();
    let table = with_rows(|row| {
        let others = if row[0] == "name" { "rack,iLO" } else { "r4,hunter2-for-ilo" };
        format!("{},{others},{}", row[0], row[1..].join(","))
    });
    sandbox.write("hosts.csv", &table);
    assert_eq!(sandbox.run("validate").ok().says("`rack` and `iLO`").codes(), ["ignored-column"]);
    sandbox.edit("hosts.csv", "10.22/24", "10.22");
    let run = sandbox.run("validate").exits(3).says("cp-1,***,master,192.168.10.22,");
    assert!(!run.both().contains("hunter2"));
}

#[test]
fn the_column_cluster_selects_by_name_or_by_name_and_domain() {
    let sandbox = Sandbox::with_hosts();
    let expected = machines(&sandbox);
    let table = with_rows(|row| {
        let cluster = match row[1] {
            "pool" => "Cluster",
            "master" => "Demo",
            _ => "demo.example.com",
        };
        format!("{cluster},{}", row.join(","))
    });
    let others = "demo.example.org,x,worker\nprod,not a name,master\n";
    sandbox.write("hosts.csv", format!("{table}{others}"));
    assert_eq!(machines(&sandbox), expected);
    sandbox.write("hosts.csv", format!("{table},app-2,worker\n"));
    assert_eq!(sandbox.run("validate").exits(3).codes(), ["missing-field"]);
    sandbox.write("hosts.csv", format!("cluster,name,pool\n{others}"));
    assert_eq!(sandbox.run("validate").exits(3).codes(), ["no-hosts-in-table"]);
}

#[test]
fn rows_join_what_a_pool_file_says() {
    let sandbox = Sandbox::with_hosts();
    // Its names, with addresses and MAC addresses from the pool's ranges.
    sandbox.write("hosts.csv", clean() + "pet,db\n");
    assert_eq!(sandbox.run("validate").ok().says("has 1 row").codes(), ["ignored-field"]);
    sandbox.edit("pools.yaml", "replicas: 2\n", "");
    assert_eq!(sandbox.machine("pet")["addresses"], json!(["192.168.10.40/24", "10.0.5.40/24"]));

    // Its first adapter's address, beside the pool's nameservers and its range for the second.
    sandbox.write("hosts.csv", clean() + "pet,db,192.168.10.77/24\n");
    assert_eq!(sandbox.run("validate").exits(3).codes(), ["conflicting-fields"]);
    sandbox.edit(
        "pools.yaml",
        "  - {ranges: [192.168.10.40-192.168.10.49], prefix: 24, gateway: 192.168.10.1}\n",
        "",
    );
    sandbox.run("validate --strict").ok();
    let pet = sandbox.machine("pet");
    assert_eq!(pet["addresses"], json!(["192.168.10.77/24", "10.0.5.40/24"]));
    assert_eq!(pet["nameservers"], json!(["192.168.10.2"]));

    sandbox.edit("hosts.csv", "10.77/24", "10.77/24 10.0.6.77/24");
    assert!(sandbox.run("validate").exits(3).codes().contains(&"several-addresses"));
    sandbox.write("pools.yaml", "name: worker\nhosts: [{}, {}, {}]");
    assert!(sandbox.run("validate").exits(3).codes().contains(&"conflicting-fields"));
}

#[test]
fn a_table_without_addresses_does_not_drop_those_of_the_config() {
    let sandbox = Sandbox::with_case("static-ipv4");
    sandbox.write("hosts.csv", "name,pool\napp-0,worker\napp-1,worker\n");
    let run = sandbox.run("validate --host-table hosts.csv --allow mixed-addressing").exits(3);
    assert_eq!(run.codes(), ["conflicting-fields"]);
}

#[test]
fn the_plans_csv_reads_back_as_the_same_machines() {
    let is_recorded =
        |case: &Case| case.recordings.iter().any(|(release, _)| *release == Default::default());
    for case in cases().into_iter().filter(is_recorded) {
        let sandbox = Sandbox::with_case(&case.name);
        let table = sandbox.run("plan --format csv").ok().stdout;
        sandbox.write("hosts.csv", &table);
        let read_back = sandbox.run("plan --format csv --host-table hosts.csv");
        assert_eq!(read_back.stdout, table, "{}: {}", case.name, read_back.stderr);
    }
}

#[test]
fn two_gateways_and_a_zone_like_a_formula_read_back_too() {
    let sandbox = Sandbox::with_hosts();
    sandbox.edit("install-config.yaml", "name: east-1", "name: '=1+1;@east'");
    sandbox.edit("hosts.csv", "10.31/24,192.168.10.1", "10.31/24 fd00::31/64,fd00::1 192.168.10.1");
    let expected = machines(&sandbox);
    assert_eq!(sandbox.machine("app-0")["gateways"], json!(["192.168.10.1", "fd00::1"]));

    let table = sandbox.run("plan --format csv").ok().stdout;
    assert!(table.lines().next().unwrap().ends_with(",macAddresses"));
    assert!(!table.split([',', ';', '\n']).any(|cell| cell.starts_with(['=', '+', '-', '@'])));
    sandbox.write("hosts.csv", table);
    sandbox.edit(
        "pools.yaml",
        "  - {ranges: [192.168.10.40-192.168.10.49], prefix: 24, gateway: 192.168.10.1}\n",
        "",
    );
    assert_eq!(machines(&sandbox), expected);
}

#[test]
fn a_parents_table_is_found_from_the_parents_folder() {
    let sandbox = Sandbox::with_hosts();
    let expected = machines(&sandbox);
    sandbox.write("site/site.yaml", "hostTable: all.csv");
    sandbox.write("site/all.csv", clean());
    sandbox.write("hosts.csv", "");
    sandbox.edit("capvgen.yaml", "hostTable: hosts.csv", "extends: site/site.yaml");
    assert_eq!(machines(&sandbox), expected);
}

#[test]
fn a_slip_in_the_column_cluster_loses_no_machine_in_silence() {
    let sandbox = Sandbox::with_case("minimal");
    let validate = |cell: &str| {
        sandbox.write("hosts.csv", format!("cluster,name,pool\ndemo,db-0,db\n{cell},db-2,db\n"));
        sandbox.run("validate --host-table hosts.csv")
    };
    for slip in ["edmo", "dmeo", "dmo", "deemo", "Demo.exmaple.com"] {
        assert_eq!(validate(slip).exits(3).codes(), ["similar-cluster-name"], "{slip}");
    }
    for other in ["demo2", "demos", "dema", "de-mo", "demo.example.org", "deamo,db-0,db\ndeamo"] {
        validate(other).ok();
    }
}
