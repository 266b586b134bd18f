# A log that reaches past 25 October 2026, when Berlin's clocks show 02:30 twice, and past Christmas.
kind: Node
metadata: {name: node}
---
kind: Pod
metadata: {name: late, labels: {applicationId: late}, annotations: {rota/submit-at: 8700h}}
spec: {schedulerName: yunikorn, containers: [{name: main, image: worker}]}
