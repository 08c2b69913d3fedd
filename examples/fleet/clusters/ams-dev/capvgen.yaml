extends: [../../sites/ams/site.yaml]
infraID: ams-dev-8zlkm
