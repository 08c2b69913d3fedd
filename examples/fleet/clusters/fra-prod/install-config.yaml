metadata: {name: fra-prod}
platform:
  vsphere: {apiVIPs: [10.20.4.5], ingressVIPs: [10.20.4.6]}
