extends: [../../sites/fra/site.yaml, ../../production/production.yaml]
infraID: fra-prod-j95tl
machinePools: [pools.yaml]
