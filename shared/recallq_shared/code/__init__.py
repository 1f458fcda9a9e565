"""Snapshots of repositories, the manifests that select them, and the state of every graph."""
