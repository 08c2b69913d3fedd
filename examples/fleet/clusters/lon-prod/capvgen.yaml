extends: [../../sites/lon/site.yaml, ../../production/production.yaml]
infraID: lon-prod-tlj88
machinePools: [pools.yaml]
