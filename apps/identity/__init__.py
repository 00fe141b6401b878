"""Whose key is whose, signed requests, and signed answers."""
