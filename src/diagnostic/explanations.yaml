# The long form of each code, for `capvgen explain`, SARIF and docs/codes.md.
#
# With `file`, `right` is a part of that file in fixtures/explain, and `wrong` takes its place.
# Without, both are commands to run there. A test runs them all.

- code: unreadable-file
  summary: A file does not exist, or cannot be read.
  why: |
    A folder must hold `install-config.yaml`, a `capvgen.yaml` that names the config, or the
    installer's state. Paths in `capvgen.yaml` start at its own folder.
  wrong: |
    capvgen validate --machine-pool pool.yaml
  right: |
    capvgen validate --machine-pool pools.yaml

- code: encoding
  summary: The file is not text in UTF-8 or UTF-16.
  why: |
    In any other encoding the bytes of a letter such as `é` are ambiguous, and a name could
    silently become another. This is also reported when the `data` of a Secret is not base64.
  wrong: |
    capvgen validate windows-1252.yaml
  right: |
    iconv -f cp1252 -t utf-8 windows-1252.yaml | capvgen validate -

- code: limit-exceeded
  summary: The input is past one of the limits.
  why: |
    A config, pool, context or project file may have 16 MiB, also once its aliases are written
    out; a state file, listing or saved cluster output 256 MiB. Aliases may add a million values,
    and nesting may be 64 deep. A cluster may have 20,000 machines, 20,000 MachineSets and 200,000
    addresses from ranges. No more than 1,000 findings are shown for one cluster.
  file: pools.yaml
  wrong: |
    replicas: 30000
  right: |
    replicas: 3

- code: syntax
  summary: The file is not valid YAML or JSON.
  why: |
    Nothing after this point can be read with certainty, so no other finding is made for this
    file. The usual causes are a quote that is not closed, a missing space after a colon, and a
    password that starts with punctuation and has no quotes.
  file: install-config.yaml
  wrong: |
    baseDomain: 'example.com
  right: |
    baseDomain: example.com

- code: indentation
  summary: A line is not indented as its neighbours are.
  why: |
    In YAML the indentation says which mapping a key is in. Copying from a web page or a PDF
    often shifts it, strips it, or turns it into no-break spaces.
  file: install-config.yaml
  wrong: |2
      name: master
        replicas: 3
  right: |2
      name: master
      replicas: 3

- code: tab
  summary: A tab is used for indentation.
  why: |
    YAML allows only spaces there, because editors disagree on the width of a tab.
  file: install-config.yaml
  wrong: |
    metadata:
    	name: demo
  right: |
    metadata:
      name: demo

- code: stray-text
  summary: A line is left over from a shell, from git or from Markdown.
  why: |
    The `EOF` of a here-document, a merge-conflict marker or a code fence is not YAML, and the
    installer refuses the file.
  file: pools.yaml
  wrong: |2
      prefix: 24
    EOF
  right: |2
      prefix: 24

- code: extra-document
  summary: A `---` cuts the file in two.
  why: |
    The installer reads the first document and drops the rest without a word. In some examples
    `---` stands for text that was left out.
  file: install-config.yaml
  wrong: |
    featureSet: TechPreviewNoUpgrade
    ---
    platform:
  right: |
    featureSet: TechPreviewNoUpgrade
    platform:

- code: wrong-file-kind
  summary: The file is empty, or is another kind of file than was asked for.
  why: |
    The install-config is the input. Machine pools are given with `--machine-pool`, and a
    vCenter context with `--context`.
  wrong: |
    capvgen validate pools.yaml
  right: |
    capvgen validate install-config.yaml --machine-pool pools.yaml

- code: placeholder
  summary: A placeholder or template expression was never filled in.
  why: |
    The installer takes `${X}`, `{{ x }}` or `<x>` in a path for a name, and the install fails
    when the first VM is cloned. `user`, `password`, `pullSecret` and `sshKey` may be
    placeholders, so that the file can live in git.
  file: install-config.yaml
  wrong: |2
            template: /dc-east/vm/${IMAGE}
  right: |2
            template: /dc-east/vm/rhcos

- code: unknown-key
  summary: A key is misspelt, misplaced, or unknown to this release.
  why: |
    Before 4.22 the installer ignores it, so that the setting silently has no effect; then this
    is a warning. From 4.22 the installer refuses it, and this is an error, as it always is in
    capvgen's own kinds of file.
  file: install-config.yaml
  wrong: |2
          memoryMiB: 32768
  right: |2
          memoryMB: 32768

- code: duplicate-key
  summary: A mapping has the same key twice.
  why: |
    The installer refuses it. Keys match in any letter case. Often the hyphen that starts a new
    list item is missing.
  file: install-config.yaml
  wrong: |2
          memoryMB: 32768
          memoryMB: 65536
  right: |2
          memoryMB: 32768

- code: missing-field
  summary: A required field is absent or empty.
  why: |
    The finding names the field, and points at the mapping that should hold it. A key with
    nothing but a comment after it is empty.
  file: install-config.yaml
  wrong: |2
        - name: east-1
          zone: "01"
  right: |2
        - name: east-1
          region: us-east
          zone: "01"

- code: wrong-type
  summary: A value is of the wrong type.
  why: |
    A list, a mapping, a number and a boolean cannot stand for one another, and a number in
    quotes is text. The installer refuses all of these.
  file: install-config.yaml
  wrong: |2
          memoryMB: 32GiB
  right: |2
          memoryMB: 32768

- code: invalid-value
  summary: A field has a value that is not one of its choices.
  why: |
    Unlike keys, values must match in letter case.
  file: install-config.yaml
  wrong: |2
        - role: Bootstrap
  right: |2
        - role: bootstrap

- code: out-of-range
  summary: A number is negative, too small or too large.
  why: |
    Replicas and sizes are not negative, the control plane has at least one machine, and a data
    disk has from 1 to 16384 GiB.
  file: install-config.yaml
  wrong: |2
          memoryMB: -1
  right: |2
          memoryMB: 32768

- code: too-many-items
  summary: A list is longer than the installer allows.
  why: |
    The most are 2 VIPs of each kind, 3 nameservers, 10 networks, 10 tags and 29 data disks.
  file: install-config.yaml
  wrong: |2
            nameservers: [192.168.10.2, 192.168.10.3, 192.168.10.4, 192.168.10.7]
  right: |2
            nameservers: [192.168.10.2]

- code: unquoted-value
  summary: The installer would read this value as something else.
  why: |
    It reads YAML 1.1, in which `01` is the number 1, `1e3` is 1000 and `no` is false, and only
    then makes text of it. capvgen keeps a name as typed, so without quotes the two would disagree. A password that starts with `!`, `&` or `#` needs quotes too.
  file: install-config.yaml
  wrong: |2
          zone: 01
  right: |2
          zone: "01"

- code: invisible-character
  summary: A name has a control character, or a space at one end.
  why: |
    It comes from copying and pasting, or from a `|` block. It is kept, so vCenter would look
    for a name that only seems to be the right one.
  file: install-config.yaml
  command: capvgen validate --allow missing-template
  wrong: |2
            template: "/dc-east/vm/rhcos "
  right: |2
            template: /dc-east/vm/rhcos

- code: pasted-text
  summary: A name has picked up text that was not meant to be a part of it.
  why: |
    Curly quotes, a callout such as `<3>`, a note in the margin and a line that is indented too
    far are all valid YAML. They are kept, as by the installer, and vCenter will not find the
    name.
  file: install-config.yaml
  command: capvgen validate --allow missing-template
  wrong: |2
            template: /dc-east/vm/rhcos <3>
  right: |2
            template: /dc-east/vm/rhcos

- code: stray-secret
  summary: A password has ended up in a field that is not secret.
  why: |
    It would be written into manifests. Either a URL has a login in it, or a quote left open has
    swallowed the next line. The value is not shown.
  file: install-config.yaml
  wrong: |2
        - server: admin:example-only@vcenter-a.example.com
  right: |2
        - server: vcenter-a.example.com

- code: invalid-name
  summary: A name is not spelt as its field requires.
  why: |
    The names of the cluster, its domain, pools and host-group zones become DNS names and names
    of Kubernetes objects, which are in lower case.
  file: install-config.yaml
  wrong: |2
      name: Demo
  right: |2
      name: demo

- code: duplicate-name
  summary: A name is listed twice.
  why: |
    Failure domains, the zones of a region, vCenters, pools and data disks are told apart by
    their names, and a pool lists each zone once.
  file: install-config.yaml
  wrong: |2
          zones: [east-1, east-1]
  right: |2
          zones: [east-1]

- code: name-too-long
  summary: A VM or template would get a name that vCenter refuses.
  why: |
    vCenter allows 80 characters. The default template is named for the infra ID and the failure
    domain. A MachineSet's name is also a label, of at most 63 characters; that is an error.
  file: install-config.yaml
  command: capvgen validate --allow missing-template
  wrong: |2
            template: /dc-east/vm/rhcos-imported-for-the-payments-platform-production-cluster-in-the-east-region-v2
  right: |2
            template: /dc-east/vm/rhcos

- code: conflicting-fields
  summary: Two fields are set that rule each other out.
  why: |
    These pairs do: `template` and `clusterOSImage`; a pool's `hosts` and `addresses`; an old
    single VIP and a list that lacks it.
  file: install-config.yaml
  wrong: |2
        apiVIPs: [192.168.10.5]
        apiVIP: 192.168.10.7
  right: |2
        apiVIPs: [192.168.10.5]

- code: ignored-field
  summary: What is written here has no effect.
  why: |
    The installer passes over some fields in silence: a `port`, the control plane's `name`,
    bootstrap's `failureDomain`, and a legacy field beside its successor. capvgen writes the
    same bytes, and says so.
  file: install-config.yaml
  wrong: |2
          datacenters: [dc-east]
          port: 8443
  right: |2
          datacenters: [dc-east]

- code: not-vsphere
  summary: The config is for another platform.
  why: |
    capvgen needs `platform.vsphere`, and no other platform beside it.
  file: install-config.yaml
  wrong: |
    platform:
      none: {}
      vsphere:
        apiVIPs: [192.168.10.5]
  right: |
    platform:
      vsphere:
        apiVIPs: [192.168.10.5]

- code: invalid-server
  summary: A vCenter is not given by host name or address.
  why: |
    The installer adds the scheme and the path itself.
  file: install-config.yaml
  wrong: |2
        - server: https://vcenter-a.example.com/sdk
  right: |2
        - server: vcenter-a.example.com

- code: unknown-server
  summary: A failure domain is in a vCenter that is not listed.
  why: |
    Its `server` must be spelt exactly as in `vcenters`, where the login comes from.
  file: install-config.yaml
  wrong: |2
          zone: "01"
          server: vcenter-a
  right: |2
          zone: "01"
          server: vcenter-a.example.com

- code: unknown-datacenter
  summary: A failure domain is in a datacenter that its vCenter does not list.
  why: |
    The cluster looks for its VMs and volumes only in the listed `datacenters`. The installer
    refuses this from 4.22; it is a mistake in any release.
  file: install-config.yaml
  wrong: |2
            datacenter: dc-eats
            computeCluster: /dc-east/host/prod
  right: |2
            datacenter: dc-east
            computeCluster: /dc-east/host/prod

- code: invalid-path
  summary: An inventory path does not have the form that its field needs.
  why: |
    Clusters are below `/<datacenter>/host`, datastores below `/<datacenter>/datastore` and
    folders below `/<datacenter>/vm`. A resource pool is always given by its full path.
  file: install-config.yaml
  wrong: |2
            computeCluster: /dc-east/prod
  right: |2
            computeCluster: /dc-east/host/prod

- code: path-mismatch
  summary: A path is outside its datacenter, or a resource pool outside its cluster.
  why: |
    A VM cannot be made from parts of two datacenters or clusters. Paths are compared by whole
    segments, so `prod-2` is not in `prod`.
  file: install-config.yaml
  wrong: |2
            datastore: /dc-west/datastore/fast/ssd-1
  right: |2
            datastore: /dc-east/datastore/fast/ssd-1

- code: slash-in-name
  summary: A network's name has a slash in it.
  why: |
    Such a name is taken for an inventory path. vCenter itself writes a slash within a name as
    `%2f`.
  file: install-config.yaml
  wrong: |2
            networks: [192.168.10.0/24]
            tagIDs:
  right: |2
            networks: [ocp-nodes]
            tagIDs:

- code: invalid-tag
  summary: A tag is not given by its ID.
  why: |
    The Machine API attaches tags by ID, and does not look up names.
  file: install-config.yaml
  wrong: |2
            tagIDs:
            - production
  right: |2
            tagIDs:
            - urn:vmomi:InventoryServiceTag:5736bf56-49f5-4667-b38c-b97e09dc9578:GLOBAL

- code: zone-type
  summary: The types of a region and its zone do not go together.
  why: |
    Either the region is a datacenter, or it is a cluster whose zones are host groups.
  file: install-config.yaml
  wrong: |2
          regionType: ComputeCluster
          zoneType: ComputeCluster
  right: |2
          regionType: ComputeCluster
          zoneType: HostGroup

- code: missing-credentials
  summary: The set `credentials` is asked for, and a user or password is not there.
  why: |
    Every other set does without them. A Secret that held a placeholder would fail only when the
    first VM is cloned.
  file: install-config.yaml
  command: capvgen validate --include credentials
  wrong: |2
          password: ${VCENTER_PASSWORD}
  right: |2
          password: example-only

- code: not-in-context
  summary: The vCenter context does not have this cluster, datastore, folder or network.
  why: |
    What the context lists for a vCenter is taken to be all there is. If the object is new,
    import the context again.
  file: install-config.yaml
  wrong: |2
            networks: [ocp-node]
            template: /dc-east/vm/rhcos
  right: |2
            networks: [ocp-nodes]
            template: /dc-east/vm/rhcos

- code: ambiguous-name
  summary: A bare name matches more than one object of the vCenter context.
  why: |
    A bare name is found by its last segment, in any folder of the datacenter.
  file: install-config.yaml
  wrong: |2
            datastore: ssd-1
  right: |2
            datastore: /dc-east/datastore/fast/ssd-1

- code: unused-context
  summary: The vCenter context is about other vCenters than the config.
  why: |
    A vCenter that the context does not list is not checked, so a misspelt `server` would turn
    every check off.
  file: context.yaml
  wrong: |
    - server: vcenter-a
  right: |
    - server: vcenter-a.example.com

- code: missing-template
  summary: The vCenter context lists templates, and not exactly one of this name.
  why: |
    No VM can be cloned from it. If it was imported after the context was made, make that again.
  file: context.yaml
  wrong: |2
      templates: [/dc-east/vm/rhcos-9]
  right: |2
      templates: [/dc-east/vm/rhcos]

- code: missing-resource-pool
  summary: The vCenter context does not list this resource pool.
  why: |
    The installer and Cluster API only look a pool up, and make no VM without it. The UPI exports create
    it, and so do not warn.
  wrong: |
    printf 'vcenters: [{server: vcenter-a.example.com, clusters: [{path: /dc-east/host/prod, resourcePools: []}]}]' > listed.yaml
    printf 'name: worker\ntopology: {resourcePool: /dc-east/host/prod/Resources/ocp}' > pool.yaml
    capvgen validate dhcp --context listed.yaml --machine-pool pool.yaml
  right: |
    capvgen validate dhcp

- code: pool-name
  summary: A pool has a name that it cannot have there.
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
    new compute machines.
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
  summary: A Hive MachinePool beside the config is not part of the plan.
  why: |
    It is of another ClusterDeployment, a pool file describes it otherwise, or it has a mistake.
  file: hive.yaml
  command: capvgen validate - < hive.yaml
  wrong: |2
      clusterDeploymentRef: {name: spoke}
  right: |2
      clusterDeploymentRef: {name: hub}

- code: chosen-by-set
  summary: A MachineSet chooses its own machines and their names.
  why: |
    A compute pool without static addresses is a MachineSet for each zone. `retired` and chosen names
    reach its Cluster API objects and the UPI exports, and not the sets.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    retired: [1]
  right: |
    topology: {datastore: nvme-1}

- code: uneven-control-plane
  summary: A replacement leaves two control-plane machines in one zone, and fewer in another.
  why: |
    Machine 3 takes its turn in the zone of machine 0. If that zone then fails, etcd loses its
    quorum. Retire 3 as well, so that 4 takes the zone of 1; or pin the new machine in `hosts`.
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

- code: invalid-cidr
  summary: A network is not written as a network.
  why: |
    It is the first address and a prefix length, with no host bits set.
  file: install-config.yaml
  wrong: |2
      - cidr: 192.168.10.1/24
  right: |2
      - cidr: 192.168.10.0/24

- code: network-overlap
  summary: The machine, service and pod networks overlap.
  why: |
    Traffic for the shared addresses would be routed to the wrong place. The defaults count too:
    10.0.0.0/16 for machines, 172.30.0.0/16 for services and 10.128.0.0/14 for pods.
  file: install-config.yaml
  wrong: |2
      serviceNetwork:
      - 192.168.0.0/16
  right: |2
      serviceNetwork:
      - 172.30.0.0/16

- code: invalid-address
  summary: An address is not written as its field requires.
  why: |
    A host's address has a prefix length, not a netmask. A gateway, nameserver or VIP has none.
    Leading zeros are refused, because some programs read them as octal.
  file: install-config.yaml
  wrong: |2
            ipAddrs: [192.168.10.21/255.255.255.0]
  right: |2
            ipAddrs: [192.168.10.21/24]

- code: vip-family
  summary: Two VIPs of one kind are of the same address family.
  why: |
    A second VIP is for dual stack only.
  file: install-config.yaml
  wrong: |2
        apiVIPs: [192.168.10.5, 192.168.10.7]
  right: |2
        apiVIPs: [192.168.10.5]

- code: duplicate-address
  summary: An address has two owners.
  why: |
    The installer accepts a host with the address of another host, a VIP or the gateway. The
    machines then boot, answer for each other, and the install times out.
  file: install-config.yaml
  wrong: |2
            ipAddrs: [192.168.10.21/24]
  right: |2
            ipAddrs: [192.168.10.23/24]

- code: reserved-address
  summary: An address, or one in a range, cannot be given to a machine.
  why: |
    The first address of a subnet, and in IPv4 the last, are not host addresses. The installer
    accepts them, and the machine never comes up.
  file: install-config.yaml
  wrong: |2
            ipAddrs: [192.168.10.255/24]
  right: |2
            ipAddrs: [192.168.10.23/24]

- code: unreachable-gateway
  summary: A gateway is off the subnet, or of another address family.
  why: |
    The machine boots without a default route. A link-local IPv6 gateway is fine.
  file: install-config.yaml
  wrong: |2
            gateway: 192.168.1.1
  right: |2
            gateway: 192.168.10.1

- code: outside-machine-network
  summary: An address or a managed VIP is outside the machine network.
  why: |
    OpenShift uses the machine network to pick each node's address, to bypass the proxy and to
    place the VIPs. If it is not set, it is 10.0.0.0/16.
  file: install-config.yaml
  wrong: |2
        ingressVIPs: [192.168.11.6]
  right: |2
        ingressVIPs: [192.168.10.6]

- code: host-count
  summary: '`hosts` does not have one host for each machine.'
  why: |
    The install-config lists one host for bootstrap and one for each of its own replicas, before
    any pool file applies. So under UPI keep `replicas: 0` there, and describe the workers in a
    pool file.
  file: install-config.yaml
  wrong: |
    - name: worker
      replicas: 2
  right: |
    - name: worker
      replicas: 0

- code: mixed-addressing
  summary: Some machines will use DHCP, though the control plane has static addresses.
  why: |
    A network with static addresses often has no DHCP server, and such a machine would never get
    its Ignition config.
  file: pools.yaml
  wrong: |
    # no addresses
  right: |
    addresses:
    - ranges: [192.168.10.40-192.168.10.49]
      prefix: 24

- code: invalid-range
  summary: A range is not two addresses of one family, the lower first.
  why: |
    Both ends are written in full, and both are included. A single address is a range too.
  file: pools.yaml
  wrong: |
    - ranges: [192.168.10.40-49]
  right: |
    - ranges: [192.168.10.40-192.168.10.49]

- code: range-overlap
  summary: A range covers an address that has another owner.
  why: |
    That may be a VIP, a gateway, a nameserver, a listed host or another range. Skipping it
    would need state, or would move machines when it changes; so even the unused part of a range
    must be free.
  file: pools.yaml
  wrong: |
    - ranges: [192.168.10.23-192.168.10.49]
  right: |
    - ranges: [192.168.10.40-192.168.10.49]

- code: range-exhausted
  summary: A pool has more machines than its ranges have addresses.
  why: |
    In `master`, bootstrap takes the first address. Adding addresses at the end moves no
    machine.
  file: pools.yaml
  wrong: |
    - ranges: [192.168.10.40-192.168.10.41]
  right: |
    - ranges: [192.168.10.40-192.168.10.49]

- code: zone-without-range
  summary: Machines land in a zone that no entry of `addresses` serves.
  why: |
    An entry with `zones` serves those alone. If the zone lacks only one of two address families,
    this is a warning.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |2
      vsphere: {zones: [east-1, east-2, east-3]}
  right: |2
      vsphere: {zones: [east-1, east-2]}

- code: several-addresses
  summary: Two entries of `addresses` give one machine two addresses of a family.
  why: |
    Each entry that serves a machine gives it an address, and a gateway with it. For a subnet in each
    zone, say which zone each entry is for.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    - {ranges: [10.10.2.20-10.10.2.39], prefix: 24}
  right: |
    - {zones: [east-2], ranges: [10.10.2.20-10.10.2.39], prefix: 24}

- code: unstable-addresses
  summary: Retiring a pinned host may move the addresses of others.
  why: |
    A retired number keeps an address of the zone whose turn it is. Its host is no longer listed, so
    if that had named another zone, the machines after it move up in one range and down in the other.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    - {name: ams-odf-b, failureDomain: east-1}
  right: |
    - {name: ams-odf-b}

- code: invalid-networking
  summary: The installer refuses this plug-in, or these pod or service networks.
  why: |
    OpenShiftSDN and Kuryr are gone. OVN-Kubernetes keeps 100.64.0.0/16, 100.88.0.0/16,
    169.254.0.0/17, fd97::/64, fd98::/64 and fd69::/112 for itself. A pod network needs a
    `hostPrefix`. There is one service network of a family, no larger than /12 or /108; two make the
    cluster dual stack, and then every list needs both families, in one order.
  file: install-config.yaml
  wrong: |2
      networkType: OpenShiftSDN
  right: |2
      networkType: OVNKubernetes

- code: invalid-proxy
  summary: The installer refuses this proxy.
  why: |
    `httpProxy` is an `http` URL and `httpsProxy` an `http` or `https` one, outside the pod and
    service networks. `noProxy` is `*`, or addresses, CIDRs and lower-case domains with commas alone
    between them. A URL is never shown, since it may hold a password.
  file: install-config.yaml
  wrong: |2
      noProxy: .example.com, .example.org
  right: |2
      noProxy: .example.com,.example.org

- code: invalid-pull-secret
  summary: The installer refuses this pull secret.
  why: |
    It is JSON, with at least one entry under `auths`, each with `auth` or `credsStore`. One that is
    absent, empty, a placeholder, `REDACTED` or shortened with `...` is a stand-in, and passes.
  file: install-config.yaml
  wrong: |
    pullSecret: '{"auths":{}}'
  right: |
    pullSecret: '{"auths":{"registry.example.com":{"auth":"dXNlcjpwYXNz"}}}'

- code: invalid-ssh-key
  summary: The installer refuses this SSH key.
  why: |
    Each line is a public key as in `authorized_keys`. With `fips: true` it is RSA or ECDSA. A
    stand-in passes.
  file: install-config.yaml
  wrong: |
    sshKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOkCutaZ
  right: |
    sshKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOkCutaZqVsP+m6W1ZgvIw6XJI+sJbNRzTISh+Bn52gB

- code: invalid-trust-bundle
  summary: The installer refuses this trust bundle, or its policy.
  why: |
    It is one or more PEM certificates, with their lines as they were. Text may come before each,
    and nothing after the last. A stand-in passes.
  file: install-config.yaml
  wrong: |
    additionalTrustBundle: /etc/pki/corporate-ca.pem
  right: |
    additionalTrustBundle: ${CORPORATE_CA}

- code: invalid-mirror
  summary: The installer refuses this mirror.
  why: |
    A source or mirror is a registry or a repository in one: no scheme, tag or final slash.
    `imageDigestSources` replaces `imageContentSources`, and they cannot both be set.
  file: install-config.yaml
  wrong: |2
      mirrors: [https://mirror.example.com/ocp]
  right: |2
      mirrors: [mirror.example.com/ocp]

- code: invalid-capabilities
  summary: The installer refuses these capabilities.
  why: |
    A cluster on vSphere needs CloudCredential, CloudControllerManager and Ingress, and marketplace
    needs OperatorLifecycleManager. The sets from `v4.16` hold them all.
  file: install-config.yaml
  wrong: |2
      baselineCapabilitySet: None
  right: |2
      baselineCapabilitySet: vCurrent

- code: invalid-disk-setup
  summary: The installer refuses this `diskSetup`.
  why: |
    Each entry has the block of its type. A pool has one disk for swap and one for etcd, and that
    on the control plane alone. An ID that you define has at most 12 characters.
  file: install-config.yaml
  wrong: |2
      diskSetup: [{type: etcd}]
  right: |2
      diskSetup: []

- code: invalid-option
  summary: The installer refuses this value of a field that reaches no machine file.
  why: |
    These are the feature set and its gates, a pool's architecture and hyperthreading, the OS
    stream, and the kind of DNS records. It also refuses `""` for a number, a list or a mapping.
  file: install-config.yaml
  wrong: |2
      hyperthreading: enabled
  right: |2
      hyperthreading: Enabled

- code: unsupported
  summary: The installer refuses this on vSphere, or in this release.
  why: |
    An internal cluster, a credentials mode, an arbiter, fencing and a cluster MTU are for other
    platforms. A control plane has at least two machines from 4.18, and three from 4.19; and 4.17
    takes one network for each machine.
  file: install-config.yaml
  wrong: |
    publish: Internal
  right: |
    publish: External

- code: unusable-pull-secret
  summary: An `auth` of the pull secret is not base64 of `user:password`.
  why: |
    The installer does not look inside it. Bootstrap does, and then fails to pull, again and again.
  file: install-config.yaml
  wrong: |
    pullSecret: '{"auths":{"registry.example.com":{"auth":"token"}}}'
  right: |
    pullSecret: '{"auths":{"registry.example.com":{"auth":"dXNlcjpwYXNz"}}}'

- code: user-without-domain
  summary: The vCenter user has no domain.
  why: |
    vCenter may let it in, but the vSphere CSI driver takes only `user@domain` or `DOMAIN\user`, so
    the storage operator never becomes available.
  file: install-config.yaml
  wrong: |2
          user: svc-ocp
  right: |2
          user: svc-ocp@vsphere.local

- code: proxied-traffic
  summary: The proxy would be given traffic to vCenter, or between nodes.
  why: |
    The cluster reaches directly only what `noProxy` lists, and its machine, pod and service
    networks. Most proxies cannot reach inwards. Allow this code if yours is the way to vCenter.
  file: install-config.yaml
  wrong: |2
      noProxy: .example.org
  right: |2
      noProxy: .example.com,.example.org

- code: shadowed-address
  summary: A vCenter or nameserver has an address in the pod or service network.
  why: |
    Once the cluster's network is up, each node routes those addresses inwards, and the server
    outside is lost to it.
  file: install-config.yaml
  wrong: |2
            nameservers: [172.30.0.53]
  right: |2
            nameservers: [192.168.10.2]

- code: too-few-node-subnets
  summary: The pod network has fewer subnets than there are nodes.
  why: |
    Each node takes one subnet of the size `hostPrefix`. A node that gets none never becomes Ready.
  file: install-config.yaml
  wrong: |2
      - {cidr: 10.128.0.0/21, hostPrefix: 23}
  right: |2
      - {cidr: 10.128.0.0/14, hostPrefix: 23}

- code: same-topology
  summary: Two failure domains are the same place in vCenter.
  why: |
    With one cluster, resource pool, datastore and network, they fail together, and the cluster
    cannot tell from a VM's place which zone it is in.
  wrong: |
    sed s/-2$/-1/ twins.yaml | capvgen validate -
  right: |
    capvgen validate - < twins.yaml

- code: uneven-memory
  summary: The memory is not a multiple of 4 MiB.
  why: |
    The installer takes it, and vCenter then refuses to make the VM.
  file: install-config.yaml
  wrong: |2
          memoryMB: 32767
  right: |2
          memoryMB: 32768

- code: control-plane-count
  summary: The ControlPlaneMachineSet takes only 3 or 5 replicas.
  why: |
    The installer writes one for any control plane of several machines, and the cluster refuses it.
  file: dhcp/install-config.yaml
  command: capvgen validate dhcp
  wrong: |2
      name: master
      replicas: 4
  right: |2
      name: master
      replicas: 3

- code: machine-api-path
  summary: The Machine API cannot use this path.
  why: |
    It finds a network by its bare name, and its webhook wants a folder to begin with
    `/<datacenter>/vm/`, which no folder does if the datacenter has a slash of its own in front.
  file: install-config.yaml
  wrong: |2
            networks: [/dc-east/network/ocp-nodes]
  right: |2
            networks: [ocp-nodes]

- code: feature-gate
  summary: A field needs a feature gate that the config does not open.
  why: |
    The installer that was recorded for this release refuses it. A later patch release may have
    opened the gate, so this is only a warning. `CustomNoUpgrade` starts with every gate off, even
    those that are on by default.
  file: install-config.yaml
  wrong: |
    featureSet: CustomNoUpgrade
  right: |
    featureSet: TechPreviewNoUpgrade

- code: single-node
  summary: This release refuses a control plane of one machine on vSphere.
  why: |
    Only the installer of 4.17 accepts it. For 4.18 and 4.19 the finding is `unsupported`.
  file: dhcp/install-config.yaml
  command: capvgen validate dhcp
  wrong: |2
      name: master
      replicas: 1
  right: |2
      name: master
      replicas: 3

- code: not-in-v1beta2
  summary: The API version v1beta2 cannot express this.
  why: |
    Its VSphereMachine has at least two CPUs.
  file: pools.yaml
  command: capvgen validate --api-version v1beta2 --allow not-in-cluster-api
  wrong: |2
      vsphere: {cpus: 1, coresPerSocket: 1, zones: [east-2]}
  right: |2
      vsphere: {cpus: 2, coresPerSocket: 1, zones: [east-2]}

- code: not-in-cluster-api
  summary: A management cluster would make these machines without something that was asked for.
  why: |
    Tags, labels, taints and autoscaling reach only the Machine API. Under v1beta1, a current provider
    drops a machine's host group.
  wrong: |
    capvgen validate --namespace demo
  right: |
    capvgen validate dhcp --namespace demo

- code: installer-conflict
  summary: An option disagrees with the installer's state in the input or output folder.
  why: |
    The installer loads whatever is left in its folder, and waits for every Machine there. So
    the infra ID and the release are the state's, and the set `workers` and v1beta2 are refused.
  wrong: |
    capvgen generate installed --infra-id demo-abcde
  right: |
    capvgen generate installed

- code: foreign-state
  summary: The installer's state in this folder is of another cluster than the config.
  why: |
    The infra ID is taken from the state, so the machines would be named for that other cluster.
    The installer, too, needs a fresh folder for each install.
  wrong: |
    capvgen generate other/install-config.yaml -o installed --infra-id demo-x7k2p
  right: |
    capvgen generate other/install-config.yaml -o fresh

- code: stale-file
  summary: A file that capvgen wrote is now wrong, and its set is not included.
  why: |
    A run changes only the sets that it includes. After a new infra ID, API version or number of
    replicas, the files of any other set still describe the cluster as it was, and whatever applies
    the folder would mix the two. This never fails a run.
  wrong: |
    capvgen generate -o again --include all; capvgen generate -o again --infra-id demo-other
  right: |
    capvgen generate -o out --include all; capvgen generate -o out --include all --infra-id demo-other

- code: orphaned-file
  summary: The installer's folder holds machines of another infra ID.
  why: |
    The installer loads every `10_*` file that it finds, and `create cluster` waits for each of
    those Machines. capvgen removes only what its lock lists. This never fails a run.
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
    A folder cannot hold two VMs of one name. In different folders of one vCenter this is a warning:
    tools that look a VM up by name may take the wrong one.
  file: neighbour/pools.yaml
  command: capvgen validate running neighbour
  wrong: |
    hosts: [{name: ams-odf-b}]
  right: |
    namePrefix: fra-odf-

- code: shared-namespace
  summary: Two clusters would collide in one management cluster.
  why: |
    Each cluster's vCenter login is the Secret `vsphere-creds-0` of its namespace. The failure domains of
    host groups have no namespace, and clash by name.
  wrong: |
    capvgen validate dhcp running --namespace all --include cluster
  right: |
    capvgen validate dhcp --namespace demo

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

- code: derived-infra-id
  summary: An export, or the set `gitops`, uses an infra ID that is not the cluster's.
  why: |
    The Ignition files and the cluster's own settings hold the installer's ID. The cluster would
    look for its VMs in a folder of another name. For `gitops` this is an error: it would make each
    MachineSet a second time.
  wrong: |
    capvgen export ansible dhcp --template /dc-east/vm/rhcos
  right: |
    capvgen export ansible installed --template /dc-east/vm/rhcos

- code: default-template
  summary: An export clones the default template, which does not exist under UPI.
  why: |
    Only `openshift-install create cluster` imports it.
  wrong: |
    capvgen export ansible installed
  right: |
    capvgen export ansible installed --template /dc-east/vm/rhcos

- code: not-exported
  summary: An export leaves out a part of the plan, or cannot be sure of it.
  why: |
    The finding says which part, and how to see to it yourself.
  wrong: |
    capvgen export install-config
  right: |
    capvgen export install-config dhcp

- code: load-balancer-address
  summary: The load balancer is given a machine's address, or one from a pool's range.
  why: |
    The API and every application would resolve to that machine, or to one that is added later.
  wrong: |
    capvgen export dns installed --load-balancer 192.168.10.21
  right: |
    capvgen export dns installed --load-balancer 192.168.10.4

- code: unconfirmed-setting
  summary: An export sets something in a way that is not known to work.
  why: |
    govc has no flag for cores per socket. The script sets the VMX key `cpuid.coresPerSocket`,
    which vCenter may ignore; the VM then has those of its template.
  wrong: |
    capvgen export govc installed --template rhcos
  right: |
    capvgen export powercli installed --template rhcos

- code: cannot-export
  summary: The other tool could not take this plan at all.
  why: |
    The installer takes static addresses for every machine or for none. The Terraform module
    reaches three vCenters.
  wrong: |
    capvgen export install-config dhcp --machine-pool other/pools.yaml
  right: |
    capvgen export install-config dhcp

- code: invalid-listing
  summary: A file has nothing that a vCenter context can be made from.
  why: |
    `context import` reads `govc find -l /`, `govc ls -l` of a cluster, and the state of an
    installer that reached vCenter. Without `-l`, govc leaves out the types.
  wrong: |
    capvgen context import --server vcenter-a.example.com context.yaml
  right: |
    capvgen context import --server vcenter-a.example.com find.txt

- code: incomplete-listing
  summary: The listing of a cluster names no network, so none will be checked.
  why: |
    govc lists a cluster's networks from version 0.30.4. Upgrade it, or add `networks` to the context.
  wrong: |
    grep -v 'Network\|Portgroup' ls-prod.txt > old.txt; capvgen context import --server vcenter-a.example.com old.txt
  right: |
    capvgen context import --server vcenter-a.example.com ls-prod.txt

- code: missing-cluster-data
  summary: The saved output lacks a kind of object that the command needs.
  why: |
    A check that has nothing to look at must not pass. The finding gives the `oc` command that
    saves what is missing.
  wrong: |
    capvgen verify installed --cluster route.json
  right: |
    capvgen verify installed --cluster route.json cluster.json

- code: skipped-file
  summary: A file in a folder of saved output could not be read, and was left out.
  why: |
    Such a folder may hold anything. If the file has objects of the cluster, save it again.
  wrong: |
    mkdir saved; cp *.json saved; echo '[' > saved/more.json; capvgen verify installed --cluster saved
  right: |
    capvgen verify installed --cluster cluster.json route.json
