metadata: {name: fra-stage}
platform:
  vsphere: {apiVIPs: [10.20.3.5], ingressVIPs: [10.20.3.6]}
