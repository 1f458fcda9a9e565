"""A worker process: taking tasks from Celery, running stages, and the upkeep between them."""
