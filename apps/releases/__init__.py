"""Moves a live app from one release to another, and back, without losing what it holds."""
