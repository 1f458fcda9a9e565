# No `replicas`: scaling.yaml sets them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recallq-lexical
  labels: { recallq/queue: lexical }
spec:
  selector:
    matchLabels: { recallq/queue: lexical }
  template:
    metadata:
      labels: { recallq/queue: lexical }
    spec:
      containers:
        - name: recallq
          args: [worker, --queues, lexical]
          resources:
            requests: { cpu: "500m", memory: 256Mi }
            limits: { memory: 2Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recallq-semantic
  labels: { recallq/queue: semantic }
spec:
  selector:
    matchLabels: { recallq/queue: semantic }
  template:
    metadata:
      labels: { recallq/queue: semantic }
    spec:
      containers:
        - name: recallq
          args: [worker, --queues, semantic]
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 2Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recallq-graph
  labels: { recallq/queue: graph }
spec:
  selector:
    matchLabels: { recallq/queue: graph }
  template:
    metadata:
      labels: { recallq/queue: graph }
    spec:
      containers:
        - name: recallq
          args: [worker, --queues, graph]
          resources:
            requests: { cpu: "500m", memory: 256Mi }
            limits: { memory: 2Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recallq-merge
  labels: { recallq/queue: merge }
spec:
  selector:
    matchLabels: { recallq/queue: merge }
  template:
    metadata:
      labels: { recallq/queue: merge }
    spec:
      containers:
        - name: recallq
          args: [worker, --queues, merge]
          resources:
            requests: { cpu: "500m", memory: 256Mi }
            limits: { memory: 1Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recallq-ingest
  labels: { recallq/queue: ingest }
spec:
  selector:
    matchLabels: { recallq/queue: ingest }
  template:
    metadata:
      labels: { recallq/queue: ingest }
    spec:
      containers:
        - name: recallq
          args: [worker, --queues, ingest]
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 4Gi }
