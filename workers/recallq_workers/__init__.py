"""The Celery workers: channels, the merger and ingestion."""
