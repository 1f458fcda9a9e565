"""The Python client for recallq."""
