"""Jobs as callers see them: recalls, which live in Redis, and durable work, which lives in PostgreSQL."""
