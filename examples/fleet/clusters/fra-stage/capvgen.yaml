extends: [../../sites/fra/site.yaml]
infraID: fra-stage-d864k
