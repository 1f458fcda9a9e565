# The API and one scaled Deployment for each queue. PostgreSQL, Redis and KEDA are yours: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: recallq
resources: [api.yaml, workers.yaml]
labels:
  - pairs: { app.kubernetes.io/name: recallq }
    includeSelectors: true
patches:
  - path: every-pod.yaml
    target: { kind: Deployment }
  - path: every-worker.yaml
    target: { kind: Deployment, labelSelector: recallq/queue }
  # Tokens and the keys of model services reach only the pods that use them.
  - target: { kind: Deployment, name: "recallq-api" }
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: { secretRef: { name: recallq-api, optional: true } }
  - target: { kind: Deployment, name: "recallq-(semantic|ingest)" }
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: { secretRef: { name: recallq-embedding, optional: true } }
  - target: { kind: Deployment, name: "recallq-ingest" }
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: { secretRef: { name: recallq-chat, optional: true } }
  - target: { kind: Deployment, name: "recallq-rerank" }
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: { secretRef: { name: recallq-rerank, optional: true } }
  # How KEDA reaches Redis. These must agree with RECALLQ_REDIS_URL: "true" for rediss://, and the database's number.
  - target: { kind: ScaledObject }
    patch: |-
      - { op: add, path: /spec/triggers/0/metadata/enableTLS, value: &tls "false" }
      - { op: add, path: /spec/triggers/0/metadata/databaseIndex, value: &database "0" }
      - { op: add, path: /spec/triggers/1/metadata/enableTLS, value: *tls }
      - { op: add, path: /spec/triggers/1/metadata/databaseIndex, value: *database }
images:
  # Add newName, to name the registry that you pushed the image to.
  - name: recallq
    newTag: 0.3.0
