# Three control-plane machines and two workers, with static addresses, in one failure domain.
apiVersion: v1
baseDomain: example.com
metadata:
  name: demo
controlPlane:
  name: master
  replicas: 3
compute:
  - name: worker
    replicas: 2
networking:
  machineNetwork:
    - cidr: 192.168.10.0/24
platform:
  vsphere:
    apiVIPs: [192.168.10.5]
    ingressVIPs: [192.168.10.6]
    vcenters:
      - server: vcenter-a.example.com
        datacenters: [dc-east]
        # capvgen needs the login only for the set `credentials`. Leave it out of git.
        user: svc-ocp@vsphere.local
        password: not-a-real-password
    failureDomains:
      - name: east-1
        region: us-east
        zone: east-1a
        server: vcenter-a.example.com
        topology:
          datacenter: dc-east
          computeCluster: /dc-east/host/prod
          datastore: /dc-east/datastore/ssd-1
          networks: [ocp-nodes]
    hosts:
      - role: bootstrap
        networkDevice: {ipAddrs: [192.168.10.20/24], gateway: 192.168.10.1, nameservers: [192.168.10.2]}
      - role: control-plane
        networkDevice: {ipAddrs: [192.168.10.21/24], gateway: 192.168.10.1, nameservers: [192.168.10.2]}
      - role: control-plane
        networkDevice: {ipAddrs: [192.168.10.22/24], gateway: 192.168.10.1, nameservers: [192.168.10.2]}
      - role: control-plane
        networkDevice: {ipAddrs: [192.168.10.23/24], gateway: 192.168.10.1, nameservers: [192.168.10.2]}
      - role: compute
        networkDevice: {ipAddrs: [192.168.10.24/24], gateway: 192.168.10.1, nameservers: [192.168.10.2]}
      - role: compute
        networkDevice: {ipAddrs: [192.168.10.25/24], gateway: 192.168.10.1, nameservers: [192.168.10.2]}
