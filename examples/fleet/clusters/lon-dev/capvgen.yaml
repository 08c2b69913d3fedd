extends: [../../sites/lon/site.yaml]
infraID: lon-dev-gwlb5
