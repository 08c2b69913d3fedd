metadata: {name: lon-prod}
platform:
  vsphere: {apiVIPs: [10.30.4.5], ingressVIPs: [10.30.4.6]}
