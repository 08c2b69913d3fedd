machinePools: [pools.yaml]
