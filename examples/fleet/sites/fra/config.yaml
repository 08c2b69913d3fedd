networking:
  machineNetwork: [{cidr: 10.20.0.0/16}]
platform:
  vsphere:
    vcenters:
      - {server: vcenter.fra.example.com, datacenters: [fra]}
    failureDomains:
      - &domain
        name: fra-a
        region: fra
        zone: fra-a
        server: vcenter.fra.example.com
        topology: &topology
          datacenter: fra
          computeCluster: rack-a
          datastore: fra-ssd-1
          networks: [ocp-nodes]
      - {<<: *domain, name: fra-b, zone: fra-b, topology: {<<: *topology, computeCluster: rack-b}}
      - {<<: *domain, name: fra-c, zone: fra-c, topology: {<<: *topology, computeCluster: rack-c}}
