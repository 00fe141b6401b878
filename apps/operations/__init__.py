"""Backups, metrics and health: what whoever runs the site needs."""
