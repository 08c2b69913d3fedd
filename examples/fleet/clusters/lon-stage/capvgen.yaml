extends: [../../sites/lon/site.yaml]
infraID: lon-stage-vxqws
