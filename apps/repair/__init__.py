"""Repair runs on a person's own repository and machine. Nothing here knows Django."""
