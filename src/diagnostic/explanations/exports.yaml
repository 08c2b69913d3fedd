- code: derived-infra-id
  summary: An export, or the set `gitops`, uses an infra ID that is not the cluster's.
  why: |
    The Ignition files and the cluster's own settings hold the installer's ID. The cluster would look
    for its VMs in a folder of another name, DNS and HAProxy would name machines that never exist, and
    `gitops` would make each MachineSet a second time.
  wrong: |
    capvgen export ansible dhcp --template /dc-east/vm/rhcos
  right: |
    capvgen export ansible installed --template /dc-east/vm/rhcos

- code: default-template
  summary: An export would clone the default template, which does not exist under UPI.
  why: |
    Only `openshift-install create cluster` imports it.
  wrong: |
    capvgen export ansible installed
  right: |
    capvgen export ansible installed --template /dc-east/vm/rhcos

- code: missing-iso
  summary: A VM export for the agent installer is not told where its image is.
  why: |
    That installer writes no Ignition files to clone a template with. Its machines are empty VMs that
    boot the image of `openshift-install agent create image`, from a datastore.
  wrong: |
    capvgen export ansible agent
  right: |
    capvgen export ansible agent --iso '[ssd-1] edge/agent.x86_64.iso'

- code: missing-mac-address
  summary: A machine that boots an agent image has no MAC address.
  why: |
    Every machine boots the same image, and finds its name and addresses there by its MAC address. So
    that must be known before the image and the VM are made.
  file: agent/pools.yaml
  command: capvgen export agent-config agent
  wrong: |
    macRanges: []
  right: |
    macRanges: ['00:50:56:00:1e:00-00:50:56:00:1e:0f']

- code: invalid-rendezvous
  summary: The agent installer's rendezvous IP is not a control-plane machine's address.
  why: |
    The machine that has `rendezvousIP` runs the install, and the others wait for it. The installer does
    not check that any machine has that address. By default it is the first control-plane machine's
    planned address.
  file: agent/capvgen.yaml
  command: capvgen validate agent
  wrong: |
    rendezvousIP: 192.168.30.5
  right: |
    rendezvousIP: 192.168.30.21

- code: missing-api-address
  summary: The DNS records have no address for the API or the ingress.
  why: |
    No machine can boot without `api-int`. The address is a VIP of the config, or your load balancer's.
  wrong: |
    sed '/VIPs:/,+1d' dhcp/install-config.yaml > dhcp/upi.yaml
    capvgen export dns dhcp/upi.yaml --allow not-exported
  right: |
    sed '/VIPs:/,+1d' dhcp/install-config.yaml > dhcp/upi.yaml
    capvgen export dns dhcp/upi.yaml --allow not-exported --load-balancer 192.168.10.4

- code: load-balancer-address
  summary: The load balancer is given a machine's address, one from a pool's range, or a managed VIP.
  why: |
    The API and every application would resolve to that machine, or to one that is added later. Only
    the records of a cluster with one control-plane machine may point at that machine. Unless
    `loadBalancer.type` is `UserManaged`, the cluster puts each VIP on one of its own machines.
  wrong: |
    capvgen export dns installed --load-balancer 192.168.10.21
  right: |
    capvgen export dns installed --load-balancer 192.168.10.4

- code: no-server
  summary: The load balancer would have no server for the API or the ingress.
  why: |
    The export is HAProxy's whole configuration, so a pool that it leaves out gets no traffic.
  wrong: |
    capvgen export haproxy installed --pool worker
  right: |
    capvgen export haproxy installed --pool master,worker

- code: unknown-ignition-clients
  summary: Nothing tells HAProxy where the machines that use DHCP will be.
  why: |
    Port 22623 hands the pull secret, and a token to join the cluster, to whoever asks. So it serves
    only the config's `networking.machineNetwork`, the planned addresses, and the networks of
    `--ignition-from`.
  wrong: |
    sed '/^networking:/,+2d; /VIPs:/,+1d' dhcp/install-config.yaml > dhcp/upi.yaml
    capvgen export haproxy dhcp/upi.yaml --infra-id demo-x7k2p --allow not-exported
  right: |
    sed '/^networking:/,+2d; /VIPs:/,+1d' dhcp/install-config.yaml > dhcp/upi.yaml
    capvgen export haproxy dhcp/upi.yaml --infra-id demo-x7k2p --allow not-exported --ignition-from 192.168.10.0/24

- code: cannot-export
  summary: The other tool could not take this plan at all.
  why: |
    The installer takes static addresses for every machine or for none. The Terraform module
    reaches three vCenters, and destroys the VMs that its variables lack, so `--pool` may leave out
    only bootstrap.
  wrong: |
    capvgen export install-config dhcp --machine-pool other/pools.yaml
  right: |
    capvgen export install-config dhcp

- code: servers-not-exported
  summary: The load balancer leaves out a pool whose MachineSets name its machines.
  why: |
    A router that runs on one of them gets no traffic until you add that machine by hand.
  wrong: |
    echo '{name: infra, autoscaling: {minReplicas: 1, maxReplicas: 3}}' > pool.yaml
    capvgen export haproxy installed --machine-pool pool.yaml --allow mixed-addressing
  right: |
    echo '{name: infra, autoscaling: {minReplicas: 1, maxReplicas: 3}}' > pool.yaml
    capvgen export haproxy installed --machine-pool pool.yaml --allow mixed-addressing --pool bootstrap,master,worker

- code: disk-type-not-exported
  summary: The govc script cannot set `diskType`.
  why: |
    A clone keeps the disk type of its template. Allow it once the template has the type that you want.
  wrong: |
    sed 's/^  vsphere:/&\n    diskType: thick/' dhcp/install-config.yaml > dhcp/thick.yaml
    capvgen export govc dhcp/thick.yaml --infra-id demo-x7k2p --template rhcos --allow unconfirmed-setting
  right: |
    sed 's/^  vsphere:/&\n    diskType: thick/' dhcp/install-config.yaml > dhcp/thick.yaml
    capvgen export powercli dhcp/thick.yaml --infra-id demo-x7k2p --template rhcos

- code: data-disks-not-exported
  summary: A machine has more data disks than Ansible or PowerCLI can add.
  why: |
    Neither adds a second SCSI controller. Once it is allowed, each VM gets the first 14.
  wrong: |
    printf 'name: worker\nplatform:\n  vsphere:\n    dataDisks:\n' > pool.yaml
    seq -f '    - {name: d%g, sizeGiB: 10}' 15 >> pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml
  right: |
    printf 'name: worker\nplatform:\n  vsphere:\n    dataDisks:\n' > pool.yaml
    seq -f '    - {name: d%g, sizeGiB: 10}' 14 >> pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml

- code: path-not-exported
  summary: A tool may pick the wrong object of the same name, or cannot create a path.
  why: |
    Ansible takes the first datacenter, cluster, resource pool, datastore or network that has a name,
    and PowerCLI does so for datastores and networks. The plan or the vCenter context has two of that
    name. Terraform creates only the last part of a folder's or resource pool's path, and the context
    lacks its parent. If you allow this, check each VM's place yourself.
  wrong: |
    echo '{name: worker, topology: {datastore: /dc-east/datastore/slow/ssd-1}}' > pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml
  right: |
    echo '{name: worker, topology: {datastore: /dc-east/datastore/slow/ssd-2}}' > pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml

- code: autoscaling-not-exported
  summary: An export leaves out a pool's `autoscaling`.
  why: |
    Only the set `gitops` has autoscalers. Once it is allowed, the pool gets its fewest machines.
  wrong: |
    echo '{name: infra, autoscaling: {minReplicas: 1, maxReplicas: 3}}' > pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml
  right: |
    echo '{name: infra, autoscaling: {minReplicas: 1, maxReplicas: 3}}' > pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml --pool bootstrap,master,worker

- code: machine-sets-not-exported
  summary: An export leaves out a pool's `machineSets`.
  why: |
    A UPI tool makes no MachineSet, and the installer names its own. Generate the set `gitops` for them.
  wrong: |
    echo '{name: worker, machineSets: [{name: blue, zone: east-1, replicas: 2}]}' > pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml
  right: |
    echo '{name: worker, replicas: 2}' > pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml

- code: user-data-not-exported
  summary: An export leaves out a pool's `userDataSecret`.
  why: |
    Its machines would boot from the role's own Ignition file, and not from that Secret. Allow it for an
    export of that pool alone, whose Ignition folder holds the Secret's `userData`.
  wrong: |
    echo '{name: worker, userDataSecret: gpu-user-data}' > pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml
  right: |
    echo '{name: worker, userDataSecret: worker-user-data}' > pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml

- code: pool-not-exported
  summary: The exported install-config leaves out a whole pool.
  why: |
    The installer knows only `master` and `worker`. Allow it where the pool's machines come from
    capvgen's own manifests or exports.
  wrong: |
    echo '{name: infra, replicas: 2}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml
  right: |
    capvgen export install-config dhcp

- code: workers-not-exported
  summary: Under IPI, the exported install-config leaves out the workers whose VMs you make.
  why: |
    The installer would make each a second time. Once it is allowed, the config has no workers, so
    the installer lets the control plane run pods.
  wrong: |
    echo '{name: worker, provisionedBy: user}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml
  right: |
    echo '{name: worker, provisionedBy: user}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml --install upi

- code: names-not-exported
  summary: The exported install-config leaves out the names that a pool file chose.
  why: |
    An install-config has no such key, so the installer would make other machines than the plan's.
    Allow it where the machines come from capvgen's own manifests or exports, as under UPI.
  wrong: |
    echo '{name: master, namePrefix: master-}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml
  right: |
    capvgen export install-config dhcp

- code: retired-not-exported
  summary: The exported install-config leaves out a pool's `retired`.
  why: |
    An install-config has no such key, so the installer would make other machines than the plan's.
    Allow it where the machines come from capvgen's own manifests or exports, as under UPI.
  wrong: |
    echo '{name: master, retired: [0]}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml
  right: |
    capvgen export install-config dhcp

- code: pins-not-exported
  summary: The exported install-config leaves out the zones of hosts that use DHCP.
  why: |
    An install-config has no such key, so the installer would make other machines than the plan's.
    Allow it where the machines come from capvgen's own manifests or exports, as under UPI.
  wrong: |
    echo '{name: master, hosts: [{}, {failureDomain: east-1}, {}, {}]}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml
  right: |
    capvgen export install-config dhcp

- code: topology-not-exported
  summary: The exported install-config leaves out a pool's `topology`.
  why: |
    An install-config has no such key, so the installer would make other machines than the plan's.
    Allow it where the machines come from capvgen's own manifests or exports, as under UPI.
  wrong: |
    echo '{name: worker, topology: {networks: [ocp-dmz]}}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml
  right: |
    capvgen export install-config dhcp

- code: sizes-not-exported
  summary: The exported install-config leaves out the size of a single host.
  why: |
    An install-config has one size for each pool, so the installer would make other machines than the plan's.
    Allow it where the machines come from capvgen's own manifests or exports, as under UPI.
  wrong: |
    echo '{name: worker, replicas: 1, hosts: [{platform: {vsphere: {cpus: 16}}}]}' > pool.yaml
    capvgen export install-config dhcp --install upi --machine-pool pool.yaml
  right: |
    echo '{name: worker, replicas: 1, platform: {vsphere: {cpus: 16}}}' > pool.yaml
    capvgen export install-config dhcp --install upi --machine-pool pool.yaml

- code: address-pools-not-exported
  summary: An export leaves out a pool's `addressesFromPools`.
  why: |
    Only a MachineSet can claim an address from an IPAM controller. The exported machines would use DHCP.
  wrong: |
    echo '{name: worker, addressesFromPools: [{group: ipam.example.com, resource: IPPool, name: nodes}]}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml
  right: |
    capvgen export install-config dhcp

- code: patch-not-exported
  summary: An export leaves out a pool's `patch`.
  why: |
    A patch applies to Machine API objects alone, and neither an install-config nor a tool's VM is one.
  wrong: |
    echo '{name: worker, patch: {metadata: {labels: {team: blue}}}}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml
  right: |
    capvgen export install-config dhcp

- code: labels-not-exported
  summary: The exported install-config leaves out a pool's labels, taints or `machineRole`.
  why: |
    An install-config has no such key, so the installer would make other machines than the plan's.
    Allow it where the machines come from capvgen's own manifests or exports, as under UPI.
  wrong: |
    echo '{name: worker, labels: {team: blue}}' > pool.yaml
    capvgen export install-config dhcp --machine-pool pool.yaml
  right: |
    capvgen export install-config dhcp

- code: address-not-exported
  summary: The exported install-config leaves out bootstrap's second address.
  why: |
    The installer crashes when bootstrap has two. Once it is allowed, bootstrap gets the first.
  wrong: |
    capvgen export install-config dual-stack --machine-pool dual-stack/bootstrap.yaml
  right: |
    capvgen export install-config dual-stack --machine-pool dual-stack/bootstrap.yaml --allow address-not-exported

- code: gateway-not-exported
  summary: The exported install-config leaves out a machine's second gateway.
  why: |
    A host of the install-config has one gateway. Once it is allowed, each keeps its first, and router
    advertisements must supply the other family's route.
  wrong: |
    capvgen export install-config dual-stack --machine-pool dual-stack/gateways.yaml --allow address-not-exported
  right: |
    capvgen export install-config dual-stack --machine-pool dual-stack/bootstrap.yaml --allow address-not-exported

- code: not-exported
  summary: An export works as it is, and leaves a later step to you.
  why: |
    Labels and taints are set once a node has joined, a machine that uses DHCP gets its record from
    the DHCP server, and a config's secrets are filled in before the installer reads it. The finding
    says which. Allowing this code lifts none of the errors whose codes end in `-not-exported`.
  wrong: |
    echo '{name: worker, labels: {team: blue}}' > pool.yaml
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos --machine-pool pool.yaml
  right: |
    capvgen export powercli dhcp --infra-id demo-x7k2p --template rhcos

- code: unconfirmed-setting
  summary: An export sets something in a way that is not known to work.
  why: |
    govc has no flag for cores per socket. The script sets the VMX key `cpuid.coresPerSocket`, which
    vCenter may ignore, and then checks the VM. It does not start one that lacks a number that you
    wrote, unless `ANY_CORES_PER_SOCKET` is set; it warns of one that lacks the default.
  wrong: |
    capvgen export govc installed --template rhcos
  right: |
    capvgen export powercli installed --template rhcos
