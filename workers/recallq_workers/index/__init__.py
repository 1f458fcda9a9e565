"""The corpus as PostgreSQL holds it, read through each brain's mirror in the worker: see `mirror.py`."""
