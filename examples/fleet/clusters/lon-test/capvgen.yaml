extends: [../../sites/lon/site.yaml]
infraID: lon-test-lkml9
