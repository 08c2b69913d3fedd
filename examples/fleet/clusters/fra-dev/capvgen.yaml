extends: [../../sites/fra/site.yaml]
infraID: fra-dev-9w6jc
