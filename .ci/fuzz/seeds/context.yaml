vcenters:
  - server: vcenter-a.example.com
    clusters:
      - path: /dc-east/host/prod
        resourcePools: [/dc-east/host/prod/Resources/ocp]
        networks:               # or a plain list of names
          ocp-nodes: /dc-east/network/tenants/ocp-nodes
    datastores: [/dc-east/datastore/ssd-1]
    folders: [/dc-east/vm/openshift]
