apiVersion: apps/v1
kind: Deployment
metadata: { name: recallq-api }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: api }
  template:
    metadata:
      labels: { app.kubernetes.io/component: api }
    spec:
      containers:
        - name: recallq
          args: [serve, --host, 0.0.0.0, --port, "8787"]
          ports: [{ name: http, containerPort: 8787 }]
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1Gi }
          # Not /readyz: that fails on every pod at once when a queue has no worker, and would take away
          # the dashboard and the API's own prompt 503s just when they are needed.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            initialDelaySeconds: 30
            periodSeconds: 20
            timeoutSeconds: 5
          lifecycle:
            # Requests still arrive for a moment after a pod is told to stop.
            preStop:
              exec: { command: [sleep, "5"] }
---
apiVersion: v1
kind: Service
metadata: { name: recallq }
spec:
  selector: { app.kubernetes.io/component: api }
  ports: [{ name: http, port: 8787, targetPort: http }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: recallq-api }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: api }
