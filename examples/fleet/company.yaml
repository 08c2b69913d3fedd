openshift: "4.22"
include: [gitops]
configBase: config.yaml
