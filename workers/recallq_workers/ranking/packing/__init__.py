"""Fitting the ranked items into a budget."""
