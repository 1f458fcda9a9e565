# Example rules for a scrape job named `recallq`. Set the thresholds by what your callers need.
# Every API process reports the whole fleet, so series are joined with max(), never with sum(), across instances.
groups:
  - name: recallq
    rules:
      - alert: RecallqUnreachable
        expr: max(up{job="recallq"}) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No API process answers the scrape.

      - alert: RecallqDependencyDown
        expr: max by (dependency) (recallq_dependency_up) == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: The API cannot reach {{ $labels.dependency }}. Run `recallq doctor`.

      - alert: RecallqQueueHasNoWorker
        expr: max by (queue) (recallq_queue_workers) == 0 unless max by (queue) (recallq_queue_paused) == 1
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No worker takes tasks from {{ $labels.queue }}. See `recallq fleet workers`.

      - alert: RecallqRecallsFail
        expr: |
          max(rate(recallq_recalls_total{status="failed"}[5m]))
            / sum(max by (status) (rate(recallq_recalls_total[5m]))) > 0.05
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 5% of recalls fail. See `recallq fleet jobs --status failed`.

      - alert: RecallqRecallsAreSlow
        expr: histogram_quantile(0.95, max by (le) (rate(recallq_recall_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: The p95 of recalls is over a second. The dashboard shows which queue the time goes to.

      - alert: RecallqSlotsAreShort
        expr: max by (queue) (rate(recallq_stage_seconds_total{phase="slot_wait"}[5m])) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Work on {{ $labels.queue }} waits for read slots. If the database has room, use `recallq fleet slots`.

      - alert: RecallqRefusesRecalls
        expr: max(rate(recallq_refusals_total{code="too_many_recalls"}[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Some brain is sent more recalls than the fleet can serve. The dashboard shows which.

      - alert: RecallqWritesLag
        expr: max(recallq_queue_oldest_seconds{queue="ingest"}) > 300
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: A write has waited five minutes to be indexed. Add ingest workers.

      - alert: RecallqQueueLeftPaused
        expr: max by (queue) (recallq_queue_paused) == 1
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.queue }} has been paused for half an hour. Use `recallq fleet resume`."

      - alert: RecallqWritesWait
        expr: max by (code) (recallq_outages) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Writes have been waiting with {{ $labels.code }} for ten minutes."

      - alert: RecallqDeadJobs
        expr: max(recallq_dead_jobs) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Jobs have failed for good. See `recallq fleet dead`.
