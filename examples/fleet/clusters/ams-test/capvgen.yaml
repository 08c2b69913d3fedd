extends: [../../sites/ams/site.yaml]
infraID: ams-test-jlk6g
