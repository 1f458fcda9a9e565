"""What operators see of the fleet, gathered from Redis and PostgreSQL."""
