"""Durable jobs on the ingest queue."""
