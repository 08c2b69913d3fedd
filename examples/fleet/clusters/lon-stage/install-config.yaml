metadata: {name: lon-stage}
platform:
  vsphere: {apiVIPs: [10.30.3.5], ingressVIPs: [10.30.3.6]}
