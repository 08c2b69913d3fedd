- code: stale-file
  summary: A file that capvgen wrote would be left wrong, because its set is not included.
  why: |
    A run changes only the sets of manifests that it includes. After a new infra ID, API version or
    number of replicas, the other sets would still describe the old cluster, and applying the folder
    would mix old and new. `generate` exits 4; with `--force`, and in `diff`, it is a warning.
  wrong: |
    capvgen generate -o again --include all; capvgen generate -o again --infra-id demo-other
  right: |
    capvgen generate -o out --include all; capvgen generate -o out --include all --infra-id demo-other

- code: moved-machine-set
  summary: A MachineSet of `gitops` would pass its name to another zone.
  why: |
    Default names go by a zone's position in its pool. A set keeps the VMs that it has, so the zone that
    was dropped would keep its machines, and another zone would lose its own. The finding prints the
    `machineSets` that keep each name in its zone. `generate` exits 4; with `--force`, and in `diff`, it
    is a warning.
  wrong: |
    zones() { echo "{name: worker, platform: {vsphere: {zones: [$1]}}}" > zones.yaml; }
    zones 'east-1, east-2'; capvgen generate running --machine-pool zones.yaml -o first-dropped
    zones east-2; capvgen generate running --machine-pool zones.yaml -o first-dropped
  right: |
    zones() { echo "{name: worker, platform: {vsphere: {zones: [$1]}}}" > zones.yaml; }
    zones 'east-1, east-2'; capvgen generate running --machine-pool zones.yaml -o last-dropped
    zones east-1; capvgen generate running --machine-pool zones.yaml -o last-dropped

- code: orphaned-file
  summary: The installer's folder holds a machine, a set or an address that the plan does not have.
  why: |
    The installer loads every manifest that it finds, and `create cluster` waits for each Machine.
    capvgen removes only what its lock lists, so a machine of another infra ID, or one of the
    installer's that a pool file has done away with, would stay.
  wrong: |
    touch installed/cluster-api/machines/10_machine_demo-other-master-0.yaml; capvgen generate installed
  right: |
    capvgen generate installed

- code: not-comparable
  summary: The other side of a comparison is not plain manifests, each object once.
  why: |
    A folder without manifests, a link, a FIFO and an object that occurs twice could each hide a
    difference. So could a revision that git does not have.
  wrong: |
    mkdir empty; capvgen diff --against empty
  right: |
    capvgen diff --against install-config.yaml

- code: shared-address
  summary: Two clusters use one address or VIP on the same network.
  why: |
    Networks are the same if their vCenter, datacenter and name are. Only clusters that are
    given in one call are compared.
  file: other/install-config.yaml
  command: capvgen validate . other
  wrong: |2
        apiVIP: 192.168.10.5
  right: |2
        apiVIP: 192.168.10.105

- code: shared-bootstrap-address
  summary: The bootstrap machines of two clusters have one address.
  why: |
    That works as long as the two are never installed at the same time.
  file: other/pools.yaml
  command: capvgen validate . other
  wrong: |
    - ranges: [192.168.10.20, 192.168.10.121-192.168.10.123]
  right: |
    - ranges: [192.168.10.120, 192.168.10.121-192.168.10.123]

- code: shared-range
  summary: A range overlaps a range or an address of another cluster on the same network.
  why: |
    No two machines collide yet. They will once one of the pools grows.
  file: neighbour/pools.yaml
  command: capvgen validate running neighbour
  wrong: |
    - {ranges: [10.10.1.30-10.10.1.59], prefix: 24}
  right: |
    - {ranges: [10.10.1.40-10.10.1.59], prefix: 24}

- code: shared-name
  summary: Two clusters have chosen one name for a machine.
  why: |
    A folder cannot hold two VMs of one name.
  wrong: |
    printf 'name: odf\ntopology: {folder: ocp}\nhosts: [name: odf-a]' > odf.yaml
    capvgen validate running neighbour --machine-pool odf.yaml --include machines
  right: |
    capvgen validate running neighbour

- code: shared-vm-name
  summary: Two clusters have a machine of one name, in different folders of one vCenter.
  why: |
    Tools that look a VM up by its name alone may take the wrong one.
  file: neighbour/pools.yaml
  command: capvgen validate running neighbour
  wrong: |
    hosts: [{name: ams-odf-b}]
  right: |
    namePrefix: fra-odf-

- code: shared-namespace
  summary: Two clusters would collide in one management cluster.
  why: |
    Clusters of one namespace share the Secret `vsphere-creds-0`. The failure domains of host groups
    have no namespace, and clash by name. Clusters in different management clusters share neither.
  wrong: |
    capvgen validate dhcp running --namespace all --include cluster
  right: |
    capvgen validate dhcp --namespace demo

- code: shared-secret
  summary: Two clusters in one namespace have different vCenter logins.
  why: |
    Each cluster's login is the Secret `vsphere-creds-0` of its namespace, so the one that is applied
    last would serve both.
  wrong: |
    for name in dhcp running; do
      sed "s/{server: vcenter-a.example.com,/& user: $name@vsphere.local, password: secret,/" running/install-config.yaml |
        sed "s/name: running/name: $name/" > login-$name.yaml
    done
    rm capvgen.yaml
    capvgen validate login-dhcp.yaml login-running.yaml --namespace all --include cluster
  right: |
    capvgen validate dhcp --namespace demo --include cluster

- code: shared-infra-id
  summary: Two clusters on one vCenter have the same infra ID.
  why: |
    Their VMs, folders and tags would have the same names, and destroying one cluster would
    destroy both.
  file: other/capvgen.yaml
  command: capvgen validate . other
  wrong: |
    infraID: demo-x7k2p
  right: |
    infraID: other-m4q9z

- code: shared-output
  summary: Two clusters write into the same folder.
  why: |
    Each would remove the files of the other as stale.
  file: other/capvgen.yaml
  command: capvgen generate . other
  wrong: |
    output: ..
  right: |
    output: .
