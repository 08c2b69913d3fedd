extends: [../../sites/ams/site.yaml, ../../production/production.yaml]
infraID: ams-prod-xg9cz
machinePools: [pools.yaml]
