metadata: {name: ams-stage}
platform:
  vsphere: {apiVIPs: [10.10.3.5], ingressVIPs: [10.10.3.6]}
