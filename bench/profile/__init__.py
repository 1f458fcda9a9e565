"""Fitting the model that chooses a profile's lines, and measuring it."""
