name: master
platform:
  vsphere: {memoryMB: 32768}
---
name: worker
replicas: 6
platform:
  vsphere: {cpus: 8, memoryMB: 32768}
