apiVersion: v1
baseDomain: example.com
metadata:
  name: demo
networking:
  machineNetwork:
  - cidr: 192.168.10.0/24
platform:
  vsphere:
    apiVIPs:
    - 192.168.10.5
    ingressVIPs:
    - 192.168.10.6
    vcenters:
    - server: vcenter-a.example.com
      user: svc-ocp@vsphere.local
      password: not-a-real-password
      datacenters:
      - dc-east
    failureDomains:
    - name: east-1
      region: us-east
      zone: east-1a
      server: vcenter-a.example.com
      topology:
        datacenter: dc-east
        computeCluster: /dc-east/host/prod
        networks:
        - ocp-nodes
        datastore: /dc-east/datastore/ssd-1
pullSecret: '{"auths":{"registry.example.com":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}'
proxy:
  httpsProxy: http://user:proxy-password-9@proxy.example.com:3128
  noProxy: .example.com
sshKey: private-key-9
additionalTrustBundle: bundled-key-9
