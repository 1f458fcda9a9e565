"""What the API and the workers have in common."""
