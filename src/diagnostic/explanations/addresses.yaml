- code: invalid-cidr
  summary: A network is not in CIDR form.
  why: |
    Write the network's first address and its prefix length, with no host bits set.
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
  summary: Both API VIPs, or both ingress VIPs, are of the same address family.
  why: |
    A second VIP is for dual stack only.
  file: install-config.yaml
  wrong: |2
        apiVIPs: [192.168.10.5, 192.168.10.7]
  right: |2
        apiVIPs: [192.168.10.5]

- code: duplicate-address
  summary: An IP address is used twice.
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
    nameservers: [192.168.10.2]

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
  summary: A range covers an address that is already in use.
  why: |
    The address may be a VIP, a gateway, a nameserver, a listed host or part of another range. Even the
    unused part of a range must be free: capvgen keeps no state, so skipping an address would move
    machines whenever that address changed.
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
    An entry of `addresses` that lists `zones` gives addresses only to the machines in those zones.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |2
      vsphere: {zones: [east-1, east-2, east-3]}
  right: |2
      vsphere: {zones: [east-1, east-2]}

- code: one-address-family
  summary: A pool has ranges of both address families, but only one for this zone.
  why: |
    Its machines there get no static address of the other family.
  wrong: |
    echo "- {zones: [east-1], ranges: ['fd00::20-fd00::39'], prefix: 64}" > v6.txt
    sed '/zones: .east-2., ranges/r v6.txt' running/pools.yaml > both.yaml
    capvgen validate running --machine-pool both.yaml --allow outside-machine-network
  right: |
    capvgen validate running

- code: several-addresses
  summary: Two entries of `addresses` give one machine two gateways, or are meant for two networks.
  why: |
    Each entry that serves a machine gives its first network adapter an address, and a gateway with
    it. For a subnet in each zone, say which zone each entry is for.
  wrong: |
    entry() { echo "- {ranges: [10.10.$1.20-10.10.$1.39], prefix: 24, gateway: 10.10.$1.1}"; }
    { echo 'name: infra'; echo 'addresses:'; entry 1; entry 2; echo 'nameservers: [10.10.0.2]'; } > infra.yaml
    capvgen validate running --machine-pool infra.yaml --include machines
  right: |
    capvgen validate running

- code: second-address
  summary: Two entries of `addresses` give one machine two addresses of a family.
  why: |
    Both go to its first network adapter. For a subnet in each zone, say which zone each entry is for.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    - {ranges: [10.10.2.20-10.10.2.39], prefix: 24}
  right: |
    - {zones: [east-2], ranges: [10.10.2.20-10.10.2.39], prefix: 24}

- code: unstable-addresses
  summary: Retiring this pinned host would move the addresses of others.
  why: |
    Machines take the zones in turn, and a retired number keeps an address in the zone of its turn. This
    host is pinned to another zone. Once it is retired that pin is gone, so later machines would get
    other addresses in both zones. Give such hosts their own `networkDevice`.
  file: running/pools.yaml
  command: capvgen validate running
  wrong: |
    - {name: ams-odf-b, failureDomain: east-1}
  right: |
    - {name: ams-odf-b}

- code: dropped-nameservers
  summary: A pool's `nameservers` do not reach its hosts, which have none of their own.
  why: |
    They serve only the machines that take their addresses from `addresses`. Under
    `addressing: dhcp`, the exported leases can carry only those of IPv4.
  wrong: |
    echo '{name: infra, nameservers: [10.10.0.2], hosts: [networkDevice: {ipAddrs: [10.10.3.9/24]}]}' > infra.yaml
    capvgen validate running --machine-pool infra.yaml
  right: |
    echo '{name: infra, hosts: [networkDevice: {ipAddrs: [10.10.3.9/24], nameservers: [10.10.0.2]}]}' > infra.yaml
    capvgen validate running --machine-pool infra.yaml

- code: dropped-gateway
  summary: A Machine of `gitops` has room for only one of its two gateways.
  why: |
    Its addresses are inline, with one gateway for all of them. Router advertisements can supply the
    IPv6 route.
  wrong: |
    echo 'name: infra' > infra.yaml
    echo 'nameservers: [10.10.0.2]' >> infra.yaml
    echo 'addresses:' >> infra.yaml
    echo '- {ranges: [10.10.3.20-10.10.3.29], prefix: 24, gateway: 10.10.3.1}' >> infra.yaml
    echo "- {ranges: ['fd00::20-fd00::29'], prefix: 64, gateway: 'fd00::1'}" >> infra.yaml
    capvgen validate running --machine-pool infra.yaml --allow outside-machine-network
  right: |
    capvgen validate running

- code: invalid-mac
  summary: A MAC address is misspelt, or no network adapter can have it.
  why: |
    Write six octets with colons or hyphens, or in Cisco's three groups with dots, in either case.
    An address whose first octet is odd is for multicast.
  wrong: |
    echo '{name: db, provisionedBy: user, hosts: [macAddresses: [01-50-56-00-0A-15]]}' > db.yaml
    capvgen validate dhcp --machine-pool db.yaml
  right: |
    echo '{name: db, provisionedBy: user, hosts: [macAddresses: [00-50-56-00-0A-15]]}' > db.yaml
    capvgen validate dhcp --machine-pool db.yaml

- code: mac-count
  summary: A machine does not have a MAC address for each network adapter.
  why: |
    `macAddresses` and `macRanges` go with the machine's `networks`, in order. Under
    `addressing: dhcp` every machine needs them, since the server knows it by nothing else.
  wrong: |
    echo '{name: db, provisionedBy: user, addressing: dhcp}' > db.yaml
    capvgen validate dhcp --machine-pool db.yaml
  right: |
    echo '{name: db, provisionedBy: user, addressing: dhcp, macRanges: [0050.5600.0a00-0050.5600.0aff]}' > db.yaml
    capvgen validate dhcp --machine-pool db.yaml

- code: reserved-mac
  summary: A MAC address is in a range that VMware assigns automatically.
  why: |
    vCenter keeps `00:50:56:40:00:00` and above, and an ESXi host keeps `00:0c:29`. Set by hand, such
    an address may clash with another VM's, or stop the VM from powering on. One that is recorded
    from a VM that exists is fine.
  wrong: |
    echo '{name: db, provisionedBy: user, hosts: [macAddresses: [00-50-56-80-0A-15]]}' > db.yaml
    capvgen validate dhcp --machine-pool db.yaml
  right: |
    echo '{name: db, provisionedBy: user, hosts: [macAddresses: [00-50-56-00-0A-15]]}' > db.yaml
    capvgen validate dhcp --machine-pool db.yaml

- code: unbound-address
  summary: A machine has addresses on several adapters, and cannot tell the adapters apart.
  why: |
    Kernel arguments name an adapter by its name in the guest or by its MAC address. An address
    with neither may go to any of them.
  wrong: |
    echo '{name: db, provisionedBy: user, topology: {networks: [nodes, nfs]},' > db.yaml
    echo ' addresses: [{network: nfs, ranges: [10.0.5.20-10.0.5.29], prefix: 24}]}' >> db.yaml
    capvgen validate dhcp --machine-pool db.yaml
  right: |
    echo '{name: db, provisionedBy: user, topology: {networks: [nodes, nfs]},' > db.yaml
    echo ' addresses: [{network: nfs, ranges: [10.0.5.20-10.0.5.29], prefix: 24}],' >> db.yaml
    echo ' macRanges: [0050.5600.0a00-0050.5600.0aff, 0050.5600.0b00-0050.5600.0bff]}' >> db.yaml
    capvgen validate dhcp --machine-pool db.yaml

- code: invalid-table
  summary: A host table has no header, or a row that does not fit it.
  why: |
    The header is the first row with the headings `name` and `pool`. A row with more cells than that,
    or with a quote that is never closed, would put values in the wrong columns.
  wrong: |
    printf '%s\n' name,pool db-0,db,db-1 > hosts.csv
    capvgen validate dhcp --host-table hosts.csv
  right: |
    printf '%s\n' name,pool db-0,db db-1,db > hosts.csv
    capvgen validate dhcp --host-table hosts.csv

- code: ignored-column
  summary: A host table has columns that are not read.
  why: |
    They are yours, for racks, owners or notes, and no finding shows their cells. A size or a
    datastore in one changes nothing: that comes from the machine's pool.
  wrong: |
    printf '%s\n' name,pool,cpus db-0,db,8 > hosts.csv
    capvgen validate dhcp --host-table hosts.csv
  right: |
    printf '%s\n' name,pool db-0,db > hosts.csv
    capvgen validate dhcp --host-table hosts.csv

- code: similar-cluster-name
  summary: A single row of a host table names a cluster that is one slip from this one.
  why: |
    The rows of other clusters are left out, so a misspelt cell would remove a machine. Allow it if
    there really is such a cluster.
  wrong: |
    printf '%s\n' cluster,name,pool demo,db-0,db demo,db-1,db dmeo,db-2,db > hosts.csv
    capvgen validate dhcp --host-table hosts.csv
  right: |
    printf '%s\n' cluster,name,pool demo,db-0,db demo,db-1,db demo,db-2,db > hosts.csv
    capvgen validate dhcp --host-table hosts.csv

- code: no-hosts-in-table
  summary: A host table has no row for this cluster.
  why: |
    Every pool would have its default machines. A column `cluster` selects the rows, by the
    cluster's name or by its name and domain.
  wrong: |
    printf '%s\n' cluster,name,pool prod,db-0,db > hosts.csv
    capvgen validate dhcp --host-table hosts.csv
  right: |
    printf '%s\n' name,pool db-0,db > hosts.csv
    capvgen validate dhcp --host-table hosts.csv
