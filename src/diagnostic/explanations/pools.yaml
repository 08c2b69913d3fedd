- code: pool-name
  summary: A pool's name is reserved, or is not one that the installer knows.
  why: |
    The installer knows one compute pool, `worker`. Others go in machine-pool files, where
    `bootstrap` and `control-plane` are reserved.
  file: install-config.yaml
  wrong: |
    - name: infra
  right: |
    - name: worker

- code: similar-pool-name
  summary: A pool file adds a pool where it probably means to change one.
  why: |
    Only `master` and `worker` override the pools of the install-config. Any other name makes
    new compute machines. Likewise, a misspelt name under `unmanaged` would hand its pool to `gitops`.
  file: other/pools.yaml
  command: capvgen validate other
  wrong: |
    name: masters
  right: |
    name: master

- code: unknown-zone
  summary: A pool or a host names a failure domain that is not declared.
  why: |
    Despite its name, `zones` lists the `name` of each failure domain, not its `zone`.
  file: install-config.yaml
  wrong: |2
          zones: [east-l]
  right: |2
          zones: [east-1]

- code: default-zones-lost
  summary: A pool's own block hides the zones of `defaultMachinePlatform`.
  why: |
    A pool that has a `platform.vsphere` block without `zones` is spread over every failure
    domain, whatever the default says. capvgen does as the installer does.
  file: install-config.yaml
  command: capvgen validate --install upi
  wrong: |2
          memoryMB: 32768
  right: |2
          memoryMB: 32768
          zones: [east-1]

- code: cpu-topology
  summary: '`cpus` is not a multiple of `coresPerSocket`.'
  why: |
    vCenter cannot make such a VM. In a pool of the install-config, the installer takes each as
    4 if that same block omits it, whatever `defaultMachinePlatform` says.
  file: install-config.yaml
  wrong: |2
          cpus: 7
          coresPerSocket: 2
  right: |2
          cpus: 8
          coresPerSocket: 2

- code: inherited-cpu-topology
  summary: Merged with `defaultMachinePlatform`, `cpus` is not a multiple of `coresPerSocket`.
  why: |
    The installer checks a pool's block before it merges in the default, here 6 cores per
    socket. So it writes the manifests, and vCenter refuses the VM.
  file: install-config.yaml
  wrong: |2
          cpus: 8
  right: |2
          cpus: 8
          coresPerSocket: 2

- code: undersized
  summary: A machine is smaller than OpenShift needs.
  why: |
    The control plane needs 4 CPUs, 16 GiB and 100 GB, and a compute machine 2 CPUs, 8 GiB and
    100 GB. `memoryMB` is in MiB.
  file: install-config.yaml
  wrong: |2
          memoryMB: 32
  right: |2
          memoryMB: 32768

- code: invalid-autoscaling
  summary: No MachineAutoscaler could be made for these bounds, or for this pool.
  why: |
    Each zone has a MachineSet, and each autoscaler needs a maximum of at least 1 that is not below
    its minimum. A set cannot give a new machine a static address or a chosen name.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    autoscaling: {minReplicas: 9, maxReplicas: 3}
  right: |
    autoscaling: {minReplicas: 3, maxReplicas: 9}

- code: invalid-hive-pool
  summary: A Hive MachinePool has a mistake.
  why: |
    Pools in the config's own file count, as do their `resourcePool` and `tagIDs`. Hive would refuse
    this one, or fail to make its machines.
  file: hive.yaml
  command: capvgen validate - < hive.yaml
  wrong: |
    kind: Machinepool
  right: |
    kind: MachinePool

- code: pool-left-out
  summary: A Hive MachinePool beside the config belongs to another cluster.
  why: |
    It belongs to another ClusterDeployment, or is in another namespace.
  file: hive.yaml
  command: capvgen validate - < hive.yaml
  wrong: |2
      clusterDeploymentRef: {name: spoke}
  right: |2
      clusterDeploymentRef: {name: hub}

- code: dropped-pool
  summary: A pool beside the config seems meant for this cluster, and is not part of the plan.
  why: |
    Its `clusterDeploymentRef` looks misspelt, a pool file describes it otherwise, or it is not a
    Hive pool.
  file: hive.yaml
  command: capvgen validate - < hive.yaml
  wrong: |2
      clusterDeploymentRef: {name: hbu}
  right: |2
      clusterDeploymentRef: {name: hub}

- code: chosen-by-set
  summary: A MachineSet chooses its own machines and their names.
  why: |
    A compute pool without static addresses is a MachineSet for each zone. `retired` and chosen names
    reach its Cluster API objects and the UPI exports, and not the sets.
  wrong: |
    echo '{name: infra, namePrefix: ams-}' > named.yaml
    capvgen validate dhcp --machine-pool named.yaml --include all
  right: |
    capvgen validate dhcp --include all

- code: dropped-names
  summary: Only MachineSets are written for a pool that names its machines.
  why: |
    A set gives each machine a random name. Only a static pool's Machines are written one by one.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    namePrefix: ams-w-
  right: |
    topology: {datastore: nvme-1}

- code: retired-in-set
  summary: A pool whose MachineSets are written retires a number.
  why: |
    The set would get the lower count, and delete a machine of its own choice. To choose the machine,
    annotate it with `machine.openshift.io/delete-machine=true` before you lower `replicas`.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    retired: [1]
  right: |
    topology: {datastore: nvme-1}

- code: uneven-control-plane
  summary: Pinned hosts put two control-plane machines in one zone, and fewer in another.
  why: |
    If that zone fails, etcd loses its quorum.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    retired: [1]
    hosts: [{name: m0}, {name: m2}, {name: m3, failureDomain: east-1}]
  right: |
    retired: [1, 3]

- code: unpinned-replacement
  summary: A replacement would land beside another control-plane machine, and leave a zone with fewer.
  why: |
    Machines take the zones in turn, so with three zones machine 3 lands beside machine 0. If that zone
    then fails, etcd loses its quorum. To replace machine 1, pin the new machine to its zone in `hosts`;
    or retire 3 as well, so that machine 4 lands there.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    retired: [1]
  right: |
    retired: [1, 3]

- code: overridden-topology
  summary: A controller takes a machine's place from its failure domain, and not from its pool.
  why: |
    The ControlPlaneMachineSet replaces each machine that differs from its failure domain. Cluster API
    does not heed a machine's own datastore, networks, pool or folder in a host-group zone.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    topology: {datastore: nvme-1}
  right: |
    retired: [1, 3]

- code: undone-by-set
  summary: An active ControlPlaneMachineSet would replace a machine that a pool file makes different.
  why: |
    The set has one template for all its machines, and replaces each that differs from it: in size, place,
    tags, nameservers or the number of its addresses. If the cluster has no active set, say so with `install` or `controlPlaneMachineSet`.
  wrong: |
    echo '{name: master, hosts: [{name: a, platform: {vsphere: {cpus: 16}}}, {name: b}, {name: c}]}' > pool.yaml
    capvgen validate dhcp --machine-pool pool.yaml
  right: |
    echo '{name: master, platform: {vsphere: {cpus: 16}}, hosts: [{name: a}, {name: b}, {name: c}]}' > pool.yaml
    capvgen validate dhcp --machine-pool pool.yaml

- code: differs-from-set
  summary: The config's control-plane machines differ, so their ControlPlaneMachineSet would replace them.
  why: |
    The installer makes the ControlPlaneMachineSet from the last machine. The set replaces each machine
    whose tags, nameservers or address claims differ from that one's, even during the install. The
    replacement then lacks its zone's tag, or waits for ever for an address. `generate` still writes the
    installer's files.
  file: install-config.yaml
  wrong: |2
          zones: [east-1, east-2]
  right: |2
          zones: [east-1]

- code: invalid-patch
  summary: A `patch` does not fit the object that it is applied to.
  why: |
    A pool's patch is on each MachineSet; on each Machine if the pool is static; and for `master` on the
    ControlPlaneMachineSet. The API server would drop a field in the wrong place, and refuse a set that
    does not select its own Machines.
  wrong: |
    echo '{name: db, patch: {spec: {lifecycleHooks: {preDrain: [{name: backup, owner: dba}]}}}}' > pool.yaml
    capvgen validate dhcp --machine-pool pool.yaml --include gitops --infra-id demo-x7k2p
  right: |
    echo '{name: db, patch: {spec: {template: {spec: {lifecycleHooks: {preDrain: [{name: backup, owner: dba}]}}}}}}' > pool.yaml
    capvgen validate dhcp --machine-pool pool.yaml --include gitops --infra-id demo-x7k2p

- code: patch-overrides-key
  summary: A `patch` sets a name, count, size or address, or hides the value of a key.
  why: |
    The plan, the exports and the checks read the keys and not the patch. They would be wrong, and
    editing the key would have no effect. A patch may spell the same place in another way, and remove a
    default.
  wrong: |
    echo '{name: db, patch: {spec: {template: {spec: {providerSpec: {value: {memoryMiB: 32768}}}}}}}' > pool.yaml
    capvgen validate dhcp --machine-pool pool.yaml --include gitops --infra-id demo-x7k2p
  right: |
    echo '{name: db, platform: {vsphere: {memoryMB: 32768}}}' > pool.yaml
    capvgen validate dhcp --machine-pool pool.yaml --include gitops --infra-id demo-x7k2p

- code: patched-address
  summary: A `patch` gives an address to a MachineSet, or to a second network adapter.
  why: |
    capvgen does not plan that address, or check that it has one owner, and every machine of a set would get
    it. Allow it for a cluster that already runs so.
  wrong: |
    echo '{name: db, patch: {spec: {template: {spec: {providerSpec: {value: {network: {devices: [{ipAddrs: [192.168.10.90/24]}]}}}}}}}}' > pool.yaml
    capvgen validate dhcp --machine-pool pool.yaml --include gitops --infra-id demo-x7k2p
  right: |
    echo '{name: db, addressesFromPools: [{group: ipam.example.com, resource: IPPool, name: nodes}]}' > pool.yaml
    capvgen validate dhcp --machine-pool pool.yaml --include gitops --infra-id demo-x7k2p
