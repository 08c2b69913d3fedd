extends: [../../sites/ams/site.yaml]
infraID: ams-stage-fdn4w
