# Merged into each worker's Deployment.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      containers:
        - name: recallq
          env:
            - { name: RECALLQ_ALIVE_FILE, value: /tmp/alive }
            # In case they were put into the Secret that all pods read.
            - { name: RECALLQ_ADMIN_TOKEN, value: "" }
            - { name: RECALLQ_METRICS_TOKEN, value: "" }
            - { name: RECALLQ_OIDC_CLIENT_SECRET, value: "" }
          startupProbe:
            exec: { command: [test, -e, /tmp/alive] }
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            exec: { command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."] }
            periodSeconds: 20
            timeoutSeconds: 5
