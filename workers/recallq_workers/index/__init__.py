"""The corpus as PostgreSQL holds it. What a worker keeps in memory is derived, and checked against each read point."""
