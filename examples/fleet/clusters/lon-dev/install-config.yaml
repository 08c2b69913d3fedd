metadata: {name: lon-dev}
platform:
  vsphere: {apiVIPs: [10.30.1.5], ingressVIPs: [10.30.1.6]}
