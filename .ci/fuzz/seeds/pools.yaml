name: infra
replicas: 3
platform:
  vsphere: {cpus: 8, memoryMB: 32768, zones: [east-1]}
addresses:                      # one entry for each address of a machine; two for dual stack
  - ranges: [192.168.10.40-192.168.10.49]
    prefix: 24
    gateway: 192.168.10.1
nameservers: [192.168.10.2]
---
apiVersion: hive.openshift.io/v1
kind: MachinePool
metadata: {name: demo-gpu}
spec:
  name: gpu
  replicas: 1
  labels: {accelerator: gpu}
  taints: [{key: gpu, effect: NoSchedule}]
---
name: named
replicas: 2
retired: [1]
namePrefix: ams-w-
addresses: [{zones: [east-1], ranges: [192.168.10.90-192.168.10.99], prefix: 24}]
topology: {datastore: nvme-1, networks: [infra]}
---
name: sets
machineSets: [{name: big, zone: east-1, autoscaling: {minReplicas: 1, maxReplicas: 3}}]
