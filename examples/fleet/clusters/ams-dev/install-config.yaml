metadata: {name: ams-dev}
platform:
  vsphere: {apiVIPs: [10.10.1.5], ingressVIPs: [10.10.1.6]}
