"""Jobs and their queues: recalls in Redis, and durable jobs in PostgreSQL."""
