name: master
addresses: [{ranges: [10.30.4.10-10.30.4.19], prefix: 16, gateway: 10.30.0.1}]
nameservers: [10.30.0.2]
---
name: worker
addresses: [{ranges: [10.30.4.20-10.30.4.99], prefix: 16, gateway: 10.30.0.1}]
nameservers: [10.30.0.2]
