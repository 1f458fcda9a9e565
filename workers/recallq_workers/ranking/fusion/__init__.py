"""Fusion: one ranking from what the channels found."""
