name: master
addresses: [{ranges: [10.10.4.10-10.10.4.19], prefix: 16, gateway: 10.10.0.1}]
nameservers: [10.10.0.2]
---
name: worker
addresses: [{ranges: [10.10.4.20-10.10.4.99], prefix: 16, gateway: 10.10.0.1}]
nameservers: [10.10.0.2]
