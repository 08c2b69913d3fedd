metadata: {name: fra-dev}
platform:
  vsphere: {apiVIPs: [10.20.1.5], ingressVIPs: [10.20.1.6]}
