metadata: {name: lon-test}
platform:
  vsphere: {apiVIPs: [10.30.2.5], ingressVIPs: [10.30.2.6]}
