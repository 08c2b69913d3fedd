metadata: {name: ams-prod}
platform:
  vsphere: {apiVIPs: [10.10.4.5], ingressVIPs: [10.10.4.6]}
