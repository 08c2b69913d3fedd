# Written by capvgen. Commit it with the manifests.
format: 1
controlPlane: "9a0f13e3ef6504961b08938ffd4a3ed63a58794d3996d3885fff3b2ff5b2a67a"
files:
- path: cluster-api/01_vsphere-creds-0.yaml
  set: credentials
- path: cluster-api/machines/10_inframachine_demo-x7k2p-bootstrap.yaml
  set: machines
  sha256: "420dd4bd38abb02638ed4151971afea5afe8ec250d45435a35370883c834e24a"
- path: cluster-api/machines/10_inframachine_demo-x7k2p-master-0.yaml
  set: machines
  sha256: "cc63b171f71619393341e622d47ccccbacb0df37726a9a463745fb401a0e7da8"
- path: cluster-api/machines/10_machine_demo-x7k2p-bootstrap.yaml
  set: machines
  sha256: "0af813e3ef6504961b08938ffd4a3ed63a58794d3996d3885fff3b2ff5b2a67a"
- path: cluster-api/machines/10_machine_demo-x7k2p-master-0.yaml
  set: machines
  sha256: "3199380506f745e544bfed20cb50c52df20b181d420bb7404210fbcfb010e327"
