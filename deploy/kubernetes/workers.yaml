# For each queue, a Deployment with no `replicas`, and the ScaledObject that sets them.
# KEDA scales each worker on the longer of two Redis lists: its queue, and a list as long as the fleet's backlog, most
# of which waits outside the queues. The most replicas of a channel are its default read slots:
# when they all read the database, more would only wait for a slot.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: { name: recallq-redis }
spec:
  secretTargetRef:
    - { parameter: address, name: recallq-redis, key: address }
    - { parameter: password, name: recallq-redis, key: password }
---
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
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: recallq-lexical }
spec:
  scaleTargetRef: { name: recallq-lexical }
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: redis
      metadata: { listName: "rq:3:queue:lexical", listLength: "2" }
      authenticationRef: { name: recallq-redis }
    - type: redis
      metadata: { listName: "rq:backlog:recalls", listLength: "8" }
      authenticationRef: { name: recallq-redis }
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
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: recallq-semantic }
spec:
  scaleTargetRef: { name: recallq-semantic }
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: redis
      metadata: { listName: "rq:3:queue:semantic", listLength: "2" }
      authenticationRef: { name: recallq-redis }
    - type: redis
      metadata: { listName: "rq:backlog:recalls", listLength: "8" }
      authenticationRef: { name: recallq-redis }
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
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: recallq-graph }
spec:
  scaleTargetRef: { name: recallq-graph }
  minReplicaCount: 1
  maxReplicaCount: 2
  triggers:
    - type: redis
      metadata: { listName: "rq:3:queue:graph", listLength: "2" }
      authenticationRef: { name: recallq-redis }
    - type: redis
      metadata: { listName: "rq:backlog:recalls", listLength: "8" }
      authenticationRef: { name: recallq-redis }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recallq-rerank
  labels: { recallq/queue: rerank }
spec:
  selector:
    matchLabels: { recallq/queue: rerank }
  template:
    metadata:
      labels: { recallq/queue: rerank }
    spec:
      containers:
        - name: recallq
          args: [worker, --queues, rerank]
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 2Gi }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: recallq-rerank }
spec:
  scaleTargetRef: { name: recallq-rerank }
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: redis
      metadata: { listName: "rq:3:queue:rerank", listLength: "2" }
      authenticationRef: { name: recallq-redis }
    - type: redis
      metadata: { listName: "rq:backlog:recalls", listLength: "8" }
      authenticationRef: { name: recallq-redis }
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
            limits: { memory: 2Gi }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: recallq-merge }
spec:
  scaleTargetRef: { name: recallq-merge }
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: redis
      metadata: { listName: "rq:3:queue:merge", listLength: "2" }
      authenticationRef: { name: recallq-redis }
    - type: redis
      metadata: { listName: "rq:backlog:recalls", listLength: "8" }
      authenticationRef: { name: recallq-redis }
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
            limits: { memory: 6Gi }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: recallq-ingest }
spec:
  scaleTargetRef: { name: recallq-ingest }
  minReplicaCount: 1
  maxReplicaCount: 10
  triggers:
    - type: redis
      metadata: { listName: "rq:3:queue:ingest", listLength: "2" }
      authenticationRef: { name: recallq-redis }
    - type: redis
      metadata: { listName: "rq:backlog:ingest", listLength: "2" }
      authenticationRef: { name: recallq-redis }
