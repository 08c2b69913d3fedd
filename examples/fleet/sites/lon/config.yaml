networking:
  machineNetwork: [{cidr: 10.30.0.0/16}]
platform:
  vsphere:
    vcenters:
      - {server: vcenter.lon.example.com, datacenters: [lon]}
    failureDomains:
      - &domain
        name: lon-a
        region: lon
        zone: lon-a
        server: vcenter.lon.example.com
        topology: &topology
          datacenter: lon
          computeCluster: rack-a
          datastore: lon-ssd-1
          networks: [ocp-nodes]
      - {<<: *domain, name: lon-b, zone: lon-b, topology: {<<: *topology, computeCluster: rack-b}}
      - {<<: *domain, name: lon-c, zone: lon-c, topology: {<<: *topology, computeCluster: rack-c}}
