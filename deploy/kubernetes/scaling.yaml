# KEDA scales each worker on the length of its queue, a Redis list. The most replicas of a channel are its
# default read slots: more would only wait for a slot, so raise the two together.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: { name: recallq-redis }
spec:
  secretTargetRef:
    - { parameter: address, name: recallq-redis, key: address }
    - { parameter: password, name: recallq-redis, key: password }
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
      metadata: { listName: lexical, listLength: "2" }
      authenticationRef: { name: recallq-redis }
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
      metadata: { listName: semantic, listLength: "2" }
      authenticationRef: { name: recallq-redis }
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
      metadata: { listName: graph, listLength: "2" }
      authenticationRef: { name: recallq-redis }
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
      metadata: { listName: merge, listLength: "2" }
      authenticationRef: { name: recallq-redis }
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
      metadata: { listName: ingest, listLength: "2" }
      authenticationRef: { name: recallq-redis }
