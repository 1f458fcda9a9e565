# An example configuration. The file `metrics-token` beside it holds the value of RECALLQ_METRICS_TOKEN.
global:
  scrape_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: recallq
    authorization:
      credentials_file: metrics-token
    static_configs:
      - targets: ["localhost:8787"]
