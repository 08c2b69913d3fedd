apiVersion: v1
baseDomain: example.com
controlPlane:
  name: master
  replicas: 3
  platform:
    vsphere: {cpus: 8, memoryMB: 16384}
compute:
  - name: worker
    replicas: 3
