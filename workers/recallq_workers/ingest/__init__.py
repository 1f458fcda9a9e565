"""Ingestion: read, cut, analyse, embed and publish."""
