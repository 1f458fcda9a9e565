# Merged into each Deployment.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      # The longest recall takes 90 s, and SIGTERM lets it finish.
      terminationGracePeriodSeconds: 110
      automountServiceAccountToken: false
      # A Service named recallq would put RECALLQ_PORT and the like among the settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      volumes:
        - { name: tmp, emptyDir: {} }
      initContainers:
        # Migrations are safe to run from many pods at once, so no pod can start ahead of its schema.
        - name: migrate
          image: recallq
          args: [migrate]
          env:
            - name: RECALLQ_DATABASE_URL
              valueFrom: { secretKeyRef: { name: recallq, key: RECALLQ_DATABASE_URL } }
          volumeMounts: [{ name: tmp, mountPath: /tmp }]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      containers:
        - name: recallq
          image: recallq
          envFrom: [{ secretRef: { name: recallq } }]
          volumeMounts: [{ name: tmp, mountPath: /tmp }]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
