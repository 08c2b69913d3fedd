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
      mirrors: [https://registry.example.com/ocp]
  right: |2
      mirrors: [registry.example.com/ocp]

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
    Each entry has the block of its type. One disk is for etcd, on the control plane alone, and an ID
    that you define has at most 12 characters. The installer crashes on a disk for swap, and on a pool
    without its own `platform.vsphere`.
  file: install-config.yaml
  wrong: |2
      diskSetup: [{type: etcd}]
  right: |2
      diskSetup: []

- code: invalid-option
  summary: The installer refuses this value of a field that reaches no machine file.
  why: |
    These are a pool's architecture and hyperthreading, the kind of DNS records, `nodeNetworking`,
    `metadata`, and `""` for a number, a list or a mapping. The feature set and its gates decide labels
    and API versions, so a mistake in those stops every command, and `allow` does not lift it.
  file: install-config.yaml
  wrong: |2
      hyperthreading: enabled
  right: |2
      hyperthreading: Enabled

- code: unsupported
  summary: The installer refuses this on vSphere, or in this release.
  why: |
    An internal cluster, a credentials mode, an arbiter, fencing and a cluster MTU are for other
    platforms, and RHCOS has an OVA for amd64 alone. `management: ClusterAPI` is a developer preview.
    4.17 takes one network for each machine; more than that stops every command, and `allow` does not
    lift it.
  file: install-config.yaml
  wrong: |
    publish: Internal
  right: |
    publish: External

- code: installer-syntax
  summary: This is valid YAML or JSON that the installer cannot read.
  why: |
    Its parser refuses a directive other than `%YAML 1.1`, an empty first document, the escape `\/`,
    an escaped surrogate pair, a tab at the start of a blank line, a tag that does not suit its value,
    and control characters such as DEL.
  file: install-config.yaml
  wrong: |2
            template: "\/dc-east\/vm\/rhcos"
  right: |2
            template: /dc-east/vm/rhcos

- code: invalid-infrastructure
  summary: The API server would refuse the Infrastructure that the installer makes of this.
  why: |
    The installer does not check it, so the install stops late. That object has at most 3 vCenters,
    ports up to 32767, and 32 machine networks, among which from 4.19 each VIP counts. A datacenter or
    a `networkSubnetCidr` is listed once. A template is a full path. A region, zone, datacenter, host
    group or VM group has at most 80 characters. The region of a host-group zone is a cluster.
  file: install-config.yaml
  wrong: |2
          regionType: Datacenter
  right: |2
          regionType: ComputeCluster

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
      noProxy: registry.example.com
  right: |2
      noProxy: .example.com,.example.org

- code: proxied-mirror
  summary: Images would be pulled from a mirror through the proxy.
  why: |
    A mirror is usually inside the network, where most proxies cannot reach. Allow this code if the
    proxy is the way to yours.
  file: install-config.yaml
  wrong: |2
      noProxy: vcenter-a.example.com
  right: |2
      noProxy: .example.com,.example.org

- code: mirror-without-login
  summary: The pull secret has no login for a mirror.
  why: |
    Unless the mirror lets anyone pull, bootstrap cannot fetch the release from it. A pull secret that
    is a stand-in is not checked.
  file: install-config.yaml
  wrong: |2
      mirrors: [mirror.example.com/ocp]
  right: |2
      mirrors: [registry.example.com/ocp]

- code: no-nameservers
  summary: Machines have static addresses and no nameservers.
  why: |
    Without DHCP nothing else gives them any, so they cannot look up a registry, vCenter or the API.
    Allow this code if their Ignition config sets up DNS.
  file: pools.yaml
  wrong: |
    nameservers: []
  right: |
    nameservers: [192.168.10.2]

- code: vip-without-machine
  summary: No machine that could hold a VIP is on its subnet.
  why: |
    The cluster's own load balancer puts the API's VIP on a control-plane machine, and the ingress's
    on one that runs a router. That machine must have an address on the VIP's subnet. Only static
    addresses are checked.
  wrong: |
    sed 's/prefix: 24/prefix: 25/; s/10.12/10.22/g' other/pools.yaml > far.yaml
    capvgen validate other --machine-pool far.yaml
  right: |
    capvgen validate other

- code: unmanaged-boot-image
  summary: A pool's own datastore or resource pool keeps its boot image from being updated.
  why: |
    From 4.22 the machine-config operator updates each MachineSet's template, and finds the set's
    failure domain by its datastore and resource pool. It passes over a set that matches none, and some
    builds then degrade, which bars upgrades. Allow this code once you have turned the updates off.
  wrong: |
    echo '{name: db, topology: {datastore: nvme-1}}' > db.yaml
    capvgen validate dhcp --machine-pool db.yaml --include machine-api
  right: |
    echo '{name: db}' > db.yaml
    capvgen validate dhcp --machine-pool db.yaml --include machine-api

- code: replaced-template
  summary: The cluster will replace a pool's template, because it is in another folder.
  why: |
    From 4.22 the machine-config operator writes its own template into a MachineSet whose template is
    not in the folder of its machines. If Argo CD puts yours back three times, the operator degrades.
    Allow this code once you have turned the updates off.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    topology: {template: /dc-east/vm/templates/rhcos}
  right: |
    topology: {datastore: nvme-1}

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

- code: small-node-subnet
  summary: Each node's share of the pod network has no room for pods.
  why: |
    `hostPrefix` is a prefix length, so a larger number gives a smaller share.
  file: install-config.yaml
  wrong: |2
      - {cidr: 10.128.0.0/14, hostPrefix: 30}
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
    From 4.19 the installer itself refuses two.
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
    Only the installer of 4.17 accepts it. Allow it for a cluster that was installed so, and upgraded since.
  file: dhcp/install-config.yaml
  command: capvgen validate dhcp
  wrong: |2
      name: master
      replicas: 1
  right: |2
      name: master
      replicas: 3

- code: single-master
  summary: Some builds of this release refuse one control-plane machine beside workers.
  why: |
    An early build of 4.19 accepted it, and later builds of 4.18 and 4.19 refused a single node.
  file: dhcp/install-config.yaml
  command: capvgen validate dhcp --openshift 4.19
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
  summary: Machines in a management cluster would lack a label, a tag or a disk type.
  why: |
    Machine labels reach only the Machine API, and a clone has the disk type of its template. Tags are
    written only with a `namespace`, since the installer's own manifests have none.
  wrong: |
    capvgen validate --api-version v1beta2
  right: |
    capvgen validate --api-version v1beta2 --namespace demo

- code: dropped-labels
  summary: A pool has node labels, and only its Cluster API machines are written.
  why: |
    Only the Machine API passes labels on to a node.
  wrong: |
    echo '{name: gpu, labels: {accelerator: gpu}}' > gpu.yaml
    capvgen generate dhcp --machine-pool gpu.yaml
  right: |
    echo '{name: gpu, labels: {accelerator: gpu}}' > gpu.yaml
    capvgen generate dhcp --machine-pool gpu.yaml --include machines,machine-api -o out

- code: dropped-taints
  summary: A pool has taints, and only its Cluster API machines are written.
  why: |
    Only the Machine API passes taints on to a node. Without them, any pod may land there.
  wrong: |
    echo '{name: gpu, taints: [{key: gpu, effect: NoSchedule}]}' > gpu.yaml
    capvgen generate dhcp --machine-pool gpu.yaml
  right: |
    echo '{name: gpu, taints: [{key: gpu, effect: NoSchedule}]}' > gpu.yaml
    capvgen generate dhcp --machine-pool gpu.yaml --include machines,machine-api -o out

- code: dropped-user-data
  summary: A pool has a `userDataSecret`, and only its Cluster API machines are written.
  why: |
    Those boot from the Secret of their role, and so would get another Ignition.
  wrong: |
    echo '{name: gpu, userDataSecret: gpu-user-data}' > gpu.yaml
    capvgen generate dhcp --machine-pool gpu.yaml
  right: |
    echo '{name: gpu, userDataSecret: gpu-user-data}' > gpu.yaml
    capvgen generate dhcp --machine-pool gpu.yaml --include machines,machine-api -o out

- code: dropped-patch
  summary: A pool has a `patch`, and only its Cluster API machines are written.
  why: |
    A patch applies to Machine API objects alone.
  wrong: |
    echo '{name: db, patch: {metadata: {labels: {team: blue}}}}' > pool.yaml
    capvgen generate dhcp --machine-pool pool.yaml
  right: |
    echo '{name: db, patch: {metadata: {labels: {team: blue}}}}' > pool.yaml
    capvgen generate dhcp --machine-pool pool.yaml --include machines,machine-api -o out

- code: dropped-address-pools
  summary: A pool has `addressesFromPools`, and only its Cluster API machines are written.
  why: |
    Only its MachineSets claim those addresses. Its Cluster API machines would use DHCP.
  wrong: |
    echo '{name: db, addressesFromPools: [{group: ipam.example.com, resource: IPPool, name: nodes}]}' > pool.yaml
    capvgen generate dhcp --machine-pool pool.yaml
  right: |
    echo '{name: db, addressesFromPools: [{group: ipam.example.com, resource: IPPool, name: nodes}]}' > pool.yaml
    capvgen generate dhcp --machine-pool pool.yaml --include machine-api -o out

- code: no-autoscaler
  summary: A pool autoscales, and no included set has its MachineAutoscalers.
  why: |
    Only the set `gitops` has them. Until that is applied, the pool has its `minReplicas`.
  wrong: |
    capvgen validate running --include machine-api
  right: |
    capvgen validate running --include gitops

- code: installer-conflict
  summary: An option or a field disagrees with the installer's state in the input or output folder.
  why: |
    The installer loads whatever is left in its folder, and waits for every Machine there. So the
    infra ID and the release are the state's, the config may differ from the state's only in its pools,
    and the set `workers` and v1beta2 are refused.
  wrong: |
    capvgen generate installed --infra-id demo-abcde
  right: |
    capvgen generate installed

- code: foreign-state
  summary: The installer's state in this folder belongs to another cluster.
  why: |
    The infra ID is taken from the state, so the machines would be named for that other cluster.
    The installer, too, needs a fresh folder for each install.
  wrong: |
    capvgen generate other/install-config.yaml -o installed --infra-id demo-x7k2p
  right: |
    capvgen generate other/install-config.yaml -o fresh
