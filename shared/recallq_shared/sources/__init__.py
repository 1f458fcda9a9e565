"""Storing what writers send. A version is numbered here, and a worker makes it searchable later."""
