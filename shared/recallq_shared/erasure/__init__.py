"""Erasing: a tombstone that hides at once and at every epoch, then a durable `purge` job that deletes."""
