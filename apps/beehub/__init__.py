"""Immutable, versioned artifacts, with where each came from."""
