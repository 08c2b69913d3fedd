networking:
  machineNetwork: [{cidr: 10.10.0.0/16}]
platform:
  vsphere:
    vcenters:
      - {server: vcenter.ams.example.com, datacenters: [ams]}
    failureDomains:
      - &domain
        name: ams-a
        region: ams
        zone: ams-a
        server: vcenter.ams.example.com
        topology: &topology
          datacenter: ams
          computeCluster: rack-a
          datastore: ams-ssd-1
          networks: [ocp-nodes]
      - {<<: *domain, name: ams-b, zone: ams-b, topology: {<<: *topology, computeCluster: rack-b}}
      - {<<: *domain, name: ams-c, zone: ams-c, topology: {<<: *topology, computeCluster: rack-c}}
