metadata: {name: fra-test}
platform:
  vsphere: {apiVIPs: [10.20.2.5], ingressVIPs: [10.20.2.6]}
