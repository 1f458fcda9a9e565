"""The tools, one module for each part of the API."""
