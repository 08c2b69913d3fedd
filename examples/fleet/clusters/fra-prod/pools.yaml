name: master
addresses: [{ranges: [10.20.4.10-10.20.4.19], prefix: 16, gateway: 10.20.0.1}]
nameservers: [10.20.0.2]
---
name: worker
addresses: [{ranges: [10.20.4.20-10.20.4.99], prefix: 16, gateway: 10.20.0.1}]
nameservers: [10.20.0.2]
