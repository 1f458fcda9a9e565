"""What crosses the wire, as pydantic models: one module for each part of the API."""
