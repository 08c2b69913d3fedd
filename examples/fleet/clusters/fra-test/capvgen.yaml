extends: [../../sites/fra/site.yaml]
infraID: fra-test-2wzl6
