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

- code: no-place-in-vcenter
  summary: A manifest or a VM needs a place in vCenter, and the config names none.
  why: |
    The agent installer makes no VM, so it takes a config without a vCenter. So do `validate`, `plan`,
    `diff`, and the exports for DNS, DHCP, HAProxy and that installer.
  wrong: |
    sed '/^    vcenters:/,$d' agent/install-config.yaml > agent/no-vcenter.yaml
    capvgen generate agent/no-vcenter.yaml --stdout
  right: |
    capvgen generate agent/install-config.yaml --stdout

- code: stand-in-vcenter
  summary: The vCenter is the placeholder that an agent or assisted install leaves.
  why: |
    A cluster that was installed without a vCenter's login has `vcenterplaceholder` in its
    Infrastructure, and `import` copies that. No VM or volume can be made there.
  file: agent/install-config.yaml
  command: capvgen validate agent
  wrong: |
    &vcenter vcenterplaceholder
  right: |
    &vcenter vcenter-a.example.com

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
