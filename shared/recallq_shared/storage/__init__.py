"""PostgreSQL: connections, a brain's state, and the transactions that change it."""
