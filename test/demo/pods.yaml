apiVersion: v1
kind: Pod
metadata:
  name: analytics
  namespace: default
  annotations: {asks-for: more than one NUMA node}
spec:
  containers: [{name: main, image: example.com/analytics}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: hostfit.dev/numa-nodes, operator: Gt, values: ["1"]}]
---
apiVersion: v1
kind: Pod
metadata:
  name: postgres
  namespace: default
  annotations: {asks-for: a host with the database profile}
spec:
  containers: [{name: main, image: example.com/postgres}]
  nodeSelector: {profile.hostfit.dev/database: "true"}
---
apiVersion: v1
kind: Pod
metadata:
  name: trainer
  namespace: default
  annotations: {asks-for: "the fast lane, tolerating its taint"}
spec:
  containers: [{name: main, image: example.com/trainer}]
  nodeSelector: {hostfit.dev/fast-lane: "true"}
  tolerations: [{key: hostfit.dev/fast-lane, operator: Exists}]
---
apiVersion: v1
kind: Pod
metadata:
  name: intruder
  namespace: default
  annotations: {asks-for: "the fast lane, with no toleration"}
spec:
  containers: [{name: main, image: example.com/intruder}]
  nodeSelector: {hostfit.dev/fast-lane: "true"}
---
apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: default
  annotations: {asks-for: a single socket}
spec:
  containers: [{name: main, image: example.com/web}]
  nodeSelector: {hostfit.dev/cpu-sockets: "1"}
