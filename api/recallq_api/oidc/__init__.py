"""Callers whom the operator's OpenID Connect provider vouches for."""
