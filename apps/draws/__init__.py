"""Draws of work, and what steers them."""
