metadata: {name: ams-test}
platform:
  vsphere: {apiVIPs: [10.10.2.5], ingressVIPs: [10.10.2.6]}
