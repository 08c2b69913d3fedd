extends: [../../company.yaml]
configBase: config.yaml
