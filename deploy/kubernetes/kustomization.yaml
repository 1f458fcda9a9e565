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
images:
  # Add newName, to name the registry that you pushed the image to.
  - name: recallq
    newTag: 0.1.0
